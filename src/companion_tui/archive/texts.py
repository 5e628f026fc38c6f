"""The text of documents, cut from their sources when first asked for."""

from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from companion_tui.archive import downloads
from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.files import read_bytes
from companion_tui.base.home import bundled_dir
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import clean, digest

_FIND_AGAIN = "Put it back, or look for it with `companion catalog PERSONA --find FOLDER`."


def kept_spans(document: Document) -> list[tuple[int, int]]:
    """The stretches of the source that make up the document."""
    spans, position = [], document.start
    for start, end in sorted(document.cuts):
        spans.append((position, max(position, min(start, document.end))))
        position = max(position, end)
    return [*spans, (position, max(position, document.end))]


def kept_text(document: Document, source_text: str) -> str:
    return "".join(source_text[start:end] for start, end in kept_spans(document))


def source_offset(document: Document, offset: int) -> int:
    """Where in the source an offset in the document's text falls."""
    for start, end in kept_spans(document):
        if offset < end - start:
            return start + offset
        offset -= end - start
    return document.end


def decode_source(content: bytes, encoding: str) -> str:
    """The text that a catalog's offsets count in."""
    return clean(content.decode(encoding).removeprefix("\ufeff"))


def ships_with_us(url: str) -> bool:
    """Whether one of our own personas pins this address."""
    line = f'url = "{url}"'
    catalogs = bundled_dir().glob("*/catalog.toml")
    return any(line in path.read_text("utf-8").splitlines() for path in catalogs)


class TextStore:
    def __init__(self, catalog: Catalog, locate: Callable[[str], Path]) -> None:
        self.sources = {source.id: source for source in catalog.sources}
        self._locate = locate
        self._texts: dict[str, str] = {}

    def original(self, source: Source) -> Path:
        return self._locate(source.file) if source.file else downloads.stored_path(source.sha256)

    def missing(self) -> list[Source]:
        """The pinned sources that have yet to be downloaded."""
        return [s for s in self.sources.values() if s.url and not self.original(s).exists()]

    def fetch(self, progress: Progress = no_progress) -> None:
        for source in self.missing():
            trusted = ships_with_us(source.url)
            downloads.fetch(source.url, source.sha256, source.name, progress, trusted=trusted)

    def fetch_nearby(self) -> None:
        """Take what is in the mirror or was put there by hand, and never use the network."""
        for source in self.missing():
            with suppress(CompanionError):
                downloads.fetch(source.url, source.sha256, source.name, trusted=False)

    def originals(self, source: Source) -> list[Path]:
        """The source's own file, then any pictures of its pages and further transcripts."""
        return [self.original(source), *(self._locate(a.file) for a in source.attachments)]

    def source_text(self, source_id: str) -> str:
        if source_id not in self._texts:
            self._texts[source_id] = self._read(self.sources[source_id])
        return self._texts[source_id]

    def text(self, document: Document) -> str:
        return kept_text(document, self.source_text(document.source))

    def page(self, document: Document, offset: int) -> int | None:
        """The page of the original on which an offset in the document's text falls."""
        source = self.sources[document.source]
        for start, end in kept_spans(document):
            if offset < end - start:
                page = bisect_right(source.pages, start + offset)
                is_printed = 0 < page <= len(source.page_numbers)
                return (source.page_numbers[page - 1] if is_printed else page) or None
            offset -= end - start
        return None

    def _read(self, source: Source) -> str:
        path = self._locate(source.text_file) if source.text_file else self.original(source)
        if (source.file or source.text_file) and not path.exists():
            raise InputError(f"{path} is missing.", _FIND_AGAIN)
        content = read_bytes(path)
        # Offsets into a changed file could put a later letter under an earlier date.
        expected = source.text_sha256 if source.text_file else source.sha256
        if (expected or not source.text_file) and digest(content) != expected:
            raise InputError(
                f"{path} has changed since it was catalogued.",
                "Restore the original, or add the changed file as a new source.",
            )
        encoding = "utf-8" if source.text_file else source.encoding or "utf-8"
        try:
            return decode_source(content, encoding)
        except (LookupError, ValueError) as error:
            raise InputError(
                f"{path} cannot be read as {encoding}.", "Restore it, or add its original again."
            ) from error
