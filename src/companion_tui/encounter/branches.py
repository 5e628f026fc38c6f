"""Moving about a transcript's tree of turns."""

from collections.abc import Sequence

from companion_tui.encounter.transcript import Transcript, Turn


def siblings(transcript: Transcript, turn: Turn) -> list[Turn]:
    """The turns that follow the same one as `turn`, itself included, oldest first."""
    return [other for other in transcript.turns if other.parent == turn.parent]


def tip(transcript: Transcript, number: int) -> int:
    """The newest turn that descends from turn `number`, or that turn itself."""
    descendants = {number}
    for turn in transcript.turns:
        if turn.parent in descendants:
            descendants.add(turn.number)
    return max(descendants)


def question_askers(turns: Sequence[Turn]) -> set[int]:
    """The turns above which a question is shown. A committee's several replies share one."""
    askers: set[int] = set()
    previous: Turn | None = None
    answered: set[str] = set()
    for turn in turns:
        shares = (
            previous is not None
            and (previous.number, previous.question) == (turn.parent, turn.question)
            and (turn.round > 0 or turn.seat not in answered)
        )
        if not shares:
            askers.add(turn.number)
            answered.clear()
        answered.add(turn.seat)
        previous = turn
    return askers
