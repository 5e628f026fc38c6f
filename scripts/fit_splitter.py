"""Fit the splitter's weights: `python -m scripts.fit_splitter [--without SURNAME ...]`.

It learns from the stretches of real books that `splitter-labels.tsv` marks, from the same stretches
set in other ways, and from the imitations in `benchmarks/`. The books are read from ../shared.
`--without` leaves out those writers' books and imitations, so that they can be scored unseen.
"""

import argparse
import random
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

import numpy as np
from scipy import optimize, sparse

from benchmarks.common import SHARED
from benchmarks.imitations import Imitation, imitations, typed_collections
from benchmarks.splitting import read_text
from companion_tui.archive.splitting import labelling
from companion_tui.archive.splitting.features import Look, features, look_at
from companion_tui.archive.splitting.labelling import BARRED, NEVER, STEPS, Weights
from companion_tui.archive.splitting.likeness import Numbers, likeness
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.neighbours import read_pieces
from companion_tui.archive.splitting.pieces import EDITORS, HEADINGS, OPENING, TEXT, Label, Piece
from companion_tui.archive.splitting.proposal import Hints

LABELS = Path(__file__).with_name("splitter-labels.tsv")
WEIGHTS = Path(labelling.__file__).with_name("weights.tsv")
CHUNK = 48  # pieces in a training sequence
# A document's quotation mark and indent, and the editor's indent.
SETTINGS = [("", 0, 0), ('"', 0, 0), ('"', 4, 0), ("'", 0, 0), ("", 4, 0), ("", 0, 4)]
HIDDEN = 0.3  # of the features, from each sequence of a real book, so that none is relied on alone
FITS = 3
PENALTY = 6.0
FEWEST_BOOKS = 4  # a feature seen in fewer is that book's quirk
ALL = tuple(Label)
Described = Sequence[Sequence[Sequence[str]]]  # the features of each piece of each book
# Labels that are alike share a weight, so that what is learnt of one carries to the others.
FAMILIES = [
    EDITORS, OPENING, TEXT, (Label.FIRST_HEADING, Label.HEADING),
    (Label.FIRST_DATELINE, Label.DATELINE), (Label.NOTE, Label.TEXT),
]  # fmt: skip
SHARING = np.vstack(
    [0.6 * np.eye(len(Label)), [[x in family for x in Label] for family in FAMILIES]]
)


@dataclass
class Book:
    writer: str
    row: list[Piece]
    looks: list[Look]
    described: list[list[str]]
    allowed: list[tuple[Label, ...]]  # the labels that would be right; none where unlabelled
    weight: float


def book(writer: str, row: list[Piece], marks: Sequence[str], weight: float) -> Book:
    me = Self(Hints(writer))
    looks = [look_at(piece, me) for piece in row]
    return Book(writer, row, looks, features(row, looks), list(allowed(row, marks)), weight)


def allowed(row: Sequence[Piece], marks: Sequence[str]) -> Iterator[tuple[Label, ...]]:
    """From the marks of `splitter-labels.tsv` to labels. `n` is anything that opens nothing."""
    in_head = False
    for index, (piece, mark) in enumerate(zip(row, marks, strict=True)):
        is_heading = piece.kind in HEADINGS and not piece.signature
        is_last = index + 1 == len(row) or marks[index + 1] in "o-"
        if mark in "-?":
            in_head = False
            yield ALL if mark == "?" else ()
        elif piece.kind == "note" or (
            mark == "e" and not (in_head and (is_heading or piece.kind == "dateline"))
        ):
            in_head = in_head or mark == "o"
            yield EDITORS if mark != "o" else ALL
        elif mark == "o":
            in_head = not piece.is_body and not is_last
            yield (OPENING[2 if not in_head else 0 if is_heading else 1],)
        elif mark == "n" and not (in_head and not piece.is_body and not is_last):
            in_head = False
            yield tuple(label for label in Label if label not in OPENING)
        elif in_head and not piece.is_body and not is_last and piece.kind != "closing":
            yield (Label.HEADING,) if is_heading else (Label.DATELINE,)
        else:
            in_head = False
            yield (Label.TEXT,)


def lines_of(text: str, row: Sequence[Piece]) -> list[int]:
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    return [bisect_right(starts, piece.start) for piece in row]


def marks_at(lines: Sequence[float], stretches: Sequence[str]) -> list[str]:
    changes = sorted(
        ((float(mark[:-1]), mark[-1]) for stretch in stretches for mark in stretch.split()),
        key=lambda change: change[0],
    )
    places = [bisect_right(changes, (line, "~")) - 1 for line in lines]
    marks = [changes[at][1] if at >= 0 else "-" for at in places]
    return [
        "t" if mark == "o" and index and places[index - 1] == places[index] else mark
        for index, mark in enumerate(marks)
    ]


def real_books() -> Iterator[Book]:
    rows = [line.split("\t") for line in LABELS.read_text("utf-8").splitlines() if line[0] != "#"]
    for (file, writer), group in groupby(rows, lambda row: row[:2]):
        stretches = [row[2] for row in group]
        text = read_text(SHARED / file)
        row = read_pieces(text, Self(Hints(writer)))
        lines = zip(lines_of(text, row), row, strict=True)
        marks = marks_at([line + 0.5 * piece.is_run_in for line, piece in lines], stretches)
        yield book(writer, row, marks, 1.0)
        runs = groupby(zip(row, marks, strict=True), lambda pair: pair[1] != "-")
        stretches_marked = [list(run) for is_marked, run in runs if is_marked]
        yield set_anew(writer, max(stretches_marked, key=len), SETTINGS[0], widest=1)
        pick = random.Random(file)
        for stretch in stretches_marked:
            if 2 < sum(p.is_body and mark == "e" for p, mark in stretch) < 0.6 * len(stretch):
                yield set_anew(writer, stretch, pick.choice(SETTINGS), pick.choice([1, 9]))


def set_anew(
    writer: str, stretch: Sequence[tuple[Piece, str]], setting: tuple[str, int, int], widest: int
) -> Book:
    """The same words as another printer might set them, so that no one book's habits are learnt."""
    quote, indent, editors_indent = setting
    text, marks = "", {}
    for (piece, mark), (_, below) in zip(stretch, [*stretch[1:], (None, "e")], strict=True):
        words = piece.raw
        if piece.is_quoted and mark != "e":
            words = words[1:].rstrip('"”')
        elif (
            mark == "e"
            and len(words) > 150
            and not re.match(r"\[(?:\w{1,3}\]|Foot|Illus|Side)", words)
        ):
            words = words.removeprefix("[").removesuffix("]")
        if mark != "e" and piece.gap and piece.kind not in ("note", "rule", "address", "number"):
            words = quote + words + quote * (below == "e")
        margin = " " * (editors_indent if mark == "e" else indent)
        text += "\n" * min(piece.gap, widest)
        marks[text.count("\n") + 1] = mark
        text += "".join(f"{margin}{line.strip()}\n" for line in words.split("\n"))
    row = read_pieces(text, Self(Hints(writer)))
    found = [marks.pop(line, "?") for line in lines_of(text, row)]
    return book(writer, row, found, 1.0)


def imitated(imitation: Imitation) -> Book:
    row = read_pieces(imitation.text, Self(Hints(imitation.name)))
    lines = lines_of(imitation.text, row)
    marks = [imitation.voices.get(line, "n") for line in lines]
    for wanted in imitation.wanted:
        for line in wanted.lines:
            if line in lines:
                marks[lines.index(line)] = "o" if len(wanted.lines) == 1 else "?"
    for index, piece in enumerate(row):  # what stands between an address and its dateline
        above = row[max(0, index - 4) : index]
        if piece.kind == "dateline" and marks[index] == "n":
            opened = [
                at
                for at, p in enumerate(above, index - len(above))
                if marks[at] == "o" and p.kind == "address"
            ]
            for at in range(opened[-1] + 1, index) if opened else ():
                marks[at] = "e" if row[at].is_body and marks[at] == "n" else marks[at]
    return book(imitation.name, row, marks, imitation.weight)


def expectations(
    scores: Numbers, steps: Numbers, weights: Numbers
) -> tuple[float, Numbers, Numbers]:
    """For a batch of sequences: the log of their total score, and each label's and step's share."""
    peaks = scores.max(2, keepdims=True)
    odds, moves = np.exp(scores - peaks), np.exp(steps)
    forward, backward = odds.copy(), np.ones_like(odds)
    sums = np.empty_like(peaks)
    for at in range(CHUNK):
        if at:
            forward[at] *= forward[at - 1] @ moves
        sums[at] = forward[at].sum(1, keepdims=True)
        forward[at] /= sums[at]
    taken = np.zeros_like(moves)
    for at in range(CHUNK - 1, 0, -1):
        onward = backward[at] * odds[at] / sums[at]
        backward[at - 1] = onward @ moves.T
        taken += (forward[at - 1] * weights).T @ onward
    total = float(((np.log(sums) + peaks) * weights).sum())
    return total, forward * backward * weights, taken * moves


def fit(books: Sequence[Book], described: Described, seed: int) -> Weights:
    """The weights under which the right labels are likeliest."""
    seen: defaultdict[str, set[str]] = defaultdict(set)
    chunks = []
    for one, names in zip(books, described, strict=True):
        limits = labelling.limits(one.row)
        marked = [index for index, labels in enumerate(one.allowed) if labels]
        for name in {name for index in marked for name in names[index]}:
            seen[name].add(one.writer)
        for _, run in groupby(enumerate(marked), lambda pair: pair[1] - pair[0]):
            indexes = [index for _, index in run]
            chunks += [
                (one, names, limits, indexes[at : at + CHUNK])
                for at in range(0, len(indexes), CHUNK)
            ]
    known = [
        *STEPS,
        *sorted(name for name, writers in seen.items() if len(writers) >= FEWEST_BOOKS),
    ]
    rows = {name: index for index, name in enumerate(known)}
    free = np.zeros(
        (CHUNK, len(chunks), len(Label))
    )  # a short chunk is padded with unmarked pieces
    right, shown = np.zeros_like(free), np.empty((len(chunks), len(known)))
    chance = np.random.default_rng(seed)
    cells: list[list[int]] = [[] for _ in range(CHUNK * len(chunks))]
    for number, (one, names, limits, indexes) in enumerate(chunks):
        is_real = one.weight == 1
        shown[number] = (chance.random(len(known)) > HIDDEN) / (1 - HIDDEN) if is_real else 1
        for at, index in enumerate(indexes):
            free[at, number] = limits[index]
            right[at, number] = NEVER / 2
            right[at, number, list(one.allowed[index])] = 0
            cells[at * len(chunks) + number] = [rows[name] for name in names[index] if name in rows]
    columns = np.fromiter(chain.from_iterable(cells), np.int64)
    offsets = np.cumsum([0, *map(len, cells)])
    values = shown[np.repeat(np.arange(len(cells)) % len(chunks), np.diff(offsets)), columns]
    present = sparse.csr_array((values, columns, offsets), (len(cells), len(known)))
    present.eliminate_zeros()
    weights = np.array([[chunk[0].weight] for chunk in chunks])
    scale = 1 / np.sqrt(4 + np.sqrt(present.sum(0)))[:, None]  # speeds the search, and no more
    scale[: len(STEPS)] = 0.1

    def loss(flat: Numbers) -> tuple[float, Numbers]:
        shared = flat.reshape(len(known), -1) * scale
        table = shared @ SHARING
        scores, steps = (present @ table).reshape(free.shape) + free, table[: len(STEPS)] + BARRED
        every, wanted = (expectations(each, steps, weights) for each in (scores, scores + right))
        slope = present.T @ (every[1] - wanted[1]).reshape(len(cells), -1)
        slope[: len(STEPS)] += every[2] - wanted[2]
        value = every[0] - wanted[0] + PENALTY * (shared**2).sum()
        return value, ((slope @ SHARING.T + 2 * PENALTY * shared) * scale).ravel()

    start = np.zeros(len(known) * len(SHARING))
    best = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 70, "maxcor": 6}
    )
    table = (best.x.reshape(len(known), -1) * scale) @ SHARING
    table[len(STEPS) :] -= table[len(STEPS) :, [Label.TEXT]]  # only the differences matter
    return Weights(rows, np.vstack([table, np.zeros(len(Label))]))


def steady_fit(books: Sequence[Book], described: Described) -> Weights:
    """The mean of several fits, since each depends on which features chance hid from it."""
    fits = [fit(books, described, seed) for seed in range(FITS)]
    return Weights(fits[0].rows, np.mean([each.table for each in fits], axis=0))


def fit_both(books: Sequence[Book]) -> str:
    """Both passes' weights, as the text of `weights.tsv`."""
    first, fuller = steady_fit(books, [one.described for one in books]), []
    # The second pass must learn how far to trust the first on a book that the first has not seen.
    halves = [[one for one in books if half(one) != side] for side in (0, 1)]
    unseen = [fit(rest, [one.described for one in rest], 0) for rest in halves]
    for one in books:
        reader = unseen[half(one)] if one.weight == 1 else first
        scores = reader.scores(one.described) + labelling.limits(one.row)
        believed = labelling.editors_and_opens(labelling.beliefs(scores, reader.steps))
        alike = likeness(one.row, one.looks, *believed)
        fuller.append([a + b for a, b in zip(one.described, alike, strict=True)])
    lines = [
        "# Written by scripts/fit_splitter.py: what each feature adds to each label's score.",
        "\t".join(["pass", "feature", *(label.name.lower() for label in Label)]),
    ]
    for number, weights in enumerate((first, steady_fit(books, fuller)), 1):
        for name, index in weights.rows.items():
            cells = [f"{round(weight, 2) + 0:g}" for weight in weights.table[index]]
            if name in STEPS or np.abs(weights.table[index]).max() >= 0.03:
                lines.append("\t".join([str(number), name, *cells]))
    return "\n".join(lines) + "\n"


def half(one: Book) -> int:
    return sum(map(ord, surname(one.writer))) % 2


def surname(writer: str) -> str:
    return writer.partition(",")[0].split()[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without", nargs="*", default=[], metavar="SURNAME")
    left_out = parser.parse_args().without
    books = [*real_books(), *map(imitated, (*imitations(), *typed_collections()))]
    kept = [one for one in books if surname(one.writer) not in left_out]
    WEIGHTS.write_text(fit_both(kept), "utf-8")


if __name__ == "__main__":
    main()
