"""Words as the index holds them: each reduced to its stem, and the stem to a number."""

import threading
import unicodedata
from functools import cache
from zlib import crc32

import Stemmer

from companion_tui.search.vocabulary import words_of


class _Numbers(dict[str, int]):
    """One language's words. Its numbers are its own, or German "Mutter" would find "mutt"."""

    def __init__(self, language: str) -> None:
        self._stemmer, self._lock = Stemmer.Stemmer(language, 0), threading.Lock()
        self._seed = crc32(language.encode())

    def __missing__(self, word: str) -> int:
        plain = word
        if not word.isascii():
            letters = unicodedata.normalize("NFD", word)
            plain = "".join(c for c in letters if not "\u0300" <= c <= "\u036f")
        with self._lock:
            stem = self._stemmer.stemWord(plain)
        number = self[word] = crc32(stem.encode(), self._seed)
        return number


@cache
def _numbers(language: str) -> _Numbers:
    return _Numbers(language.lower())


@cache
def stemmed_as(language: str) -> str:
    """The language whose endings are taken off: English, where we have no rules for this one."""
    return language if language.lower() in Stemmer.algorithms() else "English"


def stems(text: str, language: str = "") -> list[int]:
    """A number for each word, the same whatever its ending, case or accents."""
    return list(map(_numbers(stemmed_as(language)).__getitem__, words_of(text)))


def has_phrase(text: str, phrase: str, language: str = "") -> bool:
    words, wanted = stems(text, language), stems(phrase, language)
    starts = (n for n, word in enumerate(words) if wanted and word == wanted[0])
    return any(words[n : n + len(wanted)] == wanted for n in starts)
