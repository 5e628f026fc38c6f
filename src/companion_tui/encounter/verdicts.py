"""Weighing a saved turn's sentences, and keeping the verdicts with it."""

import asyncio
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import TypeVar

from companion_tui.audit import claims
from companion_tui.audit.auditor import excerpt_claims
from companion_tui.audit.findings import Claim
from companion_tui.audit.review import avoiding
from companion_tui.audit.verdicts import CLAIM_CHECK, flags_for
from companion_tui.base.errors import CompanionError
from companion_tui.base.progress import Progress, in_thread, no_progress
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.flagging import add_suggestions
from companion_tui.encounter.receipts import add_passage_receipts
from companion_tui.encounter.seal import verdicts_are_ours, verdicts_digest
from companion_tui.encounter.transcript import Turn
from companion_tui.encounter.turn import Finished, TurnEvent
from companion_tui.persona.admission import admit
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.events import Waiting
from companion_tui.spec.attachment import brief_among
from companion_tui.spec.inference import mark_inferences

E = TypeVar("E")
ASKING_AGAIN = "Careful mode: asking once more, without the doubtful sentences."
_TURNS_RECALLED = 2  # enough to tell who "she" is


def weigh_turn(
    encounter: Encounter, turn: Turn, progress: Progress = no_progress
) -> claims.ClaimCheck:
    """It changes nothing and may take seconds, so run it in a thread. A failure is a remark."""
    try:
        persona = encounter.persona(turn).snapshot()
        persona.texts.fetch_nearby()
        if turn.voice == "excerpts":
            return claims.ClaimCheck(excerpt_claims(turn.reply, turn.citations, persona))
        before = encounter.transcript.thread(turn.parent or 0)[-_TURNS_RECALLED:]
        check = claims.check_claims(
            turn.reply,
            admit(persona, turn.as_anchor()),
            question=turn.question,
            earlier=[words for other in before for words in (other.question, other.reply)],
            progress=progress,
        )
        if brief := brief_among(encounter.transcript.attached_to(turn)):
            return replace(check, claims=mark_inferences(check.claims, turn.reply, brief))
        return check
    except CompanionError as error:
        return claims.ClaimCheck(remarks=[f"The sentences were not weighed. {error}"])


def keep_verdicts(encounter: Encounter, turn: Turn, check: claims.ClaimCheck) -> None:
    """They replace an earlier check's. What a person has judged or noted stays."""
    _drop_edited(turn)
    if turn.evidence_models and not check.models:  # a check that failed replaces no good one
        return
    turn.claims, turn.passed_over = check.claims, check.passed_over
    turn.evidence_models, turn.claim_remarks = check.models, check.remarks
    turn.flags = [f for f in turn.flags if f.by != CLAIM_CHECK or f.status != "suggested" or f.note]
    add_suggestions(turn, flags_for(check.claims))
    _seal(encounter, turn)


def keep_second_reading(encounter: Encounter, turn: Turn, read: Iterable[Claim]) -> None:
    """A model's new verdict on a sentence replaces its own old one."""
    _drop_edited(turn)
    turn.second_reading = list({(c.by, c.start): c for c in (*turn.second_reading, *read)}.values())
    _seal(encounter, turn)


def _drop_edited(turn: Turn) -> None:
    """Sealing afresh must not vouch for what was edited by hand."""
    if not verdicts_are_ours(turn):
        turn.claims, turn.passed_over, turn.second_reading, turn.evidence_models = [], [], [], ""


def _seal(encounter: Encounter, turn: Turn) -> None:
    if turn.passages:
        add_passage_receipts(encounter.transcript, turn, encounter.persona(turn))
    turn.verdicts_sha256 = verdicts_digest(turn)


async def weigh(encounter: Encounter, turn: Turn, lock: asyncio.Lock | None = None) -> None:
    """Give a turn of the encounter its verdicts, and save it, holding any `lock` for the change."""
    if not turn.reply.strip():
        return
    check = await in_thread(partial(weigh_turn, encounter, turn))
    async with lock or asyncio.Lock():
        keep_verdicts(encounter, turn, check)
        notice = encounter.save_notice
        await encounter.save_in_thread()
        encounter.save_notice = encounter.save_notice or notice


async def with_verdicts(
    encounter: Encounter, events: AsyncGenerator[E, None]
) -> AsyncGenerator[E, None]:
    """The same events, with each turn weighed before it is `Finished`."""
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Finished):
                await weigh(encounter, event.turn)
            yield event


def needs_second_try(turn: Turn) -> bool:
    """Whether careful mode asks again: for a doubtful sentence, or a dated anachronism."""
    waiting = (flag for flag in turn.flags if flag.status != "dismissed")
    is_doubted = any(f.by == CLAIM_CHECK or f.severity == "anachronism" for f in waiting)
    return is_doubted and turn.status == "complete" and turn.voice != "excerpts"


async def ask_and_weigh(
    encounter: Encounter, configuration: Configuration, question: str, *, careful: bool = False
) -> AsyncGenerator[TurnEvent, None]:
    """A turn with its verdicts. If `careful`, a doubtful one gets a second, in a new branch."""
    after, instruction = None, ""
    while True:
        asked = encounter.ask(configuration, question, after=after, instruction=instruction)
        async with aclosing(with_verdicts(encounter, asked)) as events:
            async for event in events:
                yield event
        assert isinstance(event, Finished)
        turn = event.turn
        if instruction or not (careful and needs_second_try(turn)):
            return
        after, instruction = turn.parent or 0, avoiding(turn.flags)
        yield Waiting(ASKING_AGAIN)
