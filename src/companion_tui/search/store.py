"""What has been worked out about each of a persona's documents, kept in one cache file."""

import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import msgspec

from companion_tui.base.cache import CacheEntry


class Store:
    """Bytes by a hash of what they were made from, so that no entry can be out of date.

    The file is replaced whole. Of two processes that save at once, one may have to work again.
    """

    def __init__(self, name: str, version: str) -> None:
        self._file = CacheEntry("index", name, version.encode())
        self._lock = threading.Lock()
        self._stamp: object = None
        self.entries: dict[bytes, bytes] = {}

    def lacking(self, keys: Sequence[bytes]) -> list[int]:
        """The places of the keys that neither this process nor any other has an entry for."""
        if not all(map(self.entries.__contains__, keys)):
            with self._lock:
                self._take_up()
        return [place for place, key in enumerate(keys) if key not in self.entries]

    def save(self, in_use: Callable[[], Collection[bytes]]) -> None:
        """Write the entries that are still `in_use`, with any that others have written."""
        with self._lock:
            self._take_up()
            kept = {key: self.entries[key] for key in in_use() if key in self.entries}
            self._file.write(msgspec.msgpack.encode(kept))

    def _take_up(self) -> None:
        with suppress(OSError):
            status = self._file.path.stat()
            if (stamp := (status.st_mtime_ns, status.st_size, status.st_ino)) != self._stamp:
                self._stamp = stamp
                if content := self._file.read():
                    self.entries.update(msgspec.msgpack.decode(content, type=dict[bytes, bytes]))
