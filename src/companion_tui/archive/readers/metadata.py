"""What a file's own metadata says of how to cite it."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from companion_tui.archive.citation import SourceCitation
from companion_tui.archive.readers.fields import cited_parts, field_named
from companion_tui.archive.readers.xml import text_of
from companion_tui.archive.title_page import title_parts

_ORIGIN = "its metadata"
PROPERTIES = ("Title", "Author", "Editor", "Publisher", "Rights", "Copyright", "Repository")


def from_properties(properties: Mapping[str, str], text: str) -> SourceCitation | None:
    """From a PDF's or a Word file's properties.

    Programs fill the title and author with a file's name and a login, so those two are believed
    only if the text opens with the same words.
    """
    found = cited_parts({field_named(key): value for key, value in properties.items() if value})
    opening = _words(text[:3000])
    title, author = properties.get("Title", ""), properties.get("Author", "")
    if len(title.split()) > 1 and _words(title) in opening:
        found |= title_parts(title)
        if len(author.split()) > 1 and _words(author) in opening:
            found["author"] = author
    return SourceCitation.proposed(_ORIGIN, found)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def from_word(core: Element, custom: Element, text: str) -> SourceCitation | None:
    properties = {each.get("name", ""): text_of(each) for each in custom.iter("property")}
    properties |= {"Title": text_of(core.find("title")), "Author": text_of(core.find("creator"))}
    return from_properties(properties, text)


def from_epub(package: Element) -> SourceCitation | None:
    """Its date is that of the ebook, so it is given only beside the ebook's own publisher."""
    roles = {
        meta.get("refines", "")[1:]: text_of(meta)
        for meta in package.iter("meta")
        if meta.get("property") == "role"
    }
    people: dict[str, list[str]] = {}
    for tag, usual in (("creator", "aut"), ("contributor", "")):
        for person in package.iter(tag):
            role = person.get("role") or roles.get(person.get("id", ""), usual)
            people.setdefault(role, []).append(text_of(person))

    def first(tag: str) -> str:
        words = text_of(next(package.iter(tag), None))
        return "" if words.lower() in ("unknown", "untitled") else words

    found = title_parts(first("title")) | {"publisher": first("publisher")}
    found |= {"rights": first("rights"), "year": first("publisher") and first("date")}
    for part, role in (("author", "aut"), ("editor", "edt"), ("translator", "trl")):
        found[part] = " and ".join(name for name in people.get(role, []) if name != "Unknown")
    return SourceCitation.proposed(_ORIGIN, found)


def from_tei(root: Element) -> SourceCitation | None:
    """The manuscript or the book that was transcribed, or else the digital edition itself."""
    if (file := root.find("teiHeader/fileDesc")) is None:
        return None

    def every(within: Element, tag: str) -> str:
        return " and ".join(filter(None, map(text_of, within.iterfind(f".//{tag}"))))

    def first(within: Element | None, *tags: str) -> str:
        elements = [] if within is None else [e for t in tags for e in within.iterfind(f".//{t}")]
        return next(filter(None, (text_of(e) or e.get("when", "") for e in elements)), "")

    held = file.findall("sourceDesc//msIdentifier")
    books = [b for b in file.iterfind("sourceDesc/*") if b.tag.startswith("bibl") and len(b)]
    found = {"rights": first(file.find("publicationStmt"), "licence", "availability")}
    if len(held) == 1:
        keeper = [first(held[0], "repository", "institution"), first(held[0], "settlement")]
        found["repository"] = ", ".join(filter(None, keeper))
        found |= {"collection": first(held[0], "collection"), "accession": first(held[0], "idno")}
        return SourceCitation.proposed(_ORIGIN, found)
    is_printed = len(books) == 1 and bool(first(books[0], "title"))
    names = books[0] if is_printed else file.find("titleStmt")
    imprint = books[0] if is_printed else file.find("publicationStmt")
    if names is not None:
        found |= title_parts(first(names, "title[@level='m']", "title"))
        found |= {"author": every(names, "author"), "editor": every(names, "editor")}
    found |= {"publisher": first(imprint, "publisher"), "city": first(imprint, "pubPlace")}
    return SourceCitation.proposed(_ORIGIN, found | {"year": first(imprint, "date")})
