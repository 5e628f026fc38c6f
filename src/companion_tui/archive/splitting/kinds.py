"""Saying what a piece is, from its own look."""

import re

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.datelines import opening_date, own_date, runs_into_prose
from companion_tui.archive.splitting.headings import names_its_kind, parties
from companion_tui.archive.splitting.names import words_of
from companion_tui.archive.splitting.pieces import Kind, Piece
from companion_tui.archive.splitting.wording import is_capitals, is_sentence, names_a_genre
from companion_tui.dates.tokens import tokens
from companion_tui.dates.vocabulary import TIME_OF_DAY, fold
from companion_tui.dates.written import WrittenDate

# A low number in parentheses may also open one of the writer's own points.
_FOOTNOTE = re.compile(
    r"\[(?:\d{1,4}|[A-Za-z*†])\]\s|\{\d{1,4}[a-z]?\}\s+[A-Z]|\((?:[2-9]\d|\d{3,4})\)\s|[†‡]"
    r"|\(\d{1,3}/\d{1,2}\. "
    r"|\(\d{1,3}\)\s+[A-Z\"'].{0,400}\b1\d{3}\b"
)
_MARKUP = re.compile(r"(?:</?[a-z][^<>]*> ?)+")
_DAY_AND_DASH = re.compile(r"[1-3]?\d\.(?:--|—)")
_LEAD_IN = re.compile(r"\b(?:writes?|wrote|says|said)\b.*:[-—]*$")
_GREETING_END = re.compile(r"[:;!—]|--| - |,(?!\s*(?i:dear|my|darling))|\.\s*$|$")
_ADDRESSED = re.compile(
    r"To (?:his|her|the same|a friend|my|[A-Z])|An (?:sein|ihr|d)\w+ |À |Aux? |Al |A la "
)
_YEAR_HEADING = re.compile(r"(?i)(?:(?:the )?year|ann[eé]e|año(?: de)?|jahr|anno) ([12]\d{3})\.?")
_KIND_OF_PAPER = re.compile(r"^\w+, ")  # "Postcard, undated"
_PAGE_NUMBER = re.compile(
    r"[^\s\d](?:\d*\W{0,2} {4,}|(?: ?\.){4,} ?)\d{1,3}$"
)  # in a list of contents
_LATER = TIME_OF_DAY | {"later", "same day", "spater", "plus tard", "mas tarde"}
_AT_A_PLACE = re.compile(r"(?:À|Aux?) .*[a-z]")


def kind_of(piece: Piece) -> Kind:
    """Also fills in the piece's date and greeting."""
    text = piece.plain
    if not any(map(str.isalnum, text)) or _MARKUP.fullmatch(text):
        return "rule"
    if _FOOTNOTE.match(piece.raw) or (not piece.is_short and cues.NOTE_ON_A_LETTER.match(text)):
        return "note"
    if cues.TRANSCRIBED.match(text) and text[0].isupper() and not text.isupper():
        return "note"
    piece.greeting = _greeting(text)
    if (
        piece.greeting
        and len(text) < 70
        and re.match(r",? your [a-z]", text[len(piece.greeting) :])
    ):
        piece.greeting = ""  # "I am, dear Sir, your obedient servant"
    if piece.greeting and piece.is_short and (date := _date_beside(piece)):
        piece.date = date
        return "salutation"
    if piece.greeting:
        is_alone = len(text) - len(piece.greeting) < 24 and len(words_of(text)) < 9
        return "salutation" if is_alone and text[-1] not in "?" else "prose"
    if piece.is_short and (kind := _minor_kind(piece) or _short_kind(piece)):
        return kind
    piece.date = opening_date(text)
    if piece.date:
        piece.greeting = _greeting(text[piece.date.end :].lstrip("]).,:-— "))
        return "entry"
    is_closing = len(text) < 130 and (match := cues.CLOSING.search(text)) and (
        len(text) - match.end() < 48 and not re.match(r"(?i)yours (of|received|is|was)", text)
    )  # fmt: skip
    return "closing" if is_closing else "prose"


def _date_beside(piece: Piece) -> WrittenDate | None:
    """A dateline typed on the greeting's own line."""
    text, start = piece.plain, len(piece.greeting)
    date = own_date(text, start) or own_date(text, 0)
    is_last = date and date.names_a_day and date.has_year and len(text) - date.end < 3
    return date if date and is_last and not is_sentence(text[start : date.start], 0) else None


def _greeting(text: str) -> str:
    if match := cues.FORM_OF_ADDRESS.match(text):
        return match[0].strip(" ,:;!.-—")
    if (match := cues.GREETING.match(text)) and not text[0].islower():
        end = _GREETING_END.search(text, match.end())
        if end and len(words_of(text[match.end() : end.start()])) <= 4:
            return text[: end.start()]
    return ""


def _minor_kind(piece: Piece) -> Kind | None:
    """A line that heads nothing, however it is set."""
    if len(piece.plain) < 30 and _is_an_hour(piece.plain):
        return "prose"
    is_listed = _PAGE_NUMBER.search(piece.raw) and not cues.CHAPTER.match(piece.plain)
    return "label" if is_listed else None


def _short_kind(piece: Piece) -> Kind | None:
    text = piece.plain
    is_marked = piece.raw.startswith("#")
    if cues.CHAPTER.match(text) and (is_marked or len(text) < 100):
        return "chapter"
    if year := _YEAR_HEADING.fullmatch(text):
        piece.date = WrittenDate(*year.span(1), year[1], year=int(year[1]))
        return "marker"
    if len(text) < 60 and cues.NO_DATE.match(_KIND_OF_PAPER.sub("", text).strip("[(")):
        piece.date = own_date(text, 0)  # the editor's guess
        return "dateline"
    number = cues.NUMBER.match(text)
    if number and re.fullmatch(r"[12]\d{3}\.?", text):
        number = None
    rest = text[number.end() :] if number else text
    is_a_day = (
        number and _DAY_AND_DASH.match(text) and is_sentence(rest, 1) and not _is_addressed(rest)
    )
    if is_a_day or _LEAD_IN.search(text):
        return None
    date = own_date(text, len(text) - len(rest))
    if number and not rest:
        return "number"
    before = text[len(text) - len(rest) : date.start if date else None].rstrip(" ,([")
    if date and _is_table_row(piece):
        return None
    before = re.sub(r"^\([^)]*\)\W*", "", before) if date else before
    after = text[date.end :] if date else ""
    if date and not is_marked and runs_into_prose(before, after):
        return None
    is_caps = is_capitals(before)
    allowed = 1 if not date else 2 + 2 * _ends_in_full_date(date, before, text)
    is_wordy = not is_marked and (is_sentence(before, allowed) or is_sentence(after, 2))
    if is_wordy and not (number or _is_addressed(before)):
        return None
    piece.date = date
    found = None if date and not number and _AT_A_PLACE.match(before) else parties(before)
    if found and (found.is_certain or is_caps or text[-1] != ","):
        return "address"
    if number:
        return "number"
    return _dated_kind(date, before, after) if date else _undated_kind(piece, is_caps or is_marked)


def _is_an_hour(text: str) -> bool:
    """`4 P.M.` or `Later.`, which carries on the same day however it is set."""
    is_later = fold(text.strip(".:-—()")) in _LATER
    return is_later or (text[0].isdigit() and {token.kind for token in tokens(text)} == {"t"})


def _dated_kind(date: WrittenDate, before: str, after: str) -> Kind:
    if names_a_genre(before):
        return "title"
    is_bare = not before and not words_of(after)
    if is_bare and date.until and date.until.has_year and date.until.month != date.month:
        return "marker"  # the weeks that a chapter covers
    if is_bare and not date.day and not date.mark and date.month <= 12 and not date.weekday:
        return "marker"
    return "dateline"


def _undated_kind(piece: Piece, is_heading: bool) -> Kind | None:
    if cues.POSTSCRIPT.match(piece.plain) or (piece.plain[-1] in "?!" and not is_heading):
        return None
    if not piece.raw.startswith("#") and cues.CLOSING.search(piece.plain) and piece.gap < 3:
        return "closing"
    return "title" if is_heading else "label"


def _ends_in_full_date(date: WrittenDate, before: str, text: str) -> bool:
    """After a comma and at the end of its line, a whole date makes a dateline of any place."""
    is_whole = date.names_a_day and date.has_year and len(text) - date.end < 3
    return is_whole and len(text) < 100 and "," in text[max(0, len(before) - 30) : date.start]


def _is_table_row(piece: Piece) -> bool:
    return len(re.findall(r"\S {3,}\S", piece.raw)) > 1 or len(re.findall(r"\d{4}", piece.raw)) > 2


def _is_addressed(text: str) -> bool:
    """`To his sister, at Bath`, but not `To be sure he did`."""
    if names_its_kind(text):
        return not is_sentence(text, 6)
    return len(text) < 70 and bool(_ADDRESSED.match(text)) and not is_sentence(text, 3)
