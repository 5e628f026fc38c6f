"""The dated lexicon: reading its files, and finding its terms in a text.

The files are in `lexicon/words/` and `lexicon/names/`. A `[section]` gives the kind of the lines
under it, and only the first two parts of a line are needed:

    virus; computer virus | 1972 | in computing | near: computer, software | unless: cattle

These are the spellings, the date, a note that is shown as evidence, words of which one must stand
near, and words of which none may. In a term, `{one}` is any pronoun and `{one's}` any possessive,
and capitals must be matched. Inflections, British and American spellings, and compounds are found
without being listed. A person is dated from when they became known. Where two entries disagree,
the earlier date holds.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from companion_tui.audit import word_forms
from companion_tui.audit.words import TokenizedText, fold, keys_of
from companion_tui.dates.day import Day
from companion_tui.dates.historical import HistoricalDate

CURRENT = "current"  # the kind of a term that existed before its date, but was not in common use
_NEAR = 7  # words
_GUESSED_LENGTHS = range(6, 40)
_SHORT_WORD = 5  # letters; with a capital, so short a word is more often a name
_EPONYM = re.compile(r"(?:ian|esque|ism|ist)s?$")
_ORDINARY_NOUN = re.compile(r"(?:[ts]ion|ment|ance|ence|ness|ing|ity)$")
_OPEN_GAP = re.compile(r"""[\s\-‐‑–\u00ad_*"“”'‘’]{0,12}""")


def breaks_fit(
    term: TokenizedText, parts: list[str], text: TokenizedText, first: int, used: list[str]
) -> bool:
    """Whether the spacing suits the term. Hyphens may vary, but `drop out` is not `dropout`."""
    term_breaks = dict(zip(accumulate(map(len, parts[:-1])), range(1, len(parts)), strict=True))
    telling = sum(not word_forms.is_grammar(part) for part in parts)
    for index, at in enumerate(accumulate(map(len, used[:-1])), first + 1):
        gap, place = text.gap(index), term_breaks.pop(at, None)
        is_long = len(parts) > 4 or (gap == ", " and telling > 2)
        is_punctuated = place and (gap.strip() in term.gap(place) or is_long)
        if not _OPEN_GAP.fullmatch(gap) and not is_punctuated:
            return False
        if "\n\n" in gap:
            return False
        pair = text.keys[index - 1 : index + 1]
        if not text.is_joined(index):
            is_tight = place is None or all(map(term.is_joined, range(1, len(term))))
            is_particle = len(parts) < 3 and any(map(word_forms.is_grammar, pair))
            if is_tight and (is_particle or all(map(word_forms.is_common, used))):
                return False  # "drop out", "his mind set on it", "on a large scale"
        if place is None and (min(map(len, pair)) < 2 or pair[0] != used[index - first - 1]):
            return False
    return not term_breaks or len("".join(parts)) > 4


def case_fits(term: TokenizedText, text: TokenizedText, first: int, stop: int) -> bool:
    written = [text.written(index) for index in range(first, stop)]
    wanted = [term.written(index) for index in range(len(term))]
    if len(wanted) != len(written):
        wanted, written = ["".join(wanted)], ["".join(written)]
    if len(wanted) > 2 and wanted[0] in ("The", "A", "An"):
        wanted, written = wanted[1:], written[1:]
    is_particular = len(wanted) > 1 and any(
        have[0].isupper() and not word_forms.is_common(fold(have)) for have in written
    )
    for want, have in zip(wanted, written, strict=True):
        if is_particular and fold(want) in word_forms.word_list("generic"):
            continue  # "the Dreyfus affair"
        capitals = len(want) if want.isupper() or len(want) < 3 else 1
        pairs = zip(want[:capitals], have, strict=False)
        if any(ours.isupper() and theirs.islower() for ours, theirs in pairs):
            return False
    return True


def accents_fit(term: str, written: str) -> bool:
    """Whether the accents suit the term: `detente` is `détente`, but `même` is not `meme`."""
    if term.isascii():
        return written.replace("’", "").isascii() or term[0].isupper()
    return not written.isascii() or keys_of(term) == keys_of(written.removesuffix("s"))


class LexiconEntry(NamedTuple):
    term: str
    kind: str
    edtf: str
    note: str = ""
    cues: str = ""  # for an old word's new sense: one of these must stand near it
    unless: str = ""  # words that mark an older sense

    @property
    def date(self) -> HistoricalDate:
        return HistoricalDate(self.edtf)


@dataclass(frozen=True)
class TermMatch:
    entry: LexiconEntry
    first: int  # in words
    stop: int
    derived: bool = False
    current: LexiconEntry | None = None  # when it became current, if that was later


def read_entries() -> Iterator[LexiconEntry]:
    for path in sorted(word_forms.DATA.glob("*/*.txt")):
        for kind, line in word_forms.sections(path):
            terms, date, *rest = map(str.strip, line.split("|"))
            unless = rest.pop()[7:] if rest and rest[-1].startswith("unless:") else ""
            cues = rest.pop()[5:] if rest and rest[-1].startswith("near:") else ""
            for term in terms.split(";"):
                yield LexiconEntry(term.strip(), kind, date, "".join(rest), cues, unless)


@cache
def _affixes() -> list[tuple[re.Pattern[str], LexiconEntry]]:
    lines = word_forms.sections(word_forms.DATA / "affixes.txt")
    fields = ((kind, *line.split(" | ")) for kind, line in lines)
    return [
        (re.compile(shape), LexiconEntry(part, kind, date)) for kind, shape, date, part in fields
    ]


@lru_cache(maxsize=32_768)
def _affix(key: str) -> LexiconEntry | None:
    words = key, key.removesuffix("s")
    return next((e for shape, e in _affixes() if any(map(shape.fullmatch, words))), None)


def _spelled_out(term: str) -> str:
    return term.replace("{one's}", word_forms.ANY_POSSESSIVE).replace(
        "{one}", word_forms.ANY_OBJECT
    )


def term_parts(term: str) -> list[str]:
    """The words of a term. A last possessive stays, since McDonald is not McDonald's."""
    if term.isalpha() and term.isascii():
        return [word_forms.respell(term.lower())]
    keys = keys_of(_spelled_out(term))
    return [word_forms.respell(key) for key in (*map(word_forms.bare, keys[:-1]), *keys[-1:])]


def has_cue(cues: str, keys: list[str], first: int, stop: int) -> bool:
    around = keys[max(0, first - _NEAR) : first] + keys[stop : stop + _NEAR]
    near = {base for key in around for base in word_forms.bases(key)}
    return any(near.issuperset(term_parts(cue.strip())) for cue in cues.split(","))


def _is_another_name(entry: LexiconEntry, text: TokenizedText, index: int) -> bool:
    """Whether a lone capitalised word is more likely a namesake, a heading or a plain noun."""
    word = text.written(index)
    if not word[0].isupper():
        return False
    before = text.written(index - 1) if index and text.gap(index) in (" ", "\n", ". ") else ""
    if word.isupper():
        after = text.written(index + 1) if index + 1 < len(text) else ""
        return entry.term.isupper() and any(len(w) > 1 and w.isupper() for w in (before, after))
    if text.opens_sentence(index):
        return entry.term[0].isupper() and (
            word_forms.is_common(text.keys[index])
            or (entry.kind != "person" and bool(_ORDINARY_NOUN.search(word)))
        )
    if entry.term.islower() and len(entry.term) <= _SHORT_WORD:
        return True
    if before.lower() in word_forms.word_list("titles"):
        return entry.kind != "person"
    is_forename = before[:1].isupper() and not text.opens_sentence(index - 1) and before != "I"
    return is_forename and (entry.kind in ("person", CURRENT) or entry.term.islower())


def _is_private_namesake(entry: LexiconEntry, text: TokenizedText, first: int, stop: int) -> bool:
    """Whether nearby words show a private namesake, as in `Mr. Churchill the grocer`."""
    is_surname = stop - first == 1 or text.keys[first] in ("mr", "mrs", "miss")
    if not (is_surname and entry.kind in ("person", "office", CURRENT) and entry.term[0].isupper()):
        return False
    beside = text.keys[max(0, first - 2) : first] + text.keys[stop : stop + 3]
    return not word_forms.word_list("neighbours").isdisjoint(beside)


def _specificity(written: list[str], entry: LexiconEntry) -> tuple[bool, bool, bool, bool, str]:
    """A sort key that puts the most specific entry first, and then the earliest."""
    is_respaced = len(term_parts(entry.term)) != len(written)
    return entry.kind == CURRENT, not entry.cues, entry.term.islower(), is_respaced, entry.edtf


class Lexicon:
    def __init__(self, entries: Iterable[LexiconEntry], *, literal: bool = False) -> None:
        """A `literal` lexicon makes no guesses about namesakes or derived words."""
        self._literal = literal
        self._entries: dict[str, list[LexiconEntry]] = {}
        for entry in entries:
            self._entries.setdefault("".join(term_parts(entry.term)), []).append(entry)
        self._surnames: dict[str, list[LexiconEntry]] = {}
        for entry in (e for same in self._entries.values() for e in same):
            if entry.kind in ("person", "office") and not entry.cues:
                self._surnames.setdefault(entry.term.rpartition(" ")[2].lower(), []).append(entry)
        self._sorted = [*sorted(self._entries), "\U0010ffff"]

    def is_public_name(self, surname: str, today: Day) -> bool:
        return any(entry.date.earliest <= today for entry in self._surnames.get(surname, ()))

    def _candidates(self, text: TokenizedText, first: int) -> list[list[str]]:
        """The runs of word forms from `first` on that spell a term, longest first."""
        found: list[list[str]] = []
        runs: list[list[str]] = [[]]
        for index in range(first, len(text)):
            grown = [[*run, base] for run in runs for base in word_forms.bases(text.keys[index])]
            if not (runs := [run for run in grown if self._begins_a_term("".join(run))]):
                break
            found[:0] = [run for run in runs if "".join(run) in self._entries]
        return found

    def _begins_a_term(self, letters: str) -> bool:
        return self._sorted[bisect_left(self._sorted, letters)].startswith(letters)

    def _fits(self, entry: LexiconEntry, text: TokenizedText, first: int, used: list[str]) -> bool:
        term, stop = TokenizedText(_spelled_out(entry.term)), first + len(used)
        if entry.kind in ("person", "place", "work", CURRENT) and len(used) == 1:
            is_plain = used[0] in map(
                word_forms.respell, (text.keys[first], word_forms.bare(text.keys[first]))
            )
            if entry.term[0].isupper() and not is_plain:  # Dickens is no plural of Dicken
                return False
        if len(used) == len(term) == 1 and not accents_fit(entry.term, text.written(first)):
            return False
        return (
            case_fits(term, text, first, stop)
            and breaks_fit(term, term_parts(entry.term), text, first, used)
            and (self._literal or len(used) > 1 or not _is_another_name(entry, text, first))
            and not _is_private_namesake(entry, text, first, stop)
            and (not entry.cues or has_cue(entry.cues, text.keys, first, stop))
            and not (entry.unless and has_cue(entry.unless, text.keys, first, stop))
        )

    def _hit(self, text: TokenizedText, first: int) -> TermMatch | None:
        for used in self._candidates(text, first):
            if fitting := [
                entry
                for entry in self._entries["".join(used)]
                if self._fits(entry, text, first, used)
            ]:
                written = text.keys[first : first + len(used)]
                entry = min(fitting, key=partial(_specificity, written))
                current = next((e for e in fitting if e.kind == CURRENT), None)
                return TermMatch(entry, first, first + len(used), current=current)
        return None

    def _guess(self, text: TokenizedText, index: int) -> TermMatch | None:
        """A word that is not listed may be made from one that is, or with a late affix."""
        key = text.keys[index]
        if self._literal:
            return None
        if index + 1 < len(text) and text.gap(index + 1) == "-":
            pair = f"{key}-{text.keys[index + 1]}"
            if len(pair) in _GUESSED_LENGTHS and (made := _affix(pair)):
                return TermMatch(made, index, index + 2, derived=True)
        if len(key) not in _GUESSED_LENGTHS or word_forms.is_common(key):
            return None
        if any(base in self._entries for base in word_forms.bases(key)):
            return None
        entry = self._root(text, index) if len(key) > 7 else None
        if entry is None and text.written(index).islower():
            entry = _affix(key)
        return TermMatch(entry, index, index + 1, derived=True) if entry else None

    def _root(self, text: TokenizedText, index: int) -> LexiconEntry | None:
        key = text.keys[index]
        is_eponym = text.written(index)[0].isupper() and bool(_EPONYM.search(key))
        entries = [
            entry
            for root in word_forms.roots(key)
            for entry in self._entries.get(root, ())
            if not entry.cues
            and entry.kind != CURRENT
            and entry.term.isalpha()
            and entry.term.isascii()
            and (entry.term.islower() or (entry.kind == "person" and is_eponym))
            and not _is_another_name(entry, text, index)
        ]
        return min(entries, key=lambda entry: entry.edtf, default=None)

    def find(self, text: TokenizedText) -> Iterator[TermMatch]:
        """Every term in the text, of any date, but none that lies inside a longer one."""
        covered = 0
        for first in range(len(text)):
            hit = self._hit(text, first) or self._guess(text, first)
            if hit and hit.stop > covered:
                covered = hit.stop
                yield hit


@cache
def lexicon() -> Lexicon:
    return Lexicon(read_entries())
