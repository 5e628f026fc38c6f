"""Printing turns, for every command that holds a conversation."""

from companion_tui.base.text import one_line
from companion_tui.cli.output import remark, say
from companion_tui.encounter.cost import spending
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.encounter.turn import Composed, Finished, TurnEvent
from companion_tui.export.notice import notice
from companion_tui.export.publication import Note
from companion_tui.providers.events import Waiting, Words


def has_failed(turn: Turn) -> bool:
    """Whether the model failed. A reply that only ran to its length limit does not count."""
    at_limit = bool(turn.reply and turn.usage and turn.usage.output_tokens >= turn.max_tokens)
    return turn.status in ("failed", "refused") or (turn.status == "incomplete" and not at_limit)


def print_findings(encounter: Encounter, turn: Turn) -> None:
    receipts = encounter.transcript.receipts(turn)
    if turn.citations or turn.flags:
        say()
    for number, citation in enumerate(turn.citations, 1):
        note = Note(number, citation, receipts.get(citation.document))
        where = f" {note.receipt.label}" if note.receipt else ""
        page = f", p. {citation.page}" if citation.page else ""
        say(f"[{number}] {citation.status}: “{one_line(citation.quote, 36)}”{where}{page}")
    for flag in turn.flags:
        say(f"Flag ({flag.severity}): “{one_line(flag.text, 60)}” {flag.reason}")


def print_remarks(encounter: Encounter, turn: Turn) -> None:
    for line in filter(None, [*turn.remarks, turn.problem, encounter.save_notice]):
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
