"""The word lists in `wordlists/`, and the one way in which search spells a word."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # scripts with no spaces to part words by
_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[\u0900-\u0963])+")
_LETTER_PAIRS = str.maketrans({"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ß": "ss", "\xad": ""})


def searchable(text: str) -> str:
    """Undo what FTS5's tokenizer does not: ligatures, and words that run together."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).translate(_LETTER_PAIRS)
    return _UNSPACED_LETTER.sub(r" \g<0> ", text)


def words_of(text: str) -> list[str]:
    return _WORD.findall(searchable(text).lower())


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED_LETTER.match(word))


def _lines(name: str) -> list[str]:
    text = files("companion_tui.search").joinpath(f"wordlists/{name}.txt").read_text("utf-8")
    return [line for line in text.splitlines() if line.strip() and not line.startswith("#")]


@cache
def named_lists(name: str) -> dict[str, frozenset[str]]:
    """The lines of a file that read `heading: word word word`."""
    pairs = (line.split(":") for line in _lines(name))
    return {heading: frozenset(words_of(words)) for heading, words in pairs}
