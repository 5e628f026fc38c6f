"""The changes that can be made both in the catalog and in the preview of an import."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from textual import on
from textual.binding import Binding

from companion_tui.archive.catalog import Catalog, Document
from companion_tui.archive.texts import source_offset
from companion_tui.base.errors import InputError
from companion_tui.base.progress import Progress
from companion_tui.base.text import count, one_line
from companion_tui.persona.editing import alike, cuts, writers
from companion_tui.persona.editing.metadata import remove, revise
from companion_tui.persona.editing.paragraphs import paragraphs_of
from companion_tui.persona.editing.rebase import clash
from companion_tui.persona.editing.retype import retype
from companion_tui.persona.editing.split_alike import lines_like, split_all
from companion_tui.persona.importing.groups import worth_seeing
from companion_tui.persona.importing.plan import SET_ASIDE
from companion_tui.tui.catalog.browser import DocumentBrowser
from companion_tui.tui.catalog.citation import citation_form, with_citation
from companion_tui.tui.catalog.details import ROLE_MEANINGS
from companion_tui.tui.catalog.forms import document_form
from companion_tui.tui.catalog.lines import LinesDialog
from companion_tui.tui.catalog.matches import MatchesDialog, ParagraphDialog
from companion_tui.tui.catalog.table import Rows
from companion_tui.tui.catalog.text_editor import TextEditorScreen
from companion_tui.tui.desktop import open_original
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.keys import key_for
from companion_tui.tui.screen import Body, forwarded
from companion_tui.tui.widgets.text import MUTED, plain
from companion_tui.tui.workers import flow

_FOR_A_DOCUMENT = {
    "date", "role", "approve", "transcript", "original", "join", "cut", "switch", "set_aside",
    "editors", "signature", "citation",
}  # fmt: skip
_TRANSCRIPT = "Keep the writer's own spelling. The original, and older citations, stay as they are."


def named(documents: list[Document]) -> str:
    is_one = len(documents) == 1
    return f"“{one_line(documents[0].title, 32)}”" if is_one else count(len(documents), "document")


# A screen that keeps this widget as its `body` lists these among its own.
EDITING_KEYS = [
    Binding("d", forwarded("body", "date"), "date", id="table.date", tooltip="Change the date"),
    Binding(
        "r", forwarded("body", "role"), "role", id="table.role", tooltip="Say whose words these are"
    ),
    Binding(
        "w",
        forwarded("body", "editors"),
        "editor's words",
        id="table.editors",
        tooltip="Cut an editor's words, or give words back",
    ),
    Binding(
        "g",
        forwarded("body", "signature"),
        show=False,
        id="table.signature",
        tooltip="This signature is theirs",
    ),
    Binding(
        "j",
        forwarded("body", "join"),
        "join",
        id="table.join",
        tooltip="Join to the row above, or marked",
    ),
    Binding(
        "c",
        forwarded("body", "cut"),
        "split",
        id="table.split",
        tooltip="Split it, or mark editor's words",
    ),
    Binding(
        "t",
        forwarded("body", "transcript"),
        "text",
        id="table.transcript",
        tooltip="Type or correct text",
    ),
    Binding(
        "o",
        forwarded("body", "original"),
        "original",
        id="table.original",
        tooltip="Open the original",
    ),
    Binding(
        "b",
        forwarded("body", "citation"),
        show=False,
        id="table.citation",
        tooltip="Citation: the book or archive that it comes from",
    ),
    Binding("u,ctrl+z", forwarded("body", "undo"), "undo", id="table.undo", tooltip="Undo"),
    Binding("ctrl+y", forwarded("body", "redo"), "redo", id="table.redo", tooltip="Redo"),
    Binding(
        "x",
        forwarded("body", "set_aside"),
        "set aside",
        id="table.aside",
        tooltip="Hold, release or remove",
    ),
    Binding(
        "p",
        forwarded("body", "switch('pinned')"),
        "pinned",
        id="table.pin",
        tooltip="Pin: send it first",
    ),
    Binding(
        "v",
        forwarded("body", "switch('private')"),
        "private",
        id="table.private",
        tooltip="Private, or not",
    ),
    Binding(
        "y", forwarded("body", "approve"), show=False, id="table.approve", tooltip="It looks right"
    ),
]


class CatalogView(Body):
    """Wraps a `DocumentBrowser`, and changes the documents that are chosen in it."""

    def __init__(self, browser: DocumentBrowser, next_step: Callable[[], str] = str) -> None:
        """`next_step` is offered after each change, beside the key that undoes it."""
        super().__init__(browser)
        self.browser, self.editor, self.table = browser, browser.editor, browser.table
        self._next_step = next_step

    def step_back(self) -> bool:
        return self.browser.step_back()

    async def may_leave(self) -> bool:
        await self.browser.wait_for_changes()
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("undo", "redo"):
            return bool(self.editor.done if action == "undo" else self.editor.undone)
        return action not in _FOR_A_DOCUMENT or self.table.current is not None

    async def change(
        self,
        label: str,
        documents: list[Document],
        make: Callable[[list[Document]], Catalog],
    ) -> None:
        """`make` is given the documents as they are once earlier changes have been saved."""

        def job() -> None:
            now = {document.id: document for document in self.editor.catalog.documents}
            if any(document.id not in now for document in documents):
                raise clash(named(documents))
            self.editor.apply(label, make([now[document.id] for document in documents]))

        await self.browser.work(job, read_texts=True)
        self.table.marked = {}
        self.browser.list_rows()
        self.say_done(label)

    def say_done(self, label: str) -> None:
        steps = [f"{key_for(self, 'table.undo')} to undo", self._next_step()]
        self.browser.say(f"{label}. Press {', '.join(filter(None, steps))}.")

    async def revise(self, label: str, documents: list[Document], **changes: Any) -> None:
        """A new writer brings its role with it, and a new role asks who the writer is."""
        profile = self.editor.profile
        each = {d.id: writers.with_role(d, changes, profile) for d in documents}
        if doubted := [d for d in documents if writers.writer_in_doubt(d, changes, profile)]:
            if (writer := await self._ask_writer(doubted, changes["role"])) is None:
                return
            each |= {d.id: {**each[d.id], "writer": writer} for d in doubted}
        if roles := {
            new["role"] for new in each.values() if "role" in new and "role" not in changes
        }:
            label += f", now {' or '.join(sorted(roles))}"
        await self.change(label, documents, lambda _: revise(self.editor.catalog, each))

    async def _ask_writer(self, documents: list[Document], role: str) -> str | None:
        hint = f"The writer is given as {documents[0].writer}. Leave this empty if you do not know."
        usual = self.editor.profile.name if role == "primary" else ""
        typed = await self.app.push_screen_wait(LineDialog("Who wrote it?", usual, hint))
        return typed and one_line(typed)

    @flow
    async def action_undo(self) -> None:
        labels: list[str] = []
        await self.browser.work(lambda: labels.append(self.editor.undo()), read_texts=True)
        self.browser.say(f"Undone: {labels[0]}.")

    @flow
    async def action_redo(self) -> None:
        labels: list[str] = []
        await self.browser.work(lambda: labels.append(self.editor.redo()), read_texts=True)
        self.browser.say(f"Redone: {labels[0]}.")

    # Metadata

    @on(Rows.Chosen)
    @flow
    async def _edit(self, event: Rows.Chosen) -> None:
        documents = self.browser.chosen()
        form = document_form(documents, self.editor.profile)
        if changes := await self.app.push_screen_wait(form):
            await self.revise(f"Edited {named(documents)}", documents, **changes)

    @flow
    async def action_date(self) -> None:
        documents = self.browser.chosen()
        form = document_form(documents, self.editor.profile, ["date"])
        if changes := await self.app.push_screen_wait(form):
            words = changes["date"].words() if changes["date"] else "undated"
            await self.revise(f"{named(documents)}: {words}", documents, **changes)

    @flow
    async def action_role(self) -> None:
        documents = self.browser.chosen()
        choices = [(plain(f" {r:11}") + plain(why, MUTED), r) for r, why in ROLE_MEANINGS.items()]
        dialog = ChoiceDialog(f"Role of {named(documents)}", choices, documents[0].role)
        if role := await self.app.push_screen_wait(dialog):
            await self.revise(f"{named(documents)}: {role}", documents, role=role)

    @flow
    async def action_citation(self) -> None:
        documents = self.browser.chosen()
        sources = {document.source for document in documents}
        changes = await self.app.push_screen_wait(citation_form(self.editor, documents))
        if changes is not None:
            label = f"Saved the citation of {count(len(sources), 'file')}"
            await self.change(
                label, [], lambda _: with_citation(self.editor.catalog, sources, changes)
            )

    @flow
    async def action_approve(self) -> None:
        documents = self.browser.chosen()
        await self.revise(f"Checked {named(documents)}", documents, reviewed=True, unchecked=False)

    @flow
    async def action_switch(self, field: str) -> None:
        documents = self.browser.chosen()
        wanted = not all(getattr(document, field) for document in documents)
        label = f"{named(documents)}: {'' if wanted else 'no longer '}{field}"
        await self.revise(label, documents, **{field: wanted})

    @flow
    async def action_set_aside(self) -> None:
        documents = self.browser.chosen()
        choices = [
            ("Set aside: keep it listed, and withhold it at every anchor", "hold"),
            ("Remove it from the list; your own files are not touched", "remove"),
        ]
        if any(document.hold for document in documents):
            choices.insert(0, ("Release: admit it by its date, like any other", "release"))
        answer = await self.app.push_screen_wait(ChoiceDialog(named(documents), choices))
        if answer == "remove":
            label = f"Removed {named(documents)}"
            await self.change(label, documents, lambda d: remove(self.editor.catalog, d))
        elif answer == "hold":
            await self.revise(
                f"Set aside {named(documents)}", documents, hold=SET_ASIDE, exception=""
            )
        elif answer == "release":
            await self.revise(f"Released {named(documents)}", documents, hold="")

    # Text

    @flow
    async def action_join(self) -> None:
        documents, place = self.browser.chosen(), self.table.rows.cursor
        if len(documents) == 1 and not self.table.marked and place:
            documents.insert(0, self.table.documents[place - 1])
        if doubt := cuts.doubt_about_joining(documents):
            text = "\n".join([*(one_line(d.label, 60) for d in documents[:6]), "", doubt])
            if not await self.app.push_screen_wait(ConfirmDialog("Join them?", text, "Join")):
                return
        label = f"Joined {named(documents)}"
        await self.change(label, documents, partial(cuts.join, self.editor))
        listed = [document.id for document in self.table.documents]
        if places := [listed.index(d.id) for d in documents if d.id in listed]:
            self.table.rows.action_move(places[0] - self.table.rows.cursor)

    @flow
    async def action_cut(self) -> None:
        if document := self.table.current:
            text = self.editor.source_text(document)
            at = source_offset(document, lit[0]) if (lit := self.browser.view.lit) else 0
            cut = await self.app.push_screen_wait(LinesDialog(document, text, at))
            if cut and cut.is_example and cut.split_at is not None:
                await self._split_alike(cut.document, cut.split_at)
            elif cut:

                def make(documents: list[Document]) -> Catalog:
                    marked = documents[0].but(cuts=cut.document.cuts)
                    if cut.split_at is None:
                        return cuts.replaced(self.editor.catalog, documents, [marked])
                    return cuts.split(self.editor, marked, cut.split_at)

                verb = "Marked the editor's words in" if cut.split_at is None else "Split"
                await self.change(f"{verb} {named([document])}", [document], make)

    # Teaching by example

    async def _tick(
        self, heading: str, verb: str, find: Callable[[Progress], list[alike.Match]]
    ) -> list[alike.Match]:
        await self.browser.wait_for_changes()
        if not (found := await self.app.run_job("Looking through the book", find)):
            raise InputError("There is nothing like it to change.", "Choose another line.")
        dialog = MatchesDialog(self.editor, heading, verb, found)
        return await self.app.push_screen_wait(dialog) or []

    async def _split_alike(self, document: Document, at: int) -> None:
        if ticked := await self._tick(
            "Split at these lines?", "to split", lambda _: lines_like(self.editor, document, at)
        ):
            label = f"Split at {count(len(ticked), 'line')}"
            await self.change(label, [], lambda _: split_all(self.editor, ticked))

    def action_editors(self) -> None:
        if self.table.current:
            lit = self.browser.view.lit
            self.ask_whose(self.table.current, lit[0] if lit else None)

    @flow
    async def ask_whose(self, document: Document, offset: int | None) -> None:
        """Begin at this offset in its text, or else at its most doubtful paragraph."""
        if not (paragraphs := await asyncio.to_thread(paragraphs_of, self.editor, document)):
            raise InputError("It has no text yet.")
        kept = [paragraph for paragraph in paragraphs if not paragraph.is_cut] or paragraphs
        first = max(kept, key=lambda paragraph: paragraph.odds)
        if offset is not None:
            at = source_offset(document, offset)
            first = next((p for p in reversed(kept) if p.start <= at < p.end), first)
        dialog = ParagraphDialog(paragraphs, self.editor.source_text(document), first)
        if (example := await self.app.push_screen_wait(dialog)) is None:
            return
        heading, verb, done, make = (
            ("Give these back to the writer?", "to give back", "Gave back", alike.give_back)
            if example.is_cut
            else ("Cut these as an editor's?", "to cut", "Cut", alike.cut_all)
        )
        find = partial(alike.paragraphs_like, self.editor, example)
        if ticked := await self._tick(heading, verb, find):
            label = f"{done} {count(len(ticked), 'passage')}"
            await self.change(label, [], lambda _: make(self.editor, ticked))

    @flow
    async def action_signature(self) -> None:
        if (document := self.table.current) is None:
            return
        if not (name := writers.signer(self.editor, document)):
            raise InputError("It bears no name but theirs.", "To change its writer, press enter.")
        heading = f"Is “{name}” {self.editor.profile.name}?"
        if ticked := await self._tick(
            heading, "for yes", lambda _: writers.signed_by(self.editor, document, name)
        ):
            label = f"“{name}” is theirs, in {count(len(ticked), 'document')}"

            def job() -> None:
                changed = writers.claim_signature(self.editor, name, ticked)
                self.editor.apply_with_profile(label, *changed)

            await self.browser.work(job, read_texts=True)
            self.say_done(label)

    def action_transcript(self) -> None:
        if (document := self.table.current) is None:
            return

        async def save(typed: str) -> None:
            await self.change(
                f"Saved the text of {named([document])}",
                [document],
                lambda documents: retype(self.editor, documents[0], typed),
            )

        self.app.push_screen(
            TextEditorScreen(
                ("Transcript", document.title),
                _TRANSCRIPT,
                self.editor.text(document),
                key=self.editor.source(document).sha256,
                save=save,
                open_original=partial(self._open_original, document),
            )
        )

    def action_original(self) -> None:
        if self.table.current:
            self._open_original(self.table.current)

    def _open_original(self, document: Document) -> None:
        source = self.editor.source(document)
        for path in (paths := worth_seeing(self.editor.originals(document))):
            open_original(path, path.name if source.file else source.name)
        self.app.tell(f"Opening {count(len(paths), 'original')} in this computer's viewer.")
