import click

from companion_tui.base.text import count, one_line
from companion_tui.cli.options import (
    at_option,
    json_option,
    persona_argument,
    remark_on_loose_files,
)
from companion_tui.cli.output import remark, say, say_json


@click.command("docs")
@persona_argument
@at_option
@json_option
def command(reference: str, when: str | None, as_json: bool) -> None:
    """List a persona's documents: what is admitted, what is withheld, and why.

    Without --at, a document is admitted if there is any date at which it would be.

    \b
    Examples:
      companion docs nora
      companion docs lincoln --at "1 March 1848"
      companion docs lincoln --at debates --json
    """
    from companion_tui.dates.anchor import Anchor
    from companion_tui.dates.day import Day
    from companion_tui.persona.admission import admit
    from companion_tui.persona.registry import open_persona

    persona = open_persona(reference)
    remark_on_loose_files(persona)
    admission = admit(persona, Anchor(Day(9999, 12, 31)) if when is None else persona.anchor(when))
    rows = [(document, admission.verdict(document)) for document in persona.chronology.documents]
    if as_json:
        say_json(
            [
                {
                    "id": document.id,
                    "title": document.title,
                    "date": str(document.date) if document.date else None,
                    "role": document.role,
                    "admitted": verdict.admitted,
                    "source": persona.texts.sources[document.source].name,
                    "line": document.line or None,
                    "reason": verdict.reason,
                    "writer": document.writer,
                    "recipient": document.recipient,
                    "date_wording": document.date_wording,
                    "date_reason": document.date_reason,
                    "queries": document.queries,
                    "unchecked": document.unchecked,
                    "translation_of": document.translation_of or None,
                }
                for document, verdict in rows
            ]
        )
        return
    width = max((len(document.listed_date) for document, _ in rows), default=0)
    for document, verdict in rows:
        notes = [] if verdict.admitted else [f"withheld: {verdict.reason}"]
        notes += ["private"] * document.private
        notes += ["unchecked machine reading"] * document.unchecked + document.queries
        say(
            f"{'+' if verdict.admitted else '-'} {document.listed_date:{width}}  "
            f"{document.role:9}  {one_line(document.title)}  [{document.id}]"
            + (
                f"  ({one_line('; '.join(note.removesuffix('.') for note in notes))})"
                if notes
                else ""
            )
        )
    label = f"{persona.name} (fiction)" if persona.profile.fiction else persona.name
    at = "" if when is None else f" at {admission.anchor.words()}"
    remark(
        f"{label}{at}: {count(len(rows), 'document')}, {admission.admitted_count:,} admitted (+), "
        f"{admission.withheld_count:,} withheld (-)."
    )
