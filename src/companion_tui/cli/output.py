"""Results go to stdout and remarks to stderr, with nothing in either that can steer a terminal."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from companion_tui.base.progress import Progress
from companion_tui.base.text import for_display

_STEPS_ALWAYS_NAMED = 8


def say(text: str = "", *, end: str = "\n") -> None:
    click.echo(for_display(text) + end, nl=False)


def remark(text: str) -> None:
    with suppress(OSError):  # work goes on even if nobody can be told of it
        click.echo(for_display(text), err=True)


def say_json(value: Any, *, indent: int | None = 2) -> None:
    click.echo(json.dumps(value, indent=indent))


def can_prompt() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal. Elsewhere, a line for the first steps, and then one now and again."""
    if not sys.stderr.isatty():
        labels: set[str] = set()
        last_said = 0.0

        def announce(label: str, done: int, total: int) -> None:
            nonlocal last_said
            is_due = len(labels) < _STEPS_ALWAYS_NAMED or time.monotonic() > last_said + 5
            if is_due and label not in labels:
                labels.add(label)
                last_said = time.monotonic()
                remark(label)

        yield announce
        return

    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    task = bar.add_task("", total=None)

    def update(label: str, done: int, total: int) -> None:
        bar.start()
        bar.update(task, description=for_display(label), completed=done, total=total or None)

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
