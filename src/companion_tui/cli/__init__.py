"""The `companion` command."""

import gc
import signal


def main() -> None:
    gc.set_threshold(50_000)  # starting makes many objects and next to no garbage
    from companion_tui.cli.root import companion

    # A closed terminal or a plain `kill` is treated as Ctrl+C, which keeps the work in hand.
    for name in ("SIGHUP", "SIGTERM"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _interrupt)
    companion(prog_name="companion")


def _interrupt(number: int, frame: object) -> None:
    if not callable(signal.getsignal(signal.SIGINT)):  # a background job ignores Ctrl+C
        raise KeyboardInterrupt
    signal.raise_signal(signal.SIGINT)
