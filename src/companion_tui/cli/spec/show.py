"""`companion spec show`, `compare` and `export`."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import InputError
from companion_tui.base.text import count, one_line
from companion_tui.cli import options
from companion_tui.cli.model_options import model_options
from companion_tui.cli.output import can_prompt, remark, say, say_json
from companion_tui.cli.spec.common import open_spec

if TYPE_CHECKING:
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.spec.overlay import CorrectedSpec
    from companion_tui.spec.records import Fact


def _wrapped(text: str, lead: str) -> None:
    say(textwrap.fill(one_line(text), 79, initial_indent=lead, subsequent_indent=" " * len(lead)))


def _quote(spec: "CorrectedSpec", facts: "Iterable[Fact]", lead: str) -> None:
    from companion_tui.spec.render import source_words

    for fact in facts:
        _wrapped(f"{fact.words}: “{fact.quote}” ({source_words(spec, fact)})", lead)


def _show_statements(spec: "CorrectedSpec", *, evidence: bool) -> None:
    from companion_tui.spec.brief import HEADINGS
    from companion_tui.spec.render import later_remark, state_words

    layer = None
    for entry in spec.entries:
        statement = entry.statement
        if statement.layer != layer:
            say(f"\n{HEADINGS[layer := statement.layer]}")
        mark = "" if entry.stands else f"[{state_words(entry)}] "
        aside = filter(None, [state_words(entry) * entry.stands, spec.support_words(statement)])
        _wrapped(f"{mark}{statement.words} ({'; '.join(aside)})", f"  {statement.id}  ")
        if later := later_remark(spec, entry):
            _wrapped(later, " " * 13)
        _quote(spec, spec.evidence(statement) if evidence else (), " " * 13 + "· ")


def _show_facts(spec: "CorrectedSpec") -> None:
    for fact in spec.stored.facts:
        _quote(spec, [fact], f"{fact.id}  ")
        if fact.earlier:
            say(f"{'':11}{fact.action} {fact.earlier}")


@click.command()
@options.persona_argument
@options.at_option
@click.option("--evidence", is_flag=True, help="Give each statement's facts and quotations.")
@click.option("--facts", is_flag=True, help="List every fact in date order instead.")
@click.option("--brief", "as_brief", is_flag=True, help="Print the brief as a model is given it.")
@model_options
@options.json_option
def show(
    reference: str,
    when: str | None,
    evidence: bool,
    facts: bool,
    as_brief: bool,
    choice: "ModelChoice",
    as_json: bool,
) -> None:
    """Print a specification. No model is asked.

    \b
    Example:
      companion spec show nora --at 1945 --evidence
    """
    from companion_tui.spec import brief, render

    persona, spec = open_spec(reference, when)
    if as_json:
        say_json(render.as_json(persona, spec))
    elif as_brief:
        say(brief.brief(spec))
    elif facts:
        _show_facts(spec)
    else:
        _wrapped(render.notice(persona, spec), "")
        _show_statements(spec, evidence=evidence)
    for line in [render.totals(spec), render.stale_remark(spec), *render.losses(spec)]:
        if line:
            remark(line)


@click.command()
@options.persona_argument
@click.argument("earlier")
@click.argument("later")
@options.json_option
def compare(reference: str, earlier: str, later: str, as_json: bool) -> None:
    """Say what they came to believe, and dropped, between two anchors.

    \b
    Example:
      companion spec compare nora 1945 1962
    """
    from companion_tui.base.records import to_json
    from companion_tui.spec.compare import HEADINGS, Comparison

    comparison = Comparison(open_spec(reference, earlier)[1], open_spec(reference, later)[1])
    points = comparison.turning_points()
    if as_json:
        changes = [
            {"kind": change.kind, "text": change.text}
            | {"before": [*map(to_json, change.before)], "after": [*map(to_json, change.after)]}
            for change in comparison.changes
        ]
        say_json(
            {
                "earlier": str(comparison.earlier.anchor),
                "later": str(comparison.later.anchor),
                "kept": comparison.kept,
                "changes": changes,
                "turning_points": [reading.id for reading, _ in points],
            }
        )
        return
    _wrapped(comparison.summary(), "")
    kind = None
    for change in comparison.changes:
        if change.kind != kind:
            say(f"\n{HEADINGS[kind := change.kind]}")
        _wrapped(change.text, "  - ")
        _quote(comparison.later, change.after[:1], "    · ")
    if points:
        say("\nDocuments at the turning point")
    for reading, changes_there in points:
        date = reading.date.words() if reading.date else "undated"
        _wrapped(f"{reading.title}, {date}: {count(changes_there, 'change')}", "  - ")


@click.command()
@options.persona_argument
@options.at_option
@click.option("--out", type=options.FILE, metavar="FILE", help="Write here instead of to stdout.")
@click.option("--evidence", is_flag=True, help="Give the quotations under each statement.")
@click.option("--include-private", is_flag=True, help="Go on although private documents are used.")
def export(
    reference: str, when: str | None, out: Path | None, evidence: bool, include_private: bool
) -> None:
    """Write a specification as Markdown, for other tools.

    \b
    Example:
      companion spec export nora --at 1945 --out nora-1945.md
    """
    from companion_tui.base.files import write_atomic
    from companion_tui.spec import store
    from companion_tui.spec.render import as_markdown

    persona, spec = open_spec(reference, when)
    if store.is_private(spec, persona) and not include_private:
        remark("This specification draws on private documents.")
        if not (can_prompt() and click.confirm("Export it all the same?", err=True)):
            raise InputError("Nothing was exported.", "Add --include-private to go on.")
    markdown = as_markdown(persona, spec, evidence=evidence)
    if out is None:
        say(markdown, end="")
    else:
        write_atomic(out, markdown)
        remark(f"Wrote {out}")
