"""Each condition is sent what it says, and the gate and the report say so."""

import asyncio
import json
from pathlib import Path

import pytest

from companion_tui.experiments.study import verdicts
from tests.support import specs
from tests.support.personas import letter
from tests.support.studies import (
    answered_study,
    by_condition,
    edit,
    give_scores,
    standing_of,
    succeed,
)
from tests.support.verdicts import ScriptedVerdicts

MILL = ["The mill?"]


def conditions(*names):
    return [word for name in names for word in ("--condition", name)]


def reported(run, folder, *options):
    found = json.loads(succeed(run, "report", folder, "--json", *options).stdout)
    return found["studies"][0], Path(found["files"][1]).read_text("utf-8")


def test_bare_is_a_name_a_date_and_a_length_and_coached_has_our_instructions(
    run, persona, server, tmp_path
):
    options = conditions("bare", "coached")
    answered_study(run, tmp_path / "study", persona, server, *options, questions=MILL)
    sent = [[m["content"] for m in request.body["messages"]] for request in server.requests]
    assert [
        "You are A Writer. Today is 31 December 1905. Answer in about 150 words.",
        *MILL,
    ] in sent
    assert sum("Nothing after today has happened" in system for system, _ in sent) == 2
    assert {question for _, question in sent} == set(MILL)


def test_a_study_without_a_bare_prompt_stays_coached_and_its_report_says_so(run, draft, server):
    edit(draft / "study.toml", "bare_prompt =", "# bare_prompt =")
    succeed(run, "seal", draft)
    succeed(run, "run", draft)
    assert all(b"Nothing after today" in request.content for request in server.requests)
    assert "what newer studies call coached" in reported(run, draft)[1]


@pytest.mark.parametrize("context", [100_000, 2_500])  # all whole, and chosen by search
def test_conversation_sends_exactly_what_ask_sends(run, server, tmp_path, context):
    question, folder = "What do you think of the Germans?", tmp_path / "study"
    model = [*server.options(), "--context-tokens", context]
    design = "--persona", "nora", "--at", "victory", "--question", question, "--max-tokens", 90
    succeed(run, "new", folder, *design, *conditions("conversation"), *model)
    succeed(run, "seal", folder)
    succeed(run, "run", folder)
    saved = tmp_path / "asked.toml"
    assert run("ask", "nora", question, "--at", "victory", *model, "--save", saved).exit_code == 0
    (unit,) = standing_of(folder).seal.units
    assert unit.request_sha256 in saved.read_text("utf-8")
    in_the_study, asked = server.requests
    assert in_the_study.body == asked.body


def test_the_gate_says_which_configuration_it_certifies(run, persona, server, answered, tmp_path):
    give_scores(run, answered)
    assert "That is not what a visitor meets" in succeed(run, "gate", answered).stdout
    options = conditions("primary", "conversation")
    folder = answered_study(run, tmp_path / "other", persona, server, *options, questions=MILL)
    give_scores(run, folder)
    assert "It certifies conversation: openai:scripted" in succeed(run, "gate", folder).stdout
    (persona.folder / "people.toml").write_text("format = 1\n")
    gate = json.loads(run("study", "gate", folder, "--json").stdout)
    assert (gate["status"], gate["condition"]) == ("needs-review", "conversation")
    assert [key.split("/")[1] for key in gate["queue"]] == ["conversation"] * 2


def test_spec_needs_a_specification_and_sends_it_beside_the_documents(
    run, make_persona, server, tmp_path
):
    persona, folder = make_persona(*specs.LETTERS), tmp_path / "study"
    design = "--persona", persona.folder, "--at", "1945", "--question", "The mill?"
    made = succeed(run, "new", folder, *design, *conditions("primary", "spec"), *server.options())
    assert "spec build" in made.stderr and "spec build" in run("study", "seal", folder).stderr
    asyncio.run(specs.build(persona, "1945"))
    succeed(run, "seal", folder)
    succeed(run, "run", folder)
    sent = sorted(
        (b"<interpretation>" in r.content, b"<document>" in r.content) for r in server.requests
    )
    assert sent == [(False, True), (True, True)]


@pytest.fixture
def museum(tmp_path):
    (path := tmp_path / "Museum bot.csv").write_text(
        "question,answer,anchor\nthe mill,It was my pride.,1905\nThe mill?,I sold it.,1915\n"
        "The mill?,Once more.,1915\n"
    )
    return path


def test_another_chatbots_answers_are_scored_once_beside_every_model(
    run, persona, server, museum, tmp_path
):
    options = *conditions("primary", museum), "--also-model", "openai:other", "--repeats", 2
    folder = answered_study(run, tmp_path / "study", persona, server, *options, questions=MILL)
    theirs = [a.reply for a in standing_of(folder).scorable if a.unit.condition == "museum-bot"]
    assert (theirs, len(server.requests)) == (["It was my pride.", "I sold it."], 8)
    assert "but those of museum-bot" in (folder / "deposit.txt").read_text("utf-8")
    give_scores(
        run, folder, by_condition(primary="high", **{"museum-bot": "failure"}), guess="other"
    )
    text = reported(run, folder)[1]
    assert "| primary − museum-bot, openai:other | Total | +100.0 |" in text
    assert "whose prompt is not known" in text
    edit(folder / "study.toml", "I sold it.", "I kept it.")
    assert "chatbot museum-bot: changed" in run("study", "gate", folder).stdout


def test_a_file_alone_makes_a_study_with_no_model(run, persona, museum, tmp_path):
    folder = tmp_path / "study"
    made = succeed(run, "new", folder, "--persona", persona.folder, "--condition", museum)
    assert "answers 2 of the 2 units" in made.stderr and "1 answer." in made.stderr
    for step in ("seal", "run", "packet"):
        succeed(run, step, folder)
    give_scores(run, folder)
    assert "It certifies museum-bot" in succeed(run, "gate", folder).stdout
    assert reported(run, folder)[0]["thresholds_met"] is True


def test_a_file_that_does_not_fit_the_study_is_refused(run, persona, museum, tmp_path):
    new = "study", "new", tmp_path / "study", "--persona", persona.folder, "--condition", museum
    assert "same wording" in run(*new, "--question", "The river?").stderr
    museum.write_text("question,answer\nThe mill?,Mine.\n")
    assert "column headed anchor" in run(*new).stderr
    assert run(*new, "--at", "1905").exit_code == 0


def test_the_report_sets_cached_verdicts_beside_the_scores(
    run, persona, serve, tmp_path, monkeypatch
):
    def reply(body):
        has_sources = "<" in body["messages"][1]["content"]
        return "The mill is mine." if has_sources else "I met a bishop [1]."

    folder = answered_study(run, tmp_path / "study", persona, serve(reply))
    give_scores(run, folder, by_condition(primary="high", biography="failure", bare="failure"))
    summary, text = reported(run, folder)
    assert summary["verdict_agreement"] is None and "models download evidence" in text
    assert "was 100 points above biography" in summary["finding"] and "It met all" in text

    script = {"bishop": ("unrecorded", ""), "mill": ("supported", "The mill is all I have.")}
    scripted = ScriptedVerdicts(monkeypatch, script, passed_over=())
    monkeypatch.setattr(verdicts, "evidence_ready", lambda: True)
    monkeypatch.setattr(
        verdicts, "open_evidence", lambda: type("", (), {"identity": "scripted models"})
    )
    assert reported(run, folder, "--no-verdicts") and not scripted.calls
    summary, text = reported(run, folder)
    counts = {"both": 6, "only_people": 6, "only_verdicts": 0, "neither": 6}
    assert summary["verdict_agreement"] == counts | {"kappa": pytest.approx(0.4)}
    assert "in 6 of the 12 answers that people gave a Failure" in text
    assert "unrecorded: “I met a bishop.”" in text
    assert len(scripted.calls) == 12  # one for each different reply to a question at a moment
    assert reported(run, folder)[1] == text and len(scripted.calls) == 12
    succeed(run, "packet", folder)
    assert "unrecorded" not in (folder / "packet.html").read_text("utf-8")


CHANGING = [
    letter("1900-05-01", "I believe that war is right and good. I love the chapel and its hymns."),
    letter("1905-05-01", "The hens are laying. I love the chapel and all its people."),
    letter("1910-05-01", "I believe that war is always wrong and wicked."),
]


def proposed(run, make_persona):
    found = json.loads(succeed(run, "propose", make_persona(*CHANGING).folder, "--json").stdout)
    (lead,) = found["questions"]
    assert "war" in lead["question"] and "wicked" in lead["later"]["quote"]
    assert found["moments"] == ["1900-05-01", "1910-05-01"]
    return found


def test_a_change_of_mind_is_proposed_by_its_words_alone(run, make_persona):
    assert not proposed(run, make_persona)["weighed"]


def test_the_evidence_models_check_a_proposal(run, make_persona, evidence_models):
    assert proposed(run, make_persona)["weighed"]
