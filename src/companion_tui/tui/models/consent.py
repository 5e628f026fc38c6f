"""Saying which documents will go to whom, before any of them does."""

from collections.abc import Iterable

from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Button, Static

from companion_tui.providers import consent
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.dialogs.dialog import buttons
from companion_tui.tui.widgets.text import plain


class ConsentDialog(ConfirmDialog):
    AUTO_FOCUS = "#cancel"  # the Enter that sent the question must not also agree
    DEFAULT_CSS = """
    ConsentDialog > #frame { width: 78; }
    ConsentDialog #documents { height: auto; max-height: 30vh; margin: 1 0; }
    ConsentDialog #cost { margin-top: 1; }
    """
    BINDINGS = [
        ("up", "scroll_documents(-1)"),
        ("down", "scroll_documents(1)"),
    ]

    def __init__(self, needed: consent.ConsentNeeded) -> None:
        super().__init__(f"Send to {needed.service}?", needed.full_summary)
        self._cost = needed.cost
        self._keys = "←→ to choose · ↑↓ to scroll · esc to keep it here"

    def body(self) -> Iterable[Widget]:
        first, *documents, last = self._text.splitlines()
        yield Static(plain(first, "bold"))
        yield VerticalScroll(Static(plain("\n".join(documents))), id="documents", can_focus=False)
        yield Static(plain(last))
        if self._cost:
            yield Static(plain(self._cost, "bold"), id="cost")
        yield buttons(yes="Send, and remember", cancel="Keep it here")

    def on_mount(self) -> None:
        self.query_one("#yes", Button).variant = "default"  # only the focused answer stands out

    def action_scroll_documents(self, rows: int) -> None:
        self.query_one("#documents").scroll_relative(y=rows, animate=False)


async def ask_consent(app: BaseApp, needed: consent.ConsentNeeded) -> bool:
    agreed = bool(await app.push_screen_wait(ConsentDialog(needed)))
    if agreed:
        consent.grant(needed)
    return agreed


async def review_consent(app: BaseApp) -> None:
    text = "You will be asked again before anything more is sent."
    while agreements := consent.agreements():
        choices = [(f"{each.words}, since {each.agreed_on}", each) for each in agreements]
        chosen = await app.push_screen_wait(ChoiceDialog("Withdraw consent", choices, text=text))
        if chosen is None:
            return
        consent.withdraw([chosen])
        app.tell(f"Withdrawn: {chosen.words}")
