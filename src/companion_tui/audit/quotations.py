"""Checking each quotation against the documents."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from companion_tui.archive.catalog import Document
from companion_tui.audit.findings import Citation, CitationStatus, Findings, Flag
from companion_tui.audit.knowledge import Knowledge
from companion_tui.audit.quote_marks import quoted_spans
from companion_tui.audit.quote_matching import Match, Quotation, difference, without_asides
from companion_tui.audit.words import TokenizedText, keys_of
from companion_tui.base.text import Span, one_line
from companion_tui.providers.events import Cited

_SAYING = (
    r"(?:wr[io]te|written|said|say|told|tell|put it|declared?|stated?|remarked|observed|noted"
    r"|argued|warned|asked|replied|answered|called|described)"
)
_CLAIM = re.compile(
    rf"(?i)\b(?:I (?:(?:have|had|once|also|myself|did|then|even) ){{0,2}}{_SAYING}"
    r"|my (?:own |very )?(?:words|letter|speech|address|diary|phrase))\b"
)
_CLAIM_AFTER = re.compile(rf"""\W{{1,4}}(?:as )?I (?:once |have )?{_SAYING}\b""")
_DENIAL = re.compile(r"(?i)\b(?:never|not|no|cannot|whether|if)\b|n['’]t\b")
_TRANSLATED = "It seems to be a translation, and is not their wording. Compare the two."
_ABSENT = "These words are in none of the documents."
_PERHAPS_TRANSLATED = (
    "These words were not found, but the documents are in another language, so they may be a "
    "translation. To look for the original, run `companion models download multilingual`."
)
_SHORTEST = 3  # words; so few are taken for a term or scare quotes, unless found or claimed


def locate(quote: str, text: str) -> Span | None:
    """Where `text` has these very words, whatever the typography of either."""
    quotation = Quotation(quote)
    return quotation.find_in(TokenizedText(text)) or quotation.find_in(
        TokenizedText(without_asides(text))
    )


@dataclass(frozen=True)
class _Standing:
    rank: int  # of several documents with the same words, the lowest rank is cited
    status: CitationStatus


class Checker:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.admission = knowledge.admission
        self.index = knowledge.index

    def _standing(self, number: int) -> _Standing:
        document = self.index.documents[number]
        if self.admission.could_know(document):
            status: CitationStatus = "exact" if document.is_own_words else "not-theirs"
            rank = 2 * (not document.is_own_words) + (not self.admission.admits(document))
            return _Standing(rank, status)
        if document.is_own_words:
            return _Standing(4 + (not self.knowledge.is_surely_later(document)), "later")
        return _Standing(6, "not-theirs")

    def _best(self, quotation: Quotation, hint: str) -> Match | None:
        def order(number: int) -> tuple[int, bool]:
            return self._standing(number).rank, self.index.documents[number].id != hint

        for number in sorted(quotation.candidates(self.index), key=order):
            if span := quotation.find_in(self.index.words(number)):
                return Match(number, span, 1.0)
        near = quotation.near_matches(self.index)
        return min(near, key=lambda m: (-round(m.likeness, 2), order(m.number)), default=None)

    def cite(self, quote: str, span: Span = (0, 0), hint: str = "") -> Citation:
        """The citation for a quotation's best match. `hint` is the document it is said to be in."""
        citation = Citation(quote=quote, status="absent", start=span[0], end=span[1])
        if (match := self._best(quotation := Quotation(quote), hint)) is None:
            return citation
        document, status = self.index.documents[match.number], self._standing(match.number).status
        differs, text = match.likeness < 1, self.index.words(match.number).text
        if not differs and status == "exact":
            citation.note = quotation.caveat(text[slice(*match.span)])
        return citation.but(
            document=document.id,
            status="altered" if differs and status == "exact" else status,
            source_start=match.span[0],
            source_end=match.span[1],
            source_text=text[slice(*match.span)] if differs else "",
            page=self.admission.persona.texts.page(document, match.span[0]) or 0,
        )


def whose(document: Document) -> str:
    if document.translation_of:
        return "a translator's words"
    if document.role in ("editorial", "biography"):
        return "an editor's words" if document.role == "editorial" else "a later writer's words"
    return f"the words of {document.writer or 'someone else'}"


def _with_note(citation: Citation, knowledge: Knowledge) -> Citation:
    """The citation, with a note if the wider record shows that they had written it by then."""
    if citation.status in ("later", "absent", "altered") and (keys := keys_of(citation.quote)):
        for use in knowledge.wider_uses(keys):
            if use.document.is_own_words:
                return citation.but(note=f"They had written this by then, in {use.document.label}.")
    return citation


def _as_translation(citation: Citation, knowledge: Knowledge) -> Citation:
    """An absent quotation, cited instead to the words in another language that it renders."""
    from companion_tui.search.translations import find_original

    admission = knowledge.admission
    original, is_possible = find_original(admission, citation.quote)
    if original is None:
        return citation.but(translated=is_possible)
    document, is_known = original.document, admission.could_know(original.document)
    own: CitationStatus = "altered" if is_known else "later"
    return citation.but(
        document=document.id,
        status=own if document.is_own_words else "not-theirs",
        translated=True,
        source_start=original.start,
        source_end=original.end,
        source_text=original.text,
        page=admission.persona.texts.page(document, original.start) or 0,
        note=_TRANSLATED if is_known and document.is_own_words else "",
    )


def _flag(citation: Citation, knowledge: Knowledge, claimed: bool) -> Flag | None:
    if citation.note:
        return None
    admission = knowledge.admission
    flag = Flag(
        text=citation.quote,
        start=citation.start,
        end=citation.end,
        kind="quotation",
        by="quotations",
        document=citation.document,
        source_start=citation.source_start,
        source_end=citation.source_end,
    )
    document = admission.persona.document(citation.document)
    if document is None:
        return flag.but(reason=_PERHAPS_TRANSLATED if citation.translated else _ABSENT)
    flag.evidence = document.label
    if citation.source_text:
        flag.evidence += f": “{one_line(citation.source_text, 300)}”"
    if not admission.could_know(document):
        if knowledge.is_surely_later(document) and knowledge.is_whole and not citation.source_text:
            flag.severity = "anachronism"
        others = "" if document.is_own_words else f" They are {whose(document)}."
        why = admission.verdict(document).reason
        return flag.but(reason=f"Quoted from a withheld document ({why}).{others}")
    if citation.translated:
        return flag.but(reason=f"This seems to be a translation of {whose(document)}.")
    if citation.source_text:
        changes = difference(citation.quote, citation.source_text) or "a sign or space differs"
        return flag.but(reason=f"Not as written: {changes}.")
    if claimed and not document.is_own_words:
        return flag.but(reason=f"Given as their own, but these are {whose(document)}.")
    return None


def _is_claimed(reply: TokenizedText, span: Span) -> bool:
    """Whether the speaker gives these words as their own: `As I wrote to him, "…"`."""
    before = reply.text[max(reply.sentence(max(0, span[0] - 2))[0], span[0] - 200) : span[0]]
    if _DENIAL.search(before[-60:]):
        return False
    return bool(_CLAIM.search(before) or _CLAIM_AFTER.match(reply.text, span[1]))


def _excerpts(reply: TokenizedText, cited: Sequence[Cited]) -> Iterator[tuple[Cited, Span]]:
    """Each cited excerpt's span. It is found by its text, since it may hold quotation marks."""
    after = 0
    for claim in cited:
        if (at := reply.text.find(claim.quote, after)) >= 0:
            span: Span | None = (at, at + len(claim.quote))
        else:
            span = Quotation(claim.quote).find_in(reply)
        after = span[1] if span else after
        yield claim, span or (0, 0)


def check_quotations(
    reply: TokenizedText,
    knowledge: Knowledge,
    heard: TokenizedText,
    cited: Sequence[Cited],
    generated: bool,
) -> Findings:
    """A citation for each quotation in the reply, and flags for those that are unsound.

    `heard` is what the persona has been told or shown, which it may fairly repeat.
    """
    checker, findings = Checker(knowledge), Findings()

    def keep(citation: Citation, claimed: bool) -> None:
        citation = _with_note(citation, knowledge)
        if citation.status == "absent" and not citation.note:
            citation = _as_translation(citation, knowledge)
        findings.citations.append(citation)
        if citation.end and (flag := _flag(citation, knowledge, claimed)):
            findings.flags.append(flag)

    if not generated:
        for claim, span in _excerpts(reply, cited):
            keep(checker.cite(reply.text[slice(*span)] or claim.quote, span, claim.document), False)
        if cited:
            return findings
    claims = [(claim, TokenizedText(claim.quote)) for claim in cited]
    for span in quoted_spans(reply.text):
        quote, claimed = reply.text[slice(*span)], _is_claimed(reply, span)
        quotation = Quotation(quote)
        if len(quotation.keys) < _SHORTEST:
            continue
        hint = next((claim.document for claim, words in claims if quotation.find_in(words)), "")
        citation = checker.cite(quote, span, hint)
        is_term = len(quotation.keys) == _SHORTEST or not generated
        if citation.status == "exact" or claimed or not (is_term or quotation.find_in(heard)):
            keep(citation, claimed)
    for claim, _ in claims:
        citation = checker.cite(claim.quote, hint=claim.document)
        if not any(_overlap(citation, other) for other in findings.citations):
            keep(citation, False)
    return findings


def _overlap(one: Citation, other: Citation) -> bool:
    return one.document == other.document and (
        one.source_start < other.source_end and other.source_start < one.source_end
    )
