"""Word documents, as they look with tracked changes accepted."""

import re
from contextlib import suppress
from xml.etree.ElementTree import Element

from companion_tui.archive.readers.extract import BOX_QUERY, Extract, ReadOptions
from companion_tui.archive.readers.flow import Flow
from companion_tui.archive.readers.metadata import from_word
from companion_tui.archive.readers.pages import is_page_number
from companion_tui.archive.readers.zipped import Archive
from companion_tui.base.errors import InputError
from companion_tui.base.text import count

_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sectPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_NOTES = {
    "footnoteReference": "footnote",
    "endnoteReference": "endnote",
    "commentReference": "comment",
}
_UNREAD = {
    "blip": "picture",
    "imagedata": "picture",
    "chart": "chart",
    "relIds": "diagram",
    "altChunk": "embedded file",
    "OLEObject": "embedded file",
}
_MARGIN_PART = re.compile(r"word/(?:header|footer)[0-9]*\.xml")
_MARGIN_QUERY = "It includes the page header or footer. Check that those are the writer's words."


def read(content: bytes, options: ReadOptions) -> Extract:
    archive = Archive(content)
    main = min((n for n in archive.names if n.startswith("word/document")), default="")
    body = archive.xml(main or "word/document.xml")
    reader = _Reader(archive, body)
    had_header = reader.margin(body, "headerReference")
    reader.walk(body)
    had_footer = reader.margin(body, "footerReference")
    extract = reader.flow.extract()
    extract.queries = [_MARGIN_QUERY] * (had_header or had_footer) + [BOX_QUERY] * reader.has_box
    with suppress(InputError):  # damaged properties are no reason to refuse a letter
        core, custom = (archive.optional(f"docProps/{name}.xml") for name in ("core", "custom"))
        extract.citation = from_word(core, custom, extract.text)
    extract.leave_unread("page margin", reader.other_margins())
    if comments := sum(1 for _ in body.iter("commentReference")):
        extract.remarks.append(f"Cut from the text: {count(comments, 'comment')}.")
    return extract


def _is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get("val") not in ("0", "false", "off")


def _words(paragraph: Element) -> str:
    return " ".join("".join(run.text or "" for run in paragraph.iter("t")).split())


class _Reader:
    def __init__(self, archive: Archive, body: Element) -> None:
        self.archive = archive
        self.flow = Flow()
        self.has_box = False
        self.margins_read: set[str] = set()
        # Word records where pages last fell. Other programs leave only the breaks that were typed.
        self.is_paginated = body.find(".//lastRenderedPageBreak") is not None
        self.notes = {
            (kind, note.get("id")): note
            for kind in _NOTES.values()
            for note in archive.optional(f"word/{kind}s.xml")
        }

    def other_margins(self) -> list[str]:
        """The words of headers and footers that were not read, apart from page numbers."""
        parts = (n for n in sorted(self.archive.names) if _MARGIN_PART.fullmatch(n))
        lines = (_words(line) for name in parts for line in self.archive.xml(name).iter("p"))
        others = dict.fromkeys(line for line in lines if line not in self.margins_read)
        return [f"“{line}”" for line in others if not is_page_number(line)]

    def margin(self, body: Element, reference: str) -> bool:
        """Write the first page's header or footer, where a letter's address and date often are."""
        section = body.find(".//sectPr")
        if section is None:
            return False
        kind = "first" if _is_on(section.find("titlePg")) else "default"
        wanted = {r.get("id") for r in section.iter(reference) if r.get("type") == kind}
        before = self.flow.length
        for link in self.archive.optional("word/_rels/document.xml.rels") if wanted else ():
            if link.get("Id") in wanted:
                name = "word/" + link.get("Target", "").rpartition("/")[2]
                for block in self.archive.optional(name):
                    codes = [e.get("instr") or e.text or "" for e in block.iter() if e.tag != "t"]
                    if not any("PAGE" in code for code in codes):
                        self.walk(block)
                        self.margins_read |= {_words(line) for line in block.iter("p")}
        return self.flow.length > before

    def walk(self, element: Element) -> None:
        tag, flow = element.tag, self.flow
        if tag in _UNSEEN or (tag == "r" and _is_on(element.find("rPr/vanish"))):
            return
        merge = element.find("tcPr/vMerge") if tag == "tc" else None
        if merge is not None and merge.get("val") != "restart":  # covered by the cell above
            return
        if tag == "t":
            flow.write(element.text)
        elif tag in _UNREAD:
            flow.unread[_UNREAD[tag]] += 1
        elif tag in _CHARACTERS:
            flow.write(_CHARACTERS[tag])
        elif tag in ("br", "cr"):
            flow.line_break()
            if element.get("type") == "page" and not self.is_paginated:
                flow.page()
        elif tag == "lastRenderedPageBreak":
            flow.page()
        elif tag in _NOTES:
            with flow.note():
                self.walk(self.notes.pop((_NOTES[tag], element.get("id")), Element("")))
        else:
            self.has_box |= tag == "txbxContent" and bool(_words(element))
            self._block(element)

    def _block(self, element: Element) -> None:
        if element.tag == "p":
            self.flow.gap("\n\n")
        for child in element:
            self.walk(child)
        if element.tag == "p":
            self.flow.gap("\n\n")
