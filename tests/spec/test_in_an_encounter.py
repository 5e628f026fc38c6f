import pytest

from companion_tui.audit.verdicts import sentences_of
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.seal import findings_of
from companion_tui.encounter.verdicts import weigh
from companion_tui.prompt.configuration import Configuration
from companion_tui.spec.attachment import calls_for_judgement
from tests.support.models import ScriptedModel, take_turn
from tests.support.personas import letter
from tests.support.specs import LETTERS, build
from tests.support.verdicts import ScriptedVerdicts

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


REASONED = (
    "I have not written of it. I should practise thrift in the kitchen first. "
    "I saved thrift stamps in the kitchen in 1921. I should never fear the sea. I should paint."
)
VERDICTS = {"written": ("no-claim", ""), "sea": ("contradicted", "I fear the open sea at night.")}


@pytest.mark.parametrize("mode", ["on", "off"])
async def test_reasoning_from_it_is_inference_but_a_memory_or_a_contradiction_is_still_flagged(
    persona, monkeypatch, mode
):
    await build(persona, "1945")
    ScriptedVerdicts(monkeypatch, VERDICTS | {"I ": ("unrecorded", "")}, passed_over=())
    model = ScriptedModel(REASONED)
    configuration = Configuration(persona, persona.anchor("1945"), model, spec=mode)
    encounter = Encounter.start(persona, configuration.anchor)
    await weigh(encounter, turn := await take_turn(encounter, configuration, JUDGEMENT))
    is_on = mode == "on"
    assert ("reason from that account" in model.requests[0].system) == is_on
    shown = [sentence.meaning.words for sentence in sentences_of(findings_of(turn))][1:]
    first = "inference" if is_on else "unrecorded"
    assert shown == [first, "unrecorded", "contradicted", "unrecorded"]
    assert ("thrift in the kitchen" in turn.claims[1].rests_on) == is_on
    assert sum(flag.kind == "invented" for flag in turn.flags) == 3 - is_on
    turn.claims[2].rests_on = "Anything."
    assert findings_of(turn).claims == []


@pytest.mark.parametrize(
    ("question", "is_judgement"),
    [
        ("Tell me how you decide things", True),
        ("Talk to me about the things that matter in life", True),
        ("Are you a forgiving person?", True),
        ("Tell me about your sister", False),
        ("Which street is the mill in?", False),
    ],
)
def test_auto_goes_by_meaning(evidence_models, question, is_judgement):
    assert calls_for_judgement(question) == is_judgement
