"""What came in, what did not, and why."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath

from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Button, Static

from companion_tui.base.text import one_line
from companion_tui.persona.importing.plan import ImportReport, Outcome, Status
from companion_tui.tui.dialogs.dialog import Dialog, buttons
from companion_tui.tui.widgets.text import MUTED, joined, plain

_MORE_TO_LOOK_AT = (
    "“Queried” counts the import's own questions. The catalog also checks dates and wording, "
    "so it may have more to look at."
)
_SECTIONS: dict[Status, tuple[str, str]] = {
    "failed": ("✗ Could not be read", "$error"),
    "skipped": ("– Skipped", "$warning"),
    "awaiting": ("! Awaiting a transcript", "$warning"),
    "added": ("✓ Added", "$success"),
    "inventory": ("✓ Read as an inventory", "$success"),
    "unchanged": ("= Already here", MUTED),
}
_ENCODING = "remove it and add it again, choosing “How files are read” in the menu"
_FIELDS = "text=NAME, under “How files are read” in the menu"
_MOST_LISTED = 300


def _section(status: Status, outcomes: list[Outcome]) -> Iterator[Static]:
    title, colour = _SECTIONS[status]
    by_remark: dict[str, list[str]] = {}
    for outcome in outcomes[:_MOST_LISTED]:
        remark = one_line(" ".join(outcome.remarks)).replace("give --encoding", _ENCODING)
        remark = remark.replace("--field text=NAME", _FIELDS)
        names = by_remark.setdefault(remark, [])
        names.append(one_line(PurePath(outcome.file).name))
    yield Static(plain(f"{title}: {len(outcomes):,}", f"bold {colour}"), classes="part")
    for remark, names in sorted(by_remark.items(), key=lambda pair: not pair[0]):
        yield Static(joined(", ".join(names), plain(remark, MUTED), between="  "), classes="file")
    if len(outcomes) > _MOST_LISTED:
        yield Static(plain(f"and {len(outcomes) - _MOST_LISTED:,} more"), classes="file")


class ReportDialog(Dialog[str]):
    """Answers with the id of the button that was pressed."""

    BINDINGS = [
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
        Binding("up", "scroll_files(-1)", show=False),
        Binding("down", "scroll_files(1)", show=False),
        Binding("pageup", "scroll_files(-10)", show=False),
        Binding("pagedown", "scroll_files(10)", show=False),
    ]
    DEFAULT_CSS = """
    ReportDialog > #frame { width: 90; }
    ReportDialog #files { height: auto; max-height: 55vh; }
    ReportDialog .part { margin-top: 1; }
    ReportDialog .file { padding-left: 2; }
    """

    def __init__(
        self, heading: str, report: ImportReport, answers: dict[str, str], where: str = ""
    ) -> None:
        super().__init__(heading, "←→ to choose · ↑↓ to scroll · esc to close")
        self._report, self._answers, self._where = report, answers, where

    def body(self) -> Iterable[Widget]:
        report = self._report
        lines = [
            line for s in _SECTIONS if report.having(s) for line in _section(s, report.having(s))
        ]
        is_queried = any(document.queries for document in report.documents)
        for words in filter(None, [_MORE_TO_LOOK_AT * is_queried, self._where]):
            lines.append(Static(plain(words, MUTED), classes="part"))
        yield Static(plain(report.summary()))
        yield VerticalScroll(*lines, id="files", can_focus=False)
        yield buttons(**self._answers)

    def action_scroll_files(self, rows: int) -> None:
        self.query_one("#files").scroll_relative(y=rows, animate=False)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id != "cancel":
            self.dismiss(event.button.id)
