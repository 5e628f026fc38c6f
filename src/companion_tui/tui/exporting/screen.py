"""Choosing what to export, how, and where."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from textual import on
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button, Input, OptionList, Static

from companion_tui.base.errors import InputError
from companion_tui.base.files import unused_path
from companion_tui.base.paths import typed_path
from companion_tui.base.text import one_line, slug
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.export.formats import FORMATS, Format
from companion_tui.export.publication import Publication
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.dialogs.dialog import Dialog, buttons
from companion_tui.tui.label.screen import open_label
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.workers import flow


def open_export(app: BaseApp, encounter: Encounter) -> None:
    if encounter.transcript.turns:
        app.push_screen(ExportDialog(encounter))
    else:
        app.tell("There is nothing to export yet. Ask a question first.")


class ExportDialog(Dialog[Path]):
    AUTO_FOCUS = "#format"
    BINDINGS = [
        Binding("space", "choose_turn", id="export.turn", tooltip="Include this turn or not")
    ]
    DEFAULT_CSS = """
    ExportDialog {
        & > #frame { width: 78; }
        #turns, #turns:focus { max-height: 5; }
        .gap { margin-top: 1; }
    }
    """

    def __init__(self, encounter: Encounter) -> None:
        super().__init__("Export", "tab to move · enter to export · esc to cancel")
        self._encounter = encounter
        turns = (
            encounter.transcript.turns if encounter.transcript.for_review else encounter.thread()
        )
        self._chosen = {turn.number for turn in turns}

    def _row(self, turn: Turn) -> Content:
        sign = "●" if turn.number in self._chosen else "○"
        speaker = plain(f"{one_line(turn.speaker)}, {turn.anchor}", MUTED)
        return joined(f"{sign} {one_line(turn.question, 38)}", speaker)

    @on(OptionList.OptionSelected, "#turns")
    def action_choose_turn(self) -> None:
        listing = self.query_one("#turns", OptionList)
        if listing.has_focus and (place := listing.highlighted) is not None:
            turn = self._encounter.transcript.turns[place]
            self._chosen ^= {turn.number}
            listing.replace_option_prompt_at_index(place, self._row(turn))

    def body(self) -> Iterable[Widget]:
        transcript = self._encounter.transcript
        yield OptionList(*(plain(each.label) for each in FORMATS.values()), id="format")
        yield Static(plain("Turns (space to include or leave out)", MUTED), classes="gap")
        yield OptionList(*map(self._row, transcript.turns), id="turns")
        yield Static(plain(f"File, in {Path.cwd()}", MUTED), classes="gap")
        anchor = transcript.turns[0].anchor if transcript.turns else transcript.persona.anchor
        name = slug(transcript.title or f"{transcript.persona.name} {anchor}")
        yield Input(str(unused_path(Path(f"{name}.html"))), select_on_focus=False)
        yield buttons(export="Export", label="Wall label…", cancel="Cancel")

    @property
    def _format(self) -> Format:
        return list(FORMATS.values())[self.query_one("#format", OptionList).highlighted or 0]

    @on(OptionList.OptionHighlighted, "#format")
    def _follow_format(self) -> None:
        field = self.query_one(Input)
        if (path := Path(field.value)).name:
            field.value = str(path.with_suffix(self._format.suffix))

    @on(Button.Pressed, "#label")
    def _make_a_label(self) -> None:
        self.dismiss(None)
        open_label(self.app, self._encounter)

    @on(OptionList.OptionSelected, "#format")
    @on(Input.Submitted)
    @on(Button.Pressed, "#export")
    def _submitted(self) -> None:
        self._export()

    @flow
    async def _export(self) -> None:
        name = self.query_one(Input).value.strip()
        if not self._chosen or not name:
            raise InputError("Nothing has been exported.", "Choose a turn and name a file.")
        path = typed_path(name).absolute()
        turns = [turn for turn in self._encounter.transcript.turns if turn.number in self._chosen]
        publication = Publication(self._encounter, turns)
        doubts = [
            ("Include private documents?", publication.privacy_warning(), "Include them"),
            ("Replace the file?", f"{path} already exists." if path.exists() else "", "Replace"),
        ]
        for heading, text, yes in doubts:
            if text and not await self.app.push_screen_wait(ConfirmDialog(heading, text, yes)):
                return
        await asyncio.to_thread(self._format.save, publication, path)
        self.app.tell(f"Wrote {path}")
        self.dismiss(path)
