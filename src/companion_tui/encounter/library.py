"""Every encounter on this machine: listing, searching, and the bin."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from companion_tui.base import bookmarks
from companion_tui.base.cache import CacheEntry
from companion_tui.base.errors import InputError
from companion_tui.base.files import explained, rename, unused_path
from companion_tui.base.home import data_dir
from companion_tui.base.stored import StoredFile
from companion_tui.base.text import count, one_line

if TYPE_CHECKING:
    from companion_tui.encounter.transcript import Transcript

BIN = ".bin"


class Entry(msgspec.Struct, frozen=True):
    """What a list shows of a transcript."""

    file: str
    modified_ns: int
    size: int
    title: str
    persona: str = ""  # the speakers' names
    anchor: str = ""  # in words: the first question's, or each seat's
    other_anchors: int = 0  # at which later questions were asked
    turns: int = 0
    open_flags: int = 0
    notes: str = ""
    problem: str = ""  # why it cannot be opened
    words: str = ""  # everything that a search looks through

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def when(self) -> str:
        """Such as `8 May 1945 and 2 other days`."""
        others = f" and {count(self.other_anchors, 'other day')}" if self.other_anchors else ""
        return self.anchor + others

    def matches(self, query: str) -> bool:
        return all(word in self.words for word in query.casefold().split())


def recent(limit: int = 5) -> list[Entry]:
    return [_entry(path) for path in _paths(binned=False)[:limit]]


def everything(*, binned: bool = False) -> list[Entry]:
    """Newest first. A damaged transcript is listed too, with its problem."""
    return [_entry(path) for path in _paths(binned=binned)]


def transcript_file(path: Path) -> "StoredFile[Transcript]":
    # Cached entries need none of it.
    from companion_tui.encounter.transcript_file import TranscriptFile

    return TranscriptFile(path)


def describe(path: Path, *, title: str | None = None, notes: str | None = None) -> None:
    """Rename an encounter, or change its notes."""
    file = transcript_file(path)
    transcript = file.load()
    transcript.title = transcript.title if title is None else one_line(title)
    transcript.notes = transcript.notes if notes is None else notes.strip()
    file.save(transcript)


def move_to_bin(path: Path) -> Path:
    return _move(path, path.parent / BIN)


def restore(path: Path) -> Path:
    return _move(path, path.parent.parent)


def _move(path: Path, folder: Path) -> Path:
    target = unused_path(folder / path.name)
    with explained("move", path):
        folder.mkdir(exist_ok=True)
        rename(path, target)
    bookmarks.remember("encounter", target)
    return target


def _paths(*, binned: bool) -> list[Path]:
    if any((data_dir() / "journal").glob("*.jsonl")):
        from companion_tui.encounter.resume import recover_all

        recover_all()
    homes = [data_dir(), *(data_dir() / "personas").glob("*"), *bookmarks.recall("persona")]
    pattern = f"encounters/{BIN}/*.toml" if binned else "encounters/*.toml"
    paths = {path.resolve() for home in homes for path in home.glob(pattern)}
    paths |= {p for p in bookmarks.recall("encounter") if (p.parent.name == BIN) == binned}
    modified = {}
    for path in paths:
        with suppress(OSError):
            modified[path] = path.stat().st_mtime_ns
    return sorted(modified, key=modified.__getitem__, reverse=True)


def _entry(path: Path) -> Entry:
    """Parsing every transcript each time would be slow, so entries are cached."""
    with explained("read", path):
        stat = path.stat()
    made_from = f"{Entry.__struct_fields__} {stat.st_mtime_ns} {stat.st_size}"
    cached = CacheEntry("library", str(path), made_from.encode())
    with suppress(msgspec.DecodeError):
        if content := cached.read():
            return msgspec.json.decode(content, type=Entry)
    entry = Entry(str(path), stat.st_mtime_ns, stat.st_size, path.stem)
    try:
        entry = _summarise(entry, transcript_file(path).load())
    except InputError as error:
        return msgspec.structs.replace(entry, problem=str(error), words=path.stem.casefold())
    with suppress(UnicodeError):
        cached.write(msgspec.json.encode(entry))
    return entry


def _summarise(entry: Entry, transcript: "Transcript") -> Entry:
    turns = transcript.turns
    names = [seat.name for seat in transcript.seats] or [transcript.persona.name]
    anchors = [turn.anchor for turn in turns if turn.anchor] or [transcript.persona.anchor]
    shown = [seat.anchor for seat in transcript.seats] or anchors[:1]
    title = transcript.title or (one_line(turns[0].question, 120) if turns else entry.title)
    words = [
        title,
        transcript.notes,
        *names,
        *(f"{anchor} {anchor.words()}" for anchor in set(anchors)),
        *(f"{turn.moment} {turn.model} {turn.question} {turn.reply}" for turn in turns),
        *(f"{flag.reason} {flag.note}" for turn in turns for flag in turn.flags),
    ]
    return msgspec.structs.replace(
        entry,
        title=title,
        persona=", ".join(dict.fromkeys(names)),
        anchor=", ".join(dict.fromkeys(anchor.words() for anchor in shown)),
        other_anchors=len({*anchors} - {*shown}),
        turns=len(turns),
        open_flags=sum(flag.status == "suggested" for turn in turns for flag in turn.flags),
        notes=transcript.notes,
        words=" ".join(dict.fromkeys(" ".join(words).casefold().split())),
    )
