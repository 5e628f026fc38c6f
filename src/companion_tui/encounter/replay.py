"""Asking a transcript's questions again, with something changed, into a new encounter."""

from collections.abc import AsyncGenerator
from pathlib import Path

from companion_tui.audit.review import instruction_again
from companion_tui.base.errors import InputError
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.committee import check_hearsay, heard
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.encounter.turn import Finished
from companion_tui.encounter.verdicts import weigh
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.model import Model


class Replay:
    """Branches keep their shape. What was tabled is tabled again; what was heard is heard anew."""

    def __init__(
        self, original: Encounter, path: Path, *, when: str = "", template: str = ""
    ) -> None:
        if not original.transcript.turns:
            raise InputError(f"{original.path} has no turns to replay.", "Choose another.")
        if path.exists():
            raise InputError(f"{path} already exists.", "Name a new file with --out.")
        self._original, self._when, self._template = original, when, template
        anchor = self._anchor(original.transcript.turns[0])
        self.encounter = Encounter.start(original.persona(), anchor, path)
        source = original.path.name if original.path else "an unsaved encounter"
        self.encounter.transcript.notes = f"A replay of {source}."
        for seat in original.transcript.seats:
            persona = original.persona(seat)
            seat = seat.but(persona=self.encounter.persona_key(persona))
            if when:
                anchor = persona.anchor(when)
                seat = seat.but(anchor=HistoricalDate(str(anchor)), moment=anchor.moment)
            self.encounter.transcript.seats.append(seat)

    def _anchor(self, turn: Turn) -> Anchor:
        return self._original.persona(turn).anchor(self._when) if self._when else turn.as_anchor()

    def _configuration(self, turn: Turn, model: Model) -> Configuration:
        attached = self._original.transcript.attached_to(turn)
        return Configuration(
            self._original.persona(turn),
            self._anchor(turn),
            model,
            self._template,
            spec="on" if any(item.kind == "interpretation" for item in attached) else "off",
            visitor=turn.visitor,
            seat=turn.seat,
            overheard=turn.hears,
        )

    async def turns(self, model: Model) -> AsyncGenerator[Turn, None]:
        """Each new turn, once it is saved. Calling this again goes on from where it stopped."""
        old_turns, new = self._original.transcript.turns, self.encounter
        await model.prepare()
        numbers = {old.number: place for place, old in enumerate(old_turns, 1)}
        for old in old_turns[len(new.transcript.turns) :]:
            configuration, after = self._configuration(old, model), numbers.get(old.parent or 0, 0)
            thread = new.transcript.thread(after)
            check_hearsay(new, configuration, thread)
            attachments = [
                item
                for item in self._original.transcript.attached_to(old)
                if item.kind == "tabled" and not (item.private and model.service)
            ]
            kept = instruction_again(old.instruction, old.as_anchor(), configuration.anchor)
            if model.service and self._original.is_private(old):
                kept = ""  # it repeats sentences that may have come from private documents
            async for event in new.ask(
                configuration,
                old.question,
                after=after,
                attachments=attachments + (heard(new, configuration, thread) if old.hears else []),
                instruction=old.instruction if old.round else kept,
                round_number=old.round,
            ):
                if isinstance(event, Finished):
                    await weigh(new, event.turn)
                    yield event.turn
