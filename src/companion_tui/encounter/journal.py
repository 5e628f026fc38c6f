"""A turn in progress, written down as it comes, so that a crash loses no question and no words.

A journal is lines of JSON: the turn with its receipts, then each piece of the reply. Its writer
holds a lock on it, which the system lets go when the writer dies.
"""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import msgspec

from companion_tui.base.home import data_dir
from companion_tui.base.records import from_table, to_table
from companion_tui.base.stored import FORMAT
from companion_tui.base.text import clean, digest
from companion_tui.encounter.transcript import Transcript, Turn

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from companion_tui.prompt.compose import Composition

CUT_OFF = (
    "Companion closed before this turn was saved. These are the words that had come by then, "
    "and their quotations were not checked. Ask again for a whole reply."
)
_SECONDS_UNSYNCED = 1.0  # the most that a power cut should lose


def _folder() -> Path:
    return data_dir() / "journal"


class Journal:
    """A journal that cannot be written never stands in the way of the turn itself."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or _folder() / f"{os.urandom(8).hex()}.jsonl"
        self._file: BinaryIO | None = None
        self._sync_is_due = False

    @cached_property
    def _lock(self) -> BaseFileLock:
        from filelock import FileLock

        return FileLock(self.path.with_suffix(".lock"), blocking=False, thread_local=False)

    def begin(self, file: Path, transcript: Transcript, turn: Turn, sent: Composition) -> None:
        """Call it again if the request is made anew."""
        from companion_tui.encounter.receipts import add_turn

        alone = Transcript(persona=transcript.persona, seats=transcript.seats)
        add_turn(alone, turn.but(parent=0), sent)
        parent = transcript.turn(turn.parent) if turn.parent else None
        with suppress(OSError):
            if self._file is None:
                self._lock.acquire()
                self._file = self.path.open("xb", buffering=0)
        self._write(
            {
                "format": FORMAT,
                "file": str(file.resolve()),
                "after": _mark(parent) if parent else "",
                "transcript": to_table(alone),
            }
        )
        self._sync_after(0)

    def add(self, words: str) -> None:
        self._write(words)
        if not self._sync_is_due:
            self._sync_after(_SECONDS_UNSYNCED)

    def _sync_after(self, seconds: float) -> None:
        """In a thread, since a slow disk must not hold up the words or the keys."""
        self._sync_is_due = True
        timer = threading.Timer(seconds, self._sync)
        timer.daemon = True
        timer.start()

    def _sync(self) -> None:
        self._sync_is_due = False
        with suppress(OSError, ValueError):  # it may have been closed meanwhile
            if self._file:
                os.fsync(self._file.fileno())

    def _write(self, value: object) -> None:
        if self._file and not self._file.closed:
            try:
                self._file.write(json.dumps(value, default=str).encode() + b"\n")
            except OSError:  # later words must not follow a gap
                self._file.close()

    def take_over(self) -> bool:
        """False while its writer lives, or somebody else is recovering it."""
        with suppress(OSError):
            self._lock.acquire()
        return self._lock.is_locked

    def release(self) -> None:
        """Leave it for the next opening."""
        with suppress(OSError):
            if self._file:
                self._file.close()
            self._lock.release()

    def discard(self) -> None:
        """Once its turn is in the transcript's file."""
        with suppress(OSError):
            if self._file:
                self._file.close()
            self.path.unlink(missing_ok=True)
        self.release()
        with suppress(OSError):
            self.path.with_suffix(".lock").unlink()


def _mark(turn: Turn) -> str:
    """Tells a turn from others, whatever its number and whatever has come of its reply."""
    return digest(json.dumps([turn.asked_at, turn.request_sha256, turn.seat, turn.question]))


@dataclass(frozen=True)
class Unfinished:
    journal: Journal
    file: Path
    after: str
    alone: Transcript  # of that one turn, with the words that had come

    def belongs_in(self, file: Path, transcript: Transcript) -> bool:
        """A transcript that has moved since is known by the turn before, or else by its name."""
        is_here = file.resolve() == self.file
        has_moved = not self.file.exists() and (self.after or file.name == self.file.name)
        is_theirs = transcript.persona.name == self.alone.persona.name
        return is_theirs and bool(is_here or has_moved) and self._parent(transcript) is not None

    def _parent(self, transcript: Transcript) -> int | None:
        turns = (turn.number for turn in reversed(transcript.turns) if _mark(turn) == self.after)
        return next(turns, None) if self.after else 0

    def add_to(self, transcript: Transcript) -> Turn | None:
        """None if it had been saved after all."""
        from companion_tui.encounter.joining import copy_turn

        (turn,), parent = self.alone.turns, self._parent(transcript) or 0
        if any(t.asked_at == turn.asked_at and _mark(t) == _mark(turn) for t in transcript.turns):
            return None
        seated = {seat.id for seat in transcript.seats}
        transcript.seats += [seat for seat in self.alone.seats if seat.id not in seated]
        copy_turn(turn, self.alone, transcript, parent, turn.history)
        return turn


def _read(journal: Journal) -> Unfinished | None:
    """None if not even the question was written. A last line that was cut short is dropped."""
    from companion_tui.encounter.seal import record_digest

    head, words = None, list[str]()
    with suppress(FileNotFoundError, ValueError):
        for value in map(json.loads, journal.path.read_bytes().splitlines()):
            if isinstance(value, str):
                words.append(value)
            else:
                head, words = value, []
    if head is None:
        return None
    if head["format"] > FORMAT:
        raise ValueError("it is for a newer Companion to recover")
    alone = from_table(Transcript, head["transcript"])
    (turn,) = alone.turns
    turn.reply, turn.status, turn.problem = clean("".join(words)), "incomplete", CUT_OFF
    turn.reply_sha256 = digest(turn.reply)
    turn.record_sha256 = record_digest(alone, turn)
    return Unfinished(journal, Path(head["file"]), head["after"], alone)


def unfinished() -> Iterator[Unfinished]:
    """Each turn whose writer has died. It is locked until the next is asked for."""
    for journal in map(Journal, sorted(_folder().glob("*.jsonl"))):
        if not journal.take_over():
            continue
        try:
            if found := _read(journal):
                yield found
            else:
                journal.discard()
        except (OSError, ValueError, TypeError, KeyError, msgspec.ValidationError):
            pass  # one that we cannot understand is left as it is
        finally:
            journal.release()
