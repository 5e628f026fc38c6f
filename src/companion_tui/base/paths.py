"""Paths as people type, paste or drop them into a terminal."""

import os
import re
from pathlib import Path
from urllib.parse import unquote


def typed_path(text: str) -> Path:
    """The path meant, whether it is quoted, has escaped spaces, or is a `file://` address.

    A reading that exists wins, the most literal first, so odd names can still be reached.
    """
    text = text.strip().replace("\0", "")
    bare = text[1:-1] if text[:1] in ("'", '"') and text[-1] == text[0] else text
    loose = text.strip("'\"")
    if bare.startswith("file://"):
        likeliest = unquote(re.sub(r"^file://(localhost)?(/(?=[A-Za-z]:))?", "", bare))
    else:  # on Windows a backslash parts folders
        likeliest = bare if os.name == "nt" else bare.replace("\\ ", " ")
    unescaped = re.sub(r"\\(.)", r"\1", bare)
    readings = [text, bare, unescaped, unquote(bare), loose, loose.replace("\\ ", " "), likeliest]
    paths = [os.path.expanduser(reading) for reading in readings]  # noqa: PTH111 (it never raises)
    return Path(next(filter(os.path.exists, paths), paths[-1]))


def shortened(path: Path) -> str:
    """The path with `~` for the home folder."""
    home = Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)
