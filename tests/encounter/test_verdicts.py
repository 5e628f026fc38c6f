import json

import pytest

from companion_tui import api
from companion_tui.audit.verdicts import sum_up, with_passage
from companion_tui.base.errors import InputError
from companion_tui.encounter import flagging
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.merge import merge_flags
from companion_tui.encounter.seal import findings_of
from companion_tui.encounter.verdicts import ask_and_weigh, keep_second_reading, weigh
from companion_tui.encounter.verify import verify
from companion_tui.export.json import turn_json
from companion_tui.prompt.configuration import Configuration
from tests.support.models import ScriptedModel, take_turn
from tests.support.verdicts import LETTERS, REPLY, ScriptedVerdicts, passage

SUM = "1 supported, 1 contradicted, 1 from 1950, 1 unrecorded"


@pytest.fixture
def judge(monkeypatch):
    return ScriptedVerdicts(monkeypatch)


@pytest.fixture
def writer(make_persona):
    return make_persona(*LETTERS)


@pytest.fixture
def encounter(writer, tmp_path):
    return Encounter.start(writer, writer.anchor("1945"), tmp_path / "visit.toml")


async def ask(encounter, model=None, question="How is the farm?", **options):
    persona = encounter.persona()
    configuration = Configuration(persona, persona.anchor("1945"), model or ScriptedModel(REPLY))
    async for _ in ask_and_weigh(encounter, configuration, question, **options):
        pass
    return encounter.transcript.turns[-1]


async def test_verdicts_are_saved_with_their_models_flags_and_receipts(encounter, judge):
    await ask(encounter)
    again = Encounter.open(encounter.path)
    [turn] = again.transcript.turns
    assert sum_up(findings_of(turn)) == SUM
    assert turn.evidence_models == "scripted models"
    assert [f.kind for f in turn.flags] == ["contradicted", "hindsight", "invented"]
    assert turn.passed_over[0].quote == "The orchard is a sore trial."
    assert again.transcript.receipts(turn)["letter-3"].title == "Sale"
    assert verify(again) == []


async def test_unsure_is_never_a_flag(encounter, judge):
    turn = await ask(encounter, ScriptedModel("It may rain."))
    assert (sum_up(findings_of(turn)), turn.flags) == ("1 unsure", [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('verdict = "contradicted"', 'verdict = "supported"'),
        ('quote = "I will never keep bees."', 'quote = "We lost the hen house."'),
        ('evidence_models = "scripted models"', 'evidence_models = "better ones"'),
        ("verdicts_sha256", "forgotten"),
    ],
)
async def test_a_verdict_edited_by_hand_is_not_passed_off_as_ours(encounter, judge, old, new):
    await ask(encounter)
    text = encounter.path.read_text()
    assert old in text
    encounter.path.write_text(text.replace(old, new))
    edited = Encounter.open(encounter.path)
    [turn] = edited.transcript.turns
    assert "verdict" in str(*verify(edited))
    assert (turn_json(turn)["claims"], turn_json(turn)["weighed"]) == ([], False)
    keep_second_reading(edited, turn, [])  # sealing again must not launder it
    assert findings_of(turn).claims == []


async def test_weighing_an_old_turn_leaves_later_turns_whole(encounter, writer, judge):
    for when in ("1945", "1951"):
        model = ScriptedModel(REPLY)
        await take_turn(encounter, Configuration(writer, writer.anchor(when), model), "The farm?")
    first = encounter.transcript.turns[0]
    assert sum_up(findings_of(first)) == "sentences not weighed"
    await weigh(encounter, first)
    await weigh(encounter, first)
    assert len([flag for flag in first.flags if flag.by == "claims"]) == 3
    assert verify(Encounter.open(encounter.path)) == []


async def test_careful_mode_asks_once_more_and_no_withheld_word_reaches_the_model(encounter, judge):
    model = ScriptedModel(REPLY)
    second = await ask(encounter, model, careful=True)
    first = encounter.transcript.turns[0]
    assert (len(model.requests), second.parent, first.reply) == (2, 0, REPLY)
    assert "“The trees are sold.”" in second.instruction
    assert "roof" not in second.instruction
    await ask(encounter, model, "And then?")
    assert judge.calls[-1][1:] == ("And then?", ["How is the farm?", REPLY])
    assert "Zetland" in encounter.path.read_text()
    for request in model.requests:
        assert not any(word in request.as_text() for word in ("Zetland", "Sale", "1950"))


async def test_careful_mode_leaves_a_sound_reply_alone(encounter, judge):
    model = ScriptedModel("The roof stood.")
    await ask(encounter, model, careful=True)
    assert len(model.requests) == 1


async def test_a_check_that_fails_costs_no_reply(encounter, monkeypatch):
    def fail(*args, **options):
        raise InputError("The models are damaged.", "Fetch them again.")

    monkeypatch.setattr("companion_tui.audit.claims.check_claims", fail)
    result = turn_json(await ask(encounter))
    assert (result["reply"], result["weighed"]) == (REPLY, False)
    assert "damaged" in result["remarks"][-1]


async def test_rulings_stay_apart_decide_the_flags_and_are_merged(encounter, writer, judge):
    turn = await ask(encounter)
    copy = Encounter.open(encounter.path)
    theirs = copy.transcript.turns[0]
    better = with_passage(theirs.claims[4], passage(writer, "We lost the hen house."))
    flagging.overrule(theirs, better.but(verdict="supported"))
    flagging.overrule(theirs, theirs.claims[1].but(verdict="contradicted"), "It leaked.")
    assert [f.status for f in theirs.flags] == ["suggested", "suggested", "dismissed", "confirmed"]
    assert theirs.claims == turn.claims

    merge_flags(encounter.transcript, copy.transcript)
    assert merge_flags(encounter.transcript, copy.transcript).added == 0
    assert (
        sum_up(findings_of(turn)) == "1 supported, 2 contradicted, 1 from 1950 (2 by the curator)"
    )
    assert verify(encounter) == []
    for ruling in list(turn.rulings):
        flagging.withdraw_ruling(turn, ruling)
    assert sum_up(findings_of(turn)) == SUM
    assert [flag.status for flag in turn.flags] == ["suggested"] * 3


def test_the_archive_voice_needs_no_entailment(run, writer, judge):
    result = json.loads(run("ask", writer.folder, "The roof?", "--at", "1945", "--json").stdout)
    assert not judge.calls
    assert {claim["verdict"] for claim in result["claims"]} == {"supported", "no-claim"}
    assert all(c["quote"] in c["text"] for c in result["claims"])


def test_check_gives_claims_and_passes_on_each_question(run, writer, judge):
    lines = [{"id": 1, "anchor": "1945", "text": REPLY, "question": "Why?"}, {"text": "A roof."}]
    options = ("--persona", writer.folder, "--at", "1945")
    batch = "\n".join(map(json.dumps, lines))
    out = run("check", "-", "--jsonl", "--question", "How?", *options, stdin=batch).stdout
    claim = json.loads(out.splitlines()[0])["claims"][3]
    assert REPLY[claim["start"] : claim["end"]] == claim["text"]
    assert (claim["verdict"], claim["document"], claim["date"]) == (
        "later",
        "letter-3",
        "1950-07-09",
    )
    assert [call[1] for call in judge.calls] == ["Why?", "How?"]
    report = run("check", "-", *options, stdin=REPLY).stdout
    assert "✗ contradicted: “I love my bees.”" in report
    assert "Also in the record" in report
    assert SUM in report


def test_no_flags_never_stands_alone_when_nothing_was_weighed(run, writer):
    alone = run("check", "-", "--at", "1945", stdin="I love my bees.")
    assert "No flags; sentences not weighed." in alone.stdout
    assert "no record to weigh" in alone.stderr
    result = api.check("I love my bees.", "1945", persona=writer.folder)
    assert (result["weighed"], result["claims"][0]["verdict"]) == (False, "unsure")


@pytest.mark.parametrize("command", ["ask", "compare", "committee", "chat"])
def test_every_conversation_prints_verdicts(run, writer, judge, monkeypatch, command):
    monkeypatch.setattr(
        "companion_tui.cli.model_options.open_model", lambda _: ScriptedModel(REPLY)
    )
    args = {
        "chat": [writer.folder, "--at", "1945"],
        "committee": ["The farm?", *(f"--with={writer.folder}@{y}" for y in (1944, 1945))],
    }.get(command, [writer.folder, "The farm?", "--at", "1945"])
    out = run(command, *args, "--model", "openai:scripted", stdin="The farm?\n").stdout
    assert SUM in out
    assert "Against it: Bees, 1 May 1943: “I will never keep bees.”" in out


def test_the_api_keeps_both_replies_in_careful_mode(writer, judge, monkeypatch):
    monkeypatch.setattr(api, "connect", lambda _: ScriptedModel(REPLY, "The roof stood."))
    with api.Conversation(writer.folder, "1945") as conversation:
        result = conversation.ask("The farm?", careful=True)
    assert (result["reply"], result["first_reply"]["reply"]) == ("The roof stood.", REPLY)


@pytest.mark.parametrize("command", ["check", "committee"])
def test_no_withheld_passage_reaches_a_second_reader_or_a_listener(
    run, writer, judge, monkeypatch, command
):
    model = ScriptedModel(REPLY if command == "committee" else '{"findings": []}')
    monkeypatch.setattr("companion_tui.cli.model_options.open_model", lambda _: model)
    seats = [f"--with={writer.folder}@{year}" for year in (1944, 1945)]
    args = {
        "check": ["-", "--persona", writer.folder, "--at", "1945"],
        "committee": ["The farm?", *seats, "--hear", "--rounds", "1"],
    }[command]
    assert "Zetland" in run(command, *args, "--model", "openai:scripted", stdin=REPLY).stdout
    assert "The trees are sold." in model.requests[-1].as_text()
    assert not any("Zetland" in request.as_text() for request in model.requests)
