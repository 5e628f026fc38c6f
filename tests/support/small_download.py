"""A tiny stand-in for the evidence models' files, served on loopback."""

import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from companion_tui.base.text import digest
from companion_tui.search.models.pinned import DOWNLOADS, PinnedFile, PinnedModel

FILES = {"model.onnx": b"weights " * 375_000, "tokenizer.json": b"words"}


@contextmanager
def small_download(monkeypatch):
    """`asked` lists each file and first byte. While `flowing` is clear, an answer stops halfway."""
    hub = SimpleNamespace(asked=[], flowing=threading.Event())
    hub.flowing.set()

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            hub.asked.append((self.path[1:], start))
            rest = FILES[self.path[1:]][start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(rest)))
            self.end_headers()
            self.wfile.write(rest[:1_500_000])
            if rest[1_500_000:]:
                hub.flowing.wait(60)
                self.wfile.write(rest[1_500_000:])

    files = (PinnedFile(name, len(content), digest(content)) for name, content in FILES.items())
    hub.model = PinnedModel("publisher/small", "0", *files)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        http.handle_error = lambda *_: None  # a stopped download hangs up
        address = f"http://127.0.0.1:{http.server_port}/"
        monkeypatch.setattr(PinnedModel, "url", lambda _, file: address + file.path)
        wanted = replace(DOWNLOADS["evidence"], models=(hub.model,))
        monkeypatch.setitem(DOWNLOADS, "evidence", wanted)
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.flowing.set()
            http.shutdown()
