"""From the best chunks to quotations: whole sentences of prose, none said twice."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np

from companion_tui.archive.passage import Passage
from companion_tui.base.text import Span, one_line, sentences
from companion_tui.persona.chronology import latest_day
from companion_tui.search.find import SearchResult
from companion_tui.search.period import Period
from companion_tui.search.prose import prose_sentences
from companion_tui.search.vocabulary import words_of

_CHUNKS_READ = 60
_MOST_QUOTATIONS, _MOST_IN_A_DIGEST = 4, 5
_MOST_WORDS, _LONGEST_SENTENCE = 70, 110
_DIGEST_WORDS = 22  # an entry ends with the sentence that reaches so many
_BEHIND_THE_BEST = 3.5  # in the ranking's scores; what is further behind is not worth reading
_AS_GOOD = 3.0
_LEANS_BACK = re.compile(
    r"(?:And|But|So|Yet|Nor|Then|It|He|She|They|This|That|These|Those|Such|His|Her|Their)\b"
)


def _size(text: str) -> int:
    return len(text.split())


def _quotation(text: str, chunk: Passage, enough_words: int = 0) -> Passage | None:
    """The chunk's longest run of prose, and the sentence before if the first leans on it."""
    runs: list[list[Span]] = []
    for span in prose_sentences(text, chunk.start, chunk.end):
        start, end = span
        if _size(text[start:end]) > _LONGEST_SENTENCE or end - start > 2_500:
            span = max(start, chunk.start), min(end, chunk.end)
        if runs and not text[runs[-1][-1][1] : start].strip():
            runs[-1].append(span)
        else:
            runs.append([span])
    if not runs:
        return None
    run = max(runs, key=lambda run: run[-1][1] - run[0][0])
    start, end = run[0][0], run[-1][1]
    if enough_words:
        end = next((stop for _, stop in run if _size(text[start:stop]) >= enough_words), end)
    if _LEANS_BACK.match(text, start):
        for before, stop in prose_sentences(text, max(0, start - 4), start)[-1:]:
            is_near = stop <= start and text.count("\n", stop, start) < 2
            start = before if is_near and _size(text[before:end]) <= _MOST_WORDS else start
    return Passage(chunk.document, start, end, text[start:end], chunk.score)


def repeats(text: str, other: str) -> bool:
    """Nearly word for word, since one changed word can be a changed mind."""
    ours, theirs = (set(pairwise(["", *words_of(t)])) for t in (text, other))
    return len(ours - theirs) <= len(ours) // 8


def _join(quotations: list[Passage], new: Passage, text: str) -> None:
    """Add a quotation, as part of an earlier one if the two meet."""
    for place, old in enumerate(quotations):
        between = text[min(old.end, new.end) : max(old.start, new.start)]
        if old.document.id == new.document.id and not between.strip():
            start, end = min(old.start, new.start), max(old.end, new.end)
            quotations[place] = Passage(old.document, start, end, text[start:end], old.score)
            return
    quotations.append(new)


def _was_said(text: str, said: str) -> bool:
    longest = max((text[start:end] for start, end in sentences(text)), key=len)
    return one_line(longest) in said


def _unsaid(found: SearchResult, said: str, enough_words: int = 0) -> Iterator[tuple[int, Passage]]:
    for number, chunk in zip(found.ranking.order, found.chunks(_CHUNKS_READ), strict=False):
        quotation = _quotation(found.index.texts.text(chunk.document), chunk, enough_words)
        if quotation and not (said and _was_said(quotation.text, said)):
            yield number, quotation


def choose_quotations(
    found: SearchResult, said: str = "", most: int = _MOST_QUOTATIONS, after: Sequence[Passage] = ()
) -> list[Passage]:
    """The few that answer best, following those `after`, and leaving out what has been `said`."""
    quotations, count = list(after), len(after)
    best = next((quotation.score for _, quotation in _unsaid(found, "")), 0.0)
    for number, quotation in _unsaid(found, said):
        if quotations and number in found.ranking.unrelated:
            continue
        if count >= most or quotation.score < best - _BEHIND_THE_BEST * (2 if said else 1):
            break
        if not any(repeats(quotation.text, other.text) for other in quotations):
            _join(quotations, quotation, found.index.texts.text(quotation.document))
            count += 1
    if found.query.is_present and not after:  # a view may have changed, so the latest leads
        strong = [q for q in quotations if q.score >= best - _AS_GOOD and q.document.is_own_words]
        latest = max(strong, key=lambda q: latest_day(q.document), default=None)
        quotations.sort(key=lambda quotation: quotation is not latest)
    return quotations


def digest(found: SearchResult, said: str = "") -> list[Passage]:
    """A few short passages from across the period that was asked about, in order of time."""
    index, timely = found.index, found.ranking.timely
    if timely is None:
        return []
    left = {n: q for n, q in islice(_unsaid(found, said, _DIGEST_WORDS), 40) if timely[n] > 0}
    days = {number: int(index.days[1][index.places[number]]) for number in left}
    spread = (max(days.values(), default=0) - min(days.values(), default=0)) / 6 + 1
    chosen: list[int] = []

    def worth(number: int) -> float:
        """Less for each passage already chosen from about the same day."""
        near = (max(0.0, 1 - abs(days[number] - days[other]) / spread) for other in chosen)
        return left[number].score - 1.2 * sum(near) - 2 * (_size(left[number].text) < 8)

    most_timely = max((timely[number] for number in left), default=0)
    while len(chosen) < _MOST_IN_A_DIGEST:
        fresh = [
            number
            for number, quotation in left.items()
            if timely[number] >= 0.45 * most_timely
            and not any(repeats(quotation.text, left[other].text) for other in chosen)
        ]
        if not fresh:
            break
        chosen.append(max(fresh, key=worth))
    quotations: list[Passage] = []
    for number in sorted(chosen, key=lambda number: (days[number], number)):
        _join(quotations, left[number], index.texts.text(left[number].document))
    return quotations


def nearest_in_time(found: SearchResult, period: Period) -> list[Passage]:
    """The opening of the document of their own that is dated nearest to the period."""
    index, days = found.index, found.index.days[1]
    distances = np.minimum(abs(days - period.first.ordinal), abs(days - period.last.ordinal))
    for place in np.argsort(distances, kind="stable")[:_CHUNKS_READ]:
        if (document := index.documents[place]).date and document.role == "primary":
            text, chunks = index.texts.text(document), range(*index.firsts[place : place + 2])
            openings = (_quotation(text, index.passage(n), _DIGEST_WORDS) for n in chunks)
            if opening := next(filter(None, openings), None):
                return [opening]
    return []
