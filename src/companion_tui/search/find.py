"""Searching a persona's documents, by words and, where it can be had, by meaning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.progress import Progress, no_progress
from companion_tui.persona.admission import Admission
from companion_tui.persona.chronology import KNOWABLE_ROLES
from companion_tui.persona.persona import Persona
from companion_tui.search.index import Index, index_of
from companion_tui.search.language import language_of
from companion_tui.search.models.meaning import open_meaning
from companion_tui.search.passages import rank
from companion_tui.search.query import Query, literal_query, read_query
from companion_tui.search.retrieve import ready_meaning

if TYPE_CHECKING:
    from companion_tui.search.vectors import Meaning

_QUESTIONS_LOOKED_BACK = 6


@dataclass(frozen=True)
class SearchResult:
    passages: list[Passage]  # best first
    query: Query
    rarity: dict[str, float]  # of each term with its kin; 1 if the documents never use them
    meaning: "Meaning | None" = None
    method: str = ""  # how the search was made, and why, for the curator
    warning: str = ""  # why it may have failed


def knowable(persona: Persona) -> list[Document]:
    """Everything written by or to them, or in their day, whatever its date."""
    return [d for d in persona.chronology.documents if d.role in KNOWABLE_ROLES or d.exception]


def prepare_meaning(
    persona: Persona,
    documents: Sequence[Document],
    progress: Progress = no_progress,
    *,
    most_words: int | None = None,
) -> None:
    """Embed the documents, unless over `most_words` are still to do. With no limit, download too.

    Raises a `CompanionError` if search by meaning cannot be had. Searches may go on meanwhile.
    """
    meaning = open_meaning(progress if most_words is None else None)
    index = index_of(persona, documents)
    if meaning.can_read(index, math.inf if most_words is None else most_words):
        meaning.read(index, progress)


def _word_scores(index: Index, query: Query) -> dict[int, float]:
    weights = {kin: 0.4 * term.weight for term in query.terms for kin in term.kin}
    weights |= dict.fromkeys(query.phrases, 0.3) | {t.text: t.weight for t in query.terms}
    scores = index.words.scores(weights)
    scores += (scores > 0) * index.words.scores(dict.fromkeys(query.cues, 0.3))
    titles = index.titles.scores({t.text: 0.5 for t in query.terms if t.weight > 0.5})
    is_opening = index.firsts[index.places] == range(len(index))
    scores += ((scores > 0) | is_opening) * titles[index.places]
    return {chunk: score for chunk, score in enumerate(scores.tolist()) if score}


def _understand(persona: Persona, questions: Sequence[str], language: str) -> Query:
    """The last question, helped out by those before it if it leans on them."""
    query = read_query(questions[-1], [persona.name, *persona.profile.aliases], language)
    if query.leans_back and len(questions) > 1:
        earlier = _understand(persona, questions[:-1], language)
        return query.following(earlier) if earlier.terms else query
    return query


def search(
    persona: Persona,
    documents: Sequence[Document],
    question: str,
    limit: int = 10,
    *,
    asked_before: Sequence[str] | None = None,
    by_meaning: bool = True,
) -> SearchResult:
    """Search just these documents. What is admitted is for the caller to have decided.

    In a conversation give `asked_before`, even if empty: "Why?" is then not a word to look up.
    """
    index = index_of(persona, documents)
    questions = [*(asked_before or ())[-_QUESTIONS_LOOKED_BACK:], question]
    query = _understand(persona, questions, index.language)
    if not query.terms and asked_before is None:
        query = literal_query(question)
    if not query.terms or not len(index):
        return SearchResult([], query, {})
    meaning, why = ready_meaning(index) if by_meaning else (None, "")
    method = (
        "Searched by words and by meaning."
        if meaning
        else f"Searched by words alone. {why}".strip()
    )
    likeness = meaning.likeness(query.sentence, index).tolist() if meaning else None
    passages = rank(index, _word_scores(index, query), likeness, limit)
    rarity = {term.text: min(map(index.rarity, [term.text, *term.kin])) for term in query.terms}
    asked_in, written_in = language_of(question), index.language
    warning = ""
    if asked_in and written_in and asked_in != written_in:
        warning = (
            f"The question seems to be in {asked_in}, and the documents in {written_in}, so search "
            "may miss the answer. Ask in their language, or choose a multilingual embedding model."
        )
    return SearchResult(passages, query, rarity, meaning, method, warning)


def find_passages(
    admission: Admission, query: str, limit: int = 10, *, among: Sequence[Document] | None = None
) -> list[Passage]:
    """The best passages of the admitted documents, or of those `among` them, best first."""
    documents = admission.documents if among is None else list(filter(admission.admits, among))
    return search(admission.persona, documents, query, limit).passages
