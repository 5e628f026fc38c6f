"""Reading and writing files so that a failure is explained and loses nothing."""

import errno
import os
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


def write_atomic(path: Path, content: str | bytes) -> None:
    """Write beside the target and rename, so that the file is always wholly old or wholly new."""
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    with explained("save", path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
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
