"""What a screen may ask of the app. Screens import this, and never `app.py`, which imports them."""

import os
import traceback
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, partial
from inspect import isawaitable
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

from rich.text import Text
from textual import events
from textual.app import App
from textual.css.query import QueryError
from textual.dom import NoScreen
from textual.message_pump import MessagePump
from textual.scrollbar import ScrollBar
from textual.widget import MountError
from textual.worker import WorkerFailed

from companion_tui.base.errors import CompanionError
from companion_tui.base.files import write_atomic
from companion_tui.base.home import cache_dir
from companion_tui.base.progress import Cancelled, Progress
from companion_tui.base.settings import changing_settings, load_settings
from companion_tui.base.text import for_display, one_line
from companion_tui.tui.keyboard import TypeAhead, read_input_methods, show_cursor
from companion_tui.tui.themes import DARK, LIGHT, WITHOUT_COLOUR, ThinBar, speaker_colours
from companion_tui.version import __version__

if TYPE_CHECKING:
    from textual.widgets import Input

    from companion_tui.dates.anchor import Anchor
    from companion_tui.encounter.encounter import Encounter
    from companion_tui.persona.persona import Persona
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.model import Model

T = TypeVar("T")

_LEAST_WIDTH = 30  # a narrower window shows the left of this; a panel of no width cannot be drawn
_SECONDS_OF_A_REPORT = 15
_STOPPED = "Companion stopped on a fault of its own. Open it again to go on where you were."
_SURVIVED = "That did not work, through a fault in Companion. Your work is still here."


def _record_fault(error: BaseException) -> str:
    """Write the traceback to a file, and return where. Variables, such as keys, are left out."""
    path = cache_dir() / "last-fault.txt"
    details = f"Companion {__version__}\n{''.join(traceback.format_exception(error))}"
    with suppress(CompanionError):
        write_atomic(path, details.encode(errors="replace"))
        return f"If you report it, send {path}"
    return f"It was: {one_line(repr(error), 200)}"


def is_closing(node: MessagePump) -> bool:
    """`_pruning` is private to Textual, which has no public sign that removal has begun."""
    return getattr(node, "_pruning", False)


async def _outliving(node: MessagePump, work: Callable[[], object]) -> None:
    app = node.app
    with app.reporting(node) if isinstance(app, BaseApp) else nullcontext():
        if isawaitable(result := work()):
            await result


@cache
def _outlive_faults() -> None:
    """Have every widget report an error in a handler, a callback or a timer, and go on.

    Textual ends the app on these, and has no public way to do otherwise. An error in drawing still
    does, since a report could not be drawn either.
    """
    dispatch, set_interval = MessagePump._dispatch_message, MessagePump.set_interval

    def deferring(defer: Callable[..., T]) -> Callable[..., T]:
        return lambda node, callback, *args, **kwargs: defer(
            node, _outliving, node, partial(callback, *args, **kwargs)
        )

    def repeating(node: MessagePump, seconds: float, callback: Any = None, **options: Any) -> Any:
        if callback and options.get("name") != "screen_update":  # that one draws
            callback = partial(_outliving, node, callback)
        return set_interval(node, seconds, callback, **options)

    guards = {
        "_dispatch_message": lambda node, message: _outliving(
            node, partial(dispatch, node, message)
        ),
        "call_next": deferring(MessagePump.call_next),  # also `set_timer`, and a dialog's result
        "call_after_refresh": deferring(MessagePump.call_after_refresh),
        "set_interval": repeating,
    }
    for name, guard in guards.items():
        setattr(MessagePump, name, guard)


class BaseApp(App[None]):
    """Settings and error reports, with the services that `CompanionApp` supplies."""

    choice: "ModelChoice"

    def __init__(self) -> None:
        self.settings = saved = load_settings()
        self.keymap = {
            name: keys.replace(" ", "")
            for name, keys in saved.keys.items()
            if all(map(str.strip, keys.split(",")))
        }
        # With the terminal's own colours, Textual drops colour altogether, and not just to greys.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self._type_ahead = TypeAhead(self, super().on_event)
        self.has_asked_name = False
        self.faults: list[Exception] = []
        self._quiet_until = 0.0
        self.animation_level = "none"
        ScrollBar.renderer = ThinBar
        read_input_methods()
        _outlive_faults()
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = saved.theme if saved.theme in self.available_themes else DARK.name
        self._styled_for = self.theme
        self.stylesheet.set_variables(self.get_css_variables())

    def get_css_variables(self) -> dict[str, str]:
        return super().get_css_variables() | (WITHOUT_COLOUR if "NO_COLOR" in os.environ else {})

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return speaker_colours(dark=self.current_theme.dark)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Resize) and event.size.width < _LEAST_WIDTH:
            size = event.size.with_width(_LEAST_WIDTH)
            event = events.Resize(size, size)
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self._type_ahead.take(event)
        else:
            await super().on_event(event)

    def on_input_changed(self, event: "Input.Changed") -> None:
        event.input.call_after_refresh(show_cursor, event.input)

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse every sheet again for the theme that the app began with."""
        if self.theme != self._styled_for:
            self._styled_for = self.theme
            super().refresh_css(animate)

    def remember(self, **changes: Any) -> None:
        self.settings = self.settings.but(**changes)
        with self.reporting(), changing_settings() as settings:
            for name, value in changes.items():
                setattr(settings, name, value)

    def action_toggle_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name
        self.remember(theme=self.theme)

    # Messages and errors

    def tell(self, text: str) -> None:
        self.notify(for_display(text), markup=False, timeout=3 + len(text) / 30)

    def report(self, error: CompanionError | str) -> None:
        words = for_display(str(error))
        self.notify(words, severity="error", markup=False, timeout=_SECONDS_OF_A_REPORT)

    @contextmanager
    def reporting(self, node: MessagePump | None = None) -> Iterator[None]:
        """Show an error, and go on. `node` is the widget whose work this is."""
        try:
            yield
        except CompanionError as error:
            self.report(error)
        except Cancelled:
            pass
        except Exception as error:
            # A closing widget has lost its children, or never had them, and still gets messages.
            is_missing = isinstance(error, QueryError | MountError | NoScreen)
            if node is not None and is_closing(node) and is_missing:
                return
            self.faults.append(error)
            if monotonic() > self._quiet_until:  # a timer may fail ten times a second
                self._quiet_until = monotonic() + _SECONDS_OF_A_REPORT
                self.report(f"{_SURVIVED} {_record_fault(error)}")

    def _handle_exception(self, error: Exception) -> None:
        """Private to Textual. A worker that failed has ended, and harms nothing else."""
        if isinstance(error, WorkerFailed):
            with self.reporting():
                raise error.error
        else:
            super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Private to Textual. Its own report prints local variables, which may hold a key."""
        where = _record_fault(self._exception or RuntimeError())
        self.panic(Text(for_display(f"{_STOPPED} {where}")))

    async def run_action(self, *args: Any, **options: Any) -> bool:
        with self.reporting():
            return await super().run_action(*args, **options)
        return True

    # Services

    @abstractmethod
    def model(self, choice: "ModelChoice | None" = None) -> "Model":
        """The chosen model. The app keeps it connected, and closes it on leaving."""

    @abstractmethod
    async def close_models(self) -> None: ...

    @abstractmethod
    async def choose_model(self) -> bool:
        """Open the model picker. False if it was cancelled."""

    @abstractmethod
    async def with_consent(self, work: Callable[[], Awaitable[T]]) -> T:
        """Do `work`, asking whenever it needs consent. Raises `Cancelled` on a refusal."""

    @abstractmethod
    async def run_job(self, title: str, job: Callable[[Progress], T]) -> T:
        """Run `job` in a thread, behind a progress bar that can stop it (raising `Cancelled`)."""

    @abstractmethod
    async def run_async_job(
        self, title: str, job: Callable[[Progress], Coroutine[Any, Any, T]]
    ) -> T:
        """As `run_job`, for work that is already asynchronous. Stopping cancels it at once."""

    @abstractmethod
    async def fetch_sources(self, persona: "Persona") -> None:
        """Download whichever of the persona's papers are missing."""

    @abstractmethod
    def open_persona(self, persona: "Persona", anchor: "Anchor | None" = None) -> None:
        """Begin a new encounter."""

    @abstractmethod
    def open_encounter(self, encounter: "Encounter | Path", anchor: "Anchor | None" = None) -> None:
        """Go on with a saved encounter."""

    @abstractmethod
    def go(self, place: str, persona: "Persona | None", anchor: "Anchor | None") -> None:
        """Open one of the screens that `places.py` lists."""

    @abstractmethod
    def action_go(self, place: str) -> None:
        """As `go`, with the present screen's persona and anchor."""


if TYPE_CHECKING:

    class InApp(MessagePump):
        @property
        def app(self) -> BaseApp: ...  # type: ignore[override]

else:

    class InApp:
        """Put first among a widget's bases. It types `self.app`."""
