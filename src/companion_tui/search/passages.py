"""From the scores of chunks to passages.

A subject runs on for longer than its name is repeated, so a chunk borrows from its neighbours.
"""

import heapq
import math
from collections.abc import Sequence

from companion_tui.archive.passage import Passage
from companion_tui.search.index import Index

PASSAGE_WORDS = 200
_CANDIDATES = 30  # chunks weighed with their neighbours, for each passage wanted
_NEAR, _FAR = 3, 12  # chunks on each side
_WORDS_BESIDE_MEANING = 0.3
_LEAST_LIKENESS = 0.2  # below this, a chunk with none of the query's words is no result at all


def rank(
    index: Index, words: dict[int, float], likeness: Sequence[float] | None, limit: int
) -> list[Passage]:
    """`words` scores the chunks that match. `likeness`, if given, scores all by their meaning."""
    if likeness is None:
        scores, borrowing = [0.0] * len(index), 1.0
        candidates = list(words)
        word_weight = 1.0
    else:
        mean = math.fsum(likeness) / len(index)
        scores, borrowing = [value - mean for value in likeness], 0.6
        candidates = [i for i, v in enumerate(likeness) if v >= _LEAST_LIKENESS or i in words]
        # The two kinds of score are put on one scale by their spread.
        spread = math.hypot(*scores) or 1.0
        word_weight = _WORDS_BESIDE_MEANING * spread / (math.hypot(*sorted(words.values())) or 1.0)
    for chunk, score in words.items():
        scores[chunk] += word_weight * score
    best = heapq.nlargest(_CANDIDATES * limit, sorted(candidates), key=scores.__getitem__)
    weighed = {p: scores[p] + borrowing * _surroundings(index, scores, p) for p in best}
    taken: set[int] = set()
    passages: list[Passage] = []
    for chunk in sorted(weighed, key=weighed.__getitem__, reverse=True):
        if chunk not in taken and len(passages) < limit:
            passages.append(_grow(index, scores, chunk, taken, weighed[chunk]))
    return passages


def _surroundings(index: Index, scores: list[float], chunk: int) -> float:
    place, total = index.places[chunk], 0.0
    for reach in (_NEAR, _FAR):
        first = max(index.firsts[place], chunk - reach)
        stop = min(index.firsts[place + 1], chunk + reach + 1)
        total += sum(scores[first:stop]) / max(stop - first, reach + 1)
    return total


def _grow(index: Index, scores: list[float], chunk: int, taken: set[int], score: float) -> Passage:
    """Widen a chunk towards its better neighbours, until it is a passage."""
    place = index.places[chunk]
    within = range(index.firsts[place], index.firsts[place + 1])
    first = last = chunk
    room = PASSAGE_WORDS - index.sizes[first]
    while open_sides := [
        side
        for side in (last + 1, first - 1)
        if side in within and side not in taken and index.sizes[side] <= room
    ]:
        side = max(
            open_sides,
            key=lambda s: (scores[s] / abs(s - chunk), -abs(s - chunk)),
        )
        first, last, room = min(first, side), max(last, side), room - index.sizes[side]
    taken.update(range(first, last + 1))
    return index.passage(first, last, score)
