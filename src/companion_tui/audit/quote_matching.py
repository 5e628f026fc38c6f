"""Finding a quotation in a document: word for word, or nearly."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice, zip_longest

from companion_tui.audit.word_index import RecordIndex
from companion_tui.audit.words import TokenizedText, keys_of
from companion_tui.base.text import Span, one_line

_ELLIPSIS = re.compile(r"…|\.(?: ?\.){2,}|\*(?: \*){2,}")
_OMISSION = re.compile(_ELLIPSIS.pattern + r"|(?<!\w)\[[^\[\]]{0,120}\](?!\w)")
_BRACKETED = re.compile(r"\[[^\[\]]{0,120}\]")
_NEGATIONS = frozenset(["not", "no", "never", "nor", "neither", "cannot", "none", "nothing"])
_STAND_INS = frozenset(
    keys_of(
        "i me my mine myself we us our you your he him his himself she her herself it its they "
        "them their this that these those here there then am is are was were be been has have had "
        "do does did shall will would sic"
    )
)
_SIGN = re.compile("[$£€¥%]")
_LONGEST_OMISSION = 400  # words
_SHORT_OMISSION = 3
_MOST_PIECES = 30  # enough scraps would be found in any long document
_LONGEST_ALIGNED = 250  # words; alignment is quadratic
_LEAST_LIKENESS = 0.6
_MOST_VOTERS, _MOST_VOTES, _MOST_TRIED = 12, 4000, 6


@dataclass(frozen=True)
class Match:
    number: int  # of the document in its index
    span: Span  # in the document's text
    likeness: float  # 1 when word for word


def _negates(keys: list[str]) -> bool:
    return any(key in _NEGATIONS or key.endswith("n't") for key in keys)


def _signs(text: str) -> set[str]:
    return set(_SIGN.findall(text))


def without_asides(text: str) -> str:
    """The text with each `[sic]` or `[Laughter]` blanked, so that offsets stay the same."""
    return _BRACKETED.sub(lambda aside: " " * len(aside[0]), text)


def _is_fair(cut: str, omitted: list[str]) -> bool:
    """Whether an ellipsis or bracket may stand for these words of the source."""
    if not omitted or len(omitted) > _LONGEST_OMISSION:
        return not omitted
    # "I do ... believe" is no fair quotation of "I do not believe".
    if len(omitted) <= _SHORT_OMISSION and _negates(omitted):
        return False
    if not (put_in := keys_of(cut)) or _ELLIPSIS.search(cut):
        return True
    # A bracket may say who is meant, or bend a word to fit. It may not put "hate" for "love".
    is_inflected = any(new[:3] == old[:3] for new in put_in for old in omitted)
    return is_inflected or not cut.islower() or not _STAND_INS.isdisjoint([*put_in, *omitted])


class Quotation:
    """A quotation, split at each ellipsis and bracketed insertion."""

    def __init__(self, text: str) -> None:
        self.whole = TokenizedText(text)
        self.pieces: list[TokenizedText] = []
        self._cuts = [""]  # what stands before each piece, and after the last
        for part, cut in zip_longest(_OMISSION.split(text), _OMISSION.findall(text), fillvalue=""):
            if piece := TokenizedText(part):
                self.pieces.append(piece)
                self._cuts.append("")
            self._cuts[-1] += f"{cut} "
        if len(self.pieces) > _MOST_PIECES:
            self.pieces = [self.whole]
        self.keys = [key for piece in self.pieces for key in piece.keys]
        self._signs = _signs(_OMISSION.sub(" ", text))
        self._adds_negation = _negates(keys_of(" ".join(_OMISSION.findall(text))))

    def find_in(self, source: TokenizedText) -> Span | None:
        """The characters of `source` that it quotes word for word."""
        for first, stop in islice(self._places(source), 200):
            start, end = source.span(first, stop)
            if self._signs <= _signs(source.text[max(0, start - 2) : end + 2]):
                return start, end
        return None

    def caveat(self, said: str) -> str:
        """What a reader should know of its brackets and ellipses, given the words it matched."""
        source, stop = TokenizedText(said if len(self._cuts) > 2 else ""), 0
        for piece in self.pieces:
            first, after = next(source.matches(piece, stop), (stop, stop))
            if first > stop and _negates(source.keys[stop : stop + 1]):
                return f"It leaves out “{one_line(source.written(stop, first), 60)}”."
            stop = after
        added = {key for cut in self._cuts for key in keys_of(cut)} - {"sic"}
        is_theirs = not added or added <= set(keys_of(said))
        return "" if is_theirs else "The words in brackets are not theirs."

    def _places(self, source: TokenizedText) -> Iterator[Span]:
        yield from source.matches(self.whole)
        if self.pieces and not self._adds_negation:
            for first, stop in islice(source.matches(self.pieces[0]), 200):
                if last := self._follow(source, stop):
                    yield first, last

    def _follow(self, source: TokenizedText, stop: int) -> int | None:
        for piece, cut in zip(self.pieces[1:], self._cuts[1:], strict=False):
            found = next(source.matches(piece, stop), None)
            if found is None or not _is_fair(cut, source.keys[stop : found[0]]):
                return None
            stop = found[1]
        return stop

    def candidates(self, index: RecordIndex) -> list[int]:
        """The documents that may hold it word for word."""
        longest = max(self.pieces or [self.whole], key=len)
        return list(index.holding(longest.letters))

    def near_matches(self, index: RecordIndex) -> Iterator[Match]:
        """Close but inexact matches. Its rarest words vote for the places to compare."""
        keys = self.keys[:_LONGEST_ALIGNED]
        voters = sorted(
            (len(found), offset)
            for offset, key in enumerate(keys)
            if (found := index.positions(key))
        )
        votes: Counter[int] = Counter()
        for uses, offset in voters[:_MOST_VOTERS]:
            if uses <= _MOST_VOTES:
                votes.update(position - offset for position in index.positions(keys[offset]))
        ranked = sorted(
            (start for start, _ in votes.most_common(200)),
            key=lambda start: -sum(map(str.__eq__, keys, index.keys[start : start + len(keys)])),
        )
        for start in ranked[:_MOST_TRIED]:
            if match := self._align(index, keys, max(0, start)):
                yield match

    def _align(self, index: RecordIndex, keys: list[str], start: int) -> Match | None:
        number = index.number_at(min(start + len(keys) // 2, len(index.keys) - 1))
        slack = 4 + len(keys) // 2 + 60 * (len(self.pieces) > 1)
        low = max(index.first_position(number), start - slack)
        window = [*index.keys[low : start + len(keys) + slack], ""]
        window = window[: window.index("")]
        blocks = SequenceMatcher(None, keys, window, autojunk=False).get_matching_blocks()[:-1]
        # A lone common word, far from the rest, is chance.
        while len(blocks) > 1 and blocks[0].size == 1 and blocks[1].b - blocks[0].b > 4:
            del blocks[0]
        while len(blocks) > 1 and blocks[-1].size == 1 and blocks[-1].b - sum(blocks[-2][1:]) > 3:
            del blocks[-1]
        shared = sum(block.size for block in blocks)
        if shared < 3 or shared < _LEAST_LIKENESS * len(keys):
            return None
        first = max(0, blocks[0].b - blocks[0].a)
        stop = min(len(window), blocks[-1].b + len(keys) - blocks[-1].a)
        span = index.span_at(low + first, stop - first)
        said = index.words(number).text[slice(*span)]
        if _BRACKETED.search(said) and self.find_in(TokenizedText(without_asides(said))):
            return Match(number, span, 1.0)  # it only leaves out a [sic] or [Laughter]
        return Match(number, span, shared / (max(len(keys), stop - first) + 1))


def difference(quote: str, source: str) -> str:
    """What a quotation changed, in words: `“do” for “don't”; leaves out “very”`."""
    ours, theirs = TokenizedText(quote[:3000]), TokenizedText(source[:3000])
    changes = []
    matcher = SequenceMatcher(None, ours.keys, theirs.keys, autojunk=False)
    for change, a, a_stop, b, b_stop in matcher.get_opcodes():
        if "".join(ours.keys[a:a_stop]) == "".join(theirs.keys[b:b_stop]):
            continue
        new = f"“{one_line(ours.written(a, a_stop), 60)}”" if a < a_stop else ""
        old = f"“{one_line(theirs.written(b, b_stop), 60)}”" if b < b_stop else ""
        wording = {"replace": f"{new} for {old}", "delete": f"adds {new}"}
        changes.append(wording.get(change, f"leaves out {old}"))
    return "; ".join(changes[:4]) + ("; and more" if len(changes) > 4 else "")
