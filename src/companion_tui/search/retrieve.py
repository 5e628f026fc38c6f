"""The chunks nearest to a text, by its words and by its meaning, among just some documents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.progress import Progress
from companion_tui.persona.persona import Persona
from companion_tui.search.index import Index, Scores, index_of
from companion_tui.search.reading import ready_meaning
from companion_tui.search.vectors import Meaning
from companion_tui.search.vocabulary import named_lists, words_of

_MOST_WORDS = 200


@dataclass(frozen=True)
class Match(Passage):
    """A chunk. Its `score` is the reciprocal rank fusion of its places in the two lists."""

    word_score: float = 0.0  # BM25
    cosine: float | None = None  # None if the search was by words alone


def best_of(scores: Scores, limit: int, least: float = 0.0) -> list[int]:
    """The places of the highest scores above `least`, best first. Ties go to the earlier."""
    if 0 < limit < len(scores):
        least = max(least, np.nextafter(np.partition(scores, -limit)[-limit], -math.inf))
    places = np.flatnonzero(scores > least)
    return list(places[np.argsort(-scores[places], kind="stable")][:limit].tolist())


def retrieve(
    persona: Persona,
    documents: Sequence[Document],
    texts: Sequence[str],
    limit: int,
    *,
    by_meaning: bool = True,
    wait: Progress | None = None,
) -> list[list[Match]]:
    """For each text, the best `limit` chunks by words and the best `limit` by meaning, best first.

    Given `wait`, whatever is not yet embedded is embedded first, however long that takes.
    Otherwise only a little is, and beyond that the search is by words alone.
    """
    index = index_of(persona, documents)
    meaning = ready_meaning(index, wait)[0] if by_meaning and len(index) else None
    return [_matches(index, meaning, text, limit) for text in texts]


def _matches(index: Index, meaning: Meaning | None, text: str, limit: int) -> list[Match]:
    grammar = named_lists("grammar")
    small = grammar["English"] | grammar.get(index.language, frozenset())
    words = [word for word in words_of(text) if word not in small][:_MOST_WORDS]
    word_scores = index.words.scores(dict.fromkeys(words, 1.0))
    cosines = meaning.likeness(text, index) if meaning else None
    fused: dict[int, float] = {}
    for ranked in (best_of(word_scores, limit), [] if cosines is None else best_of(cosines, limit)):
        for place, chunk in enumerate(ranked):
            fused[chunk] = fused.get(chunk, 0.0) + 1 / (60 + place)
    return [
        Match(
            **vars(index.passage(chunk, score=fused[chunk])),
            word_score=float(word_scores[chunk]),
            cosine=None if cosines is None else float(cosines[chunk]),
        )
        for chunk in sorted(fused, key=fused.__getitem__, reverse=True)
    ]


def rarity(persona: Persona, documents: Sequence[Document], words: Sequence[str]) -> list[float]:
    """For each word or phrase: from near 0 if it is everywhere in them, to 1 if it is nowhere."""
    return list(map(index_of(persona, documents).rarity, words))
