"""Help for whatever has the focus. Its keys are read from the real bindings."""

from collections.abc import Iterable
from inspect import cleandoc

from textual.containers import HorizontalGroup
from textual.widget import Widget
from textual.widgets import Static

from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.keys import offers
from companion_tui.tui.widgets.text import plain


class HelpDialog(Dialog[None]):
    AUTO_FOCUS = "#frame"
    DEFAULT_CSS = """
    HelpDialog {
        & > #frame { width: 78; padding: 0 2 1 2; }
        .about { margin: 1 0; }
        .key { width: 23; padding-right: 2; text-align: right; color: $primary; text-style: bold; }
        .does { width: 1fr; }
    }
    """

    def __init__(self, focused: Widget) -> None:
        super().__init__("Help", "↑ ↓ to scroll · esc to close")
        self._nodes_in_view = focused.ancestors_with_self

    def body(self) -> Iterable[Widget]:
        rows: list[Widget] = []  # the keys of a widget with no help go under its holder's
        for node in self._nodes_in_view:
            about = "Everywhere. Tab moves between panels." if node is self.app else node.HELP
            if about:
                paragraphs = [" ".join(p.split("\n")) for p in cleandoc(about).split("\n\n")]
                yield Static(plain("\n".join(paragraphs)), classes="about")
            for offer in offers([node]):
                if offer.keys:
                    key = Static(plain(offer.keys), classes="key")
                    rows.append(HorizontalGroup(key, Static(plain(offer.title), classes="does")))
            if about:
                yield from rows
                rows = []
