"""Large TOML files are slow to parse, so the result is kept. The cache may vanish at any time."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from companion_tui.base.errors import InputError
from companion_tui.base.files import write_atomic
from companion_tui.base.home import cache_dir
from companion_tui.base.records import R
from companion_tui.base.stored import parse
from companion_tui.base.text import digest
from companion_tui.version import __version__

_WORTH_CACHING = 50_000  # bytes
_SEAL = hashlib.sha256().digest_size


def parse_cached(kind: type[R], content: bytes, path: Path) -> R:
    if len(content) < _WORTH_CACHING:
        return parse(kind, content, path)
    entry = cache_dir() / "parsed" / digest(str(path))[:24]
    decoder = msgspec.msgpack.Decoder(kind, dec_hook=_from_text)
    with suppress(OSError, ValueError, msgspec.MsgspecError):
        kept = entry.read_bytes()
        if kept[:_SEAL] == _seal(content, kept[_SEAL:]):
            return decoder.decode(kept[_SEAL:])
    record = parse(kind, content, path)
    with suppress(InputError, ValueError, OverflowError, msgspec.MsgspecError):
        packed = msgspec.msgpack.encode(record, enc_hook=str)
        if decoder.decode(packed) == record:  # a TOML date under an unknown key would not be
            write_atomic(entry, _seal(content, packed) + packed)
    return record


def _from_text(kind: Any, text: str) -> Any:
    return kind.from_text(text)


def _seal(content: bytes, packed: bytes) -> bytes:
    """Changes if the file does, if the entry is damaged, or if Companion is upgraded."""
    return hashlib.sha256(b"\0".join([__version__.encode(), content, packed])).digest()
