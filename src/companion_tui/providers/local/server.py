"""Starting and stopping the child process that runs llama.cpp."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from companion_tui.base.errors import ServiceError
from companion_tui.base.text import one_line
from companion_tui.providers import keys
from companion_tui.providers.served.endpoint import timeout_or

_START_TIMEOUT = 300.0  # seconds; a large model on a slow disk takes minutes


class EmbeddedServer:
    def __init__(self, path: Path, context_tokens: int, chat_template: str = "") -> None:
        self.key = keys.guard(secrets.token_hex(24))
        self._path = path
        self._address = ""
        self._reading = threading.Lock()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed in stop()
        withheld = keys.in_environment()
        self.process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={name: value for name, value in os.environ.items() if name not in withheld},
            start_new_session=True,  # Ctrl+C is meant for the reply, not for the server
        )
        settings = {
            "path": str(path),
            "context_tokens": context_tokens,
            "chat_template": chat_template,
            "key": self.key,
        }
        assert self.process.stdin
        with suppress(OSError):  # `address` explains a child that has died
            self.process.stdin.write(json.dumps(settings).encode() + b"\n")
            self.process.stdin.flush()

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def address(self) -> str:
        """Blocks until the model has loaded. Raises `ServiceError` if it fails or is too slow."""
        with self._reading:
            self._address = self._address or self._read_address(timeout_or(_START_TIMEOUT))
            if not self._address:
                self._log.seek(0)
                lines = self._log.read().decode("utf-8", "replace").splitlines()
                errors = [line.partition("error loading model: ")[2] for line in lines]
                reason = one_line(next(filter(None, [*errors, *lines[-1:]]), "it stopped"), 200)
                raise ServiceError(
                    f"{self._path.name} could not be loaded: {reason}.",
                    "Check that the file is whole, and that there is enough free memory.",
                )
            return self._address

    def _read_address(self, timeout: float) -> str:
        assert self.process.stdout
        timed_out = threading.Event()

        def give_up() -> None:
            timed_out.set()
            self.process.kill()  # which ends the read

        timer = threading.Timer(timeout, give_up)
        timer.daemon = True
        timer.start()
        try:
            address = self.process.stdout.readline().decode().strip()
        finally:
            timer.cancel()
        if timed_out.is_set():
            self.process.wait()
            raise ServiceError(
                f"{self._path.name} had not loaded after {timeout:g} seconds, and was stopped.",
                "Close other programs and ask again, or allow more seconds with COMPANION_TIMEOUT.",
            )
        return address

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        with self._reading:
            for pipe in (self.process.stdin, self.process.stdout, self._log):
                with suppress(OSError):
                    assert pipe
                    pipe.close()
