"""From files to a persona: choose, say whose they are, look them over, import, and report."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from companion_tui.archive.readers.extract import PasswordNeeded
from companion_tui.base.errors import InputError
from companion_tui.base.paths import shortened
from companion_tui.base.text import clean, count, one_line
from companion_tui.export.unpack import Pack, is_pack
from companion_tui.persona.earlier_names import from_signatures, proposal_words
from companion_tui.persona.importing.importer import apply_import, plan_import, plan_new
from companion_tui.persona.importing.plan import ImportOptions, ImportPlan, ImportReport
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import Profile
from companion_tui.persona.registry import (
    create_persona,
    is_persona,
    open_persona,
    persona_references,
    unused_folder,
)
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.catalog.forms import new_persona_form
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.importing.options import options_form
from companion_tui.tui.importing.picker import FilePicker
from companion_tui.tui.importing.preview import PreviewScreen
from companion_tui.tui.importing.report import ReportDialog
from companion_tui.tui.keys import Command
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.workers import flow

if TYPE_CHECKING:
    from companion_tui.dates.anchor import Anchor


def open_place(
    app: BaseApp,
    persona: Persona | None,
    anchor: "Anchor | None",
    paths: Sequence[Path] = (),
) -> None:
    """With no persona, a new one is made. With `paths`, there is nothing to choose."""
    if not any(isinstance(screen, ImportScreen) for screen in app.screen_stack):
        app.push_screen(ImportScreen(persona, anchor, list(paths)))


def _author(paths: Sequence[Path]) -> str:
    """Whom a single book's Project Gutenberg header names, if anybody."""
    from companion_tui.archive.readers.encoding import decode
    from companion_tui.archive.title_page import from_title_page

    with suppress(OSError, InputError):
        if len(paths) == 1 and paths[0].suffix.lower() == ".txt" and paths[0].is_file():
            with paths[0].open("rb") as file:
                opening = decode(b"".join(file.readlines(30_000))).text
            citation = from_title_page(clean(opening), is_book=False)
            return citation.author if citation and " and " not in citation.author else ""
    return ""


def _namesake(name: str) -> Persona | None:
    for reference in persona_references():
        with suppress(InputError):
            persona = open_persona(reference)
            if persona.name.casefold() == name.casefold() and not persona.bundled:
                return persona
    return None


class ImportScreen(CompanionScreen):
    HELP = """
    Choose a folder of letters, a diary or a collected edition. You will see what was found,
    and can correct it, before anything is kept. A packed persona can be opened here too.
    """
    AUTO_FOCUS = "#entries"
    PALETTE = [
        Command("How files are read", "options", "Splitting, scans, pairing, fields and encodings")
    ]

    def __init__(self, persona: Persona | None, anchor: "Anchor | None", paths: list[Path]) -> None:
        super().__init__()
        self._persona, self._anchor, self._paths = persona, anchor, paths
        self._is_new = persona is None
        self._profile = persona.profile if persona else Profile(name="")
        self._options = ImportOptions()

    def _heading(self, step: int) -> Content:
        title = "New persona" if self._is_new else f"Add to {one_line(self._profile.name, 30)}"
        steps = (
            plain(f"{number} {name}", "$primary" if number == step else MUTED)
            for number, name in enumerate(("Choose the files", "Preview", "Import"), 1)
        )
        return joined(plain(title, "bold"), joined(*steps, between=" › "), between="   ")

    def compose(self) -> ComposeResult:
        yield Static(self._heading(1), classes="heading")
        start = self._paths[0] if self._paths else Path.cwd()
        yield FilePicker(start if start.is_dir() else start.parent)

    def on_mount(self) -> None:
        if self._paths:
            self._begin(self._paths)

    def on_file_picker_picked(self, event: FilePicker.Picked) -> None:
        self._begin(event.paths)

    @flow
    async def action_options(self) -> None:
        chosen = await self.app.push_screen_wait(options_form(self._options))
        self._options = chosen or self._options

    @flow
    async def _begin(self, paths: list[Path]) -> None:
        self._paths = paths
        if len(paths) == 1 and is_pack(paths[0]):
            await self._unpack(Pack(paths[0]))
        elif len(paths) == 1 and self._persona is None and is_persona(paths[0]):
            self.app.pop_screen()
            self.app.open_persona(open_persona(str(paths[0])))
        elif self._persona or await self._ask_whose():
            await self._read()

    async def _ask_whose(self) -> bool:
        name = self._profile.name or await asyncio.to_thread(_author, self._paths)
        profile = await self.app.push_screen_wait(new_persona_form(self._profile.but(name=name)))
        if profile is None:
            return False
        self._profile = profile
        if namesake := _namesake(profile.name):
            choices = [("Add these files to that persona", True), ("Make a second one", False)]
            dialog = ChoiceDialog(f"{namesake.name} is here already", choices)
            is_same = await self.app.push_screen_wait(dialog)
            if is_same:
                self._persona, self._profile = namesake, namesake.profile
            return is_same is not None
        return True

    async def _plan(self, paths: list[Path], options: ImportOptions) -> ImportPlan:
        job = partial(plan_new, unused_folder(self._profile.name), self._profile, paths, options)
        if self._persona:
            job = partial(plan_import, self._persona, paths, options)
        return await self.app.run_job("Reading", job)

    async def _unlock(self, plan: ImportPlan) -> None:
        for outcome in list(plan.left_out):
            path = Path(outcome.file)
            while isinstance(outcome.error, PasswordNeeded) and path.is_file():
                hint = f"{outcome.error.cause} The password is not stored. Esc skips this file."
                dialog = LineDialog(path.name, hint=hint, password=True)
                if not (password := await self.app.push_screen_wait(dialog)):
                    outcome.remarks = [outcome.error.cause]
                    break
                again = await self._plan([path], replace(self._options, password=password))
                plan.left_out.remove(outcome)
                plan.left_out += again.left_out
                plan.sources += again.sources
                if not again.left_out:
                    break
                outcome = again.left_out[0]

    async def _read(self) -> None:
        plan = await self._plan(self._paths, self._options)
        await self._unlock(plan)
        if any(source.documents for source in plan.sources):
            await self.app.push_screen(PreviewScreen(self._profile, plan, self._keep))
        elif plan.sources or any(outcome.amends for outcome in plan.left_out):
            # only pictures or an inventory, for documents that are here
            await self._keep(plan)
        elif not plan.cancelled:
            report = ImportReport(plan.left_out)
            await self.app.push_screen_wait(
                ReportDialog("Nothing new", report, {"cancel": "Close"})
            )

    async def _keep(self, plan: ImportPlan, aliases: Sequence[str] = ()) -> None:
        if self._persona is None:
            self._persona = create_persona(unused_folder(self._profile.name), self._profile)
        profile = self._persona.profile
        if learned := [alias for alias in aliases if alias not in profile.aliases]:
            self._persona.save_profile(profile.but(aliases=[*profile.aliases, *learned]))
        job = partial(apply_import, self._persona, plan)
        self._finish(self._persona, await self.app.run_job("Importing", job))

    @flow
    async def _finish(self, persona: Persona, report: ImportReport) -> None:
        from companion_tui.tui.catalog.screen import open_place as open_catalog

        while self.app.screen is not self:
            await self.app.pop_screen()
        self.query_one(".heading", Static).update(self._heading(3))
        own = (d for d in report.documents if d.role != "editorial" and not d.reviewed)
        has_doubts = any(d.queries or d.unchecked or not d.date for d in own)
        answers = {"more": "Go on with the rest"} if report.cancelled else {}
        answers |= {"begin": "Begin an encounter"} if self._is_new else {"cancel": "Done"}
        answers |= {"catalog": "Open the catalog"}
        where = f"The persona is kept in {shortened(persona.folder)}"
        answer = await self.app.push_screen_wait(ReportDialog(persona.name, report, answers, where))
        if answer != "more" and self._is_new:
            await self._offer_earlier_names(persona)
        if answer == "more":
            await self._read()
            return
        self.app.pop_screen()
        if answer == "begin":
            self.app.open_persona(persona)
        elif answer == "catalog":
            open_catalog(self.app, persona, self._anchor, queue=has_doubts)

    async def _offer_earlier_names(self, persona: Persona) -> None:
        if names := from_signatures(persona):
            text = (
                f"{proposal_words(names)} Until then a model would be told that name, so that "
                "the later one gives nothing away. You can change it in the catalog."
            )
            dialog = ConfirmDialog("Use their earlier name?", text, "Use it", "No")
            if await self.app.push_screen_wait(dialog):
                persona.save_profile(persona.profile.but(earlier_names=names))

    async def _unpack(self, pack: Pack) -> None:
        persona = pack.unpacked_before()
        if persona is None:
            documents = count(len(pack.catalog.documents), "document")
            text = f"This is a packed persona, with {documents}. It will be listed with your own."
            dialog = ConfirmDialog(f"Open {pack.manifest.name}?", text, "Open")
            if not await self.app.push_screen_wait(dialog):
                return
            persona = await self.app.run_job("Unpacking", partial(pack.unpack, None))
        self.app.pop_screen()
        self.app.open_persona(persona)
