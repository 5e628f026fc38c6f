"""Finds a persona's lost or altered files again by their contents, whatever their names."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from companion_tui.archive import downloads
from companion_tui.archive.catalog import Source
from companion_tui.archive.readers import formats
from companion_tui.archive.readers.extract import ReadOptions
from companion_tui.base.errors import InputError
from companion_tui.base.files import explained, read_bytes, unused_path, write_atomic
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import count, digest
from companion_tui.persona.importing.files import gather
from companion_tui.persona.importing.plan import InputFile
from companion_tui.persona.persona import Persona


class Restored(NamedTuple):
    found: list[str]
    lost: list[str]

    def summary(self) -> str:
        if not self.found and not self.lost:
            return "No file is missing."
        more = f" and {len(self.lost) - 5:,} more" if len(self.lost) > 5 else ""
        rest = f" Still missing: {', '.join(self.lost[:5])}{more}." if self.lost else ""
        return f"Put back {count(len(self.found), 'file')}.{rest}"


class _Lost(NamedTuple):
    source: Source
    path: Path
    sha256: str


def find_again(
    persona: Persona, places: Sequence[Path], progress: Progress = no_progress
) -> Restored:
    for place in places:
        with explained("look in", place):
            place.stat()
    lost = _lost(persona)
    wanted = {each.sha256 for each in lost}
    items = [i for i in gather(places, persona.folder) if isinstance(i, InputFile)] if lost else []
    for index, item in enumerate(items):
        if not wanted:
            break
        progress("Looking for the missing files", index, len(items))
        try:
            content = item.read()
        except InputError:
            continue
        if (sha256 := digest(content)) in wanted:
            wanted.remove(sha256)
            for each in lost:
                if each.sha256 == sha256:
                    _put_back(each.path, content)
    for each in lost:
        if each.sha256 in wanted and each.sha256 == each.source.text_sha256:
            _read_again(persona, each)
    persona.reload()
    still = _lost(persona)
    return Restored([_name(each) for each in lost if each not in still], list(map(_name, still)))


def _name(lost: _Lost) -> str:
    return lost.source.name if lost.source.url else lost.path.name


def _lost(persona: Persona) -> list[_Lost]:
    lost = [_Lost(s, downloads.stored_path(s.sha256), s.sha256) for s in persona.texts.missing()]
    for source in persona.catalog.sources:
        for file, sha256 in source.files.items():
            path = persona.path_to_read(file)
            if not path.is_file() or (sha256 and digest(read_bytes(path)) != sha256):
                lost.append(_Lost(source, persona.path_to_write(file), sha256))
    return lost


def _put_back(path: Path, content: bytes) -> None:
    if path.exists():  # someone's changed copy, which is not ours to destroy
        with explained("move", path):
            path.rename(unused_path(path.with_stem(f"{path.stem}-changed")))
    write_atomic(path, content)


def _read_again(persona: Persona, lost: _Lost) -> None:
    """Text that was read from an original can be read again, unless it was corrected since."""
    with suppress(InputError):
        original = read_bytes(persona.texts.original(lost.source))
        text = formats.read(lost.source.name, original, ReadOptions()).text
        if digest(text) == lost.sha256:
            _put_back(lost.path, text.encode())
