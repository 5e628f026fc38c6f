"""How a source is cited, and its note in the Chicago style. None of this is sent to a model."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Self

from companion_tui.base.records import Record
from companion_tui.base.text import one_line

_YEAR = re.compile(r"(?<![0-9])(?:1[4-9]|20)[0-9]{2}(?![0-9])")
_LONGEST = 400


class SourceCitation(Record, kw_only=True):
    """A book has a title and an imprint; a manuscript has only the place where it is kept."""

    title: str = ""
    author: str = ""
    editor: str = ""
    translator: str = ""
    edition: str = ""  # such as "2nd ed."
    volume: str = ""
    city: str = ""
    publisher: str = ""
    year: str = ""
    collection: str = ""
    repository: str = ""
    accession: str = ""
    rights: str = ""
    proposed_from: str = ""  # where we read it, until a person has looked it over

    @classmethod
    def proposed(cls, origin: str, values: Mapping[str, str]) -> Self | None:
        """None if the values say nothing. Of a date, only the year is kept."""
        found = {name: one_line(values.get(name, ""), _LONGEST) for name in PARTS}
        found["year"] = year[0] if (year := _YEAR.search(found["year"])) else ""
        return cls(proposed_from=origin).but(**found) if any(found.values()) else None

    @property
    def parts(self) -> dict[str, str]:
        """Those that are filled in."""
        return {name: value for name in PARTS if (value := getattr(self, name))}


PARTS = tuple(n for n in SourceCitation.__struct_fields__ if n not in ("unknown", "proposed_from"))


def combined(*citations: SourceCitation | None) -> SourceCitation | None:
    """Each part from the first that has it."""
    parts: dict[str, str] = {}
    origins = []
    for citation in filter(None, citations):
        if citation.parts.keys() - parts.keys():
            parts = citation.parts | parts
            origins.append(citation.proposed_from)
    origin = " and ".join(filter(None, origins))
    return SourceCitation(proposed_from=origin).but(**parts) if parts else None


class Cited(NamedTuple):
    """A note, with the title apart so that it can be set in italics."""

    before: str = ""
    title: str = ""
    after: str = ""

    def __str__(self) -> str:
        return "".join(self)

    def led_by(self, words: str) -> "Cited":
        return self._replace(before=f"{words} {self.before}") if words else self


def item_words(writer: str, recipient: str, title: str, date: str) -> str:
    """`A to B, 3 May 1941` for a letter, `A, diary entry, …` for one; else by its title."""
    if writer and recipient:
        return f"{writer} to {recipient}, {date}"
    if title.startswith("Diary: “"):  # its first words, which are no title
        return f"{writer}, diary entry, {date}" if writer else f"Diary entry, {date}"
    title = title[1:-1] if re.fullmatch("“[^“”]*”", title) else title  # its first words
    quoted = title.replace("“", "‘").replace("”", "’").rstrip(".,")
    return f"{writer}, " * bool(writer) + f"“{quoted}{',' * (quoted[-1:] not in '?!')}” {date}"


def chicago_note(
    citation: SourceCitation, item: str = "", page: int = 0, *, short: bool = False
) -> Cited:
    """A full note for `item` in that source, or the short form for one that was cited before."""
    c = citation
    is_bare = c.volume.isalnum()
    at = f"{c.volume}:{page}" if is_bare and page else str(page or "")
    volume = "" if is_bare and page else f"vol. {c.volume}" if is_bare else c.volume
    held = [c.accession, c.collection, c.repository]
    if not c.title:
        makers = [f"ed. {c.editor}" * bool(c.editor), f"trans. {c.translator}" * bool(c.translator)]
        opening = _listed(item, c.author * (c.author not in item), *makers, c.edition, volume)
        at = at if is_bare else f"p. {at}" * bool(at)
        return Cited(_ended(_listed(f"{opening}{_imprint(c)}".strip(), at, *held)))
    lead = f"{item}, in " * bool(item)
    if short:
        return Cited(lead, _short_title(c.title), _ended(_listed(" ", volume, at)[1:]))
    after = _listed(
        " ",
        f"ed. {c.editor}" * bool(c.editor),
        f"trans. {c.translator}" * bool(c.translator),
        c.edition,
        volume,
    )[1:]
    kept = _listed(c.collection, c.repository, c.accession)
    after = _listed(f" {after}{_imprint(c)}", at, kept)[1:]
    is_named = not c.author or c.author in c.title or item.startswith(c.author)
    stop = _ended(after) if after else "." * (c.title[-1] not in ".?!")
    return Cited(lead + f"{c.author}, " * (not is_named), c.title, stop)


def _imprint(c: SourceCitation) -> str:
    facts = _listed(": ".join(filter(None, [c.city, c.publisher])), c.year)
    return f" ({facts})" * bool(facts)


def _short_title(title: str) -> str:
    return re.sub(r"^(?:The|An?) ", "", re.split(r"[:;] ", title)[0])


def _listed(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _ended(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
