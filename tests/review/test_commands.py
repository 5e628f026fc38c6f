"""Bringing answers in, judging them, the page that results, and the gold set."""

import json
import re
import shutil

import pytest

from companion_tui.encounter import flagging
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.merge import merge_flags
from companion_tui.encounter.review import gold, judging
from companion_tui.encounter.transcript import Review


def decide(path, by="A Historian", **decisions):
    """By the sheet's id: a decision, or a decision with a note and a better answer."""
    encounter = Encounter.open(path)
    for turn in encounter.transcript.turns:
        if said := decisions.get(turn.row.removeprefix("id "), decisions.get("every")):
            decision, note, better = (said, "", "") if isinstance(said, str) else said
            judging.set_review(turn, Review(by=by, decision=decision, note=note, better=better))
    encounter.save()
    gold.keep(encounter, encounter.transcript.turns)


def test_answers_become_turns_with_their_own_anchors(run, tmp_path, persona, verdicts):
    (file := tmp_path / "a.csv").write_text(
        "question,answer,anchor\nAny news?,I saw it on the internet.,1942\nAnd?,I love my bees.,\n"
    )
    out = tmp_path / "out.toml"
    result = run(
        "review", file, "--persona", persona.folder, "--at", "1945", "--out", out, "--json"
    )
    first, second = json.loads(result.stdout)["turns"]
    assert "Questions: “question”. Answers: “answer”. Anchors: “anchor”." in result.stderr
    assert (first["anchor"], second["anchor"]) == ("1942-12-31", "1945-12-31")
    assert [flag["text"] for flag in first["flags"]] == ["internet"]
    assert second["claims"][0]["verdict"] == "contradicted"
    assert (first["voice"], first["elsewhere"]) == ("made elsewhere", "a.csv")


def test_a_bad_anchor_names_its_row_and_writes_nothing(run, tmp_path, persona):
    (file := tmp_path / "a.csv").write_text("question,answer,anchor\nAny news?,None at all.,soon\n")
    result = run("review", file, "--persona", persona.folder)
    assert result.exit_code == 2
    assert "The anchor of row 2 cannot be read" in result.stderr
    assert not list(tmp_path.glob("*.toml"))


def test_a_second_run_keeps_decisions_and_weighs_only_what_is_new(
    run, reviewed, sheet, persona, verdicts
):
    decide(reviewed, a="accepted")
    sheet.write_text(sheet.read_text() + "d,And the trees?,The trees are sold.\n")
    result = run("review", sheet, "--persona", persona.folder, "--at", "1945")
    assert "points out 3 of 4 answers. By a person, 1 of 4 reviewed: 1 accepted" in result.stdout
    assert re.findall(r"id (\w)", result.stdout) == ["c", "d", "b"]
    assert len(verdicts.calls) == 4


def test_verify_claims_nothing_of_their_prompt_and_sees_an_edit(run, reviewed):
    result = run("verify", reviewed)
    assert result.exit_code == 0
    assert "Nothing is known of what that chatbot was told" in result.stdout
    assert "request" not in result.stdout
    kept = reviewed.read_text()
    for old, new in (("roof stood", "roof fell"), ('elsewhere = "answers.csv"', "")):
        reviewed.write_text(kept.replace(old, new))
        assert run("verify", reviewed).exit_code == 1


def test_their_answers_are_never_sent_to_a_model(run, tmp_path, persona, serve, verdicts):
    (log := tmp_path / "log.txt").write_text("Q: What comes next?\nA: Zetland buys it all.")
    out, server = tmp_path / "out.toml", serve("I cannot say.")
    run("review", log, "--persona", persona.folder, "--at", "1945", "--out", out)
    result = run("ask", persona.folder, "Truly?", "--save", out, "--json", *server.options())
    assert Encounter.open(out).transcript.turns[-1].history == []
    assert "made by another chatbot" in " ".join(json.loads(result.stdout)["remarks"])


def test_merging_keeps_both_reviewers(run, reviewed, tmp_path):
    copy = shutil.copy(reviewed, tmp_path / "copy.toml")
    decide(reviewed, a="accepted", b="accepted")
    decide(copy, by="A Curator", b="rejected", c="rejected")
    result = run("merge", reviewed, copy, "--out", merged := tmp_path / "merged.toml")
    assert "1 disagreement" in result.stderr
    outcomes = list(map(judging.outcome, Encounter.open(merged).transcript.turns))
    assert outcomes == ["accepted", "disputed", "rejected"]


@pytest.mark.parametrize("is_undone_first", [True, False])
def test_merging_does_not_bring_back_an_undone_decision(run, reviewed, tmp_path, is_undone_first):
    decide(reviewed, a="accepted", b="rejected")
    copy = shutil.copy(reviewed, tmp_path / "copy.toml")
    decide(reviewed, b=("", "", ""))
    copies = (reviewed, copy) if is_undone_first else (copy, reviewed)
    run("merge", *copies, "--out", merged := tmp_path / "merged.toml")
    turns = Encounter.open(merged).transcript.turns
    assert list(map(judging.outcome, turns)) == ["accepted", "", ""]
    assert [turn.reviewed_by for turn in turns] == ["A Historian", "", ""]


def test_merging_does_not_bring_back_a_withdrawn_ruling(reviewed):
    ours = Encounter.open(reviewed)
    turn = ours.transcript.turns[2]
    before = [flag.status for flag in turn.flags]
    ruling = flagging.overrule(turn, turn.claims[0].but(verdict="unsure"))
    ours.save()
    with flagging.revising(turn):
        flagging.withdraw_ruling(turn, ruling)
    assert not merge_flags(ours.transcript, Encounter.open(reviewed).transcript).added
    assert not turn.rulings and [flag.status for flag in turn.flags] == before


def test_the_page_keeps_the_reviewer_and_the_machine_apart(run, reviewed):
    decide(reviewed, a="accepted", c=("rejected", "She <b>hated them.", "I keep no bees."))
    page = run("export", reviewed, "--to", "review").stdout
    assert "A Historian reviewed 2 of the 3 answers, rejected 1, and accepted 1." in page
    rejected, unreviewed, _ = page.split("<section")[1:]
    hers, machines = rejected.split('class="human"')[1].split('class="machine"')
    assert "She &lt;b&gt;hated them." in hers
    assert "I keep no bees." in hers
    assert "never keep bees" not in hers
    assert "“I will never keep bees.” <cite>A Writer, “Bees,” 1 May 1943" in machines
    assert "bishop" in unreviewed
    assert "<i>" not in page
    assert page.count("quoted as written") == 1


def test_check_reads_a_log_as_its_answers(run, tmp_path):
    text = "Q: Do you like television?\nA: Not at all.\nQ: Any news?\nA: It is on the internet.\n"
    (log := tmp_path / "log.txt").write_text(text)
    found = json.loads(run("check", log, "--at", "1848", "--json").stdout)
    assert [text[flag["start"] : flag["end"]] for flag in found["flags"]] == ["internet"]
    assert [len(answer["flags"]) for answer in found["answers"]] == [0, 1]
    whole = json.loads(run("check", log, "--at", "1848", "--json", "--whole").stdout)
    assert "television" in [flag["text"] for flag in whole["flags"]]


def states(result):
    return {each["question"][:4]: each["state"] for each in json.loads(result.stdout)["answers"]}


def test_the_gold_set_fails_until_every_answer_is_approved(run, reviewed, sheet, persona, tmp_path):
    decide(reviewed, a="accepted", b="rejected", c=("rejected", "", "I keep none."))
    result = run("gold", persona.folder, sheet, "--json")
    assert result.exit_code == 1
    assert states(result) == {"How ": "approved", "Whom": "conflict", "What": "conflict"}

    mended = sheet.read_text().replace("I once met a bishop", "Few people")
    sheet.write_text(mended.replace("I love my bees <i>", "I keep none"))
    result = run("gold", persona.folder, sheet, "--out", check := tmp_path / "check.toml", "--json")
    assert result.exit_code == 1
    assert states(result) == {"How ": "approved", "Whom": "look", "What": "approved"}
    assert run("gold", persona.folder, check).exit_code == 1
    decide(check, b="accepted")
    assert run("gold", persona.folder, check).exit_code == 0
    assert run("gold", persona.folder, sheet).exit_code == 0


def test_new_words_against_a_kept_passage_conflict_and_a_gap_fails(run, reviewed, sheet, persona):
    decide(reviewed, a="accepted", c="rejected")
    sheet.write_text("question,answer\nWhat do you keep [b]?,Ten hives of bees.\n")
    result = run("gold", persona.folder, sheet)
    assert "Bees, 1 May 1943: “I will never keep bees.”" in result.stdout
    assert "1 in conflict, 1 not answered." in result.stdout


def test_an_approved_answer_needs_a_look_when_its_passage_is_withheld(
    run, reviewed, sheet, persona
):
    decide(reviewed, a="accepted")
    assert run("gold", persona.folder, sheet).exit_code == 0
    catalog = persona.folder / "catalog.toml"
    catalog.write_text(catalog.read_text().replace("1941-03-02", "1951-03-02"))
    result = run("gold", persona.folder, sheet)
    assert result.exit_code == 1
    assert "changed or withheld" in result.stdout


def test_the_questions_are_asked_again_each_by_itself(run, reviewed, persona, serve):
    decide(reviewed, a="accepted", b="rejected")
    result = run("gold", persona.folder, "--json", *serve("The roof stood!").options())
    assert states(result) == {"How ": "approved", "Whom": "look"}
    check = json.loads(result.stdout)["file"]
    assert run("verify", check).exit_code == 0
    listed = run("gold", persona.folder, "--questions").stdout.splitlines()
    assert listed[:2] == ["question,anchor,answer", "How is the house?,1945-12-31,"]


def test_an_empty_gold_set_is_an_error_and_no_pass(run, persona):
    result = run("gold", persona.folder)
    assert (result.exit_code, "has no gold set" in result.stderr) == (2, True)


def test_the_page_casts_no_doubt_on_what_was_accepted_and_cites_nothing_merely_near(
    run, sheet, persona, verdicts
):
    verdicts.script = verdicts.script | {"bishop": ("unrecorded", "We lost the hen house.")}
    run("review", sheet, "--persona", persona.folder, "--at", "1945")
    decide(reviewed := sheet.with_name("answers-review.toml"), b="rejected", c="accepted")
    page = run("export", reviewed, "--to", "review").stdout
    rejected, _, accepted = page.partition("<footer")[0].split("<section")[1:]
    assert "No passage was found that says this." in rejected and "hen house" not in page
    assert "I love my bees" in accepted and "contradicted" not in accepted.lower()
