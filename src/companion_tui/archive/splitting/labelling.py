"""Choosing the best sequence of labels for a whole book: a linear-chain conditional random field.

`weights.tsv` scores each label for each feature, and for the label above. The first pass reads the
book as it would any other. The second also uses likeness to what the first was surest of.
"""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.features import Look, features
from companion_tui.archive.splitting.likeness import Numbers, likeness
from companion_tui.archive.splitting.pieces import EDITORS, OPENING, TEXT, Label, Piece
from companion_tui.archive.splitting.wording import speaks

NEVER = -40.0
_INTRODUCES = re.compile(r"(?:^On|\b(?:writes?|wrote|said|letter|diary|journal))\b[^:]*:[-—\]]*$")
_INDEX = re.compile(r"(?i)(?:general )?(?:index|register)\.?")
_HEAD = (Label.HEADING, Label.HEADNOTE, Label.DATELINE)
_MAY_FOLLOW = {
    Label.EDITOR: (Label.EDITOR, *OPENING),
    Label.NOTE: (Label.NOTE, Label.TEXT),
    **dict.fromkeys((Label.FIRST_HEADING, Label.FIRST_DATELINE, *_HEAD), (*_HEAD, Label.TEXT)),
    **dict.fromkeys(TEXT, (Label.TEXT, Label.NOTE, Label.EDITOR, *OPENING)),
}
BARRED = np.array([[NEVER * (b not in _MAY_FOLLOW[a]) for b in Label] for a in Label])
STEPS = [f"the label above is {label.name.lower()}" for label in Label]


class Weights(NamedTuple):
    rows: dict[str, int]
    table: Numbers  # a column for each label, and a last row of noughts for unknown features

    def scores(self, described: Sequence[Sequence[str]]) -> Numbers:
        sizes = np.fromiter(map(len, described), np.int64)
        ids = np.fromiter(map(self.rows.get, chain.from_iterable(described), repeat(-1)), np.int64)
        owners = np.repeat(np.arange(len(sizes)), sizes)
        return np.column_stack([np.bincount(owners, w[ids], len(sizes)) for w in self.table.T])

    @property
    def steps(self) -> Numbers:
        return np.asarray(self.table[[self.rows[name] for name in STEPS]] + BARRED)


def read_weights(text: str) -> tuple[Weights, Weights]:
    cells = [line.split("\t") for line in text.splitlines() if line[:1] in "12"]
    first, second = (
        Weights(
            {row[1]: index for index, row in enumerate(rows)},
            np.array([*([float(cell or 0) for cell in row[2:]] for row in rows), [0] * len(Label)]),
        )
        for rows in ([row for row in cells if row[0] == number] for number in "12")
    )
    return first, second


@cache
def fitted() -> tuple[Weights, Weights]:
    return read_weights(files(__package__).joinpath("weights.tsv").read_text("utf-8"))


def limits(row: Sequence[Piece]) -> Numbers:
    """What no score can overrule, such as that a bracketed note is the editor's."""
    barred = np.zeros((len(row), len(Label)))
    kinds = np.array([piece.kind for piece in row])
    barred[np.ix_(kinds == "note", [label for label in Label if label not in EDITORS])] = NEVER
    barred[np.ix_(kinds == "rule", OPENING)] = NEVER
    barred[kinds == "dateline", Label.HEADNOTE] = barred[kinds == "address", Label.NOTE] = NEVER
    forms = [p.kind for p in row if p.is_body or p.kind in ("dateline", "salutation")]
    is_dated_at_foot = forms[:1] == ["salutation"] and forms[-1] == "dateline"
    for index, (piece, below) in enumerate(pairwise(row)):
        if (
            piece.kind == below.kind == "address" and piece.date and below.date
        ):  # a list of contents
            barred[index : index + 2, Label.EDITOR + 1 :] = NEVER
        elif piece.kind == below.kind == "entry" and speaks(piece.raw):
            barred[index, EDITORS] = NEVER
        elif (
            piece.kind == "entry"
            and piece.leads_in
            and below.kind == "dateline"
            and below.is_quoted
        ):
            barred[index + 1, OPENING] = NEVER  # a paper copied into a diary is known from that day
        elif _introduces(piece, below):
            barred[index, Label.NOTE] = NEVER  # what it introduces is another document
        elif is_dated_at_foot and piece.signature and below.kind == "dateline":
            barred[index + 1, OPENING] = NEVER
    for index in range(len(row) * 3 // 4, len(row)):  # no document follows the index
        if row[index].kind == "title" and _INDEX.fullmatch(row[index].plain) and row[index].gap > 1:
            barred[index:, Label.EDITOR + 1 :] = NEVER
    barred[0] += BARRED[Label.EDITOR]
    barred[-1, [label for label in Label if Label.EDITOR not in _MAY_FOLLOW[label]]] = NEVER
    return barred


def _introduces(piece: Piece, below: Piece) -> bool:
    if piece.kind == "note":
        return (
            piece.leads_in
            and below.kind != "note"
            and bool(
                cues.WRITES.search(piece.raw[-400:]) or re.search(r"\bagain\b|\d", piece.raw[-60:])
            )
        )
    return piece.kind == "prose" and bool(_INTRODUCES.search(piece.raw[-160:]))


def beliefs(scores: Numbers, steps: Numbers) -> Numbers:
    """Each label's probability at each piece, over all sequences."""
    odds, moves = np.exp(scores - scores.max(1, keepdims=True)) + 1e-30, np.exp(steps)
    forward, backward = odds.copy(), np.ones_like(odds)
    for index in range(1, len(odds)):
        reached = forward[index - 1].dot(moves) * odds[index]
        forward[index] = reached / reached.sum()
        left = moves.dot(backward[-index] * odds[-index])
        backward[-index - 1] = left / left.sum()
    both = forward * backward
    return np.asarray(both / both.sum(1, keepdims=True))


def best_sequence(scores: Numbers, steps: Numbers) -> list[Label]:
    best = scores.copy()
    arriving = steps.T.copy()
    for index in range(1, len(best)):
        best[index] += (arriving + best[index - 1]).max(1)
    path = [int(best[-1].argmax())]
    for above in best[-2::-1]:
        path.append(int((above + arriving[path[-1]]).argmax()))
    return [Label(label) for label in reversed(path)]


def editors_and_opens(believed: Numbers) -> tuple[Numbers, Numbers]:
    return believed[:, EDITORS].sum(1), believed[:, OPENING].sum(1)


def label(row: Sequence[Piece], looks: Sequence[Look]) -> None:
    """Fill in each piece's label, and how likely it is to be the editor's or to open a document."""
    first, second = fitted()
    described, barred = features(row, looks), limits(row)
    believed = beliefs(first.scores(described) + barred, first.steps)
    alike = likeness(row, looks, *editors_and_opens(believed))
    scores = second.scores(described) + second.scores(alike) + barred
    editors, opens = editors_and_opens(beliefs(scores, second.steps))
    chosen = best_sequence(scores, second.steps)
    for piece, *found in zip(row, chosen, editors.tolist(), opens.tolist(), strict=True):
        piece.label, piece.editors, piece.opens = found
