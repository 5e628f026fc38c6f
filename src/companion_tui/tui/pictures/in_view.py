"""Which document is being read or typed. Screens need know nothing of pictures."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from textual.screen import Screen

if TYPE_CHECKING:  # found by name, so that none is loaded before its screen is
    from textual.widgets import TextArea

    from companion_tui.archive.catalog import Document, Source
    from companion_tui.tui.catalog.browser import DocumentBrowser
    from companion_tui.tui.widgets.source_view import SourceView


@dataclass(frozen=True)
class InView:
    document: Document
    source: Source
    originals: Callable[[], list[Path]]
    text: str
    offset: int = 0  # in the document's text, of the words being read

    @property
    def key(self) -> object:
        """The same for as long as its pictures are."""
        return self.source.originals, self.document.id, self.document.start, self.document.end

    @property
    def source_offset(self) -> int:
        from companion_tui.archive.texts import kept_spans

        offset = self.offset
        for start, end in kept_spans(self.document):
            if offset < end - start:
                return start + offset
            offset -= end - start
        return self.document.end


def _in_catalog(screen: Screen[object], typed: str | None = None) -> InView | None:
    for browser in cast("Sequence[DocumentBrowser]", screen.query("DocumentBrowser")):
        document, sources = browser.table.current, browser.catalog_shown.sources
        if document and (source := next((s for s in sources if s.id == document.source), None)):
            view = browser.view
            originals = partial(browser.editor.originals, document)
            if typed is not None:
                return InView(document, source, originals, typed)
            return InView(document, source, originals, view.text, view.top_offset)
    return None


def in_view(screens: Sequence[Screen[object]]) -> InView | None:
    """On the topmost of a stack of screens."""
    if not screens:
        return None
    if type(screens[-1]).__name__ == "TextEditorScreen":
        boxes = cast("Sequence[TextArea]", screens[-1].query("TextArea"))
        is_transcript = boxes and screens[-1].check_action("original", ())
        return _in_catalog(screens[-2], boxes[0].text) if is_transcript else None
    for view in cast("Sequence[SourceView]", screens[-1].query("SourceView")):
        if view.persona and view.document:
            texts, lit = view.persona.texts, view.lit
            if source := texts.sources.get(view.document.source):
                is_at_lit = lit and 0 <= lit[0] - view.top_offset < view.size.area
                offset = lit[0] if lit and is_at_lit else view.top_offset
                originals = partial(texts.originals, source)
                return InView(view.document, source, originals, view.text, offset)
    return _in_catalog(screens[-1])
