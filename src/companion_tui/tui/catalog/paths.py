"""Paths as people type, paste or drop them into a terminal."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from companion_tui.tui.dialogs.line import LineDialog

if TYPE_CHECKING:
    from companion_tui.tui.app import CompanionApp


def typed_path(text: str) -> Path:
    """A dropped file may come in quotation marks, with its spaces escaped, or as an address."""
    text = text.strip().replace("\0", "")
    bare = text[1:-1] if text[:1] in ("'", '"') and text[-1] == text[0] else text
    readings = [text, bare, re.sub(r"\\(.)", r"\1", bare), unquote(bare.removeprefix("file://"))]
    paths = [os.path.expanduser(reading) for reading in readings]  # noqa: PTH111 (it never raises)
    return Path(next(filter(os.path.exists, paths), paths[1]))


def shortened(path: Path) -> str:
    home = Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)


async def ask_path(app: "CompanionApp", heading: str, usual: str | Path, hint: str) -> Path | None:
    typed = await app.push_screen_wait(LineDialog(heading, shortened(Path(usual)), hint))
    return typed_path(typed).absolute() if typed else None
