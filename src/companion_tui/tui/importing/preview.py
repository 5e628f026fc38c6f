"""What was found in the files, to be put right before any of it is kept."""

from collections.abc import Awaitable, Callable

from textual import events
from textual.binding import Binding
from textual.content import Content

from companion_tui.base.text import count
from companion_tui.persona.editing.draft import Draft
from companion_tui.persona.importing.groups import PAIRED
from companion_tui.persona.importing.plan import ImportPlan
from companion_tui.persona.profile import Profile
from companion_tui.tui.catalog.browser import BROWSER_KEYS, DocumentBrowser
from companion_tui.tui.catalog.view import EDITING_KEYS, CatalogView
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.keys import key_for
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.text import plain, tagged
from companion_tui.tui.workers import flow


class PreviewScreen(CompanionScreen):
    AUTO_FOCUS = "Rows"
    HELP = """
    These are the documents that were found. Nothing has been kept yet.
    Rows marked ! need a look, now or later in the catalog. An undated document is safe:
    it is withheld until you date it.
    """
    BINDINGS = [
        *BROWSER_KEYS,
        *EDITING_KEYS,
        Binding(
            "i,ctrl+s", "keep", "import", id="preview.import", tooltip="Import these documents"
        ),
    ]

    def __init__(
        self,
        profile: Profile,
        plan: ImportPlan,
        keep: Callable[[ImportPlan, list[str]], Awaitable[None]],
    ) -> None:
        self.draft = Draft(profile, plan)
        super().__init__()
        self.browser = DocumentBrowser(self.draft, "Preview", self._status, order="file")
        self.body = CatalogView(
            self.browser, lambda: f"{key_for(self, 'preview.import')} to import"
        )
        self._plan, self._keep = plan, keep
        self._is_keeping = False

    def on_mount(self) -> None:
        unread = sum(outcome.status in ("failed", "skipped") for outcome in self._plan.left_out)
        paired = sum(q.startswith(PAIRED) for d in self.draft.catalog.documents for q in d.queries)
        remarks = [
            "Stopped early." * self._plan.cancelled,
            f"{count(unread, 'file')} not read; you will see why." * bool(unread),
            f"{count(paired, 'letter')} paired with pictures by likeness." * bool(paired),
            f"Look it over; {key_for(self, 'preview.import')} imports it.",
        ]
        self.browser.say(" ".join(filter(None, remarks)))

    def _status(self) -> Content:
        key = key_for(self, "preview.import")
        return tagged(plain(f" {key}  Import ", "bold reverse $primary"), keep=True)

    def on_click(self, event: events.Click) -> None:
        if event.style.meta.get("keep"):
            self.action_keep()

    async def may_leave(self) -> bool:
        text = "Nothing has been imported, and your corrections here will be lost."
        dialog = ConfirmDialog("Leave the preview?", text, "Leave", "Stay")
        return not self.draft.done or bool(await self.app.push_screen_wait(dialog))

    @flow
    async def action_keep(self) -> None:
        if not self._is_keeping:
            self._is_keeping = True
            try:
                await self.browser.wait_for_changes()
                await self._keep(self.draft.plan(), self.draft.profile.aliases)
            finally:
                self._is_keeping = False
