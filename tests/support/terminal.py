"""The app in a real terminal: a tmux server of the test's own."""

import shlex
import subprocess
import sys
import time
from contextlib import contextmanager


def eventually(holds, describe=str, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, f"Waited in vain.\n{describe()}"
        time.sleep(0.05)


class Terminal:
    def __init__(self, socket):
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-S", str(socket)]

    def tmux(self, *arguments, check=True):
        command = [*self._tmux, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=check).stdout

    @property
    def text(self):
        return self.tmux("capture-pane", "-p")

    def until(self, words):
        eventually(lambda: words in self.text, lambda: f"No {words!r} in:\n{self.text}")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def still_text(self):
        """Once it has stopped changing: a scroll may come a few frames after the key."""
        seen = []
        eventually(lambda: seen.append(self.text) or seen[-30:] == seen[-1:] * 30)
        return seen[-1]

    def drag_over(self, words):
        rows = self.still_text().splitlines()
        y, row = next((y, row) for y, row in enumerate(rows, 1) if words in row)
        left = row.index(words) + 1
        right = left + len(words) - 1
        self.type(f"\x1b[<0;{left};{y}M\x1b[<32;{right};{y}M\x1b[<0;{right};{y}m")

    def close(self):
        """As when its window is closed."""
        self.tmux("kill-server", check=False)


@contextmanager
def in_terminal(socket, *arguments, size=(80, 24)):
    """When the app ends, the terminal says `Ended with` and its exit code."""
    app = shlex.join([sys.executable, "-m", "companion_tui", *map(str, arguments)])
    terminal, script = (
        Terminal(socket),
        f"unset COLUMNS LINES; {app}; echo Ended with $?; read line",
    )
    session = ["new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c", script]
    terminal.tmux("start-server", ";", "set", "-g", "status", "off", ";", *session)
    try:
        yield terminal
    finally:
        terminal.close()
