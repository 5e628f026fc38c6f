"""Hiding a person's name, so that what a model knows of it cannot fill the gaps."""

import re
import unicodedata

from companion_tui.persona.profile import Profile

MASK = "[name]"
_NOT_NAMES = frozenset(
    """the and von van der den del della bin ibn mrs miss sir lady lord dame aunt uncle old young
    president general captain colonel doctor mother father""".split()  # noqa: SIM905
)
_UNSPACED = re.compile(r"[\u3040-\u9fff]")


def _spellings(word: str) -> set[str]:
    apart = unicodedata.normalize("NFD", word)
    bare = "".join(letter for letter in apart if not unicodedata.combining(letter))
    return {word, apart, bare, unicodedata.normalize("NFC", word)}


class Mask:
    """Whole names are hidden in any case. Their parts are too, where written as names."""

    def __init__(self, profile: Profile) -> None:
        patterns = set()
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

    def __call__(self, text: str) -> str:
        return self._pattern.sub(MASK, text)
