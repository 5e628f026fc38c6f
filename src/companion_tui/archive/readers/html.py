"""Web pages, as a browser would show them. Nothing that a page links to is fetched."""

import re
from contextlib import suppress
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, SubElement

from companion_tui.archive import limits
from companion_tui.archive.readers.encoding import Decoded, decode
from companion_tui.archive.readers.extract import Extract, ReadOptions
from companion_tui.archive.readers.flow import Flow
from companion_tui.archive.readers.xml import text_of
from companion_tui.base.errors import InputError


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_UNSEEN = _names("script style title template noscript select button nav rt xml")
_UNREAD = dict.fromkeys(("img", "svg", "canvas"), "picture")
_UNREAD |= dict.fromkeys(("iframe", "object", "embed", "video", "audio"), "embedded object")
_BLOCKS = _names(
    "p div h1 h2 h3 h4 h5 h6 blockquote pre ul ol dl table section article aside header footer "
    "main address figure figcaption center hr body"
)
_GAPS = dict.fromkeys(_BLOCKS, "\n\n") | dict.fromkeys(("li", "dt", "dd", "tr", "caption"), "\n")
_GAPS |= {"td": "\t", "th": "\t"}
_ENDED_BY = {"p": set(_GAPS), "li": {"li"}, "td": {"td", "th", "tr"}, "tr": {"tr"}}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOTE = re.compile(
    r"(?:foot|end|rear|side)-?note|noteref|fnanchor|trans-?note|\btnote|\beditorial\b"
    r"|editors?-?note|pg-boilerplate"
)
_PAGE = re.compile(r"page-?(?:break|num|no\b)")
_CHARSET = re.compile(rb"""(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)


def read(content: bytes, options: ReadOptions) -> Extract:
    decoded = decode_page(content, options.encoding)
    flow = Flow()
    lay_out(decoded.text, flow)
    extract = flow.extract()
    extract.remarks = decoded.remarks
    return extract


def decode_page(content: bytes, encoding: str = "") -> Decoded:
    """The page's text. A declared encoding is often stale, so it only replaces a guess."""
    decoded = decode(content, encoding)
    if decoded.remarks and (declared := _CHARSET.search(content[:2000])):
        name = declared[1].decode().lower()
        if not name.startswith("utf"):
            with suppress(InputError):
                return decode(content, "cp1252" if name in ("iso-8859-1", "latin1") else name)
    return decoded


def lay_out(html: str, flow: Flow) -> None:
    tree = _Tree()
    # Older Pythons take quadratic time over tags that are never closed.
    closed, bracket, rest = html.rpartition(">")
    html = closed + bracket + rest.replace("<", "&lt;")
    with suppress(AssertionError):  # how older Pythons give up at a malformed `<![`
        tree.feed(re.sub(r"<!\[(?!CDATA\[)", "<!", html))
        tree.close()
    tree.settle()
    _walk(tree.open[0], flow, preformatted=False)


class _Tree(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("body")]
        self._data: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.settle()
        while tag in _ENDED_BY.get(self.open[-1].tag, ()):
            self.open.pop()
        # Old pages leave thousands of tags open, and browsers flatten them too.
        del self.open[limits.MARKUP_DEPTH :]
        element = SubElement(self.open[-1], tag, {key: value or "" for key, value in attrs})
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        self.settle()
        for depth in range(len(self.open) - 1, 0, -1):
            if self.open[depth].tag == tag:
                del self.open[depth:]
                return

    def handle_data(self, data: str) -> None:
        self._data.append(data)

    def settle(self) -> None:
        if self._data:
            SubElement(self.open[-1], "#text").text = "".join(self._data)
            self._data.clear()


def _walk(element: Element, flow: Flow, preformatted: bool) -> None:
    tag = element.tag
    if tag == "#text":
        (flow.write if preformatted else flow.words)(element.text)
        return
    kind = " ".join(element.get(key, "") for key in ("class", "role", "epub:type")).lower()
    if _PAGE.search(kind) and len(label := element.get("title") or text_of(element)) < 20:
        if number := re.search(r"[0-9]{1,5}", label or element.get("id", "")):
            flow.page(int(number[0]))
    elif tag == "br":
        flow.line_break()
    elif "hidden" in element.attrib or _HIDDEN.search(element.get("style", "")):
        return
    elif tag in _UNREAD:
        flow.unread[_UNREAD[tag]] += element.get("width") not in ("0", "1")
    elif tag in _UNSEEN:
        return
    elif _NOTE.search(kind) or tag == "del" or (tag == "sup" and _links_within(element)):
        with flow.note():
            _children(element, flow, preformatted)
    else:
        _children(element, flow, preformatted)


def _links_within(element: Element) -> bool:
    return any(link.get("href", "").startswith("#") for link in element.iter("a"))


def _children(element: Element, flow: Flow, preformatted: bool) -> None:
    gap = _GAPS.get(element.tag, "")
    flow.gap(gap)
    for child in element:
        _walk(child, flow, preformatted or element.tag == "pre")
    flow.gap(gap)
