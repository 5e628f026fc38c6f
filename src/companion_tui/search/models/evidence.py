"""The evidence models: search by meaning, reranking and entailment. Nothing here downloads."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from companion_tui.search.models import store
from companion_tui.search.models.pinned import (
    EMBEDDER,
    ENTAILMENT,
    EVIDENCE,
    RERANKER,
    Models,
    PinnedModel,
)

if TYPE_CHECKING:
    from companion_tui.search.models.embedding import Embedder
    from companion_tui.search.models.runtime import Network
    from companion_tui.search.models.weights import Floats

MOST_TOKENS = 512  # of a pair


def evidence_ready(needed: Models = EVIDENCE) -> bool:
    """True once they are downloaded. It loads and reads nothing."""
    return store.is_downloaded(needed)


def open_evidence(needed: Models = EVIDENCE) -> "EvidenceModels":
    """The models, shared by the whole process. Raises a `CompanionError` if they are not here."""
    store.require(needed)
    return _shared(store.models_dir())


@lru_cache(maxsize=1)
def _shared(folder: Path) -> "EvidenceModels":
    return EvidenceModels()


class EvidenceModels:
    """Each model loads at its first use, which raises a `CompanionError` if it is damaged.

    Any thread may call. Texts are read one at a time, so a result never depends on its batch.
    """

    def __init__(self, entailment: PinnedModel = ENTAILMENT) -> None:
        self._entailment = entailment
        self._networks: dict[PinnedModel, Network] = {}
        self._loading = {model: threading.Lock() for model in (RERANKER, entailment)}
        names = (f"{model.name}@{model.revision[:7]}" for model in (EMBEDDER, RERANKER, entailment))
        self.identity = f"{', '.join(names)} (int8, graph {store.GRAPH_VERSION})"

    @property
    def embedder(self) -> "Embedder":
        from companion_tui.search.models.embedding import pinned_embedder

        return pinned_embedder(EMBEDDER)

    def embed(self, texts: Sequence[str]) -> "Floats":
        """A unit vector for each text."""
        return self.embedder.embed_each(texts)

    def rerank(self, query: str, passages: Sequence[str]) -> "Floats":
        """A logit for each passage: about -11 if unrelated, and above 0 if it speaks of this."""
        return self._classify(RERANKER, [(query, text) for text in passages], (1, 384))[0][:, 0]

    def entail(self, pairs: Sequence[tuple[str, str]]) -> "Floats":
        """For each premise and hypothesis, logits of entailment, neutral and contradiction."""
        return self.entail_with_vectors(pairs)[0]

    def entail_with_vectors(self, pairs: Sequence[tuple[str, str]]) -> tuple["Floats", "Floats"]:
        """The logits, and the pooled vectors that the classifier made them from."""
        return self._classify(self._entailment, pairs, (3, 768))

    def _classify(
        self, model: PinnedModel, pairs: Sequence[tuple[str, str]], widths: tuple[int, int]
    ) -> tuple["Floats", "Floats"]:
        import numpy as np

        from companion_tui.search.models.runtime import Network, side_by_side

        if not pairs:
            return np.empty((0, widths[0]), np.float32), np.empty((0, widths[1]), np.float32)
        with self._loading[model]:
            if model not in self._networks:
                self._networks[model] = Network(model, MOST_TOKENS)
        logits, pooled = zip(*side_by_side(self._networks[model].run, pairs), strict=True)
        return np.concatenate(logits), np.concatenate(pooled)
