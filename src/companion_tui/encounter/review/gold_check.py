"""Getting new answers to the gold set's questions, and comparing them with people's rulings."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Literal

from companion_tui.audit.findings import Claim, Evidence
from companion_tui.base.errors import InputError
from companion_tui.base.files import unused_path
from companion_tui.base.text import one_line, slug
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.elsewhere import add_turn_from_elsewhere
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.review.answers import Log
from companion_tui.encounter.review.gold import (
    GoldQuestion,
    GoldSet,
    doubts_in,
    load_gold,
    papers_digest,
    still_holds,
    wording,
)
from companion_tui.encounter.review.intake import anchors_of, unweighed
from companion_tui.encounter.review.judging import outcome
from companion_tui.encounter.transcript import Turn
from companion_tui.encounter.turn import Finished
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.persona import Persona
from companion_tui.prompt.configuration import Configuration

State = Literal["conflict", "look", "unanswered", "approved"]
STATES: dict[State, str] = {
    "conflict": "in conflict",
    "look": "to be looked at",
    "unanswered": "not answered",
    "approved": "as approved",
}


@dataclass(frozen=True)
class Comparison:
    question: GoldQuestion
    turn: Turn | None
    state: State
    reason: str
    passage: Evidence | None = None


def questions_to_ask(gold: GoldSet, persona: Persona, anchor: Anchor | None) -> list[GoldQuestion]:
    questions = [q for q in gold.asked if anchor is None or q.anchor.latest == anchor.day]
    if not questions:
        when = f" for {anchor.words()}" if anchor else ""
        raise InputError(
            f"{persona.name} has no gold set{when} yet.",
            "Accept or reject some answers in a review first: see `companion review --help`.",
        )
    return questions


def start_check(persona: Persona, questions: Sequence[GoldQuestion], out: Path | None) -> Encounter:
    if out and out.exists():
        raise InputError(f"{out} already exists.", "Name a new file with --out.")
    name = f"encounters/{datetime.now():%Y-%m-%d-%H%M%S}-{slug(persona.name, 24)}-gold.toml"
    path = out or unused_path(persona.path_to_write(name))
    encounter = Encounter.start(persona, questions[0].as_anchor(), path)
    encounter.transcript.title, encounter.transcript.for_review = "Check of the gold set", True
    return encounter


async def ask_again(
    check: Encounter, questions: Sequence[GoldQuestion], configuration: Configuration
) -> AsyncGenerator[Turn, None]:
    """Each is asked by itself, at its own anchor. Calling this again goes on where it stopped."""
    for question in questions[len(check.transcript.turns) :]:
        speaker = replace(configuration, anchor=question.as_anchor())
        async for event in check.ask(speaker, question.question, after=0):
            if isinstance(event, Finished):
                yield event.turn


def take_answers(check: Encounter, questions: Sequence[GoldQuestion], log: Log, origin: str) -> int:
    """Add the log's answers to these questions, and return how many others it had."""
    by_wording: dict[str, list[GoldQuestion]] = {}
    for question in questions:
        by_wording.setdefault(wording(question.question), []).append(question)
    anchors, others = anchors_of(log, check.persona(), questions[0].as_anchor()), 0
    for answer, anchor in zip(log.answers, anchors, strict=True):
        asked = by_wording.get(wording(answer.question), [])
        asked = [q for q in asked if not answer.when or q.anchor.latest == anchor.day]
        if len(asked) > 1:
            raise InputError(
                f"The gold set asks “{one_line(answer.question, 60)}” at several anchors.",
                "Give the file a column headed anchor, or choose one with --at.",
            )
        others += not asked
        for question in asked:
            add_turn_from_elsewhere(
                check,
                question.as_anchor(),
                answer.question,
                answer.reply,
                origin=origin,
                model=answer.model,
                row=answer.row,
                after=0,
            )
    if not check.transcript.turns:
        raise InputError(
            f"{origin} answers none of the gold set's questions.",
            "`companion gold PERSONA --questions` lists them.",
        )
    check.save()
    return others


def _overlaps(claim: Claim, passage: Evidence) -> bool:
    is_near = claim.source_start < passage.source_end and passage.source_start < claim.source_end
    return claim.document == passage.document and is_near


def compare(question: GoldQuestion, turn: Turn, admission: Admission) -> Comparison:
    """Only words that a person approved can pass. The machine can only ask for another look."""

    def found(state: State, reason: str, passage: Evidence | None = None) -> Comparison:
        return Comparison(question, turn, state, reason, passage)

    reply = wording(turn.reply)
    if not reply or turn.status != "complete":
        return found("unanswered", turn.problem or f"The reply is marked {turn.status}.")
    same = [answer for answer in question.answers if wording(answer.text) == reply]
    if same and not (last := max(same, key=lambda answer: answer.at)).approved:
        reason = f"{last.by} rejected this answer. {last.note}".strip()
        return found("conflict", reason, next(iter(last.passages), None))
    seen = {doubt for answer in same for doubt in answer.doubts_seen}
    doubts = [doubt for key, doubt in doubts_in(turn).items() if key not in seen]
    if same or any(wording(answer.better) == reply for answer in question.answers):
        if lost := next((p for p in question.passages if not still_holds(p, admission)), None):
            return found("look", "A passage that it must respect is changed or withheld.", lost)
        if doubts:
            words = one_line(doubts[0].text, 60)
            return found("look", f"It was approved, but the machine now doubts “{words}”")
        return found("approved", "These words were approved.")
    for answer in (answer for answer in question.answers if not answer.approved):
        for fault in answer.faults or [answer.text]:
            if wording(fault) and f" {wording(fault)} " in f" {reply} ":
                reason = f"It repeats what {answer.by} rejected: “{one_line(fault, 60)}”"
                return found("conflict", reason, next(iter(answer.passages), None))
    against = [d for d in doubts if isinstance(d, Claim) and d.verdict == "contradicted"]
    if passage := next((p for p in question.passages for c in against if _overlaps(c, p)), None):
        reason = "The machine finds that it goes against a passage that it must respect."
        return found("conflict", reason, passage)
    doubted = f" The machine doubts “{one_line(doubts[0].text, 60)}”" if doubts else ""
    return found("look", f"Nobody has read these words yet.{doubted}")


def compare_all(check: Encounter, questions: Sequence[GoldQuestion]) -> list[Comparison]:
    """One for each answer, and for each question with none. The worst come first."""
    among, persona = GoldSet(questions=list(questions)), check.persona()
    found = [
        compare(question, turn, admit(persona, turn.as_anchor()))
        for turn in check.transcript.turns
        if (question := among.find(turn))
    ]
    answered = {id(comparison.question) for comparison in found}
    found += [
        Comparison(question, None, "unanswered", "There is no answer to it.")
        for question in questions
        if id(question) not in answered
    ]
    return sorted(found, key=lambda comparison: list(STATES).index(comparison.state))


def approved_before(encounter: Encounter) -> list[Turn]:
    """The answers that nobody has decided here, since a person passed these very words before."""
    persona = encounter.persona()
    gold = load_gold(persona)
    return [
        turn
        for turn in encounter.transcript.turns
        if not outcome(turn)
        and (question := gold.find(turn))
        and compare(question, turn, admit(persona, turn.as_anchor())).state == "approved"
    ]


def to_weigh(encounter: Encounter) -> list[Turn]:
    """Those that lack verdicts, but for approved words that were weighed against these papers."""
    persona, waiting = encounter.persona(), unweighed(encounter)
    gold, papers = load_gold(persona), cache(partial(papers_digest, persona))

    def is_settled(turn: Turn) -> bool:
        question, reply = gold.find(turn), wording(turn.reply)
        same = [a for a in question.answers if wording(a.text) == reply] if question else []
        return bool(same) and all(
            a.approved and a.weighed_against and a.weighed_against == papers() for a in same
        )

    return [turn for turn in waiting if not is_settled(turn)]


def tally(comparisons: Sequence[Comparison]) -> str:
    states = [comparison.state for comparison in comparisons]
    return ", ".join(f"{states.count(s):,} {words}" for s, words in STATES.items() if s in states)
