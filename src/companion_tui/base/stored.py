"""A record kept in a TOML file: versioned, saved atomically, and never over another's change."""

import os
import tomllib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Generic

import msgspec

from companion_tui.base import toml_text
from companion_tui.base.cache import CacheEntry
from companion_tui.base.errors import ConflictError, InputError
from companion_tui.base.files import folder_gone, read_bytes, write_atomic
from companion_tui.base.home import cache_dir, data_dir
from companion_tui.base.records import R, Table, from_table, to_table
from companion_tui.base.text import digest
from companion_tui.version import __version__

FORMAT = 1
_MEND = "Mend it in a text editor, or restore an earlier copy. It has not been changed."
WORTH_CACHING = 50_000  # bytes
_LOCK_SECONDS = 10


def parse(kind: type[R], content: bytes, path: Path) -> R:
    """Read a record from the bytes of a file, or say what is wrong with it and where."""
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
        version = table.get("format")
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"{path} was saved by a newer Companion (format {version}).",
                "Upgrade Companion to open it. It has not been changed.",
            )
        return from_table(kind, table)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path} is not UTF-8 text (line {line}).", _MEND) from error
    except tomllib.TOMLDecodeError as error:
        last_line = content.count(b"\n") + 1
        cause = str(error).replace("at end of document", f"at the end, line {last_line}")
        raise InputError(f"{path} is damaged: {cause}.", _MEND) from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        what = kind.__name__.lower()
        cause = str(error).replace("`$.", "`")
        raise InputError(f"{path} is not a usable {what} file: {cause}.", _MEND) from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other Companion processes from saving `path` meanwhile. Raises after a long wait."""
    from filelock import FileLock, Timeout

    name = digest(str(path.resolve()))[:24]
    with ExitStack() as stack:
        # Folders that cannot be written must not stand between a person and saving their work.
        for folder in (cache_dir(), data_dir()):
            try:
                stack.enter_context(FileLock(folder / "locks" / name, timeout=_LOCK_SECONDS))
                break
            except Timeout as error:
                raise InputError(
                    f"Another Companion has been saving {path} for {_LOCK_SECONDS} seconds.",
                    "Wait for it, or close it, and try again. The file has not been changed.",
                ) from error
            except OSError:
                continue
        yield


def rewritten(
    old: bytes | None, table: Table, read: Callable[[bytes], Table]
) -> tuple[bytes, bool]:
    """`table` as TOML that keeps the comments of `old`, and whether it is in our own layout."""
    if old is not None and toml_text.render(before := read(old)).encode() != old:
        if before == table:
            return old, False
        # If the amended text does not read back right, exact content beats comments.
        with suppress(InputError, ValueError, TypeError):
            amended = toml_text.amend(old.decode("utf-8-sig"), before, table).encode()
            if read(amended) == table:
                return amended, False
    return toml_text.render(table).encode("utf-8", "replace"), True


class StoredFile(Generic[R]):
    """Remembers the bytes it last saw, so that `save` can tell when someone else has written."""

    def __init__(self, kind: type[R], path: Path) -> None:
        self.kind = kind
        self.move_to(path)
        self._seen: bytes | None = None
        self._in_our_layout = False

    def move_to(self, path: Path) -> None:
        """The file is at `path`, or will be. A folder that is there now is never made anew."""
        self.path = path
        self._folder = next(filter(os.path.isdir, path.parents), path.parent)

    def read(self) -> bytes:
        self._seen, self._in_our_layout = read_bytes(self.path), False
        return self._seen

    def load(self, parser: Callable[[type[R], bytes, Path], R] = parse) -> R:
        content = read_bytes(self.path)
        record = parser(self.kind, content, self.path)
        self._seen, self._in_our_layout = content, False  # a damaged file is never ours to replace
        return record

    def changed_on_disk(self) -> bool:
        return self.path.exists() and read_bytes(self.path) != self._seen

    def save(self, record: R, take_up: Callable[[], bool] = lambda: False) -> None:
        """Raises `ConflictError` if the file is not as this object last read or wrote it.

        Under the lock, `take_up` may first bring the other's changes into `record`.
        """
        with locked(self.path):
            if not os.path.isdir(self._folder):  # noqa: PTH112 - is_dir may raise
                raise folder_gone(self._folder)
            if self.changed_on_disk() and not take_up():
                raise ConflictError(
                    f"{self.path} was changed by another window or program.",
                    "Open it again to see that change. It has not been overwritten.",
                )
            content, in_our_layout = self._content(record)
            if content != self._seen or not self.path.exists():
                write_atomic(self.path, content)
        self._seen, self._in_our_layout = content, in_our_layout
        self._folder = self.path.parent

    def _content(self, record: R) -> tuple[bytes, bool]:
        return rewritten(None if self._in_our_layout else self._seen, to_table(record), self._table)

    def _table(self, content: bytes) -> Table:
        return to_table(parse(self.kind, content, self.path))


def parse_cached(kind: type[R], content: bytes, path: Path) -> R:
    """As `parse`, but the result for a large file is cached, since TOML is slow to read."""
    if len(content) < WORTH_CACHING:
        return parse(kind, content, path)
    entry = CacheEntry("parsed", str(path), made_from=__version__.encode() + content)
    decoder = msgspec.msgpack.Decoder(kind, dec_hook=from_text)
    with suppress(ValueError, msgspec.MsgspecError):
        if packed := entry.read():
            return decoder.decode(packed)
    record = parse(kind, content, path)
    with suppress(ValueError, OverflowError, msgspec.MsgspecError):
        packed = msgspec.msgpack.encode(record, enc_hook=str)
        if decoder.decode(packed) == record:  # a TOML date under an unknown key would not be
            entry.write(packed)
    return record


def from_text(kind: Any, text: str) -> Any:
    return kind.from_text(text)
