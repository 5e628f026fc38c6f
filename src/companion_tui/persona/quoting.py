"""Choosing the sentences that answer a question, or finding that none does."""

import heapq
import math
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

PASSAGES_READ = 20
_SENTENCES_EMBEDDED = 25
_MOST_QUOTATIONS = 3
_ENOUGH_WORDS, _MOST_WORDS = 45, 120
# The share of a question's weight that an answer must have, by the number of its subjects.
_LEAST_COVER = (0.6, 0.6, 0.6, 0.55, 0.5, 0.45)
_LEAST_LIKENESS = 0.5  # or its cosine with the question
_LEAST_BESIDE_BEST = 0.83
# What a term is worth when it is not in the sentence itself.
_AS_KIN, _NEXT_DOOR, _IN_TITLE, _IN_PASSAGE = 0.75, 0.6, 0.75, 0.35
_LEANS_BACK = re.compile(
    r"(?:And|But|So|Yet|Nor|For|Then|It|He|She|They|This|That|These|Those|Such|His|Her|Their)\b"
    r"|(?:[\w,]+ ){1,3}(?:it|them|him|this|that)[ ,.]"
)
_TAKES_A_STAND = re.compile(
    r"(?i)\b(?:I (?:do not |did not |still )?(?:believe|think|hold|prefer|hate|oppose)"
    r"|I (?:was wrong|would myself|will never|am opposed|have no purpose)|my (?:own )?opinion)\b"
)
_REPORTS_ANOTHER = re.compile(
    r"\b(?:(?:[Hh]e|[Tt]hey|[Yy]ou|[A-Z]\w+|gentleman) (?:ha[sd] |have )?"
    r"(?:sa(?:ys?|id)|tells? us|asks?|assumes?|declare[sd]?|charge[sd]?|thinks?"
    r"|insists?|alleges?|means)"
    r"|(?i:your|his|their) (?:only )?(?:position|argument|view)s?|my having said)\b"
)


@dataclass(eq=False)
class _Sentence:
    passage: Passage  # that it was found in
    start: int
    end: int
    text: str
    before: "_Sentence | None" = field(default=None, repr=False)  # within its paragraph
    after: "_Sentence | None" = field(default=None, repr=False)
    is_pointed: bool = False  # it has a term itself, or opens a document whose title does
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


def _presence(term: Term, sentences: Sequence[_Sentence], table: WordTable) -> Iterator[float]:
    """How fully each sentence has the term, from 0 to 1."""
    has = {sentences[row]: _AS_KIN for row in table.having(term.kin)}
    has |= {sentences[row]: 1.0 for row in table.having([term.text])}
    if not term.is_name:  # a chapel is not Chapel Street
        in_a_name = re.compile(rf"\w (?={_any_word(term)} )[A-Z][a-z]+ [A-Z][a-z]")
        has = {s: worth / 2 if in_a_name.search(s.text) else worth for s, worth in has.items()}
    passages = {id(sentence.passage) for sentence in has}
    for sentence in sentences:
        beside = max(has.get(s, 0.0) if s else 0.0 for s in (sentence.before, sentence.after))
        in_passage = id(sentence.passage) in passages
        yield max(has.get(sentence, 0.0), _NEXT_DOOR * beside, _IN_PASSAGE * in_passage)


def _any_word(term: Term) -> str:
    return f"(?i:{'|'.join(map(re.escape, (term.text, *term.kin)))})"


def _weigh_words(found: Found, sentences: Sequence[_Sentence]) -> None:
    table = WordTable(enumerate(sentence.text for sentence in sentences))
    labels = WordTable(enumerate(sentence.passage.document.label for sentence in sentences))
    weights = {term: term.weight * (0.3 + found.rarity[term.text]) for term in found.query.terms}
    asked = sum(weight for term, weight in weights.items() if not term.carried)
    for term, weight in weights.items():
        titled, share = labels.having([term.text]), weight / sum(weights.values())
        in_title = _IN_TITLE if term.is_name or share > 0.4 else _IN_PASSAGE
        names_one = len({sentences[row].passage.document.id for row in titled}) == 1
        for row, has in enumerate(_presence(term, sentences, table)):
            sentence, worth = sentences[row], max(has, in_title * (row in titled))
            sentence.cover += 0 if term.carried else worth * weight / asked
            opens_titled = row in titled and sentence.start < 400 and sentence.before is None
            sentence.is_pointed |= has >= _AS_KIN or opens_titled
            crispness = min(1.0, 5 * len(weights) / sentence.size) * (
                sentence.size > 5 and share < 1
            )
            sentence.score += share * (
                worth**2 + 0.1 * (row in titled) + (0.6 if names_one else 0.2) * opens_titled
            )
            sentence.score += share * 0.1 * crispness * (has == 1)
    for phrase in found.query.phrases:
        for row in table.having([phrase]):
            sentences[row].score += 0.15 / len(found.query.phrases)


def _weigh(found: Found, sentences: Sequence[_Sentence], texts: dict[str, str]) -> None:
    _weigh_words(found, sentences)
    if found.meaning:
        likely = heapq.nlargest(_SENTENCES_EMBEDDED, sentences, key=lambda s: s.score)
        likely = list(dict.fromkeys([*likely, *sentences[:_SENTENCES_EMBEDDED]]))
        cosines = found.meaning.compare(found.query.sentence, [s.text for s in likely])
        for sentence, cosine in zip(likely, cosines, strict=True):
            sentence.likeness = cosine
            sentence.score += cosine
    days = sorted({latest_day(sentence.passage.document) for sentence in sentences})
    best = max(found.passages[0].score, 1e-9)
    for sentence in sentences:
        document = sentence.passage.document
        sentence.score += 0.15 * sentence.passage.score / best
        sentence.score += 0.05 * days.index(latest_day(document)) / len(days)  # views change
        sentence.score *= _fitness(sentence, texts[document.id])


def _fitness(sentence: _Sentence, text: str) -> float:
    """A plain statement of the writer's own mind is the best kind of answer."""
    marks = (
        (_TAKES_A_STAND.search(sentence.text), 1.07),
        (_REPORTS_ANOTHER.search(sentence.text), 0.8),
        (not sentence.passage.document.is_own_words, 0.85),
        (is_quoted_within(text, sentence.start, sentence.end), 0.75),
        (sentence.text.endswith(("?", ":", ":--", ":—")), 0.85),
        (sentence.size < 5, 0.85),
        (sentence.size > 70, 0.93),
        (sentence.size > _MOST_WORDS, 0.85),
    )
    return math.prod(factor for applies, factor in marks if applies)


def _in_context(sentence: _Sentence, used: set[str]) -> list[_Sentence]:
    """With the sentences that it leans on, and those that finish its thought."""
    run = [sentence]

    def size() -> int:
        return sum(member.size for member in run)

    def fits(other: _Sentence) -> bool:
        return other.text not in used and other.size + size() <= _MOST_WORDS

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


def _quotation(run: Sequence[_Sentence], text: str, score: float = 0.0) -> Passage:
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


def subject_is_absent(found: Found) -> bool:
    """Whether it asks after a name, or mostly after things, that the documents never mention."""
    subjects = [term for term in found.query.terms if term.weight == 1 and " " not in term.text]
    absent = [term for term in subjects if found.rarity.get(term.text) == 1]
    is_mostly = not found.meaning and 2 * len(absent) >= len(subjects) > 0
    return is_mostly or any(term.is_name for term in absent)


def choose_quotations(persona: Persona, found: Found, said: str = "") -> list[Passage]:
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
        return []
    _weigh(found, sentences, texts)
    used = {sentence.text for sentence in sentences if sentence.text in said}
    subjects = sum(term.weight == 1 for term in found.query.terms)
    least_cover = _LEAST_COVER[min(subjects, len(_LEAST_COVER) - 1)]
    answers = [
        s
        for s in sentences
        if s.likeness >= _LEAST_LIKENESS or (s.cover >= least_cover and (s.is_pointed or said))
    ]
    quotations: list[Passage] = []
    for _ in range(_MOST_QUOTATIONS):
        answers = [
            s
            for s in answers
            if s.text not in used and not any(_repeats(s.text, q.text) for q in quotations)
        ]
        best = max(answers, key=lambda sentence: sentence.score, default=None)
        if best is None or (quotations and best.score < _LEAST_BESIDE_BEST * quotations[0].score):
            break
        document, run = best.passage.document, _in_context(best, used)
        used.update(member.text for member in run)
        _join(quotations, _quotation(run, texts[document.id], best.score), texts[document.id])
        for other in answers:  # another day's word on it is worth more than the same day's
            other.score *= 0.95 if other.passage.document is document else 1
    order = [quotation.document.id for quotation in quotations]
    return sorted(quotations, key=lambda q: (order.index(q.document.id), q.start))


def latest_words(persona: Persona, documents: Sequence[Document], said: str = "") -> list[Passage]:
    """The opening of their last document: the answer to "How are you?"."""
    for document in reversed(documents):
        if document.is_own_words:
            text = persona.text(document)
            opening = _sentences(text, Passage(document, 0, 1_500, ""))
            if opening and opening[0].text not in said:
                return [_quotation(_in_context(opening[0], set()), text)]
    return []
