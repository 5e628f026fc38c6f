"""Personas and transcripts kept outside the data folder, remembered so that lists can show them.

Each has a file of its own, so two windows never contend. Losing one loses no work.
"""

from contextlib import suppress
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.home import data_dir
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import digest


class Bookmark(Record, kw_only=True):
    format: int = FORMAT
    path: str


def remember(kind: str, path: Path) -> None:
    path = path.resolve()
    file = StoredFile(Bookmark, data_dir() / "bookmarks" / f"{kind}-{digest(str(path))[:16]}.toml")
    if not path.is_relative_to(data_dir().resolve()) and not file.path.exists():
        with suppress(InputError, UnicodeError):
            file.save(Bookmark(path=str(path)))


def recall(kind: str) -> list[Path]:
    paths = []
    for file in (data_dir() / "bookmarks").glob(f"{kind}-*.toml"):
        with suppress(InputError):
            paths.append(Path(StoredFile(Bookmark, file).load().path))
    return sorted(paths)
