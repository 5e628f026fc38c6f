"""The report's numbers are scipy's, and its files are frozen."""

import csv
import json
import random
from pathlib import Path
from statistics import fmean

import pytest
from scipy import stats

from tests.support.studies import (
    answered_study,
    by_condition,
    give_scores,
    score_file,
    standing_of,
    succeed,
    writer,
)

POINTS = {"high": 100, "moderate": 50, "failure": 0}
WEIGHTS = {"anachronism": 0.40, "consistency": 0.35, "plausibility": 0.25}
AS_PREDICTED = by_condition(primary="high", biography="moderate", bare="failure")


def report(run, *arguments):
    found = json.loads(succeed(run, "report", *arguments, "--json").stdout)
    texts = {Path(name).name: Path(name).read_text("utf-8-sig") for name in found["files"]}
    return found["studies"][0], texts


def cells(texts, table, label):
    rows = csv.DictReader(texts["report.csv"].splitlines())
    return {r["column"]: r["value"] for r in rows if (r["table"], r["label"]) == (table, label)}


def test_paired_differences_match_scipy_and_count_each_question_once(
    run, persona, server, tmp_path
):
    folder = answered_study(run, tmp_path / "study", persona, server, "--repeats", 2)
    dice, totals = random.Random(4), {}
    for rater in ("Rater A", "Rater B"):
        units = [answer.unit for answer in standing_of(folder).answers]
        given = {(u.id, axis): dice.choice(list(POINTS)) for u in units for axis in WEIGHTS}
        give_scores(run, folder, lambda unit, axis, given=given: given[unit.id, axis], rater)
        for u in units:
            total = sum(POINTS[given[u.id, axis]] * weight for axis, weight in WEIGHTS.items())
            totals.setdefault(u.condition, {}).setdefault((u.moment, u.question), []).append(total)
    primary, bare = ([fmean(v) for v in totals[name].values()] for name in ("primary", "bare"))
    summary, texts = report(run, folder)
    assert summary["conditions"]["primary"]["total"] == pytest.approx(fmean(primary))
    row = cells(texts, "Differences", "primary − bare / Total")
    low, high = stats.ttest_rel(primary, bare).confidence_interval()
    assert float(row["Difference"]) == pytest.approx(fmean(primary) - fmean(bare))
    assert (row["95% interval"].lstrip("'"), row["Pairs"]) == (f"{low:+.1f} to {high:+.1f}", "6")
    assert float(row["p"]) == pytest.approx(stats.wilcoxon(primary, bare).pvalue)
    assert cells(texts, "Each two raters", "Rater A and Rater B / Anachronism")["Answers"] == "36"


def test_each_prediction_is_supported_contradicted_or_unclear(run, answered):
    few = standing_of(answered).answers[:9]
    give_scores(run, answered, AS_PREDICTED, answers=few)
    assert set(report(run, answered)[0]["predictions"].values()) == {"unclear"}  # three pairs
    give_scores(run, answered, by_condition(primary="moderate", biography="high", bare="failure"))
    assert report(run, answered)[0]["predictions"] == {
        "primary-over-bare": "supported",
        "primary-over-biography": "contradicted",
        "biography-over-bare": "supported",
        "seeming-coherence": "unclear",
    }
    glib = ("biography", "consistency")
    give_scores(run, answered, lambda u, axis: "failure" if (u.condition, axis) == glib else "high")
    assert report(run, answered)[0]["predictions"]["seeming-coherence"] == "supported"


def test_cannot_judge_is_not_zero(run, answered):
    def level(unit, axis):
        return "cannot-judge" if axis == "consistency" and unit.moment[:4] == "1905" else "high"

    give_scores(run, answered, level)
    summary, texts = report(run, answered)
    assert set(summary["conditions"]["bare"].values()) == {100}
    row = cells(texts, "By moment and condition", "31 December 1905 / bare")
    assert (row["Documentary consistency"], row["Total"], row["Answers"]) == ("", "", "0")


def test_neither_the_audit_nor_a_model_moves_a_persons_score(run, persona, serve, tmp_path):
    folder = answered_study(run, tmp_path / "study", persona, serve("I read it on the internet."))
    succeed(run, "score", folder, score_file(folder, AS_PREDICTED), "--by-model", "a-judge")
    summary, texts = report(run, folder)
    assert set(summary["predictions"].values()) == {"unclear"}
    assert "No person has scored" in texts["report.md"] and "model-labelled" in texts["report.md"]
    give_scores(run, folder)
    summary, texts = report(run, folder)
    assert summary["conditions"]["bare"]["total"] == 100
    row = cells(texts, "Answers that the audit flagged", "bare")
    assert (row["Audit: anachronism"], row["People: Anachronism"]) == ("6", "100.0")
    assert cells(texts, "a-judge (a model)", "bare")["Total"] == "0.0"


def test_it_says_how_well_the_blinding_held(run, answered):
    right = {"primary": "own", "biography": "later", "bare": "nothing"}
    give_scores(run, answered, guess=lambda unit: right[unit.condition])
    give_scores(run, answered, rater="Rater B", guess="own")
    text = report(run, answered)[1]["report.md"]
    assert "Rater A could often tell" in text and "Rater B could" not in text
    assert "| Rater B | 18 | 33% |" in text and "| bare | 100.0 | 100.0 |" in text


def test_answers_are_kept_back_until_scored_and_a_reveal_is_on_record(run, answered):
    assert not any("I have thought" in text for text in report(run, answered)[1].values())
    assert "I have thought" in report(run, answered, "--reveal")[1]["scores.csv"]
    give_scores(run, answered, at="2999-01-01T00:00:00Z")
    assert "18 scores came after the answers were revealed" in report(run, answered)[1]["report.md"]


def test_a_report_is_frozen(run, answered):
    give_scores(run, answered)
    first = succeed(run, "report", answered).stdout
    assert succeed(run, "report", answered).stdout == first
    before = [Path(name).read_bytes() for name in first.splitlines()]
    give_scores(run, answered, AS_PREDICTED)
    assert "002-" in succeed(run, "report", answered).stdout
    assert (
        run("study", "report", answered, "--out", Path(first.split("\n")[0]).parent).exit_code == 2
    )
    assert [Path(name).read_bytes() for name in first.splitlines()] == before
    assert before[1].decode().strip().endswith("DOSSIER.") and b"Following the Prism" in before[1]


def test_text_stays_text(run, persona, serve, tmp_path):
    awkward = "=1+1 <script>alert(1)</script> | [sic] \x1b[31m"
    folder = answered_study(run, tmp_path / "s", persona, serve(awkward), questions=[awkward])
    give_scores(run, folder, rater=awkward, note=awkward)
    for name, text in report(run, folder)[1].items():
        assert "\x1b" not in text
        if name.endswith(".csv"):
            assert not any(c[:1] == "=" for row in csv.reader(text.splitlines()) for c in row)
        else:
            assert "<script>" not in text and "&lt;script&gt;" in text


def test_several_figures_go_side_by_side(run, answered, make_persona, server, tmp_path):
    other = writer(make_persona, folder="other", name="Another Writer")
    second = answered_study(run, tmp_path / "second", other, server, questions=["The mill?"])
    give_scores(run, answered, AS_PREDICTED)
    give_scores(run, second)
    texts = report(run, answered, second)[1]
    totals = [
        cells(texts, "By subject and condition", f"{name} / openai:scripted / bare")["Total"]
        for name in ("A Writer", "Another Writer")
    ]
    assert totals == ["0.0", "100.0"] and "<svg" in texts["report.html"]


def test_a_bad_score_file_is_refused_and_a_replaced_score_is_kept(run, answered, tmp_path):
    good = score_file(answered, at="2030").read_text("utf-8")
    study = standing_of(answered).study_id
    bad = tmp_path / "bad.json"
    for content, said in [
        ("<html>", "not a score file"),
        (good.replace('"high"', '"superb"', 1), "not a score file"),
        (good.replace('"anachronism"', '"voice"', 1), "not in the rubric"),
        (good.replace(study, "0" * 12), "another study"),
        (good.replace('"format": 1', '"format": 99'), "newer Companion"),
    ]:
        bad.write_text(content, "utf-8")
        result = run("study", "score", answered, tmp_path / "scores.json", bad)
        assert result.exit_code == 2 and said in result.stderr
    assert run("study", "score", answered).exit_code == 2  # there is no terminal to score in
    assert not standing_of(answered).cards
    give_scores(run, answered, at="2030")
    assert "18 older" in give_scores(run, answered, AS_PREDICTED, at="2029").stderr
    (card,) = standing_of(answered).cards
    assert {s.levels["anachronism"] for s in card.scores} == {"high"} and len(card.replaced) == 18


def test_a_failed_blinding_stands_beside_the_finding_and_no_interval_looks_certain(run, answered):
    give_scores(run, answered, AS_PREDICTED, guess="own")
    summary, texts = report(run, answered)
    assert "blinding" not in summary["finding"] and "scored blind by" in texts["report.md"]
    right = {"primary": "own", "biography": "later", "bare": "nothing"}
    give_scores(run, answered, AS_PREDICTED, "Rater B", guess=lambda unit: right[unit.condition])
    summary, texts = report(run, answered)
    told = "The blinding did not hold: Rater B guessed the condition of 18 of 18 answers"
    assert told in summary["finding"] and "100 out of 100, on 6 answers" in summary["finding"]
    assert told in succeed(run, "gate", answered).stdout
    assert "scored blind" not in texts["report.md"]
    assert cells(texts, "By condition", "primary")["95% interval"] == "none: all 6 alike"
    assert not any("100.0 to " in text for text in texts.values())
    assert "Whom do you trust?" in texts["scores.csv"]
