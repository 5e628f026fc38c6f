"""Choosing the sentences that answer a question, or finding that none does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.text import one_line
from companion_tui.persona.persona import Persona
from companion_tui.search.find import SearchResult
from companion_tui.search.prose import prose_sentences
from companion_tui.search.rank import LONG_SENTENCE_WORDS, Sentence, weigh
from companion_tui.search.vocabulary import words_of

PASSAGES_READ = 40
_MOST_QUOTATIONS = 3
_ENOUGH_WORDS, _MOST_WORDS = 45, LONG_SENTENCE_WORDS
# The share of a question's weight that an answer must have, by the number of its subjects.
_LEAST_COVER = (0.6, 0.6, 0.6, 0.55, 0.5, 0.45)
_HALF_COVER = 0.45
_LEAST_LIKENESS = 0.5  # or its cosine with the question
_DIRECT_COVER, _DIRECT_LIKENESS = 0.7, 0.62
_LEAST_BESIDE_BEST = 0.87
_LEANS_BACK = re.compile(
    r"(?:And|But|So|Yet|Nor|For|Then|It|He|She|They|This|That|These|Those|Such|His|Her|Their)\b"
    r"|(?:[\w,]+ ){1,3}(?:it|them|him|this|that)[ ,.]"
)


@dataclass(frozen=True)
class Answer:
    quotations: list[Passage]  # best first
    is_direct: bool = False  # otherwise they touch only a part of the question


def _sentences(text: str, passage: Passage) -> list[Sentence]:
    """Those of the passage, linked to their neighbours, which may lie a little outside it."""
    spans = prose_sentences(text, max(0, passage.start - 300), passage.end + 300)
    found = [Sentence(passage, start, end, one_line(text[start:end])) for start, end in spans]
    for first, second in pairwise(found):
        if text.count("\n", first.end, second.start) < 2:
            first.after, second.before = second, first
    return [s for s in found if s.start < passage.end and s.end > passage.start]


def _is_direct(sentence: Sentence) -> bool:
    return sentence.cover >= _DIRECT_COVER or sentence.likeness >= _DIRECT_LIKENESS


def _in_context(sentence: Sentence, used: set[str]) -> list[Sentence]:
    """With the sentences that it leans on, and those that finish its thought."""
    run = [sentence]

    def size() -> int:
        return sum(member.size for member in run)

    def fits(other: Sentence) -> bool:
        is_prose = any(map(str.isalpha, other.text))  # and not a stray page number
        return is_prose and other.text not in used and other.size + size() <= _MOST_WORDS

    while len(run) < 3 and (before := run[0].before) and fits(before):
        if not _LEANS_BACK.match(run[0].text) and before.cover < sentence.cover * 0.7:
            break
        run.insert(0, before)
    while (after := run[-1].after) and fits(after):
        goes_on = run[-1] is sentence and (after.text[:2] == "I " or _LEANS_BACK.match(after.text))
        ends_paragraph = after.after is None and after.size < 25
        if not (size() < _ENOUGH_WORDS or goes_on or ends_paragraph or run[-1].text[-1] == "?"):
            break
        run.append(after)
    while (before := run[0].before) and fits(before) and size() < _ENOUGH_WORDS / 2:
        run.insert(0, before)
    return run


def _repeats(text: str, other: str) -> bool:
    """Nearly word for word, since one changed word can be a changed mind."""
    ours, theirs = (set(pairwise(words_of(t))) for t in (text, other))
    return len(ours - theirs) <= len(ours) // 8


def _quotation(run: Sequence[Sentence], text: str, score: float = 0.0) -> Passage:
    start, end = run[0].start, run[-1].end
    return Passage(run[0].passage.document, start, end, text[start:end], score)


def _join(quotations: list[Passage], new: Passage, text: str) -> None:
    """Add a quotation, as part of an earlier one if the two are neighbours."""
    for place, old in enumerate(quotations):
        between = text[min(old.end, new.end) : max(old.start, new.start)]
        if old.document is new.document and len(between) < 150 and "\n\n" not in between:
            start, end = min(old.start, new.start), max(old.end, new.end)
            quotations[place] = Passage(old.document, start, end, text[start:end], old.score)
            return
    quotations.append(new)


def subject_is_absent(found: SearchResult) -> bool:
    """Whether it asks after a name, or mostly after things, that the documents never mention."""
    subjects = [term for term in found.query.terms if term.weight == 1 and " " not in term.text]
    absent = [term for term in subjects if found.rarity.get(term.text) == 1]
    is_mostly = not found.meaning and 2 * len(absent) >= len(subjects) > 0
    return is_mostly or any(term.is_name for term in absent)


def choose_quotations(persona: Persona, found: SearchResult, said: str = "") -> Answer:
    """The few runs of whole sentences that answer best, leaving out what has been `said`."""
    passages = found.passages[:PASSAGES_READ]
    texts = {passage.document.id: persona.text(passage.document) for passage in passages}
    sentences = [
        sentence
        for passage in passages
        for sentence in _sentences(texts[passage.document.id], passage)
        if len(sentence.text) < 2_500
    ]
    if not sentences:
        return Answer([])
    weigh(found, sentences, texts)
    used = {sentence.text for sentence in sentences if sentence.text in said}
    subjects = sum(term.weight == 1 for term in found.query.terms)
    least_cover = _LEAST_COVER[min(subjects, len(_LEAST_COVER) - 1)]
    if subjects == 2 and any(" and " in phrase for phrase in found.query.phrases):
        least_cover = _HALF_COVER  # "the coal and Karl" may never come in one sentence
    answers = [
        s
        for s in sentences
        if s.likeness >= _LEAST_LIKENESS or (s.cover >= least_cover and (s.is_pointed or said))
    ]
    quotations: list[Passage] = []
    is_direct = False
    for _ in range(_MOST_QUOTATIONS):
        answers = [
            s
            for s in answers
            if s.text not in used and not any(_repeats(s.text, q.text) for q in quotations)
        ]
        best = max(answers, key=lambda sentence: sentence.score, default=None)
        if best is None or (quotations and best.score < _LEAST_BESIDE_BEST * quotations[0].score):
            break
        if quotations and not (is_direct and _is_direct(best)):  # one near miss is enough
            break
        document, run = best.passage.document, _in_context(best, used)
        is_direct = _is_direct(best)
        used.update(member.text for member in run)
        _join(quotations, _quotation(run, texts[document.id], best.score), texts[document.id])
        for other in answers:  # another day's word on it is worth more than the same day's
            other.score *= 0.95 if other.passage.document is document else 1
    return Answer(quotations, is_direct)


def latest_words(persona: Persona, documents: Sequence[Document], said: str = "") -> list[Passage]:
    """The opening of their last document: the answer to "How are you?"."""
    for document in reversed(documents):
        if document.is_own_words:
            text = persona.text(document)
            opening = _sentences(text, Passage(document, 0, 1_500, ""))
            if opening and opening[0].text not in said:
                return [_quotation(_in_context(opening[0], set()), text)]
    return []
