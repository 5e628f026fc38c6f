"""Large TOML files are slow to parse, so the result is kept."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from companion_tui.base.cache import CacheEntry
from companion_tui.base.records import R
from companion_tui.base.stored import parse
from companion_tui.version import __version__

_WORTH_CACHING = 50_000  # bytes


def parse_cached(kind: type[R], content: bytes, path: Path) -> R:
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
