"""Several personas in one room. Each has its own anchor and documents, and answers alone unless
the curator lets them hear each other."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.text import clean, one_line, slug
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.history import private_texts, withdrawn
from companion_tui.encounter.transcript import Attachment, Seat, Turn
from companion_tui.encounter.turn import Finished, TurnEvent
from companion_tui.persona.admission import admit
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.contents import attach
from companion_tui.prompt.cost import forecast
from companion_tui.prompt.templates import template_table
from companion_tui.providers.consent import ConsentNeeded
from companion_tui.providers.model import Model
from companion_tui.providers.request import Origin

FEWEST_SEATS, MOST_SEATS = 2, 6


def _wording() -> dict[str, str]:
    return template_table("committee.toml")


@dataclass(frozen=True)
class Speaking:
    """The events that follow are this speaker's."""

    configuration: Configuration
    round_number: int


def tabled(title: str, text: str, *, private: bool = False) -> Attachment:
    if not text.strip():
        raise InputError(f"{title} has no text to lay on the table.", "Choose another document.")
    return attach(
        "tabled", one_line(clean(title)), _wording()["tabled"], clean(text), private=private
    )


def table_file(path: Path) -> Attachment:
    from companion_tui.persona.importing.importer import text_of_file

    return tabled(path.stem, text_of_file(path))


def heard(
    encounter: Encounter, listener: Configuration, thread: Sequence[Turn]
) -> list[Attachment]:
    """The last thing that each other speaker said, unless it is private or has been withdrawn."""
    latest = {turn.seat: turn for turn in thread if turn.seat != listener.seat and turn.reply}
    turns = [turn for turn in thread if latest.get(turn.seat) is turn]
    barred = withdrawn(encounter, thread, listener)
    turns = [t for t in turns if t.number not in barred and not encounter.is_private(t)]
    places = {seat.id: place for place, seat in enumerate(encounter.transcript.seats, 1)}
    return [
        attach(
            "heard",
            f"Speaker {places.get(t.seat, '')}, {encounter.persona(t).name_at(t.as_anchor())}",
            _wording()["heard"],
            t.reply,
        )
        for t in turns
    ]


def check_hearsay(encounter: Encounter, listener: Configuration, thread: Sequence[Turn]) -> None:
    """A speech carries its speaker's documents at second hand, so it needs their consent too."""
    if listener.model.service and (listener.overheard or any(turn.hears for turn in thread)):
        speakers = {turn.seat: turn for turn in thread if turn.seat != listener.seat}
        origins = []
        for turn in speakers.values():
            persona = encounter.persona(turn)
            documents = [persona.document(document_id) for document_id in turn.sent]
            origins.append(Origin(persona, tuple(d for d in documents if d and not d.private)))
        listener.model.check_origins(origins)


class Committee:
    def __init__(self, encounter: Encounter, speakers: Sequence[Configuration]) -> None:
        if not FEWEST_SEATS <= len(speakers) <= MOST_SEATS:
            raise InputError(
                f"A committee has {FEWEST_SEATS} to {MOST_SEATS} speakers, not {len(speakers)}.",
                "Add or remove a speaker.",
            )
        self.encounter = encounter
        self.speakers: list[Configuration] = []
        for speaker in speakers:
            self.speakers.append(self._seat(speaker))
        for seat in encounter.transcript.seats:
            seat.left = all(speaker.seat != seat.id for speaker in self.speakers)
        self.hearing = False  # the curator's choice each time; a file cannot make it for them
        thread = encounter.thread()
        attached = encounter.transcript.attached_to(thread[-1]) if thread else []
        self.table = [item for item in attached if item.kind == "tabled"]

    @classmethod
    def convene(cls, speakers: Sequence[Configuration], path: Path | None = None) -> "Committee":
        if not speakers:
            raise InputError("A committee needs speakers.", "Name two to six.")
        return cls(Encounter.start(speakers[0].persona, speakers[0].anchor, path), speakers)

    @classmethod
    def resume(cls, encounter: Encounter, model: Model) -> "Committee":
        speakers = []
        for seat in (seat for seat in encounter.transcript.seats if not seat.left):
            persona = encounter.persona(seat)
            moment = persona.profile.moment(seat.moment)
            unmoved = moment and moment.anchor.latest == seat.anchor.latest
            anchor = moment.as_anchor() if moment and unmoved else Anchor(seat.anchor.latest)
            speakers.append(Configuration(persona, anchor, model))
        return cls(encounter, speakers)

    def _seat(self, speaker: Configuration) -> Configuration:
        """The same persona and day may sit twice, to set two models side by side."""
        seats, key = self.encounter.transcript.seats, self.encounter.persona_key(speaker.persona)
        taken = {other.seat for other in self.speakers}
        taken |= {seat.id for seat in seats if not self._is_theirs(seat, speaker)}  # a namesake's
        name = f"{slug(speaker.persona.name)}@{speaker.anchor}"
        names = [name, *(f"{name}#{number}" for number in range(2, len(taken) + 2))]
        seat_id = next(name for name in names if name not in taken)
        if all(seat.id != seat_id for seat in seats):
            seats.append(
                Seat(
                    id=seat_id,
                    name=speaker.persona.name,
                    persona=key,
                    anchor=HistoricalDate(str(speaker.anchor)),
                    moment=speaker.anchor.moment,
                    fiction=speaker.persona.profile.fiction,
                )
            )
        return replace(speaker, seat=seat_id)

    def _is_theirs(self, seat: Seat, speaker: Configuration) -> bool:
        try:
            return self.encounter.persona(seat).folder == speaker.persona.folder
        except InputError:
            return False

    def check_consent(self, to: Sequence[int] | None = None) -> None:
        """Settle consent for the whole room first, so that no exchange stops halfway for it."""
        origins = []
        for speaker in self.speakers:
            speaker.persona.refresh()
            admitted = admit(speaker.persona, speaker.anchor).documents
            origins.append(Origin(speaker.persona, tuple(d for d in admitted if not d.private)))
        for index in range(len(self.speakers)) if to is None else to:
            involved = origins if self.hearing else [origins[index]]
            self.speakers[index].model.check_origins(involved)

    async def ask(
        self,
        question: str,
        *,
        to: Sequence[int] | None = None,
        rounds: int = 0,
        instruction: str = "",
        stop: asyncio.Event | None = None,
    ) -> AsyncGenerator[Speaking | TurnEvent, None]:
        """Put a question to some speakers, by index, or to all; then `rounds` of replies by all."""
        if rounds and not self.hearing:
            raise InputError(
                "The speakers cannot answer each other without hearing each other.",
                "Let them hear (--hear). A later speaker then tells an earlier one the future.",
            )
        for speaker in self.speakers:
            await speaker.model.prepare()
        try:
            self.check_consent(None if rounds else to)
        except ConsentNeeded as needed:
            cost = await self._forecast(question, to, rounds)
            raise ConsentNeeded(needed.service, needed.origins, cost) from None
        for round_number in range(rounds + 1):
            for index, speaker in enumerate(self.speakers):
                if stop and stop.is_set():
                    return
                if round_number or to is None or index in to:
                    speaking = Speaking(replace(speaker, overheard=self.hearing), round_number)
                    yield speaking
                    async with aclosing(
                        self._turn(speaking, question, instruction, stop)
                    ) as events:
                        async for event in events:
                            yield event
                            if isinstance(event, Finished) and event.turn.status == "stopped":
                                return

    async def _forecast(self, question: str, to: Sequence[int] | None, rounds: int) -> str:
        """For the whole exchange, taking each later round to be the size of the first."""
        sends = []
        for index, speaker in enumerate(self.speakers):
            composition = await self.encounter.preview(speaker, question, attachments=self.table)
            sends += [(speaker.model, composition.request)] * (rounds + (to is None or index in to))
        return forecast(sends)

    def _turn(
        self, speaking: Speaking, question: str, instruction: str, stop: asyncio.Event | None
    ) -> AsyncGenerator[TurnEvent, None]:
        speaker, thread = speaking.configuration, self.encounter.thread()
        check_hearsay(self.encounter, speaker, thread)
        present = {other.seat for other in self.speakers}
        thread = [turn for turn in thread if turn.seat in present]
        private = private_texts(self.encounter) if self.table and speaker.model.service else set()
        table = [item for item in self.table if item.text not in private]
        table = [item for item in table if not (item.private and speaker.model.service)]
        return self.encounter.ask(
            speaker,
            question,
            attachments=[*table, *(heard(self.encounter, speaker, thread) if self.hearing else [])],
            instruction=_wording()["round"] if speaking.round_number else instruction,
            stop=stop,
            round_number=speaking.round_number,
        )
