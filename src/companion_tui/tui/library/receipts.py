"""Verify, diff, replay and merge, as the app asks about them and shows them."""

import asyncio
from pathlib import Path

from companion_tui.base.files import unused_path
from companion_tui.base.paths import typed_path
from companion_tui.base.progress import Progress
from companion_tui.base.text import count
from companion_tui.encounter.diff import difference
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.merge import merge_flags
from companion_tui.encounter.replay import Replay
from companion_tui.encounter.verify import CANNOT_PROVE, Fault, corrections, verify
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.diff.screen import DiffScreen


async def show_difference(app: BaseApp, left: Path, right: Path) -> None:
    found = await asyncio.to_thread(
        lambda: difference(Encounter.open(left).transcript, Encounter.open(right).transcript)
    )
    app.push_screen(DiffScreen(found, left.stem, right.stem))


async def show_verification(app: BaseApp, path: Path) -> None:
    def check(_: Progress) -> tuple[list[Fault], list[Fault]]:
        encounter = Encounter.open(path)
        return verify(encounter), corrections(encounter)

    faults, corrected = await app.run_job("Verifying", check)
    heading = f"✗ {count(len(faults), 'fault')}" if faults else "✓ Verified"
    heading += f", with {count(len(corrected), 'correction')} since" * bool(corrected)
    lines = "\n".join(map(str, [*faults, *corrected])) or CANNOT_PROVE
    await app.push_screen_wait(ConfirmDialog(heading, lines, yes="Close", no=""))


async def replay(app: BaseApp, path: Path) -> None:
    original = Encounter.open(path)
    persona = original.persona()
    hint = f"{app.choice.name} will answer, into a new file. Leave this empty to keep the anchors."
    when = await app.push_screen_wait(LineDialog("Replay at which date?", "", hint, persona.anchor))
    if when is None:
        return
    await app.fetch_sources(persona)
    again = Replay(original, unused_path(path.with_stem(f"{path.stem}-replay")), when=when)

    async def ask(progress: Progress) -> None:
        total = len(original.transcript.turns)
        progress("Asking again", 0, total)
        async for turn in again.turns(app.model()):
            progress("Asking again", turn.number, total)

    await app.with_consent(lambda: app.run_async_job("Replaying", ask))
    assert again.encounter.path is not None
    await show_difference(app, path, again.encounter.path)


async def merge(app: BaseApp, path: Path) -> None:
    def other_copy(name: str) -> Encounter:
        return Encounter.open(typed_path(name))

    hint = "Type the path of the other person's copy, or drag the file here."
    if name := await app.push_screen_wait(LineDialog("Merge flags", "", hint, other_copy)):
        encounter = Encounter.open(path)
        encounter.shares_file = True
        merged = merge_flags(encounter.transcript, other_copy(name).transcript)
        encounter.save()
        app.tell(f"{merged} {encounter.save_notice}")
