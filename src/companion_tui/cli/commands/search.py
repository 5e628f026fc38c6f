"""`companion search`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.text import count, one_line
from companion_tui.cli.options import (
    at_option,
    json_option,
    persona_argument,
    ready_persona,
    ready_to_search,
)
from companion_tui.cli.output import progress_bar, remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.archive.catalog import Document
    from companion_tui.persona.persona import Persona


def _choose_embedding_model(chosen: str) -> None:
    from companion_tui.base.settings import changing_settings
    from companion_tui.search.models.meaning import OFF, model_files

    if chosen not in (OFF, "default"):
        chosen = str(Path(chosen).expanduser().resolve())
        model_files(Path(chosen))
    with changing_settings() as settings:
        settings.embedding_model = "" if chosen == "default" else chosen


def _download(persona: "Persona", documents: list["Document"]) -> None:
    """Fetch the models for search by meaning. Raises a `CompanionError` if they cannot be had."""
    from companion_tui.search.models.meaning import open_meaning
    from companion_tui.search.reading import other_languages

    with progress_bar() as progress:
        open_meaning(progress)
    if languages := other_languages(persona, documents):
        try:
            open_meaning(multilingual=True)
        except CompanionError as error:
            remark(f"Some of these documents are in {' and '.join(languages)}. {error}")


@click.command()
@persona_argument
@click.argument("query", default="")
@at_option
@click.option("--limit", type=click.IntRange(min=1), default=10, metavar="N", help="10 by default.")
@click.option(
    "--meaning/--words",
    default=None,
    help="Search by meaning, downloading its models if need be; or by words alone.",
)
@click.option(
    "--embedding-model",
    metavar="FOLDER",
    help="From now on use this ONNX model for search by meaning; or `default`, or `none`.",
)
@json_option
def command(
    reference: str,
    query: str,
    when: str | None,
    limit: int,
    meaning: bool | None,
    embedding_model: str | None,
    as_json: bool,
) -> None:
    """Find passages, best first.

    With --at, only what is admitted then is searched. Without it, every date is, and undated
    documents too; biographies and editors' words are not. Without a QUERY, --meaning and
    --embedding-model only get search by meaning ready.

    \b
    Examples:
      companion search nora "the pear tree"
      companion search lincoln "Who may declare war?" --at 1848-03-01 --limit 3
      companion search lincoln '"house divided"' --words --json
      companion search nora "Christmas 1940"
      companion search lincoln --meaning
    """
    from companion_tui.persona.admission import admit
    from companion_tui.search.find import search
    from companion_tui.search.index import index_of
    from companion_tui.search.reading import knowable, ready_meaning

    if not (query.strip() or meaning or embedding_model):
        raise InputError("The query is empty.", "Give some words to look for.")
    if embedding_model:
        _choose_embedding_model(embedding_model)
    persona = ready_persona(reference)
    anchor = persona.anchor(when) if when else None
    documents = admit(persona, anchor).documents if anchor else knowable(persona)
    if meaning:
        _download(persona, documents)
    if meaning is not False:
        ready_to_search(persona, anchor, query)
    if not query.strip():
        why_not = ready_meaning(index_of(persona, documents))[1]
        remark(why_not or f"Ready to search {count(len(documents), 'document')} by meaning.")
        return
    today = anchor.day if anchor else max(persona.days_in_life(), default=None)
    found = search(persona, documents, query, limit, by_meaning=meaning is not False, today=today)
    if meaning is not False and found.method and not (found.ranking.by_meaning or found.warning):
        remark(found.method)
    if found.warning:
        remark(found.warning)
    if not found.passages:
        remark(f"Nothing was found in {count(len(documents), 'document')}.")
    if as_json:
        say_json(
            [
                {
                    "document": passage.document.id,
                    "text": passage.text,
                    "title": passage.document.title,
                    "date": str(passage.document.date) if passage.document.date else None,
                    "role": passage.document.role,
                    "start": passage.start,
                    "end": passage.end,
                    "score": round(passage.score, 4),
                }
                for passage in found.passages
            ]
        )
        return
    for number, passage in enumerate(found.passages, 1):
        document = passage.document
        whose = "" if document.is_own_words else f"; not the words of {persona.name}"
        say(one_line(f"{number}. {document.label} ({document.id}{whose})"))
        say(textwrap.indent(textwrap.fill(one_line(passage.text), 76), "   "), end="\n\n")
