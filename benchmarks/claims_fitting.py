"""Fit the weights behind the sentence verdicts, and score each writer by a fit that left them out.

python -m benchmarks.claims_fitting [--write]      about twenty minutes of one core
"""

import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.common import SHARED, report, scratch_home
from benchmarks.evidence import use_downloaded_models
from companion_tui.audit.claims import weights as stored
from companion_tui.audit.claims.check import reader_for, weigh
from companion_tui.audit.claims.passages import Signs
from companion_tui.audit.claims.statements import Statement, statements
from companion_tui.audit.claims.talk import talk_signs
from companion_tui.audit.claims.weights import Thresholds, Weights
from companion_tui.base import toml_text
from companion_tui.base.records import to_table
from companion_tui.cli.root import companion
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona
from companion_tui.search.models.evidence import EvidenceModels, open_evidence

DATA = Path(__file__).with_name("data")
VERDICTS = "supported", "contradicted", "later", "unrecorded"
THRESHOLDS = Thresholds(talk=0.3, maybe_talk=-2.0, supported=0.7, doubtful=0.38)
_VERDICT_PENALTY, _TALK_PENALTY, _EMBEDDING_SCALE = 5.0, 0.25, 2.5


@dataclass
class Reply:
    writer: str
    admission: Admission
    question: str
    sentences: list[dict[str, Any]]  # each has `text`, `label` and `evidence`
    signs: list[tuple[Signs, str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(sentence["text"] for sentence in self.sentences)

    @property
    def statements(self) -> list[Statement]:
        return statements(self.text, self.question)


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


@cache
def _book(name: str) -> list[str]:
    content = (SHARED / name).read_bytes()
    try:
        return _words(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return _words(content.decode("latin-1"))


def labelled_replies(folder: Path) -> Iterator[Reply]:
    """The shared replies, then ours. A book is imported into `folder` unless it is there."""
    personas: dict[str, Persona] = {}
    for row in [*_rows(SHARED / "evaluation/claims.jsonl"), *_rows(DATA / "claims.jsonl")]:
        writer = row["persona"]
        if writer not in personas:
            if "book" in row and not (folder / writer).exists():
                new = ["new", folder / writer, "--name", row["name"], SHARED / row["book"]]
                companion.main(list(map(str, new)), standalone_mode=False)
            personas[writer] = open_persona(str(folder / writer) if "book" in row else writer)
            personas[writer].texts.fetch()
        for sentence in row["sentences"]:
            if "words" in sentence:
                sentence["evidence"] = " ".join(_book(row["book"])[slice(*sentence["words"])])
        persona = personas[writer]
        admission = admit(persona, persona.anchor(row["anchor"]))
        yield Reply(writer, admission, row["question"], row["sentences"])


def read(reply: Reply, models: EvidenceModels) -> None:
    pairs = zip(reply.statements, reply.sentences, strict=True)
    asserted = [(said, gold["label"]) for said, gold in pairs if gold["label"] != "talk"]
    reader = reader_for([said for said, _ in asserted], reply.admission, reply.question, models)
    reply.signs = [(reader.read(n).signs, label) for n, (_, label) in enumerate(asserted)]


def _logistic(rows: np.ndarray, labels: np.ndarray, penalty: float) -> np.ndarray:
    """A column of weights for each label, with the bias last."""
    rows, wanted = np.column_stack([rows, np.ones(len(rows))]), np.eye(labels.max() + 1)[labels]
    shape = rows.shape[1], wanted.shape[1]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(rows @ flat.reshape(shape), axis=1)
        slope = (rows.T @ (chances - wanted)).ravel() + 2 * penalty * flat
        return -np.log(chances[wanted > 0]).sum() + penalty * flat @ flat, slope

    return minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B").x.reshape(shape)


def _table(names: Sequence[str], values: np.ndarray) -> dict[str, float]:
    return dict(zip([*names, "bias"], values.round(4).tolist(), strict=True))


def fit(replies: Sequence[Reply], models: EvidenceModels) -> Weights:
    signs, labels = zip(*(pair for reply in replies for pair in reply.signs), strict=True)
    names = list(signs[0])
    rows = np.array([[each[name] for name in names] for each in signs], float)
    mean, spread = rows.mean(0), rows.std(0) + 1e-9
    numbers = np.array([VERDICTS.index(label) for label in labels])
    fitted = _logistic((rows - mean) / spread, numbers, _VERDICT_PENALTY)
    fitted[:-1] /= spread[:, None]
    fitted[-1] -= mean @ fitted[:-1]

    lines = [*(s for reply in replies for s in reply.sentences), *_rows(DATA / "talk.jsonl")]
    cues = [talk_signs(line["text"]) for line in lines]
    vectors = np.array([models.embed([line["text"]])[0] for line in lines]) * _EMBEDDING_SCALE
    rows = np.column_stack([vectors, [list(each.values()) for each in cues]])
    is_talk = np.array([line["label"] == "talk" for line in lines], int)
    talk = np.diff(_logistic(rows, is_talk, 2 * _TALK_PENALTY))[:, 0]
    by_place = talk[: vectors.shape[1]] * _EMBEDDING_SCALE
    return Weights(
        models=models.identity,
        thresholds=THRESHOLDS,
        verdicts={verdict: _table(names, fitted[:, n]) for n, verdict in enumerate(VERDICTS)},
        talk=_table(list(cues[0]), talk[vectors.shape[1] :]),
        talk_embedding=" ".join(f"{weight:.2f}" for weight in by_place),
    )


def runs_of(text: str) -> set[tuple[str, ...]]:
    words = _words(text)
    return set(zip(*(words[skip:] for skip in range(4)), strict=False))


def outcomes(reply: Reply, models: EvidenceModels, weights: Weights) -> list[tuple[str, str, bool]]:
    """Each sentence's label, its verdict, and whether its quotation meets the labelled one."""
    claims = weigh(reply.text, reply.statements, reply.admission, reply.question, models, weights)
    return [
        (
            gold["label"],
            claim.verdict,
            bool(runs_of(claim.quote) & runs_of(gold.get("evidence") or "")),
        )
        for gold, claim in zip(reply.sentences, claims.claims, strict=True)
    ]


def figures(rows: Sequence[tuple[str, str, bool]]) -> Mapping[str, float]:
    """As `score_claims.py` defines them, but of the verdicts alone, without the audit's flags."""
    faults = VERDICTS[1:]
    faulty = [(label, verdict) for label, verdict, _ in rows if label in faults]
    shares = {
        "caught": [verdict in faults for _, verdict in faulty],
        "false alarms": [verdict in faults for label, verdict, _ in rows if label not in faults],
        "false support": [verdict == "supported" for _, verdict in faulty],
        "confirmed": [verdict == label for label, verdict, _ in rows if label == "supported"],
        "named": [verdict == label for label, verdict in faulty if verdict in faults],
        "evidence": [meets for label, _, meets in rows if label in VERDICTS[:3]],
    }
    return {name: float(np.mean(values)) for name, values in shares.items()}


class Remembering:
    """The models, asked each thing once, since every fold reads the same sentences."""

    def __init__(self, models: EvidenceModels) -> None:
        self.identity, self.embedder = models.identity, models.embedder
        embed = cache(lambda text: models.embed([text])[0])
        rerank = cache(lambda query, passage: models.rerank(query, [passage])[0])
        entail = cache(lambda pair: models.entail([pair])[0])
        self.embed = lambda texts: list(map(embed, texts))
        self.rerank = lambda query, passages: [rerank(query, passage) for passage in passages]
        self.entail = lambda pairs: list(map(entail, pairs))


def evaluate(folder: Path, models: EvidenceModels) -> Weights:
    replies = list(labelled_replies(folder))
    for reply in replies:
        read(reply, models)
    sets: dict[str, list[tuple[str, str, bool]]] = {}
    for writer in dict.fromkeys(reply.writer for reply in replies):
        weights = fit([reply for reply in replies if reply.writer != writer], models)
        rows = sets.setdefault("ours" if (folder / writer).exists() else "shared", [])
        for reply in replies:
            rows += outcomes(reply, models, weights) if reply.writer == writer else []
    for name, rows in sets.items():
        shares = ", ".join(f"{what} {share:.2f}" for what, share in figures(rows).items())
        report(f"Verdicts on {len(rows)} sentences ({name}), each writer left out", shares)
    return fit(replies, models)


def write(weights: Weights) -> None:
    stored.PATH.write_text(toml_text.render(to_table(weights)), "utf-8")


if __name__ == "__main__":
    use_downloaded_models()
    with scratch_home() as home:
        fitted = evaluate(home / "books", cast(EvidenceModels, Remembering(open_evidence())))
    if "--write" in sys.argv:
        write(fitted)
