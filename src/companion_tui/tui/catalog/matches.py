"""Choosing one paragraph of a document, and then ticking those like it across the book."""

from collections.abc import Iterable, Sequence

from textual import on
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from companion_tui.base.text import count, one_line
from companion_tui.persona.editing.alike import Match
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.editing.paragraphs import Paragraph
from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.widgets.row_list import RowList, spread
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.widgets.text_view import TextView

_AROUND = 400  # characters of the source that are shown on either side
_CSS = """
{0} > #frame {{ width: 120; max-width: 100%; height: 96%; padding: 0 1; }}
{0} RowList {{ height: 3fr; }}
{0} TextView {{ height: 2fr; border-top: solid $primary 40%; border-title-color: $text-muted; }}
"""


def _show_in_place(view: TextView, text: str, found: Match | Paragraph) -> None:
    (start, end), document = found.span, found.document
    first = max(document.start, text.rfind("\n", 0, max(0, start - _AROUND)) + 1)
    view.show_text(text[first : min(document.end, end + _AROUND)], (start - first, end - first))
    view.border_title = plain(one_line(document.label))


class ParagraphDialog(Dialog[Paragraph]):
    AUTO_FOCUS = "RowList"
    DEFAULT_CSS = _CSS.format("ParagraphDialog")

    def __init__(self, paragraphs: Sequence[Paragraph], text: str, first: Paragraph) -> None:
        super().__init__(
            "Which words are an editor's?", "enter to find all like it · esc to cancel"
        )
        self._paragraphs, self._text, self._first = paragraphs, text, paragraphs.index(first)
        self._rows, self._view = RowList(), TextView()

    def body(self) -> Iterable[Widget]:
        yield Static(plain("! looks doubtful. × is cut already: choose it to give it back.", MUTED))
        yield self._rows
        yield self._view

    def on_mount(self) -> None:
        self._rows.show(len(self._paragraphs), self._row)
        self._rows.go_to(self._first)
        self._follow()

    def _row(self, index: int, width: int) -> Content:
        paragraph = self._paragraphs[index]
        sign = "× " if paragraph.is_cut else "! " if paragraph.is_doubtful else "  "
        words = plain(paragraph.words[: 2 * width], f"strike {MUTED}" * paragraph.is_cut)
        return plain(sign, "bold $warning") + "  ↳ " * paragraph.is_aside + words

    @on(RowList.Highlighted)
    def _follow(self) -> None:
        _show_in_place(self._view, self._text, self._paragraphs[self._rows.cursor])

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        self.dismiss(self._paragraphs[event.index])


class _Ticks(RowList):
    BINDINGS = [Binding("enter", "screen.agree", id="matches.agree", tooltip="Do it to all ticked")]


class MatchesDialog(Dialog[list[Match]]):
    """Answers with the matches that are ticked. The likely ones start so."""

    AUTO_FOCUS = "RowList"
    BINDINGS = [
        Binding("space", "tick", id="matches.tick", tooltip="Tick this one, or untick it"),
        Binding("h", "tick_to_here", id="matches.here", tooltip="Tick down to here, and no more"),
        Binding("n", "go_to_doubt", id="matches.doubt", tooltip="Go to the last that is ticked"),
    ]
    DEFAULT_CSS = _CSS.format("MatchesDialog")

    def __init__(
        self, editor: EditableCatalog, heading: str, verb: str, matches: Sequence[Match]
    ) -> None:
        keys = f"enter {verb} · space tick · n last ticked · h tick to here · esc"
        super().__init__(heading, keys)
        self._editor, self._matches = editor, matches
        self._ticked = {index for index, match in enumerate(matches) if match.is_likely}
        self._tally, self._rows, self._view = Static(), _Ticks(), TextView()
        self._rows.item_height = 2

    def body(self) -> Iterable[Widget]:
        yield from (self._tally, self._rows, self._view)

    def on_mount(self) -> None:
        self._rows.show(len(self._matches), self._row)
        self._follow()

    def _row(self, index: int, width: int) -> Content:
        match, is_ticked = self._matches[index], index in self._ticked
        box = plain("[✓] ", "bold $primary") if is_ticked else plain("[ ] ", MUTED)
        words = plain(match.words[: 2 * width], "" if is_ticked else MUTED)
        why = spread(
            plain(match.why, f"italic {MUTED}"), plain(match.document.listed_date, MUTED), width - 4
        )
        return box + words + "\n    " + why

    @on(RowList.Highlighted)
    def _follow(self) -> None:
        match = self._matches[self._rows.cursor]
        _show_in_place(self._view, self._editor.source_text(match.document), match)
        documents = {self._matches[index].document.id for index in self._ticked}
        ticked = f"{len(self._ticked):,} of {len(self._matches):,} ticked"
        rest = plain(f"in {count(len(documents), 'document')}. The likest come first.", MUTED)
        self._tally.update(joined(plain(ticked, "bold"), rest, between=", "))
        self._rows.refresh()

    def on_row_list_chosen(self) -> None:
        self._ticked ^= {self._rows.cursor}
        self._follow()

    def action_tick(self) -> None:
        self.on_row_list_chosen()
        self._rows.action_move(1)

    def action_tick_to_here(self) -> None:
        self._ticked = set(range(self._rows.cursor + 1))
        self._follow()

    def action_go_to_doubt(self) -> None:
        self._rows.go_to(max(self._ticked, default=0), centre=True)
        self._follow()

    def action_agree(self) -> None:
        self.dismiss([self._matches[index] for index in sorted(self._ticked)])
