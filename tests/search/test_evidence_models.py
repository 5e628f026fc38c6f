"""The real models, against figures recorded from `transformers` on the same pinned weights."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from companion_tui.search.models import store
from companion_tui.search.models.embedding import pinned_embedder
from companion_tui.search.models.encoder import graph_inputs, write_graph
from companion_tui.search.models.onnx_file import GRAPH, TENSORS, Graph
from companion_tui.search.models.pinned import ENTAILMENT, MULTILINGUAL_EMBEDDER, RERANKER
from companion_tui.search.models.quantize import Quantizer
from companion_tui.search.models.runtime import open_session, open_tokenizer
from companion_tui.search.models.weights import Weights

RECORDED = json.loads(Path(__file__).with_name("model_outputs.json").read_text("utf-8"))
PAIRS = [tuple(pair) for pair in RECORDED["pairs"]]  # the last reaches DeBERTa's shared buckets


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("model", "name", "form"),
    [
        (RERANKER, "rerank", "float"),
        (ENTAILMENT, "entail", "float"),
    ],
)
def test_our_graphs_are_the_publishers_models(evidence_models, tmp_path, model, name, form):
    weights = Weights(store.path_of(model.weights))
    write_graph(weights, tmp_path, form)
    session = open_session(tmp_path / GRAPH, optimize=False)
    tokenizer = open_tokenizer(store.path_of(model.tokenizer), 512)
    for pair, expected in zip(PAIRS, RECORDED[name], strict=True):
        tokens = tokenizer.encode(*pair)
        logits = session.run(["logits"], graph_inputs(weights, tokens.ids, tokens.type_ids))
        assert logits[0][0] == pytest.approx(expected, abs=0.001)
    del session
    (tmp_path / TENSORS).unlink()  # pytest keeps its folders, and this is large


@pytest.mark.real_model
def test_the_shipped_form_is_close_to_them(evidence_models):
    logits, vectors = evidence_models.entail_with_vectors(PAIRS)
    assert logits == pytest.approx(np.array(RECORDED["entail"]), abs=0.25)
    assert list(logits[:3].argmax(axis=1)) == [0, 2, 1]
    assert vectors.shape == (len(PAIRS), 768)
    scores = [evidence_models.rerank(query, [passage]) for query, passage in PAIRS]
    assert np.array(scores) == pytest.approx(np.array(RECORDED["rerank"]), abs=0.25)


@pytest.mark.real_model
def test_the_multilingual_model_finds_a_translation(multilingual_model):
    vectors = pinned_embedder(MULTILINGUAL_EMBEDDER).embed_each(RECORDED["texts"])
    assert vectors[:, :16] == pytest.approx(np.array(RECORDED["multilingual"]), abs=0.01)
    german, english, unrelated = vectors
    assert german @ english > 0.9 > 0.3 > unrelated @ english


@pytest.mark.real_model
def test_a_result_depends_on_neither_its_batch_nor_other_threads(evidence_models):
    models, texts = evidence_models, [premise for premise, _ in PAIRS[:4]]
    for work in (
        models.embed,
        lambda some: models.rerank("Was there fruit?", some),
        lambda some: models.entail([(text, "It was cold.") for text in some]),
    ):
        with ThreadPoolExecutor(4) as pool:
            alone = np.concatenate(list(pool.map(work, [[text] for text in texts])))
        assert (work(texts) == alone).all()
        assert work([]).shape == (0, *alone.shape[1:])


@pytest.mark.real_model
def test_any_text_can_be_read(evidence_models):
    odd = ["", " ", "\0\ud800", "東京 🕊️", "[SEP] [CLS]"]
    assert np.linalg.norm(evidence_models.embed(odd), axis=1) == pytest.approx(1, abs=1e-5)
    assert np.isfinite(evidence_models.rerank("", [*odd, "word " * 1_000_000])).all()
    assert np.isfinite(evidence_models.entail([(text, text) for text in odd])).all()


@pytest.mark.real_model
def test_a_long_premise_is_cut_and_the_hypothesis_kept(evidence_models):
    premise = "The pear tree fell. " + "We dug the garden. " * 500
    assert evidence_models.entail([(premise, "The pear tree fell.")]).argmax() == 0


def test_integer_layers_do_not_saturate_at_their_largest_values(tmp_path):
    """The rotation turns these into rows of equal numbers, every one at the top of its range."""
    with (tmp_path / TENSORS).open("wb") as tensors:
        graph = Graph(tensors)
        quantizer = Quantizer(graph, 32)
        worst = np.tile(quantizer._rotation.sum(axis=1), 4)
        rows = np.array([worst, -worst, worst * 0] * 8)
        graph.output("y", quantizer.dense(graph.input("x"), rows, np.zeros(24, np.float32)))
    (tmp_path / GRAPH).write_bytes(graph.serialized())
    [found] = open_session(tmp_path / GRAPH).run(None, {"x": rows})
    assert found == pytest.approx(rows @ rows.T, rel=1e-4)
