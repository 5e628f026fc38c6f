"""Telling whether a name in a heading, greeting or signature is the persona's."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.dates.vocabulary import fold

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_AND = re.compile(r"(?i) (?:and|&|und|et) ")
_NOT_IN_A_NAME = re.compile(r'[\d":?!“]')
_SUPPLIED = re.compile(r"\[\w\.\]")
_OF_A_NAMESAKE = re.compile(r"(?:\b(?:[A-Z]\w*|St\.|little|my|our|son|daughter|cousin)\s+|\w)$")
_WIFE = {"mrs", "mme", "madame", "frau", "lady", "sra", "senora", "miss", "mlle", "fraulein"}
_PARTICLES = {"de", "du", "la", "von", "van", "der", "del"}


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


@lru_cache(maxsize=4096)
def name_parts(name: str) -> tuple[str, ...]:
    """Given names, initials and surname, without rank or anything after a comma."""
    parts = [fold(word) for word in words_of(_SUPPLIED.sub("", name).partition(",")[0])]
    return tuple(part for part in parts if part not in cues.HONORIFICS and part not in _PARTICLES)


@lru_cache(maxsize=4096)
def looks_like_name(text: str) -> bool:
    parts = words_of(text)
    return (
        0 < len(parts) <= 5
        and not _NOT_IN_A_NAME.search(text)
        and all(part[0].isupper() or part in _PARTICLES for part in parts)
        and not any(
            len(part) > 1 and fold(part) in cues.SMALL_WORDS and fold(part) not in _PARTICLES
            for part in parts
        )
        and not any(fold(part) in cues.GENRES for part in parts[1:] or parts)
    )


def _abbreviates(short: str, full: str) -> bool:
    """`A` for Abraham, `Alex` for Alexander, `Wm` for William."""
    letters = iter(full)
    is_contraction = len(short) <= 4 and short[-1] == full[-1] and all(c in letters for c in short)
    return short[0] == full[0] and (full.startswith(short) or is_contraction)


def _is_short_for(pet: str, full: str) -> bool:
    return pet[:3] == full[:3] or _abbreviates(pet, full)


def _letters_apart(one: str, other: str) -> int:
    edits = SequenceMatcher(None, one, other).get_opcodes()
    return sum(max(b - a, d - c) for kind, a, b, c, d in edits if kind != "equal")


class Self:
    """The names under which the persona writes and is written to."""

    def __init__(self, hints: Hints) -> None:
        self.name = hints.name
        self._aliases = {tuple(map(fold, words_of(n))) for n in (hints.name, *hints.aliases) if n}
        self._names = [parts for n in (hints.name, *hints.aliases) if (parts := name_parts(n))]
        own = words_of(hints.name.partition(",")[0])
        pet_names = {fold(alias) for alias in hints.aliases if alias.isalpha()} - cues.KIN
        self._aliases |= {(pet, fold(surname)) for pet in pet_names for surname in own[1:][-1:]}
        titled = [word for word in words_of(hints.name.partition(",")[2]) if word.istitle()]
        called = [*own[:1], *own[-1:], *titled, *(a for a in hints.aliases if a.isalpha())]
        forms = {form for word in called if len(word) > 1 for form in (word, word.upper())}
        self._called = re.compile(rf"(?:{'|'.join(map(re.escape, forms)) or '(?!)'})\b")
        self._given = re.compile(rf"{re.escape(own[0])}\b(?! [A-Z])" if own[1:] else "(?!)")
        self.titles = frozenset(map(fold, titled))  # "Prince" and "Wales"
        self._answers: dict[tuple[str, bool], bool] = {}

    def is_named(self, name: str, *, addressed: bool = False) -> bool:
        """Mrs Lincoln is not Lincoln, though a letter to "Mrs Whitlock" may be to Nora."""
        if (name, addressed) not in self._answers:
            self._answers[name, addressed] = self._is_named(name, addressed)
        return self._answers[name, addressed]

    def is_initial(self, name: str) -> bool:
        """A lone `G.` under one of Goethe's letters."""
        letter = fold(name.rstrip("."))
        return any(letter in (known[0][0], known[-1][0]) for known in self._names)

    def _is_named(self, name: str, addressed: bool) -> bool:
        if len(joint := _AND.split(name)) > 1:
            return any(self.is_named(one, addressed=addressed) for one in joint)
        folded = tuple(map(fold, words_of(name)))
        if folded in self._aliases:
            return True
        parts = name_parts(name)
        if not parts or (not addressed and _WIFE.intersection(folded)):
            return False
        return any(self._fits(parts, known) for known in self._names)

    def resembles(self, name: str) -> bool:
        """A pet name or a maiden name, perhaps: it begins as the persona's given name does."""
        parts = name_parts(name)
        return bool(parts) and any(
            parts[0] == known[0] if parts[1:] else _is_short_for(parts[0], known[0])
            for known in self._names
        )

    def is_nearly_named(self, name: str) -> bool:
        """A full name that is one letter from the persona's, as `Anne` is from `Anna`."""
        spelt = " ".join(name_parts(name))
        full = (known for known in self._names if known[1:] and len(known[0]) > 2)
        return any(_letters_apart(spelt, " ".join(known)) == 1 for known in full)

    def is_mentioned(self, text: str) -> bool:
        """By surname or title, or by given name as a fond editor would."""
        return bool(self._called.search(text))

    def times_spoken_of(self, text: str) -> int:
        """How often the given name stands alone: not as "Aunt Mary" or "Mary Preston"."""
        before = (text[max(0, m.start() - 20) : m.start()] for m in self._given.finditer(text))
        return sum(not _OF_A_NAMESAKE.search(words) for words in before)

    @staticmethod
    def _fits(parts: tuple[str, ...], known: tuple[str, ...]) -> bool:
        if len(known) == 1:
            return parts[-1] == known[0] and all(len(part) == 1 for part in parts[:-1])
        if len(parts) == 1:
            return parts[0] in (known[0], known[-1], "".join(part[0] for part in known))
        if not _abbreviates(parts[0], known[0]) and not _abbreviates(known[0], parts[0]):
            return False
        return any(part == parts[-1] or part[0] == parts[-1] for part in known[1:])
