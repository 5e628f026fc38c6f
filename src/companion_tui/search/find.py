"""Searching a persona's documents, by words and, where it can be had, by meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.dates.day import Day
from companion_tui.persona.admission import Admission
from companion_tui.persona.persona import Persona
from companion_tui.search.index import Index, index_of
from companion_tui.search.passages import passages_of
from companion_tui.search.query import Query, literal_query, read_query
from companion_tui.search.rank import Ranking, rank
from companion_tui.search.reading import foreign_places
from companion_tui.search.reading import knowable as knowable
from companion_tui.search.timeliness import timeliness

LOOKED_BACK = 6  # earlier questions that a follow-up may lean on


@dataclass(frozen=True)
class SearchResult:
    index: Index
    query: Query
    limit: int
    ranking: Ranking = field(default_factory=Ranking)
    method: str = ""  # how the search was made, and why, for the curator
    warning: str = ""  # why it may have failed

    @cached_property
    def passages(self) -> list[Passage]:
        """Of up to 200 words each, best first."""
        return passages_of(self.index, self.ranking, self.limit)

    def chunks(self, limit: int) -> list[Passage]:
        """The few sentences at the heart of each, best first."""
        scores = self.ranking.scores
        return [self.index.passage(n, score=float(scores[n])) for n in self.ranking.order[:limit]]

    def never_mention(self, words: str) -> bool:
        return self.index.rarity(words) == 1


def _understand(
    persona: Persona, questions: Sequence[str], language: str, today: Day | None
) -> Query:
    """The last question, helped out by those before it if it leans on them."""
    profile = persona.profile
    query: Query | None = None
    born = profile.born.earliest if profile.born else None
    born = born if profile.born and profile.born.latest == born else None
    for question in questions:
        earlier: Query | None = query
        period = earlier.period if earlier else None
        query = read_query(
            question, profile.all_names, language, today=today, born=born, earlier=period
        )
        if query.leans_back and earlier and (earlier.terms or earlier.period):
            query = query.following(earlier)
    assert query is not None
    return query


def _language_warning(index: Index, query: Query, ranking: Ranking) -> str:
    asked_in = query.language or "English"
    languages = {index.languages[place] for place in foreign_places(index, query.language)}
    if not ranking.unread or not (others := sorted(languages - {"", asked_in})):
        return ""
    which = "the" if index.language != asked_in else "some"
    return (
        f"The question seems to be in {asked_in}, and {which} documents in {' and '.join(others)}, "
        f"so search may miss the answer. {ranking.unread}"
    )


def search(
    persona: Persona,
    documents: Sequence[Document],
    question: str,
    limit: int = 10,
    *,
    asked_before: Sequence[str] | None = None,
    by_meaning: bool = True,
    today: Day | None = None,
    other_names: Sequence[str] = (),
) -> SearchResult:
    """Search just these documents. What is admitted is for the caller to have decided.

    In a conversation give `asked_before`, even if empty: "Why?" is then not a word to look up.
    Given `today`, a time that is named selects by date, and the present weighs more than the past.
    """
    index = index_of(persona, documents)
    questions = [*(asked_before or ())[-LOOKED_BACK:], question]
    query = _understand(persona, questions, index.language, today)
    if query.period and query.period.is_guess and not timeliness(index, query.period).any():
        query = _understand(persona, questions, index.language, None)  # any Christmas, then
    query = query.knowing(other_names)
    if not (query.terms or query.period) and asked_before is None:
        query = literal_query(question)
        asked_before = None if query.terms else ()
    if (query.is_empty and asked_before is not None) or not len(index):
        return SearchResult(index, query, limit)
    ranking = rank(persona, index, query, today, by_meaning=by_meaning)
    method = f"Searched by words alone. {ranking.why_not}".strip()
    method = "Searched by words and by meaning." if ranking.by_meaning else method
    warning = _language_warning(index, query, ranking)
    return SearchResult(index, query, limit, ranking, method, warning)


def find_passages(
    admission: Admission, query: str, limit: int = 10, *, among: Sequence[Document] | None = None
) -> list[Passage]:
    """The best passages of the admitted documents, or of those `among` them, best first."""
    documents = admission.documents if among is None else list(filter(admission.admits, among))
    return search(admission.persona, documents, query, limit).passages
