"""The pictures of a document's pages: photographs, scans, and the pages of a PDF."""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from companion_tui.archive.catalog import Document, Source
from companion_tui.archive.readers import formats
from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.files import read_bytes

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")


def _reader_name(file: str) -> str:
    name = formats.READERS.get(formats.suffix_of(file), "")
    return name if name in ("picture", "pdf") else ""


def has_pictures(source: Source) -> bool:
    """By the files' names alone, so it costs nothing."""
    return any(map(_reader_name, [source.name, *(each.file for each in source.originals)]))


def _with_reader(path: Path, name: str, work: Callable[[Any, bytes], T]) -> T:
    reader = import_module(f"companion_tui.archive.readers.{name}")
    try:
        return work(reader, read_bytes(path))
    except CompanionError:
        raise
    except Exception as error:  # each library has its own ways to fail on a broken file
        raise InputError(
            f"{path.name} is damaged or locked, so its pictures cannot be read.",
            "Try the original in this computer's own viewer.",
        ) from error


@dataclass(frozen=True)
class PagePicture:
    path: Path
    reader: str
    index: int  # within its file
    number: int  # among all of its source's pictures, from 0

    def load(self) -> "Image":
        """Upright, in RGB, and without the file's metadata, which may say where it was taken."""
        image: Image = _with_reader(
            self.path, self.reader, lambda reader, content: reader.page_picture(content, self.index)
        )
        image.info = {}
        return image

    def jpeg(self, longest_side: int) -> bytes:
        image, content = self.load(), io.BytesIO()
        image.thumbnail((longest_side, longest_side))
        image.save(content, "JPEG", quality=85)
        return content.getvalue()


def source_pictures(source: Source, originals: Iterable[Path]) -> list[PagePicture]:
    pictures: list[PagePicture] = []
    for place, path in enumerate(originals):
        # A pinned download is stored under its hash, with no suffix.
        if name := _reader_name(path.name if place or source.file else source.name):
            total = _with_reader(path, name, lambda reader, content: reader.page_count(content))
            first = len(pictures)
            pictures += [PagePicture(path, name, index, first + index) for index in range(total)]
    return pictures


def page_at(source: Source, offset: int) -> int:
    """The page, from 0, on which an offset in the source's text falls."""
    return max(0, bisect_right(source.pages, offset) - 1)


def pictures_of(
    document: Document, source: Source, pictures: Sequence[PagePicture]
) -> list[PagePicture]:
    """Those on which it may appear: all of the source's, where its text is not paged to match."""
    if len(source.pages) != len(pictures) or document.end <= document.start:
        return list(pictures)
    return list(pictures[page_at(source, document.start) : page_at(source, document.end - 1) + 1])
