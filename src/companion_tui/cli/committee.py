"""Builds a committee from `--with` arguments, asks it, and prints the replies."""

import re
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.cli.model_options import open_model
from companion_tui.cli.options import ready_persona, ready_to_check, ready_to_search
from companion_tui.cli.output import say
from companion_tui.cli.replies import print_event
from companion_tui.encounter.committee import Committee, Speaking, table_file
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.encounter.turn import Finished
from companion_tui.encounter.verdicts import with_verdicts
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.choice import ModelChoice
from companion_tui.providers.model import Model

# A folder's name may hold `@`, so the anchor follows the last one.
_SEAT = re.compile(r"(?P<persona>.*?)(?:@(?P<when>[^@=]*))?(?:=(?P<model>[^=]+))?", re.DOTALL)


class CommitteeRun:
    def __init__(
        self,
        seats: Sequence[str],
        save: Path | None,
        choice: ModelChoice,
        table: Sequence[Path],
        *,
        hearing: bool,
    ) -> None:
        self._seats, self._save, self._choice, self._hearing = seats, save, choice, hearing
        self._table = [table_file(path) for path in table]
        self.turns: list[Turn] = []

    async def ask(
        self, model: Model, question: str, to: Sequence[int], rounds: int, *, words: bool
    ) -> None:
        async with AsyncExitStack() as own_models:
            committee = self._convene(model, own_models)
            if any(number > len(committee.speakers) for number in to):
                raise InputError(
                    f"There is no speaker {max(to)}.", f"Choose 1 to {len(committee.speakers)}."
                )
            committee.hearing = self._hearing
            committee.table += [item for item in self._table if item not in committee.table]
            addressed = [number - 1 for number in to] or None
            events = committee.ask(question, to=addressed, rounds=rounds)
            async for event in with_verdicts(committee.encounter, events):
                if not isinstance(event, Speaking):
                    print_event(committee.encounter, event, words=words)
                elif words:
                    speaker, gap = event.configuration, "\n" if self.turns else ""
                    say(f"{gap}── {speaker.persona.name}, {speaker.anchor.words()} ──")
                if isinstance(event, Finished):
                    self.turns.append(event.turn)

    def _convene(self, model: Model, own_models: AsyncExitStack) -> Committee:
        models = {self._choice.name: model}
        speakers = []
        for seat in self._seats:
            match = _SEAT.fullmatch(seat)
            assert match is not None  # every part is optional
            name = match["model"] or self._choice.name
            if name not in models:
                # An address belongs to one kind of server, and must not get another's key.
                same_kind = name.partition(":")[0] == self._choice.name.partition(":")[0]
                base_url = self._choice.base_url if same_kind or not model.generates else ""
                models[name] = open_model(replace(self._choice, name=name, base_url=base_url))
                own_models.push_async_callback(models[name].aclose)
            persona = ready_persona(match["persona"])
            speakers.append(Configuration(persona, persona.anchor(match["when"]), models[name]))
            ready_to_search(persona, speakers[-1].anchor)
            if models[name].generates:
                ready_to_check(persona)
        if self._save is None or not self._save.exists():
            return Committee.convene(speakers, self._save)
        encounter = Encounter.open(self._save)
        return Committee(encounter, speakers) if speakers else Committee.resume(encounter, model)
