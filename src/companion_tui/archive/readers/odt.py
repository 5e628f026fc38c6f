"""OpenDocument text, as LibreOffice writes it."""

from xml.etree.ElementTree import Element

from companion_tui.archive.readers.extract import Extract, ReadOptions
from companion_tui.archive.readers.flow import Flow
from companion_tui.archive.readers.zipped import Archive
from companion_tui.base.errors import InputError

_UNSEEN = {"tracked-changes", "note-citation", "title", "desc", "binary-data", "hidden-text"}


def read(content: bytes, options: ReadOptions) -> Extract:
    archive = Archive(content)
    manifest = "META-INF/manifest.xml"
    if manifest in archive.names and b"encryption-data" in archive.markup(manifest):
        raise InputError("It is protected by a password.", "Save a copy without the password.")
    flow = Flow()
    for body in archive.xml("content.xml").iterfind("body"):
        _walk(body, flow)
    return flow.extract()


def _walk(element: Element, flow: Flow) -> None:
    if element.tag in _UNSEEN or element.get("display") == "none":
        return
    if element.tag in ("note", "annotation"):
        with flow.note():
            _children(element, flow)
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
