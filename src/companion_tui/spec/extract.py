"""From the person's own writing to facts, each with a quotation that we have found.

A small model reads one passage at a time, and a large one many letters. Requests are filled in date
order and hold nothing else, so an answer serves every anchor that admits all that was read for it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import msgspec

from companion_tui.archive.catalog import Document
from companion_tui.audit.quotations import locate
from companion_tui.base.text import Span, clean, estimate_tokens, one_line, sentences
from companion_tui.persona.admission import Admission
from companion_tui.persona.persona import Persona
from companion_tui.prompt.request import make_request
from companion_tui.prompt.schemas import NUMBER, TEXT, list_of, one_of, shape
from companion_tui.prompt.templates import filled, template_table
from companion_tui.providers.request import DocumentBlock, Message, Origin, Request
from companion_tui.spec.model_cache import CachedModel, packed
from companion_tui.spec.records import Fact, Tally, short_id

TOKENS_A_FACT = 75
_LEAST_QUOTE_TOKENS = 4  # a word or two can be found anywhere, and shows nothing
_LONGEST_OBJECT = 280
_MOST_READ, _MOST_FACTS = 18_000, 100  # at once: a reply of more is apt to be cut off


class ProposedFact(msgspec.Struct):
    quote: str = ""
    shows: str = ""
    predicate: str = ""
    object: str = ""
    document: int = 0  # its number in the request


class ProposedFacts(msgspec.Struct):
    facts: list[ProposedFact]


@dataclass(frozen=True)
class Chunk:
    document: Document
    start: int
    text: str

    def block(self) -> DocumentBlock:
        recipient = self.document.recipient
        title = f"Written to {recipient}" if recipient else "A passage"
        return DocumentBlock("excerpt", title, "", one_line(self.text), self.document.id)


Reading = Sequence[Chunk]  # what one request holds


def numbered_blocks(reading: Reading) -> list[DocumentBlock]:
    blocks = []
    for number, piece in enumerate(reading, 1):
        title, date = f"{number}. {piece.block().title}", piece.document.date_words
        blocks.append(DocumentBlock("excerpt", title, date, piece.text.strip(), piece.document.id))
    return blocks


def _short_spans(text: str, most_tokens: int) -> Iterator[Span]:
    """Sentences. One that would fill a piece alone, as unpunctuated text does, is cut at spaces."""
    for start, end in sentences(text):
        if estimate_tokens(text[start:end]) <= most_tokens:
            yield start, end
        else:
            stretch = re.compile(rf"(?s).{{1,{most_tokens // 2}}}(?:\s|$)|.{{{most_tokens // 2}}}")
            yield from (match.span() for match in stretch.finditer(text, start, end))


def pieces(
    persona: Persona, documents: Sequence[Document], most_tokens: int, aim: int = 0
) -> list[Chunk]:
    """Each document in runs of whole sentences, of about equal length."""
    found = []
    for document in documents:
        text = persona.text(document)
        total = estimate_tokens(text)
        share = total / -(-total // (aim or most_tokens))
        runs: list[Span] = []
        for start, end in _short_spans(text, most_tokens // 2):
            if runs and estimate_tokens(text[slice(*runs[-1])]) < share:
                runs[-1] = (runs[-1][0], end)
            else:
                runs.append((start, end))
        found += [Chunk(document, start, text[start:end]) for start, end in runs]
    return found


def readings(asker: CachedModel, persona: Persona, documents: Sequence[Document]) -> list[Reading]:
    """The documents, shared out among as few requests as suit the model."""
    if asker.is_small:
        size = min(600, asker.context_tokens // 5)
        return [[piece] for piece in pieces(persona, documents, size)]
    room = asker.room(_MOST_READ)
    every = pieces(persona, documents, room // 3)
    return list(packed(every, lambda piece: estimate_tokens(piece.text) + 20, room))


def most_facts(asker: CachedModel, reading: Reading) -> int:
    tokens = sum(estimate_tokens(piece.text) for piece in reading)
    if asker.is_small:
        return min(10, 2 + tokens // 250)
    return min(_MOST_FACTS, asker.reply_room // 90, 5 * len(reading) + tokens // 160 + 2)


def request_for(asker: CachedModel, admission: Admission, reading: Reading) -> Request:
    most, vocabulary = most_facts(asker, reading), list(predicates())
    if asker.is_small:
        # It chooses a predicate more aptly once it has said freely what the quote shows.
        fact = shape(quote=TEXT, shows=TEXT, predicate=one_of(vocabulary), object=TEXT)
        name, blocks = "spec/extract.md", [piece.block() for piece in reading]
    else:
        fact = shape(document=NUMBER, quote=TEXT, predicate=one_of(vocabulary), object=TEXT)
        name, blocks = "spec/read.md", numbered_blocks(reading)
    life = ", ".join(word for word, family in predicates().items() if family == "life")
    return make_request(
        filled(name, predicates=", ".join(vocabulary), life=life).strip(),
        (Message("user", (*blocks, f"Give up to {most} facts.")),),
        (Origin(admission.persona, documents_in(reading)),),
        max_tokens=min(100 + 2 * most * TOKENS_A_FACT, asker.reply_room),
        schema=shape(facts=list_of(fact, most)),
        admission=admission,
    )


def documents_in(reading: Reading) -> tuple[Document, ...]:
    return tuple({piece.document.id: piece.document for piece in reading}.values())


def find_quotation(quote: str, text: str) -> Span | None:
    span = locate(quote, text)
    if span is None or estimate_tokens(text[slice(*span)]) <= _LEAST_QUOTE_TOKENS:
        return None
    return span


def find_in(reading: Reading, quote: str, number: int) -> tuple[Chunk, Span] | None:
    """Where the words are: in the passage of that number, or else in any other."""
    named = reading[max(0, number - 1) : max(0, number)]
    found = ((piece, find_quotation(quote, piece.text)) for piece in (*named, *reading))
    return next(((piece, span) for piece, span in found if span), None)


def fact_at(piece: Chunk, span: Span, predicate: str, what: str) -> Fact:
    quote = piece.text[slice(*span)]
    return Fact(
        id=short_id("f", piece.document.id, quote, predicate, what),
        predicate=predicate,
        object=what,
        quote=quote,
        document=piece.document.id,
        date=piece.document.date,
        start=piece.start + span[0],
        end=piece.start + span[1],
    )


def _object(proposed: ProposedFact, predicate: str) -> str:
    """The object, mended where a small model left it out or gave a whole sentence."""
    what = one_line(clean(proposed.object.strip() or proposed.shows), _LONGEST_OBJECT).rstrip(".")
    what = re.sub(rf"(?i)^(?:the writer )?{re.escape(predicate)} ", "", what)
    return re.sub(r"(?i)^the writer ", "this: ", what)


def verified(reading: Reading, proposals: ProposedFacts, tally: Tally) -> list[Fact]:
    """The facts whose quotations are found, in order. The others are counted in `tally`."""
    facts: dict[tuple[int, Span, str], Fact] = {}
    for proposed in proposals.facts:
        tally.proposed += 1
        predicate = one_line(proposed.predicate.replace("_", " ")).casefold()
        what = _object(proposed, predicate)
        if (found := find_in(reading, proposed.quote, proposed.document)) is None:
            tally.unverified += 1
            continue
        key = reading.index(found[0]), found[1], predicate
        if predicate not in predicates() or not what or key in facts:
            tally.malformed += 1
        else:
            facts[key] = fact_at(*found, predicate, what)
    return [facts[key] for key in sorted(facts)]


def sentence_of(fact: Fact, text: str) -> Span | None:
    """The whole sentence around a fact's quotation, in the document as it now is."""
    unmoved = text[fact.start : fact.end] == fact.quote
    if not (span := (fact.start, fact.end) if unmoved else locate(fact.quote, text)):
        return None
    met = [(start, end) for start, end in sentences(text) if start < span[1] and span[0] < end]
    return (met[0][0], met[-1][1]) if met else span


@cache
def predicates() -> dict[str, str]:
    """Each predicate, and its family."""
    return {
        word: family
        for family, words in template_table("spec/predicates.toml").items()
        for word in words
    }
