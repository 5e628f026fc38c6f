"""The source panel: one document above; below it the documents, search, flags and context."""

import asyncio
from contextlib import suppress
from functools import partial

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message

from companion_tui.archive.catalog import Document
from companion_tui.audit.findings import Citation, Claim, Flag
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import Span, digest
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import DocumentReceipt, Turn
from companion_tui.persona.admission import Admission, judge
from companion_tui.persona.earlier_texts import text_as_it_was
from companion_tui.persona.persona import Persona
from companion_tui.tui.base_app import InApp
from companion_tui.tui.sources.context import ContextTab
from companion_tui.tui.sources.documents import DocumentsTab
from companion_tui.tui.sources.flags import FlagsTab
from companion_tui.tui.sources.search import SearchTab
from companion_tui.tui.sources.tab import Tab
from companion_tui.tui.widgets.reply_view import Pointer
from companion_tui.tui.widgets.source_view import NO_PASSAGE, SourceView
from companion_tui.tui.widgets.text import MUTED, joined, plain, tagged
from companion_tui.tui.widgets.verdict_marks import Card
from companion_tui.tui.workers import restart

_ABSENT = "These words were not found in any document. They must not be quoted as the person's."
_CHANGED = "Something has changed since, so this is not exactly what was sent."


def _words(mark: Pointer) -> str:
    if isinstance(mark, Flag):
        return mark.text
    return (mark.source_text if isinstance(mark, Citation) else "") or mark.quote


def _locate_mark(mark: Pointer, text: str, receipt: DocumentReceipt | None) -> Span | None:
    """Where a mark's words stand now, in a document that may have been corrected."""
    from companion_tui.audit.quotations import locate

    if mark.source_end and receipt and receipt.sha256 == digest(text):
        return mark.source_start, mark.source_end
    return locate(_words(mark), text)


class _Tabs(Vertical):
    BINDINGS = [
        Binding("left", "step(-1)", show=False, id="tabs.previous", tooltip="Previous tab"),
        Binding("right", "step(1)", "next tab", id="tabs.next", tooltip="Next tab"),
    ]

    def action_step(self, step: int) -> None:
        panel = self.query_ancestor(SourcePanel)
        names = list(panel.tabs)
        panel.open_tab(names[(names.index(panel.tab) + step) % len(names)])


class SourcePanel(InApp, Vertical):
    DEFAULT_CSS = """
    SourcePanel {
        SourceView { height: 3fr; }
        #tabs { height: 2fr; max-height: 18; }
    }
    """

    BINDINGS = [
        Binding(
            "w",
            "ask_whose",
            "editor's words",
            id="source.editors",
            tooltip="Cut an editor's words from this document, and all like them",
        )
    ]

    class ContextOpened(Message):
        """The screen may now show a preview in `context`."""

    def __init__(self, encounter: Encounter) -> None:
        super().__init__()
        self.encounter = encounter
        self.card, self.view = Card(), SourceView()
        self.documents, self.search = DocumentsTab(), SearchTab()
        self.flags, self.context = FlagsTab(), ContextTab()
        self.tabs: dict[str, Tab] = {
            "Documents": self.documents,
            "Search": self.search,
            "Flags": self.flags,
            "Context": self.context,
        }
        self.tab = "Documents"
        self._admission: Admission | None = None
        self._turn: Turn | None = None

    def compose(self) -> ComposeResult:
        yield from (self.card, self.view)
        yield _Tabs(*self.tabs.values(), id="tabs", classes="panel -folded")

    def on_mount(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        names, is_folded = [], self.query_one("#tabs").has_class("-folded")
        is_folded = is_folded and self.screen.has_class("-short")
        for name, tab in self.tabs.items():
            tab.display = name == self.tab
            is_lit = tab.display and not is_folded
            style = "bold underline $primary" if is_lit else f"not bold {MUTED}"
            names.append(tagged(plain(name, style), tab=name))
        between = " · " if self.size.width > 44 else " "
        title = joined(*names, between=between)
        self.query_one("#tabs").border_title = title.pad_left(is_folded).pad_right(is_folded)

    @on(events.DescendantFocus)
    @on(events.DescendantBlur)
    def _fold(self) -> None:
        """The Context tab follows the conversation, so it stays open while one is elsewhere."""
        tabs = self.query_one("#tabs")
        is_in_use = tabs.has_focus_within or (self.tab == "Context" and not self.view.has_focus)
        tabs.set_class(not is_in_use, "-folded")
        self.on_resize()

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("tab"):
            self.open_tab(name)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "ask_whose" or (self.view.has_focus and self.view.document is not None)

    def action_ask_whose(self) -> None:
        """Goes to the catalog, where the cut can be seen and undone."""
        from companion_tui.tui.catalog.screen import open_place

        view = self.view
        if view.persona and view.document:
            selected = view.text_selection and view.text_selection.start
            offset = selected.x if selected else view.lit[0] if view.lit else view.top_offset
            anchor = self._admission.anchor if self._admission else None
            open_place(self.app, view.persona, anchor, doubted=(view.document.id, offset))

    def open_tab(self, name: str) -> None:
        self.tab = name
        self.explain(None)
        self.on_resize()
        self.tabs[name].take_focus()
        if name == "Context":
            self.show_turn(self._turn)
            self.post_message(self.ContextOpened())

    def show(self, admission: Admission) -> None:
        """Follow a persona and an anchor, opening the last document written by then."""
        self._admission = admission
        self.documents.show(admission)
        self.search.show(admission)
        if document := self.documents.document_at(self.documents.rows.cursor):
            self._open(document)
        else:
            self.view.say(f"Nothing here was written by {admission.anchor.words()}.")

    def show_absent(self, why: str) -> None:
        self.view.say(why)
        for tab in (self.documents, self.search):
            tab.rows.show(0, lambda index, width: plain(""), why)

    def show_turn(self, turn: Turn | None) -> None:
        """Follow the turn that the curator is on."""
        self._turn = turn
        self.documents.mark_cited({c.document for c in turn.citations} if turn else ())
        if self.tab == "Context" and turn:
            restart(self, "context", partial(self._show_sent, turn))
        elif self.tab == "Context":
            self.context.say("Nothing has been sent yet.")

    async def _show_sent(self, turn: Turn) -> None:
        from companion_tui.encounter.rebuild import rebuild_request

        try:
            request = await asyncio.to_thread(rebuild_request, self.encounter, turn)
        except CompanionError as error:
            self.context.show(turn, self._persona_of(turn), None, str(error))
        else:
            problem = "" if request.sha256() == turn.request_sha256 else _CHANGED
            self.context.show(turn, self._persona_of(turn), request, problem)

    def _persona_of(self, turn: Turn) -> Persona | None:
        with suppress(CompanionError):
            return self.encounter.persona(turn)
        return None

    def explain(self, card: Content | None) -> None:
        """On a short screen the card takes the room of the tabs."""
        self.card.show(card)
        self.set_class(bool(card), "-explaining")

    def open_mark(self, turn: Turn, mark: Pointer, card: Content | None = None) -> None:
        """Open the document behind a citation, a flag or a verdict, with the words lit."""
        self.explain(card)
        if isinstance(mark, Flag) and mark.kind == "quotation":
            span = mark.start, mark.end
            mark = next((c for c in turn.citations if (c.start, c.end) == span), mark)
        words = _words(mark)
        if not mark.document:
            if isinstance(mark, Citation):
                self.view.say(f"“{words}”\n\n{_ABSENT}", "Absent from the record")
            elif isinstance(mark, Claim):
                self.view.say(NO_PASSAGE)
            return
        receipt = self.encounter.transcript.receipts(turn).get(mark.document)
        persona, text = self._persona_of(turn), None
        document = persona.document(mark.document) if persona else None
        then = None
        with suppress(CompanionError):
            if persona and receipt:
                then = text_as_it_was(persona, receipt.id, receipt.sha256)
            text = persona.text(document) if persona and document else None
        if receipt and then and then != text and not _locate_mark(mark, text or "", receipt):
            self.view.say(
                then, f"As it then read: {receipt.label}", _locate_mark(mark, then, receipt)
            )
            return
        if persona is None or document is None or text is None:
            missing = "The document is not here. These are the words that the transcript records."
            title = receipt.label if receipt else mark.document
            self.view.say(f"{words}\n\n{missing}", title, (0, len(words)))
            return
        lit, verdict = _locate_mark(mark, text, receipt), judge(document, turn.as_anchor())
        note = "" if verdict.admitted else f"withheld: {verdict.reason}"
        self.view.show(persona, document, lit, note if lit else "the words are no longer here")
        self.documents.point_at(document)

    def _open(self, document: Document, lit: Span | None = None) -> None:
        self.explain(None)
        if self._admission:
            verdict = self._admission.verdict(document)
            note = "" if verdict.admitted else f"withheld: {verdict.reason}"
            self.view.show(self._admission.persona, document, lit, note)

    def on_tab_document_picked(self, event: Tab.DocumentPicked) -> None:
        self._open(event.document, event.lit)
        if event.enter:
            self.view.focus()

    def on_context_tab_text_picked(self, event: ContextTab.TextPicked) -> None:
        self.view.say(event.text, event.title)
        self.view.focus()
