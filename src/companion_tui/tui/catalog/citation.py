"""The form for a source's citation. With several files chosen, it changes all of them."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.archive.citation import SourceCitation, chicago_note
from companion_tui.archive.title_page import from_title_page
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import clean, count, one_line
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.tui.dialogs.form import Field, FormDialog

_FIELDS = {
    "title": ("Book", "its title; empty for a manuscript"),
    "author": ("Author", ""),
    "editor": ("Editor", ""),
    "translator": ("Translator", ""),
    "edition": ("Edition", "such as 2nd ed."),
    "volume": ("Volume", ""),
    "city": ("City", ""),
    "publisher": ("Publisher", ""),
    "year": ("Year", "of publication"),
    "collection": ("Collection", "the papers that it belongs to"),
    "repository": ("Repository", "who keeps it, or: private collection"),
    "accession": ("Accession", "its number or shelfmark"),
    "rights": ("Rights", "printed as a credit line"),
}


def _proposal(editor: EditableCatalog, document: Document) -> SourceCitation:
    """For a source that has no citation yet."""
    source = editor.source(document)
    is_book = sum(other.source == source.id for other in editor.catalog.documents) > 2
    with suppress(CompanionError):
        if found := from_title_page(editor.source_text(document), is_book=is_book):
            return found
    return SourceCitation()


def citation_form(
    editor: EditableCatalog, documents: Sequence[Document]
) -> FormDialog[dict[str, str]]:
    """Answers with the parts to set. One in which the files differ is set only if it is typed."""
    first, *others = {d.source: editor.source(d) for d in documents}.values()
    shown = first.cited if others else first.citation or _proposal(editor, documents[0])
    shown = shown if others else shown.but(title=shown.title or first.edition)
    various = {n for n in _FIELDS for s in others if getattr(s.cited, n) != getattr(shown, n)}
    fields = [
        Field(name, label, placeholder="various")
        if name in various
        else Field(name, label, getattr(shown, name), placeholder=example)
        for name, (label, example) in _FIELDS.items()
    ]

    def accept(typed: dict[str, str]) -> dict[str, str]:
        parts = {name: one_line(clean(text)) for name, text in typed.items()}
        return {name: text for name, text in parts.items() if text or name not in various}

    def preview(typed: dict[str, str]) -> str:
        citation = SourceCitation().but(**accept(typed))
        note = str(chicago_note(citation))
        return note if note != "." else "Fill in what you know. None of it is sent to a model."

    heading = count(len(others) + 1, "file") if others else first.name
    if shown.proposed_from and not others:
        heading = f"{one_line(heading, 24)} (proposed; check it)"
    return FormDialog(f"Citation of {heading}", fields, accept, preview=preview)


def with_citation(catalog: Catalog, ids: Collection[str], parts: Mapping[str, str]) -> Catalog:
    def cited(source: Source) -> Source:
        citation = source.cited.but(**parts, proposed_from="")
        is_emptied = len(ids) == 1 and not citation.title  # or its one line would take its place
        return source.but(citation=citation, edition="" if is_emptied else source.edition)

    return catalog.but(sources=[cited(s) if s.id in ids else s for s in catalog.sources])
