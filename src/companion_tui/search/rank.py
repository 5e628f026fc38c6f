"""How well each sentence of the passages found would answer the question."""

import heapq
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.persona.chronology import latest_day
from companion_tui.search.find import SearchResult
from companion_tui.search.query import Query, Term
from companion_tui.search.vocabulary import searchable
from companion_tui.search.words import WordTable

LONG_SENTENCE_WORDS = 120
_SENTENCES_EMBEDDED = 25
# What a term is worth when it is not in the sentence itself.
_AS_KIN, _NEXT_DOOR, _IN_TITLE, _IN_PASSAGE = 0.8, 0.6, 0.75, 0.35
# And when the writer's own was asked for, but the sentence may be, or is, about another's.
_PERHAPS_OWN, _NOT_OWN = 0.8, 0.55
_FIRST_PERSON = re.compile(r"\b(?:I|(?i:me|my|myself|mine|we|us|our))\b")
_ADDRESS = re.compile(r"(?i)^(?:letter )?(?:to|from) [^,]+")
_TAKES_A_STAND = re.compile(
    r"(?i)\b(?:I (?:do not |did not |still )?(?:believe|think|hold|prefer|hate|oppose|love|regard)"
    r"|my (?:own )?opinion|I am (?:\w+ )?(?:opposed|against|in favou?r|convinced|persuaded))\b"
)
_REPORTS_ANOTHER = re.compile(
    r"\b(?:(?:[Hh]e|[Tt]hey|[Yy]ou|[A-Z]\w+) (?:ha[sd] |have )?"
    r"(?:sa(?:ys?|id)|tells? us|asks?|assumes?|declare[sd]?|charge[sd]?|thinks?"
    r"|insists?|alleges?|means)"
    r"|(?i:your|his|their) (?:position|argument|view)s?|says (?:[A-Z]\w+|the))\b"
)
_FORMULA = re.compile(
    r"\bI, [A-Z]\w+ [A-Z]|(?i:\b(?:hereby|whereof|aforesaid)\b|^\W*(?:whereas\b|art\.|sec\.))"
)


@dataclass(eq=False)
class Sentence:
    passage: Passage  # that it was found in
    start: int
    end: int
    text: str
    before: "Sentence | None" = field(default=None, repr=False)  # within its paragraph
    after: "Sentence | None" = field(default=None, repr=False)
    is_pointed: bool = False  # it has a term itself, or opens a document whose title does
    cover: float = 0.0  # the share of the question's weight that it has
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


def _any_form(term: Term) -> str:
    """A loose pattern, for finding the term in a sentence that is known to have it."""
    stems = (re.escape(word[: max(4, len(word) - 3)]) for word in (term.text, *term.kin))
    return rf"\b(?i:{'|'.join(stems)})\w*"


def _inflections(word: str) -> str:
    """The index also takes "lone" for "lonely" and "borne" for "born". This pattern does not."""
    stem = re.sub(r"(?<=\w{3})(?:ies|ied|ing|ed|e?s|e|y)$", "", word)
    stem = re.sub(r"(\w)\1$", r"\1", stem)
    ending = "e?s|e?d|ing|ie[sd]" + ("|e|y" if stem != word else "")
    return rf"(?<!\w-)\b(?i:{re.escape(stem)}{re.escape(stem[-1])}?(?:{ending})?)\b"


def _sense(term: Term, form: str, sentence: Sentence) -> float:
    """How surely the sentence uses the word for the thing that was asked about."""
    text = sentence.text
    if term.is_name:
        is_addressed = re.search(rf"(?:^|, ){form}[,.!?]", text)
        return 0.5 if is_addressed or not re.search(rf"(?![a-z]){form}", text) else 1.0
    # A chapel is not Chapel Street, nor is a baker Mrs Baker.
    in_a_name = rf"\w (?:(?=[A-Z][a-z]){form} [A-Z][a-z]|(?:Mrs?\.?|Dr\.?) {form})"
    if re.search(in_a_name, text):
        return 0.5
    if not term.whose:
        return 1.0
    if sentence.passage.document.role != "primary":
        return _PERHAPS_OWN if re.search(r"(?i)\byour?\b", text) else _NOT_OWN
    if term.whose == "I":
        own = rf"\b(?:I|(?i:me|my|we|our))\W+(?:\w+\W+){{0,5}}{form}|{form} (?:me|my)\b"
    else:  # with a capital and no article, as in "We buried Mother"
        own = rf"\b(?i:my|our) (?:\w+,? ){{0,2}}{form}|(?<![Tt]he )(?=[A-Z][a-z]){form}"
    if re.search(own, text):
        return 1.0
    anothers = rf"(?:\b(?i:an?|his|her|their|your)|['’]s) (?:\w+ ){{0,2}}{form}"
    if term.whose == "my" and re.search(anothers, text):
        return _NOT_OWN
    return _PERHAPS_OWN if _FIRST_PERSON.search(text) else _NOT_OWN


def _presence(term: Term, sentences: Sequence[Sentence], table: WordTable) -> Iterator[float]:
    """How fully each sentence has the term, from 0 to 1."""
    form, inflected = _any_form(term), re.compile(_inflections(term.text))
    as_kin = 0.95 if term.is_name else _AS_KIN  # the Mexican war is the war with Mexico
    has = {sentences[row]: as_kin for row in table.having(term.kin)}
    for row in table.having([term.text]):
        is_same = not term.text.isascii() or inflected.search(searchable(sentences[row].text))
        has[sentences[row]] = 1.0 if is_same or " " in term.text else _AS_KIN
    has = {s: worth * _sense(term, form, s) for s, worth in has.items()}
    passages = {id(sentence.passage) for sentence in has}
    for sentence in sentences:
        beside = max(has.get(s, 0.0) if s else 0.0 for s in (sentence.before, sentence.after))
        in_passage = id(sentence.passage) in passages
        yield max(has.get(sentence, 0.0), _NEXT_DOOR * beside, _IN_PASSAGE * in_passage)


def _subject_line(document: Document, query: Query) -> str:
    """A letter to someone is not about them."""
    return document.label if query.asks_of_a_letter else _ADDRESS.sub("", document.label)


def _weigh_words(found: SearchResult, sentences: Sequence[Sentence]) -> None:
    query = found.query
    table = WordTable(enumerate(sentence.text for sentence in sentences))
    labels = WordTable(enumerate(_subject_line(s.passage.document, query) for s in sentences))
    weights = {term: term.weight * (0.3 + found.rarity[term.text]) for term in query.terms}
    # An answer may well lack a general word, and need not have what an earlier question asked.
    needed = {
        t: 0 if t.carried else weight * min(1, 0.1 + t.weight) for t, weight in weights.items()
    }
    lacking: set[Sentence] = set()  # one of the question's subjects
    for term, weight in weights.items():
        titled = labels.having([term.text, *(term.kin if term.is_name else ())])
        share = weight / sum(weights.values())
        in_title = _IN_TITLE if term.is_name or share > 0.4 else _IN_PASSAGE
        names_one = len({sentences[row].passage.document.id for row in titled}) == 1
        is_described = re.compile(
            rf"{_any_form(term)},? (?:is|was|are|were|has|had|must|ought|who|my)\b"
        )
        for row, has in enumerate(_presence(term, sentences, table)):
            sentence, worth = sentences[row], max(has, in_title * (row in titled))
            sentence.cover += worth * needed[term] / sum(needed.values())
            opens_titled = row in titled and sentence.start < 400 and sentence.before is None
            sentence.is_pointed |= has > _NEXT_DOOR or opens_titled
            credit = worth**2 + 0.1 * (row in titled) + (0.6 if names_one else 0.2) * opens_titled
            if has > _NEXT_DOOR:
                credit += 0.12 * bool(is_described.search(sentence.text))
                credit += 0.1 * min(1.0, 5 * len(weights) / sentence.size) * (share < 1)
            elif term.weight == 1:
                lacking.add(sentence)
            sentence.score += share * credit
    for sentence in set(sentences) - lacking:
        sentence.score += 0.15 * sentence.cover
    for phrase in query.phrases:
        for row in table.having([phrase]):
            sentences[row].score += 0.15 / len(query.phrases)
    for row in table.having(query.cues):
        sentences[row].score += 0.2 * sentences[row].cover


def _fitness(sentence: Sentence, text: str) -> float:
    """A plain statement of the writer's own mind is the best kind of answer."""
    marks = (
        (sentence.size < 50 and _TAKES_A_STAND.search(sentence.text), 1.12),
        (_REPORTS_ANOTHER.search(sentence.text), 0.8),
        (_FORMULA.search(sentence.text), 0.8),
        (not sentence.passage.document.is_own_words, 0.78),
        (is_quoted_within(text, sentence.start, sentence.end), 0.75),
        (sentence.text.endswith(("?", ":", ":--", ":—", ",")), 0.85),
        (sentence.size < 15 and not (sentence.before or sentence.after), 0.8),
        (sentence.size < 5, 0.85),
        (sentence.size > 50, 0.96),
        (sentence.size > 75, 0.93),
        (sentence.size > LONG_SENTENCE_WORDS, 0.85),
    )
    return math.prod(factor for applies, factor in marks if applies)


def weigh(found: SearchResult, sentences: Sequence[Sentence], texts: dict[str, str]) -> None:
    """Fill in each sentence's cover, likeness and score."""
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
        sentence.score += 0.25 * sentence.passage.score / best  # no mention in passing
        sentence.score += 0.05 * days.index(latest_day(document)) / len(days)  # views change
        sentence.score *= _fitness(sentence, texts[document.id])
