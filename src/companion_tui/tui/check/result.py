"""A checked text with its marks in place, and the curator's verdicts on them."""

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.message import Message

from companion_tui.audit import report
from companion_tui.audit.findings import Citation, Claim, Findings, Flag
from companion_tui.encounter import flagging
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import Admission
from companion_tui.tui.base_app import InApp
from companion_tui.tui.dialogs.flag import FlagDialog
from companion_tui.tui.dialogs.name import ask_name, once_named
from companion_tui.tui.dialogs.ruling import ask_for_ruling
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.widgets.source_view import NO_PASSAGE, SourceView
from companion_tui.tui.widgets.verdict_marks import Card
from companion_tui.tui.workers import flow


def is_curated(flag: Flag) -> bool:
    return flag.status != "suggested" or bool(flag.note)


class EvidencePane(Vertical):
    """What lies behind the mark that the curator is on."""

    DEFAULT_CSS = "EvidencePane SourceView { height: 1fr; }"

    def __init__(self) -> None:
        super().__init__()
        self.card, self.source = Card(), SourceView()

    def compose(self) -> ComposeResult:
        yield from (self.card, self.source)

    def say(self, text: str) -> None:
        self.card.show(None)
        self.source.say(text, "Evidence")

    def open(self, event: ReplyView.MarkOpened, admission: Admission | None) -> None:
        mark, persona = event.mark, admission.persona if admission else None
        if admission and (document := admission.persona.document(mark.document)):
            note = "" if admission.admits(document) else "withheld"
            lit = mark.source_start, mark.source_end
            self.card.show(event.card)
            self.source.show(admission.persona, document, lit, note)
        elif isinstance(mark, Flag):
            lines = [f"“{mark.text}”", report.heading(mark), mark.reason, mark.evidence, mark.note]
            self.say("\n\n".join(filter(None, lines)))
        elif isinstance(mark, Citation):
            self.say(report.standing(mark, persona))
        else:
            self.say(mark.quote or NO_PASSAGE)
            self.card.show(event.card)


class Result(InApp, VerticalScroll, can_focus=False):
    DEFAULT_CLASSES = "panel"

    class Changed(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.turn = Turn(question="")  # the text is reviewed just as a reply would be
        self.view = ReplyView(label=self._label, has_margin=True)
        self.admission: Admission | None = None

    def compose(self) -> ComposeResult:
        yield self.view

    @property
    def findings(self) -> Findings:
        turn = self.turn
        return Findings(
            turn.citations,
            sorted(turn.flags, key=lambda flag: flag.start),
            turn.claim_remarks,
            turn.claims,
            turn.passed_over,
            turn.evidence_models,
            turn.second_reading,
            turn.rulings,
        )

    def show(self, text: str, findings: Findings, admission: Admission | None) -> None:
        """Verdicts and a second reader's work outlast a new check, while their words stay put."""

        def stays(mark: Flag | Claim) -> bool:
            return text[mark.start : mark.end] == mark.text

        old, was = self.turn, self.admission
        is_same_record = (
            was
            and admission
            and (was.persona.folder, was.anchor) == (admission.persona.folder, admission.anchor)
        )
        self.admission, self.turn = (
            admission,
            Turn(
                question="",
                reply=text,
                citations=findings.citations,
                flags=[f for f in old.flags if (is_curated(f) or f.judge == "model") and stays(f)],
                claims=findings.claims,
                passed_over=findings.passed_over,
                evidence_models=findings.models,
                second_reading=[c for c in old.second_reading if is_same_record and stays(c)],
                rulings=list(filter(stays, old.rulings)),
            ),
        )
        flagging.add_suggestions(self.turn, findings.flags)
        self.redraw()

    def _label(self, document_id: str) -> str:
        document = self.admission.persona.document(document_id) if self.admission else None
        return document.label if document else document_id

    def redraw(self) -> None:
        self.view.show_findings(self.turn.reply, self.findings)
        if self.view.has_focus and self.view.sentence:
            self.view.announce()
        self.post_message(self.Changed())

    @flow
    async def on_reply_view_ruling_wanted(self, event: ReplyView.RulingWanted) -> None:
        asked = self.turn, event.sentence, self.admission
        if await ask_for_ruling(self.app, *asked, point=event.point):
            self.redraw()

    def on_reply_view_flag_judged(self, event: ReplyView.FlagJudged) -> None:
        def decide() -> None:
            flagging.decide(event.flag, event.status)
            self.redraw()

        once_named(self.app, decide)

    @flow
    async def on_reply_view_flag_wanted(self, event: ReplyView.FlagWanted) -> None:
        words = self.turn.reply[event.start : event.end]
        if form := await self.app.push_screen_wait(FlagDialog(words)):
            await ask_name(self.app)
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
