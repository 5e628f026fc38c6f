"""Bytes kept to save time. An entry that is missing, stale or damaged simply is not there."""

import hashlib
from contextlib import suppress
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.files import write_atomic
from companion_tui.base.home import cache_dir
from companion_tui.base.text import digest

_SEAL_SIZE = hashlib.sha256().digest_size


class CacheEntry:
    """One entry for each `key` in an `area`. It holds only while `made_from` stays the same."""

    def __init__(self, area: str, key: str, made_from: bytes = b"") -> None:
        self.path: Path = cache_dir() / area / digest(key)[:32]
        self._made_from = made_from

    def read(self) -> bytes | None:
        with suppress(OSError):
            kept = self.path.read_bytes()
            if kept[:_SEAL_SIZE] == self._seal(content := kept[_SEAL_SIZE:]):
                return content
        return None

    def write(self, content: bytes) -> None:
        with suppress(InputError):  # a cache that cannot be written only costs time
            write_atomic(self.path, self._seal(content) + content)

    def _seal(self, content: bytes) -> bytes:
        seal = hashlib.sha256(self._made_from)
        seal.update(content)
        return seal.digest()
