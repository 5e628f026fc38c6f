"""A record kept in a TOML file: versioned, saved atomically, and never over another's change."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Generic

import msgspec

from companion_tui.base import toml_text
from companion_tui.base.cache import CacheEntry
from companion_tui.base.errors import ConflictError, InputError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.home import cache_dir
from companion_tui.base.records import R, Table, from_table, to_table
from companion_tui.base.text import digest
from companion_tui.version import __version__

FORMAT = 1
_MEND = "Mend it in a text editor, or restore an earlier copy. It has not been changed."
_WORTH_CACHING = 50_000  # bytes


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
    """Keep other Companion processes from saving `path` meanwhile."""
    from filelock import FileLock

    with ExitStack() as stack:
        # A cache that cannot be written must not stand between a person and saving their work.
        with suppress(OSError):
            name = digest(str(path.resolve()))[:24]
            stack.enter_context(FileLock(cache_dir() / "locks" / name, timeout=10))
        yield


class StoredFile(Generic[R]):
    """Remembers the bytes it last saw, so that `save` can tell when someone else has written."""

    def __init__(self, kind: type[R], path: Path) -> None:
        self.kind = kind
        self.path = path
        self._seen: bytes | None = None
        self._in_our_layout = False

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

    def save(self, record: R) -> None:
        """Raises `ConflictError` if the file is not as this object last read or wrote it."""
        content, in_our_layout = self._content(to_table(record))
        with locked(self.path):
            if self.changed_on_disk():
                raise ConflictError(
                    f"{self.path} was changed by another window or program.",
                    "Open it again to see that change. It has not been overwritten.",
                )
            if content != self._seen or not self.path.exists():
                write_atomic(self.path, content)
        self._seen, self._in_our_layout = content, in_our_layout

    def _content(self, table: Table) -> tuple[bytes, bool]:
        if self._seen is not None and not self._in_our_layout:
            before = self._table(self._seen)
            if toml_text.render(before).encode() != self._seen:
                if before == table:
                    return self._seen, False
                # If the amended file does not read back right, exact content beats comments.
                with suppress(InputError, ValueError, TypeError):
                    text = self._seen.decode("utf-8-sig")
                    amended = toml_text.amend(text, before, table).encode()
                    if self._table(amended) == table:
                        return amended, False
        return toml_text.render(table).encode("utf-8", "replace"), True

    def _table(self, content: bytes) -> Table:
        return to_table(parse(self.kind, content, self.path))


def parse_cached(kind: type[R], content: bytes, path: Path) -> R:
    """As `parse`, but the result for a large file is cached, since TOML is slow to read."""
    if len(content) < _WORTH_CACHING:
        return parse(kind, content, path)
    entry = CacheEntry("parsed", str(path), made_from=__version__.encode() + content)
    decoder = msgspec.msgpack.Decoder(kind, dec_hook=_from_text)
    with suppress(ValueError, msgspec.MsgspecError):
        if packed := entry.read():
            return decoder.decode(packed)
    record = parse(kind, content, path)
    with suppress(ValueError, OverflowError, msgspec.MsgspecError):
        packed = msgspec.msgpack.encode(record, enc_hook=str)
        if decoder.decode(packed) == record:  # a TOML date under an unknown key would not be
            entry.write(packed)
    return record


def _from_text(kind: Any, text: str) -> Any:
    return kind.from_text(text)
