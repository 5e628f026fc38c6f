"""Saying what each piece is, where that depends on the pieces around it."""

import re
from itertools import pairwise

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.apparatus import between_licences, brackets
from companion_tui.archive.splitting.datelines import own_date
from companion_tui.archive.splitting.entries import (
    find_bare_days,
    find_curt_entries,
    find_lists,
    find_missed_entries,
    find_unstopped_entries,
)
from companion_tui.archive.splitting.headings import parties
from companion_tui.archive.splitting.kinds import kind_of
from companion_tui.archive.splitting.names import Self, looks_like_name, words_of
from companion_tui.archive.splitting.pieces import HEADINGS, Piece, pieces
from companion_tui.archive.splitting.wording import is_capitals, names_a_genre, speaks
from companion_tui.base.text import Span

_REMARK = re.compile(r"(?i)note|illustr|\b(?:born|died|see|from)\b")
_POSTMARK = re.compile(r"(?i)\[(?:postmark|poststempel|cachet|matasellos)")
_NAME_IN_CLOSING = re.compile(
    r"(?:[,.]|^(?i:deine?|ihre?|euer|eure)|from|loving(?: [a-z]+)?) +([^,a-z ][^,]{1,40})$"
)
_NAME_AFTER_PROSE = re.compile(r"(?<=[a-z][,.])\s+([A-Z][\w.]*(?:\s[A-Z][\w.]*){0,3})[\"”]?$")
_MARKED = re.compile(r"#|\*[^*]*$")  # a heading, or a starred note
_BARE_A = re.compile(r"(?<![^ -])(?:[AÁ] |A\.(?=M))")
_NOTE_MARK = re.compile(r"[\[{]\d{1,4}[a-z]?[\]}]")
_SIDE_NOTE = re.compile(r"\[Sidenote: (.{3,120}?)\.?\]")


def read_pieces(text: str, me: Self) -> list[Piece]:
    """The pieces between a text's licences, each with its kind, date, greeting and signature."""
    start, end = between_licences(text)
    row, spans = pieces(text, start, end), iter(brackets(text, start, end))
    bracket: Span | None = (-1, -1)
    above: Piece | None = None
    is_in_body = False
    sample = " ".join(piece.plain for piece in row[:: 1 + len(row) // 200])
    is_romance = sample.count(" que ") + sample.count(" la ") > 2 * sample.count(" the ")
    for piece in row:
        while bracket and bracket[1] <= piece.start:
            bracket = next(spans, None)
        _restore_accent(piece, me, is_romance=is_romance)
        piece.kind = kind_of(piece)
        first = piece.start + piece.indent
        is_inside = bracket and bracket[0] <= first + 1 and (
            first + len(piece.raw.rstrip(" ._")) <= bracket[1]
        )  # fmt: skip
        if is_inside and not _is_supplied_dateline(piece, above):
            piece.kind, piece.date, piece.greeting = "note", None, ""
        elif piece.kind != "note":
            _find_signature(piece, above if is_in_body else None, me)
            is_foot_date = is_in_body and piece.kind in ("dateline", "marker") and piece.gap < 3
            is_in_body = is_foot_date or piece.is_body or piece.kind == "closing"
            above = piece
    for three in zip(row, row[1:], row[2:], strict=False):
        _reconsider(*three)
    _find_rest_of_notes(row)
    _find_repeated_signatures(row)
    _find_side_headings(row)
    find_lists(row)
    find_unstopped_entries(row)
    find_curt_entries(row)
    find_bare_days(row)
    find_missed_entries(row)
    return row


def _restore_accent(piece: Piece, me: Self, *, is_romance: bool) -> None:
    """Printers leave the accent off a capital, which hides the `À` of an address."""
    text = piece.plain
    link = _BARE_A.search(text) if len(text) < 120 else None
    if link and ((is_romance and is_capitals(text)) or me.is_named(text[link.end() :])):
        piece.plain = f"{text[: link.start()]}À {text[link.end() :]}"


def _find_rest_of_notes(row: list[Piece]) -> None:
    """All between two footnotes belongs to the first, if both marks stand above it."""
    marked: dict[str, int] = {}
    last = -1
    for index, piece in enumerate(row):
        if piece.kind == "note" and (mark := _NOTE_MARK.match(piece.raw)):
            between = row[last + 1 : index]
            if marked.pop(mark[0], index) < last and all(
                p.kind not in ("address", "number", "chapter", "entry") for p in between
            ):
                for rest in between:
                    rest.kind, rest.date, rest.greeting, rest.signature = "note", None, "", ""
            last = index
        elif "[" in piece.raw or "{" in piece.raw:
            marked.update(dict.fromkeys(_NOTE_MARK.findall(piece.raw), index))


def _find_side_headings(row: list[Piece]) -> None:
    """Some editions give each document's addressee or date in the margin."""
    notes = [
        (piece, match[1], below)
        for piece, below in pairwise(row)
        if piece.kind == "note" and (match := _SIDE_NOTE.fullmatch(piece.plain))
    ]
    dates = [own_date(words, 0) if below.is_body else None for _, words, below in notes]
    if 2 * sum(bool(date and date.names_a_day) for date in dates) > len(notes):
        for (piece, words, _), date in zip(notes, dates, strict=True):
            is_addressed = parties(words[: date.start if date else None].rstrip(" ,"))
            if date or is_addressed:
                piece.kind = "address" if is_addressed else "title"
                piece.plain, piece.date = words, date
        return
    heading = [note for note in notes if note[2].kind in ("dateline", "salutation", "label")]
    if 2 * len(heading) > len(notes) and any(piece.greeting for piece in row):
        for piece, name, below in notes:
            if below.kind != "prose" or below.greeting:
                piece.kind, piece.plain = "address", f"To {name}"


def _is_supplied_dateline(piece: Piece, above: Piece | None) -> bool:
    text = piece.plain
    if piece.kind not in ("dateline", "marker") or text[0] != "[" or "]" not in text[-2:]:
        return False
    is_headed = above is not None and above.kind in ("address", "number")
    return not _REMARK.search(text) and (
        is_headed or ":" not in text or bool(_POSTMARK.match(text))
    )


def _find_signature(piece: Piece, above: Piece | None, me: Self) -> None:
    text = piece.plain
    if piece.kind == "closing":
        match = _NAME_IN_CLOSING.search(cues.KISSES.sub("", text).rstrip())
        if match and looks_like_name(match[1]) and not cues.CLOSING.search(match[1]):
            piece.signature = match[1]
        return
    if piece.kind == "prose" and not piece.greeting:
        ending = _NAME_AFTER_PROSE.search(piece.raw[-40:].rstrip())
        name = ending[1] if ending else ""
        is_set_off = len(name) > 3 and (name.isupper() or len(words_of(name)) > 1)
        piece.signature = name if is_set_off and me.is_named(name) else ""
    if not above or piece.gap > 2:
        return
    if piece.kind == "marker" and above.kind == "closing" and text.strip(".").isalpha():
        piece.kind, piece.date = "label", None  # May, June and August are also names
    if piece.kind == "number" and piece.gap < 2 and piece.indent > 20 and me.is_initial(text):
        piece.kind = "label"  # and C, D, L and M are also initials
    if piece.kind not in ("title", "label", "dateline"):
        return
    name = text[: piece.date.start].rstrip(" ,") if piece.date else text
    name = cues.KISSES.sub("", name).strip(" -—")
    if looks_like_name(name) and not _MARKED.match(piece.raw):
        is_expected = (above.kind == "closing" or _is_farewell(above)) and not (
            above.signature or piece.date or cues.APPARATUS.match(name)
        )
        is_initials = above.is_body and re.fullmatch(r"(?:[A-Z]\. ?){2,4}", name)
        if me.is_named(name) or me.is_initial(name) or is_initials or is_expected:
            piece.signature = name


def _find_repeated_signatures(row: list[Piece]) -> None:
    """A name that follows a closing anywhere in the text is a signature without one too."""
    known = {piece.plain for piece in row if piece.signature == piece.plain}
    for above, piece, below in zip(row, row[1:], row[2:], strict=False):
        is_last = piece.gap < 2 and (below.gap > piece.gap or not below.is_body)
        if above.is_body and is_last and piece.kind in ("title", "label") and piece.plain in known:
            piece.signature = piece.plain


def _is_farewell(piece: Piece) -> bool:
    if piece.kind != "prose":
        return False
    if len(piece.plain) < 40:
        return piece.plain.endswith(",")
    return bool(re.search(r"\b[Yy]ours?(?:\s[a-z]+){0,3},?$", piece.raw[-50:]))


def _reconsider(above: Piece, piece: Piece, below: Piece) -> None:
    if piece.kind == "salutation":
        is_ending = above.kind in ("prose", "closing") and not above.signature and piece.gap < 2
        if is_ending and below.kind == "closing":  # "I am," / "My dear Sir," / "Yours truly"
            piece.kind, piece.greeting = "closing", ""
    elif above.kind == "rule" and piece.gap == 0 and piece.raw.startswith("* "):
        piece.kind, piece.date = "note", None
    elif above.kind == "dateline" and below.is_body and _is_pet_greeting(piece):
        piece.kind, piece.greeting = "salutation", piece.plain.rstrip(",:!—- ")
    elif above.kind in (*HEADINGS, "label", "marker") and _is_summary(piece, above):
        piece.kind, piece.date = "title", None
    elif above.kind == "dateline" and piece.raw.startswith("_From ") and below.kind != "dateline":
        piece.kind = "note" if piece.is_short else piece.kind  # where the text was found
    elif piece.kind == "title" and _is_place(above, piece, below):
        piece.kind = "label"


def _is_place(above: Piece, piece: Piece, below: Piece) -> bool:
    """Capitals between an addressee and the date are the writer's address, not a second title."""
    is_addressed = above.kind == "address" or (above.kind == "label" and piece.gap == 0)
    is_led_on = piece.plain.endswith(",") or (below.gap == 0 and below.kind != "prose")
    is_plain = piece.gap < 3 and not (piece.date or piece.signature or names_a_genre(piece.plain))
    return is_addressed and is_led_on and is_plain and not below.is_body


def _is_pet_greeting(piece: Piece) -> bool:
    """`Mother dear:` under a dateline."""
    text = piece.plain.rstrip("—- ")
    is_curt = len(text) < 30 and text.endswith((",", ":", "!")) and not piece.date
    is_plain = piece.kind in ("title", "label", "prose") and not piece.greeting
    if not (is_curt and is_plain) or re.search(r"[.\d]", text):
        return False
    return not cues.KIN.isdisjoint(word.lower() for word in words_of(text))


def _is_summary(piece: Piece, above: Piece) -> bool:
    """A chapter's topics, strung together with dashes."""
    is_dashed = piece.raw.count("--") + piece.raw.count("—") > 1
    is_free = piece.kind in ("prose", "label") or above.kind == "chapter"
    if not is_dashed or not is_free or len(piece.raw) > 900 or piece.greeting:
        return False
    topics = [topic.strip("\n \"'_“") for topic in re.split(r"--|—", piece.raw)]
    if len(piece.raw) > 45 * len(topics):
        return False
    is_listed = all(topic[:1].isupper() for topic in topics)
    return is_listed and (above.kind == "chapter" or not speaks(piece.raw))
