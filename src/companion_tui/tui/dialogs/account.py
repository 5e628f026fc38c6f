"""What an anchor admits, what it withholds, and why. It is counted without visiting each letter."""

from bisect import bisect_left, bisect_right
from collections import Counter
from functools import lru_cache

from textual.content import Content

from companion_tui.archive.catalog import Document
from companion_tui.dates.day import Day
from companion_tui.persona.admission import Admission, Ground
from companion_tui.persona.chronology import Chronology
from companion_tui.tui.widgets.text import MUTED, joined, plain

_WHY_WITHHELD: dict[Ground, str] = {
    "later": "written after this day",
    "maybe-later": "vaguely dated, so perhaps later",
    "in-post": "written, but perhaps still in the post",
    "undated": "undated, so perhaps later",
    "earlier": "from before this moment",
    "role": "by an editor or a later biographer",
    "held": "held back in the catalog",
}


@lru_cache(maxsize=1)
def _sorted_out(chronology: Chronology) -> tuple[list[Day], list[Day], list[Document]]:
    """The first and the last possible days of documents that go by their dates, and the others."""
    dated = {document.id: document.date for document in chronology.dated if document.date}
    others = [document for document in chronology.documents if document.id not in dated]
    first_days = sorted(date.earliest for date in dated.values())
    return first_days, sorted(date.latest for date in dated.values()), others


def grounds_for_withholding(admission: Admission) -> Counter[Ground]:
    anchor, last_days = admission.anchor, admission.chronology.latest_days
    first_days, written_days, others = _sorted_out(admission.chronology)
    begun, ended = bisect_right(first_days, anchor.day), bisect_right(last_days, anchor.day)
    grounds = Counter(v.ground for v in map(admission.verdict, others) if not v.admitted)
    grounds["later"] = len(first_days) - begun
    written = bisect_right(written_days, anchor.day)
    grounds["maybe-later"], grounds["in-post"] = begun - written, written - ended
    grounds["earlier"] = min(bisect_left(last_days, anchor.since), ended) if anchor.since else 0
    return +grounds


def account(admission: Admission) -> Content:
    admitted = plain(f"● {admission.admitted_count:,} admitted", "$success")
    chronology = admission.chronology
    in_time = bisect_right(chronology.latest_days, admission.anchor.day)
    if in_time and admission.admits(last := chronology.dated[in_time - 1]):
        admitted += plain(f", the last: {last.label}", MUTED)
    withheld = [
        plain(f"○ {number:,} withheld") + plain(f": {_WHY_WITHHELD[ground]}", MUTED)
        for ground, number in grounds_for_withholding(admission).most_common()
    ]
    return joined(plain(admission.anchor.words(), "bold"), admitted, *withheld, between="\n")
