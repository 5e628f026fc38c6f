"""What `people.toml` holds: the curator's word on the who's who. Proposals are never stored."""

from typing import Literal, get_args

import msgspec

from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile, parse_cached
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.persona import Persona

FILE = "people.toml"
CURATOR = "the curator"
Kind = Literal[
    "name", "nickname", "relation", "place", "born", "married", "died", "work", "home", "owns"
]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Entry(Record, kw_only=True):
    """One fact. With neither `known_from` nor a `document`, it is withheld at every anchor."""

    person: str = ""  # says whose fact it is, and is never sent; empty for the persona
    kind: Kind
    value: str
    known_from: HistoricalDate | None = None
    source: str = CURATOR  # or a GEDCOM file's name
    document: str = ""  # the fact is withheld whenever this is
    quote: str = ""  # words of that document; if they are cut from it, the fact goes too
    private: bool = False


class Removal(Record, kw_only=True):
    """Strikes out a proposed fact, or with no `kind`, a whole person."""

    person: str = ""
    kind: Kind | None = None
    value: str = ""


class Merge(Record, kw_only=True):
    """Two names are one person. Neither is shown before it is itself known."""

    person: str
    into: str
    known_from: HistoricalDate | None = None  # for an identity that came out later


class PeopleFile(Record, kw_only=True):
    format: int = FORMAT
    entries: list[Entry] = msgspec.field(default_factory=list, name="fact")
    merges: list[Merge] = msgspec.field(default_factory=list, name="merge")
    removals: list[Removal] = msgspec.field(default_factory=list, name="removal")


def load_corrections(persona: Persona) -> PeopleFile:
    path = persona.path_to_read(FILE)
    return StoredFile(PeopleFile, path).load(parse_cached) if path.exists() else PeopleFile()
