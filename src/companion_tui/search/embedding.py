"""The model that turns a text into a vector. Importing this needs the `meaning` extra."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from companion_tui.base.errors import ServiceError
from companion_tui.base.text import clean, digest

Vectors = NDArray[np.int8]
SCALE = 360  # a unit vector's parts are seldom above a third, so they fit a byte at this scale
_MOST_TOKENS = 256


class Embedder:
    """Any sentence-transformers model in ONNX form that is pooled by the mean."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            model, vocabulary = weights.read_bytes(), tokenizer.read_text("utf-8")
            self.key = digest(digest(model) + vocabulary)
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            self._inputs = [given.name for given in self._session.get_inputs()]
            self._tokenizer = Tokenizer.from_str(vocabulary)
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MOST_TOKENS)
            self.width = len(self.embed("A trial."))
        except Exception as error:  # neither library has an error family of its own
            raise ServiceError(
                f"The embedding model at {weights} cannot be used.",
                "Delete it and search again, or choose another with --embedding-model.",
            ) from error

    def embed(self, text: str) -> NDArray[np.float32]:
        """One text at a time: in a batch, a quantized model lets each text alter the others."""
        ids = np.array([self._tokenizer.encode(clean(text)).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        vector: NDArray[np.float32] = np.atleast_2d(tokens).mean(axis=0)
        return vector / (np.linalg.norm(vector) or np.float32(1))

    def embed_all(self, texts: list[str]) -> Vectors:
        vectors = np.array([self.embed(text) for text in texts]).reshape(len(texts), self.width)
        return np.clip(np.rint(vectors * SCALE), -127, 127).astype(np.int8)
