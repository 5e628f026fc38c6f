"""What a transcript file holds. A new turn only adds records; no earlier reply is rewritten."""

import re
from typing import Literal

import msgspec

from companion_tui.archive.catalog import Role
from companion_tui.audit.findings import UNPLACED, Citation, Claim, Evidence, Flag
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate
from companion_tui.prompt.contents import Attachment as Attachment
from companion_tui.providers.events import Status, Usage


class Subject(Record, kw_only=True):
    """Who the encounter began with, and when."""

    name: str
    anchor: HistoricalDate
    reference: str = ""  # a persona's name, or its folder relative to the transcript
    fiction: bool = False


class Seat(Record, kw_only=True):
    """One of a committee's speakers. Which model speaks is never taken from a file."""

    id: str
    name: str
    persona: str = ""  # as `Turn.persona`
    anchor: HistoricalDate
    moment: str = ""
    fiction: bool = False
    left: bool = False  # no longer in the room


class Prompt(Record, kw_only=True):
    sha256: str
    text: str


class DocumentReceipt(Record, kw_only=True):
    """Enough about a document to read the transcript without the persona."""

    id: str
    persona: str = ""  # as `Turn.persona`
    title: str
    date: HistoricalDate | None = None
    role: Role = "primary"
    about: str = ""  # how it was described to the model
    edition: str = ""
    private: bool = False
    exception: str = ""
    sha256: str = ""
    first_turn: int = 0  # a document that is corrected later gets a second receipt

    @property
    def label(self) -> str:
        return f"{self.title}, {self.date.words() if self.date else 'undated'}"


class Excerpt(Record, kw_only=True):
    document: str
    start: int
    end: int
    standing: bool = False  # sent ahead of the conversation, and not beside the question


class Review(Record, kw_only=True):
    """One person's word on a whole answer."""

    by: str
    decision: Literal["accepted", "rejected", ""] = ""  # empty while there is only a note
    note: str = ""
    better: str = ""  # the answer that they would have given
    at: str = ""


class Turn(Record, kw_only=True):
    number: int = 0  # from 1, in the order of asking
    parent: int | None = None  # the turn that it follows; 0 for none
    speaker: str = ""
    persona: str = ""  # a reference, when it is not the transcript's own persona
    seat: str = ""  # tells a committee's speakers apart
    round: int = 0  # above 0 when a committee's speakers are answering each other
    hears: bool = False  # the curator let this speaker hear the others
    anchor: HistoricalDate | None = None
    since: HistoricalDate | None = None
    moment: str = ""
    visitor: str = ""  # who asked, in their own words
    question: str
    reply: str = ""
    status: Status = "complete"
    answered: bool | None = None  # whether the archive voice offered its excerpts as an answer
    problem: str = ""
    prompt_cut: bool = False
    model: str = ""
    elsewhere: str = ""  # the file or app that it came from, if we did not make its request
    row: str = ""  # what it was called there
    service: str = ""  # who received it, when it left this machine
    asked_at: str = ""
    version: str = ""
    small_model: bool | None = None  # None in turns saved before this was recorded
    context_tokens: int = 0
    request_tokens: int = 0  # the limit on the request, where it was less than the context
    standing_tokens: int = 0  # the room for the documents ahead of the conversation, if limited
    max_tokens: int = 0
    instruction: str = ""  # added after the question, such as words to avoid
    prompt_sha256: str = ""
    prompt_source: str = ""  # built-in, given, or the hash of the persona's own prompt.md
    documents: list[str] = []  # sent whole, ahead of the conversation
    chosen: list[str] = []  # sent whole, beside this question
    left_out_count: int = 0  # admitted, and not sent even in part
    left_out: list[str] = []  # their ids, unless there are very many
    history: list[int] = []  # the earlier turns that were sent
    turns_left_out: int = 0  # how many were not; the remarks say why
    attachments: list[str] = []  # by hash
    private: bool = False  # it drew on something private, if only through an earlier turn
    exemption: str = ""  # why it held something that the anchor did not admit
    request_sha256: str = ""
    reply_sha256: str = ""
    record_sha256: str = ""  # of the speaker, anchor, model, status and citations
    remarks: list[str] = []
    evidence_models: str = ""  # those that weighed its sentences; empty if none did
    claim_remarks: list[str] = []  # what could not be weighed, and why
    verdicts_sha256: str = ""  # of the machines' verdicts, and the reply that they are about
    reviewed_by: str = ""
    taken_back: list[str] = []  # hashes of marks since undone, which a merge must not bring back
    cost: float | None = None  # US dollars, at the price listed then; None if free or unknown
    usage: Usage | None = None
    excerpts: list[Excerpt] = msgspec.field(default_factory=list, name="excerpt")
    citations: list[Citation] = msgspec.field(default_factory=list, name="citation")
    flags: list[Flag] = msgspec.field(default_factory=list, name="flag")
    claims: list[Claim] = msgspec.field(default_factory=list, name="claim")
    passed_over: list[Evidence] = []
    second_reading: list[Claim] = []
    rulings: list[Claim] = msgspec.field(default_factory=list, name="ruling")  # people's verdicts
    reviews: list[Review] = msgspec.field(default_factory=list, name="review")

    @property
    def passages(self) -> list[Claim | Evidence]:
        """Every passage that came with a verdict. They may be withheld: never send them."""
        claims = [*self.claims, *self.second_reading, *self.rulings]
        further = [passage for claim in claims for passage in claim.also]
        passages: list[Claim | Evidence] = [*claims, *further, *self.passed_over]
        return [passage for passage in passages if passage.document]

    @property
    def sent(self) -> list[str]:
        """The id of every document that went, whole or in part."""
        in_part = [excerpt.document for excerpt in self.excerpts]
        return list(dict.fromkeys([*self.documents, *self.chosen, *in_part]))

    @property
    def voice(self) -> str:
        """What every display and export says of where the words came from."""
        if self.elsewhere:
            return "made elsewhere"
        if self.model == "archive":
            return "excerpts"
        return "pasted" if self.model == "paste" else "generated"

    def place_marks(self) -> None:
        """Find the marks that a hand-written turn gives only by their words."""
        for flag in self.flags:
            if UNPLACED in (flag.start, flag.end):
                flag.start, flag.end = self._span_of(flag.text, max(0, flag.start))
        for citation in () if self.reply_sha256 else self.citations:
            if not citation.end:
                citation.start, citation.end = self._span_of(citation.quote, citation.start)

    def _span_of(self, words: str, after: int) -> tuple[int, int]:
        whole_words = re.compile(rf"(?<!\w){re.escape(words)}(?!\w)").search(self.reply, after)
        start = whole_words.start() if whole_words else self.reply.find(words, after)
        return (start, start + len(words)) if start >= 0 else (0, 0)

    def as_anchor(self) -> Anchor:
        assert self.anchor is not None  # `Transcript` fills it in
        return Anchor(self.anchor.latest, self.since.earliest if self.since else None, self.moment)


class LabelPlan(Record, kw_only=True):
    """What the curator has chosen for a wall label."""

    kind: Literal["wall", "handout"] = "wall"
    title: str = ""
    introduction: str = ""
    keep: list[str] = []  # "2" for a whole turn, or "2:1-3,5" for some of its sentences


class Transcript(Record, kw_only=True):
    format: int = FORMAT
    title: str = ""
    notes: str = ""
    for_review: bool = False  # the app opens it at the review desk
    persona: Subject
    label: LabelPlan | None = None
    seats: list[Seat] = msgspec.field(default_factory=list, name="seat")
    prompts: list[Prompt] = msgspec.field(default_factory=list, name="prompt")
    documents: list[DocumentReceipt] = msgspec.field(default_factory=list, name="document")
    attachments: list[Attachment] = msgspec.field(default_factory=list, name="attachment")
    turns: list[Turn] = msgspec.field(default_factory=list, name="turn")

    def __post_init__(self) -> None:
        """Fill in what a plain, hand-written transcript leaves unsaid."""
        previous = 0
        numbers = {0}
        for turn in self.turns:
            turn.number = turn.number or previous + 1
            turn.parent = previous if turn.parent is None else turn.parent
            turn.anchor = turn.anchor or self.persona.anchor
            turn.speaker = turn.speaker or self.persona.name
            turn.place_marks()
            if turn.number <= previous or turn.parent not in numbers:
                raise ValueError(f"turn {turn.number} is out of order, or follows a missing turn")
            numbers.add(previous := turn.number)

    def turn(self, number: int) -> Turn | None:
        return next((turn for turn in reversed(self.turns) if turn.number == number), None)

    def thread(self, number: int) -> list[Turn]:
        """The turns that lead to turn `number`, and that turn, oldest first."""
        thread = []
        for turn in reversed(self.turns):
            if turn.number == number:
                thread.append(turn)
                number = turn.parent or 0
        return thread[::-1]

    def attached_to(self, turn: Turn) -> list[Attachment]:
        by_hash = {attachment.sha256: attachment for attachment in self.attachments}
        return [by_hash[sha256] for sha256 in turn.attachments if sha256 in by_hash]

    def documents_used(self, persona: str) -> set[str]:
        """The id of everything sent to, or cited by, a persona (as `Turn.persona` names it)."""
        turns = [turn for turn in self.turns if turn.persona == persona]
        cited = (citation.document for turn in turns for citation in turn.citations)
        return {*filter(None, cited), *(name for turn in turns for name in turn.sent)}

    def is_fiction(self, turn: Turn) -> bool:
        return next((s.fiction for s in self.seats if s.id == turn.seat), self.persona.fiction)

    def receipts(self, turn: Turn) -> dict[str, DocumentReceipt]:
        """The speaker's documents as they stood at that turn, by id."""
        return {
            receipt.id: receipt
            for receipt in self.documents
            if receipt.persona == turn.persona and receipt.first_turn <= turn.number
        }
