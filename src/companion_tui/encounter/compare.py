"""One question at several moments, with the bare model beside each if wanted."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from companion_tui.base.errors import InputError
from companion_tui.base.text import clean, count
from companion_tui.encounter.composing import compose_turn
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.receipts import add_turn
from companion_tui.encounter.sending import Sending
from companion_tui.encounter.transcript import Transcript, Turn
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import Moment
from companion_tui.prompt.bare import BARE_FRAMING, compose_bare
from companion_tui.prompt.compose import Composition
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.cost import check_consent
from companion_tui.prompt.templates import template
from companion_tui.providers.model import Model
from companion_tui.providers.workload import together, workers_for


@dataclass(eq=False)
class Column:
    moment: Moment
    bare: bool = False
    turn: Turn | None = None  # it fills as the reply comes
    finished: bool = False

    @property
    def condition(self) -> str:
        return "bare" if self.bare else "primary"

    @property
    def heading(self) -> str:
        day = self.moment.anchor.words()
        return day if self.moment.title == day else f"{self.moment.title}, {day}"


def columns_for(moments: Sequence[Moment], *, bare: bool) -> list[Column]:
    return [Column(moment, is_bare) for moment in moments for is_bare in (False, True)[: 1 + bare]]


def given_words(transcript: Transcript, turn: Turn, most: int = 4) -> str:
    """The documents behind a model's reply. The archive voice credits its own."""
    if turn.voice == "excerpts":
        return ""
    receipts = transcript.receipts(turn)
    labels = [receipts[name].label for name in reversed(turn.sent) if name in receipts]
    if not labels:
        return "Given no documents."
    more = [f"and {len(labels) - most:,} more"] * (len(labels) > most)
    return "\n· ".join([f"Given {count(len(labels), 'document')}:", *labels[:most], *more])


def _sending(persona: Persona, model: Model, column: Column, question: str) -> Sending:
    async def preview(configuration: Configuration) -> Composition:
        size = await model.context_tokens()
        compose = compose_bare if column.bare else compose_turn
        return await asyncio.to_thread(compose, configuration, question, size)

    framing = template(BARE_FRAMING) if column.bare else ""
    return Sending(Configuration(persona, column.moment.as_anchor(), model, framing), preview)


async def compare(
    encounter: Encounter,
    persona: Persona,
    model: Model,
    question: str,
    columns: Sequence[Column],
    changed: Callable[[Column], None] = lambda column: None,
) -> None:
    """Each column is a fresh conversation, and is saved as a branch of `encounter`."""
    if not (question := clean(question).strip()):
        raise InputError("The question is empty.", "Type a question first.")
    sendings = [_sending(persona, model, column, question) for column in columns]
    check_consent([(model, (await sending.preview()).request) for sending in sendings])
    room = asyncio.Semaphore(workers_for(model))

    async def fill(column: Column, sending: Sending) -> None:
        async with room:
            await sending.compose()
            column.turn = sending.turn
            try:
                async with aclosing(sending.answer(None)) as events:
                    async for _ in events:
                        column.turn = sending.turn
                        changed(column)
            finally:  # stopping keeps the words so far
                column.turn, column.finished = sending.turn, True
                column.turn.parent, column.turn.persona = 0, encounter.persona_key(persona)
                add_turn(encounter.transcript, column.turn, sending.composition)
                encounter.save()
            changed(column)

    await together(map(fill, columns, sendings))
