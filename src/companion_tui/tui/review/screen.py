"""The review desk's screen, and its keys."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path

from textual.binding import Binding

from companion_tui.base.errors import InputError
from companion_tui.base.paths import typed_path
from companion_tui.base.text import one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.flagging import curator_name
from companion_tui.persona.persona import Persona
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.dialogs.form import Field, FormDialog
from companion_tui.tui.encounter.view import VIEW_COMMANDS, VIEW_KEYS
from companion_tui.tui.review import start
from companion_tui.tui.review.desk import Desk
from companion_tui.tui.screen import CompanionScreen, forwarded
from companion_tui.tui.workers import beside, flow

_desk = partial(forwarded, "body")
_KEYS = (
    ("accept", "a", _desk("decide('accepted')"), "accept", "Accept this answer"),
    ("reject", "r", _desk("decide('rejected')"), "reject", "Reject this answer"),
    ("note", "w", _desk("note"), "note", "Write a note, or a better answer"),
    ("search", "slash", _desk("search"), "search", "Search the papers"),
    ("undo", "z", _desk("undo"), "undo", "Take back your last decision or note"),
    ("next", "full_stop", _desk("step(1)"), "next", "Next answer, without deciding"),
    ("previous", "comma", _desk("step(-1)"), "", "Previous answer"),
    ("list", "l", _desk("list"), "list", "Go to the list of answers"),
    ("page", "h", "hand_back", "hand back", "Write the page to hand back"),
    ("gold", "g", _desk("leave_out"), "", "Leave this question out of the gold set, or not"),
)


def open_place(app: BaseApp, persona: Persona | None, anchor: Anchor | None) -> None:
    beside(app, lambda: start.choose_work(app, persona, anchor))


class ReviewScreen(CompanionScreen):
    HELP = """
    Accept or reject each answer; the next comes by itself, most doubtful first. The machine's
    verdicts are guesses, and go on arriving while you work. Every key is saved.

    Your decisions also join this persona's gold set, against which later answers can be checked.
    """
    AUTO_FOCUS = ""
    KEYS_LEAD = True
    BINDINGS = [
        *(
            Binding(
                key, action, label, bool(label), priority=True, id=f"review.{name}", tooltip=tip
            )
            for name, key, action, label, tip in _KEYS
        ),
        *(replace(binding, show=False) for binding in VIEW_KEYS),
        Binding("escape", "back", "back", False, id="screen.back", tooltip="Go back"),
    ]
    PALETTE = VIEW_COMMANDS
    body: Desk

    def __init__(self, encounter: Encounter) -> None:
        super().__init__()
        self.encounter = encounter
        self.body = Desk(encounter)
        self.panes = self.body.panes

    def subject(self) -> tuple[Persona, Anchor]:
        return self.body.persona, self.body.turn.as_anchor()

    def on_models_arrived(self) -> None:
        self.body.weigh_the_rest()

    async def action_hand_back(self) -> None:
        transcript = self.encounter.transcript
        usual = (self.encounter.path or Path("review")).absolute().with_suffix(".html")

        def accept(typed: dict[str, str]) -> Path:
            if not typed["file"].strip():
                raise InputError("The page needs a file name.")
            self.body.sign_as(one_line(typed["name"]))
            transcript.title, transcript.notes = one_line(typed["title"]), typed["summary"].strip()
            return typed_path(typed["file"]).absolute()

        fields = [
            Field("name", "Your name", curator_name(), "It goes on all your decisions here."),
            Field("title", "Title", transcript.title),
            Field("summary", "Summary", transcript.notes, "Your own words, beneath the finding."),
            Field("file", "File", str(usual), "A web page, which prints well."),
        ]
        dialog = FormDialog("The page to hand back", fields, accept, verb="Write")
        await self.app.push_screen(dialog, self._write_page)

    @flow
    async def _write_page(self, path: Path | None) -> None:
        from companion_tui.export.formats import FORMATS
        from companion_tui.export.publication import Publication

        if path is None:
            return
        transcript = self.encounter.transcript
        self.panes.save()
        publication = await asyncio.to_thread(Publication, self.encounter, transcript.turns)
        doubts = [publication.privacy_warning(), f"{path} will be replaced." * path.exists()]
        if any(doubts):
            asking = ConfirmDialog("Write the page?", "\n\n".join(filter(None, doubts)), "Write")
            if not await self.app.push_screen_wait(asking):
                return
        await asyncio.to_thread(FORMATS["review"].save, publication, path)
        self.app.tell(f"Wrote {path}")
