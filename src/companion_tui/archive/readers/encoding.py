"""From bytes to text, in the encodings that people really have."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

from companion_tui.archive import limits
from companion_tui.archive.texts import decode_source
from companion_tui.base.errors import InputError
from companion_tui.base.text import clean

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 200_000
_WESTERN = ("cp1252", "mac_roman", "cp850", "cp1250")  # a tie goes to the earlier
_CONTROL = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_BEYOND_ASCII = re.compile("[^\x00-\x7f]")
_RARE_LETTERS = "ƒˆªºµÐðÞþÿŸÝýıﬁﬂˇ"


class Decoded(NamedTuple):
    text: str
    encoding: str  # empty if no one encoding gives this text
    remarks: list[str]


def decode(content: bytes, encoding: str = "") -> Decoded:
    """Decode as told, or else work the encoding out. A guess comes with a remark."""
    limits.check(len(content), limits.TEXT_BYTES, "bytes of text")
    marked = next((name for mark, name in _MARKS if content.startswith(mark)), "")
    if known := marked or encoding:
        try:
            decoded = Decoded(decode_source(content, known), known, [])
        except (LookupError, ValueError) as error:
            raise InputError(
                f"It cannot be read as {known}.", "Open it in an editor and save it as UTF-8."
            ) from error
    else:
        decoded = _work_out(content)
    sample = decoded.text[:_SAMPLE].rstrip("\0")
    tolerated = 0.1 if decoded.encoding == "utf-8" else 0.01
    if len(_CONTROL.findall(sample)) > tolerated * len(sample) or (decoded.text and not sample):
        raise _not_text()
    return decoded


def _not_text() -> InputError:
    return InputError(
        "It holds binary data, not text.", "Open it in its own program and save it as text or PDF."
    )


def _guessed(content: bytes, encoding: str) -> Decoded:
    remark = f"The encoding was guessed as {encoding}. If accents look wrong, give --encoding."
    return Decoded(decode_source(content, encoding), encoding, [remark])


def _work_out(content: bytes) -> Decoded:
    even, odd = content[0:_SAMPLE:2], content[1:_SAMPLE:2]
    for encoding, high, low in (("utf-16-le", odd, even), ("utf-16-be", even, odd)):
        if high.count(0) > len(high) / 10 + 1 and low.count(0) <= high.count(0) / 10:
            with suppress(UnicodeError):
                return _guessed(content, encoding)
    with suppress(UnicodeError):
        return Decoded(decode_source(content, "utf-8"), "utf-8", [])
    if b"\0" in content.rstrip(b"\0"):
        raise _not_text()
    mixed = content.decode("utf-8-sig", "surrogateescape")
    if len(_BEYOND_ASCII.findall(mixed)) >= 2 * len(_STRAY_BYTE.findall(mixed)):
        text = _STRAY_BYTE.sub(
            lambda stray: bytes([ord(stray[0]) - 0xDC00]).decode("cp1252", "replace"), mixed
        )
        return Decoded(clean(text), "", ["It mixes encodings; stray bytes were guessed as cp1252."])
    return _guessed(content, _legacy_encoding(content))


def _legacy_encoding(content: bytes) -> str:
    """Statistical detectors misjudge short Western texts, so those are judged letter by letter."""
    oddities = {}
    for encoding in _WESTERN:
        with suppress(UnicodeError):
            oddities[encoding] = _oddity(content.decode(encoding))
    best = min(oddities, key=oddities.__getitem__)
    if oddities[best] < 0.25:
        return best
    from charset_normalizer import from_bytes

    match = from_bytes(content).best()
    return match.encoding if match else best


def _oddity(text: str) -> float:
    """The share of non-ASCII characters that stand where a European language would not put them."""
    padded = f"   {text} "
    places = [match.start() for match in _BEYOND_ASCII.finditer(padded)][:5000]
    return sum(_is_odd(padded[at - 3 : at + 2]) for at in places) / max(1, len(places))


def _is_odd(window: str) -> bool:
    before, character, after = window[-3], window[-2], window[-1]
    if character in _RARE_LETTERS or not any(c.isascii() for c in window[:-1]):
        return True
    if character.isalpha():
        alone = not before.isalpha() and not after.isalpha() and character not in "àÀéÉèÈóåøí"
        return alone or (character.isupper() and (before.islower() or after.isdigit()))
    if character in "’‘´—–…\xa0\xad":
        return False
    in_word = before.isalpha() and after.isalpha()
    return in_word or character not in "“”„«»£€$¢§°½¼¾¡¿©®™•·×†"
