import shlex
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import CheckFailed, InputError
from companion_tui.base.text import count
from companion_tui.cli import options
from companion_tui.cli.model_options import further_choice, model_options
from companion_tui.cli.output import can_prompt, progress_bar, remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.providers.choice import ModelChoice

folder_argument = click.argument("folder", metavar="DIR", type=options.FILE)


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group("study", cls=_InOrder)
def command() -> None:
    """Run a sealed, blind, expert-scored study: the Prism protocol.

    \b
    Examples:
      companion study propose lincoln
      companion study new prism --persona lincoln --model local
      companion study seal prism
      companion study run prism
      companion study packet prism --out packet.html
      companion study score prism scores.json
      companion study report prism
      companion study gate prism
    """


@command.command()
@options.persona_argument
@click.option("--most", type=click.IntRange(1, 20), default=5, help="At most so many questions.")
@options.json_option
def propose(reference: str, most: int, as_json: bool) -> None:
    """Propose moments and questions where their own passages disagree."""
    from companion_tui.experiments.study import proposals

    persona = options.ready_persona(reference)
    with progress_bar() as progress:
        found = proposals.propose(persona, most, progress)
    if as_json:
        say_json(found.summary())
    for number, each in enumerate([] if as_json else found.disagreements, 1):
        say(f"{number}. {each.question}\n{textwrap.indent(each.words(), '   ')}\n")
    if found.disagreements and not as_json:
        lines = [
            f"companion study new prism --persona {shlex.quote(reference)}",
            " ".join(f"--at {moment.anchor}" for moment in found.moments),
            *(f"--question {shlex.quote(each.question)}" for each in found.disagreements),
        ]
        say("To begin, reword the questions as you see fit, add your --model, and run:")
        say(" \\\n  ".join(lines))
    remark(found.method)


@command.command()
@folder_argument
@click.option("--persona", "reference", required=True, metavar="PERSONA", help="Whom to study.")
@click.option("--at", "whens", multiple=True, metavar="WHEN", help="A moment; give it for each.")
@click.option("--question", "questions", multiple=True, help="A question; give it for each.")
@click.option(
    "--condition",
    "conditions",
    multiple=True,
    metavar="NAME|FILE",
    help="primary, biography, bare, coached, spec, conversation, or a file of another chatbot's "
    "answers; give it for each. By default, the first three.",
)
@click.option(
    "--biography",
    "biographies",
    multiple=True,
    metavar="ID|FILE",
    help="A later account, in place of the persona's own. A file is added to the persona.",
)
@click.option("--repeats", type=click.IntRange(1), default=1, help="Ask each unit this often.")
@click.option("--max-tokens", type=click.IntRange(16), default=700, help="A reply's length limit.")
@model_options
@click.option("--also-model", "others", multiple=True, metavar="MODEL", help="A further model.")
@options.json_option
def new(
    folder: Path,
    reference: str,
    whens: tuple[str, ...],
    questions: tuple[str, ...],
    conditions: tuple[str, ...],
    biographies: tuple[str, ...],
    repeats: int,
    max_tokens: int,
    choice: "ModelChoice",
    others: tuple[str, ...],
    as_json: bool,
) -> None:
    """Write a study that is ready to seal."""
    from companion_tui.experiments.study import design
    from companion_tui.persona.moments import moments_of

    persona = options.ready_persona(reference)
    study = design.new_study(
        folder,
        persona,
        [choice, *(further_choice(choice, name) for name in others)],
        moments=moments_of(persona, whens) if whens else (),
        questions=questions,
        biographies=[d for name in biographies for d in design.find_biography(persona, name)],
        conditions=conditions,
        repeats=repeats,
        max_tokens=max_tokens,
    )
    protocol = study.protocol
    if as_json:
        say_json({"folder": str(folder), "units": protocol.size, "conditions": protocol.conditions})
    else:
        say(f"{protocol.title}: {protocol.size_words}.")
        for name in protocol.conditions:
            remark(f"  {name}: {protocol.gives(name)}")
    for line in design.advice(study):
        remark(line)
    remark(f"Read {folder / 'study.toml'}, and then run `companion study seal {folder}`.")


@command.command()
@folder_argument
@click.option("--amend", "reason", default="", metavar="REASON", help="Record a change, and why.")
@click.option("--vignettes", type=options.FILE, metavar="FILE", help="The answers expected.")
@model_options
@options.json_option
def seal(
    folder: Path, reason: str, vignettes: Path | None, choice: "ModelChoice", as_json: bool
) -> None:
    """Fix the protocol, and print a text to deposit elsewhere."""
    from companion_tui.cli.studies import open_study, with_models
    from companion_tui.experiments.study.seal import (
        DEPOSIT,
        budget_words,
        deposit_text,
        seal_study,
        take_vignettes,
    )

    study = open_study(folder)
    if vignettes:
        take_vignettes(study, vignettes)
    with progress_bar() as progress:
        seals = with_models(study, choice, lambda c: seal_study(study, c, reason, progress))
    last, deposit = seals[-1], folder / DEPOSIT
    if as_json:
        facts = {"units": len(last.units), "amendments": len(seals) - 1, "deposit": str(deposit)}
        say_json({"seal": last.sha256, **facts})
    else:
        say(deposit_text(seals), end="")
    remark(budget_words(last))
    remark(f"Sealed. Deposit {deposit} elsewhere, then run `companion study run {folder}`.")


@command.command()
@folder_argument
@click.option("--estimate", "only_estimate", is_flag=True, help="Give size and cost; send nothing.")
@click.option("--parallel", type=click.IntRange(1, 64), default=4, help="Requests at a time.")
@click.option("--per-minute", type=click.IntRange(0), default=0, help="At most so many requests.")
@click.option("--batch", is_flag=True, help="Use the provider's cheaper, slower batch endpoint.")
@click.option("--yes", is_flag=True, help="Do not ask before spending.")
@click.option("--site", default="", help="With paste: the chat site and model, for the report.")
@model_options
@options.json_option
def run(
    folder: Path,
    only_estimate: bool,
    parallel: int,
    per_minute: int,
    batch: bool,
    yes: bool,
    site: str,
    choice: "ModelChoice",
    as_json: bool,
) -> None:
    """Ask each sealed unit once. Run it again to resume."""
    from companion_tui.cli.studies import estimate_run, open_study, run_study, with_models
    from companion_tui.experiments.runner import Pace
    from companion_tui.experiments.study.answers import StudyState
    from companion_tui.experiments.study.seal import intact_seal

    study, pace = open_study(folder), Pace(parallel, per_minute, batch)
    intact = intact_seal(study)
    if only_estimate:
        size = with_models(study, choice, lambda connect: estimate_run(study, connect, pace))
        say_json(asdict(size)) if as_json else say(size.words())
        return
    if intact.protocol.is_rehearsal:
        remark("This is a rehearsal: the archive voice quotes, and is not a model.")
    outcome = with_models(
        study, choice, lambda c: run_study(study, c, pace, ask=not yes, site=site)
    )
    state = StudyState(study, intact)
    if as_json:
        say_json(state.summary())
    else:
        say(f"{count(len(state.answers), 'unit')}: {state.outcome_words}.")
    outcome.check()
    remark(f"To have it scored, run `companion study packet {folder} --out packet.html`.")


@command.command()
@folder_argument
@click.option("--out", type=options.FILE, metavar="FILE", help="By default, DIR/packet.html.")
@click.option("--rater", default="", metavar="NAME", help="Gives this rater an order of their own.")
@click.option("--queued", is_flag=True, help="Only the answers that still need a score.")
@click.option("--include-private", is_flag=True, help="Let it hold private documents.")
@options.json_option
def packet(
    folder: Path, out: Path | None, rater: str, queued: bool, include_private: bool, as_json: bool
) -> None:
    """Write one HTML file in which a historian scores blind."""
    from companion_tui.cli.studies import open_study
    from companion_tui.experiments.study.answers import StudyState
    from companion_tui.experiments.study.packet import write_packet
    from companion_tui.experiments.study.scoring import cautions
    from companion_tui.experiments.study.seal import intact_seal

    study, path = open_study(folder), out or folder / "packet.html"
    state = StudyState(study, intact_seal(study))
    size = write_packet(state, path, rater, queued=queued, private=include_private)
    say_json({"packet": str(path), "answers": size}) if as_json else say(str(path))
    for line in cautions(state, queued=queued):
        remark(line)
    remark(
        f"It holds {count(size, 'answer')}. Send that file, and not the study's folder. "
        f"Bring the score file in with `companion study score {folder} FILE`."
    )


@command.command()
@folder_argument
@click.argument("files", metavar="[FILE]...", nargs=-1, type=options.FILE)
@click.option("--by-model", default="", metavar="NAME", help="Label these scores as a model's.")
@options.json_option
def score(folder: Path, files: tuple[Path, ...], by_model: str, as_json: bool) -> None:
    """Bring in score files, or with none, score in the app.

    With no file, --json says how far the scoring has got.
    """
    from companion_tui.cli.studies import open_study
    from companion_tui.experiments.study.answers import StudyState, import_words
    from companion_tui.experiments.study.seal import sealed

    study = open_study(folder)
    state = StudyState(study, sealed(study)[-1])
    for card in [state.read_scores(path, by_model) for path in files]:
        remark(import_words(card, state.take_scores(card)))
    if not files and not as_json:
        if by_model or not can_prompt():
            raise InputError(
                "No score file was named, and scoring in the app needs a person at a terminal.",
                "Name the file that came back from `companion study packet`.",
            )
        from companion_tui.tui.app import CompanionApp
        from companion_tui.tui.study.screen import StudyScreen

        CompanionApp(None, lambda app: app.push_screen(StudyScreen(study, score=True))).run()
        state = StudyState(study, sealed(study)[-1])
    say_json(state.summary()) if as_json else say(state.score_words)


@command.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=options.FILE)
@click.option("--out", type=options.FILE, metavar="FOLDER", help="By default, under DIR/reports.")
@click.option("--reveal", is_flag=True, help="Show answers and vignettes before all are scored.")
@click.option(
    "--no-verdicts", is_flag=True, help="Do not weigh each sentence, which takes minutes."
)
@options.json_option
def report(
    folders: tuple[Path, ...], out: Path | None, reveal: bool, no_verdicts: bool, as_json: bool
) -> None:
    """Freeze a report in HTML, Markdown and CSV. Several DIRs go side by side."""
    from companion_tui.cli.studies import open_study
    from companion_tui.experiments.study.report import freeze

    studies = [open_study(folder) for folder in folders]
    with progress_bar() as progress:
        frozen = freeze(studies, out, reveal=reveal, weigh=not no_verdicts, progress=progress)
    for line in frozen.report.notices:
        remark(line)
    if as_json:
        say_json({"files": list(map(str, frozen.files)), "studies": frozen.summaries})
    else:
        remark(f"{frozen.report.finding} {frozen.report.lede}".strip())
        say("\n".join(map(str, frozen.files)))


@command.command()
@folder_argument
@model_options
@options.json_option
def gate(folder: Path, choice: "ModelChoice", as_json: bool) -> None:
    """Exit 0 only if people's scores meet the sealed thresholds.

    With --model, it also checks that this is the model that was scored.
    """
    from companion_tui.cli.studies import named_model, open_study
    from companion_tui.experiments.study.gate import judge

    verdict = judge(open_study(folder), named_model(choice))
    say_json(verdict.summary()) if as_json else say(verdict.words())
    if not verdict.passed:
        raise SystemExit(CheckFailed.exit_code)
