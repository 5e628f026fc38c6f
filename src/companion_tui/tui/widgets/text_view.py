"""A scrolling view of any amount of text, with one stretch lit."""

from itertools import pairwise

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip

from companion_tui.base.text import Span, for_display
from companion_tui.tui.widgets.wrapping import LazyRows

_GUTTER = 1


class TextView(ScrollView, can_focus=True):
    COMPONENT_CLASSES = {"text-view--lit", "text-view--bar"}
    DEFAULT_CSS = """
    TextView {
        overflow-x: hidden;
        overflow-y: auto;
        scrollbar-gutter: stable;
        & > .text-view--lit { background: $primary 25%; }
        &:nocolor > .text-view--lit { text-style: bold underline; }
        & > .text-view--bar { color: $primary; }
    }
    """

    text = ""
    lit: Span | None = None
    _rows = LazyRows("", 2)
    _settling = _typeset = False

    def show_text(self, text: str, lit: Span | None = None, *, typeset: bool = False) -> None:
        self.text, self.lit, self._typeset = text, lit, typeset
        self._lay_out()
        self._go_to_lit()

    @property
    def top_offset(self) -> int:
        """Where in the text the view begins."""
        row = self._rows.row(self.scroll_offset.y)
        return row.start if row else 0

    def on_resize(self) -> None:
        if self._rows.width != self._text_width():
            offset = self.top_offset
            self._lay_out()
            self._go_to_lit() if self.lit else self._go_to(offset)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if not self._settling:
            self._settle(round(new_value))

    def _text_width(self) -> int:
        return max(2, self.size.width - _GUTTER - self.styles.scrollbar_size_vertical)

    def _lay_out(self) -> None:
        self._rows = LazyRows(
            self.text if self.size.width else "", self._text_width(), typeset=self._typeset
        )

    def _go_to_lit(self) -> None:
        start, end = self.lit or (0, 0)
        lit_rows = (end - start) // self._rows.width + 2
        self._go_to(start, rows_above=max(1, (self.size.height - lit_rows) // 3))

    def _go_to(self, offset: int, rows_above: int = 0) -> None:
        y = self._rows.settle(self._rows.y_of(offset), self.size.height)
        self._settle(max(0, y - rows_above))
        self.refresh()

    def _settle(self, y: int) -> None:
        self._settling = True
        y = self._rows.settle(y, self.size.height)
        self.virtual_size = Size(self._rows.width, len(self._rows))
        self.scroll_target_y = self.scroll_y = y
        self._settling = False

    def _selected(self, selection: Selection | None) -> Span:
        """Rows give their offsets as one long line, so a selection's `x` is a text offset."""
        if selection is None:
            return 0, 0
        start, end = selection
        return start.x if start else 0, end.x if end else len(self.text)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return for_display(self.text[slice(*self._selected(selection))]), "\n"

    def render_line(self, y: int) -> Strip:
        base = self.rich_style
        row = self._rows.row(self.scroll_offset.y + y)
        if row is None:
            return Strip.blank(self.size.width, base)
        lit = self.lit or (0, 0)
        end = max((start + len(text) for start, text in row.pieces), default=row.start + 1)
        is_lit = lit[0] < lit[1] and row.start < lit[1] and lit[0] < end
        bar = Segment("▌" if is_lit else " ", self.get_component_rich_style("text-view--bar"))
        segments = [bar, Segment(" " * row.indent, base)]
        italics = self._rows.italics_near(self.scroll_offset.y + y)
        for start, text in row.pieces or [(row.start, " ")]:
            is_italic = any(a <= start < b for a, b in italics)  # a piece ends at each mark
            style = base + Style(italic=True) if is_italic else base
            segments += self._piece(start, text, lit if row.pieces else (0, 0), style)
        return Strip(segments).crop_extend(0, self.size.width, base)

    def _piece(self, start: int, text: str, lit: Span, base: Style) -> Strip:
        selected = self._selected(self.text_selection)
        cuts = sorted({0, len(text), *(min(max(x - start, 0), len(text)) for x in lit + selected)})
        segments = []
        for a, b in pairwise(cuts):
            style = base
            if lit[0] <= start + a < lit[1]:
                style += self.get_component_rich_style("text-view--lit")
            if selected[0] <= start + a < selected[1]:
                style += self.selection_style
            segments.append(Segment(text[a:b], style))
        return Strip(segments).apply_offsets(start, 0)
