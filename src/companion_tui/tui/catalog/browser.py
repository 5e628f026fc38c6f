"""A table of documents with the chosen one beside it: sorting, filtering, marking and the queue."""

import asyncio
import re
from collections.abc import Callable

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input, Static

from companion_tui.archive.catalog import Document
from companion_tui.audit.documents import DocumentChecker
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import Span, count, one_line
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.editing.queue import Problem, TextScan, find_problems
from companion_tui.tui.base_app import InApp
from companion_tui.tui.catalog.details import about
from companion_tui.tui.catalog.listing import ORDERS, Listing
from companion_tui.tui.catalog.table import DocumentTable, Rows
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.keys import key_for
from companion_tui.tui.screen import forwarded
from companion_tui.tui.widgets.row_list import spread
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.widgets.text_view import TextView
from companion_tui.tui.workers import flow, restart

_FILTER = "Words, a “phrase”, names, years or files; or undated, held, editor, later…"
_CHECKING = "The documents are still being checked."
_STACKED = 124  # columns, below which the table needs the whole width to show who wrote to whom


def key_hint(node: DOMNode, binding_id: str, words: str) -> Content:
    return plain(key_for(node, binding_id), "bold $primary") + plain(
        f" {words}", f"not bold {MUTED}"
    )


def _first_of(phrases: list[str], text: str) -> Span | None:
    patterns = (r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases if phrase.strip())
    found = (re.search(pattern, text, re.IGNORECASE) for pattern in patterns)
    return next((match.span() for match in found if match), None)


# A screen that keeps this widget as its `browser` lists these among its own.
BROWSER_KEYS = [
    Binding(
        "a",
        forwarded("browser", "queue"),
        show=False,
        id="table.queue",
        tooltip="Only what needs attention",
    ),
    Binding(
        "space",
        forwarded("browser", "mark"),
        show=False,
        id="table.mark",
        tooltip="Mark it, to change many",
    ),
    Binding(
        "slash",
        forwarded("browser", "filter"),
        show=False,
        id="table.filter",
        tooltip="Filter the list",
    ),
    Binding(
        "s", forwarded("browser", "sort"), show=False, id="table.sort", tooltip="Sort the list"
    ),
    Binding(
        "ctrl+a",
        forwarded("browser", "mark_all"),
        show=False,
        id="table.all",
        tooltip="Mark all in the list",
    ),
    Binding(
        "k",
        forwarded("browser", "coverage"),
        show=False,
        id="table.coverage",
        tooltip="What was checked, and what was not",
    ),
    Binding("down", forwarded("browser", "list"), show=False),
]


class DocumentBrowser(InApp, Vertical):
    DEFAULT_CSS = """
    DocumentBrowser {
        #filter, #filter:focus {
            height: 1; margin: 0 1; padding: 0 1; border: none; background: $panel;
        }
        #body { height: 1fr; }
        #side { width: 1fr; }
        TextView { height: 1fr; }
        #facts { height: auto; max-height: 50%; }
        &.stacked {
            #body { layout: vertical; }
            DocumentTable { height: 1fr; }
            #side { layout: horizontal; height: 1fr; }
            TextView { width: 1fr; }
            #facts { width: 1fr; height: 1fr; max-height: 100%; }
        }
        #said { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
    }
    """

    def __init__(
        self,
        editor: EditableCatalog,
        heading: str,
        status: Callable[[], Content],
        *,
        order: str = "date",
        when_empty: Callable[[], str] = lambda: "There are no documents.",
    ) -> None:
        """`status` gives the right end of the heading."""
        super().__init__()
        self._heading, self._status, self._when_empty = heading, status, when_empty
        self.catalog_shown = editor.catalog
        self.editor, self.listing = editor, Listing(order, text_of=self._readable)
        self._usual_order, self._checker = order, DocumentChecker()
        self.table, self.view = DocumentTable(self.listing), TextView(classes="panel")
        self.problems: dict[str, list[Problem]] = {}
        self._scan = TextScan()
        self._filter = Input(placeholder=_FILTER, id="filter")
        self._filter.display = False
        self._working = asyncio.Lock()
        self.is_changing = False  # a thread is at the catalog, so the rows may be behind it

    def compose(self) -> ComposeResult:
        yield Static(classes="heading")
        yield self._filter
        with Horizontal(id="body"):
            yield self.table
            with Vertical(id="side"):
                yield self.view
                with VerticalScroll(id="facts", classes="panel"):
                    yield Static(id="about")
        yield Static(id="said")

    def on_mount(self) -> None:
        self.reload()

    def on_resize(self) -> None:
        self.set_class(self.size.width < _STACKED, "stacked")
        self._hint()
        self._head()

    # Showing

    def reload(self, *, read_texts: bool = True) -> None:
        """Show the catalog as it is now. What only the texts can show follows when it is found."""
        self.catalog_shown = self.editor.catalog
        self.problems = find_problems(self.editor, self._scan)
        if read_texts:
            self.listing.forget_texts()
        self.list_rows()
        if read_texts:
            restart(self, "scan", self._read_texts)

    async def _read_texts(self) -> None:
        async with self._working:
            snapshot = self.editor.snapshot()
        self._scan = await asyncio.to_thread(self._checker.scan, snapshot)
        async with self._working:
            was_at_top = self.listing.only_problems and not self.table.rows.cursor
            self.reload(read_texts=False)
            if was_at_top and not self.table.marked and self.screen.is_current:
                self.table.rows.action_move(-self.table.rows.cursor)  # the riskiest may be new

    def list_rows(self) -> None:
        rows = self.listing.rows(self.editor.catalog, self.problems)
        self.table.show(rows, self.problems, self._why_empty())
        self.table.border_title = "To look at" if self.listing.only_problems else "Documents"
        self._hint()
        self._open_current()
        self._head()
        self.refresh_bindings()

    def _hint(self) -> None:
        queue = "all" if self.listing.only_problems else "to look at"
        hints = {"queue": queue, "mark": "mark", "filter": "filter", "sort": "sort"}
        if self.listing.only_problems:
            hints["coverage"] = "what was not checked"
        self.table.border_subtitle = joined(
            *(key_hint(self, f"table.{name}", words) for name, words in hints.items())
        )

    def _why_empty(self) -> str:
        if not self.editor.catalog.documents:
            return self._when_empty()
        if self.listing.query:
            return "No document matches."
        if self.listing.only_problems:
            said = self._scan.coverage and f"Nothing more was found. {self._scan.coverage}"
            return f"{said or _CHECKING} Press {key_for(self, 'table.queue')} to list all."
        return "There are no documents."

    def _head(self) -> None:
        total, shown = len(self.editor.catalog.documents), len(self.table.documents)
        tally = f"{shown:,} of " * (shown != total) + count(total, "document")
        facts = joined(
            plain(tally, MUTED),
            plain(f"! {len(self.problems):,} to look at" * bool(self.problems), "$warning"),
            plain("checking…" * (not self._scan.coverage), MUTED),
            plain(f"✓ {len(self.table.marked):,} marked" * bool(self.table.marked), "$primary"),
        )
        name = one_line(self.editor.profile.name, max(12, self.size.width - 64))
        left = joined(plain(self._heading, "bold"), name, facts, between="   ")
        line = spread(left, self._status(), self.size.width - 2)
        self.query_one(".heading", Static).update(line)

    def say(self, words: str | Content) -> None:
        said = plain(one_line(words), "$secondary") if isinstance(words, str) else words
        self.query_one("#said", Static).update(said)

    @on(Rows.Highlighted)
    def _open_current(self) -> None:
        document, panel = self.table.current, self.query_one("#about", Static)
        if self.is_changing:
            return
        self.query_one("#facts").display = document is not None
        self.view.border_title = plain(one_line(document.title)) if document else None
        text = self._text_of(document) if document else ""
        found = self.problems.get(document.id, []) if document else []
        sought = [word for word, is_in_text in self.listing.terms() if is_in_text]
        lit = _first_of([*sought, *(problem.about for problem in found)], text)
        if (text, lit) != (self.view.text, self.view.lit):
            self.view.show_text(text, lit)
        if document:
            panel.update(about(self.editor, document, found))
            can_approve = any(problem.kind not in ("missing", "transcript") for problem in found)
            hints = [key_hint(self, "table.approve", "looks right")] * can_approve
            if any(problem.about for problem in found):
                hints.append(key_hint(self, "table.editors", "an editor's"))
            elif any(p.kind == "writer" or "the persona?" in p.words for p in found):
                hints.append(key_hint(self, "table.signature", "it is theirs"))
            self.query_one("#facts").border_subtitle = joined(*hints) if hints else None

    def _readable(self, document: Document) -> str:
        try:
            return self.editor.text(document)
        except CompanionError:
            return ""

    def _text_of(self, document: Document) -> str:
        try:
            return self.editor.text(document) or self._how_to_transcribe()
        except CompanionError as error:
            return f"{error.cause}\n\nThe menu has “Find missing files”."

    def _how_to_transcribe(self) -> str:
        ways = {
            "table.original": "see it",
            "table.transcript": "type what it says",
            "table.join": "join it to the page above",
            "catalog.read": "have a model read it",
        }
        lines = [f"{key}  {words}" for name, words in ways.items() if (key := key_for(self, name))]
        return "\n".join(["A picture with no text yet.\n", *lines])

    async def work(self, job: Callable[[], object], *, read_texts: bool = False) -> None:
        """Change the catalog in a thread, one job at a time, and show whatever came of it."""
        async with self._working:
            self.is_changing = True
            try:
                await asyncio.to_thread(job)
            finally:
                self.is_changing = False
                self.reload(read_texts=read_texts)

    async def wait_for_changes(self) -> None:
        async with self._working:
            pass

    # Choosing

    def chosen(self) -> list[Document]:
        """The marked documents in the order of marking, or else the one at the cursor."""
        listed = {d.id: d for d in self.table.documents} if self.table.marked else {}
        marked = [listed[key] for key in self.table.marked]
        return marked or ([self.table.current] if self.table.current else [])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "mark" or self.table.current is not None

    def action_mark(self) -> None:
        if document := self.table.current:
            if self.table.marked.pop(document.id, True):
                self.table.marked[document.id] = None
            self.table.rows.action_move(1)
            self._head()

    def action_mark_all(self) -> None:
        is_all = len(self.table.marked) == len(self.table.documents)
        self.table.marked = {} if is_all else dict.fromkeys(d.id for d in self.table.documents)
        self.list_rows()

    def action_queue(self) -> None:
        self.listing.show_queue(not self.listing.only_problems, self._usual_order)
        self.list_rows()
        if self.listing.only_problems:
            self.table.rows.action_move(-self.table.rows.cursor)

    def action_coverage(self) -> None:
        said = self._scan.coverage or _CHECKING
        self.app.push_screen(ConfirmDialog("What was checked", said, "Close", ""))

    def action_filter(self) -> None:
        self._filter.display = True
        self._filter.focus()

    @on(Input.Changed, "#filter")
    def _narrow(self, event: Input.Changed) -> None:
        self.listing.query = event.value
        self.list_rows()

    @on(Input.Submitted, "#filter")
    def action_list(self) -> None:
        self.table.rows.focus()
        self._filter.display = bool(self._filter.value)

    @flow
    async def action_sort(self) -> None:
        choices = [(words, order) for order, words in ORDERS.items()]
        dialog = ChoiceDialog("Sort by", choices, self.listing.order, "The same again reverses it.")
        if order := await self.app.push_screen_wait(dialog):
            self._sort(DocumentTable.HeadingClicked(order))

    @on(DocumentTable.HeadingClicked)
    def _sort(self, event: DocumentTable.HeadingClicked) -> None:
        self.listing.sort_by(event.order)
        self.list_rows()

    def step_back(self) -> bool:
        """Escape first drops the marks, then the filter. False if there are neither."""
        if self.table.marked:
            self.table.marked = {}
            self.list_rows()
        elif self._filter.display:
            self._filter.value = ""
            self.action_list()
        else:
            return False
        return True
