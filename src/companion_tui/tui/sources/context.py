"""What goes to the model and what does not: for the next question, or for a turn already taken."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from textual.content import Content
from textual.message import Message

from companion_tui.base.text import Span, count, one_line
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.persona import Persona
from companion_tui.tui.sources.tab import Tab
from companion_tui.tui.widgets.row_list import spread
from companion_tui.tui.widgets.text import MUTED, model_words, plain
from companion_tui.tui.widgets.wrapping import wrap

if TYPE_CHECKING:
    from companion_tui.providers.request import Request

_NO_MODEL = "No model is used, so nothing leaves this computer."
_PROMPT_CUT = "The server seems to have cut the prompt short."


class _Line(NamedTuple):
    text: Content
    aside: str = ""
    document: str = ""
    lit: Span | None = None
    action: Callable[[], object] | None = None


def gauge(used: int, room: int, width: int) -> Content:
    share = used / room if room else 0
    percent = f" {share:.0%}" if share >= 0.005 else " <1%"
    cells = max(1, width - len(percent))
    filled = min(cells, max(1, round(share * cells)))
    bar = plain("━" * filled, "$warning" if share > 0.9 else "$primary")
    return bar + plain("┄" * (cells - filled), "$foreground 25%") + percent


def _spending(turn: Turn) -> Iterator[str]:
    from companion_tui.encounter.cost import cost_of
    from companion_tui.prompt.cost import dollars

    if usage := turn.usage:
        yield f"{usage.output_tokens:,} tokens in the reply"
        if usage.cache_read_tokens or usage.cache_write_tokens:
            yield f"Cache: {usage.cache_read_tokens:,} read, {usage.cache_write_tokens:,} written"
        if (cost := cost_of(turn)) is not None:
            yield f"Cost: about {dollars(cost)}"
        elif turn.service:
            yield "Cost: unknown"


def _wrapped(texts: Iterable[str], style: str, width: int) -> Iterator[_Line]:
    for text in filter(None, texts):
        yield from (_Line(plain(text[a:b], style)) for a, b in wrap(text, width))


def _size(turn: Turn, estimate: int, width: int) -> Iterator[_Line]:
    counted = turn.usage.input_tokens if turn.usage else 0
    used = counted or estimate
    limit = turn.request_tokens or turn.context_tokens
    yield _Line(gauge(used, limit, width))
    shares = [
        f"{len(turn.documents) + len(turn.chosen)} whole",
        *([count(len(turn.excerpts), "excerpt")] if turn.excerpts else []),
        f"{turn.left_out_count:,} left out" if turn.left_out_count else "none left out",
    ]
    tokens = f"{'' if counted else 'About '}{used:,} of {limit:,} tokens"
    yield from _wrapped([tokens, ", ".join(shares)], "", width)


def _details(turn: Turn) -> Iterator[str]:
    where = f"sent to {turn.service}" if turn.service else "on this computer"
    yield "By copy and paste" if turn.voice == "pasted" else f"{model_words(turn.model)}, {where}"
    if turn.history:
        yield f"With {count(len(turn.history), 'earlier turn')}"
    yield from _spending(turn)


def _documents(turn: Turn, persona: Persona | None) -> Iterator[_Line]:
    def line(sign: str, name: str, aside: str, lit: Span | None = None) -> _Line:
        document = persona and persona.document(name)
        return _Line(
            plain(f"{sign} {one_line(document.label if document else name)}"), aside, name, lit
        )

    yield from (line("●", name, "whole") for name in (*turn.documents, *turn.chosen))
    yield from (line("◐", e.document, "excerpt", (e.start, e.end)) for e in turn.excerpts)
    yield from (line("○", name, "left out") for name in turn.left_out)
    if unlisted := turn.left_out_count - len(turn.left_out):
        yield _Line(plain(f"○ {count(unlisted, 'other document')}"), "left out")


class ContextTab(Tab):
    HELP = """
    What goes to the model. While you type it shows the next question; otherwise, the last turn or
    the reply that you are on. ● sent whole, ◐ an excerpt, ○ admitted but left out.
    """

    @dataclass
    class TextPicked(Message):
        title: str
        text: str

    class PreviewWanted(Message):
        pass

    class EverythingWanted(Message):
        pass

    offers_everything = False  # set by a screen that can ask without the limit on a request
    _tokens = 0
    _turn: Turn | None = None
    _persona: Persona | None = None
    _request: Request | None = None
    _problem = ""

    def show(
        self,
        turn: Turn,
        persona: Persona | None,
        request: Request | None,
        problem: str = "",
        *,
        tokens: int = 0,
    ) -> None:
        """A turn without a number has not been sent yet."""
        self._turn, self._persona, self._request, self._problem = turn, persona, request, problem
        self._tokens = tokens or (request.estimated_tokens() if request else 0)
        self.on_resize()

    def say(self, text: str) -> None:
        self._turn = None
        self.rows.show(0, self._row, text)

    def on_resize(self) -> None:
        if (turn := self._turn) is None:
            return
        width = max(20, self.size.width - 3)
        heading = f"Turn {turn.number}" if turn.number else "Next question"
        lines = [_Line(plain(heading, "bold"), "as asked" if turn.number else "not sent yet")]
        trouble = [self._problem, _PROMPT_CUT * turn.prompt_cut]
        lines += _wrapped(trouble, "$error", width)
        if turn.elsewhere:  # nothing is known of its request
            self._lines = lines = [_Line(plain(heading, "bold"), "made elsewhere"), *lines[1:]]
            self.rows.show(len(lines), self._row)
            return
        uses_model = turn.voice != "excerpts"
        lines += (
            _size(turn, self._tokens, width) if uses_model else _wrapped([_NO_MODEL], "", width)
        )
        if self._request and uses_model:
            lines.append(_Line(plain("› Read the exact text", "$primary"), action=self._read))
        if turn.number:
            wanted = plain("› See what would go next", "$primary")
            lines.append(_Line(wanted, action=lambda: self.post_message(self.PreviewWanted())))
        if self.offers_everything and turn.request_tokens and turn.standing_tokens and uses_model:
            offer = plain("› Send everything admitted…", "$primary")
            lines.append(_Line(offer, action=lambda: self.post_message(self.EverythingWanted())))
        lines += _wrapped(turn.remarks, "$secondary", width)
        lines += _wrapped(_details(turn) if uses_model else (), MUTED, width)
        lines += _documents(turn, self._persona)
        self._lines = lines
        self.rows.show(len(lines), self._row)

    def _row(self, index: int, width: int) -> Content:
        return spread(self._lines[index].text, plain(self._lines[index].aside, MUTED), width)

    def _read(self) -> None:
        if self._turn and self._request:
            title = f"Sent in turn {self._turn.number}" if self._turn.number else "To be sent"
            title = f"Not as sent: turn {self._turn.number}, rebuilt" if self._problem else title
            self.post_message(self.TextPicked(title, self._request.as_text()))

    def pick(self, index: int, *, enter: bool) -> None:
        line = self._lines[index]
        if self._persona and (document := self._persona.document(line.document)):
            self.post_message(self.DocumentPicked(document, line.lit, enter))
        elif enter:
            (line.action or self._read)()
