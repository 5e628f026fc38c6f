"""One question and its reply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.recheck import findings_today
from companion_tui.encounter.seal import is_as_recorded
from companion_tui.encounter.transcript import Turn
from companion_tui.tui.encounter import captions
from companion_tui.tui.encounter.speakers import colour_of
from companion_tui.tui.keys import key_for
from companion_tui.tui.themes import SPEAKERS
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.widgets.wrapping import wrap


class Caption(Widget):
    """Short facts along a line, which breaks between them and not within one. A bullet hangs."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Caption { height: auto; text-wrap: nowrap; }"

    _lines: Sequence[Sequence[Content]] = ()

    def show(self, *lines: Sequence[Content]) -> None:
        self._lines = lines
        self.refresh(layout=True)

    def _rows(self, width: int) -> list[Content]:
        rows: list[Content] = []
        for line in self._lines:
            for place, phrase in enumerate(filter(None, line)):
                if place and (longer := joined(rows[-1], phrase)).cell_length <= width:
                    rows[-1] = longer
                else:
                    hang = 2 if phrase.plain.startswith(("· ", "! ")) else 0
                    lead, words = phrase[:hang] if hang else Content(), phrase[hang:]
                    for start, end in wrap(words.plain, width - hang):
                        rows.append(lead + words[start:end].rstrip())
                        lead = Content(" " * hang)
        return rows

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows(width))

    def render(self) -> Content:
        return Content("\n").join(self._rows(self.size.width))


class _Opening(Widget):
    """The rule that sets a turn off from the one before, with who asked and the turn's number."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "_Opening { height: 1; margin-left: 1; text-wrap: nowrap; }"

    _asker = _number = Content()

    def show(self, asker: Content, number: int) -> None:
        self._asker, self._number = asker, plain(f" {number}" if number else "", MUTED)
        self.refresh()

    def render(self) -> Content:
        room = self.size.width - self._asker.cell_length - self._number.cell_length - 1
        return self._asker + plain(" " + "─" * room, "$foreground 30%") + self._number


class TurnView(VerticalGroup):
    DEFAULT_CSS = """
    TurnView {
        max-width: 100;
        padding: 0 0 1 0;
        & > .question, & > .reply { border-left: blank; }
        & > .question { padding-bottom: 1; }
        &:focus-within > .reply { border-left: vkey $primary; }
    }
    """ + "".join(
        f"TurnView.speaker-{n} > .reply {{ border-left: vkey $speaker-{n} 55%; }}"
        f"TurnView.speaker-{n}:focus-within > .reply {{ border-left: outer $speaker-{n}; }}"
        for n in range(SPEAKERS)
    )

    @dataclass
    class Clicked(Message):
        """A link in a caption was clicked. `action` is one of the conversation's."""

        turn: Turn
        action: str

    def __init__(
        self, encounter: Encounter, turn: Turn, is_weighing: Callable[[Turn], bool]
    ) -> None:
        super().__init__()
        self.encounter, self.transcript, self.turn = encounter, encounter.transcript, turn
        self.reply = ReplyView(label=self._label, has_margin=turn.voice != "excerpts")
        self.reply.add_class("reply")
        if turn.seat:
            self.add_class(colour_of(self.transcript, turn.seat).removeprefix("$"))
        self._is_weighing = is_weighing
        self._opening = _Opening()
        self._question = Static(captions.question(turn), classes="question")
        self._standing = Caption(classes="reply standing")
        self._labels: dict[str, str] | None = None

    def compose(self) -> ComposeResult:
        yield from (self._opening, self._question)
        yield Static(captions.speaker(self.transcript, self.turn), classes="reply")
        yield self.reply
        yield self._standing

    def on_mount(self) -> None:
        self.redraw()

    @property
    def is_live(self) -> bool:
        """The reply is still coming, so it has no number and cannot be marked yet."""
        return not self.turn.number

    def show_question(self, siblings: Sequence[Turn], *, shown: bool) -> None:
        self._opening.display = self._question.display = shown
        self._opening.show(captions.asker(self.turn, siblings), self.turn.number)

    def redraw(self) -> None:
        self._labels = None
        self.reply.disabled = self.is_live
        if self.is_live:
            self.reply.show(self.turn.reply or "…")
            return
        turn, key = self.turn, partial(key_for, self)
        findings = findings_today(self.encounter, turn)
        self.reply.show_findings(turn.reply, findings)
        by_hand = bool(turn.citations) and not is_as_recorded(self.transcript, turn)
        self._standing.show(
            *captions.verdicts(turn, findings, key, is_weighing=self._is_weighing(turn)),
            *captions.standing(turn, key, by_hand=by_hand),
        )

    def show_wait(self, note: str) -> None:
        self._standing.show([plain(note, f"italic {MUTED}")])

    def _label(self, document_id: str) -> str:
        if self._labels is None:
            receipts = self.transcript.receipts(self.turn)
            self._labels = {name: receipt.label for name, receipt in receipts.items()}
        return self._labels.get(document_id, document_id)

    def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            self.post_message(self.Clicked(self.turn, action))
