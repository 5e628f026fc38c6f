"""How the app tells of what happened, and outlives its own faults."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.text import Text
from textual.app import App

from companion_tui.base.errors import CompanionError
from companion_tui.base.progress import Cancelled
from companion_tui.base.text import for_display

_STOPPED = "Companion stopped on a fault of its own. Open it again to go on where you were."
_SURVIVED = "That did not work, through a fault in Companion. Your work is still here."


class ReportingApp(App[None]):
    def __init__(self, *, ansi_color: bool | None) -> None:
        super().__init__(ansi_color=ansi_color)
        self.faults: list[Exception] = []

    def tell(self, text: str) -> None:
        self.notify(for_display(text), markup=False, timeout=3 + len(text) / 30)

    def report(self, error: CompanionError | str) -> None:
        self.notify(for_display(str(error)), severity="error", markup=False, timeout=15)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except CompanionError as error:
            self.report(error)
        except Cancelled:
            pass
        except Exception as error:
            from companion_tui.tui.faults import record

            self.faults.append(error)
            self.report(f"{_SURVIVED} {record(error)}")

    def _fatal_error(self) -> None:
        """In place of Textual's own report, which prints local variables."""
        from companion_tui.tui.faults import record

        error = getattr(self._exception, "error", self._exception)  # a worker wraps its error
        self.panic(Text(for_display(f"{_STOPPED} {record(error or RuntimeError())}")))

    async def run_action(self, *args: Any, **options: Any) -> bool:
        with self.reporting():
            return await super().run_action(*args, **options)
        return True
