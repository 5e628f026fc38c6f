"""Hiding a person's name, so that what a model knows of it cannot fill the gaps."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Self

from companion_tui.persona.admission import Admission
from companion_tui.persona.people import whos_who
from companion_tui.persona.profile import Profile

MASK = "[name]"
_NOT_NAMES = frozenset(
    """the and von van der den del della bin ibn mrs miss sir lady lord dame aunt uncle old young
    president general captain colonel doctor mother father""".split()  # noqa: SIM905
)
# Capitalised before a name, and yet no forename.
_OPENERS = _NOT_NAMES | frozenset(
    """mr ms dr dear dearest poor little good my our your yours signed to from for by with as at in
    of on if so but when then now that this yet ask tell call let said says honest senator governor
    judge major cousin sister brother friend writer earlier later""".split()  # noqa: SIM905
)
_NAME_RUN = re.compile(
    r"(?:(?:Mrs?|Ms|Dr|[A-Z])\. ?)*[^\W\d_a-z][^\W\d_]+(?: (?:[A-Z]\. )?[^\W\d_a-z][^\W\d_]+)*"
)
_UNSPACED = re.compile(r"[\u3040-\u9fff]")


def _spellings(word: str) -> set[str]:
    apart = unicodedata.normalize("NFD", word)
    bare = "".join(letter for letter in apart if not unicodedata.combining(letter))
    return {word, apart, bare, unicodedata.normalize("NFC", word)}


def _words(name: str) -> list[str]:
    return re.findall(r"(?:[^\W_]|[\u0300-\u036f])+", name.casefold())


class Mask:
    """Whole names are hidden in any case. Their parts are too, where written as names.

    A part is left where it belongs to somebody else: one of `others`, or a name with another
    forename or surname.
    """

    @classmethod
    def at(cls, admission: Admission) -> Self:
        known = whos_who(admission, private=False).people
        others = (name for person in known if person.relation for name in person.names)
        return cls(admission.persona.profile, others)

    def __init__(self, profile: Profile, others: Iterable[str] = ()) -> None:
        patterns = set()
        own = [_words(s) for each in profile.all_names for s in _spellings(each)]
        self._own = {word for words in own for word in words}
        self._surnames = {words[-1] for words in own if len(words) > 1 and words[-1][1:]}
        self._others = {
            tuple(words) for words in map(_words, others) if words[1:] and words not in own
        }
        if self._own & {"mrs", "miss"} or len(self._surnames) > 1:  # as with a married name
            self._others |= {("mr", surname) for surname in self._surnames}
        for name in (s for each in profile.all_names for s in _spellings(each)):
            words = re.findall(r"(?:[^\W_]|[\u0300-\u036f])+", name)
            whole = r"[\W_]{0,3}".join(words)
            if _UNSPACED.search(name):
                patterns |= {whole, *(word for word in words if len(word) > 1)}
                continue
            if len(words) > 1:
                patterns.add(self._bounded(f"(?i:{whole})"))
            parts = [
                word
                for word in words
                if word == words[-1] or (len(word) > 2 and word.casefold() not in _NOT_NAMES)
            ]
            patterns |= {
                self._bounded(f"{part[0].upper()}(?i:{part[1:]}s?)")
                for part in parts
                if len(part) > 1
            }
        longest_first = sorted(patterns, key=lambda pattern: (-len(pattern), pattern))
        self._pattern = re.compile("|".join(longest_first) or r"(?!)")

    @staticmethod
    def _bounded(pattern: str) -> str:
        return rf"(?<![^\W_]){pattern}(?![^\W_])"

    def _is_anothers(self, run: str) -> bool:
        words = _words(run)
        if any(tuple(words[start:]) in self._others for start in range(len(words))):
            return True
        names = [word for word in words if len(word) > 1 and word not in _OPENERS]
        if len(names) < 2 or sum(word in self._own for word in names) != 1:
            return False
        has_other_forename = names[-1] in self._surnames
        return has_other_forename or (names[0] in self._own and names[0] not in self._surnames)

    def __call__(self, text: str) -> str:
        kept = [run.span() for run in _NAME_RUN.finditer(text) if self._is_anothers(run[0])]

        def hidden(found: re.Match[str]) -> str:
            is_kept = any(start <= found.start() and found.end() <= end for start, end in kept)
            return found[0] if is_kept else MASK

        return self._pattern.sub(hidden, text)
