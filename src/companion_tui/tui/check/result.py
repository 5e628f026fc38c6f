"""A checked text with its marks in place, and the curator's verdicts on them."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.message import Message

from companion_tui.audit.findings import Findings, Flag
from companion_tui.encounter import flagging
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.persona import Persona
from companion_tui.tui.base_app import InApp
from companion_tui.tui.dialogs.flag import FlagDialog
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.workers import flow


def is_curated(flag: Flag) -> bool:
    return flag.status != "suggested" or bool(flag.note)


class Result(InApp, VerticalScroll, can_focus=False):
    DEFAULT_CLASSES = "panel"

    class Changed(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.turn = Turn(question="")  # the text is reviewed just as a reply would be
        self.view = ReplyView()

    def compose(self) -> ComposeResult:
        yield self.view

    @property
    def findings(self) -> Findings:
        return Findings(self.turn.citations, sorted(self.turn.flags, key=lambda flag: flag.start))

    def show(self, text: str, findings: Findings, persona: Persona | None) -> None:
        """Verdicts and a second reader's work outlast a new check, while their words stay put."""
        kept = [
            flag
            for flag in self.turn.flags
            if (is_curated(flag) or flag.judge == "model")
            and text[flag.start : flag.end] == flag.text
        ]
        self.turn = Turn(question="", reply=text, citations=findings.citations, flags=kept)
        flagging.add_suggestions(self.turn, findings.flags)
        documents = persona.chronology.by_id if persona else {}
        self.view.label = lambda key: documents[key].label if key in documents else key
        self.redraw()

    def redraw(self) -> None:
        self.view.show(self.turn.reply, self.turn.citations, self.turn.flags)
        self.post_message(self.Changed())

    def on_reply_view_flag_judged(self, event: ReplyView.FlagJudged) -> None:
        with self.app.reporting():
            flagging.decide(event.flag, event.status)
            self.redraw()

    @flow
    async def on_reply_view_flag_wanted(self, event: ReplyView.FlagWanted) -> None:
        words = self.turn.reply[event.start : event.end]
        if form := await self.app.push_screen_wait(FlagDialog(words)):
            flag = flagging.add_flag(self.turn, event.start, event.end, *form)
            self.redraw()
            self.view.open_mark(flag)

    @flow
    async def on_reply_view_edit_wanted(self, event: ReplyView.EditWanted) -> None:
        flag = event.flag
        note = flag.reason if flag.judge == "human" else flag.note
        if form := await self.app.push_screen_wait(FlagDialog(flag.text, flag.kind, note)):
            flagging.edit_flag(flag, *form)
            self.redraw()

    def on_reply_view_removal_wanted(self, event: ReplyView.RemovalWanted) -> None:
        self.turn.flags = [flag for flag in self.turn.flags if flag is not event.flag]
        self.redraw()

    def on_reply_view_flags_ran_out(self, event: ReplyView.FlagsRanOut) -> None:
        if self.view.flags:
            self.view.open_mark(self.view.flags[min(event.step, 0)])
        else:
            self.app.tell("There are no flags here. That means unreviewed, not clean.")
