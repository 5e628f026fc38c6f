import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from companion_tui.archive.catalog import Catalog, Source
from companion_tui.archive.downloads import fetch, stored_path
from companion_tui.archive.texts import TextStore, ships_with_us
from companion_tui.base.errors import ServiceError
from companion_tui.base.text import digest
from companion_tui.persona.registry import open_persona

BOOK = b"Four score and seven years ago " * 100
SHA = digest(BOOK)


@pytest.fixture
def server():
    """Hangs up halfway through its first answer."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            asked.append(start)
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(BOOK) - start))
            self.end_headers()
            self.wfile.write(BOOK[start:] if len(asked) > 1 else BOOK[:1000])

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}/book.txt", asked
        http.shutdown()


def test_a_broken_download_resumes_and_shows_progress(server):
    url, asked = server
    steps = []
    assert fetch(url, SHA, "book.txt", lambda *step: steps.append(step)).read_bytes() == BOOK
    assert asked == [0, 1000]
    assert steps[-1] == ("Downloading book.txt", len(BOOK), len(BOOK))


def test_the_wrong_file_is_never_kept(server):
    with pytest.raises(ServiceError, match="pinned hash"):
        fetch(server[0], digest("another"), "book.txt")
    assert not stored_path(digest("another")).exists()


def test_offline_the_message_says_where_to_put_the_file_and_that_works(server, monkeypatch):
    url, asked = server
    monkeypatch.setattr("companion_tui.archive.downloads.is_loopback", lambda url: False)
    with pytest.raises(ServiceError, match="COMPANION_OFFLINE") as failure:
        fetch(url, SHA, "book.txt")
    folder = stored_path(SHA).parent
    assert url in str(failure.value) and str(folder) in str(failure.value)
    (folder / "2653 (1).txt").write_bytes(BOOK)
    assert fetch(url, SHA, "book.txt").read_bytes() == BOOK
    assert not asked


def test_a_strangers_address_is_not_contacted_but_the_mirror_serves(server, tmp_path, monkeypatch):
    url, asked = server
    source = Source(id="book", name="book.txt", sha256=SHA, url=url)
    texts = TextStore(Catalog(sources=[source]), tmp_path.joinpath)
    with pytest.raises(ServiceError, match="by hand"):
        texts.fetch()
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/any-name").write_bytes(BOOK)
    monkeypatch.setenv("COMPANION_MIRROR", str(tmp_path))
    texts.fetch()
    assert (texts.source_text("book"), asked) == (BOOK.decode(), [])


def test_lincolns_key_documents_hold_no_later_headings_or_notes(shared):
    lincoln = open_persona("lincoln")
    assert all(ships_with_us(source.url) for source in lincoln.catalog.sources)
    lincoln.texts.fetch()
    documents = [d for d in lincoln.catalog.documents if d.role != "biography"]
    everything = " ".join(f"{d.id} {d.title} {lincoln.text(d)}" for d in documents).lower()
    assert len(documents) == 38
    for later in ("last public", "first inaugural", "preliminary emanc", "gutenberg", "beatified"):
        assert later not in everything
    assert not lincoln.document("1848-09-12-worcester-report").is_own_words
