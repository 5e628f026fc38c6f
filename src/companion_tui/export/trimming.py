"""Which sentences of which replies a label keeps, written as `2` or `2:1-3,5`."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby

from companion_tui.base.errors import InputError
from companion_tui.base.text import Span, count, one_line, sentences
from companion_tui.encounter.transcript import Transcript, Turn

Kept = dict[int, set[int]]
"""The numbers of the sentences, from 1, by the number of their turn."""

_ENTRY = re.compile(r"([0-9]{1,8})(?::((?:[0-9]{1,6}(?:-[0-9]{1,6})?(?:,(?=[0-9])|$))+))?")
_PARAGRAPH = re.compile(r"(?m)^(?!— ).+$")


def sentence_spans(turn: Turn) -> list[Span]:
    """The archive voice's credit lines are not sentences: a label's notes stand in for them."""
    if turn.voice != "excerpts":
        return sentences(turn.reply)
    return [
        (line.start() + start, line.start() + end)
        for line in _PARAGRAPH.finditer(turn.reply)
        for start, end in sentences(line[0])
    ]


def whole(turn: Turn) -> set[int]:
    return set(range(1, len(sentence_spans(turn)) + 1))


def read_kept(transcript: Transcript, entries: Iterable[str]) -> Kept:
    kept: Kept = {}
    for entry in entries:
        match = _ENTRY.fullmatch("".join(entry.split()).replace("–", "-"))
        if not match:
            raise InputError(
                f"“{one_line(entry, 40)}” does not say what to keep.",
                "Write 2 for the whole of turn 2, or 2:1-3,5 for some of its sentences.",
            )
        if (turn := transcript.turn(int(match[1]))) is None:
            has = count(len(transcript.turns), "turn")
            raise InputError(f"There is no turn {match[1]}.", f"The transcript has {has}.")
        every = whole(turn)
        if not every:
            raise InputError(f"Turn {turn.number} has no reply.", "Choose another.")
        chosen: set[int] = set()
        for piece in match[2].split(",") if match[2] else ():
            ends = [int(end) for end in piece.split("-")]
            if not 1 <= ends[0] <= ends[-1] <= len(every):
                raise InputError(
                    f"“{piece}” does not name sentences of turn {turn.number}, "
                    f"which has {len(every):,}.",
                    "`companion label TRANSCRIPT --list` numbers them.",
                )
            chosen.update(range(ends[0], ends[-1] + 1))
        kept.setdefault(turn.number, set()).update(chosen or every)
    return kept


def stretches(numbers: Collection[int]) -> list[tuple[int, int]]:
    """The first and last of each unbroken run."""
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    return [(run[0][1], run[-1][1]) for run in (list(pairs) for _, pairs in runs)]


def kept_words(kept: Mapping[int, Collection[int]]) -> list[str]:
    """What `read_kept` reads."""
    return [
        f"{turn}:" + ",".join(f"{a}-{b}" if a < b else str(a) for a, b in stretches(numbers))
        for turn, numbers in sorted(kept.items())
        if numbers
    ]
