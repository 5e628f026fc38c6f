"""Copies originals into a persona, unchanged, under names that every system accepts."""

import re
from itertools import count
from pathlib import PurePosixPath

from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.persona.persona import Persona

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]')
_RESERVED = re.compile(r"(?i)(?:con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]) *(?:\.|$)")
_LONGEST = 100  # bytes, which leaves room within Windows' limit on a whole path


def is_portable(name: str) -> bool:
    """Whether every system would take this as the name of one ordinary file."""
    return (
        bool(name)
        and name[-1] not in ". "
        and not (_FORBIDDEN.search(name) or _RESERVED.match(name))
    )


def safe_name(name: str) -> str:
    path = PurePosixPath(_FORBIDDEN.sub("_", name).strip(". ") or "file")
    stem, suffix = (path.stem, path.suffix) if len(path.suffix) < 10 else (path.name, "")
    stem = stem.encode()[:_LONGEST].decode(errors="ignore").rstrip(". ")
    return ("_" if _RESERVED.match(stem) else "") + stem + suffix


class Store:
    """One folder of a persona. Names that differ only in case count as the same name."""

    def __init__(self, persona: Persona, folder: str) -> None:
        self._persona, self._folder = persona, folder
        self._taken = {
            path.name.casefold(): path.name
            for root in filter(None, (persona.bundled, persona.folder))
            for path in (root / folder).glob("*")
        }

    def keep(self, name: str, content: bytes) -> str:
        """Its path in the persona. A copy left by an interrupted import is used again."""
        wanted = PurePosixPath(safe_name(name))
        for number in count(1):
            name = wanted.name if number == 1 else f"{wanted.stem}-{number}{wanted.suffix}"
            relative = f"{self._folder}/{self._taken.get(name.casefold(), name)}"
            path = self._persona.path_to_read(relative)
            if not path.exists():
                write_atomic(self._persona.path_to_write(relative), content)
                self._taken[name.casefold()] = name
                break
            if path.is_file() and read_bytes(path) == content:
                break
        return relative
