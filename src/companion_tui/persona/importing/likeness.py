"""Finds a picture's transcript when their names are alike and not the same."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from companion_tui.archive.splitting.dating import from_file_name
from companion_tui.base.text import slug
from companion_tui.dates.day import MONTHS

_SHORT_DATE = re.compile(r"(?<![0-9])([0-9]{2})(0[1-9]|1[0-2])([0-2][0-9]|3[01])(?![0-9])")
_CAMERA = re.compile(r"(?i)(?:img|dscn?|pxl|screenshot)[-_ ]*[0-9]")
_OF_FORM = re.compile(r"scan(?:ned|s)?|photo|image|original|typed|text|transcript(?:ion)?")
_COMMON = re.compile(
    r"letter|card|brief|from|the|and|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
)


class _Name(NamedTuple):
    spelling: str  # without case, punctuation, leading zeros or words such as "scan"
    day: str  # as YYMMDD
    words: frozenset[str]


@lru_cache(maxsize=4096)
def _described(name: str) -> _Name:
    pieces = re.findall(r"[0-9]+|[^\W\d_]+", slug(name, 200))
    pieces = [piece.lstrip("0") or "0" for piece in pieces if not _OF_FORM.fullmatch(piece)]
    words = frozenset(p for p in pieces if p.isalpha() and len(p) > 2 and not _is_common(p))
    date, day = from_file_name(f"{name}.txt", (None, None)).date, ""
    if date and date.earliest == date.latest:
        day = str(date.latest).replace("-", "")[2:]
    elif (short := _SHORT_DATE.search(name)) and not _CAMERA.match(name):
        day = short[0]
    return _Name(" ".join(pieces), day, words)


def _is_common(word: str) -> bool:
    return bool(_COMMON.fullmatch(word)) or word.title() in MONTHS


class Transcripts:
    """The names of some transcripts, without suffixes or page numbers."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for name in dict.fromkeys(names):
            described = _described(name)
            for key in filter(None, {described.spelling, described.day and f"@{described.day}"}):
                self._by_key[key].append(name)

    def like(self, picture: str) -> str:
        """The one transcript that is most like the picture's name, or "" if there is doubt."""
        name = _described(picture)
        if same := self._by_key.get(name.spelling):
            return same[0] if len(same) == 1 else ""
        shared = {
            other: len(name.words & words)
            for other in self._by_key.get(f"@{name.day}", ())
            if not (words := _described(other).words) or not name.words or name.words & words
        }
        best = [other for other, number in shared.items() if number == max(shared.values())]
        return best[0] if len(best) == 1 else ""
