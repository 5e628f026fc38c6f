"""The gold set: answers that people approved or rejected, and the passages to be respected."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial

import msgspec

from companion_tui.audit.findings import Citation, Claim, Evidence, Flag
from companion_tui.audit.verdicts import CLAIM_CHECK, meaning_of, sentences_of
from companion_tui.base.errors import InputError
from companion_tui.base.records import Record, to_table
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import digest
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.recheck import findings_today
from companion_tui.encounter.seal import findings_of
from companion_tui.encounter.transcript import Review, Turn
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.persona import Persona
from companion_tui.version import __version__

FILE = "gold/answers.toml"


class GoldAnswer(Record, kw_only=True):
    """One person's word on one answer."""

    by: str
    at: str = ""
    approved: bool
    text: str
    note: str = ""
    better: str = ""  # their own answer, which counts as approved
    faults: list[str] = []  # the words that they themselves marked as wrong
    doubts_seen: list[str] = []  # the machine's doubts at the time, by hash
    weighed_against: str = ""  # see `papers_digest`; empty if it may have doubts yet to be seen
    passages: list[Evidence] = msgspec.field(default_factory=list, name="passage")


class GoldQuestion(Record, kw_only=True):
    question: str
    anchor: HistoricalDate
    since: HistoricalDate | None = None
    moment: str = ""
    left_out: bool = False  # it is not asked again
    answers: list[GoldAnswer] = msgspec.field(default_factory=list, name="answer")

    def as_anchor(self) -> Anchor:
        return Anchor(self.anchor.latest, self.since.earliest if self.since else None, self.moment)

    @property
    def approved(self) -> list[str]:
        texts = (a.better or (a.text if a.approved else "") for a in self.answers)
        return list(dict.fromkeys(filter(None, texts)))

    @property
    def passages(self) -> list[Evidence]:
        return list({(p.document, p.quote): p for a in self.answers for p in a.passages}.values())


class GoldSet(Record, kw_only=True):
    format: int = FORMAT
    questions: list[GoldQuestion] = msgspec.field(default_factory=list, name="question")

    @property
    def asked(self) -> list[GoldQuestion]:
        return [question for question in self.questions if not question.left_out]

    def find(self, turn: Turn) -> GoldQuestion | None:
        key, day = wording(turn.question), turn.as_anchor().day
        found = (q for q in self.questions if q.anchor.latest == day and wording(q.question) == key)
        return next(found, None)


@lru_cache(maxsize=10_000)
def wording(text: str) -> str:
    """The same for texts that differ only in case, spacing and punctuation."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def load_gold(persona: Persona) -> GoldSet:
    path = persona.path_to_read(FILE)
    return StoredFile(GoldSet, path).load() if path.exists() else GoldSet()


def _change(persona: Persona, change: Callable[[GoldSet], object]) -> GoldSet:
    file = StoredFile(GoldSet, persona.path_to_write(FILE))
    gold = file.load() if file.path.exists() else load_gold(persona)
    change(gold)
    gold.questions = [question for question in gold.questions if question.answers]
    if gold.questions or file.path.exists():
        file.save(gold)
    return gold


def doubts_in(turn: Turn) -> dict[str, Claim | Flag]:
    """The machine's doubts, each by a hash of its words, kind and document."""
    doubts: dict[str, Claim | Flag] = {
        digest(f"{wording(c.text)} {c.verdict} {c.document * meaning.is_source}")[:12]: c
        for c in findings_of(turn).claims
        if (meaning := meaning_of(c)).flag_kind
    }
    for flag in turn.flags:
        if flag.judge == "audit" and flag.by != CLAIM_CHECK:
            doubts[digest(f"{wording(flag.text)} {flag.kind}")[:12]] = flag
    return doubts


def papers_digest(persona: Persona) -> str:
    """It changes with any document, and with Companion, and so whenever a verdict might."""
    try:
        papers = [(to_table(d), digest(persona.text(d))) for d in persona.catalog.documents]
    except InputError:  # some are not on this computer
        return ""
    return digest(repr([__version__, papers]))[:16]


def still_holds(passage: Evidence, admission: Admission) -> bool:
    document = admission.persona.document(passage.document)
    if document is None or not admission.could_know(document):
        return False
    return wording(passage.quote) in wording(admission.persona.text(document))


def _passages(encounter: Encounter, turn: Turn, review: Review) -> list[Evidence]:
    """Those that agree with the decision: for an accepted answer, or against a rejected one."""
    findings, is_accepted = findings_today(encounter, turn), review.decision == "accepted"
    wanted = "supported" if is_accepted else "contradicted"
    marks: list[Claim | Citation] = [
        sentence.claim
        for sentence in sentences_of(findings)
        if not sentence.is_dismissed and sentence.claim.verdict == wanted
    ]
    marks += (c for c in findings.citations if is_accepted and c.status == "exact")
    admission = admit(encounter.persona(turn), turn.as_anchor())
    passages = [
        Evidence(
            document=mark.document,
            quote=mark.quote,
            source_start=mark.source_start,
            source_end=mark.source_end,
            date=document.date,
        )
        for mark in marks
        if (document := admission.persona.document(mark.document))
    ]
    return [passage for passage in passages if still_holds(passage, admission)]


def _gold_answer(encounter: Encounter, turn: Turn, review: Review) -> GoldAnswer:
    is_accepted = review.decision == "accepted"
    confirmed = [flag.text for flag in turn.flags if flag.status == "confirmed"]
    return GoldAnswer(
        by=review.by,
        at=review.at,
        approved=is_accepted,
        text=turn.reply,
        note=review.note,
        better=review.better,
        faults=[] if is_accepted else list(dict.fromkeys(confirmed)),
        doubts_seen=list(doubts_in(turn)),
        passages=_passages(encounter, turn, review),
    )


def keep(encounter: Encounter, turns: Iterable[Turn], *, withdrawn_by: str = "") -> GoldSet:
    """Keep people's decisions on these turns with the persona. Their later ones stand."""
    persona = encounter.persona()
    papers = cache(partial(papers_digest, persona))

    def change(gold: GoldSet) -> None:
        for turn in (turn for turn in turns if wording(turn.question) and not turn.persona):
            if (question := gold.find(turn)) is None:
                assert turn.anchor
                question = GoldQuestion(
                    question=turn.question, anchor=turn.anchor, since=turn.since, moment=turn.moment
                )
                gold.questions.append(question)
            reply = wording(turn.reply)
            theirs = {a.by: a for a in question.answers if wording(a.text) == reply}
            others = [a for a in question.answers if wording(a.text) != reply]
            theirs.pop(withdrawn_by, None)
            for review in turn.reviews:
                if review.decision and (
                    review.by not in theirs or theirs[review.by].at <= review.at
                ):
                    old, new = theirs.get(review.by), _gold_answer(encounter, turn, review)
                    if old and old.at == review.at:  # doubts that came later were never seen
                        new.doubts_seen = old.doubts_seen
                    if turn.evidence_models and set(doubts_in(turn)) <= set(new.doubts_seen):
                        was = old.weighed_against if old and old.at == review.at else ""
                        new.weighed_against = was or papers()
                    theirs[review.by] = new
            question.answers = [*others, *theirs.values()]
            if any(review.decision for review in turn.reviews):  # the loss has now been seen
                admission = admit(persona, turn.as_anchor())
                for answer in others:
                    answer.passages = [p for p in answer.passages if still_holds(p, admission)]

    return _change(persona, change)


def set_left_out(persona: Persona, turn: Turn, left_out: bool) -> GoldSet:
    def change(gold: GoldSet) -> None:
        if question := gold.find(turn):
            question.left_out = left_out

    return _change(persona, change)
