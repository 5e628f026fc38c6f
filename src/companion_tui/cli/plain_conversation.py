"""A conversation as plain lines: whole replies, no redrawing, and commands in place of keys."""

import signal
import sys
from collections.abc import Callable

import click

from companion_tui.audit.findings import CURATOR_KINDS, FlagStatus
from companion_tui.audit.quotations import locate
from companion_tui.audit.report import verdict_lines
from companion_tui.audit.verdicts import sum_up
from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.settings import changing_settings, load_settings
from companion_tui.base.text import clean, one_line, reflow
from companion_tui.cli.output import can_prompt, remark, say
from companion_tui.cli.replies import labeller, print_event, print_findings
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter import flagging
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.seal import findings_of
from companion_tui.encounter.transcript import Turn
from companion_tui.encounter.turn import Finished
from companion_tui.encounter.verdicts import ask_and_weigh, weigh
from companion_tui.persona.admission import admit
from companion_tui.prompt.configuration import Configuration, SpecMode
from companion_tui.providers.consent import ConsentNeeded
from companion_tui.providers.model import Model

HELP = f"""\
Type a question, or one of these:
/at WHEN: move the anchor to a date or a moment.
/visitor WHO: say who you are, such as Susan or granddaughter.
/documents: list the admitted documents.
/source NUMBER: read the document behind a quotation in the last reply.
/sentences: give each sentence of the last reply with its verdict and passage.
/flag WORDS | KIND | NOTE: flag words in the last reply. Kinds: {", ".join(CURATOR_KINDS)}.
/flags: list the last reply's flags, with numbers.
/confirm NUMBER, /dismiss NUMBER: decide on a flag.
/quit: leave. Everything is saved."""


class PlainConversation:
    def __init__(
        self,
        encounter: Encounter,
        anchor: Anchor,
        spec: SpecMode,
        careful: bool = False,
        visitor: str | None = None,
    ) -> None:
        self.visitor = encounter.visitor if visitor is None else visitor
        self.careful = careful
        self.encounter, self.anchor, self.spec = encounter, anchor, spec
        self.persona = encounter.persona()
        self._unanswered = ""  # a question that waits for consent
        self._commands: dict[str, Callable[[str], None]] = {
            "/at": self._move_anchor,
            "/visitor": self._introduce,
            "/documents": self._list_documents,
            "/source": self._read_source,
            "/flag": self._flag,
            "/flags": self._list_flags,
            "/confirm": lambda number: self._decide(number, "confirmed"),
            "/dismiss": lambda number: self._decide(number, "dismissed"),
        }

    async def converse(self, model: Model) -> None:
        if not self._unanswered:
            self._announce()
            remark("Type a question, or /help.")
        while (line := self._unanswered or _read_line()) not in (None, "/quit"):
            self._unanswered = ""
            try:
                await self._obey(line or "", model)
            except ConsentNeeded:
                self._unanswered = line or ""
                raise
            except CompanionError as error:
                remark(str(error))
        if self.encounter.transcript.turns:
            remark(f"Saved as {self.encounter.path}")

    async def _obey(self, line: str, model: Model) -> None:
        if line == "/sentences":
            await self._list_sentences()
        elif line.startswith("/"):
            name, _, rest = line.partition(" ")
            self._commands.get(name, lambda _: say(HELP))(rest.strip())
        elif line:
            configuration = Configuration(
                self.persona, self.anchor, model, spec=self.spec, visitor=self.visitor
            )
            async for event in ask_and_weigh(
                self.encounter, configuration, line, careful=self.careful
            ):
                print_event(self.encounter, event, words=False)
                if isinstance(event, Finished):
                    say(f"{event.turn.speaker} ({event.turn.voice}):\n{event.turn.reply}")
                    print_findings(self.encounter, event.turn)
                    say()

    async def _list_sentences(self) -> None:
        turn = self._last_turn()
        if not findings_of(turn).models:
            await weigh(self.encounter, turn)
        findings = findings_of(turn)
        for line in verdict_lines(findings, labeller(self.encounter.transcript, turn)):
            say(line)
        say(" ".join([f"{sum_up(findings).capitalize()}.", *findings.remarks]))

    def _announce(self) -> None:
        admission = admit(self.persona, self.anchor)
        fiction = " (fiction)" if self.persona.profile.fiction else ""
        say(
            f"{self.persona.name}{fiction}, {self.anchor.words()}. "
            f"{admission.admitted_count} admitted, {admission.withheld_count} withheld."
        )

    def _last_turn(self) -> Turn:
        if turn := self.encounter.transcript.turn(self.encounter.head):
            return turn
        raise InputError("There is no reply yet.", "Ask a question first.")

    def _move_anchor(self, when: str) -> None:
        self.anchor = self.persona.anchor(when) if when else self.anchor
        self._announce()

    def _introduce(self, visitor: str) -> None:
        from companion_tui.persona.people.questions import introduction

        self.visitor = visitor
        say(introduction(admit(self.persona, self.anchor), visitor))

    def _list_documents(self, _: str) -> None:
        for document in admit(self.persona, self.anchor).documents:
            say(document.label)

    def _read_source(self, number: str) -> None:
        citations = self._last_turn().citations
        citation = citations[_index(number, len(citations), "quotation")]
        if not (document := self.persona.document(citation.document)):
            raise InputError("That quotation is in no document.", "Treat it as invented.")
        say(f"{document.label}\n\n{reflow(self.persona.text(document))}\n\nEnd of document.")

    def _flag(self, request: str) -> None:
        turn = self._last_turn()
        words, kind, note = (part.strip() for part in [*request.split("|", 2), "", ""][:3])
        span = locate(words, turn.reply) if words else None
        if span is None or (kind and kind not in CURATOR_KINDS):
            raise InputError(
                "Those words are not in the reply, or the kind is unknown.", "See /help."
            )
        _ask_name()
        flag = flagging.add_flag(turn, *span, kind or "other", note)
        self.encounter.save()
        say(f"Flagged: {flag.text}")

    def _list_flags(self, _: str) -> None:
        flags = self._last_turn().flags
        for number, flag in enumerate(flags, 1):
            say(f"{number}. {flag.text}: {flag.kind}, {flag.status}. {flag.reason}")
        if not flags:
            say(f"No flags; {sum_up(findings_of(self._last_turn()))}. Unreviewed, not clean.")

    def _decide(self, number: str, status: FlagStatus) -> None:
        flags = self._last_turn().flags
        flag = flags[_index(number, len(flags), "flag")]
        _ask_name()
        flagging.decide(flag, status)
        self.encounter.save()
        say(f"{status.capitalize()}: {flag.text}")


def _ask_name() -> None:
    if can_prompt() and not load_settings().curator:
        name = click.prompt("Your name, to go on your flags", flagging.UNNAMED, err=True)
        with changing_settings() as settings:
            settings.curator = one_line(clean(name))


def _index(number: str, available: int, what: str) -> int:
    if (number or "1") not in map(str, range(1, available + 1)):
        raise InputError(f"The last reply has no {what} {number or 1}.", f"It has {available}.")
    return int(number or 1) - 1


def _read_line() -> str | None:
    # asyncio's own handler for Ctrl+C would wait for this read to end.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        if can_prompt():
            return input("You: ").strip()
        return line.strip() if (line := sys.stdin.readline()) else None
    except (EOFError, KeyboardInterrupt):
        return None
    finally:
        signal.signal(signal.SIGINT, previous)
