"""Words of like meaning, such as "dad" and "father", from the reranker's own table of words."""

import threading
from functools import lru_cache

import numpy as np

from companion_tui.search.models import store
from companion_tui.search.models.pinned import RERANKER
from companion_tui.search.models.runtime import open_tokenizer
from companion_tui.search.models.weights import Weights

_MOST_WORDS = 24
_LEAST_COSINE = 0.36
_loading = threading.Lock()


class _Table:
    def __init__(self) -> None:
        self._tokenizer = open_tokenizer(store.checked_path(RERANKER, RERANKER.tokenizer), 16)
        vectors = Weights(store.path_of(RERANKER.weights))["embeddings.word_embeddings.weight"]
        vectors -= vectors.mean(axis=0)  # what all words share says nothing of any
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        self._vectors = vectors

    def near(self, word: str) -> dict[str, float]:
        forms = (word, word.removesuffix("s"), word.removesuffix("ed"), word.removesuffix("ing"))
        number = next(filter(None, map(self._tokenizer.token_to_id, forms)), None)
        if number is None:
            return {}
        cosines = np.einsum("ij,j->i", self._vectors, self._vectors[number])
        near = np.flatnonzero(cosines >= _LEAST_COSINE)
        best = near[np.argsort(-cosines[near], kind="stable")][: _MOST_WORDS + 1]
        words = {self._tokenizer.id_to_token(n): round(float(cosines[n]), 3) for n in best}
        return {other: cosine for other, cosine in words.items() if other.isalpha()}


@lru_cache(maxsize=1)
def _table() -> _Table:
    return _Table()


@lru_cache(maxsize=1_024)
def related_words(word: str) -> dict[str, float]:
    """The nearest English words, with their cosines. The reranker must have been downloaded."""
    with _loading:
        table = _table()
    return table.near(word)
