"""OpenDocument text, as LibreOffice writes it."""

from xml.etree.ElementTree import Element

from companion_tui.archive.readers.extract import BOX_QUERY, Extract, ReadOptions
from companion_tui.archive.readers.flow import Flow
from companion_tui.archive.readers.pages import is_page_number
from companion_tui.archive.readers.xml import text_of
from companion_tui.archive.readers.zipped import Archive
from companion_tui.base.errors import InputError
from companion_tui.base.text import count

_UNSEEN = {"tracked-changes", "note-citation", "title", "desc", "binary-data", "hidden-text"}


def read(content: bytes, options: ReadOptions) -> Extract:
    archive = Archive(content)
    manifest = "META-INF/manifest.xml"
    if manifest in archive.names and b"encryption-data" in archive.markup(manifest):
        raise InputError("It is protected by a password.", "Save a copy without the password.")
    flow, root = Flow(), archive.xml("content.xml")
    for body in root.iterfind("body"):
        _walk(body, flow)
    extract = flow.extract()
    extract.queries = [BOX_QUERY] * any(map(text_of, root.iter("text-box")))
    if comments := sum(1 for _ in root.iter("annotation")):
        extract.remarks.append(f"Cut from the text: {count(comments, 'comment')}.")
    margins = archive.optional("styles.xml").iterfind(".//master-page/*//p")
    lines = dict.fromkeys(map(text_of, margins))
    extract.leave_unread("page margin", [f"“{x}”" for x in lines if not is_page_number(x)])
    return extract


def _walk(element: Element, flow: Flow) -> None:
    if element.tag in _UNSEEN or element.get("display") == "none":
        return
    if element.tag in ("note", "annotation"):
        with flow.note():
            _children(element, flow)
    elif element.tag in ("image", "object", "object-ole"):
        flow.unread["picture" if element.tag == "image" else "embedded file"] += 1
    elif element.tag in ("p", "h"):
        flow.gap("\n\n")
        _children(element, flow)
        flow.gap("\n\n")
    elif element.tag in ("s", "tab"):
        flow.gap(" " if element.tag == "s" else "\t")
    elif element.tag == "line-break":
        flow.line_break()
    elif element.tag == "soft-page-break":
        flow.page()
    else:
        _children(element, flow)


def _children(element: Element, flow: Flow) -> None:
    flow.words(element.text)
    for child in element:
        _walk(child, flow)
        flow.words(child.tail)
