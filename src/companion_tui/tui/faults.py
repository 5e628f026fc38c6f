"""A fault of our own gets a plain message, and its details go to a file."""

import traceback
from contextlib import suppress

from companion_tui.base.errors import CompanionError
from companion_tui.base.files import write_atomic
from companion_tui.base.home import cache_dir
from companion_tui.base.text import one_line
from companion_tui.version import __version__


def record(error: BaseException) -> str:
    """Say where the details are. They leave out variables, which may hold a key or a letter."""
    path = cache_dir() / "last-fault.txt"
    details = f"Companion {__version__}\n{''.join(traceback.format_exception(error))}"
    with suppress(CompanionError):
        write_atomic(path, details.encode(errors="replace"))
        return f"If you report it, send {path}"
    return f"It was: {one_line(repr(error), 200)}"
