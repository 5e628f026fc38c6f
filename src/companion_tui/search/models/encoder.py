"""BERT and DeBERTa-v3 as ONNX graphs, built from their publishers' weights.

A graph reads one text, so there is no padding, and no text can alter another's result. It is
given the tokens' embeddings, which stay on disk since they are most of a model.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from companion_tui.search.models.onnx_file import GRAPH, TENSORS, Array, Graph
from companion_tui.search.models.quantize import Quantizer
from companion_tui.search.models.weights import Floats, Weights

# "float" is exact. "plain" is too, and takes no short cut: it is the benchmarks' unit of time.
Form = Literal["int8", "float", "plain"]

_HEADS = 12  # in every model that we pin
_BUCKETS, _FARTHEST = 256, 511  # DeBERTa-v3's relative positions
_RELATIVE = "encoder.rel_embeddings.weight"


def write_graph(weights: Weights, folder: Path, form: Form) -> None:
    """A classifier's outputs are `logits` and `pooled`. Any other model's is `tokens`."""
    with (folder / TENSORS).open("wb") as tensors:
        graph = Graph(tensors)
        (_Deberta if _RELATIVE in weights else _Bert)(graph, weights, form).build()
    (folder / GRAPH).write_bytes(graph.serialized())


def graph_inputs(weights: Weights, ids: Sequence[int], types: Sequence[int]) -> dict[str, Array]:
    embedded = weights.rows("embeddings.word_embeddings.weight", ids)
    if _RELATIVE in weights:
        return {"embedded": embedded, **_relative_positions(len(ids))}
    embedded += weights.kept("embeddings.position_embeddings.weight")[: len(ids)]
    embedded += weights.kept("embeddings.token_type_embeddings.weight")[list(types)]
    return {"embedded": embedded}


def _relative_positions(length: int) -> dict[str, Array]:
    """The range of buckets that a text this long uses, and each pair of tokens' place in it."""
    places, near = np.arange(length), _BUCKETS // 2
    apart = places[:, None] - places
    far = np.log(np.maximum(abs(apart), near) / near) / np.log(_FARTHEST / near) * (near - 1)
    buckets = np.where(abs(apart) <= near, apart, np.sign(apart) * (np.ceil(far) + near))
    buckets = np.clip(buckets.astype(np.int64) + _BUCKETS, 0, 2 * _BUCKETS - 1)
    first, end = buckets.min(), buckets.max() + 1
    return {"first": np.array([first]), "end": np.array([end]), "buckets": buckets - first}


class _Bert:
    epsilon = 1e-12
    projections = ("query", "key", "value")
    score_terms = 1
    pooling = "Tanh"
    block = 32

    def __init__(self, graph: Graph, weights: Weights, form: Form) -> None:
        self.graph, self.op, self.weights, self.form = graph, graph.op, weights, form
        self.quantizer = Quantizer(graph, self.block) if form == "int8" else None
        self.width = len(weights["embeddings.LayerNorm.bias"])

    def build(self) -> None:
        names = (f"encoder.layer.{number}." for number in range(24))
        layers = [name for name in names if f"{name}output.dense.bias" in self.weights]
        classifies = "classifier.bias" in self.weights
        tokens = self.normalized(self.graph.input("embedded"), "embeddings.LayerNorm")
        for layer in layers:
            # A classifier reads only the first token of the last layer.
            first_only = classifies and layer == layers[-1] and self.form != "plain"
            tokens = self.layer(tokens, layer, first_only)
        if classifies:
            pooled = self.op(self.pooling, self.exact(self.first(tokens), "pooler.dense"))
            self.graph.output("logits", self.exact(pooled, "classifier"))
            self.graph.output("pooled", pooled)
        else:
            self.graph.output("tokens", tokens)

    def layer(self, tokens: str, layer: str, first_only: bool) -> str:
        wanted = self.first(tokens) if first_only else tokens
        query, key, value = (
            self.by_head(self.dense(source, f"{layer}attention.self.{name}"))
            for source, name in zip((wanted, tokens, tokens), self.projections, strict=True)
        )
        shares = self.op("Softmax", self.scores(query, key, layer, first_only), axis=-1)
        read = self.op("Transpose", self.op("MatMul", shares, value), perm=[1, 0, 2])
        read = self.op("Reshape", read, [-1, self.width])
        tokens = self.added(wanted, read, f"{layer}attention.output.")
        wide = self.op("com.microsoft.Gelu", self.dense(tokens, f"{layer}intermediate.dense"))
        return self.added(tokens, wide, f"{layer}output.")

    def scores(self, query: str, key: str, layer: str, first_only: bool) -> str:
        return self.products(query, key)

    def products(self, these: str, those: str) -> str:
        scale = float((self.width / _HEADS * self.score_terms) ** -0.5)
        return self.op("com.microsoft.FusedMatMul", these, those, transB=1, alpha=scale)

    def by_head(self, tokens: str) -> str:
        return self.op("Transpose", self.op("Reshape", tokens, [0, _HEADS, -1]), perm=[1, 0, 2])

    def first(self, tokens: str) -> str:
        return self.op("Slice", tokens, [0], [1], [0])

    def added(self, tokens: str, change: str, block: str) -> str:
        total = self.op("Add", self.dense(change, f"{block}dense"), tokens)
        return self.normalized(total, f"{block}LayerNorm")

    def normalized(self, tokens: str, name: str) -> str:
        return self.op("LayerNormalization", tokens, *self.parameters(name), epsilon=self.epsilon)

    def parameters(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def exact(self, tokens: str, name: str) -> str:
        return self.op("Gemm", tokens, *self.parameters(name), transB=1)

    def dense(self, tokens: str, name: str) -> str:
        if self.quantizer:
            return self.quantizer.dense(tokens, *self.parameters(name))
        return self.exact(tokens, name)


class _Deberta(_Bert):
    """Attention also scores each query and each key against the distance between them."""

    epsilon = 1e-7
    projections = ("query_proj", "key_proj", "value_proj")
    score_terms = 3
    pooling = "com.microsoft.Gelu"
    block = 128

    def build(self) -> None:
        self.used = [self.graph.input(name, "int64") for name in ("first", "end")]
        buckets = self.op("Unsqueeze", self.graph.input("buckets", "int64"), [0])
        self.by_query = self.op("Expand", buckets, [_HEADS, 1, 1])
        self.by_key = self.op(
            "Expand", self.op("Transpose", buckets, perm=[0, 2, 1]), [_HEADS, 1, 1]
        )
        table = self.weights[_RELATIVE]
        gain, bias = self.parameters("encoder.LayerNorm")
        spread = np.sqrt(table.var(1, keepdims=True) + self.epsilon)
        self.distances = (table - table.mean(1, keepdims=True)) / spread * gain + bias
        super().build()

    def scores(self, query: str, key: str, layer: str, first_only: bool) -> str:
        by_query, by_key = self.by_query, self.by_key
        if first_only:
            by_query = self.op("Slice", by_query, [0], [1], [1])
            by_key = self.op("Slice", by_key, [0], [1], [2])
        of_query = self.products(query, self.projected(f"{layer}attention.self.key_proj"))
        of_key = self.products(key, self.projected(f"{layer}attention.self.query_proj"))
        of_query = self.op("GatherElements", of_query, by_query, axis=2)
        of_key = self.op("GatherElements", of_key, by_key, axis=2)
        of_key = self.op("Transpose", of_key, perm=[0, 2, 1])
        return self.op("Sum", self.products(query, key), of_query, of_key)

    def projected(self, name: str) -> str:
        """The distances as queries or keys. They do not depend on the text, so are made once."""
        if self.form == "plain":
            table = self.by_head(self.exact(self.graph.constant(self.distances), name))
        else:
            matrix, bias = self.parameters(name)
            heads = (self.distances @ matrix.T + bias).reshape(2 * _BUCKETS, _HEADS, -1)
            table = self.graph.constant(heads.transpose(1, 0, 2))
        return self.op("Slice", table, *self.used, [1])
