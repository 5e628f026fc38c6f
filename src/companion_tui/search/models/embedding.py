"""The models that turn a text into a vector."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from companion_tui.base.errors import ServiceError
from companion_tui.base.text import clean, digest
from companion_tui.search.models import store
from companion_tui.search.models.pinned import PinnedModel
from companion_tui.search.models.runtime import Network, open_session, open_tokenizer, side_by_side
from companion_tui.search.models.weights import Floats

Vectors = NDArray[np.int8]
SCALE = 360  # a unit vector's parts are seldom above a third, so they fit a byte at this scale
_MOST_TOKENS = 256
_loading = threading.Lock()


class Embedder:
    """A sentence-transformers model that is pooled by the mean. `key` tells it from any other."""

    def __init__(self, key: str, token_vectors: Callable[[str], Floats]) -> None:
        self.key, self._token_vectors = key, token_vectors
        self.width = len(self.embed("A trial."))

    def embed(self, text: str) -> Floats:
        """One text at a time: in a batch, a quantized model lets each text alter the others."""
        vector: Floats = np.atleast_2d(self._token_vectors(text)).mean(axis=0)
        return vector / (np.linalg.norm(vector) or np.float32(1))

    def embed_each(self, texts: Sequence[str]) -> Floats:
        return np.array(side_by_side(self.embed, texts), np.float32).reshape(-1, self.width)

    def embed_all(self, texts: list[str]) -> Vectors:
        """The vectors in a byte a part, for keeping."""
        vectors = np.array([self.embed(text) for text in texts]).reshape(len(texts), self.width)
        return np.clip(np.rint(vectors * SCALE), -127, 127).astype(np.int8)


def onnx_embedder(weights: Path, vocabulary: Path) -> Embedder:
    """A model that was published in ONNX form."""

    def token_vectors(text: str) -> Floats:
        ids = np.array([tokenizer.encode(clean(text)).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        tokens: Floats = session.run(None, {name: given[name] for name in inputs})[0][0]
        return tokens

    try:
        key = digest(digest(weights.read_bytes()) + vocabulary.read_text("utf-8"))
        session, tokenizer = open_session(weights), open_tokenizer(vocabulary, _MOST_TOKENS)
        inputs = [given.name for given in session.get_inputs()]
        return Embedder(key, token_vectors)
    except Exception as error:  # neither library has an error family of its own
        raise ServiceError(
            f"The embedding model at {weights} cannot be used.",
            "Choose another with --embedding-model.",
        ) from error


def pinned_embedder(model: PinnedModel) -> Embedder:
    """Loaded once for the process. Raises a `CompanionError` if it is missing or damaged."""
    with _loading:
        return _pinned_embedder(model, store.models_dir())


@lru_cache(maxsize=2)
def _pinned_embedder(model: PinnedModel, folder: Path) -> Embedder:
    if model.needs_graph:
        network = Network(model, _MOST_TOKENS)
        key = digest(f"{model.weights.sha256} {store.GRAPH_VERSION}")
        return Embedder(key, lambda text: network.run([text])[0])
    vocabulary, weights = (store.checked_path(model, file) for file in model.files)
    return onnx_embedder(weights, vocabulary)
