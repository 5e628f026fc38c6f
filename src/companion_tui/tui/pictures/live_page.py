"""A page in the browser that follows the document in view. It is served to this computer alone."""

import json
import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

from companion_tui.archive.pictures import PagePicture
from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.pages import render_page
from companion_tui.base.text import digest, for_display

_LONGEST_SIDE, _LONGEST_TEXT = 2600, 100_000
_SECONDS_TO_MISS = 3
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


@dataclass(frozen=True)
class Shown:
    title: str = ""
    text: str = ""
    pictures: Sequence[PagePicture] = ()
    page: int = 0
    words: str = ""  # in place of a picture


@lru_cache(maxsize=8)
def _jpeg(picture: PagePicture) -> bytes:
    return picture.jpeg(_LONGEST_SIDE)


def _name(picture: PagePicture) -> str:
    return f"{digest(repr(picture))[:16]}.jpg"


class _Handler(BaseHTTPRequestHandler):
    server: "LivePage"
    timeout = 10

    def do_GET(self) -> None:
        secret, _, name = self.path[1:].partition("/")
        # Another site's name, pointed at this address, must not reach it.
        is_ours = self.headers.get("Host") == f"127.0.0.1:{self.server.server_address[1]}"
        is_ours &= secrets.compare_digest(secret.encode(), self.server.secret.encode())
        try:
            found = self.server.content(name) if is_ours else None
            status, (kind, body) = 200 if found else 404, found or ("text/plain", b"Not found.")
        except CompanionError as error:
            status, kind, body = 422, "text/plain; charset=utf-8", str(error).encode()
        with suppress(OSError):  # the browser has moved on
            self.send_response(status)
            for header in {**_HEADERS, "Content-Type": kind, "Content-Length": len(body)}.items():
                self.send_header(header[0], str(header[1]))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is the app's."""


class LivePage(ThreadingHTTPServer):
    """It serves only what is `shown` at the time, under a path that cannot be guessed."""

    def __init__(self) -> None:
        try:
            super().__init__(("127.0.0.1", 0), _Handler)
        except OSError as error:
            raise InputError(
                f"The page cannot be served ({error.strerror}).", "Open the original instead."
            ) from error
        self.secret, self.shown = secrets.token_urlsafe(24), Shown()
        self.url = f"http://127.0.0.1:{self.server_address[1]}/{self.secret}/"
        self._last_asked = -float("inf")
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # the HTTP server's own would look up this computer's name

    def handle_error(self, request: object, client_address: object) -> None:
        """A dropped connection is not worth a traceback across the app."""

    @property
    def is_watched(self) -> bool:
        return time.monotonic() - self._last_asked < _SECONDS_TO_MISS

    def content(self, name: str) -> tuple[str, bytes] | None:
        shown = self.shown
        if not name:
            page = render_page(__package__, "live.html", nonce=secrets.token_hex(16))
            return "text/html; charset=utf-8", page.encode()
        if name == "state":
            self._last_asked = time.monotonic()
            state = {
                "title": for_display(shown.title),
                "text": for_display(shown.text[:_LONGEST_TEXT]),
                "pictures": [_name(picture) for picture in shown.pictures],
                "page": shown.page,
                "words": shown.words,
            }
            return "application/json", json.dumps(state).encode()
        picture = next((each for each in shown.pictures if _name(each) == name), None)
        return ("image/jpeg", _jpeg(picture)) if picture else None

    def close(self) -> None:
        self.shown = Shown()
        self.shutdown()
        self.server_close()
