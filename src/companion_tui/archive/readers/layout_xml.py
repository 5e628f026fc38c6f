"""PAGE XML and ALTO, as Transkribus, eScriptorium and libraries export a transcribed page."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from companion_tui.archive import limits
from companion_tui.archive.readers.extract import Extract, Page, ReadOptions
from companion_tui.archive.readers.pages import assemble
from companion_tui.archive.readers.xml import parse_xml

_APART = re.compile(r"(?i)page-?number|numbering|catch-?word|footnote|signature-?mark|stamp|quire")
_MARGIN = re.compile(r"(?i)margin")
_BROKEN_WORD = re.compile(r"(?<=\w)[¬⸗\xad] *\n(?=\w)|(?<=\w)-\n(?=[^\W\dA-Z])")
_CHECKED = ("GT", "FINAL", "DONE")  # the statuses that Transkribus gives a person's work
_UNSURE = "Perhaps read by machine,"
_MARGIN_QUERY = "It has writing in the margin. Check that those are the writer's words."

Region = tuple[str, str]
"""What kind of region it is, and its text."""


def read(content: bytes, options: ReadOptions) -> Extract:
    root = parse_xml(content)
    is_checked = any(e.get("status") in _CHECKED for e in root.iter("TranskribusMetadata"))
    labels = {tag.get("ID", ""): tag.get("LABEL", "") for tag in root.iterfind("Tags/*")}
    pages: list[Page] = []
    has_margins = False
    for page in root.iter("Page"):
        limits.check(len(pages) + 1, limits.PDF_PAGES, "pages")
        found = _page_regions(page) if root.tag == "PcGts" else _alto_regions(page, labels)
        regions = [(kind, _BROKEN_WORD.sub("\xad", text)) for kind, text in found if text]
        body = "\n\n".join(text for kind, text in regions if not _APART.search(kind))
        apart = "\n".join(text for kind, text in regions if _APART.search(kind))
        has_margins |= any(_MARGIN.search(kind) for kind, _ in regions)
        pages.append(Page(body, machine_read=bool(body) and not is_checked, apart=apart))
    extract = assemble(pages, options)
    extract.remarks = [r.replace("Read by machine (OCR)", _UNSURE) for r in extract.remarks]
    extract.queries += [_MARGIN_QUERY] * has_margins
    return extract


def _number(element: Element, name: str = "index") -> int:
    given = element.get(name) or element.get("custom", "")
    match = re.search(r"(?:^|readingOrder ?\{index:)([0-9]{1,6})", given)
    return int(match[1]) if match else 0


def _page_regions(page: Element) -> Iterator[Region]:
    def in_order(group: Element) -> Iterator[str]:
        for member in sorted(group, key=_number):
            yield member.get("regionRef", "")
            yield from in_order(member)

    listed = [key for order in page.iter("ReadingOrder") for key in in_order(order) if key]
    places = {key: place for place, key in enumerate(listed)}
    regions = [e for e in page.iter() if e.tag == "TextRegion" or e.find("TextLine") is not None]
    for region in sorted(regions, key=lambda e: places.get(e.get("id", ""), len(listed))):
        lines = [_reading(line) for line in sorted(region.findall("TextLine"), key=_number)]
        text = "\n".join(filter(None, lines))
        if not text and region.find("TextRegion") is None:
            text = _reading(region)
        yield f"{region.get('type', '')} {region.get('custom', '')}", text


def _reading(element: Element) -> str:
    """The preferred of its readings, or else those of its words."""
    best = min(element.findall("TextEquiv"), key=_number, default=Element(""))
    text = (best.findtext("Unicode") or best.findtext("PlainText") or "").strip()
    return text or " ".join(map(_reading, element.findall("Word"))).strip()


def _alto_regions(page: Element, labels: dict[str, str]) -> Iterator[Region]:
    for area in page:
        for block in [area] if area.tag == "TextBlock" else area.iter("TextBlock"):
            kinds = [labels.get(key, "") for key in block.get("TAGREFS", "").split()]
            lines = (_alto_line(line) for line in block.iter("TextLine"))
            yield " ".join([area.tag, *kinds]), "\n".join(filter(None, lines))


def _alto_line(line: Element) -> str:
    words = " ".join(word.get("CONTENT", "").strip() for word in line.iter("String")).strip()
    return words + "\xad" * (line.find("HYP") is not None and bool(words))
