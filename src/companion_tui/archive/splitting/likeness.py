"""Features for the second pass: how like each piece is to this book's surest examples."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from companion_tui.archive.splitting.features import PROSE, Look, grade, setting_of
from companion_tui.archive.splitting.pieces import Piece

Numbers = NDArray[np.float64]
_SURE = 0.85
_FEWEST_WORDS = 300  # of each voice, for their wording to mean anything
_SHARES = (0.03, 0.15, 0.4, 0.7, 0.92)
_LEANS = (-3, -1.5, -0.5, 0.5, 1.5, 3)


def likeness(
    row: Sequence[Piece], looks: Sequence[Look], editors: Numbers, opens: Numbers
) -> list[list[str]]:
    """`editors` and `opens` are the first pass's beliefs. No piece is its own example."""
    found: list[list[str]] = [[] for _ in row]
    is_prose = np.array([look.form in PROSE for look in looks])
    begun = np.cumsum(opens)
    is_among = (begun > 0.5) & (begun < begun[-1] - 0.5)  # prefaces and indexes are set otherwise
    settings = [(look.form in PROSE, setting_of(look)) for look in looks]
    shapes = [
        (look.form, look.setting, min(piece.gap, 4), min(piece.indent, 9) // 3, _fullness(piece))
        for piece, look in zip(row, looks, strict=True)
    ]
    places = list(zip(settings, ["", *(look.form for look in looks)], strict=False))
    by_setting = _share_among(settings, editors, is_among)
    by_place = _share_among(places, editors, is_among)
    by_shape = _share_among(shapes, editors, is_among)
    opening = _share_among(shapes, opens, np.ones_like(is_among))
    leans = _wording(looks, is_prose & (editors > _SURE), is_prose & (editors < 1 - _SURE))
    narrated = grade(
        editors[is_prose & is_among].sum() / (1 + (is_prose & is_among).sum()), 0.04, 0.15
    )
    for index, (names, look) in enumerate(zip(found, looks, strict=True)):
        if look.form in PROSE:
            names.append(f"text: the editor's share of the book, {narrated}")
            if by_setting[index] >= 0:
                names.append(
                    f"text: the editor's share of its setting, {grade(by_setting[index], *_SHARES)}"
                )
            if by_place[index] >= 0:
                names.append(
                    f"text: the editor's share of its place, {grade(by_place[index], *_SHARES)}"
                )
            if leans:
                names.append(f"text: worded like the editor, {grade(leans[index], *_LEANS)}")
        elif by_shape[index] >= 0:
            names.append(
                f"line: the editor's share of its shape, {grade(by_shape[index], *_SHARES)}"
            )
        if look.form != "prose" and opening[index] >= 0:
            names.append(f"its shape opens documents, {grade(opening[index], *_SHARES)}")
    return found


def _fullness(piece: Piece) -> tuple[bool, bool]:
    return bool(piece.date and piece.date.day), bool(piece.date and piece.date.has_year)


def _share_among(
    keys: Sequence[Hashable], beliefs: Numbers, counted: NDArray[np.bool_]
) -> list[float]:
    """The mean belief of the other pieces with the same key, or -1 if there are too few."""
    numbers: defaultdict[Hashable, int] = defaultdict(count().__next__)
    ids = np.array([numbers[key] for key in keys])
    others = np.bincount(ids, counted)[ids] - counted
    total = np.bincount(ids, beliefs * counted)[ids] - beliefs * counted
    return list(np.where(others > 2, total / np.maximum(others, 1), -1).tolist())


def _wording(
    looks: Sequence[Look], editors: NDArray[np.bool_], theirs: NDArray[np.bool_]
) -> list[float]:
    """How far each paragraph's words lean to the editor's, by naive Bayes. Empty if unknown."""
    sizes = np.array([len(look.words) for look in looks])
    totals = sizes[editors].sum(), sizes[theirs].sum()
    if min(totals) < _FEWEST_WORDS:
        return []
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    used = chain.from_iterable(look.words for look in looks)
    ids = np.fromiter(map(numbers.__getitem__, used), np.int64)
    owners = np.repeat(np.arange(len(looks)), sizes)
    by_editor, by_them = (
        np.bincount(ids, voice[owners])[ids] - voice[owners] for voice in (editors, theirs)
    )
    prior = totals[0] / sum(totals)
    smoothing = 1 / min(prior, 1 - prior)  # a rare word says little of the rarer voice
    lean = np.log((by_editor / prior + smoothing) / (by_them / (1 - prior) + smoothing))
    return list((np.bincount(owners, lean, len(looks)) / np.sqrt(sizes + 4)).tolist())
