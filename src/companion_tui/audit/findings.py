"""What the audit, a model or a curator can say about a span of a reply."""

from dataclasses import dataclass, field
from typing import Literal

from companion_tui.base.records import Record
from companion_tui.dates.historical import HistoricalDate

# `flagged` is shown in place of `exact` where the curator has overruled it, and is never stored.
CitationStatus = Literal["exact", "altered", "later", "not-theirs", "absent", "flagged"]
Severity = Literal["anachronism", "check"]
FlagStatus = Literal["suggested", "confirmed", "dismissed"]
Verdict = Literal["supported", "contradicted", "later", "unrecorded", "unsure", "no-claim"]
Judge = Literal["audit", "model", "human"]

UNPLACED = -1  # a hand-written flag may give only its words, which are then sought
CURATOR_KINDS = (
    "word", "phrase", "person", "event", "idea", "moral-frame", "hindsight", "contradicted",
    "invented", "other",
)  # fmt: skip


class Citation(Record, kw_only=True):
    document: str = ""  # empty when the quotation is absent
    quote: str
    status: CitationStatus
    start: int = 0  # in the reply; both 0 for a provider's citation that the reply does not quote
    end: int = 0
    source_start: int = 0  # in the document's text
    source_end: int = 0
    source_text: str = ""  # what the document says, where that differs
    page: int = 0
    note: str = ""  # what the status alone would hide
    translated: bool = False  # it seems to render `source_text`; if absent, it may render something

    @property
    def standing(self) -> str:
        """The status as people are shown it. A translation is neither a misquotation nor absent."""
        if self.translated and self.status in ("altered", "absent"):
            return "translated" if self.document else "perhaps translated"
        return self.status


class Flag(Record, kw_only=True):
    text: str
    start: int = UNPLACED
    end: int = UNPLACED
    kind: str
    severity: Severity = "check"
    reason: str = ""
    evidence: str = ""
    document: str = ""  # the document that the evidence is in, and where
    source_start: int = 0
    source_end: int = 0
    judge: Judge = "audit"
    by: str = ""  # which check, model or person
    status: FlagStatus = "suggested"
    decided_by: str = ""
    note: str = ""  # the curator's own, on a suggestion


class Evidence(Record, kw_only=True):
    """A passage that bears on a claim or a question."""

    document: str = ""
    quote: str = ""  # the document's very words, 80 at most
    source_start: int = 0  # in the document's text
    source_end: int = 0
    date: HistoricalDate | None = None


class Claim(Record, kw_only=True):
    """One sentence of a reply, with a verdict and the passage that bears on it, if any does."""

    text: str
    start: int
    end: int
    verdict: Verdict
    reason: str = ""  # for the curator; it may speak of withheld papers
    document: str = ""  # these five as in `Evidence`
    quote: str = ""
    source_start: int = 0
    source_end: int = 0
    date: HistoricalDate | None = None
    also: list[Evidence] = []  # further passages to read
    rests_on: str = ""  # the statement of a specification, when the sentence is reasoning from it
    judge: Judge = "audit"
    by: str = ""  # the second reader, or the person


@dataclass(frozen=True)
class Findings:
    citations: list[Citation] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # what could not be checked, and why
    claims: list[Claim] = field(default_factory=list)  # the evidence models' verdicts
    passed_over: list[Evidence] = field(default_factory=list)  # "Also in the record"
    models: str = ""  # empty when they did not weigh the text
    second_reading: list[Claim] = field(default_factory=list)
    rulings: list[Claim] = field(default_factory=list)  # people's own verdicts
    year: int | None = None  # the anchor's, where it is known


def flag_at(text: str, span: tuple[int, int], kind: str, by: str) -> Flag:
    return Flag(text=text[span[0] : span[1]], start=span[0], end=span[1], kind=kind, by=by)
