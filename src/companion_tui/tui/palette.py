"""The command palette: everything that can be done from here, with its key."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.keys import applies, offers
from companion_tui.tui.places import PLACES
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.row_list import spread
from companion_tui.tui.widgets.text import MUTED, plain

_Entry = tuple[str, str, Callable[[], Any]]
_WIDTH = 68
_MOVEMENT_KEYS = ("←", "→", "↑", "↓", "page", "home", "end", "enter", "space")


class Commands(Provider):
    def _entries(self) -> Iterator[_Entry]:
        app, screen = self.app, self.screen
        assert isinstance(app, BaseApp)
        in_reach = (self.focused or screen).ancestors_with_self
        nodes, places = in_reach, []
        if isinstance(screen, CompanionScreen):
            nodes = [screen, *in_reach, *screen.palette_widgets()]
            places = [p for p in PLACES.values() if screen.subject()[0] or not p.needs_persona]
        yield from ((p.title, p.help, partial(app.action_go, p.name)) for p in places)
        for offer in offers(nodes):
            is_movement = offer.keys.removeprefix("shift+").startswith(_MOVEMENT_KEYS)
            if applies(offer) and not is_movement and offer.action != "command_palette":
                aside = offer.keys * (offer.node in in_reach) or offer.help
                yield offer.title, aside, partial(app.run_action, offer.action, offer.node)

    def _distinct(self) -> list[_Entry]:
        by_title: dict[str, _Entry] = {}
        for entry in self._entries():
            by_title.setdefault(entry[0], entry)
        return list(by_title.values())

    @staticmethod
    def _display(title: str, aside: str) -> Content:
        return spread(plain(title, "not bold"), plain(aside, f"not bold {MUTED}"), _WIDTH)

    async def discover(self) -> Hits:
        for title, aside, run in self._distinct():
            yield DiscoveryHit(self._display(title, aside), run, text=title)

    async def search(self, query: str) -> Hits:
        words = query.casefold().split()
        for title, aside, run in self._distinct():
            name = title.casefold()
            if all(word in f"{name} {aside.casefold()}" for word in words):
                score = sum(word in name for word in words) + name.startswith(query.casefold())
                yield Hit(score + 1 / len(name), self._display(title, aside), run, text=title)
