"""File names that Windows, macOS and Linux all accept."""

import re
from pathlib import PurePosixPath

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
