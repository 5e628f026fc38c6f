"""Running a model with ONNX Runtime, which is imported only here and only when needed."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from companion_tui.base.errors import ServiceError
from companion_tui.base.text import clean
from companion_tui.search.models import store
from companion_tui.search.models.encoder import graph_inputs
from companion_tui.search.models.onnx_file import GRAPH
from companion_tui.search.models.pinned import PinnedModel
from companion_tui.search.models.weights import Floats, Weights

T = TypeVar("T")
R = TypeVar("R")
_MOST_THREADS = 4
_LONGEST_TOKEN = 32  # letters; it bounds how much of a huge text is worth tokenizing


def open_session(graph: Path, *, optimize: bool = True) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
    try:
        import onnxruntime
    except ImportError as error:
        raise ServiceError(
            f"ONNX Runtime cannot start on this computer ({error}).",
            "Install Companion again. On Windows, install the Visual C++ runtime first.",
        ) from error
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # texts run side by side, which wastes less
    options.log_severity_level = 4
    if not optimize:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])


def open_tokenizer(path: Path, most_tokens: int) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    tokenizer.encode_special_tokens = True  # "[SEP]" in a letter is only text
    return tokenizer


def side_by_side(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The result for each item, in order, using a few cores."""
    threads = min(_MOST_THREADS, os.cpu_count() or 1, len(items))
    if threads < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


class Network:
    """A pinned model whose graph we built. It may be run from several threads at once."""

    def __init__(self, model: PinnedModel, most_tokens: int) -> None:
        self._most_letters = most_tokens * _LONGEST_TOKEN
        self._tokenizer = open_tokenizer(store.checked_path(model, model.tokenizer), most_tokens)
        # The graph is lean already, and optimizing would only slow the loading.
        self._session = open_session(store.prepared(model) / GRAPH, optimize=False)
        self._weights = Weights(store.path_of(model.weights))

    def run(self, texts: Sequence[str]) -> list[Floats]:
        """The graph's outputs for one text or one pair. The longer is cut short to fit."""
        tokens = self._tokenizer.encode(*(clean(text[: self._most_letters]) for text in texts))
        given = graph_inputs(self._weights, tokens.ids, tokens.type_ids)
        return list(self._session.run(None, given))
