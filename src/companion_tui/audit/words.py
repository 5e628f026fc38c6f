"""Text as a run of words, with typography folded away and offsets kept."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate

from companion_tui.base.text import Span, sentences

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # in these scripts each character counts as a word
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0903\u093a-\u094f\u200b-\u200d\u2060"
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"{_LETTER}+(?:(?:[{_MARKS}]+|['’‘ʼ`´](?={_LETTER})){_LETTER}*)*|[^\W_]|&")
_HYPHEN = re.compile(r"[-‐‑\u00ad\ufffe¬]\s*|[\[\]]")
_OPENING = re.compile(r"""[:!?“‘(]|\s["']|\n[-*•>#]""")
_FOLDS = str.maketrans(
    {"æ": "ae", "œ": "oe", "&": "and"}
    | dict.fromkeys("’‘ʼ`´", "'")
    | dict.fromkeys("\u200b\u200c\u200d\u2060", "")
)
_ACCENT = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=32_768)
def fold(word: str) -> str:
    """One spelling for every way of printing a word: case, ligatures, accents, apostrophes."""
    if word.isascii() and word.isalnum():
        return word.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", word.casefold().translate(_FOLDS)))


def keys_of(text: str) -> list[str]:
    return list(map(fold, _WORD.findall(text)))


class TokenizedText:
    """A text and its words. A `Span` of words counts words; `span` turns it into characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.keys: list[str] = []
        self.starts, self.ends = array("I"), array("I")
        for match in _WORD.finditer(text):
            self.keys.append(fold(match[0]))
            self.starts.append(match.start())
            self.ends.append(match.end())

    def __len__(self) -> int:
        return len(self.keys)

    def span(self, first: int, stop: int) -> Span:
        return self.starts[first], self.ends[stop - 1]

    def within(self, start: int, end: int) -> Span:
        """The words that these characters touch."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def written(self, first: int, stop: int | None = None) -> str:
        return self.text[self.starts[first] : self.ends[(stop or first + 1) - 1]]

    def gap(self, index: int) -> str:
        """What stands between a word and the one before it."""
        return self.text[self.ends[index - 1] if index else 0 : self.starts[index]]

    def is_joined(self, index: int) -> bool:
        """Whether a word may be the second half of the one before, as in `to-day`."""
        return index > 0 and bool(_HYPHEN.fullmatch(self.gap(index)))

    @cached_property
    def sentences(self) -> list[Span]:
        return sentences(self.text) or [(0, len(self.text))]

    def sentence_number(self, offset: int) -> int:
        return max(0, bisect_right(self.sentences, (offset, len(self.text))) - 1)

    def sentence(self, offset: int) -> Span:
        return self.sentences[self.sentence_number(offset)]

    def opens_sentence(self, index: int) -> bool:
        """Whether a capital here may be only a matter of position."""
        start = self.sentence(self.starts[index])[0]
        return index == 0 or self.ends[index - 1] <= start or bool(_OPENING.search(self.gap(index)))

    @cached_property
    def letters(self) -> str:
        return "".join(self.keys)

    @cached_property
    def _edges(self) -> "array[int]":
        return array("I", accumulate(map(len, self.keys), initial=0))

    def _word_at(self, letter: int) -> int | None:
        index = bisect_left(self._edges, letter)
        return index if index < len(self._edges) and self._edges[index] == letter else None

    def matches(self, other: "TokenizedText", first: int = 0) -> Iterator[Span]:
        """Each place from word `first` on where `other` stands, word for word."""
        at = self._edges[first] - 1
        while other.letters and (at := self.letters.find(other.letters, at + 1)) >= 0:
            start, stop = self._word_at(at), self._word_at(at + len(other.letters))
            if start is None or stop is None:
                continue
            if self.keys[start:stop] == other.keys or self._breaks_agree(other, start, stop):
                yield start, stop

    def _breaks_agree(self, other: "TokenizedText", start: int, stop: int) -> bool:
        """Whether word breaks differ only at hyphens: `now here` is not `nowhere`."""
        ours = {self._edges[i] - self._edges[start]: i for i in range(start + 1, stop)}
        theirs = {other._edges[i]: i for i in range(1, len(other))}
        return all(self.is_joined(ours[at]) for at in ours.keys() - theirs) and all(
            other.is_joined(theirs[at]) for at in theirs.keys() - ours
        )
