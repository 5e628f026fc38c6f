"""What the app asks of the desktop around it: a viewer for originals, and the clipboard."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path, PurePath

from companion_tui.base.errors import InputError
from companion_tui.base.files import explained
from companion_tui.base.home import cache_dir
from companion_tui.base.text import digest, slug

# A persona may come from a stranger, and "opening" a program would run it.
_VIEWABLE = {
    ".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp", ".webp", ".heic",
    ".docx", ".odt", ".rtf", ".epub", ".eml",
}  # fmt: skip
_CLIPBOARD_TOOLS = {"WAYLAND_DISPLAY": ["wl-copy"], "DISPLAY": ["xclip", "-selection", "clipboard"]}


def open_original(path: Path, name: str) -> None:
    """Show a copy, so that no viewer can change the original. Other kinds open as plain text."""
    suffix = PurePath(name).suffix.lower()
    file_name = (slug(PurePath(name).stem) or "original") + (
        suffix if suffix in _VIEWABLE else ".txt"
    )
    copy = cache_dir() / "viewing" / digest(str(path))[:12] / file_name
    with explained("open", path):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        if sys.platform == "win32":
            os.startfile(copy)
            return
        viewer = shutil.which("open" if sys.platform == "darwin" else "xdg-open")
        if not viewer:
            raise InputError("No viewer was found on this computer.", f"The original is {path}.")
        _start(viewer, copy)


def open_address(url: str) -> bool:
    """Open it in the browser. False where there is no desktop, or no way to ask it."""
    if sys.platform == "win32":
        os.startfile(url)
        return True
    has_desktop = sys.platform == "darwin" or any(map(os.environ.get, _CLIPBOARD_TOOLS))
    opener = shutil.which("open" if sys.platform == "darwin" else "xdg-open")
    if has_desktop and opener:
        _start(opener, url)
    return bool(has_desktop and opener)


def _start(program: str, argument: Path | str) -> None:
    quiet = subprocess.DEVNULL
    subprocess.Popen(
        [program, argument], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )


def copy_with_system_tool(text: str) -> None:
    """Some terminals, macOS Terminal among them, ignore a program's own request to copy."""
    tools = [tool for variable, tool in _CLIPBOARD_TOOLS.items() if os.environ.get(variable)]
    for tool in [["pbcopy"]] if sys.platform == "darwin" else tools:
        with suppress(OSError, subprocess.SubprocessError):
            quiet = subprocess.DEVNULL
            subprocess.run(
                tool, input=text.encode(), stdout=quiet, stderr=quiet, timeout=2, check=True
            )
            return
