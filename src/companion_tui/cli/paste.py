"""The paste model on the command line: at a terminal in one go, and otherwise in two steps."""

import select
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from companion_tui.archive.readers.encoding import decode
from companion_tui.base.errors import InputError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.cli.output import can_prompt, remark, say, say_json
from companion_tui.providers.paste import PasteModel, PromptReady


def wire_paste(model: PasteModel, prompt_file: Path | None, reply_file: Path | None) -> None:
    if reply_file is None and can_prompt():

        async def at_the_terminal(prompt: str) -> str:
            _show(prompt, prompt_file)
            remark("Give that to a chat site. Paste its reply here, then a line with only a dot.")
            return _typed()

        model.exchange = at_the_terminal
        return

    replies = [_read(reply_file) if reply_file else _piped()]
    if reply_file and not replies[0].strip():
        raise InputError("The reply is empty.", "Save the chat site's reply first.")

    async def from_the_file(prompt: str) -> str:
        if not replies:
            raise InputError(
                "This command needs more than one reply, and a file holds one.",
                "Run it at a terminal, or in the app.",
            )
        if prompt_file and prompt_file.exists() and _read(prompt_file).split() != prompt.split():
            raise InputError(
                f"The reply answers {prompt_file}, and the prompt has changed since.",
                "Run the command without the reply to get the new prompt.",
            )
        return replies.pop()

    model.exchange = from_the_file if replies[0].strip() else None


def hand_over(ready: PromptReady, prompt_file: Path | None) -> NoReturn:
    """End the first of the two steps."""
    context = click.get_current_context()
    if context.params.get("as_json"):
        waiting = {"reply": "", "status": "awaiting-reply", "citations": [], "flags": []}
        say_json(waiting | {"prompt": ready.prompt})
        if prompt_file:
            _show(ready.prompt, prompt_file)
    elif prompt_file:
        _show(ready.prompt, prompt_file)
    else:
        say(ready.prompt, end="")
    remark(ready.next_step)
    context.exit(0)


def _typed() -> str:
    """Lines from the terminal, up to a lone dot. Ctrl+C still works meanwhile."""
    with suppress(ImportError):
        import readline  # noqa: F401 - without it, a terminal cuts a long pasted paragraph

    lines = []
    loops_own = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with suppress(EOFError):
            while (line := input()).strip() != ".":
                lines.append(line)
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, loops_own)
        signal.raise_signal(signal.SIGINT)  # which stops the command in good order
        return ""
    finally:
        signal.signal(signal.SIGINT, loops_own)
    return "\n".join(lines)


def _show(prompt: str, prompt_file: Path | None) -> None:
    if prompt_file:
        write_atomic(prompt_file, prompt)
    remark(f"The prompt is in {prompt_file}." if prompt_file else prompt)


def _read(path: Path) -> str:
    content = sys.stdin.buffer.read() if str(path) == "-" else read_bytes(path)
    return decode(content).text if content.strip() else ""


def _piped() -> str:
    """A reply that is already waiting on stdin. Other commands read their own input there."""
    context = click.get_current_context(silent=True)
    with suppress(OSError, ValueError):
        is_ours = context and context.info_name == "ask" and not sys.stdin.isatty()
        if is_ours and select.select([sys.stdin], [], [], 0)[0]:
            return _read(Path("-"))
    return ""
