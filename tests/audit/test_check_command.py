import json

import pytest

from benchmarks.audit import DATA, tally
from tests.support.models import ScriptedModel
from tests.support.personas import letter

TEXT = "Grüße aus Köln –\r\nbis bald, on television."


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_offsets_count_in_the_text_as_given_in_any_encoding(run, encoding):
    result = run("check", "-", "--at", "1848", "--json", stdin=TEXT.encode(encoding))
    [flag] = json.loads(result.stdout)["flags"]
    assert TEXT[flag["start"] : flag["end"]] == flag["text"] == "television"
    assert {"kind", "reason", "severity"} <= flag.keys()


def test_the_plain_report_gives_line_reason_and_source(run, make_persona, tmp_path):
    writer = make_persona(letter("1840", "We shall not go to the sea this year."))
    (tmp_path / "reply.txt").write_text("\x1b[2J[b]\nI wrote “we shall now go to the sea”.")
    result = run("check", tmp_path / "reply.txt", "--at", "1848", "--persona", writer.folder)
    assert result.exit_code == 0
    assert "Line 2: “we shall now go to the sea”" in result.stdout
    assert "“now” for “not”" in result.stdout
    assert "Altered: Letter 1, 1840." in result.stdout
    assert "first pass" in result.stderr


def test_a_bad_line_does_not_stop_the_others(run):
    lines = [
        '{"id": "a", "anchor": "1848", "text": "A website.\u2028"}',
        "{oops",
        '{"id": 7, "anchor": "1848-02-30", "text": "x"}',
        '{"id": "d", "anchor": 2001, "text": "A website."}',
    ]
    result = run("check", "-", "--jsonl", stdin="\n".join(lines))
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["id"], len(row["flags"]), "error" in row) for row in rows] == [
        ("a", 1, False), (2, 0, True), (7, 0, True), ("d", 0, False),
    ]  # fmt: skip
    assert result.exit_code == 2
    assert "Line 2" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["-"], "Text", "--at"),
        (["-", "--at", "1848"], " ", "empty"),
        (["-", "--at", "1848"], bytes(range(256)) * 4, "binary"),
        (["nowhere.txt", "--at", "1848"], "", "nowhere.txt"),
        (["-", "--at", "1848", "--persona", "nobody"], "Text", "no persona"),
    ],
)
def test_bad_input_gets_a_plain_message(run, arguments, stdin, cause):
    result = run("check", *arguments, stdin=stdin)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_failed_second_reading_keeps_the_other_findings(run, monkeypatch):
    monkeypatch.setattr("companion_tui.cli.model_options.open_model", lambda _: ScriptedModel("?"))
    result = run("check", "-", "--at", "1848", "--json", "--model", "openai:x", stdin="A website.")
    assert result.exit_code == 3
    assert [flag["text"] for flag in json.loads(result.stdout)["flags"]] == ["website"]


def test_the_held_out_sentences_meet_the_target():
    caught, flagged = tally(DATA / "audit-heldout.jsonl")
    assert sum(caught) >= 0.8 * len(caught)
    assert sum(flagged) <= 0.1 * len(flagged)
