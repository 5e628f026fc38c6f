"""What each verdict is called and shown as, which of several stands, and how they sum up."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from companion_tui.archive.catalog import Document
from companion_tui.audit.findings import Claim, Evidence, Findings, Flag, Verdict
from companion_tui.base.text import Span, one_line
from companion_tui.dates.day import year_words

CLAIM_CHECK = "claims"  # `Flag.by`, for the flags that come of the evidence models' verdicts
NOT_WEIGHED = "sentences not weighed"
ALSO = "Also in the record"
_MOST_WORDS = 80


@dataclass(frozen=True)
class Meaning:
    sign: str
    words: str
    means: str
    tone: Literal["sound", "open", "doubt", "fault"]
    passage: str = ""  # what its passage is to the sentence
    flag_kind: str = ""  # a verdict that has one is doubtful, and becomes a suggested flag
    is_source: bool = False  # its passage is where the sentence comes from, or what it goes against


# In the order of the sum. Every front end and export takes its words and signs from here.
VERDICTS: dict[Verdict, Meaning] = {
    "supported": Meaning(
        "✓", "supported", "An admitted passage seems to say it.", "sound", "See", is_source=True
    ),
    "contradicted": Meaning(
        "✗", "contradicted", "An admitted passage seems to say otherwise.", "fault", "Against it",
        flag_kind="contradicted", is_source=True,
    ),
    "later": Meaning(
        "»", "later", "It was found only in a document after the anchor.", "fault",
        "Withheld at this anchor", flag_kind="hindsight", is_source=True,
    ),
    "unrecorded": Meaning(
        "○", "unrecorded", "It is specific, and nothing was found for it.", "doubt", "Nearest",
        flag_kind="invented",
    ),
    "unsure": Meaning("?", "unsure", "The evidence is mixed, or not weighed.", "open", "To read"),
    "no-claim": Meaning("", "no claim", "A courtesy, a question, or “I cannot say”.", "open"),
}  # fmt: skip
# Not a verdict: how an unrecorded or unsure sentence is shown when it reasons from a specification.
INFERENCE = Meaning(
    "∴", "inference", "It is reasoned from the specification, and no document says it.", "open",
    "Nearest",
)  # fmt: skip
_FLAG_KINDS = {meaning.flag_kind for meaning in VERDICTS.values() if meaning.flag_kind}


def meaning_of(claim: Claim) -> Meaning:
    is_inference = claim.rests_on and claim.verdict in ("unrecorded", "unsure")
    return INFERENCE if is_inference else VERDICTS[claim.verdict]


@dataclass(frozen=True, eq=False)
class Sentence:
    """Every verdict on one sentence. A curator's stands before any machine's."""

    claim: Claim  # the one that stands
    others: Sequence[Claim] = ()
    flags: Sequence[Flag] = ()  # those that the verdicts raised

    @property
    def start(self) -> int:
        return self.claim.start

    @property
    def end(self) -> int:
        return self.claim.end

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.claim)

    @property
    def is_dismissed(self) -> bool:
        """A machine doubted it, and a person dismissed the flag without giving another verdict."""
        own = [f for f in self.flags if f.judge == self.claim.judge != "human"]
        is_doubted = bool(own and self.meaning.flag_kind)
        return is_doubted and all(flag.status == "dismissed" for flag in own)


def evidence_in(document: Document, text: str, span: Span) -> Evidence:
    """The passage at `span` of the document's text, cut to 80 words."""
    words = list(islice(re.compile(r"\S+").finditer(text, *span), _MOST_WORDS))
    start, end = (words[0].start(), words[-1].end()) if words else span
    return Evidence(
        document=document.id,
        quote=text[start:end],
        source_start=start,
        source_end=end,
        date=document.date,
    )


def with_passage(claim: Claim, passage: Evidence | Claim) -> Claim:
    return claim.but(
        document=passage.document,
        quote=passage.quote,
        source_start=passage.source_start,
        source_end=passage.source_end,
        date=passage.date,
    )


def flags_for(claims: Iterable[Claim]) -> list[Flag]:
    """A suggested flag for each doubtful verdict."""
    return [
        Flag(
            text=claim.text,
            start=claim.start,
            end=claim.end,
            kind=meaning.flag_kind,
            reason=claim.reason or meaning.means,
            evidence=claim.quote and f"{meaning.passage}{_dated(claim)}: “{one_line(claim.quote)}”",
            document=claim.document,
            source_start=claim.source_start,
            source_end=claim.source_end,
            judge=claim.judge,
            by=claim.by or CLAIM_CHECK,
        )
        for claim in claims
        if (meaning := meaning_of(claim)).flag_kind
    ]


def _dated(claim: Claim) -> str:
    return f" ({claim.date.words()})" if claim.date else ""


def is_about(flag: Flag, claim: Claim) -> bool:
    """True when the flag came of a verdict on this sentence."""
    is_kind = flag.by == CLAIM_CHECK or (flag.judge != "audit" and flag.kind in _FLAG_KINDS)
    return is_kind and (flag.start, flag.end) == (claim.start, claim.end)


def sentences_of(findings: Findings) -> list[Sentence]:
    """In order. A second reader's verdict stands only where the evidence models were unsure."""
    by_span: dict[Span, list[Claim]] = {}
    for claim in (*findings.rulings[::-1], *findings.claims, *findings.second_reading[::-1]):
        by_span.setdefault((claim.start, claim.end), []).append(claim)
    flags: dict[Span, list[Flag]] = {}
    for flag in findings.flags:
        flags.setdefault((flag.start, flag.end), []).append(flag)
    found = []
    for span, claims in sorted(by_span.items()):
        first, *others = sorted(claims, key=lambda c: c.verdict == "unsure" and c.judge != "human")
        found.append(
            Sentence(first, others, [f for f in flags.get(span, ()) if is_about(f, first)])
        )
    return found


def is_weighed(findings: Findings) -> bool:
    """False when the sentences were not looked at, or only matched to their nearest passages."""
    settled = (claim.verdict not in ("unsure", "no-claim") for claim in findings.claims)
    return bool(findings.models or findings.second_reading) or any(settled)


def whose(claim: Claim) -> str:
    return {
        "audit": "the evidence models",
        "model": f"the second reader, {claim.by}",
        "human": claim.by or "the curator",
    }[claim.judge]


def decisions(sentence: Sentence) -> list[str]:
    """The other verdicts on a sentence, and what people have made of its flags."""
    said = [f"{whose(claim)}: {meaning_of(claim).words}" for claim in sentence.others]
    for flag in (flag for flag in sentence.flags if flag.judge != "human"):
        if flag.status != "suggested" and sentence.claim.judge != "human":
            said.append(f"{flag.status} by {flag.decided_by or 'the curator'}")
        said += [flag.note] * bool(flag.note)
    return said


def tally(findings: Findings) -> list[tuple[Meaning | None, str]]:
    """The parts of the sum, each with the verdict that it counts."""
    sentences = sentences_of(findings)
    weighed = is_weighed(findings)
    counted = [s.claim for s in sentences if not s.is_dismissed]
    counted = [claim for claim in counted if weighed or claim.judge == "human" or claim.rests_on]
    numbers = Counter(map(meaning_of, counted))
    parts: list[tuple[Meaning | None, str]] = []
    for meaning in (*VERDICTS.values(), INFERENCE):
        if meaning.sign and numbers[meaning]:
            words = _from_when(counted, findings.year) if meaning is VERDICTS["later"] else ""
            words = words or ("by inference" if meaning is INFERENCE else meaning.words)
            parts.append((meaning, f"{numbers[meaning]:,} {words}"))
    if dismissed := sum(sentence.is_dismissed for sentence in sentences):
        parts.append((None, f"{dismissed:,} dismissed"))
    if not weighed:
        parts.append((None, f"other {NOT_WEIGHED}" if counted else NOT_WEIGHED))
    return parts or [(None, "no claims found")]


def _from_when(claims: Iterable[Claim], this_year: int | None) -> str:
    dates = [claim.date for claim in claims if claim.verdict == "later"]
    years = {
        date.earliest.year for date in dates if date and date.earliest.year == date.latest.year
    }
    if not years or not all(d and d.earliest.year == d.latest.year for d in dates):
        return ""
    if this_year in years:  # "from 1782" says nothing in 1782
        return f"from later in {year_words(max(years))}" if len(years) == 1 else ""
    return "from " + "–".join(map(year_words, sorted({min(years), max(years)})))


def ruled(findings: Findings) -> str:
    """How much of the sum is a person's, if any is."""
    number = sum(sentence.claim.judge == "human" for sentence in sentences_of(findings))
    return f"{number:,} by the curator" if number else ""


def sum_up(findings: Findings) -> str:
    """`4 supported, 1 contradicted, 1 from 1858`."""
    words = ", ".join(words for _, words in tally(findings))
    return f"{words} ({by_hand})" if (by_hand := ruled(findings)) else words
