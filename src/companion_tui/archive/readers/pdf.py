"""PDF: the text layer through PDFium, scanned pages through OCR, and pypdf as the fallback."""

import ctypes
import io
import logging
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from statistics import median_low, mode
from typing import TYPE_CHECKING, Any

import pypdfium2
import pypdfium2.raw as pdfium

from companion_tui.archive import limits
from companion_tui.archive.readers import scans
from companion_tui.archive.readers.extract import Extract, Page, PasswordNeeded, ReadOptions
from companion_tui.archive.readers.pages import assemble

if TYPE_CHECKING:
    from PIL.Image import Image

_PDFIUM = threading.RLock()  # the library is not thread-safe
_FEW_CHARACTERS = 60  # a scanner's stamp or a page number, but not the page's own text
_RENDERED_SIDE = 2400
_LINE_END_HYPHEN = re.compile(r"[\ufffe\x02](?:\r?\n)?")


def read(content: bytes, options: ReadOptions) -> Extract:
    try:
        with _opened(content, options.password) as document:
            pages = []
            for index in range(total := len(document)):
                options.progress("", index, total)
                with closing(document[index]) as page:
                    pages.append(_read_page(page, options))
    except pypdfium2.PdfiumError:
        pages = _read_with_pypdf(content, options.password)
    return assemble(pages, options)


def page_count(content: bytes) -> int:
    with _opened(content, "") as document:
        return len(document)


def page_picture(content: bytes, index: int, password: str = "") -> "Image":
    """A page, counted from 0, as a picture."""
    with _opened(content, password) as document, closing(document[index]) as page:
        return _rendered(page)


@contextmanager
def _opened(content: bytes, password: str) -> Iterator[Any]:
    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(content)
        except pypdfium2.PdfiumError:
            document = pypdfium2.PdfDocument(content, password=password)
        with closing(document):
            limits.check(len(document), limits.PDF_PAGES, "pages")
            yield document


def _rendered(page: Any) -> "Image":
    picture: Image = page.render(scale=_RENDERED_SIDE / max(*page.get_size(), 1)).to_pil()
    return picture.convert("RGB")


@contextmanager
def _upright_layer(page: Any) -> Iterator[tuple[Any, int]]:
    """PDFium orders words as they lie on the page as shown, so a sideways page is turned first."""
    with closing(page.get_textpage()) as layer:
        total, shown = layer.count_chars(), page.get_rotation()
        angles = (pdfium.FPDFText_GetCharAngle(layer, total * n // 8) for n in range(8))
        turns = mode(round(angle / (math.pi / 2)) % 4 for angle in angles) if total else 0
        if not total or -turns % 4 * 90 == shown:
            yield layer, turns
            return
    page.set_rotation(-turns % 4 * 90)
    with closing(page.get_textpage()) as layer:
        page.set_rotation(shown)
        yield layer, turns


def _read_page(page: Any, options: ReadOptions) -> Page:
    with _upright_layer(page) as (layer, turns):
        text = _paragraphs(layer, layer.get_text_range(errors="replace"), turns)
        sample = pdfium.FPDFText_GetTextObject(layer, layer.count_chars() // 2)
        inking = pdfium.FPDFTextObj_GetTextRenderMode(sample)
    if len(text) < _FEW_CHARACTERS and _is_picture(page, has_text=bool(text)):
        scanned = scans.read_scan(lambda: _rendered(page), options)
        return Page(text, unread=True) if scanned.unread else scanned
    # Invisible text is another program's reading of the picture under it.
    return Page(text, machine_read=inking == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _is_picture(page: Any, has_text: bool) -> bool:
    if not has_text:
        return any(item.type != pdfium.FPDF_PAGEOBJ_TEXT for item in page.get_objects())
    boxes = (item.get_bounds() for item in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > math.prod(page.get_size()) / 3)


def _paragraphs(layer: Any, text: str, turns: int) -> str:
    """PDFium's bare lines as paragraphs, each begun by a wider gap or an indent."""
    lines: list[tuple[str, float, float]] = []
    x, y, position = ctypes.c_double(), ctypes.c_double(), 0
    for line in text.split("\r\n"):
        if words := line.strip():
            index = pdfium.FPDFText_GetCharIndexFromTextIndex(layer, position + line.find(words[0]))
            pdfium.FPDFText_GetCharOrigin(layer, index, x, y)
            point = complex(x.value, y.value) * 1j**turns
            lines.append((words, point.real, point.imag))
        position += len(line) + 2
    if not lines:
        return ""
    # A word broken at a line's end makes PDFium give the two lines as one.
    drops = [
        (above[2] - below[2]) / (1 + len(_LINE_END_HYPHEN.findall(above[0])))
        for above, below in pairwise(lines)
    ]
    steps = sorted(drop for drop in drops if drop > 4) or [12.0]
    leading = median_low(steps[: len(steps) // 2 + 1])
    pieces = [lines[0][0]]
    for (above, below), drop in zip(pairwise(lines), drops, strict=True):
        is_indented = drop > 0 and below[1] - above[1] > 0.7 * leading
        pieces += ["\n\n" if drop > 1.35 * leading or is_indented else "\n", below[0]]
    return _LINE_END_HYPHEN.sub("\xad", "".join(pieces))


def _read_with_pypdf(content: bytes, password: str) -> list[Page]:
    """pypdf opens some files that PDFium refuses, and tells a locked file from a broken one."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    reader = pypdf.PdfReader(io.BytesIO(content))
    if reader.is_encrypted and not (reader.decrypt("") or reader.decrypt(password)):
        raise PasswordNeeded(
            "That password does not open it." if password else "It needs a password.",
            "Give its password with --password.",
        )
    limits.check(len(reader.pages), limits.PDF_PAGES, "pages")
    texts = (page.extract_text().strip() for page in reader.pages)
    return [Page(text, unread=not text) for text in texts]
