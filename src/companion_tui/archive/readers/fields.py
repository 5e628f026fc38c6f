"""The names that people give to a document's particulars, in front matter and spreadsheets."""

from collections.abc import Mapping, Sequence

from companion_tui.base.errors import InputError
from companion_tui.base.text import one_line, slug

FIELDS = {
    "title": "title subject titel titre titulo betreff heading",
    "date": "date written date-written letter-date date-sent sent dated datum fecha when",
    "writer": "writer author from sender creator written-by von absender verfasser auteur de "
    "expediteur autor remitente",
    "recipient": "recipient to addressee receiver written-to an empfanger destinataire a para "
    "destinatario",
    "place": "place location where written-at place-written sent-from origin ort lieu lugar",
    "arrived": "arrived date-received received-on date-arrived",
    "file": "file filename file-name files path file-path scan image datei dateiname fichier "
    "archivo",
    "role": "role",
    "note": "note notes comment comments remarks anmerkung notiz notas",
    "private": "private",
    "translation_of": "translation-of translates",
    "text": "text body content contents transcript transcription letter-text full-text fulltext "
    "letter-body message entry letter texte texto inhalt brief lettre carta",
    "year": "year jahr annee ano",
    "month": "month monat mois mes",
    "day": "day tag jour dia",
    "book": "book book-title published-in source-title",
    "edition": "edition ausgabe edicion",
    "volume": "volume vol",
    "editor": "editor editors edited-by herausgeber",
    "translator": "translator translated-by",
    "publisher": "publisher verlag",
    "published": "published year-published publication-year year-of-publication publication-date",
    "collection": "collection fonds bestand",
    "repository": "repository archive archives library held-by held-at institution archiv",
    "accession": "accession accession-number accession-no shelfmark call-number reference-code "
    "reference-number catalogue-number catalog-number object-number signatur cote",
    "rights": "rights copyright licence license credit-line rechte droits derechos",
}
# The part of a source's citation that each field gives.
_CITED = {"book": "title", "published": "year"} | {
    name: name
    for name in (
        "edition", "volume", "editor", "translator", "publisher", "collection", "repository",
        "accession", "rights",
    )
}  # fmt: skip
_FIELD_NAMED = {
    name.replace("-", ""): field for field, names in FIELDS.items() for name in names.split()
}
TEXT_NAMES = FIELDS["text"].split()  # the surest first


def field_named(name: str) -> str:
    """The field that a key or a column heading means, or "". `Date (approx.)` is the date."""
    return _FIELD_NAMED.get(slug(name.partition("(")[0]).replace("-", ""), "")


def cited_parts(stated: Mapping[str, str]) -> dict[str, str]:
    return {part: stated[field] for field, part in _CITED.items() if field in stated}


def columns_in(header: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    """Where each field is. `chosen` gives the curator's headings, which overrule the usual ones."""
    names = [slug(cell) for cell in header]

    def rank(at: int) -> int:  # beside a `text` column, one headed `letter` is only a number
        return TEXT_NAMES.index(names[at]) if names[at] in TEXT_NAMES else 0

    given = {f: names.index(slug(name)) for f, name in chosen.items() if slug(name) in names}
    columns = dict(given)
    for at in sorted(range(len(header)), key=rank):
        if at not in given.values() and (field := field_named(header[at])):
            columns.setdefault(field, at)
    return columns


def chosen_fields(typed: Sequence[str]) -> dict[str, str]:
    """From `text=body.transcription`, `date=Postmark` and the like."""
    chosen = {}
    for entry in filter(str.strip, typed):
        field, _, name = entry.partition("=")
        if not field_named(field) or not name.strip():
            raise InputError(
                f"“{one_line(entry, 60)}” does not say which field is which.",
                f"Write it as text=NAME. The fields are {', '.join(FIELDS)}.",
            )
        chosen[field_named(field)] = name.strip()
    return chosen
