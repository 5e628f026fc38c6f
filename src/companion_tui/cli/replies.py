"""Printing turns, for every command that holds a conversation."""

from collections.abc import Callable, Iterator

from companion_tui.audit.report import other_flags, verdict_lines
from companion_tui.audit.verdicts import sum_up
from companion_tui.base.text import one_line
from companion_tui.cli.output import remark, say
from companion_tui.encounter.cost import spending
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.seal import findings_of
from companion_tui.encounter.transcript import Transcript, Turn
from companion_tui.encounter.turn import Composed, Finished, TurnEvent
from companion_tui.export.notice import notice
from companion_tui.providers.events import Waiting, Words


def has_failed(turn: Turn) -> bool:
    """Whether the model failed. A reply that only ran to its length limit does not count."""
    at_limit = bool(turn.reply and turn.usage and turn.usage.output_tokens >= turn.max_tokens)
    return turn.status in ("failed", "refused") or (turn.status == "incomplete" and not at_limit)


def labeller(transcript: Transcript, turn: Turn) -> Callable[[str], str]:
    """From a document's id to its title and date."""
    receipts = transcript.receipts(turn)
    return lambda name: receipts[name].label if name in receipts else name


def finding_lines(transcript: Transcript, turn: Turn) -> Iterator[str]:
    findings, label = findings_of(turn), labeller(transcript, turn)
    for number, citation in enumerate(turn.citations, 1):
        where = f" {label(citation.document)}" if citation.document else ""
        page = f", p. {citation.page}" if citation.page else ""
        yield f"[{number}] {citation.standing}: “{one_line(citation.quote, 36)}”{where}{page}"
    for flag in other_flags(findings):
        yield f"Flag ({flag.severity}): “{one_line(flag.text, 60)}” {flag.reason}"
    if turn.voice != "excerpts" and turn.reply.strip():
        yield from verdict_lines(findings, label, in_full=False)
        yield f"{sum_up(findings).capitalize()}."


def print_findings(encounter: Encounter, turn: Turn) -> None:
    if lines := list(finding_lines(encounter.transcript, turn)):
        say("\n".join(["", *lines]))


def print_remarks(encounter: Encounter, turn: Turn) -> None:
    remarks = [*turn.remarks, *findings_of(turn).remarks, turn.problem, encounter.save_notice]
    for line in filter(None, remarks):
        remark(line)


def print_event(encounter: Encounter, event: TurnEvent, *, words: bool = True) -> None:
    """Stream a turn to the terminal. Without `words`, only its remarks, to stderr."""
    if isinstance(event, Waiting):
        remark(event.note)
    elif isinstance(event, Composed) and event.forecast:
        remark(event.forecast)
    elif isinstance(event, Words) and words:
        say(event.text, end="")
    elif isinstance(event, Finished):
        if words and event.turn.reply:
            say()
            print_findings(encounter, event.turn)
            remark(notice(event.turn, fiction=encounter.transcript.is_fiction(event.turn)))
        if spent := spending(event.turn, encounter.transcript.turns):
            remark(spent)
        print_remarks(encounter, event.turn)
