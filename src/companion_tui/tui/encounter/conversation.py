"""The turns of the branch in view. Only a window of them is on the screen at once."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from time import monotonic

from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalGroup, VerticalScroll
from textual.message import Message
from textual.widgets import Static

from companion_tui.base.text import count
from companion_tui.encounter.branches import question_askers, siblings
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.tui.base_app import InApp
from companion_tui.tui.encounter.turn_view import TurnView
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.widgets.text import plain, tagged

WINDOW = 10
_ROWS_OF_NOTES = 3  # shown under a long reply, as a sign that there is more
_SECONDS_BETWEEN_DRAWS = 1 / 20
_SECONDS_WHILE_TYPING = 0.4  # a key that comes in mid-draw has to wait for it


class Conversation(InApp, VerticalScroll, can_focus=False):
    DEFAULT_CSS = """
    Conversation {
        height: 1fr;
        scrollbar-gutter: stable;
        & > .more { padding: 0 1 1 1; }
    }
    """

    @dataclass
    class TurnEntered(Message):
        turn: Turn

    class Left(Message):
        """The focus ran off the last reply."""

    def __init__(self, encounter: Encounter, is_weighing: Callable[[Turn], bool]) -> None:
        super().__init__()
        self.encounter, self._is_weighing = encounter, is_weighing
        self.current: Turn | None = None  # what a command about "this reply" acts on
        self.turns: list[Turn] = []
        self.shows_one_turn = False  # the head alone, as at the review desk
        self._views: list[TurnView] = []
        self._start = self._stop = 0
        self._live: TurnView | None = None
        self._draw_is_due = self._has_streamed = False
        self._typed_at = self._drawn_at = 0.0
        self._rearranging: list[Awaitable[None]] = []
        self._earlier, self._later = Static(classes="more"), Static(classes="more")
        self._column = VerticalGroup()

    def compose(self) -> ComposeResult:
        yield from (self._earlier, self._column, self._later)

    def on_mount(self) -> None:
        self.show_thread()

    def show_thread(self) -> None:
        """Show the last turn of the encounter's present branch."""
        self._take_thread()
        self._once_arranged(self._scroll_to_last_turn)

    def _take_thread(self) -> None:
        self._live = None
        self.turns = self.encounter.thread()[-1 if self.shows_one_turn else 0 :]
        self.current = self.turns[-1] if self.turns else None
        self._show(len(self.turns) - WINDOW, len(self.turns))

    def _once_arranged(self, then: Callable[[], object]) -> None:
        """Wait for turns to be mounted and laid out."""

        async def wait() -> None:
            while waiting := self._rearranging[:]:
                for change in waiting:
                    await change
                self._rearranging = self._rearranging[len(waiting) :]
            self.call_after_refresh(then)

        self.call_next(wait)

    def _scroll_to_last_turn(self) -> None:
        """Its beginning, if it does not fit."""
        if self._views:
            self._jump(self._views[-1].virtual_region.y + self._column.virtual_region.y)

    def _jump(self, y: float) -> None:
        self.scroll_to(y=y, animate=False, immediate=True)

    def _show(self, start: int, stop: int) -> None:
        self._start, self._stop = start, stop = max(0, start), min(stop, len(self.turns))
        old = {id(view.turn): view for view in self._views}
        encounter, wanted = self.encounter, self.turns[start:stop]
        self._views = [
            old.pop(id(t)) if id(t) in old else TurnView(encounter, t, self._is_weighing)
            for t in wanted
        ]
        self._rearranging.append(self._column.remove_children(old.values()))
        for index, view in enumerate(self._views):
            if view.parent is None:
                after = self._views[index - 1] if index else None
                mounted = self._column.mount(view, after=after, before=None if after else 0)
                self._rearranging.append(mounted)
        self.show_branches()
        for link, number, words, step in (
            (self._earlier, start, "↑ {} earlier", -1),
            (self._later, len(self.turns) - stop, "↓ {} later", 1),
        ):
            link.display = number > 0
            link.update(tagged(plain(words.format(count(number, "turn")), "$primary"), more=step))

    def show_branches(self) -> None:
        askers = question_askers(self.turns)
        for index, view in enumerate(self._views):
            is_alone = view.is_live or self.shows_one_turn
            others = [] if is_alone else siblings(self.encounter.transcript, view.turn)
            view.show_question(others, shown=not index or view.turn.number in askers)

    def view_of(self, turn: Turn) -> TurnView:
        """Move the window to a turn of this branch, if need be."""
        index = next(index for index, other in enumerate(self.turns) if other is turn)
        if not self._start <= index < self._stop:
            self._show(index - WINDOW // 2, index + WINDOW // 2)
        return self._views[index - self._start]

    def redraw(self, turn: Turn | None = None) -> None:
        """One turn, or all that are in view."""
        for view in self._views:
            if view.is_mounted and (turn is None or view.turn is turn):
                view.redraw()

    def enter(self, turn: Turn, then: Callable[[ReplyView], object] | None = None) -> None:
        """Give a turn's reply the focus, and once it is in view do `then` with it."""
        self.release_anchor()
        was_in_window = not self._rearranging and any(v.turn is turn for v in self._views)
        self.current, view = turn, self.view_of(turn)

        def arrive() -> None:
            if view in self._views and view.reply.is_attached:  # a quick key may have moved on
                self.screen.set_focus(view.reply, scroll_visible=False)
                if not view.region.overlaps(self.content_region) or then is None:
                    self.scroll_to_widget(view, animate=False, immediate=True)
                if then:
                    then(view.reply)

        arrive() if was_in_window else self._once_arranged(arrive)

    def neighbour(self, step: int) -> Turn | None:
        index = next((i for i, turn in enumerate(self.turns) if turn is self.current), -2) + step
        is_there = 0 <= index < len(self.turns) and self.turns[index].number
        return self.turns[index] if is_there else None

    def page(self, step: int) -> None:
        """Scroll by a page, and past the edge of the window bring in more turns."""
        is_at_edge = self.scroll_y <= 0 if step < 0 else self.scroll_y >= self.max_scroll_y
        beyond = self._start - 1 if step < 0 else self._stop
        if is_at_edge and 0 <= beyond < len(self.turns) and not self._live:
            view = self.view_of(self.turns[beyond])
            self._once_arranged(lambda: self.scroll_to_widget(view, animate=False, immediate=True))
            return
        self._jump(self.scroll_y + step * max(1, self.size.height - 2))
        if self._live and step > 0 and self.scroll_y >= self.max_scroll_y:
            self.anchor()

    def on_click(self, event: events.Click) -> None:
        if step := event.style.meta.get("more"):
            self.enter(self.turns[self._start - 1 if step < 0 else self._stop])

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(view := event.widget.parent, TurnView) and not view.is_live:
            self.current = view.turn
            self.post_message(self.TurnEntered(view.turn))

    def on_reply_view_left(self, event: ReplyView.Left) -> None:
        whole = event.view.parent.region if isinstance(event.view.parent, TurnView) else self.region
        inside = self.content_region
        unseen = inside.y - whole.y if event.step < 0 else whole.bottom - inside.bottom
        if unseen > 0 and self.max_scroll_y:
            self.scroll_relative(y=event.step * min(unseen, 3), animate=False, immediate=True)
        elif turn := self.neighbour(event.step):
            event.view.let_go()
            self.enter(turn)
        elif event.step > 0:
            self.post_message(self.Left())

    # A reply as it comes

    @property
    def is_live(self) -> bool:
        return self._live is not None

    def begin(self, pending: Turn) -> None:
        """Show a turn that has been asked and has no number yet, after its `parent`."""
        self.turns = [*self.encounter.transcript.thread(pending.parent or 0), pending]
        self.current = None
        self._show(len(self.turns) - WINDOW, len(self.turns))
        self._live, self._has_streamed = self._views[-1], False
        self.anchor(False)
        self._once_arranged(self._follow)

    def _follow(self) -> None:
        """Textual's anchor would push a short conversation to the bottom of the panel."""
        if self.max_scroll_y and self._live and not self.is_anchored:
            self.anchor()

    def wait(self, note: str) -> None:
        if self._live:
            self._live.show_wait(note)

    def add_words(self, text: str) -> None:
        if self._live:
            self._has_streamed = self._live.turn.voice == "generated"
            self._live.turn.reply += text
            if not self._draw_is_due:
                self._draw_is_due = True
                self.set_timer(_SECONDS_BETWEEN_DRAWS, self._draw_in_turn)

    def give_way(self) -> None:
        """Somebody is typing, so new words are drawn less often for a while."""
        self._typed_at = monotonic()

    def _draw_in_turn(self) -> None:
        if monotonic() - min(self._typed_at, self._drawn_at) < _SECONDS_WHILE_TYPING:
            self.set_timer(_SECONDS_BETWEEN_DRAWS, self._draw_in_turn)
        else:
            self.draw_words()

    def draw_words(self) -> None:
        self._draw_is_due, self._drawn_at = False, monotonic()
        if self._live:
            self._live.reply.grow(self._live.turn.reply)
            self._follow()

    def finish(self) -> None:
        """Swap the live turn for the recorded one, or take it away if none was recorded."""
        has_scrolled_away = self.is_anchored and self.scroll_y < self.max_scroll_y - 2
        self.anchor(False)
        self._take_thread()
        is_whole = self.current is None or self.current.status == "complete"
        if is_whole and not self._has_streamed:  # it came all at once, and is yet to be read
            self._once_arranged(self._scroll_to_last_turn)
        elif not is_whole:  # the remedy is at the very end
            self._once_arranged(lambda: self._jump(self.max_scroll_y))
        elif not has_scrolled_away:
            self._once_arranged(self._scroll_to_last_words)

    def _scroll_to_last_words(self) -> None:
        """To the end, unless a long list of notes would push the reply itself out of view."""
        if self._views:
            view = self._views[-1]
            top = (
                self._column.virtual_region.y + view.virtual_region.y + view.reply.virtual_region.y
            )
            last_words = top + view.reply.prose_height - self.size.height + _ROWS_OF_NOTES
            self._jump(min(self.max_scroll_y, max(top - 1, last_words)))
