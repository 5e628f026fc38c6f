"""Searching a persona's documents, by words and, where it can be had, by meaning."""

import math
import shlex
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.errors import CompanionError
from companion_tui.base.progress import Progress, no_progress
from companion_tui.persona.admission import Admission
from companion_tui.persona.chronology import KNOWABLE_ROLES
from companion_tui.persona.persona import Persona
from companion_tui.search.index import Index
from companion_tui.search.language import language_of
from companion_tui.search.meaning import open_meaning
from companion_tui.search.passages import rank
from companion_tui.search.query import Query, literal_query, read_query

if TYPE_CHECKING:
    from companion_tui.search.vectors import Meaning

_WORDS_READ_UNANNOUNCED = 10_000  # a second or two
_QUESTIONS_LOOKED_BACK = 6
_indexes: WeakKeyDictionary[Persona, tuple[Index, threading.Lock]] = WeakKeyDictionary()


@dataclass(frozen=True)
class SearchResult:
    passages: list[Passage]  # best first
    query: Query
    rarity: dict[str, float]  # of each term with its kin; 1 if the documents never use them
    meaning: "Meaning | None" = None
    method: str = ""  # how the search was made, and why, for the curator
    warning: str = ""  # why it may have failed


@contextmanager
def _holding(persona: Persona, documents: Sequence[Document]) -> Iterator[Index]:
    key = persona.original
    index, lock = _indexes.get(key) or _indexes.setdefault(key, (Index(), threading.Lock()))
    with lock:
        index.hold(persona.texts, documents)
        yield index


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
    """Fetch the model and embed the documents, unless over `most_words` of them are still to do.

    Raises a `CompanionError` if search by meaning cannot be had. Searches may go on meanwhile.
    """
    meaning = open_meaning(progress)
    with _holding(persona, documents) as index:
        chunks = index.chunks
    if meaning.can_read(chunks, math.inf if most_words is None else most_words):
        meaning.read(chunks, progress)


def _ready_meaning(persona: Persona, index: Index) -> "tuple[Meaning | None, str]":
    """Never the network, and never a long wait."""
    try:
        meaning = open_meaning()
    except CompanionError as error:
        return None, f"Searched by words alone. {error}"
    if not meaning.can_read(index.chunks, _WORDS_READ_UNANNOUNCED):
        return None, (
            "Searched by words alone. These documents have not all been read for search by "
            f"meaning. Run `companion search {shlex.quote(persona.reference)} --meaning` once."
        )
    meaning.read(index.chunks, no_progress)
    return meaning, "Searched by words and by meaning."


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
    with _holding(persona, documents) as index:
        questions = [*(asked_before or ())[-_QUESTIONS_LOOKED_BACK:], question]
        query = _understand(persona, questions, index.language)
        if not query.terms and asked_before is None:
            query = literal_query(question)
        if not query.terms or not len(index):
            return SearchResult([], query, {})
        meaning, method = (
            _ready_meaning(persona, index) if by_meaning else (None, "Searched by words alone.")
        )
        likeness = meaning.likeness(query.sentence, index.chunks) if meaning else None
        passages = rank(index, index.word_scores(query), likeness, limit)
        rarity = {term.text: index.rarity([term.text, *term.kin]) for term in query.terms}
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
