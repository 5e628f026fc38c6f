"""`companion spec packet`, `score` and `report`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import InputError
from companion_tui.base.text import count
from companion_tui.cli import options
from companion_tui.cli.output import can_prompt, remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.experiments.heldout.records import Trial
    from companion_tui.experiments.heldout.report import HeldOutResults


def print_findings(findings: "HeldOutResults", *, as_json: bool) -> None:
    from companion_tui.experiments.rendering import to_text

    findings.save()
    say_json(findings.as_json()) if as_json else say(to_text(findings.report()))
    remark(f"The report, with charts, is {findings.folder / 'report.html'}")


def _open_trial(reference: str, when: str | None) -> "tuple[Trial, Path]":
    from companion_tui.experiments.heldout.records import load_trial, trial_folder
    from companion_tui.persona.registry import open_persona

    persona = open_persona(reference)
    folder = trial_folder(persona, persona.anchor(when))
    return load_trial(folder), folder


@click.command()
@options.persona_argument
@options.at_option
@click.option("--out", type=options.FILE, metavar="FILE", required=True, help="The CSV to write.")
@click.option("--include-private", is_flag=True, help="Go on although private documents are used.")
def packet(reference: str, when: str | None, out: Path, include_private: bool) -> None:
    """Write a test's answers as a blind sheet for a person to score.

    \b
    Example:
      companion spec packet nora --at 1945 --out to-score.csv
    """
    from companion_tui.base.files import write_atomic
    from companion_tui.experiments.heldout import scoring

    trial, _ = _open_trial(reference, when)
    if trial.private and not include_private:
        raise InputError("This test draws on private documents.", "Add --include-private to go on.")
    if out.exists():  # it may hold somebody's scores
        raise InputError(f"{out} already exists.", "Name another file.")
    write_atomic(out, scoring.packet(trial))
    remark(f"Wrote {out}. When its scores are filled in, give it to `companion spec score`.")


def _score_here(trial: "Trial", folder: Path, rater: str) -> None:
    from companion_tui.experiments.heldout import judges, scoring

    if not can_prompt():
        raise InputError(
            "There is no terminal to score at.", "Give a sheet made by `companion spec packet`."
        )
    scorer = scoring.HeldOutScorer(trial, folder, rater)
    waiting = scorer.unscored
    remark("\n".join(judges.rubric(trial.rubric)))
    for number, place in enumerate(waiting, 1):
        scorer.go(place)
        remark(f"\n── {number} of {len(waiting)} ──")
        for heading, text in scorer.shown.items():
            remark(f"{heading}\n{textwrap.indent(textwrap.fill(text, 76), '  ')}")
        choices = click.Choice([*map(str, judges.SCALE), "skip", "stop"])
        if (given := click.prompt("Score", type=choices, err=True)) == "stop":
            return
        if given != "skip":
            scorer.record(int(given))


@click.command()
@options.persona_argument
@click.argument("sheet", required=False, type=options.FILE, metavar="[SHEET.csv]")
@options.at_option
@click.option("--rater", metavar="NAME", help="Whose scores these are. By default, your name.")
@options.json_option
def score(
    reference: str, sheet: Path | None, when: str | None, rater: str | None, as_json: bool
) -> None:
    """Score a test's answers yourself, blind, or take in a filled sheet.

    \b
    Examples:
      companion spec score nora --at 1945 --rater me
      companion spec score nora to-score.csv --at 1945 --rater cousin
    """
    from companion_tui.base.settings import load_settings
    from companion_tui.experiments.heldout import scoring
    from companion_tui.experiments.heldout.report import HeldOutResults

    trial, folder = _open_trial(reference, when)
    name = scoring.rater_name(rater or load_settings().curator)
    if sheet:
        scores = scoring.read_packet(trial, sheet)
        scoring.keep_scores(folder, name, scores)
        remark(f"Kept {count(len(scores), 'score')} by {name}.")
    else:
        _score_here(trial, folder, name)
    findings = HeldOutResults(trial, folder)
    if not sheet and (left := scoring.HeldOutScorer(trial, folder, name).unscored):
        findings.save()  # to see the figures now would colour the scores still to come
        remark(f"{count(len(left), 'answer')} left. Run it again to go on.")
    else:
        print_findings(findings, as_json=as_json)


@click.command()
@click.argument("path", metavar="FILE.csv", type=options.FILE)
@click.option(
    "--baseline", default="C5", show_default=True, metavar="CONDITION", help="What to compare with."
)
@click.option(
    "--out", type=options.FILE, metavar="FILE", help="Also save it: .html, .md, .csv or .txt."
)
@options.json_option
def report(path: Path, baseline: str, out: Path | None, as_json: bool) -> None:
    """Report on judgments, ours or anybody's.

    The columns are subject, question, condition, judge and score, and optionally type, tokens,
    hedged and rubric. An empty score, or 0, is a failed judgement and is left out.

    \b
    Example:
      companion spec report judgments.csv --baseline C5 --out report.html
    """
    from companion_tui.experiments.heldout.analysis import Analysis
    from companion_tui.experiments.heldout.judgments import read_judgments
    from companion_tui.experiments.heldout.report import report_of
    from companion_tui.experiments.rendering import save_report, to_text

    if out and out.resolve() == path.resolve():
        raise InputError("The report would replace the judgments.", "Name another file.")
    analysis = Analysis.against(read_judgments(path), baseline)
    if out:
        save_report(report_of(analysis, path.name), out)
        remark(f"Wrote {out}")
    if as_json:
        say_json(analysis.as_json())
    else:
        say(to_text(report_of(analysis, path.name)))
