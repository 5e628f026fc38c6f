"""The voice that needs no model: it answers with the record's own sentences."""

from collections.abc import AsyncGenerator

from companion_tui.base.text import one_line
from companion_tui.providers.events import Ended, Event, Words
from companion_tui.providers.model import Model
from companion_tui.providers.request import Request


class ArchiveVoice(Model):
    name = "archive"
    generates = False

    async def _stream(self, request: Request) -> AsyncGenerator[Event, None]:
        quoted = [f"{p.document.label}:\n“{one_line(p.text)}”" for p in request.passages[:2]]
        yield Words("\n\n".join(quoted) or "The record does not say.")
        yield Ended("complete")
