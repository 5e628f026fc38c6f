"""From the best chunks to passages that are long enough to read."""

from companion_tui.archive.passage import Passage
from companion_tui.search.index import Index
from companion_tui.search.rank import Ranking

PASSAGE_WORDS = 200


def passages_of(index: Index, ranking: Ranking, limit: int) -> list[Passage]:
    """The best `limit`, of which no two overlap."""
    taken: set[int] = set()
    passages: list[Passage] = []
    for chunk in ranking.order:
        if len(passages) >= limit:
            break
        if chunk not in taken:
            passages.append(_grow(index, ranking, chunk, taken))
    return passages


def _grow(index: Index, ranking: Ranking, chunk: int, taken: set[int]) -> Passage:
    """Widen a chunk towards its nearer and better neighbours."""
    place, scores = index.places[chunk], ranking.scores
    within = range(index.firsts[place], index.firsts[place + 1])
    first = last = chunk
    room = PASSAGE_WORDS - index.sizes[first]
    while open_sides := [
        side
        for side in (last + 1, first - 1)
        if side in within and side not in taken and index.sizes[side] <= room
    ]:
        side = max(open_sides, key=lambda s: scores[s] - 2 * abs(s - chunk))
        first, last, room = min(first, side), max(last, side), room - index.sizes[side]
    taken.update(range(first, last + 1))
    return index.passage(first, last, float(scores[chunk]))
