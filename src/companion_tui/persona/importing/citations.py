"""Proposes how a new source is cited: from its inventory, then from what it says itself."""

from collections.abc import Sequence

from companion_tui.archive.catalog import Document
from companion_tui.archive.citation import SourceCitation, combined
from companion_tui.archive.readers.extract import Extract, Section
from companion_tui.archive.readers.fields import cited_parts
from companion_tui.archive.title_page import from_title_page

_IN_A_BOOK = 3  # documents, at the least


def from_row(row: Section | None) -> SourceCitation | None:
    return SourceCitation.proposed(row.origin, cited_parts(row.stated)) if row else None


def propose_citation(
    extract: Extract, documents: Sequence[Document], listed: Section | None
) -> SourceCitation | None:
    is_book = len(documents) >= _IN_A_BOOK
    own = extract.citation
    if own and len(documents) == 1 and not (own.publisher or own.editor):
        own = own.but(title="", author="")  # the letter's own, and no book's
    page = from_title_page(extract.text, is_book=is_book and not extract.parts[1:])
    if own and page and own.publisher and page.publisher:
        own = own.but(publisher="", city="", year="")  # two imprints must not be mixed
    elif own and page and own.publisher:
        page = page.but(city="", year="")
    return combined(from_row(listed), _agreed(extract), own, page)


def _agreed(extract: Extract) -> SourceCitation | None:
    """What all its rows say alike. Each document keeps its own accession number."""
    rows = [cited_parts(part.stated) for part in extract.parts]
    said = {name: {row.get(name, "") for row in rows} for row in rows for name in row}
    if differing := [n for n, values in said.items() if len(values) > 1 and n != "accession"]:
        extract.remarks.append(f"Not cited, since its rows differ: {', '.join(differing)}.")
    alike = {name: min(values) for name, values in said.items() if len(values) == 1}
    origin = extract.parts[0].origin if len(rows) == 1 else "its columns"
    return SourceCitation.proposed(origin, alike)
