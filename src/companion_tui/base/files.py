"""Reading and writing files so that a failure is explained and loses nothing."""

import errno
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.text import clean

_NEXT_STEPS = {
    errno.ENOENT: "Check the name, or whether it has moved.",
    errno.ENOSPC: "Free some disk space and try again.",
    errno.EDQUOT: "Free some disk space and try again.",
    errno.EFBIG: "Free some disk space, or choose another disk.",
    errno.EACCES: "Check its permissions, or choose another folder.",
    errno.EPERM: "Check its permissions, or choose another folder.",
    errno.EROFS: "Choose a folder that can be written to.",
    errno.EISDIR: "Name a file, not a folder.",
}
_DRAFT = re.compile(r"\.[0-9a-f]{12}\.tmp")
_STALE_SECONDS, _SECONDS_BETWEEN_SWEEPS = 3600, 60
_RENAME_PAUSES = (0.01, 0.05, 0.1, 0.2, 0.4, 0.8)
_swept: dict[Path, float] = {}


def explanation(action: str, path: Path | str, error: OSError) -> InputError:
    cause = (error.strerror or str(error)).lower()
    next_step = _NEXT_STEPS.get(error.errno or 0, "Check the disk and the path, and try again.")
    return InputError(f"Cannot {action} {path}: {cause}.", next_step)


@contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    """Turn a failure of the file system into a plain message."""
    try:
        yield
    except OSError as error:
        raise explanation(action, path, error) from error


def read_bytes(path: Path) -> bytes:
    with explained("read", path):
        return path.read_bytes()


def read_text(path: Path) -> str:
    """The file's text with LF line ends, whatever git has done to them. Empty if absent."""
    return clean(read_bytes(path).decode("utf-8-sig", "replace")) if path.exists() else ""


def rename(path: Path, target: Path) -> Path:
    """Replace `target`. On Windows a virus scanner or OneDrive may refuse that for a moment."""
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            return path.replace(target)
        time.sleep(pause)
    return path.replace(target)


def draft_beside(path: Path) -> Path:
    """A hidden name to write under. Drafts that a crash left in that folder are cleared away."""
    now = time.time()
    if now > _swept.get(path.parent, 0) + _SECONDS_BETWEEN_SWEEPS:
        _swept[path.parent] = now
        with suppress(OSError), os.scandir(path.parent) as entries:
            for entry in (entry for entry in entries if _DRAFT.fullmatch(entry.name)):
                with suppress(OSError):
                    if entry.stat(follow_symlinks=False).st_mtime < now - _STALE_SECONDS:
                        _remove(entry)
    return path.with_name(f".{os.urandom(6).hex()}.tmp")


def _remove(entry: os.DirEntry[str]) -> None:
    import shutil

    (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)


def folder_gone(folder: Path) -> InputError:
    return InputError(
        f"The folder {folder} has been moved, renamed or deleted.",
        "Put it back, or open it again from where it is now.",
    )


def renamed(folder: Path, was: os.stat_result) -> Path | None:
    """Where a missing folder is now, if it or one above it has only been given another name."""
    gone = [each for each in (folder, *folder.parents) if not each.exists()]
    with suppress(OSError):
        for other in gone[-1].parent.iterdir() if gone and was.st_ino else ():
            with suppress(OSError):
                if os.path.samestat((found := other / folder.relative_to(gone[-1])).stat(), was):
                    return found.resolve()
    return None


def write_atomic(path: Path, content: str | bytes) -> None:
    """Write beside the target and rename, so that the file is always wholly old or wholly new."""
    draft = draft_beside(path)
    with explained("save", path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):
                draft.chmod(path.stat().st_mode)
            rename(draft, path)
        finally:
            with suppress(OSError):
                draft.unlink()


def inside(folder: Path, relative: str) -> Path:
    """`folder/relative`, refused if the name or a link on the way leads out of the folder."""
    path = folder / relative
    if "\0" in relative or not Path(os.path.realpath(path)).is_relative_to(
        os.path.realpath(folder)
    ):
        raise InputError(
            f"{relative} points outside {folder}.",
            "Put the file itself in that folder, and name it from there.",
        )
    return path


def unused_path(path: Path) -> Path:
    """`path`, or the first of `name-2`, `name-3`… that does not exist."""
    others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(other for other in others if not other.exists()) if path.exists() else path
