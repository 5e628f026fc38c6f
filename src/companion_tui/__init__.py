"""Companion: converse with a persona that is given only what was written by a date.

The names in `__all__` are the public API. Every other module may change.
"""

from typing import TYPE_CHECKING

from companion_tui.base.errors import CompanionError
from companion_tui.version import __version__

if TYPE_CHECKING:
    from companion_tui.api import Conversation, check

__all__ = ["CompanionError", "Conversation", "__version__", "check"]


def __getattr__(name: str) -> object:
    """The API loads on first use, so that commands start quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from companion_tui import api

    return getattr(api, name)
