"""Searching the admitted documents as the curator types."""

import asyncio
import re

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input

from companion_tui.archive.passage import Passage
from companion_tui.base.errors import CompanionError
from companion_tui.base.plain_marks import without_marks
from companion_tui.base.text import count, one_line
from companion_tui.persona.admission import Admission
from companion_tui.tui.sources.tab import Tab
from companion_tui.tui.widgets.text import MUTED, plain
from companion_tui.tui.workers import restart

_PAUSE_IN_TYPING = 0.25


def _find(admission: Admission, query: str) -> tuple[list[Passage], str]:
    """The passages, and any reason why the search may have failed."""
    from companion_tui.search.find import search

    found = search(admission.persona, admission.documents, query, 30, today=admission.anchor.day)
    return found.passages, found.warning


class _Field(Input):
    """Left and right move between the tabs when the cursor can go no further."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        stuck = {"cursor_left": self.cursor_at_start, "cursor_right": self.cursor_at_end}
        return not stuck.get(action)


class SearchTab(Tab):
    HELP = "Search finds passages in the admitted documents, as the persona's own search does."
    DEFAULT_CSS = """
    SearchTab Input.-textual-compact { margin: 0 1; padding: 0 1; background: $surface; }
    """
    BINDINGS = [Binding("up", "move(-1)", show=False), Binding("down", "move(1)", show=False)]

    _admission: Admission | None = None

    def __init__(self) -> None:
        super().__init__()
        self.rows.item_height, self.rows.can_focus = 2, False
        self._field = _Field(placeholder="Words, or a question", compact=True)
        self._field.cursor_blink = False
        self._found: list[Passage] = []

    def compose(self) -> ComposeResult:
        yield from (self._field, self.rows)

    def take_focus(self) -> None:
        self._field.focus()

    def show(self, admission: Admission) -> None:
        self._admission = admission
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self.workers.cancel_node(self)
        if self._admission and self._field.value.strip():
            self._show_found([], "Searching…")
            restart(self, "search", self._search)
        elif self._admission:
            admitted = count(self._admission.admitted_count, "admitted document")
            self._show_found([], f"Type to search the {admitted}.")

    async def _search(self) -> None:
        await asyncio.sleep(_PAUSE_IN_TYPING)
        assert self._admission
        try:
            found, warning = await asyncio.to_thread(_find, self._admission, self._field.value)
        except CompanionError as error:
            self._show_found([], str(error))
            return
        self._show_found(found, warning or "Nothing admitted speaks of that. Try other words.")
        if found and warning:
            self.app.tell(warning)
        if self._field.has_focus:
            self.pick(0, enter=False)

    def _show_found(self, found: list[Passage], otherwise: str) -> None:
        self._found = found
        self.rows.show(len(found), self._row, otherwise)
        self.rows.go_to(0)

    def _row(self, index: int, width: int) -> Content:
        passage, words = self._found[index], re.findall(r"\w{3,}", self._field.value)
        text = without_marks(one_line(passage.text))
        longest_first = sorted(words, key=len, reverse=True)
        hits = (re.search(rf"\b{word}", text, re.IGNORECASE) for word in longest_first)
        first = next((hit.start() for hit in hits if hit), 0)
        start = text.rfind(" ", 0, max(0, first - width // 4)) + 1
        snippet = plain("…" * (start > 0) + text[start : start + width])
        if words:
            pattern = re.compile(rf"\b(?:{'|'.join(words)})\w*", re.IGNORECASE)
            snippet = snippet.highlight_regex(pattern, style="bold $primary")
        document = passage.document
        return snippet + plain(f"\n  {document.date_words}, {one_line(document.title)}", MUTED)

    def action_move(self, step: int) -> None:
        self.rows.action_move(step)

    def on_input_submitted(self) -> None:
        self.rows.action_choose()

    def pick(self, index: int, *, enter: bool) -> None:
        if index < len(self._found):
            passage = self._found[index]
            lit = (passage.start, passage.end)
            self.post_message(self.DocumentPicked(passage.document, lit, enter))
