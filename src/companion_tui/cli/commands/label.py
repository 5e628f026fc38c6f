from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from companion_tui.base.errors import InputError
from companion_tui.cli import options
from companion_tui.cli.output import remark, say

if TYPE_CHECKING:
    from companion_tui.encounter.encounter import Encounter


@click.command("label")
@options.transcript_argument
@click.option(
    "--out", type=options.FILE, metavar="FILE", help="Ending in .html, or .docx for Word."
)
@click.option(
    "--keep",
    multiple=True,
    metavar="TURN[:1-3,5]",
    help="A turn, or some of its sentences. Repeat it for more turns. "
    "By default, what was chosen in the app, or else the whole conversation.",
)
@click.option("--list", "only_list", is_flag=True, help="Number the sentences, and write nothing.")
@click.option("--title", help="By default, the speaker's name.")
@click.option("--introduction", metavar="TEXT", help="A few words of your own.")
@click.option(
    "--kind",
    type=click.Choice(["wall", "handout"]),
    help="A wall label has large type. A handout also quotes the passages that it cites.",
)
@click.option("--strict", is_flag=True, help="Write nothing, and exit 1, if there is a warning.")
@click.option("--include-private", is_flag=True, help="Go on although private documents are used.")
@click.option("--persona", metavar="PERSONA", help="Where the persona is, if it has moved.")
def command(
    path: Path,
    out: Path | None,
    keep: tuple[str, ...],
    only_list: bool,
    title: str | None,
    introduction: str | None,
    kind: Literal["wall", "handout"] | None,
    strict: bool,
    include_private: bool,
    persona: str | None,
) -> None:
    """Make a wall label or handout from chosen sentences.

    Without --out, the web page goes to stdout.

    \b
    Examples:
      companion label visit.toml --list
      companion label visit.toml --keep 1 --out label.docx
    """
    from companion_tui.cli.commands.export import ask_about_private
    from companion_tui.encounter.transcript import LabelPlan
    from companion_tui.export.label import Label
    from companion_tui.export.label_files import check_name, label_html, save_label

    if out:
        check_name(out)
    encounter = options.open_transcript(path, persona)
    if only_list:
        _list(encounter)
        return
    given = {"title": title, "introduction": introduction, "kind": kind, "keep": list(keep) or None}
    plan = encounter.transcript.label or LabelPlan()
    plan = plan.but(**{name: value for name, value in given.items() if value is not None})
    plan.keep = plan.keep or [str(t.number) for t in encounter.thread() if t.reply.strip()]
    if not plan.keep:
        raise InputError("The transcript has no reply to put on a label.", "Ask a question first.")
    label = Label(encounter, plan)
    ask_about_private(label.publication, include_private, "--keep")
    for line in [*(f"Warning: {warning}" for warning in label.warnings), *label.advice]:
        remark(line)
    if strict and label.warnings:
        remark("Nothing was written. Cut those sentences with --keep, or rule on them in the app.")
        click.get_current_context().exit(1)
    if out is None:
        say(label_html(label), end="")
    else:
        save_label(label, out)
        remark(f"Wrote {out} ({label.word_count:,} words)")


def _list(encounter: "Encounter") -> None:
    from companion_tui.base.text import one_line
    from companion_tui.export.publication import Publication
    from companion_tui.export.remarks import listed_sentences

    for block in Publication(encounter, encounter.transcript.turns).blocks:
        say(f"Turn {block.turn.number}: {one_line(block.turn.question)}")
        for number, line in enumerate(listed_sentences(block), 1):
            doubt = f"  [{line.standing}]" * bool(line.standing)
            say(f"  {block.turn.number}:{number}  {line.text}{doubt}")
