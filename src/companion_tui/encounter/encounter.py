"""A conversation and its file. Every turn and every change is saved without being asked."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from companion_tui.base import bookmarks
from companion_tui.base.errors import ConflictError, InputError
from companion_tui.base.files import unused_path
from companion_tui.base.home import data_dir
from companion_tui.base.text import clean, count, one_line, slug
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.history import branch_point, recall
from companion_tui.encounter.journal import Journal, unfinished
from companion_tui.encounter.references import (
    follow_reference,
    moved_references,
    reference_to,
    rewrite_references,
    with_renamed_folder,
)
from companion_tui.encounter.transcript import (
    Attachment,
    Seat,
    Subject,
    Transcript,
    Turn,
)
from companion_tui.encounter.transcript_file import TranscriptFile
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona

if TYPE_CHECKING:  # search and the audit load with the first question, not with the screen
    from companion_tui.encounter.turn import TurnEvent
    from companion_tui.prompt.compose import Composition
    from companion_tui.prompt.configuration import Configuration

_COPIES_TRIED = 20


def new_transcript_path(persona: Persona, anchor: Anchor) -> Path:
    name = f"{datetime.now():%Y-%m-%d-%H%M%S}-{slug(persona.name, 24)}-{anchor}.toml"
    return unused_path(persona.path_to_write(f"encounters/{name}"))


class Encounter:
    def __init__(self, transcript: Transcript, file: TranscriptFile | None) -> None:
        self.transcript = transcript
        self.head = transcript.turns[-1].number if transcript.turns else 0  # the branch in view
        self.save_notice = ""  # set when the last save did not go to the usual place
        # Whether a save takes up what others have saved meanwhile, which may renumber new turns.
        self.shares_file = False
        self.times_joined = 0  # how often that has happened
        self.recovered: list[Turn] = []  # the unfinished turns that opening it brought back
        self._file = file
        self._unsaved: list[Journal] = []  # of turns that are over, but not yet on the disk
        self._saving = threading.Lock()
        self._personas: dict[str, Persona] = {}

    @classmethod
    def start(cls, persona: Persona, anchor: Anchor, path: Path | None = None) -> Encounter:
        """Nothing is written before the first turn, and nothing at all without a `path`."""
        day = HistoricalDate(str(anchor.day))
        subject = Subject(name=persona.name, anchor=day, fiction=persona.profile.fiction)
        encounter = cls(Transcript(persona=subject), TranscriptFile(path) if path else None)
        subject.reference = reference_to(persona, path)
        encounter._personas[subject.reference] = persona
        return encounter

    def begin_at(self, anchor: Anchor) -> None:
        """Until the first question, the transcript and a name that we gave it follow the anchor."""
        subject, path = self.transcript.persona, self.path
        if self._file and path and not (self.transcript.turns or path.exists()):
            if (stem := path.stem.removesuffix(f"-{subject.anchor}")) != path.stem:
                self._file.move_to(unused_path(path.with_stem(f"{stem}-{anchor.day}")))
            subject.anchor = HistoricalDate(str(anchor.day))

    @classmethod
    def open(cls, path: Path) -> Encounter:
        with suppress(OSError):  # loading explains it
            if path.is_file() and not path.stat().st_size:
                raise InputError(
                    f"{path} is empty, so it is no transcript.",
                    "Restore a copy, or delete it to begin afresh. It has not been changed.",
                )
        file = TranscriptFile(path)
        encounter = cls(file.load(), file)
        encounter._recover(file)
        return encounter

    def _recover(self, file: TranscriptFile) -> None:
        """Add the turns that a crash cut off. A journal goes only once its turn is saved."""
        for cut_off in unfinished():
            if not cut_off.belongs_in(file.path, self.transcript):
                continue
            with suppress(InputError):
                if turn := cut_off.add_to(self.transcript):
                    self.recovered.append(turn)
                    self.head = turn.number
                file.save(self.transcript, self._take_up_changes)
                cut_off.journal.discard()

    @property
    def recovery_notice(self) -> str:
        return " ".join(
            f"Recovered turn {turn.number}, “{one_line(turn.question, 60)}”, which was cut off."
            for turn in self.recovered
        )

    @property
    def path(self) -> Path | None:
        return self._file.path if self._file else None

    @property
    def visitor(self) -> str:
        """Who asked the last question, if they said."""
        return self.transcript.turns[-1].visitor if self.transcript.turns else ""

    def thread(self) -> list[Turn]:
        return self.transcript.thread(self.head)

    def persona(self, speaker: Turn | Seat | None = None) -> Persona:
        """Open the persona of the encounter, or of one speaker. It may have moved or be absent."""
        reference = (speaker and speaker.persona) or self.transcript.persona.reference
        if reference not in self._personas:
            name = self.transcript.persona.name
            if speaker and speaker.persona:
                name = speaker.name if isinstance(speaker, Seat) else speaker.speaker
            used = self.transcript.documents_used(speaker.persona if speaker else "")
            self._personas[reference] = follow_reference(reference, self.path, name, used)
        return self._personas[reference]

    def adopt(self, persona: Persona) -> None:
        """Take `persona` as the encounter's own, as when its folder has moved."""
        subject = self.transcript.persona
        if not subject.reference or self.persona_key(persona):
            subject.reference = reference_to(persona, self.path)
        self._personas[subject.reference] = persona

    def persona_key(self, persona: Persona) -> str:
        """What `Turn.persona` holds for this persona: nothing, if it is the encounter's own."""
        with suppress(InputError):
            if self.persona().folder.resolve() == persona.folder.resolve():
                return ""
        key = reference_to(persona, self.path)
        self._personas.setdefault(key, persona)
        return key

    def is_private(self, turn: Turn) -> bool:
        """Whether it drew on anything that was private then, or has been made so since."""
        persona, seen = self.persona(turn), {turn.number}
        for other in reversed(self.transcript.turns):
            if other.number in seen:
                documents = filter(None, map(persona.document, other.sent))
                if other.private or any(document.private for document in documents):
                    return True
                seen.update(other.history)
        return False

    async def preview(
        self,
        configuration: Configuration,
        question: str,
        *,
        after: int | None = None,
        attachments: Sequence[Attachment] = (),
        instruction: str = "",
    ) -> Composition:
        """What `ask` would send, going by the catalog as it is now."""
        from companion_tui.encounter.composing import compose_turn

        await configuration.model.prepare()
        context_tokens = await configuration.model.context_tokens()
        head = self.head if after is None else after

        def composed() -> Composition:
            configuration.persona.refresh()
            # The receipts must describe what was sent, even if it is edited during the reply.
            speaker = replace(configuration, persona=configuration.persona.snapshot())
            history = recall(self, head, speaker)
            made = compose_turn(
                speaker,
                clean(question).strip(),
                context_tokens,
                earlier=history.turns,
                attachments=attachments,
                instruction=instruction,
            )
            crowded_out = len(history.turns) - len(made.contents.history)
            return replace(
                made,
                remarks=[*made.remarks, *history.remarks],
                turns_left_out=history.left_out.total() + crowded_out * speaker.model.generates,
            )

        return await asyncio.to_thread(composed)

    async def ask(
        self,
        configuration: Configuration,
        question: str,
        *,
        after: int | None = None,
        attachments: Sequence[Attachment] = (),
        instruction: str = "",
        stop: asyncio.Event | None = None,
        round_number: int = 0,
    ) -> AsyncGenerator[TurnEvent, None]:
        """Take a turn after the head, or branch `after` another. Setting `stop` ends it early.

        A lack of consent raises before anything is sent or recorded.
        """
        from companion_tui.encounter.sending import Sending
        from companion_tui.encounter.turn import Composed, Finished
        from companion_tui.providers.events import Words

        if not question.strip():
            raise InputError("The question is empty.", "Type a question first.")
        parent = self._parent(configuration, after)
        key = self.persona_key(configuration.persona)
        preview = partial(
            self.preview,
            question=question,
            after=after,
            attachments=attachments,
            instruction=instruction,
        )
        sending = Sending(configuration, preview)
        await sending.compose()

        journal = Journal()

        def placed() -> Turn:
            turn = sending.turn
            turn.parent, turn.persona, turn.round = parent, key, round_number
            return turn

        def write_down() -> None:
            if self.path:
                journal.begin(self.path, self.transcript, placed(), sending.composition)

        def record() -> Turn:
            self._add(placed(), sending.composition)
            self._unsaved += [journal] * bool(self.path)
            return sending.turn

        yield sending.composed
        try:
            if self._file and not self.transcript.turns:
                await asyncio.to_thread(self._make_file, self._file)
            write_down()
            async with aclosing(sending.answer(stop)) as events:
                async for event in events:
                    if isinstance(event, Words):
                        journal.add(event.text)
                    elif isinstance(event, Composed):
                        write_down()
                    yield event
        except BaseException:  # quitting in mid-reply keeps the question and the words so far
            record()
            self.save()
            raise
        turn = record()
        await self.save_in_thread()
        yield Finished(turn)

    def _parent(self, configuration: Configuration, after: int | None) -> int:
        thread = self.transcript.thread(self.head if after is None else after)
        admission = admit(configuration.persona, configuration.anchor)
        return branch_point(thread, admission, configuration.seat)

    def _add(self, turn: Turn, composition: Composition) -> None:
        from companion_tui.encounter.receipts import add_turn

        add_turn(self.transcript, turn, composition)
        self.head = turn.number

    def _make_file(self, file: TranscriptFile) -> None:
        """So that there is something to open after a crash in the first turn."""
        with self._saving, suppress(InputError):  # the save after the turn will explain it
            self._follow_folders(file)
            if not file.path.exists():
                file.save(self.transcript)
                bookmarks.remember("encounter", file.path)

    def save_as(self, path: Path) -> None:
        """Go on in a new file, which must not exist yet."""
        file, old = TranscriptFile(path), self.path
        self._repoint(old, path)
        try:
            file.save(self.transcript)
        except InputError:
            self._repoint(path, old)
            raise
        self._file = file
        bookmarks.remember("encounter", path)

    def save(self) -> None:
        """Save in place, or else somewhere safe, saying so in `save_notice`.

        Raises only if there is nowhere to write. The work is then still here, for the next save.
        """
        self._save(may_join=True)

    async def save_in_thread(self) -> None:
        """As `save`. Others' work is taken up in the loop's thread, so that no edit crosses it."""
        if not await asyncio.to_thread(self._save, may_join=False):
            notice = self.save_notice
            self.save()
            self.save_notice = self.save_notice or notice

    def _save(self, *, may_join: bool) -> bool:
        """False if it has left the save to a caller that may join."""
        with self._saving:
            self.save_notice = ""
            if self._file is None or not self.transcript.turns:
                return True
            journals = list(self._unsaved)
            self._follow_folders(self._file)
            path = self._file.path
            try:
                self._file.save(
                    self.transcript,
                    lambda: self.shares_file and may_join and self._take_up_changes(),
                )
            except ConflictError as error:
                if self.shares_file and not may_join:
                    return False
                self._save_copy(path.with_stem(f"{path.stem}-copy"), error)
            except InputError as error:
                self._save_copy(data_dir() / "encounters" / path.name, error)
            bookmarks.remember("encounter", self._file.path)
            for journal in journals:
                journal.discard()
                self._unsaved.remove(journal)
            return True

    def _take_up_changes(self) -> bool:
        """False if what is on the disk now cannot be joined with what is here."""
        from companion_tui.encounter.joining import join

        assert self._file
        theirs, before = TranscriptFile(self._file.path), len(self.transcript.turns)
        try:
            numbers = join(self._file.as_last_seen(), self.transcript, theirs.load())
        except InputError:  # damaged, and so not ours to replace
            return False
        if numbers is None:
            return False
        self._file.follow(theirs)
        self.times_joined += 1
        self.head = numbers.get(self.head, self.head)
        if numbers and (more := len(self.transcript.turns) - before):
            self.save_notice = (
                f"{count(more, 'other turn')} came into {self.path} meanwhile, "
                f"so this is turn {self.head}, on a branch of its own."
            )
        return True

    def _follow_folders(self, file: TranscriptFile) -> None:
        """Go with a persona's folder that has been renamed, and keep the references to it true."""
        for key, persona in list(self._personas.items()):
            if not (persona.follow_folder() and persona.former_folders):
                continue
            if path := with_renamed_folder(file.path, persona):
                file.move_to(path)
                self.save_notice = f"Its folder was renamed, so this encounter is now in {path}."
            if (new := reference_to(persona, file.path)) != key:
                self._personas[new] = persona
                rewrite_references(self.transcript, {key: new})

    def _save_copy(self, path: Path, error: InputError) -> None:
        for _ in range(_COPIES_TRIED):
            try:
                self.save_as(unused_path(path))
            except ConflictError:  # another window took that name at the same moment
                continue
            except InputError:
                break
            self.save_notice = f"{error.cause} This encounter is now saved as {self.path}."
            return
        raise error from None

    def _repoint(self, old: Path | None, new: Path | None) -> None:
        """Keep references to persona folders true when the transcript moves."""
        if old and new and old.resolve().parent != new.resolve().parent:
            moved = moved_references(self.transcript, old, new)
            self._personas |= {moved[key]: p for key, p in self._personas.items() if key in moved}
            rewrite_references(self.transcript, moved)
