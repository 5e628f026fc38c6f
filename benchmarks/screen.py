"""How quick the app is: starting, streaming late in a long encounter, and opening a long document.

Starts are measured on a real pseudo-terminal, until the screen's words appear. They need Linux.
To run the peer beside ours, install `elia-chat` elsewhere and name its command in `ELIA`.
"""

import asyncio
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

from textual.app import App

from benchmarks.common import SHARED, report, scratch_home
from companion_tui.archive.catalog import Document
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.registry import open_persona
from tests.support.personas import build_persona, letter
from tests.support.tui import running, until

BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("Ready")

Bare().run()
"""
ROUNDS = 7


class Start(NamedTuple):
    seconds: float
    megabytes: float


def start(command: list[str], words: str, environment: dict[str, str]) -> Start:
    """The CPU time and peak memory of a program, up to the moment that it shows `words`."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 30, 100, 0, 0))
    ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    child = subprocess.Popen(command, env=os.environ | environment, **ends)
    os.close(theirs)
    try:
        shown = b""
        while words.encode() not in shown:
            if not select.select([ours], [], [], 120)[0]:
                raise TimeoutError(f"{command} never showed {words!r}")
            shown += os.read(ours, 65536)
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
    finally:
        child.kill()
        usage = os.wait4(child.pid, 0)[2]
        child.returncode = 0
        os.close(ours)
    return Start(usage.ru_utime + usage.ru_stime, int(peak[1]) / 1024)


def starts(home: Path) -> None:

    open_persona("lincoln-papers").shelf.fetch()
    companion = [sys.executable, "-m", "companion_tui"]
    programs = {
        "bare": ([sys.executable, "-c", BARE], "Ready"),
        "Welcome screen": (companion, "Nora Whitlock"),
        "Opening all of Lincoln's papers, warm": ([*companion, "lincoln-papers"], "withheld"),
    }
    if elia := os.environ.get("ELIA"):
        programs["The peer elia's first screen"] = ([elia], "Enter your")
    # The peer keeps its files in our scratch home, and does not fetch its price list.
    environment = {"TERM": "xterm-256color", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    environment |= {name: str(home) for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME")}
    # An installed program has its bytecode, and the first round writes it.
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(home / "bytecode")}
    runs = {name: [] for name in programs}
    for _ in range(ROUNDS):
        for name, (command, words) in programs.items():
            runs[name].append(start(command, words, environment))
    best = {name: Start(*map(min, zip(*found, strict=True))) for name, found in runs.items()}
    bare = best.pop("bare")
    for (name, ours), target in zip(best.items(), ("1.5x, 1.5x", "2x, 120 MB", ""), strict=False):
        figure = (
            f"{ours.seconds / bare.seconds:.2f}x the time ({ours.seconds:.2f} s), "
            f"{ours.megabytes / bare.megabytes:.2f}x the memory ({ours.megabytes:.0f} MB)"
        )
        report(f"{name}, against a bare Textual app", figure, target)


async def least_seconds(work: Callable[[], Awaitable[None]]) -> float:
    times = []
    for _ in range(5):
        before = time.process_time()
        await work()
        times.append(time.process_time() - before)
    return min(times)


async def drawn(app: App) -> None:
    """Wait until the screen has been laid out and painted."""
    painted = asyncio.Event()
    app.screen.call_after_refresh(painted.set)
    await painted.wait()


async def streaming(turns: int) -> float:

    persona = open_persona("nora")
    encounter = Encounter.start(persona, persona.anchor())
    reply = persona.text(persona.catalog.documents[0])[:500]
    asked = {"speaker": persona.name, "anchor": encounter.transcript.persona.anchor}
    encounter.transcript.turns = [
        Turn(number=n, parent=n - 1, question=f"Question {n}?", reply=reply, **asked)
        for n in range(1, turns)
    ]
    encounter.head = turns - 1
    async with running(lambda app: app.open_encounter(encounter), size=(120, 40)) as pilot:
        await until(pilot, f"Question {turns - 1}?")
        conversation = pilot.app.screen.desk.conversation

        async def stream() -> None:
            conversation.begin(Turn(parent=turns - 1, question="And then?", **asked))
            for word in reply.split():
                conversation.add_words(word + " ")
                conversation.draw_words()
                await drawn(pilot.app)

        return await least_seconds(stream)


async def opening(home: Path) -> list[float]:

    volumes = sorted((SHARED / "corpora" / "lincoln").glob("papers-vol*.txt"))
    text = "".join(volume.read_text("utf-8") for volume in volumes)
    sizes = (20_000, 2_000_000)
    assert len(text) >= max(sizes)
    persona = build_persona(home / "long", [letter("1860", text[:size]) for size in sizes])
    async with running(lambda app: app.open_persona(persona), size=(120, 40)) as pilot:
        await until(pilot, "admitted")
        view, times = pilot.app.screen.desk.sources.view, []
        for document in persona.catalog.documents:

            async def open_it(document: Document = document) -> None:
                for tenth in range(10):
                    at = document.end * tenth // 10
                    view.show(persona, document, (at, at + 200))
                    await drawn(pilot.app)

            times.append(await least_seconds(open_it))
        return times


def main() -> None:
    with scratch_home() as home:
        starts(home)
        early, late = (asyncio.run(streaming(turns)) for turns in (10, 1000))
        report(
            "Drawing streamed words at turn 1,000, against turn 10", f"{late / early:.2f}x", "1.5x"
        )
        short, long = asyncio.run(opening(home))
        report(
            "Opening a 2 MB document in the source panel, against 20 kB",
            f"{long / short:.2f}x",
            "3x",
        )


if __name__ == "__main__":
    main()
