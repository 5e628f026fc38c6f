"""Scholarly editions in TEI XML. The editor's apparatus is cut, and the encoded dates are used."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from companion_tui.archive.readers.extract import Extract, ReadOptions, Section
from companion_tui.archive.readers.flow import Flow
from companion_tui.archive.readers.metadata import from_tei
from companion_tui.archive.readers.xml import parse_xml, text_of
from companion_tui.base.errors import InputError

_ORIGIN = "the TEI markup"
_BLOCKS = ("p", "ab", "div", "head", "opener", "closer", "postscript", "lg", "list", "table")
_LINES = ("l", "item", "row", "dateline", "salute", "signed", "addrLine", "byline")
_GAPS = dict.fromkeys(_BLOCKS, "\n\n") | dict.fromkeys(_LINES, "\n") | {"cell": "\t"}
_APPARATUS = {"note", "del", "fw", "figDesc", "rdg", "witDetail", "argument", "surplus", "desc"}
_PREFERRED = ("corr", "orig", "expan", "lem")
_DOCUMENT_TYPE = re.compile("letter|entry|brief|lettre|carta|postcard|telegram|speech", re.I)


def read(content: bytes, options: ReadOptions) -> Extract:
    root = parse_xml(content)
    editions = [element for element in root.iter() if element.tag in ("TEI", "TEI.2")]
    if not editions:
        raise InputError(
            "It is XML, but not TEI, PAGE or ALTO.", "Export it as one of those, or as text."
        )
    reader = _Reader()
    for edition in editions:
        reader.read(edition)
    extract = reader.flow.extract()
    extract.parts, extract.citation = reader.parts, from_tei(root)
    extract.count_unread("picture", len(root.findall(".//text//graphic")))
    return extract


class _Reader:
    def __init__(self) -> None:
        self.flow = Flow()
        self.parts: list[Section] = []
        self.described: dict[str, Element] = {}

    def read(self, edition: Element) -> None:
        descriptions = edition.findall("teiHeader//correspDesc")
        self.described = {f"#{d.get('id')}": d for d in descriptions}
        for text in edition.iterfind("text"):
            documents = self._documents(text)
            count = sum(map(self._is_document, documents))
            only = descriptions[0] if len(descriptions) == 1 and count <= 1 else None
            for element in documents:
                if element.tag in ("front", "back") or (count and not self._is_document(element)):
                    self._add(element, {"role": "editorial"}, single=True)
                    continue
                stated = _stated(element, self._description(element, only))
                if count <= 1:
                    stated = _from_header(edition) | stated
                self._add(element, stated, single=bool(count) or only is not None)

    def _description(self, element: Element, default: Element | None = None) -> Element | None:
        keys = f"{element.get('decls', '')} {element.get('corresp', '')}".split()
        return next((self.described[key] for key in keys if key in self.described), default)

    def _is_document(self, element: Element) -> bool:
        if self._description(element) is not None:
            return True
        return element.tag.startswith("div") and bool(
            _DOCUMENT_TYPE.fullmatch(element.get("type", ""))
        )

    def _documents(self, element: Element) -> list[Element]:
        """The largest elements that are a document or hold none."""
        is_frame = element.tag in ("text", "group") or any(map(self._is_document, element.iter()))
        if self._is_document(element) or not is_frame or element.tag in ("front", "back"):
            return [element]
        return [found for child in element for found in self._documents(child)]

    def _add(self, element: Element, stated: dict[str, str], single: bool) -> None:
        start = self.flow.length
        self.flow.gap("\n\n")
        _walk(element, self.flow, cut_headings=single and "role" not in stated)
        self.parts.append(Section(start, self.flow.length, stated, _ORIGIN, single))


def _from_header(edition: Element) -> dict[str, str]:
    dates = [
        *edition.iterfind("teiHeader//creation/date"),
        *edition.iterfind("teiHeader//origDate"),
    ]
    numbers = edition.findall("teiHeader//msIdentifier/idno")
    return _filled(
        date=_date(dates),
        writer=text_of(edition.find("teiHeader//titleStmt/author")),
        accession=text_of(numbers[0]) if len(numbers) == 1 else "",
    )


def _stated(element: Element, description: Element | None) -> dict[str, str]:
    def action(kind: str, *tags: str) -> list[Element]:
        path = f"correspAction[@type='{kind}']/*"
        found = [] if description is None else description.findall(path)
        return [child for child in found if child.tag in tags]

    def people(kind: str) -> str:
        return "; ".join(map(text_of, action(kind, "persName", "orgName", "name")))

    datelines = element.findall(".//dateline//date")
    is_one = description is not None or element.tag.startswith("div") or len(datelines) == 1
    date = _date(action("sent", "date")) or (_date(datelines) if is_one else "")
    place = "; ".join(map(text_of, action("sent", "placeName", "settlement")))
    return _filled(date=date, writer=people("sent"), recipient=people("received"), place=place)


def _filled(**values: str) -> dict[str, str]:
    return {key: value for key, value in values.items() if value}


def _date(elements: Iterable[Element]) -> str:
    """An interval over all the dates, since a letter is not known before its last day."""
    bounds = []
    for date in elements:
        when = (date.get("when") or date.get("when-iso") or "").partition("T")[0]
        first = when or date.get("from") or date.get("notBefore") or ".."
        last = when or date.get("to") or date.get("notAfter") or ".."
        if (first, last) != ("..", "..") and not first.startswith("--"):
            doubt = "?" if date.get("cert") in ("low", "medium") and when else ""
            bounds.append((first + doubt, last + doubt))
    if not bounds:
        return ""
    firsts, lasts = zip(*bounds, strict=True)
    first, last = min(firsts), ".." if ".." in lasts else max(lasts, key=lambda day: day + "~")
    return first if first == last else f"{first}/{last}"


def _walk(element: Element, flow: Flow, cut_headings: bool) -> None:
    tag = element.tag
    is_authors = element.get("type") == "authorial" or element.get("resp") in ("author", "#author")
    if (tag in _APPARATUS or (tag == "head" and cut_headings)) and not is_authors:
        with flow.note():
            _children(element, flow, cut_headings)
    elif tag in ("choice", "app") and len(element):
        _walk(next((c for c in element if c.tag in _PREFERRED), element[0]), flow, cut_headings)
    elif tag in ("lb", "pb", "cb"):
        if element.get("break") == "no":
            flow.join()
        else:
            flow.gap("\n" if tag == "lb" else " ")
        if tag == "pb":
            number = re.match(r"[0-9]{1,5}", element.get("n", ""))
            flow.page(int(number[0]) if number else None)
    elif tag == "gap":
        flow.write("[…]")
    else:
        _children(element, flow, cut_headings)


def _children(element: Element, flow: Flow, cut_headings: bool) -> None:
    gap = _GAPS.get(element.tag, "")
    flow.gap(gap)
    flow.words(element.text)
    for child in element:
        _walk(child, flow, cut_headings)
        flow.words(child.tail)
    flow.gap(gap)
