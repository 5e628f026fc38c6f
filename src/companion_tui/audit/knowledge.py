"""What a persona could know at an anchor, and where its own future first has a word."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from weakref import WeakKeyDictionary

from companion_tui.archive.catalog import Document
from companion_tui.audit.findings import Flag
from companion_tui.audit.word_index import RecordIndex, index_of
from companion_tui.base.errors import CompanionError
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.chronology import KNOWABLE_ROLES, Chronology
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona


@dataclass(frozen=True)
class Occurrence:
    index: RecordIndex
    position: int
    length: int

    @property
    def document(self) -> Document:
        return self.index.document_at(self.position)

    @property
    def written(self) -> str:
        text = self.index.words(self.index.number_at(self.position)).text
        return text[slice(*self.index.span_at(self.position, self.length))]

    def link(self, flag: Flag) -> Flag:
        start, end = self.index.span_at(self.position, self.length)
        return flag.but(document=self.document.id, source_start=start, source_end=end)


@dataclass(frozen=True)
class _WiderRecord:
    persona: Persona
    index: RecordIndex
    absent: list[Document]  # their sources have not been downloaded


_wider_records: WeakKeyDictionary[Chronology, _WiderRecord] = WeakKeyDictionary()
_opening = threading.Lock()


def _wider_record(persona: Persona) -> _WiderRecord:
    """The wider record's index, of the sources already downloaded. It never uses the network."""
    with _opening:
        known = _wider_records.get(persona.chronology)
        wider = known.persona if known else open_persona(persona.profile.wider_record)
        if not known:
            wider.texts.fetch_nearby()
        missing = {source.id for source in wider.texts.missing()}
        absent = [d for d in wider.chronology.dated if d.source in missing]
        if not known or absent != known.absent:
            present = [d for d in wider.chronology.dated if d.source not in missing]
            known = _WiderRecord(wider, RecordIndex(present, wider.texts), absent)
            _wider_records[persona.chronology] = known
        return known


class Knowledge:
    """One audit's view of the shared indexes. The wider record is opened only to clear a word."""

    def __init__(self, admission: Admission, only: list[Document] | None = None) -> None:
        """Given `only`, no other document is read: an excerpt says where it is to be found."""
        self.admission, persona = admission, admission.persona
        self.index = index_of(persona) if only is None else RecordIndex(only, persona.texts)
        self.could_know = cache(lambda number: admission.could_know(self.index.documents[number]))

    @cached_property
    def _wider(self) -> _WiderRecord | None:
        if self.admission.persona.profile.wider_record:
            with suppress(CompanionError):  # `is_whole` then says so
                return _wider_record(self.admission.persona)
        return None

    @cached_property
    def is_whole(self) -> bool:
        """False when earlier papers are known to exist, but could not be read."""
        if self._wider is None:
            return not self.admission.persona.profile.wider_record
        wider = admit(self._wider.persona, self.admission.anchor)
        return not any(map(wider.could_know, self._wider.absent))

    def own_uses(self, keys: list[str]) -> Iterator[Occurrence]:
        for position in self.index.find(keys):
            if self.could_know(self.index.number_at(position)):
                yield Occurrence(self.index, position, len(keys))

    def wider_uses(self, keys: list[str]) -> Iterator[Occurrence]:
        if wider := self._wider:
            admission = admit(wider.persona, self.admission.anchor)
            for position in wider.index.find(keys):
                if not admission.could_know(wider.index.document_at(position)):
                    break  # they come oldest first
                yield Occurrence(wider.index, position, len(keys))

    def earlier_uses(self, keys: list[str]) -> Iterator[Occurrence]:
        yield from self.own_uses(keys)
        yield from self.wider_uses(keys)

    def withheld_uses(self, keys: list[str]) -> Iterator[Occurrence]:
        for position in self.index.find(keys):
            if not self.could_know(self.index.number_at(position)):
                yield Occurrence(self.index, position, len(keys))

    def later_use(self, keys: list[str]) -> Occurrence | None:
        """The first use in the withheld papers, not counting biographies and editors' notes."""
        return next(
            (u for u in self.withheld_uses(keys) if u.document.role in KNOWABLE_ROLES), None
        )

    def is_surely_later(self, document: Document) -> bool:
        return document.date is not None and document.date.earliest > self.admission.anchor.day
