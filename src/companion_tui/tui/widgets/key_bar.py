"""The bottom line: as many of the keys that apply as fit, and always the way to the rest."""

from textual import events
from textual.binding import ActiveBinding
from textual.content import Content
from textual.widget import Widget

from companion_tui.tui.keys import declared_bindings, key_name
from companion_tui.tui.widgets.text import MUTED, plain, tagged

_ALWAYS = ("picture", "menu", "help")
_GAP = "  "
_ROOM_FOR_WORDS = 108  # cells


class KeyBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; padding: 0 1; text-wrap: nowrap; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)

    def _in_declared_order(self) -> list[ActiveBinding]:
        """Textual lists a rebound key last, where it would be the first not to fit."""
        active = list(self.screen.active_bindings.values())
        nodes = list(dict.fromkeys(each.node for each in active))
        if getattr(self.screen, "KEYS_LEAD", False):
            nodes.sort(key=lambda node: node is not self.screen)
        ids = [(node, b.id) for node in nodes for b in declared_bindings(node)]
        places = {pair: place for place, pair in enumerate(ids)}
        return sorted(active, key=lambda each: places.get((each.node, each.binding.id), len(ids)))

    def render(self) -> Content:
        control = "ctrl+" if self.size.width >= _ROOM_FOR_WORDS else "^"
        entries: dict[str, Content] = {}
        for _, binding, enabled, _ in self._in_declared_order():
            if binding.show and enabled and binding.description:
                key = plain(key_name(binding.key).replace("ctrl+", control), "bold $primary")
                entry = key + plain(f" {binding.description}", MUTED)
                entries.setdefault(binding.description, tagged(entry, key=binding.key))
        right = Content(_GAP).join([entries.pop(name) for name in _ALWAYS if name in entries])
        left = Content()
        for entry in entries.values():
            if (left + entry + _GAP + right).cell_length <= self.size.width:
                left += entry + _GAP
        return left.pad_right(self.size.width - left.cell_length - right.cell_length) + right
