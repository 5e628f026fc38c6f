"""Text that goes through a spreadsheet, which takes it for formulas and loses its letters."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from companion_tui.archive.catalog import Document
from companion_tui.archive.readers.encoding import decode
from companion_tui.archive.texts import decode_source
from companion_tui.base.text import for_display, one_line
from companion_tui.dates.day import MONTHS

_MONTH = "|".join(rf"{month[:3]}[a-z]*" for month in MONTHS)
_CONVERTIBLE = re.compile(
    rf"(?i)'*+(?:\s*[=+\-@＝＋－＠](?s:.*)|true|false|(?=.*\d)(?:[\d\s.,:/%$£€()e-]|{_MONTH}|[ap]m)++)"
)
_LEGACY = ("cp1252", "mac_roman", "cp850", "cp1250", "cp1251")
_HAS_A_LOOKALIKE = re.compile("[\u0080-\u024f\u1e00-\u1eff\u2000-\u206f]")


def guarded(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would take it for a formula or a value."""
    return "'" + text if _CONVERTIBLE.fullmatch(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _CONVERTIBLE.fullmatch(cell[1:]) else cell


def comparable(text: str) -> str:
    return unicodedata.normalize("NFC", one_line(for_display(text)))


def decoded(content: bytes, documents: Iterable[Document]) -> tuple[str, str]:
    """The text and its encoding. Of several guesses, the best spells the catalog's own words."""
    text, encoding, guesses = decode(content)
    if not guesses or encoding.startswith("utf"):
        return text, "utf-8"
    known = " ".join(f"{d.title} {d.writer} {d.recipient}" for d in documents)
    words = {word for word in re.findall(r"\w+", known) if not word.isascii()}
    readings = [(text, encoding or "utf-8")]
    for other in _LEGACY:
        with suppress(UnicodeError):
            readings.append((decode_source(content, other), other))
    return max(readings, key=lambda each: len(words.intersection(re.findall(r"\w+", each[0]))))


def is_garbled(cell: str, text: str, encoding: str) -> bool:
    """Whether `cell` is `text`, but for letters that the spreadsheet could not read or write."""

    def stands_for(found: str, letter: str) -> bool:
        if found == letter or letter.isascii():
            return found == letter
        was_swapped = not letter.encode(encoding, "ignore") and _HAS_A_LOOKALIKE.match(letter)
        return found in "?\ufffd" or bool(was_swapped)

    misread = (text.encode().decode(legacy, "replace") for legacy in ("cp1252", "mac_roman"))
    in_utf16 = re.sub("[\U00010000-\U0010ffff]", "\ufffd\ufffd", text)
    return cell in map(comparable, misread) or any(
        len(cell) == len(letters) and all(map(stands_for, cell, letters))
        for letters in (text, in_utf16)
    )
