"""PDF: the text layer through PDFium, scanned pages through OCR, and pypdf as the fallback."""

import ctypes
import io
import logging
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import pairwise
from statistics import median_low, mode
from typing import TYPE_CHECKING, Any

import pypdfium2
import pypdfium2.raw as pdfium

from companion_tui.archive import limits
from companion_tui.archive.readers import scans
from companion_tui.archive.readers.extract import Extract, Page, PasswordNeeded, ReadOptions
from companion_tui.archive.readers.garbage import is_garbage
from companion_tui.archive.readers.metadata import PROPERTIES, from_properties
from companion_tui.archive.readers.pages import assemble

if TYPE_CHECKING:
    from PIL.Image import Image

_PDFIUM = threading.RLock()  # the library is not thread-safe
_FEW_CHARACTERS = 60  # a scanner's stamp or a page number, but not the page's own text
_SCAN, _ORNAMENT = 1 / 3, 1 / 50  # shares of the page that pictures cover
_STAMP_LINES, _LONGEST_NOTICE = 3, 1200
_NOTICE = re.compile(
    r"(?i)©|copyright|reproduc|permission|archiv|record office|librar|museum|digiti[sz]|scann"
    r"|download|rights|private study|https?:|www\.|bibliot|collection"
)
_ANNOTATIONS = {
    pdfium.FPDF_ANNOT_FREETEXT: "text boxes",
    pdfium.FPDF_ANNOT_STAMP: "stamps",
    pdfium.FPDF_ANNOT_INK: "handwritten marks",
    pdfium.FPDF_ANNOT_WIDGET: "form fields",
    pdfium.FPDF_ANNOT_FILEATTACHMENT: "attachments",
}
_RENDERED_SIDE = 2400
_LINE_END_HYPHEN = re.compile(r"[\ufffe\x02](?:\r?\n)?")


def read(content: bytes, options: ReadOptions) -> Extract:
    properties: dict[str, str] = {}
    try:
        with _opened(content, options.password) as document:
            pages, attachments = [], document.count_attachments()
            with suppress(UnicodeError):
                properties = {key: document.get_metadata_value(key) for key in PROPERTIES}
            for index in range(total := len(document)):
                options.progress("", index, total)
                with closing(document[index]) as page:
                    pages.append(_read_page(page, options))
    except pypdfium2.PdfiumError:
        pages, attachments = _read_with_pypdf(content, options.password), 0
    extract = assemble(pages, options)
    extract.citation = from_properties(properties, extract.text)
    extract.count_unread("attachment", attachments)
    return extract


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


def _rendered(page: Any, annotations: bool = True) -> "Image":
    scale = _RENDERED_SIDE / max(*page.get_size(), 1)
    picture: Image = page.render(scale=scale, draw_annots=annotations).to_pil()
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
    text, is_invisible = _text_layer(page)
    pictured, notes = _pictured_share(page), _annotations(page)
    stamp = ""
    if pictured > _SCAN and text:
        stamp, text, is_invisible = _without_stamp(page, text, is_invisible)
    is_scrambled = is_garbage(text)
    if is_scrambled or (
        len(text) < _FEW_CHARACTERS and (pictured > _SCAN or _is_drawn(page, text))
    ):
        scanned = scans.read_scan(lambda: _rendered(page, annotations=False), options)
        if scanned.unread and not is_scrambled:
            scanned = Page(text, unread=True)
        return replace(scanned, apart=stamp, is_scrambled=is_scrambled, passed_over=notes)
    # Invisible text is another program's reading of the picture under it.
    pictures = ("pictures",) * (pictured > _ORNAMENT and not is_invisible)
    return Page(text, machine_read=is_invisible, apart=stamp, passed_over=pictures + notes)


def _text_layer(page: Any) -> tuple[str, bool]:
    """The page's text, and whether it is invisible."""
    with _upright_layer(page) as (layer, turns):
        text = _paragraphs(layer, layer.get_text_range(errors="replace"), turns)
        return text, _is_invisible(pdfium.FPDFText_GetTextObject(layer, layer.count_chars() // 2))


def _is_invisible(text_object: Any) -> bool:
    inking = pdfium.FPDFTextObj_GetTextRenderMode(text_object)
    return bool(inking == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _without_stamp(page: Any, text: str, is_invisible: bool) -> tuple[str, str, bool]:
    """An archive's notice on a scan, and the text layer without it. It is hidden from OCR too."""
    printed = [o for o in page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT]) if not _is_invisible(o.raw)]
    if not printed:
        return "", text, is_invisible
    for item in printed:
        pdfium.FPDFPageObj_SetIsActive(item.raw, False)
    beneath, _ = _text_layer(page)
    kept = set(beneath.split("\n"))
    lines = [line for line in text.split("\n") if line and line not in kept]
    stamp = "\n".join(lines)
    is_notice = len(stamp) < _LONGEST_NOTICE and len(_NOTICE.findall(stamp)) >= 2
    if is_notice or (len(lines) <= _STAMP_LINES and len(stamp) < _LONGEST_NOTICE / 4):
        return stamp, beneath, bool(beneath)
    for item in printed:  # a letter on printed paper, or a transcript under its picture
        pdfium.FPDFPageObj_SetIsActive(item.raw, True)
    return "", text, is_invisible


def _is_drawn(page: Any, text: str) -> bool:
    return not text and any(item.type != pdfium.FPDF_PAGEOBJ_TEXT for item in page.get_objects())


def _pictured_share(page: Any) -> float:
    area = 0.0
    for item in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
        box, frame = item.get_bounds(), item.container
        while frame is not None:  # a stamping program wraps the scan in a form, with its own scale
            box, frame = frame.get_matrix().on_rect(*box), frame.container
        area += (box[2] - box[0]) * (box[3] - box[1])
    return area / max(float(math.prod(page.get_size())), 1)


def _annotations(page: Any) -> tuple[str, ...]:
    """The kinds of thing that were added on top of the page, and may hold words."""
    kinds = []
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
        has_words = pdfium.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0) > 2
        pdfium.FPDFPage_CloseAnnot(annotation)
        if subtype in _ANNOTATIONS or (has_words and subtype != pdfium.FPDF_ANNOT_LINK):
            kinds.append(_ANNOTATIONS.get(subtype, "comments"))
    return tuple(dict.fromkeys(kinds))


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
    return [
        Page(unread=True, is_scrambled=True) if is_garbage(text) else Page(text, unread=not text)
        for text in texts
    ]
