"""Paste any text, give a date, and see what could not have been said then."""

import asyncio
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Static, TextArea

from companion_tui.audit import report
from companion_tui.audit.auditor import audit, with_claims
from companion_tui.audit.findings import Findings
from companion_tui.audit.rules import keep_rule
from companion_tui.audit.verdicts import is_weighed
from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.progress import in_thread
from companion_tui.base.text import clean, for_display
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.typed import parse_anchor
from companion_tui.encounter.flagging import add_suggestions
from companion_tui.encounter.review.logs import seems_a_log
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.check.result import EvidencePane, Result, is_curated
from companion_tui.tui.dialogs.anchor import AnchorDialog
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.dialogs.persona import choose_persona
from companion_tui.tui.encounter.weigher import WEIGHING, has_models, reading_progress
from companion_tui.tui.keys import key_for
from companion_tui.tui.models.offer import offer_line, offer_models
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.widgets.verdict_marks import sums
from companion_tui.tui.workers import flow, restart

_NEED_A_RESULT = ("edit", "copy", "second_reader", "weigh")


class PasteBox(TextArea):
    HELP = "Paste or type any text: a reply from Companion, or from another chatbot."
    DEFAULT_CLASSES = "panel"

    class Filled(Message):
        """A paste went into the empty box."""

    def on_paste(self, event: events.Paste) -> None:
        event.text = for_display(clean(event.text))
        if not self.text.strip():
            self.call_after_refresh(self.post_message, self.Filled())


class CheckScreen(CompanionScreen):
    HELP = f"""
    Looks for words, names and knowledge later than a date. With a persona, it also weighs each
    sentence, and checks quotations, names and numbers, against their documents.
    Nothing here is saved: copy the report,
    or keep a verdict as a rule. {report.CAUTION}
    """
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = "PasteBox"
    BINDINGS = [
        Binding(
            key, name.replace("-", "_"), label, bool(label), id=f"check.{name}", tooltip=tooltip
        )
        for key, name, label, tooltip in (
            ("ctrl+s", "check", "check", "Check the text"),
            ("ctrl+s", "edit", "edit text", "Go back to the text, to change or replace it"),
            ("ctrl+t", "date", "date", "Set the date to check against"),
            ("f2", "persona", "persona", "Choose whose documents to check against"),
            (
                "f6",
                "weigh",
                "",
                "Weigh the sentences again, fetching the evidence models if need be",
            ),
            ("ctrl+r", "review", "review", "Judge this log's answers one by one, and keep that"),
            ("c", "copy", "copy", "Copy the report"),
            ("2", "second-reader", "second reader", "Ask the chosen model for a second reading"),
        )
    ]

    def __init__(self, persona: Persona | None, anchor: Anchor | None) -> None:
        super().__init__()
        self.persona, self.at = persona, anchor
        self._box = PasteBox(highlight_cursor_line=False)
        self._box.cursor_blink = False
        self._result, self._evidence = Result(), EvidencePane()
        self._is_weighing = self._is_a_log = False
        self._copied = self._reading = ""

    def compose(self) -> ComposeResult:
        yield Static(classes="heading")
        with Horizontal(id="panels"):
            yield from (self._box, self._result, self._evidence)
        yield Static(id="sum", classes="heading")
        yield Static(id="problem", classes="problem")

    def on_mount(self) -> None:
        self._box.border_title = self._result.border_title = plain("Text")
        self._box.placeholder = f"Paste a text here, or type it and press {self._key('check')}."
        self._describe()
        self._explain()

    def subject(self) -> tuple[Persona | None, Anchor | None]:
        return self.persona, self.at

    @property
    def _is_checked(self) -> bool:
        return self.has_class("-checked")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "review":
            return self._is_checked and self._is_a_log
        if action == "check":
            return not self._is_checked
        return self._is_checked or action not in _NEED_A_RESULT

    def _key(self, name: str) -> str:
        return key_for(self, f"check.{name}")

    def _describe(self) -> None:
        facts = [self.at.words() if self.at else "no date yet"]
        if self.persona:
            facts.append(self.persona.name + " (fiction)" * self.persona.profile.fiction)
        heading = [plain("Check a text", "bold"), *(plain(fact, MUTED) for fact in facts)]
        self.query_one(".heading", Static).update(joined(*heading, between="   "))
        summary = report.summary(self._result.findings)
        is_partial = self._is_weighing or not is_weighed(self._result.findings)
        self._result.border_subtitle = plain(
            summary.partition(";")[0] + ", not weighed" * is_partial
        )
        verdicts = sums(self._result.findings)[0]
        if self._is_weighing:
            verdicts = plain(self._reading, "$secondary") or plain(WEIGHING, MUTED)
        if self.persona and not (self._is_weighing or is_weighed(self._result.findings)):
            key = self._key("weigh")
            remedy = f"{key} weighs them" if has_models() else offer_line(key)
            verdicts += plain(f" · {remedy}", "$secondary")
        self.query_one("#sum", Static).update(verdicts)
        self.refresh_bindings()

    def _say(self, reading: str) -> None:
        self._reading = reading
        if self.is_current:
            self._describe()

    def _explain(self) -> None:
        scope = (
            "Step to a sentence, a flag or a quotation, and its document opens here."
            if self.persona
            else f"Choose a persona with {self._key('persona')} to check sentences, "
            "quotations, names and numbers against their documents."
        )
        self._evidence.say(f"{scope}\n\n{report.CAUTION}")

    def _complain(self, problem: str) -> None:
        shown = self.query_one("#problem", Static)
        shown.update(plain(problem))
        shown.display = bool(problem)

    async def _ask_date(self) -> bool:
        if self.persona:
            chosen = await self.app.push_screen_wait(AnchorDialog(self.persona, self.at))
        else:
            hint = "Type a date: 1 March 1848, March 1848 or 1848."
            dialog = LineDialog("When is this supposed to be said?", "", hint, parse_anchor)
            typed = await self.app.push_screen_wait(dialog)
            chosen = parse_anchor(typed) if typed else None
        self.at = chosen or self.at
        self._describe()
        return chosen is not None

    async def _check(self) -> None:
        text = self._box.text
        if not text.strip():
            raise InputError("There is no text to check.", "Paste or type some first.")
        if self.at is None:
            await self._ask_date()
        if (anchor := self.at) is None:
            return
        self.query_one(".heading", Static).update(plain("Checking…", MUTED))
        try:
            findings = await asyncio.to_thread(audit, text, anchor, self.persona)
        finally:
            self._describe()
        self._is_a_log = await asyncio.to_thread(seems_a_log, clean(text).encode(), "pasted.txt")
        if self._is_a_log:
            self.app.tell(f"This seems to be a log: {self._key('review')} reviews each answer.")
        self.add_class("-checked")
        admission = admit(self.persona, anchor) if self.persona else None
        self._is_weighing = admission is not None
        self._result.show(text, findings, admission)
        restart(self, "weigh", partial(self._weigh, text, findings, anchor))
        self._result.view.focus(scroll_visible=False)
        self._complain(" ".join(findings.remarks))
        self._explain()

    async def _weigh(self, text: str, findings: Findings, anchor: Anchor) -> None:
        """The verdicts come after the flags, and a new check drops them."""
        admission, is_explained = self._result.admission, False
        try:
            job = partial(with_claims, findings, text, anchor, self.persona)
            findings = await in_thread(job, reading_progress(self._say))
        except CompanionError as error:
            findings.remarks.append(str(error))
        else:
            is_explained = not has_models()  # by the line of sums, with the key that fetches them
        self._say("")
        self._is_weighing = False
        self._result.show(text, findings, admission)
        if admission and not is_explained:
            self._complain(" ".join(findings.remarks))

    @flow
    async def action_weigh(self) -> None:
        if self.persona is None:
            step = f"Choose one with {self._key('persona')}."
            raise InputError("Without a persona there is no record to weigh them against.", step)
        await offer_models(self.app)
        await self._check()

    @flow
    async def action_check(self) -> None:
        await self._check()

    @flow
    async def action_review(self) -> None:
        from companion_tui.tui.review.start import review_pasted

        await review_pasted(self.app, self._box.text, self.persona, self.at)

    def on_paste_box_filled(self) -> None:
        self.action_check()

    def action_edit(self) -> None:
        self.remove_class("-checked")
        self._box.focus()
        self._describe()

    @flow
    async def action_date(self) -> None:
        if await self._ask_date() and self._is_checked:
            await self._check()

    @flow
    async def action_persona(self) -> None:
        current = self.persona.reference if self.persona else ""
        reference = await choose_persona(
            self.app, "Whose words?", current=current, nobody="No persona: the date alone"
        )
        if reference is None:
            return
        persona = open_persona(reference) if reference else None
        if persona:
            await self.app.fetch_sources(persona)
        self.persona, self.at = persona, Anchor(self.at.day) if self.at else None
        self._describe()
        self._explain()
        if self._is_checked:
            await self._check()

    @flow
    async def action_second_reader(self) -> None:
        from companion_tui.audit.second_reader import second_reading

        if self.at is None:
            return
        if not self.app.model().generates and not await self.app.choose_model():
            return
        model, text = self.app.model(), self._result.turn.reply
        setting = admit(self.persona, self.at) if self.persona else self.at
        reading = await self.app.with_consent(
            lambda: self.app.run_async_job(
                f"{model.name} is reading the text",
                lambda progress: second_reading(
                    model, setting, text, private=False, progress=progress
                ),
            )
        )
        new = add_suggestions(self._result.turn, reading.flags)
        self._result.turn.second_reading = reading.claims or self._result.turn.second_reading
        self._result.redraw()
        self._complain(reading.problem)
        if not reading.failed:
            self.app.tell(reading.summary(len(new)))

    def _report(self) -> str:
        text, findings = self._result.turn.reply, self._result.findings
        return report.plain_report(text, findings, self.at, self.persona) if self.at else ""

    def action_copy(self) -> None:
        self._copied = self._report()
        self.app.copy_to_clipboard(f"{self._copied}\n{report.CAUTION}")
        self.app.tell("Copied the report.")

    async def may_leave(self) -> bool:
        turn = self._result.turn
        if not (turn.rulings or any(map(is_curated, turn.flags))) or self._copied == self._report():
            return True
        advice = f"They are not saved. To keep them, copy the report with {self._key('copy')}."
        dialog = ConfirmDialog("Leave your verdicts behind?", advice, "Leave", "Stay")
        return bool(await self.app.push_screen_wait(dialog))

    def on_result_changed(self) -> None:
        self._describe()

    def on_reply_view_mark_opened(self, event: ReplyView.MarkOpened) -> None:
        self._describe()
        self._evidence.open(event, self._result.admission)

    def on_reply_view_rule_wanted(self, event: ReplyView.RuleWanted) -> None:
        with self.app.reporting():
            if self.persona is None or self.at is None:
                step = f"Choose one with {self._key('persona')}."
                raise InputError("Rules are kept with a persona.", step)
            keep_rule(self.persona, event.flag, self.at)
            self.app.tell(f"Kept as a rule for {self.persona.name}.")


def open_place(app: BaseApp, persona: Persona | None, anchor: Anchor | None) -> None:
    app.push_screen(CheckScreen(persona, anchor))
