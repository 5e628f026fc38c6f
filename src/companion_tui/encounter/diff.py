"""What differs between two encounters: the configuration, then each turn."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from companion_tui.base.text import Span, count
from companion_tui.encounter.transcript import Transcript, Turn


@dataclass(frozen=True)
class Change:
    what: str
    left: str
    right: str


@dataclass(frozen=True)
class Side:
    """One encounter's turn, and what it has that the other's lacks."""

    turn: Turn
    words: list[Span]
    sources: list[str]
    flags: list[str]


@dataclass(frozen=True)
class Pair:
    left: Side | None
    right: Side | None

    @property
    def is_same(self) -> bool:
        if not (self.left and self.right):
            return False
        one, other = self.left.turn, self.right.turn
        alike = (one.question, one.reply, one.status) == (other.question, other.reply, other.status)
        return alike and not any(side.sources or side.flags for side in (self.left, self.right))


@dataclass(frozen=True)
class Difference:
    changes: list[Change]
    pairs: list[Pair]


_SETTINGS: dict[str, Callable[[Transcript, Turn], Iterable[str]]] = {
    "persona": lambda _, turn: [turn.speaker],
    "anchor": lambda _, turn: [str(turn.anchor)],
    "moment": lambda _, turn: [turn.moment],
    "model": lambda _, turn: [turn.model],
    "sent to": lambda _, turn: [turn.service],
    "context size": lambda _, turn: [count(turn.context_tokens, "token")],
    "hearing": lambda _, turn: ["on" if turn.hears else ""],
    "put before them": lambda transcript, turn: [
        item.title for item in transcript.attached_to(turn) if item.kind != "heard"
    ],
    "version": lambda _, turn: [turn.version],
}


def difference(left: Transcript, right: Transcript) -> Difference:
    pairs = [
        Pair(_side(left, one, other), _side(right, other, one))
        for one, other in _align(left.turns, right.turns)
    ]
    return Difference(_changes(left, right), pairs)


def _changes(left: Transcript, right: Transcript) -> list[Change]:
    def values(transcript: Transcript, what: str) -> str:
        found = (v for turn in transcript.turns for v in _SETTINGS[what](transcript, turn) if v)
        return ", ".join(dict.fromkeys(found)) or "none"

    def only_in(one: list[str], other: list[str]) -> str:
        others = set(other)
        return "\n".join(line for line in dict.fromkeys(one) if line not in others) or "none"

    changes = [Change(what, values(left, what), values(right, what)) for what in _SETTINGS]
    lines = [_prompt_lines(left), _prompt_lines(right)]
    changes.append(Change("prompt lines", only_in(*lines), only_in(*reversed(lines))))
    hashes = {receipt.id: receipt.sha256 for receipt in left.documents}
    changes += [
        Change(f"text of {receipt.id}", hashes[receipt.id][:12], receipt.sha256[:12])
        for receipt in {r.id: r for r in right.documents if r.id in hashes}.values()
    ]
    return [change for change in changes if change.left != change.right]


def _prompt_lines(transcript: Transcript) -> list[str]:
    """With the name and date taken out again, since a change in those has a row of its own."""
    turns = {turn.prompt_sha256: turn for turn in transcript.turns}
    lines: list[str] = []
    for prompt in transcript.prompts:
        text = prompt.text
        if (turn := turns.get(prompt.sha256)) and turn.speaker:
            text = text.replace(turn.as_anchor().words(), "$date").replace(turn.speaker, "$name")
        lines += filter(None, text.split("\n"))
    return lines


def _align(left: list[Turn], right: list[Turn]) -> list[tuple[Turn | None, Turn | None]]:
    matcher = SequenceMatcher(None, [t.question for t in left], [t.question for t in right], False)
    return [
        pair
        for _, a, b, c, d in matcher.get_opcodes()
        for pair in zip_longest(left[a:b], right[c:d])
    ]


def _flags(turn: Turn | None) -> list[str]:
    return [f"“{flag.text}” ({flag.kind}, {flag.status})" for flag in turn.flags] if turn else []


def _side(transcript: Transcript, turn: Turn | None, other: Turn | None) -> Side | None:
    if turn is None:
        return None
    receipts, shared = transcript.receipts(turn), set(other.sent if other else ())
    sources = [receipts[i].label if i in receipts else i for i in turn.sent if i not in shared]
    flags = [flag for flag in _flags(turn) if flag not in _flags(other)]
    return Side(turn, _own_words(turn.reply, other.reply if other else ""), sources, flags)


def _own_words(text: str, other: str) -> list[Span]:
    words = list(re.finditer(r"\S+", text))
    matcher = SequenceMatcher(None, [word[0] for word in words], other.split())
    return [
        (words[first].start(), words[last - 1].end())
        for change, first, last, _, _ in matcher.get_opcodes()
        if change in ("replace", "delete")
    ]
