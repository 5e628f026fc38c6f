"""Getting from a persona or a transcript to its screen."""

import asyncio
from pathlib import Path

from companion_tui.base import bookmarks
from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.progress import Cancelled
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.encounter import Encounter, new_transcript_path
from companion_tui.persona.persona import Persona
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.encounter.read_only import ReadOnlyScreen
from companion_tui.tui.encounter.screen import EncounterScreen
from companion_tui.tui.encounter.view import encounter_screens, show_encounter


async def _make_ready(app: BaseApp, persona: Persona) -> None:
    await asyncio.to_thread(lambda: persona.chronology)  # a large catalog takes a moment
    await app.fetch_sources(persona)
    if Path(persona.reference).is_absolute():
        bookmarks.remember("persona", persona.folder)


async def begin(app: BaseApp, persona: Persona, anchor: Anchor | None) -> None:
    try:
        await _make_ready(app, persona)
    except CompanionError as error:
        from companion_tui.tui.dialogs.confirm import ConfirmDialog

        dialog = ConfirmDialog(f"{persona.name} cannot be opened", str(error), "Try again", "Close")
        if await app.push_screen_wait(dialog):
            await begin(app, persona, anchor)
        return
    try:
        anchor = anchor or persona.anchor()
    except InputError:
        from companion_tui.tui.dialogs.anchor import AnchorDialog

        anchor = await app.push_screen_wait(AnchorDialog(persona))
    if anchor:
        encounter = Encounter.start(persona, anchor, new_transcript_path(persona, anchor))
        await show_encounter(app, EncounterScreen(encounter, persona, anchor))


async def resume(app: BaseApp, saved: Encounter | Path, anchor: Anchor | None) -> None:
    for screen in encounter_screens(app):
        if not await screen.may_leave():
            return
    encounter = await asyncio.to_thread(Encounter.open, saved) if isinstance(saved, Path) else saved
    transcript = encounter.transcript
    if transcript.seats:
        from companion_tui.tui.committee.screen import screen_for

        await show_encounter(app, screen_for(app, encounter))
        return
    try:
        persona = encounter.persona()
        await _make_ready(app, persona)
    except (CompanionError, Cancelled) as error:
        why = str(error) or "Its papers were not downloaded."
        await show_encounter(app, ReadOnlyScreen(encounter, why))
        return
    if transcript.for_review and transcript.turns:
        from companion_tui.tui.review.screen import ReviewScreen

        await show_encounter(app, ReviewScreen(encounter))
        return
    turns = encounter.thread()
    last = turns[-1].as_anchor() if turns else Anchor(transcript.persona.anchor.latest)
    await show_encounter(app, EncounterScreen(encounter, persona, anchor or last))
