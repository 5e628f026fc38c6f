"""The app on a real pseudo-terminal: how soon it starts, and how soon it answers a key. Linux only.

To run the peer beside ours, install `elia-chat` elsewhere and name its command in `ELIA`.
"""

import fcntl
import os
import pty
import re
import select
import shlex
import signal
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

from benchmarks.common import report, scratch_home
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.chronology import latest_day
from companion_tui.persona.registry import open_persona
from tests.support.servers import Say, ScriptedServer

BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("Ready")

Bare().run()
"""
COMPANION = [sys.executable, "-m", "companion_tui"]
ROUNDS = 9
WORDS_A_SECOND = 100


@dataclass
class Program:
    terminal: int
    pid: int
    cpu_seconds: float = 0  # known once it has ended
    _unread: bytes = b""

    def until(self, words: str, keys: str = "") -> float:
        """Press keys, and give the seconds on the clock until some words are drawn."""
        shown, began = b"" if keys else self._unread, time.perf_counter()
        os.write(self.terminal, keys.encode())
        while words.encode() not in shown:
            if time.perf_counter() - began > 60:
                raise TimeoutError(f"{words!r} was never shown")
            if select.select([self.terminal], [], [], 1)[0]:
                shown += os.read(self.terminal, 65536)
        self._unread = shown.partition(words.encode())[2]
        return time.perf_counter() - began

    def watch(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if select.select([self.terminal], [], [], left)[0]:
                os.read(self.terminal, 65536)

    def cpu_so_far(self) -> float:
        """Seconds, of its main thread."""
        return int(Path(f"/proc/{self.pid}/schedstat").read_text().split()[0]) / 1e9

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


@contextmanager
def started(command: list[str]) -> Iterator[Program]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 30, 100, 0, 0))
    child = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    program = Program(ours, child.pid)
    try:
        yield program
    finally:
        os.kill(child.pid, signal.SIGKILL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        program.cpu_seconds = usage.ru_utime + usage.ru_stime
        os.close(ours)


def start(command: list[str], words: str) -> tuple[float, float]:
    """The CPU time and peak memory of a program, up to the moment that it shows `words`."""
    with started(command) as program:
        program.until(words)
        megabytes = program.peak_megabytes()
    return program.cpu_seconds, megabytes


def starts() -> None:
    lincoln = open_persona("lincoln-papers")
    lincoln.texts.fetch()
    # The last thing to be drawn is the document that stands just before the anchor.
    by_then = [d for d in lincoln.chronology.documents if latest_day(d) <= lincoln.anchor().day]
    first_words = " ".join(lincoln.text(by_then[-1]).split()[:2])
    programs = {
        "bare": ([sys.executable, "-c", BARE], "Ready"),
        "Welcome screen": (COMPANION, "Nora Whitlock"),
        "Opening all of Lincoln's papers, warm": ([*COMPANION, "lincoln-papers"], first_words),
    }
    if elia := os.environ.get("ELIA"):
        programs["The peer elia's first screen"] = ([elia], "Enter your")
    rounds = [[start(*program) for program in programs.values()] for _ in range(ROUNDS)]
    best = [list(map(min, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]
    (bare_seconds, bare_megabytes), targets = best[0], ("1.5x the memory", "2x, 120 MB", "")
    for name, (seconds, megabytes), target in zip([*programs][1:], best[1:], targets, strict=False):
        figure = (
            f"{seconds / bare_seconds:.2f}x the time ({seconds:.2f} s), "
            f"{megabytes / bare_megabytes:.2f}x the memory ({megabytes:.0f} MB)"
        )
        report(f"{name}, against a bare Textual app", figure, target)


def _spread(ratios: Sequence[float]) -> str:
    low, middle, high = quantiles(ratios, method="inclusive")
    return f"{middle:.2f}x (half of {len(ratios)} rounds within {low:.2f} to {high:.2f})"


def _seconds_in_tmux(socket: Path, command: list[str], words: str) -> float:
    """A client in control mode is told of all that the pane draws, so nothing is polled."""
    client = ["tmux", "-u", "-f", "/dev/null", "-S", str(socket), "-C", "new-session", "sh"]
    with started(client) as tmux:
        tmux.until("%session-changed")
        tmux.watch(0.2)
        launch = shlex.quote("exec " + shlex.join(command))
        try:
            return tmux.until(words, f"send-keys {launch} Enter\n")
        finally:
            tmux.until("%exit", "kill-server\n")


def welcome_in_tmux(home: Path) -> None:
    """By the clock, in pairs. A pair's order alternates, and the first pair warms the caches."""
    (bare := home / "bare.py").write_text(BARE)
    programs = ([sys.executable, str(bare)], "Ready"), (COMPANION, "Nora Whitlock")
    ratios = []
    for pair in range(ROUNDS):
        order = (0, 1) if pair % 2 else (1, 0)
        times = {n: _seconds_in_tmux(home / f"{pair}-{n}", *programs[n]) for n in order}
        ratios.append(times[1] / times[0])
    what = "Welcome screen, against a bare Textual app, by the clock in tmux"
    report(what, _spread(ratios[1:]), "1.4x")


def _typing(program: Program) -> float:
    times = []
    for letter in "БГДЖЗИЛПФЦЧ":  # found nowhere else on the screen
        program.watch(0.11)
        times.append(program.until(letter, letter))
    os.write(program.terminal, b"\x15")
    program.watch(0.11)
    return median(times)


def answering() -> None:
    """A reply begins a little longer than the panel, so two pages up is its question."""
    opening = "Word after word. " * 62 + "Onward. "
    reply = Say([opening, *["and on "] * 100_000], pause=2 / WORDS_A_SECOND)
    rounds = []
    with ScriptedServer(reply) as server:
        for _ in range(3):
            with started([*COMPANION, "nora", *server.options()]) as program:
                program.until("You might ask")
                program.watch(2)
                idle = _typing(program)
                program.until("Onward", "Wherefore?\r")
                program.watch(0.5)
                scrolling = program.until("Wherefore", "\x1b[5~" * 2)
                program.until("and on", "\x1b[6~" * 3)
                typing = _typing(program)
                stopping = program.until("Stopped", "\x1b[27u")
                rounds.append(
                    (idle, typing, scrolling, stopping, stopping + program.until("saved"))
                )
    idle, *busy = (median(times) * 1000 for times in zip(*rounds, strict=True))
    names = ("A key", "Scrolling", "Stop", "Stop, until the words are audited and saved,")
    for what, ms in zip(names, busy, strict=True):
        figure = f"{ms:.0f} ms, against {idle:.0f} ms for a key at rest"
        report(f"{what} during a stream of {WORDS_A_SECOND} words a second", figure, "at once")


def _long_encounter(path: Path) -> Path:
    persona = open_persona("nora")
    encounter = Encounter.start(persona, persona.anchor(), path)
    reply = persona.text(persona.catalog.documents[0])[:500]
    encounter.transcript.turns = [Turn(question=f"Question {n}?", reply=reply) for n in range(200)]
    encounter.transcript.__post_init__()
    encounter.save()
    return path


def answering_at_length(home: Path) -> None:
    """Keys at rest and in the stream take turns, so that a busy machine slows both."""
    words = ("We walked up to the top farm and back. " * 11 + "\n\n") * 40 + "Onward. "
    reply = Say([words, *["and on "] * 100_000], pause=2 / WORDS_A_SECOND)
    rounds = []
    with ScriptedServer(reply) as server:
        for number in range(5):
            path = _long_encounter(home / f"long-{number}.toml")
            with started([*COMPANION, str(path), *server.options()]) as program:
                program.until("Question 199?")
                program.watch(2)
                idle = _typing(program)
                program.until("and on", "Wherefore?\r")
                program.watch(0.5)
                before, began = program.cpu_so_far(), time.perf_counter()
                busy = _typing(program)
                share = (program.cpu_so_far() - before) / (time.perf_counter() - began)
                rounds.append((busy / idle, idle * 1000, share))
    ratios, idles, shares = zip(*rounds, strict=True)
    figure = f"{_spread(ratios)}; {median(idles):.0f} ms at rest; {median(shares):.0%} of a core"
    report("A key during a 4,000-word reply at turn 200, against a key at rest", figure, "3x")


def main() -> None:
    with scratch_home() as home:
        # The peer keeps its files in our scratch home, and does not fetch its price list.
        os.environ.update(XDG_CONFIG_HOME=str(home), XDG_DATA_HOME=str(home))
        os.environ.update(TERM="xterm-256color", LITELLM_LOCAL_MODEL_COST_MAP="True")
        # An installed program has its bytecode, and the first round writes it.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(home / "bytecode"))
        starts()
        welcome_in_tmux(home)
        answering()
        answering_at_length(home)


if __name__ == "__main__":
    main()
