"""Saying what each piece is, from its own look."""

import re

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.headings import parties
from companion_tui.archive.splitting.names import Self, looks_like_name, words_of
from companion_tui.archive.splitting.pieces import Kind, Piece
from companion_tui.base.text import Span
from companion_tui.dates import vocabulary
from companion_tui.dates.vocabulary import fold
from companion_tui.dates.written import Written, find_dates

_FOOTNOTE = re.compile(r"\[(?:\d{1,4}|[A-Za-z*†])\]\s|\(\d{1,3}\)\s+[A-Z\"']\w*.*\b1\d{3}\b|[†‡]")
_GREETING_END = re.compile(r"[:;!—]|--|,(?!\s*(?i:dear|my|darling))|\.\s*$|$")
_AFTER_ENTRY_DATE = re.compile(r"[\]),]*\s*(?:\([^)]{0,40}\))?(?:[.:]|,?\s*(?:--|[—–])|\s-\s)")
_DATE_OPENERS = frozenset(
    {*vocabulary.MONTH, *vocabulary.WEEKDAY, "den", "le", "am", "the", "el", "dia", "christmas"}
)
# Lower-case words that a dateline may hold without being a sentence.
_OF_TIME_AND_PLACE = cues.SMALL_WORDS | vocabulary.words("""
    morn eve morning evening night noon afternoon midnight o'clock past half miles mile board sea camp later
    abends morgens nachts früh soir matin noche tarde received postmark postmarked dated written
    somewhere home one two three four five six seven eight nine ten eleven twelve""")


def classify(row: list[Piece], brackets: list[Span], me: Self) -> None:
    """Fill in each piece's kind, date, greeting and signature."""
    spans = iter(brackets)
    bracket: Span | None = (-1, -1)
    above: Piece | None = None
    is_in_body = False
    for piece in row:
        while bracket and bracket[1] <= piece.start:
            bracket = next(spans, None)
        piece.kind = _kind(piece)
        is_inside = bracket and bracket[0] <= piece.start + piece.indent + 1 and (
            piece.start + piece.indent + len(piece.raw.rstrip(" ._")) <= bracket[1]
        )  # fmt: skip
        if is_inside and not _is_supplied_dateline(piece):
            piece.kind, piece.date, piece.greeting = "note", None, ""
        elif piece.kind != "note":
            _find_signature(piece, above if is_in_body else None, me)
            is_foot_date = is_in_body and piece.kind == "dateline" and piece.gap < 3
            is_in_body = is_foot_date or piece.is_body or piece.kind == "closing"
            above = piece


def _is_supplied_dateline(piece: Piece) -> bool:
    is_whole = piece.plain.startswith("[") and "]" in piece.plain[-2:]
    is_remark = re.search(r"(?i)note|illustr|:|\b(?:born|died|see|from)\b", piece.plain)
    return piece.kind in ("dateline", "marker") and is_whole and not is_remark


def _kind(piece: Piece) -> Kind:
    text = piece.plain
    if not any(map(str.isalnum, text)):
        return "rule"
    if _FOOTNOTE.match(piece.raw):
        return "note"
    piece.greeting = _greeting(text)
    if (
        piece.greeting
        and len(text) < 70
        and re.match(r",? your [a-z]", text[len(piece.greeting) :])
    ):
        piece.greeting = ""  # "I am, dear Sir, your obedient servant"
    if piece.greeting:
        is_alone = len(text) - len(piece.greeting) < 24 and len(words_of(text)) < 9
        return "salutation" if is_alone and text[-1] not in "?" else "prose"
    if piece.is_short and (kind := _short_kind(piece)):
        return kind
    piece.date = _opening_date(text)
    if piece.date:
        return "entry"
    is_closing = len(text) < 130 and (match := cues.CLOSING.search(text)) and (
        len(text) - match.end() < 48 and not re.match(r"(?i)yours (of|received|is|was)", text)
    )  # fmt: skip
    return "closing" if is_closing else "prose"


def _greeting(text: str) -> str:
    if match := cues.FORM_OF_ADDRESS.match(text):
        return match[0].strip(" ,:;!.-—")
    if (match := cues.GREETING.match(text)) and not text[0].islower():
        end = _GREETING_END.search(text, match.end())
        if end and len(words_of(text[match.end() : end.start()])) <= 4:
            return text[: end.start()]
    return ""


def _short_kind(piece: Piece) -> Kind | None:
    text = piece.plain
    is_marked = piece.raw.startswith("#")
    if cues.CHAPTER.match(text) and (is_marked or len(text) < 100):
        return "chapter"
    if cues.NO_DATE.match(text.strip("[(")) and len(text) < 40:
        return "dateline"
    number = cues.NUMBER.match(text)
    if number and re.fullmatch(r"[12]\d{3}\.?", text):
        number = None
    rest = text[number.end() :] if number else text
    date = _own_date(text, len(text) - len(rest))
    if number and not rest:
        return "number"
    before = text[len(text) - len(rest) : date.start if date else None].rstrip(" ,([")
    if date and (_is_table_row(piece) or (text[:1] in '"“' and not _is_capitals(text))):
        return None
    before = re.sub(r"^\([^)]*\)\W*", "", before) if date else before
    after = text[date.end :] if date else ""
    if date and not is_marked and _runs_into_prose(before, after):
        return None
    is_caps = _is_capitals(before)
    if not is_marked and (_is_sentence(before, 2 if date else 1) or _is_sentence(after, 2)):
        if not (number or _is_addressed(before)):
            return None
    elif not is_marked and text.startswith(('"', "“")) and not is_caps:
        return None
    piece.date = date
    if (found := parties(before)) and (found.is_certain or is_caps or text[-1] != ","):
        return "address"
    if number:
        return "number"
    return _dated_kind(date, before, after) if date else _undated_kind(piece, is_caps or is_marked)


def _dated_kind(date: Written, before: str, after: str) -> Kind:
    if any(fold(word) in cues.GENRES for word in words_of(before)):
        return "title"
    is_bare = not before and not words_of(after)
    if is_bare and not date.day and not date.mark and date.month <= 12 and not date.weekday:
        return "marker"
    return "dateline"


def _undated_kind(piece: Piece, is_heading: bool) -> Kind | None:
    if cues.POSTSCRIPT.match(piece.plain) or (piece.plain[-1] in "?!" and not is_heading):
        return None
    if not piece.raw.startswith("#") and cues.CLOSING.search(piece.plain) and piece.gap < 3:
        return "closing"
    return "title" if is_heading else "label"


def _runs_into_prose(before: str, after: str) -> bool:
    """Whether a date opens a diary's sentence, or stands in the middle of one."""
    if not before and _AFTER_ENTRY_DATE.match(after):
        return bool(re.match(r"\W*(?:--|—|:)\W*[A-Z][a-z].*[.!]", after)) or _is_sentence(after, 0)
    if _is_capitals(before) or any(fold(word) in cues.GENRES for word in words_of(before)[:3]):
        return False
    is_governed = re.search(r"(?i)\b(?:of|on|since|until|by|before|after)(?: the)?$", before)
    return bool(is_governed or (re.match(r" [a-z]", after) and _is_sentence(after, 0)))


def _is_table_row(piece: Piece) -> bool:
    return len(re.findall(r"\S {3,}\S", piece.raw)) > 1 or len(re.findall(r"\d{4}", piece.raw)) > 2


def _is_capitals(text: str) -> bool:
    capitals = sum(map(str.isupper, text))
    return capitals > 2 and capitals > 1.5 * sum(map(str.islower, text))


def _is_addressed(text: str) -> bool:
    """`To his sister, at Bath`, but not `To be sure he did`."""
    return len(text) < 70 and bool(
        re.match(r"To (?:his|her|the same|a friend|my|[A-Z])|An (?:sein|ihr|d)\w+ |À ", text)
        and not _is_sentence(text, 3)
    )


def _is_sentence(text: str, allowed: int) -> bool:
    """Whether it has more lower-case words than a heading or a place would."""
    parts = words_of(text)
    lower = [
        word
        for word in parts
        if word.islower() and fold(word) not in _OF_TIME_AND_PLACE and len(word) > 1
    ]
    if _is_capitals(text):
        return len(lower) > 3
    if re.search(r"\b(?:I|[Ww]e|[Hh]e|[Ss]he|[Ii]t|was|is|were|had|have|[Ii]ch|[Jj]e) [a-z]", text):
        return True
    is_curt = allowed < 2 and len(parts) <= 3 and text.endswith(".")
    if not text.endswith((".", ",", ":")):
        allowed = max(allowed, len(parts) // 6)
    return len(lower) > (0 if is_curt else allowed)


def _own_date(text: str, offset: int) -> Written | None:
    """The date that a short line gives as its own: the fullest, and of those the last."""
    if re.search(r"(?i)\b(?:born|died|copyright|published|printed)\b", text):
        return None
    best: Written | None = None
    for date in find_dates(text):
        if date.start < offset or (date.year is not None and 0 < date.year < 1000 and not date.month
                                   and not date.short_year):  # fmt: skip
            continue
        before = text[offset : date.start]
        if before.strip("([ ") and not any(map(str.isdigit, date.wording)) and not date.weekday:
            continue  # "The Fourth of July"
        is_set_off = not before.strip("([ ") or before.rstrip(" ([").endswith((",", ".", "-", "—"))
        is_dated = date.names_a_day or (date.month and date.has_year and not date.until)
        is_bare = date.has_year or date.weekday or (len(text) - len(date.wording) < 3)
        if (is_dated or (is_set_off and is_bare)) and (not best or _rank(date) >= _rank(best)):
            best = date
    return best


def _rank(date: Written) -> tuple[bool, bool, bool]:
    return date.names_a_day, date.has_year, bool(date.month)


def _opening_date(text: str) -> Written | None:
    """The date in `May 5th.--Rain all day`, but not in `May 5th was wet`."""
    opening = text.lstrip("[(")[:80]
    first = re.match(r"\d|[^\W\d_]+", opening)
    is_placed = re.match(r"[A-Z][^.]{2,40}, [^,]{0,20}\d.{0,20}(?:\.--|\.—)", opening)
    if not first or not (first[0].isdigit() or fold(first[0]) in _DATE_OPENERS or is_placed):
        return None
    for date in find_dates(opening)[:1]:
        before = words_of(opening[: date.start])
        is_first = len(before) <= 1 and all(fold(word) in _DATE_OPENERS for word in before)
        is_ended = date.wording.endswith(".") or _AFTER_ENTRY_DATE.match(opening, date.end)
        if (date.day or date.weekday) and is_ended and (is_first or (is_placed and date.month)):
            return date
    return None


def _find_signature(piece: Piece, above: Piece | None, me: Self) -> None:
    text = piece.plain
    if piece.kind == "closing":
        match = re.search(r"(?:[,.]|^(?i:deine?|ihre?|euer|eure)|from) ([^,a-z][^,]{1,40})$", text)
        if match and looks_like_name(match[1]) and not cues.CLOSING.search(match[1]):
            piece.signature = match[1]
        return
    if piece.kind == "prose" and not piece.greeting:
        ending = re.search(r"(?<=[a-z][,.]) +([A-Z][A-Z. ]{3,30})$", piece.raw[-40:].rstrip())
        piece.signature = ending[1] if ending and me.is_named(ending[1]) else ""
    if piece.kind == "marker" and above and above.kind == "closing" and text.strip(".").isalpha():
        piece.kind, piece.date = "label", None  # May, June and August are also names
    if piece.kind not in ("title", "label", "dateline") or not above or piece.gap > 2:
        return
    name = text[: piece.date.start].rstrip(" ,") if piece.date else text
    is_farewell = above.kind == "prose" and len(above.plain) < 40 and above.plain.endswith(",")
    is_expected = (above.kind == "closing" or is_farewell) and not (above.signature or piece.date)
    if looks_like_name(name) and not piece.raw.startswith("#"):
        is_initials = above.is_body and re.fullmatch(r"(?:[A-Z]\. ?){2,4}", name)
        if me.is_named(name) or is_initials or (is_expected and not cues.APPARATUS.match(name)):
            piece.signature = name
