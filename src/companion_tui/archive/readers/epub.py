"""Ebooks, in reading order. An ebook's own date is that of its release, so it dates no letter."""

import posixpath
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from companion_tui.archive.readers.extract import Extract, ReadOptions
from companion_tui.archive.readers.flow import Flow
from companion_tui.archive.readers.html import decode_page, lay_out
from companion_tui.archive.readers.metadata import from_epub
from companion_tui.archive.readers.zipped import Archive
from companion_tui.base.errors import InputError


def read(content: bytes, options: ReadOptions) -> Extract:
    archive = Archive(content)
    flow = Flow()
    locked = _encrypted(archive)
    roots = archive.xml("META-INF/container.xml").iter("rootfile")
    path = next((root.get("full-path", "") for root in roots), "content.opf")
    package = archive.xml(path)
    for name in _chapters(package, path):
        if name in locked:
            raise InputError("It is locked against copying (DRM).", "Find an unlocked edition.")
        lay_out(decode_page(archive.markup(name)).text, flow)
    extract = flow.extract()
    extract.citation = from_epub(package)
    return extract


def _chapters(package: Element, path: str) -> list[str]:
    pages = {
        item.get("id"): posixpath.join(posixpath.dirname(path), unquote(item.get("href", "")))
        for item in package.iter("item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    order = dict.fromkeys(reference.get("idref") for reference in package.iter("itemref"))
    return [posixpath.normpath(pages[key]) for key in order if key in pages]


def _encrypted(archive: Archive) -> set[str]:
    name = "META-INF/encryption.xml"
    references = archive.xml(name).iter("CipherReference") if name in archive.names else ()
    return {unquote(reference.get("URI", "")) for reference in references}
