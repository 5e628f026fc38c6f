"""A loopback server that speaks both wire formats, and says what it is told to.

    def test_it(serve):                      # the fixture stops the server afterwards
        server = serve("Good day.", Fail(429), Say("Half a", end=None))
        model = connect(server.choice("anthropic"))       # or run("ask", ..., *server.options())
        server.requests[0].body

Each reply is text, a `Say`, a `Fail`, a `Raw`, or a function from the request's body to one.
The last repeats. `serve(..., hosted=True)` stands in for Anthropic and OpenAI themselves: it is
remote, needs consent, and is reached without a base URL.
"""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from companion_tui.providers.choice import ModelChoice
from companion_tui.providers.served.endpoint import USUAL_ADDRESSES
from tests.support import wire_formats

KEYS = {"anthropic": "sk-ant-test-0123456789abcdef", "openai": "sk-test-fedcba9876543210"}


@dataclass
class Say:
    text: str | list[str] = ""  # a list is sent chunk by chunk
    end: str | None = "stop"  # or "length" or "refusal"; None closes with no end marker
    then: str = ""  # in place of the end: "hang", "drop", "garble" or "overloaded"
    prompt_tokens: int | None = None  # by default, about what was sent
    cached_tokens: int = 0
    written_tokens: int = 0  # to Anthropic's cache
    reasoning: str = ""  # in the format's own field for it
    pause: float = 0  # seconds between chunks
    citations: list[tuple[int, str]] = field(default_factory=list)  # document index, cited text

    @property
    def chunks(self):
        return [self.text] if isinstance(self.text, str) else self.text


@dataclass
class Fail:
    status: int
    message: str = "Something went wrong."
    kind: str = "api_error"
    headers: dict = field(default_factory=lambda: {"retry-after": "0"})
    whole: object = None  # a body in the service's own shape

    @property
    def body(self):
        return self.whole or {
            "type": "error",
            "error": {"type": self.kind, "message": self.message},
        }


@dataclass
class Raw:
    content: str
    content_type: str = "text/event-stream"


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    content: bytes
    query: str = ""

    @property
    def body(self):
        return json.loads(self.content)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def respond(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        path, _, query = self.path.partition("?")
        request = Received(self.command, path, headers, content, query)
        server = self.server.scripted
        server.traffic.append(request)
        self.close_connection = True
        if request.path in ("/v1/messages", "/v1/chat/completions"):
            reply = server.next_reply(request.body)
        else:
            reply = server.page(request)
        if isinstance(reply, Say):
            self.stream(reply, request)
        elif isinstance(reply, Fail):
            self.send(reply.status, json.dumps(reply.body), "application/json", reply.headers)
        elif isinstance(reply, Raw):
            self.send(200, reply.content, reply.content_type)
        else:
            self.send(200, json.dumps(reply), "application/json")

    do_GET = do_POST = do_DELETE = respond

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in {"connection": "close", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def send(self, status, text, content_type, headers=()):
        length = len(text.encode())
        self.begin(
            status, {"content-type": content_type, "content-length": length, **dict(headers)}
        )
        self.wfile.write(text.encode())

    def stream(self, reply, request):
        self.begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for event in wire_formats.events(reply, request.body, request.path):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event.encode()), event.encode()))
            time.sleep(reply.pause)
        if reply.then == "hang":
            self.rfile.read(1)  # until the client goes away
            self.server.scripted.hung_up.set()
        elif reply.then != "drop":
            self.wfile.write(b"0\r\n\r\n")


class ScriptedServer:
    def __init__(self, *replies, pages=None, hosted=False):
        self.replies = list(replies) or ["I have not written of it."]
        self.pages = dict(pages or {})  # path to JSON, or to a function of the request
        self.hosted = hosted
        self.traffic = []  # everything received
        self.hung_up = threading.Event()
        self.batches = wire_formats.Batches(self)
        self._answered = 0
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.scripted = self
        self._http.handle_error = lambda *_: None  # clients hang up on purpose
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def requests(self):
        """The requests for a reply, in order."""
        return [r for r in self.traffic if r.path in ("/v1/messages", "/v1/chat/completions")]

    def next_reply(self, body):
        with self._lock:
            reply = self.replies[min(self._answered, len(self.replies) - 1)]
            self._answered += 1
        reply = reply(body) if callable(reply) else reply
        return Say(reply) if isinstance(reply, str) else reply

    def page(self, request):
        page = self.pages.get(request.path) or self.batches.answer(request)
        if isinstance(page, str):
            return Raw(page, "application/jsonl")
        return (
            page(request) if callable(page) else page or Fail(404, "Not found", "not_found_error")
        )

    def choice(self, kind="openai", **fields):
        return ModelChoice(f"{kind}:scripted", "" if self.hosted else self.url, **fields)

    def options(self, kind="openai"):
        return ["--model", f"{kind}:scripted", *([] if self.hosted else ["--base-url", self.url])]

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


@pytest.fixture
def serve(monkeypatch):
    servers = []

    def start(*replies, **options):
        servers.append(server := ScriptedServer(*replies, **options))
        for kind, key in KEYS.items() if server.hosted else ():
            monkeypatch.setitem(USUAL_ADDRESSES, kind, server.url)
            monkeypatch.setenv(f"{kind.upper()}_API_KEY", key)
        return server

    yield start
    for server in servers:
        server.close()
