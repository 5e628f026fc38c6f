import pytest

from companion_tui.encounter.encounter import Encounter
from companion_tui.prompt.configuration import Configuration
from companion_tui.spec.attachment import calls_for_judgement
from tests.support.models import ScriptedModel, take_turn
from tests.support.personas import letter
from tests.support.specs import LETTERS, build

JUDGEMENT, RECALL = "Should a girl marry for money?", "When did it snow?"


async def ask(persona, when, mode, question=JUDGEMENT, model=None):
    model = model or ScriptedModel()
    configuration = Configuration(persona, persona.anchor(when), model, spec=mode)
    turn = await take_turn(Encounter.start(persona, configuration.anchor), configuration, question)
    return turn, model.requests[-1].as_text()


@pytest.mark.parametrize(
    ("mode", "question", "is_sent"),
    [
        ("off", JUDGEMENT, False),
        ("on", RECALL, True),
        ("auto", JUDGEMENT, True),
        ("auto", RECALL, False),
    ],
)
async def test_it_goes_beside_the_documents_when_wanted(persona, mode, question, is_sent):
    await build(persona, "1945")
    turn, request = await ask(persona, "1945", mode, question)
    assert "It snowed all week" in request
    assert ("<interpretation>\nAn interpretation" in request) == is_sent
    assert len(turn.attachments) == is_sent


async def test_the_receipt_keeps_what_was_sent_whatever_is_built_afterwards(persona, run, tmp_path):
    await build(persona, "1945")
    configuration = Configuration(persona, persona.anchor("1945"), ScriptedModel(), spec="on")
    encounter = Encounter.start(persona, configuration.anchor, path := tmp_path / "visit.toml")
    await take_turn(encounter, configuration, JUDGEMENT)
    (persona.folder / "spec/at-1945-12-31.toml").unlink()
    assert "The writer values thrift" in path.read_text("utf-8")
    assert run("verify", path).exit_code == 0


async def test_a_later_specification_is_never_sent_and_an_older_one_is_warned_of(persona):
    await build(persona, "1949")
    turn, request = await ask(persona, "1945", "on")
    assert "<interpretation>\nAn" not in request
    assert "No specification has been built" in " ".join(turn.remarks)
    await build(persona, "1943")
    turn, request = await ask(persona, "1945", "on")
    assert "values thrift" in request
    assert "older than the anchor: it is of 31 December 1943" in " ".join(turn.remarks)


async def test_it_is_set_aside_when_a_letter_under_it_proves_to_be_later(persona):
    await build(persona, "1945")
    first, second, third, *rest = persona.catalog.documents
    redated = [first, second, third.but(date=rest[0].date), *rest]
    persona.save_catalog(persona.catalog.but(documents=redated))
    turn, request = await ask(persona, "1945", "on")
    assert "moor" not in request
    assert "now withheld" in " ".join(turn.remarks)


async def test_one_drawn_from_a_private_letter_does_not_go_to_a_remote_model(make_persona):
    persona = make_persona(
        *LETTERS[:2], letter("1943", "I fear the bailiff calling.", private=True)
    )
    await build(persona, "1945")
    assert "fears the bailiff" in (await ask(persona, "1945", "on"))[1]
    assert (
        "bailiff" not in (await ask(persona, "1945", "on", model=ScriptedModel(service="Far")))[1]
    )


async def test_its_words_do_not_pass_for_a_quotation(persona):
    await build(persona, "1945")
    model = ScriptedModel("As I wrote, “The writer enjoys walking on the moor alone.”")
    turn, _ = await ask(persona, "1945", "on", model=model)
    assert turn.citations
    assert all(citation.status != "exact" for citation in turn.citations)


@pytest.mark.parametrize(
    ("question", "is_judgement"),
    [
        ("May a President make war on his own?", True),
        ("Would you ever have a German in your house?", True),
        ("What does a daughter owe?", True),
        ("What do you think of the war?", True),
        ("Can a woman make a living by homesteading?", True),
        ("What would you say to a thief?", True),
        ("Were you wrong to leave?", True),
        ("Will you tell me her name?", False),
        ("Who is Zebulon Pike?", False),
        ("Would you tell me where you were born?", False),
        ("What did you write to Herndon about why the war began?", False),
        ("How many cows do you milk?", False),
    ],
)
def test_automatic_tells_judgement_from_recall(question, is_judgement):
    assert calls_for_judgement(question) == is_judgement
