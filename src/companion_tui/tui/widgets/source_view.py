"""One document, open at the cited words."""

from textual.binding import Binding

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import Span, one_line
from companion_tui.persona.persona import Persona
from companion_tui.tui.base_app import InApp
from companion_tui.tui.widgets.text import abbreviated, joined, plain
from companion_tui.tui.widgets.text_view import TextView

NO_PASSAGE = "No passage goes with this sentence."


def document_labels(document: Document) -> list[str]:
    """What a reader must know before taking these for the person's own, checked words."""
    labels = {
        "translation": document.translation_of,
        "unchecked": document.unchecked,
        document.role: document.role != "primary",
        "private": document.private,
    }
    return [label for label, applies in labels.items() if applies]


class SourceView(InApp, TextView):
    HELP = "The document itself. Cited words are lit, with a bar beside them."
    DEFAULT_CLASSES = "panel"
    BINDINGS = [
        Binding(
            "o",
            "open_original",
            "original",
            id="source.original",
            tooltip="Open the original file in this computer's own viewer",
        )
    ]

    persona: Persona | None = None
    document: Document | None = None
    _note = ""

    def show(
        self, persona: Persona, document: Document, lit: Span | None = None, note: str = ""
    ) -> None:
        """`note` goes in the lower border, such as "withheld"."""
        try:
            text = persona.text(document)
        except CompanionError as error:
            self.say(str(error), document.label)
            return
        self.persona, self.document, self._note = persona, document, note
        self.show_text(text, lit, typeset=True)
        self._label(lit[0] if lit else 0)
        self.refresh_bindings()

    def say(self, text: str, title: str = "Source", lit: Span | None = None) -> None:
        """Show words of ours in place of a document."""
        self.persona = self.document = None
        self.border_title, self.border_subtitle = plain(one_line(title)), None
        self.show_text(text, lit)
        self.refresh_bindings()

    def on_resize(self) -> None:
        self._label(self.lit[0] if self.lit else self.top_offset)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if not self._settling:
            self._label(self.top_offset)

    def _label(self, offset: int) -> None:
        if self.persona and self.document:
            date = self.document.date_words  # of a long label, the date is the part to keep
            if len(self.document.label) > self.outer_size.width - 6:
                date = abbreviated(date)
            title = one_line(self.document.title, max(8, self.outer_size.width - 8 - len(date)))
            self.border_title = plain(f"{title}, {date}")
            page = self.persona.texts.page(self.document, offset)
            labels = joined(
                *document_labels(self.document),
                "fiction" if self.persona.profile.fiction else "",
                f"page {page}" if page else "",
            )
            self.border_subtitle = joined(plain(self._note, "$warning"), labels)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.document is not None if action == "open_original" else True

    def action_open_original(self) -> None:
        from companion_tui.persona.importing.groups import worth_seeing
        from companion_tui.tui.desktop import open_original

        if self.persona and self.document:
            with self.app.reporting():
                source = self.persona.texts.sources[self.document.source]
                for path in worth_seeing(self.persona.texts.originals(source)):
                    name = path.name if source.attachments else source.name
                    open_original(path, name)
                    self.app.tell(f"Opening a copy of {name}.")
