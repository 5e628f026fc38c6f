"""Applies changes, and takes them back. `Editor` saves each one at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.archive.texts import TextStore, kept_text
from companion_tui.base.errors import CompanionError, ConflictError, InputError
from companion_tui.base.files import explained, read_text, write_atomic
from companion_tui.base.stored import locked
from companion_tui.base.text import digest
from companion_tui.persona import earlier_texts
from companion_tui.persona.editing.rebase import clash, rebased_catalog, rebased_record
from companion_tui.persona.importing.hindsight import rescreen
from companion_tui.persona.importing.store import Store
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import Profile

_PROMPT = "prompt.md"


class _Step(NamedTuple):
    label: str
    do: Callable[[], None]
    undo: Callable[[], None]


class EditableCatalog(ABC):
    """A catalog that can be changed, whether it is saved or is only a preview."""

    def __init__(self) -> None:
        self.done: list[_Step] = []
        self.undone: list[_Step] = []
        self.paragraphs: dict[str, Any] = {}  # what `paragraphs_of` has worked out, by document

    @property
    @abstractmethod
    def catalog(self) -> Catalog: ...

    @property
    @abstractmethod
    def profile(self) -> Profile: ...

    @abstractmethod
    def source(self, document: Document) -> Source: ...

    @abstractmethod
    def source_text(self, document: Document) -> str: ...

    @abstractmethod
    def originals(self, document: Document) -> list[Path]: ...

    @abstractmethod
    def with_text(self, source: Source, text: str) -> Source:
        """The source, reading as `text`. Its original and its former text stay where they are."""

    @abstractmethod
    def _move(self, before: Catalog, after: Catalog) -> None: ...

    @abstractmethod
    def _move_profile(self, before: Profile, after: Profile) -> None: ...

    def snapshot(self) -> Self:
        """A copy that another thread can read while changes go on."""
        return copy(self)

    def unfetched(self) -> set[str]:
        """The ids of pinned sources that have yet to be downloaded."""
        return set()

    def lost_originals(self) -> dict[str, str]:
        """What is missing, by the id of its source."""
        return {}

    def text(self, document: Document) -> str:
        return kept_text(document, self.source_text(document))

    def apply(self, label: str, after: Catalog) -> None:
        """`after` is a changed copy of `catalog`."""
        self._take(label, self._move, self.catalog, self._screened(after))

    def apply_with_profile(self, label: str, after: Catalog, profile: Profile) -> None:
        """As `apply`, with a change to the profile in the same step."""

        def move(old: tuple[Catalog, Profile], new: tuple[Catalog, Profile]) -> None:
            self._move(old[0], new[0])
            self._move_profile(old[1], new[1])

        self._take(label, move, (self.catalog, self.profile), (self._screened(after), profile))

    def _screened(self, after: Catalog) -> Catalog:
        """The catalog, checked again for hindsight wherever a date or a cut has changed."""
        before = {document.id: document for document in self.catalog.documents}
        sources = {source.id: source for source in self.catalog.sources}
        readable = {s.id for s in after.sources if sources.get(s.id) == s} - self.unfetched()
        documents = list(after.documents)
        for index, new in enumerate(documents):
            old = before.get(new.id)
            if new.source in readable and (old is None or _bounds(old) != _bounds(new)):
                with suppress(CompanionError):  # a missing file is reported elsewhere
                    documents[index] = new.but()
                    rescreen(old, self.text(old or new), documents[index], self.text(new))
        return after.but(documents=documents)

    def _take(self, label: str, move: Callable[..., None], before: object, after: object) -> None:
        if before != after:
            move(before, after)
            step = _Step(label, partial(move, before, after), partial(move, after, before))
            self.done.append(step)
            self.undone.clear()

    def undo(self) -> str:
        if not self.done:
            raise InputError("There is nothing to undo.")
        step = self.done.pop()  # one that clashes is dropped, so that it bars no earlier step
        step.undo()
        self.undone.append(step)
        return step.label

    def redo(self) -> str:
        if not self.undone:
            raise InputError("There is nothing to redo.")
        step = self.undone.pop()
        step.do()
        self.done.append(step)
        return step.label


def _bounds(document: Document) -> object:
    return document.date, document.role, document.start, document.end, document.cuts


def _place(document: Document, texts: TextStore) -> object:
    return texts.sources[document.source], document.start, document.end, document.cuts


class Editor(EditableCatalog):
    def __init__(self, persona: Persona) -> None:
        super().__init__()
        self.persona = persona

    @property
    def catalog(self) -> Catalog:
        return self.persona.catalog

    @property
    def profile(self) -> Profile:
        return self.persona.profile

    def source(self, document: Document) -> Source:
        return self.persona.texts.sources[document.source]

    def source_text(self, document: Document) -> str:
        return self.persona.texts.source_text(document.source)

    def originals(self, document: Document) -> list[Path]:
        return self.persona.texts.originals(self.source(document))

    def with_text(self, source: Source, text: str) -> Source:
        file = Store(self.persona, "read").keep(f"{source.name}.txt", text.encode())
        return source.but(text_file=file, text_sha256=digest(text))

    def snapshot(self) -> Self:
        other = type(self)(self.persona.snapshot())
        other.paragraphs = self.paragraphs
        return other

    def unfetched(self) -> set[str]:
        return {source.id for source in self.persona.texts.missing()}

    def lost_originals(self) -> dict[str, str]:
        return {
            source.id: f"{file} is missing."
            for source in self.catalog.sources
            for file in source.files
            if not self.persona.path_to_read(file).exists()
        }

    def _move(self, before: Catalog, after: Catalog) -> None:
        def save() -> None:
            wanted = rebased_catalog(before, after, self.catalog)
            self._keep_replaced_texts(wanted)
            self.persona.save_catalog(wanted)

        self._save(save)

    def _save(self, save: Callable[[], None]) -> None:
        try:
            save()
        except ConflictError:  # another window has saved: build on its work, unless the two clash
            self.persona.reload()
            save()

    def _keep_replaced_texts(self, wanted: Catalog) -> None:
        now, then = self.persona.texts, TextStore(wanted, self.persona.path_to_read)
        successors = {document.id: document for document in wanted.documents}
        for old in self.catalog.documents:
            new = successors.get(old.id)
            if new and _place(new, then) == _place(old, now):
                continue
            try:
                text = now.text(old)
            except CompanionError:  # its file is gone, which is a good reason to remove it
                continue
            if new is None or then.text(new) != text:
                earlier_texts.keep(self.persona, text)

    def set_profile(self, label: str, after: Profile) -> None:
        self._take(label, self._move_profile, self.profile, after)

    def _move_profile(self, before: Profile, after: Profile) -> None:
        def save() -> None:
            self.persona.save_profile(rebased_record(before, after, self.profile, "The persona"))

        self._save(save)

    def own_prompt(self) -> str:
        """The framing prompt in the persona's own folder, if there is one."""
        return read_text(self.persona.path_to_write(_PROMPT))

    def set_prompt(self, before: str, after: str) -> None:
        """`before` is what `own_prompt` gave. With no `after`, the usual prompt applies again."""
        self._take("Saved the framing prompt", self._move_prompt, before, after)

    def _move_prompt(self, before: str, after: str) -> None:
        path = self.persona.path_to_write(_PROMPT)
        with locked(path), explained("save", path):
            if self.own_prompt() != before:
                raise clash("The framing prompt")
            if after:
                write_atomic(path, after)
            else:
                path.unlink()
