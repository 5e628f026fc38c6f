"""The lines above the question box: warnings, failures and hints."""

from textual.widgets import Static

from companion_tui.tui.base_app import InApp
from companion_tui.tui.widgets.text import joined, plain


class Notices(InApp, Static):
    DEFAULT_CSS = "Notices { display: none; padding: 0 1; max-height: 60%; }"

    def __init__(self) -> None:
        super().__init__(id="notices")
        self._by_topic: dict[str, tuple[str, str]] = {}

    def is_showing(self, topic: str) -> bool:
        return topic in self._by_topic

    def show(self, topic: str, text: str, style: str = "$warning") -> None:
        """Keep one line for a topic, until it is given no text."""
        if text:
            self._by_topic[topic] = (text, style)
        elif not self._by_topic.pop(topic, None):
            return
        lines = joined(*(plain(*notice) for notice in self._by_topic.values()), between="\n")
        self.display = bool(lines)
        self.update(lines)
