"""Claims on the left. On the right the facts behind one, and the sentence behind one of those."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import count, one_line
from companion_tui.persona.persona import Persona
from companion_tui.spec.extract import sentence_of
from companion_tui.spec.records import Fact
from companion_tui.tui.widgets.row_list import RowList
from companion_tui.tui.widgets.source_view import SourceView
from companion_tui.tui.widgets.text import MUTED, abbreviated, joined, plain
from companion_tui.tui.widgets.wrapping import wrap

_ACTIONS = {"updates": "updates an earlier fact", "retires": "retires an earlier fact"}


class Claim(NamedTuple):
    heading: str  # shown above the first claim that has it
    label: Content
    facts: Sequence[Fact]


class Claims(Horizontal):
    SCOPED_CSS = False  # the rule for a tall screen begins outside it
    DEFAULT_CSS = """
    Claims {
        height: 1fr;
        & > OptionList.panel {
            width: 11fr;
            height: 1fr;
            max-height: 100%;
            padding: 0;
            & > .option-list--option { padding: 0 1; }
            & > .option-list--option-disabled { color: $primary; }
        }
        & > Vertical { width: 10fr; }
        RowList.panel { height: 8; padding: 0; }
        SourceView { height: 1fr; }
    }
    .-tall Claims RowList.panel { height: 14; }
    """

    def __init__(self, persona: Persona, title: str) -> None:
        super().__init__()
        self._persona, self._title = persona, title
        self._claims: Sequence[Claim] = ()
        self._facts: Sequence[Fact] = ()
        self.listing = OptionList(classes="panel")
        self._fact_rows = RowList(classes="panel")
        self._source = SourceView()

    def compose(self) -> ComposeResult:
        self.listing.border_title = plain(self._title)
        self._fact_rows.item_height = 2
        yield self.listing
        yield Vertical(self._fact_rows, self._source)

    def show(self, claims: Sequence[Claim], current: int = 0) -> None:
        self._claims, heading = claims, ""
        options: list[Option | None] = []
        for place, claim in enumerate(claims):
            if claim.heading != heading:
                heading = claim.heading
                options.append(Option(plain(heading, "bold"), disabled=True))
            options += [Option(claim.label, id=str(place)), None]
        self.listing.set_options(options)
        if claims:
            wanted = str(min(current, len(claims) - 1))
            self.listing.highlighted = self.listing.get_option_index(wanted)
        self._open_claim()

    @property
    def current(self) -> int | None:
        option = self.listing.highlighted_option
        return int(option.id) if option and option.id else None

    @on(OptionList.OptionHighlighted)
    def _open_claim(self) -> None:
        self._facts = self._claims[self.current].facts if self.current is not None else ()
        rows = self._fact_rows
        rows.border_title = plain(count(len(self._facts), "fact") if self._facts else "Facts")
        rows.show(len(self._facts), self._draw_fact, "No evidence is cited for this.")
        rows.go_to(0)
        self._open_fact()
        if self.current == 0:
            self.listing.scroll_home(animate=False)  # so that the first heading is in view

    def _draw_fact(self, index: int, width: int) -> Content:
        fact = self._facts[index]
        words = plain(one_line(fact.predicate), "bold") + plain(f" {one_line(fact.object)}")
        date = abbreviated(fact.date.words()) if fact.date else "undated"
        document = self._persona.document(fact.document)
        about = _ACTIONS.get(fact.action) or (one_line(document.title) if document else "")
        # A long fact runs on into the second line. The source's own title gives the date too.
        rest = rows[1][0] if len(rows := wrap(words.plain, width)) > 1 else len(words)
        second = joined(words[rest:], plain(date, MUTED), plain(about, MUTED))
        return words[:rest] + "\n  " + second

    @on(RowList.Highlighted)
    def _open_fact(self) -> None:
        if not self._facts:
            self._source.say("")
            return
        fact = self._facts[self._fact_rows.cursor]
        if (document := self._persona.document(fact.document)) is None:
            self._source.say(f"Its document has left the catalog. It said: “{fact.quote}”")
            return
        try:
            span = sentence_of(fact, self._persona.text(document))
        except CompanionError:  # the view gives the reason
            span = None
        self._source.show(self._persona, document, span, "" if span else "the words have changed")

    @on(OptionList.OptionSelected)
    def _to_facts(self) -> None:
        self._fact_rows.focus()

    @on(RowList.Chosen)
    def _to_source(self) -> None:
        self._source.focus()

    def step_back(self) -> bool:
        """From the source to the facts, and from the facts to the claims. False when there."""
        if self._source.has_focus or self._fact_rows.has_focus:
            (self._fact_rows if self._source.has_focus else self.listing).focus()
            return True
        return False
