"""Joins the pages of a PDF or a scan into one text."""

import re
from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import NamedTuple

from companion_tui.archive.readers import scans
from companion_tui.archive.readers.extract import Extract, Page, ReadOptions, few
from companion_tui.archive.readers.flow import Flow
from companion_tui.base.text import one_line

_BROKEN_WORD = re.compile(r"\b(\w+)\xad(\w+)")
_FOLIO = re.compile(
    r"[-–—\[( ]{0,6}(?:page |seite |p\. ?)?([0-9]{1,4})(?: (?:of|/) [0-9]+)?[-–—\]) ]*",
    re.IGNORECASE,
)
_RUNNING_HEAD = re.compile(r"([0-9]{1,4}) +([^0-9]{6,70})|([^0-9]{6,70}) ([0-9]{1,4})")
_MONTH = re.compile(r"(?i)\b(?:jan|feb|mar[cz]?h?\b|apr|ma[iy]\b|ju[nl]|aug|sep|o[ck]t|nov|de[cz])")


class _Edge(NamedTuple):
    """A first or last line with a number in it, which may be the page's own."""

    words: str
    ahead: int  # of the page's place in the file


def assemble(pages: list[Page], options: ReadOptions) -> Extract:
    texts = _rejoin_words([page.text for page in pages])
    furniture = _furniture(texts)
    flow, machine_read, printed = Flow(), [], []
    for number, (page, text) in enumerate(zip(pages, texts, strict=True), 1):
        flow.page(number)
        start, lines = flow.length, text.split("\n")
        head = lines.pop(0) if _edge(lines[0], number) in furniture else ""
        foot = lines.pop() if lines and _edge(lines[-1], number) in furniture else ""
        printed.append(_edge(head, number) or _edge(foot, number))
        body = "\n".join(lines).strip()
        with flow.note("\n"):
            flow.write(head)
        flow.gap("\n" if body[:1].islower() else "\n\n")
        flow.write(body)
        with flow.note("\n"):
            flow.write(f"{foot}\n{page.apart}".strip())
        if page.machine_read:
            machine_read.append((start, flow.length))
    extract = flow.extract()
    extract.machine_read, extract.page_numbers = machine_read, _printed_numbers(printed)
    extract.unread_pages = [number for number, page in enumerate(pages, 1) if page.unread]
    if scanned := [number for number, page in enumerate(pages, 1) if page.machine_read]:
        extract.remarks.append(f"Read by machine (OCR) and unchecked: {page_list(scanned)}.")
    for is_scrambled, why in (
        (False, "having only a picture"),
        (True, "since its text is garbled"),
    ):
        if found := [n for n in extract.unread_pages if pages[n - 1].is_scrambled == is_scrambled]:
            extract.remarks.append(f"Not read, {why}: {page_list(found)}. {scans.advice(options)}")
    if apart := [
        f"“{one_line(page.apart, 56)}”" for page in pages if any(map(str.isalpha, page.apart))
    ]:
        extract.remarks.append(f"Cut from the text: {few(list(dict.fromkeys(apart)), 3)}.")
    for kind in dict.fromkeys(kind for page in pages for kind in page.passed_over):
        numbers = [number for number, page in enumerate(pages, 1) if kind in page.passed_over]
        extract.unread.append(f"{kind} on {page_list(numbers)}")
    return extract


def _printed_numbers(edges: list[_Edge | None]) -> list[int]:
    """A book's own page numbers, where they are not the file's. One that is unknown is 0."""
    leads = [edge.ahead if edge else None for edge in edges]
    if not any(leads):
        return []
    known = [at for at, lead in enumerate(leads) if lead is not None]
    for before, after in pairwise(known):  # a chapter's first page often bears no number
        if leads[before] == leads[after]:
            leads[before:after] = [leads[before]] * (after - before)
    if known[0] == 1:
        leads[0] = leads[1]
    return [0 if lead is None else max(0, n + lead) for n, lead in enumerate(leads, 1)]


def folio(line: str) -> int | None:
    """The number in a line such as `- 2 -` or `Page 2 of 3`."""
    match = _FOLIO.fullmatch(line.strip())
    return int(match[1]) if match else None


def is_page_number(line: str) -> bool:
    """True also for what is left of one when a program has yet to fill in the number."""
    return not re.sub(r"(?i)page|seite|\bof\b|\bvon\b|\b[0-9]{1,3}\b|\W", "", line)


def page_list(numbers: Iterable[int]) -> str:
    """`page 2`, `pages 2-4, 9`."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page {listed}" if listed.isdigit() else f"pages {listed}"


def _rejoin_words(texts: list[str]) -> list[str]:
    """The pages with broken words joined. A hyphen stays only if the word has one elsewhere."""
    whole = " ".join(texts)
    if "\xad" not in whole:
        return texts
    compounds = set(re.findall(r"\b\w+-\w+", whole.lower()))

    def rejoin(word: re.Match[str]) -> str:
        hyphenated = f"{word[1]}-{word[2]}"
        keeps_it = hyphenated.lower() in compounds or word[2].istitle()
        return hyphenated if keeps_it else word[1] + word[2]

    return [_BROKEN_WORD.sub(rejoin, text) for text in texts]


def _edge(line: str, page: int) -> _Edge | None:
    if (number := folio(line)) is not None:
        return _Edge("", number - page)
    head = _RUNNING_HEAD.fullmatch(line)
    if head and not _MONTH.search(line):  # a diary's days also count up with its pages
        return _Edge(head[2] or head[3], int(head[1] or head[4]) - page)
    return None


def _furniture(texts: list[str]) -> set[_Edge]:
    """Page numbers and running heads: lines whose number keeps step with the pages."""
    seen: dict[_Edge, set[int]] = {}
    for number, text in enumerate(texts, 1):
        for line in (text.partition("\n")[0], text.rpartition("\n")[2]):
            if edge := _edge(line, number):
                seen.setdefault(edge, set()).add(number)
    return {edge for edge, pages in seen.items() if len(pages) >= 3} | {_Edge("", 0)}
