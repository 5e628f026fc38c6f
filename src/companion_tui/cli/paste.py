"""The paste model on the command line: at a terminal in one go, and otherwise a step a run."""

import json
import select
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from companion_tui.archive.readers.encoding import decode
from companion_tui.base.cache import CacheEntry
from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.text import digest
from companion_tui.cli.output import can_prompt, remark, say, say_json
from companion_tui.providers.paste import PasteModel, PromptReady

_ROUTE = "companion.file_route"
_KEEP_THEIR_ANSWERS = {"spec", "study"}
_OF_ONE_RUN = ("reply_file", "as_json", "site")
_SAVED_AS_IT_GOES = ("save", "out")


class _FileRoute:
    """One run of a command takes one reply, and ends by handing over the next prompt.

    A command that needs several starts afresh each time, so the replies so far are kept for it,
    and what it saves on the way is put back until it can finish.
    """

    def __init__(self, prompt_file: Path | None, reply_file: Path | None) -> None:
        context = click.get_current_context()
        self._prompt_file = prompt_file
        self._reply = _read(reply_file) if reply_file else _piped()
        if reply_file and not self._reply.strip():
            raise InputError("The reply is empty.", "Save the chat site's reply first.")
        self._replays = _KEEP_THEIR_ANSWERS.isdisjoint(context.command_path.split()[1:2])
        given = {k: v for k, v in context.params.items() if k not in _OF_ONE_RUN}
        self._entry = CacheEntry(
            "paste", f"{Path.cwd()} {context.command_path} {sorted(given.items())}"
        )
        kept = json.loads(self._entry.read() or '{"last": "", "replies": []}')
        self._last: str = kept["last"]
        self._replies: list[list[str]] = kept["replies"]  # each a prompt's hash, and its reply
        self._unused = list(self._replies)
        is_file = reply_file and reply_file.is_file()
        saved_at = reply_file.stat().st_mtime_ns if reply_file and is_file else 0
        self._stamp = f"{saved_at} {digest(self._reply)}" if is_file else ""
        if self._stamp and self._stamp == self._last:
            remark(f"{reply_file} still holds the reply to the last prompt, which has been kept.")
            self._reply = ""
        paths = [context.params.get(name) for name in _SAVED_AS_IT_GOES] * self._replays
        self._before = {
            path: read_bytes(path) if path.exists() else None
            for path in paths
            if isinstance(path, Path) and not path.is_dir()
        }
        self._is_unfinished = False
        context.call_on_close(self._close)

    def _kept(self, prompt: str) -> list[str] | None:
        return next((pair for pair in self._unused if pair[0] == digest(prompt)), None)

    def has_reply(self, prompt: str) -> bool:
        return bool(self._reply.strip() or self._kept(prompt))

    async def exchange(self, prompt: str) -> str:
        if pair := self._kept(prompt):
            self._unused.remove(pair)
            return pair[1]
        reply, self._reply, file = self._reply, "", self._prompt_file
        if file and file.exists() and _read(file).split() != prompt.split():
            self._is_unfinished = True
            raise InputError(
                f"The reply answers {file}, and the prompt has changed since.",
                "Run the command without the reply to get the new prompt.",
            )
        if prompt.strip() in reply:
            self._is_unfinished = True
        else:
            self._replies += [[digest(prompt), reply]] * self._replays
            self._last = self._stamp
        return reply

    def pause(self) -> None:
        self._is_unfinished = True
        for path, content in self._before.items():
            if content is None:
                path.unlink(missing_ok=True)
            elif read_bytes(path) != content:
                write_atomic(path, content)

    def _close(self) -> None:
        if self._is_unfinished:
            self._entry.write(json.dumps({"last": self._last, "replies": self._replies}).encode())
        else:
            with suppress(OSError):
                self._entry.path.unlink()


def wire_paste(model: PasteModel, prompt_file: Path | None, reply_file: Path | None) -> None:
    if reply_file is None and can_prompt():

        async def at_the_terminal(prompt: str) -> str:
            _show(prompt, prompt_file)
            how = "Give that to a new chat. Paste its reply here, then a line with only a dot."
            remark(f"{model.note}\n{how}".strip())
            return _typed()

        model.exchange = at_the_terminal
        return
    meta = click.get_current_context().meta
    route = meta[_ROUTE] = meta.get(_ROUTE) or _FileRoute(prompt_file, reply_file)
    model.exchange, model.has_reply = route.exchange, route.has_reply


def hand_over(ready: PromptReady, prompt_file: Path | None) -> NoReturn:
    """End this run with the next prompt. If a reply could not be used, that is a failure."""
    context = click.get_current_context()
    if route := context.meta.get(_ROUTE):
        route.pause()
    if context.params.get("as_json"):
        waiting = {"reply": "", "status": "awaiting-reply", "citations": [], "flags": []}
        say_json(waiting | {"prompt": ready.prompt, "note": ready.note})
        if prompt_file:
            _show(ready.prompt, prompt_file)
    elif prompt_file:
        _show(ready.prompt, prompt_file)
    else:
        say(ready.prompt, end="")
    remark(f"{ready.note}\n{ready.next_step}".strip())
    context.exit(ServiceError.exit_code if ready.is_repeat else 0)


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
