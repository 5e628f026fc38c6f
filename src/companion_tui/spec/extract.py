"""From a passage of the person's own writing to facts, each with a quotation that we have found.

A request holds one passage and nothing else, so its answer serves every anchor that admits it.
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
from companion_tui.prompt.schemas import TEXT, list_of, one_of, shape
from companion_tui.prompt.templates import filled, template_table
from companion_tui.providers.request import DocumentBlock, Message, Origin, Request
from companion_tui.spec.model_cache import CachedModel
from companion_tui.spec.records import Fact, Tally, short_id

TOKENS_A_FACT = 75
_LEAST_QUOTE_TOKENS = 4  # a word or two can be found anywhere, and shows nothing
_LONGEST_OBJECT = 240


class ProposedFact(msgspec.Struct):
    quote: str = ""
    shows: str = ""
    predicate: str = ""
    object: str = ""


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


def piece_tokens(asker: CachedModel) -> int:
    return min(600 if asker.is_small else 1500, asker.context_tokens // 5)


def most_facts(piece: Chunk) -> int:
    return min(10, 2 + estimate_tokens(piece.text) // 250)


def request_for(admission: Admission, piece: Chunk) -> Request:
    most, vocabulary = most_facts(piece), list(predicates())
    # A small model chooses a predicate more aptly once it has said freely what the quote shows.
    fact = shape(quote=TEXT, shows=TEXT, predicate=one_of(vocabulary), object=TEXT)
    parts = (piece.block(), f"Give up to {most} facts.")
    return make_request(
        filled("spec/extract.md", predicates=", ".join(vocabulary)).strip(),
        (Message("user", parts),),
        (Origin(admission.persona, (piece.document,)),),
        max_tokens=100 + 2 * most * TOKENS_A_FACT,
        schema=shape(facts=list_of(fact, most)),
        admission=admission,
    )


def find_quotation(quote: str, text: str) -> Span | None:
    span = locate(quote, text)
    if span is None or estimate_tokens(text[slice(*span)]) <= _LEAST_QUOTE_TOKENS:
        return None
    return span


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


def verified(piece: Chunk, proposals: ProposedFacts, tally: Tally) -> list[Fact]:
    """The facts whose quotations are found, in order. The others are counted in `tally`."""
    facts: dict[tuple[str, Span], Fact] = {}
    for proposed in proposals.facts:
        tally.proposed += 1
        predicate = one_line(proposed.predicate.replace("_", " ")).casefold()
        what = _object(proposed, predicate)
        if (span := find_quotation(proposed.quote, piece.text)) is None:
            tally.unverified += 1
        elif predicate not in predicates() or not what or (predicate, span) in facts:
            tally.malformed += 1
        else:
            facts[predicate, span] = fact_at(piece, span, predicate, what)
    return sorted(facts.values(), key=lambda fact: fact.start)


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
