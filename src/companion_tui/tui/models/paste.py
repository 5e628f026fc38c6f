"""Carrying a prompt to a chat site, and its reply back."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from textual import events, on
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Button, Static, TextArea

from companion_tui.base.files import unused_path, write_atomic
from companion_tui.base.paths import typed_path
from companion_tui.base.text import clean, count, for_display
from companion_tui.providers.model import Model
from companion_tui.providers.paste import Exchange, PasteModel
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.dialog import Dialog, buttons
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.widgets.text import MUTED, plain
from companion_tui.tui.workers import flow


class _ReplyBox(TextArea):
    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self.replace(
            for_display(clean(event.text)), *self.selection, maintain_selection_offset=False
        )


class PasteDialog(Dialog[str]):
    AUTO_FOCUS = "#copy"
    BINDINGS = [Binding("ctrl+s", "use", "use the reply", id="paste.use", tooltip="Use the reply")]
    DEFAULT_CSS = """
    PasteDialog > #frame { width: 78; }
    PasteDialog #prompt { align-horizontal: left; margin: 1 0 0 1; }
    PasteDialog #done { margin: 0 0 1 3; }
    PasteDialog TextArea { height: 25vh; margin-top: 1; background: $panel; padding: 0 1; }
    """

    def __init__(self, prompt: str, note: str = "") -> None:
        super().__init__("Ask a chat site", "ctrl+s to use the reply · esc to give up")
        self._prompt, self._note = prompt, note

    def body(self) -> Iterable[Widget]:
        size = count(len(self._prompt.split()), "word")
        if self._note:
            yield Static(plain(self._note, "$warning"))
        yield Static(plain(f"1. Give the prompt ({size}) to a new chat, with web search off."))
        row = buttons(copy="Copy the prompt", save="Save it to a file")
        row.id = "prompt"
        yield row
        yield Static(id="done")
        yield Static(plain("2. Paste the whole reply here. It will be checked like any other."))
        yield _ReplyBox(
            compact=True, highlight_cursor_line=False, placeholder="The chat site's reply"
        )
        yield buttons(use="Use this reply", cancel="Give up")

    def _done(self, text: str) -> None:
        self.query_one("#done", Static).update(plain(text, MUTED))
        self.query_one(_ReplyBox).focus()

    @on(Button.Pressed, "#copy")
    def _copy(self) -> None:
        self.app.copy_to_clipboard(self._prompt)
        self._done("Copied. If your terminal does not allow that, save it instead.")

    def on_paste(self, event: events.Paste) -> None:
        """A paste is meant for the box, whichever button has the focus."""
        self.query_one(_ReplyBox).focus().post_message(events.Paste(event.text))

    @on(Button.Pressed, "#save")
    def _save_pressed(self) -> None:
        self._save()

    @flow
    async def _save(self) -> None:
        suggested = str(unused_path(Path.cwd() / "prompt.txt"))
        hint = "The file will hold the documents, so delete it when you are done."
        if typed := await self.app.push_screen_wait(LineDialog("Save the prompt", suggested, hint)):
            path = unused_path(typed_path(typed))
            write_atomic(path, self._prompt)
            self._done(f"Saved as {path}")

    @on(Button.Pressed, "#use")
    def action_use(self) -> None:
        if (reply := self.query_one(_ReplyBox).text).strip():
            self.dismiss(reply)
        else:
            self._done("There is no reply in the box yet.")


def paste_exchange(app: BaseApp, model: PasteModel) -> Exchange:
    one_at_a_time = asyncio.Lock()  # a comparison asks several questions at once

    async def exchange(prompt: str) -> str | None:
        async with one_at_a_time:
            reply: asyncio.Queue[str | None] = asyncio.Queue()
            dialog = PasteDialog(prompt, model.note)
            app.push_screen(dialog, reply.put_nowait)
            try:
                return await reply.get()
            except asyncio.CancelledError:
                if app.is_running and dialog.is_active:
                    dialog.dismiss(None)
                raise

    return exchange


def attach_dialog(app: BaseApp, model: Model) -> None:
    """Have a copy-and-paste model ask through the app. Other models are left alone."""
    if isinstance(model, PasteModel):
        model.exchange = paste_exchange(app, model)
