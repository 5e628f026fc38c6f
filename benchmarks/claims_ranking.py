"""Fit `RANKING` and `RERANKING` in `claims/passages.py`, which choose a sentence's evidence.

python -m benchmarks.claims_ranking      prints them; then run `claims_fitting --write`
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from benchmarks.claims_fitting import Reply, labelled_replies, runs_of
from benchmarks.common import report, scratch_home
from benchmarks.evidence import use_downloaded_models
from companion_tui.audit.claims.check import reader_for
from companion_tui.audit.claims.passages import RANKING, RERANKING, shares, weighted
from companion_tui.audit.claims.quotes import best_quotes
from companion_tui.audit.claims.reading import RERANKED_ADMITTED
from companion_tui.search.index import best_of
from companion_tui.search.models.evidence import EvidenceModels, open_evidence

Example = tuple[np.ndarray, np.ndarray]  # each candidate's signs, and whether it is the evidence
NAMES = [*RANKING, *RERANKING]
_CANDIDATES, _PENALTY = 400, 0.02


def examples(replies: Iterable[Reply], models: EvidenceModels) -> Iterator[Example]:
    for reply in replies:
        pairs = zip(reply.statements, reply.sentences, strict=True)
        asserted = {said: gold for said, gold in pairs if gold["label"] != "talk"}
        reader = reader_for(list(asserted), reply.admission, reply.question, models)
        for number, (said, gold) in enumerate(asserted.items()):
            if not (wanted := runs_of(gold.get("evidence") or "")):
                continue
            papers = reader.withheld if gold["label"] == "later" else reader.admitted
            index, signs = papers.index, papers.signs(number)
            likelihoods = shares(weighted(signs, RANKING))
            quotes = best_quotes(index, likelihoods, RERANKED_ADMITTED)
            signs |= papers.rerank_signs(quotes, reader.rerank(said.text, quotes))
            clauses = best_of(likelihoods, _CANDIDATES)
            is_evidence = np.array([bool(wanted & runs_of(index.passage(n).text)) for n in clauses])
            if is_evidence.any():
                columns = [signs.get(name, likelihoods * 0)[clauses] for name in NAMES]
                yield np.column_stack(columns), is_evidence


def fit(labelled: Sequence[Example]) -> dict[str, float]:
    """The weights that give the labelled clauses the most likelihood."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = _PENALTY * weights @ weights, 2 * _PENALTY * weights
        for signs, is_evidence in labelled:
            scores = signs @ weights
            total += logsumexp(scores) - logsumexp(scores[is_evidence])
            slope += softmax(scores) @ signs - softmax(scores[is_evidence]) @ signs[is_evidence]
        return total, slope

    fitted = minimize(loss, np.zeros(len(NAMES)), jac=True, method="L-BFGS-B").x
    return dict(zip(NAMES, fitted.round(2).tolist(), strict=True))


if __name__ == "__main__":
    use_downloaded_models()
    with scratch_home() as home:
        found = list(examples(labelled_replies(home / "books"), open_evidence()))
    report(f"Weights from {len(found)} sentences", str(fit(found)))
