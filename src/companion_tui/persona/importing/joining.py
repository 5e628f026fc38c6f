"""One letter from the files of its pages."""

import re
from dataclasses import replace

from companion_tui.archive.readers.extract import Extract, Section
from companion_tui.archive.readers.pages import folio, page_list

_COUNTED = re.compile(r"(.*?)([0-9]+)([^0-9]*)")


def is_next(name: str, following: str) -> bool:
    """True for names that a camera or scanner gave one after the other."""
    a, b = _COUNTED.fullmatch(name), _COUNTED.fullmatch(following)
    return bool(a and b and (a[1], a[3]) == (b[1], b[3]) and int(b[2]) - int(a[2]) == 1)


def goes_on(text: str, following: str, page: int) -> bool:
    """True if `following` bears the number `page`, or takes up a sentence that `text` leaves."""
    lines = following.strip().split("\n")
    if not text.strip() or not lines[0]:
        return False
    if page in (folio(lines[0]), folio(lines[-1])):
        return True
    last = text.rstrip().rpartition("\n")[2].split()
    is_unfinished = len(last) > 2 and last[-1].rstrip(",;-").isalpha() and last[-1].islower()
    return is_unfinished and lines[0][0].islower()


def joined(pages: list[Extract]) -> Extract:
    """The pages as one text, with their numbers cut. The first's front matter speaks for all."""
    if len(pages) == 1:
        return pages[0]
    whole = Extract()
    numbers: dict[str, list[int]] = {}  # the pages of which each remark is made
    for page in pages:
        start, end = _body(page, len(whole.pages) + 1)
        if whole.text:
            whole.text += "\n" if page.text[start : start + 1].islower() else "\n\n"
        shift = len(whole.text)
        whole.text += page.text
        whole.unread_pages += [len(whole.pages) + number for number in page.unread_pages]
        whole.pages += [shift + first for first in page.pages or [0]]
        inner = [(max(a, start), min(b, end)) for a, b in page.cuts]
        cuts = [(0, start), *inner, (end, len(page.text))]
        whole.cuts += [(shift + a, shift + b) for a, b in cuts if a < b]
        whole.machine_read += [(shift + a, shift + b) for a, b in page.machine_read]
        for remark in page.remarks:
            numbers.setdefault(remark, []).append(len(whole.pages))
        whole.unread += page.unread
        whole.queries += page.queries
    first = pages[0].parts[0] if pages[0].parts else Section(0, 0, single=False)
    whole.parts = [replace(first, start=0, end=len(whole.text))]
    whole.remarks = [r.replace("page 1.", f"{page_list(on)}.") for r, on in numbers.items()]
    return whole


def _body(page: Extract, number: int) -> tuple[int, int]:
    """Where a page's own words start and end, inside any front matter and page number."""

    def is_its_number(line: str) -> bool:  # a bare 14 may be a house or a day
        return folio(line) == number or ((folio(line) or 999) < 100 and not line.strip().isdigit())

    text, start = page.text, page.parts[0].start if page.parts else 0
    end = len(text.rstrip())
    head, _, rest = text[start:end].lstrip().partition("\n")
    if is_its_number(head):
        start = end - len(rest.lstrip())
    rest, _, foot = text[start:end].rpartition("\n")
    return start, start + len(rest.rstrip()) if is_its_number(foot) else max(start, end)
