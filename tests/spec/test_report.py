"""`spec report`, on the judgments published with Beyond Recall and on small sheets."""

import json

import pytest

from companion_tui.base.escaping import csv_text
from companion_tui.experiments.heldout.judgments import COLUMNS

JUDGES = ("haiku", "sonnet", "opus", "gpt4o", "gpt54")
CONDITIONS = ("C5", "C2a", "C2c", "C4", "C4a")
HEADER = ",".join(COLUMNS)


def published(folder):
    for path in sorted(folder.glob("*/*.json")):
        for row in json.loads(path.read_text("utf-8")):
            scores = {row["judge"]: row["score"]} if "judge" in row else {}
            scores |= {judge: row[f"{judge}_score"] for judge in JUDGES if f"{judge}_score" in row}
            condition = row["condition"].partition("_")[0]
            for judge, score in scores.items():
                if judge in JUDGES and condition in CONDITIONS:
                    yield path.parent.name, row["question_id"], condition, judge, score


@pytest.fixture
def report(run, tmp_path):
    def on(text, *options):
        (path := tmp_path / "judgments.csv").write_text(text, "utf-8")
        return run("spec", "report", path, "--baseline", "C5", *options)

    return on


def test_the_published_figures_are_computed_from_the_published_judgments(shared, report):
    sheet = csv_text(COLUMNS, published(shared / "beyond-recall/judgments"))
    figures = json.loads(report(sheet, "--json").stdout)
    both, spec = figures["conditions"]["C4a"], figures["conditions"]["C2a"]
    assert (round(both["delta"], 4), both["w"], round(both["p"], 6)) == (0.5516, 11, 0.006714)
    assert (spec["w"], round(spec["p"], 6)) == (10, 0.005249)
    assert (round(both["slope"], 4), both["scores"]) == (-0.9597, 14 * 39 * 5)
    low = figures["low_baseline"]
    lifts = [round(low["conditions"][name]["delta"], 4) for name in CONDITIONS[1:]]
    assert (len(low["subjects"]), lifts) == (9, [0.6849, 0.0017, 0.8046, 0.8923])
    printed = report(sheet).stdout
    assert all(figure in printed for figure in ("+0.8923", "+0.5516", "0.006714"))


def test_means_go_by_question_then_judge_then_subject_and_failures_are_left_out(report):
    rows = "a,1,C5,j,1 a,2,C5,j,3 a,1,C5,k,4 a,2,C5,k,0 b,1,C5,j,1 a,1,X,j,5 b,1,X,j, b,1,Y,j,n/a"
    figures = json.loads(report("\n".join([HEADER, *rows.split()]), "--json").stdout)["conditions"]
    assert (figures["C5"]["mean"], figures["C5"]["missing"]) == (2, 1)
    assert (figures["X"]["mean"], figures["X"]["delta"]) == (5, 2)
    assert [figures["Y"][key] for key in ("mean", "delta", "p")] == [None] * 3


@pytest.mark.parametrize("suffix", ["html", "md", "csv", "txt"])
def test_a_name_stays_text_in_a_saved_report(report, tmp_path, suffix):
    rows = [f"s{n},1,{c},j,{n + len(c) % 2}" for n in (1, 2, 3) for c in ("C5", "=<b>\x1b[1m!")]
    result = report("\n".join([HEADER, *rows]), "--out", out := tmp_path / f"report.{suffix}")
    saved = out.read_text("utf-8")
    assert "\x1b" not in result.stdout + saved
    assert {"html": "=<b>", "md": "<b>", "csv": ",=<b>", "txt": "\x1b"}[suffix] not in saved


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column headed"),
        (HEADER, "no scores"),
        (f"{HEADER}\na,1,C5,j,seven", "Row 2"),
        (f"{HEADER}\na,1,C5,j,6", "from 1 to 5"),
        (f"{HEADER}\na,1,C4,j,2", "one of these: C4"),
        (f"{HEADER}\na,1,C5,j,\na,1,C4,j,2", "baseline, C5, has no scores"),
    ],
)
def test_a_bad_sheet_is_explained(report, text, cause):
    result = report(text, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
