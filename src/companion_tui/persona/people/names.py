"""Telling when two ways of writing a name mean one person."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from companion_tui.archive.splitting.names import name_parts, words_of
from companion_tui.base.text import without_underscores
from companion_tui.dates.vocabulary import fold
from companion_tui.persona.people.kinship import relation_named, sex_of

# Titles that tell apart the members of a family. A rank does not: a colonel becomes a general.
_TITLES = {
    **dict.fromkeys(("mrs", "mme", "madame", "frau", "lady", "sra", "senora"), "mrs"),
    **dict.fromkeys(("miss", "mlle", "fraulein"), "miss"),
    **dict.fromkeys(("mr", "herr", "herrn", "monsieur", "senor"), "mr"),
}
_POSSESSIVE = re.compile(r"(?i)^(?:his|her|my|our|their|seine[nr]?|ihre[nr]?|sa|son|su) (?=\w)")


class Name(NamedTuple):
    title: str
    parts: tuple[str, ...]

    def could_mean(self, full: "Name") -> bool:
        """`Edith`, `E. Hartley` and `Hartley` could mean Edith Hartley. `Mrs Hartley` may not."""
        if not self.parts or len(self.parts) > len(full.parts):
            return False
        if self.title.startswith("#"):
            return self == full
        if len(self.parts) == 1:
            if self.title:
                ends = (full.parts[-1], full.parts[0] if self.title == "miss" else "")
                return self.title == full.title and self.parts[0] in ends
            return self.parts[0] in (full.parts[0], full.parts[-1])
        if (self.title == "mrs") != (full.title == "mrs") or self.parts[-1] != full.parts[-1]:
            return False
        pairs = zip(self.parts[:-1], full.parts[:-1], strict=False)
        return all(short in (long, long[0]) for short, long in pairs)


def tidy(name: str) -> str:
    """A name as it is listed: without `his`, what follows a comma, or a heading's capitals."""
    name = _POSSESSIVE.sub("", without_underscores(name.partition(",")[0]))
    name = name.strip(" ,;:!-—–")
    if not re.search(r"\b\w\.$", name):
        name = name.rstrip(".")
    return name.title().replace("'S", "'s") if name.isupper() or name.islower() else name


@lru_cache(maxsize=65_536)
def read_name(text: str) -> Name:
    """`Mum` and `Mother` are one name, and so are `Aunt Edith` and `Edith`."""
    words = words_of(text)
    if relation := relation_named(text):
        return Name("kin", (relation,))
    title = next((_TITLES[word] for word in map(fold, words) if word in _TITLES), "")
    parts = name_parts(text)
    if namesake := re.search(r"#\d+$", text):  # as a tree's second John Smith is filed
        title = namesake[0]
    if parts[1:] and relation_named(parts[0]):
        parts = parts[1:]
    return Name("" if title == "mr" and parts[1:] else title, parts or tuple(map(fold, words)))


def sex_shown_by(name: str) -> str:
    """`M` for Uncle Wilf or Mr Sugden, `F` for Miss Vans, and nothing for a name with no title."""
    first, _, rest = fold(name).replace(".", "").partition(" ")
    if title := _TITLES.get(first):
        return "M" if title == "mr" else "F"
    return sex_of(relation_named(first)) if rest else ""


def respelt(names: Iterable[Name]) -> list[list[Name]]:
    """Names that differ only as Suky and Sukey do, or Johny and Johnny."""
    alike: dict[Name, list[Name]] = {}
    for name in sorted(names):
        parts = (re.sub(r"(.)\1", r"\1", re.sub(r"(?:ey|ie)$", "y", p)) for p in name.parts)
        alike.setdefault(Name(name.title, tuple(parts)), []).append(name)
    return [group for group in alike.values() if group[1:]]


def fullest(names: Iterable[Name], established: Iterable[Name]) -> dict[Name, Name]:
    """Each name's fuller form among the `established`, where only one person could be meant."""
    by_word: dict[str, list[Name]] = {}
    for name in established:
        for word in {*name.parts[:1], *name.parts[-1:]}:
            by_word.setdefault(word, []).append(name)
    found = {}
    for name in names:
        near = by_word.get(name.parts[-1], []) if name.parts else []
        fuller = [full for full in near if full != name and name.could_mean(full)]
        if not name.title:  # a bare Stewart may be Mr Stewart, and is not Mrs Stewart
            named = [f for f in fuller if f.title not in _TITLES.values() or f.parts[1:]]
            fuller = named or [f for f in fuller if f.title == "mr"]
        longest = [a for a in fuller if not any(a != b and a.could_mean(b) for b in fuller)]
        if len(longest) == 1:
            found[name] = longest[0]
    return found
