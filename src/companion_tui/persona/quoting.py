"""Choosing the sentences that answer a question, or finding that none does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.archive.search.prose import prose_sentences
from companion_tui.archive.search.query import Term
from companion_tui.archive.search.vocabulary import words_of
from companion_tui.archive.search.words import WordTable
from companion_tui.base.text import one_line
from companion_tui.persona.chronology import latest_day
from companion_tui.persona.finding import Found
from companion_tui.persona.persona import Persona

_PASSAGES_READ = 10
_MOST_QUOTATIONS = 3
_ENOUGH_WORDS, _MOST_WORDS = 45, 110
_LEAST_COVER = 0.5  # of the question's weight, for a sentence to count as an answer
_LEAST_LIKENESS = 0.5  # or its cosine with the question
_LEAST_BESIDE_BEST = 0.75
# What a term is worth when it is not in the sentence itself.
_AS_KIN, _NEXT_DOOR, _IN_TITLE, _IN_PASSAGE = 0.8, 0.65, 0.6, 0.35
_LEANS_BACK = re.compile(
    r"\W*(?:(?:And|But|So|Yet|Nor|For|Then|Well|Now),? )?(?:(?i:it|he|she|they|this|that|these"
    r"|those|such|his|her|their)\b|(?<=[A-Za-z] ))|(?:\W*\w+){1,3}? (?:it|them|him|this)\b"
)


@dataclass(eq=False)
class _Sentence:
    passage: Passage  # that it was found in
    start: int
    end: int
    text: str
    before: "_Sentence | None" = field(default=None, repr=False)  # within its paragraph
    after: "_Sentence | None" = field(default=None, repr=False)
    cover: float = 0.0
    likeness: float = 0.0
    score: float = 0.0

    @property
    def size(self) -> int:
        return len(self.text.split())


def is_quoted_within(text: str, start: int, end: int) -> bool:
    """Whether most of a stretch stands inside quotation marks, and so may be another's words."""
    paragraph = max(text.rfind("\n\n", 0, start), start - 3_000, 0)
    inside, opened = 0, None
    for mark in re.compile('["“”]').finditer(text, paragraph, end):
        at = mark.start()
        opens = mark[0] == "“" or (mark[0] == '"' and (at == 0 or text[at - 1] in " \n\t([-—"))
        if not opens and opened is not None:
            inside += max(0, at - max(opened, start))
        opened = at if opens else None
    if opened is not None:
        inside += end - max(opened, start)
    return inside > 0.6 * (end - start)


def _sentences(text: str, passage: Passage) -> list[_Sentence]:
    """Those of the passage, linked to their neighbours, which may lie a little outside it."""
    spans = prose_sentences(text, max(0, passage.start - 300), passage.end + 300)
    found = [_Sentence(passage, start, end, one_line(text[start:end])) for start, end in spans]
    for first, second in pairwise(found):
        if text.count("\n", first.end, second.start) < 2:
            first.after, second.before = second, first
    return [s for s in found if s.start < passage.end and s.end > passage.start]


def _presence(
    term: Term, sentences: Sequence[_Sentence], table: WordTable, labels: WordTable
) -> Iterator[float]:
    """How fully each sentence has the term, from 0 to 1."""
    has = {sentences[row]: _AS_KIN for row in table.having(term.kin)}
    has |= {sentences[row]: 1.0 for row in table.having([term.text])}
    passages = {id(sentence.passage) for sentence in has}
    titled = labels.having([term.text])
    for row, sentence in enumerate(sentences):
        beside = max(has.get(s, 0.0) if s else 0.0 for s in (sentence.before, sentence.after))
        yield max(
            has.get(sentence, 0.0),
            _NEXT_DOOR * beside,
            _IN_TITLE * (row in titled),
            _IN_PASSAGE * (id(sentence.passage) in passages),
        )


def _weigh(found: Found, sentences: Sequence[_Sentence], texts: dict[str, str]) -> None:
    table = WordTable(enumerate(sentence.text for sentence in sentences))
    labels = WordTable(enumerate(sentence.passage.document.label for sentence in sentences))
    weights = {term: term.weight * found.rarity[term.text] for term in found.query.terms}
    asked = sum(weight for term, weight in weights.items() if not term.carried)
    for term, weight in weights.items():
        for sentence, has in zip(sentences, _presence(term, sentences, table, labels), strict=True):
            sentence.cover += 0 if term.carried else has * weight / asked
            sentence.score += has * weight / sum(weights.values())
    for phrase in found.query.phrases:
        for row in table.having([phrase]):
            sentences[row].score += 0.15 / len(found.query.phrases)
    if found.meaning:
        cosines = found.meaning.compare(found.query.sentence, [s.text for s in sentences])
        for sentence, cosine in zip(sentences, cosines, strict=True):
            sentence.likeness = cosine
            sentence.score += cosine
    days = sorted({latest_day(sentence.passage.document) for sentence in sentences})
    best = max(found.passages[0].score, 1e-9)
    for sentence in sentences:
        document = sentence.passage.document
        sentence.score += 0.3 * sentence.passage.score / best
        sentence.score += 0.06 * days.index(latest_day(document)) / len(days)  # views change
        sentence.score *= _fitness(sentence, texts[document.id])


def _fitness(sentence: _Sentence, text: str) -> float:
    """A plain statement in the writer's own words is the best kind of answer."""
    drawbacks = (
        (not sentence.passage.document.is_own_words, 0.85),
        (is_quoted_within(text, sentence.start, sentence.end), 0.7),
        (sentence.text.endswith(("?", ":", ":--", ":—")), 0.85),
        (sentence.size < 5, 0.85),
        (sentence.size > 70, 0.9),
        (sentence.size > _MOST_WORDS, 0.8),
    )
    fitness = 1.0
    for applies, factor in drawbacks:
        fitness *= factor if applies else 1
    return fitness


def _in_context(sentence: _Sentence, used: set[str]) -> list[_Sentence]:
    """With the sentence that it leans on, and those that finish its thought."""
    run = [sentence]

    def fits(other: _Sentence) -> bool:
        return other.text not in used and other.size + sum(s.size for s in run) <= _MOST_WORDS

    while len(run) < 3 and (before := run[0].before) and fits(before):
        if not _LEANS_BACK.match(run[0].text) and (sentence.after or sentence.size > 12):
            break
        run.insert(0, before)
    while (after := run[-1].after) and fits(after):
        is_short = sum(s.size for s in run) < _ENOUGH_WORDS
        ends_paragraph = after.after is None and after.size < 25
        if not (is_short or ends_paragraph or run[-1].text.endswith("?")):
            break
        run.append(after)
    return run


def _repeats(text: str, other: str) -> bool:
    ours, theirs = (set(pairwise(words_of(t))) for t in (text, other))
    return len(ours & theirs) > 0.6 * min(len(ours), len(theirs))


def _quotation(run: Sequence[_Sentence], text: str) -> Passage:
    start, end = run[0].start, run[-1].end
    return Passage(run[0].passage.document, start, end, text[start:end], run[0].score)


def choose_quotations(persona: Persona, found: Found, said: str = "") -> list[Passage]:
    """The few runs of whole sentences that answer best, leaving out what has been `said`."""
    if any(t.is_name and found.rarity.get(t.text) == 1 for t in found.query.terms if not t.carried):
        return []  # it asks after someone or somewhere that the documents never name
    passages = found.passages[:_PASSAGES_READ]
    texts = {passage.document.id: persona.text(passage.document) for passage in passages}
    sentences = [
        sentence
        for passage in passages
        for sentence in _sentences(texts[passage.document.id], passage)
        if len(sentence.text) < 2_500
    ]
    if not sentences:
        return []
    _weigh(found, sentences, texts)
    answers = [s for s in sentences if s.cover >= _LEAST_COVER or s.likeness >= _LEAST_LIKENESS]
    used = {sentence.text for sentence in sentences if sentence.text in said}
    answers = sorted((s for s in answers if s.text not in used), key=lambda s: -s.score)
    quotations: list[Passage] = []
    for sentence in answers:
        document = sentence.passage.document
        if (
            len(quotations) == _MOST_QUOTATIONS
            or sentence.score < _LEAST_BESIDE_BEST * answers[0].score
        ):
            break
        if sentence.text not in used and not any(
            _repeats(sentence.text, q.text) for q in quotations
        ):
            run = _in_context(sentence, used)
            used.update(member.text for member in run)
            quotations.append(_quotation(run, texts[document.id]))
    return quotations


def latest_words(persona: Persona, documents: Sequence[Document], said: str = "") -> list[Passage]:
    """The opening of their last document: the answer to "How are you?"."""
    for document in reversed(documents):
        if document.is_own_words:
            text = persona.text(document)
            opening = _sentences(text, Passage(document, 0, 1_500, ""))
            if opening and opening[0].text not in said:
                return [_quotation(_in_context(opening[0], set()), text)]
    return []
