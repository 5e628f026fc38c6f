"""The names that people give to a document's particulars, in front matter and spreadsheets."""

from companion_tui.base.text import slug

FIELDS = {
    "title": "title subject titel titre titulo betreff heading",
    "date": "date written date-written letter-date date-sent sent dated datum fecha when",
    "writer": "writer author from sender creator written-by von absender verfasser auteur de "
    "expediteur autor remitente",
    "recipient": "recipient to addressee receiver written-to an empfanger destinataire a para "
    "destinatario",
    "role": "role",
    "note": "note notes comment comments remarks anmerkung notiz notas",
    "private": "private",
    "translation_of": "translation-of translates",
    "text": "text body content contents transcript transcription letter-text full-text fulltext "
    "letter-body message entry letter texte texto inhalt brief lettre carta",
    "year": "year jahr annee ano",
    "month": "month monat mois mes",
    "day": "day tag jour dia",
}
_FIELD_NAMED = {
    name.replace("-", ""): field for field, names in FIELDS.items() for name in names.split()
}


def field_named(name: str) -> str:
    """The field that a key or a column heading means, or "". `Date (approx.)` is the date."""
    return _FIELD_NAMED.get(slug(name.partition("(")[0]).replace("-", ""), "")
