"""The evidence models: their speed and memory, and how close int8 comes to the exact figures."""

import csv
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.common import SHARED, peak_megabytes, report, seconds
from companion_tui.search.models import store
from companion_tui.search.models.encoder import graph_inputs, write_graph
from companion_tui.search.models.evidence import EvidenceModels, evidence_ready, open_evidence
from companion_tui.search.models.onnx_file import GRAPH
from companion_tui.search.models.pinned import ENTAILMENT, RERANKER, PinnedModel
from companion_tui.search.models.runtime import open_session, open_tokenizer
from companion_tui.search.models.weights import Weights

PLAIN_TOKENS = 85


def use_downloaded_models() -> None:
    """Call this before `scratch_home`, which would hide the models."""
    os.environ["COMPANION_MODELS"] = str(store.models_dir())
    if not evidence_ready():
        sys.exit("Run `companion models download evidence` first.")


@contextmanager
def _plain(model: PinnedModel) -> Iterator[Callable[[list[int], list[int]], np.ndarray]]:
    weights = Weights(store.path_of(model.weights))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_graph(weights, Path(folder), "plain")
        session = open_session(Path(folder) / GRAPH)
        yield lambda ids, types: session.run(None, graph_inputs(weights, ids, types))[0][0]


def plain_pass(model: PinnedModel) -> float:
    """CPU seconds for 85 tokens in float32, as ONNX Runtime runs it by default.

    Measure memory before this.
    """
    with _plain(model) as run:
        return seconds(lambda: run(list(range(2000, 2000 + PLAIN_TOKENS)), [0] * PLAIN_TOKENS))


def _exact(model: PinnedModel, pairs: list[tuple[str, str]]) -> np.ndarray:
    tokenizer = open_tokenizer(store.path_of(model.tokenizer), 512)
    with _plain(model) as run:
        return np.array([run(each.ids, each.type_ids) for each in tokenizer.encode_batch(pairs)])


def _agreement(models: EvidenceModels) -> None:
    with (SHARED / "evaluation/begin/begin_dev_wow.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[2::5][:80]
    pairs = [(row["knowledge"], row["response"]) for row in rows]
    ours, exact = models.entail(pairs), _exact(ENTAILMENT, pairs)
    ranked = np.array([models.rerank(query, [passage]) for query, passage in pairs])
    for name, error in (
        ("Entailment", ours - exact),
        ("Reranker", ranked - _exact(RERANKER, pairs)),
    ):
        figure = f"{abs(error).mean():.3f} on average, {abs(error).max():.2f} at most"
        report(f"{name} logits, int8 from float32", figure)
    same = (ours.argmax(1) == exact.argmax(1)).sum()
    report("The same entailment label in int8", f"{same} of {len(pairs)}")


def main() -> None:
    use_downloaded_models()
    models = open_evidence()
    # Time depends on the number of tokens alone, and each of these words is one.
    claim, passage, window = ("house " * words for words in (20, 62, 87))
    start = time.process_time()
    models.embed(["a"]), models.rerank("a", ["a"]), models.entail([("a", "a")])
    loading = time.process_time() - start

    def check() -> None:
        """On one core, as the plain pass is."""
        for _ in range(6):
            models.embed([claim])
        for _ in range(90):
            models.rerank(claim, [passage])
        for _ in range(20):
            models.entail([(window, claim)])

    checking, memory = seconds(check, 2), peak_megabytes()
    unit = plain_pass(ENTAILMENT)
    what = "20 entailment pairs of 110 tokens and 90 reranker pairs of 85"
    report(what, f"{checking / unit:.1f} plain passes of {unit * 1000:.0f} ms")
    report("Loading all three models", f"{loading / unit:.1f} plain passes")
    report("Memory with all three at work", f"{memory:.0f} MB", "1,200 MB")
    _agreement(models)


if __name__ == "__main__":
    main()
