"""One judgment a row, as in the CSV that `spec report` reads."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from companion_tui.archive.readers.rows import read_sheet
from companion_tui.base.errors import InputError
from companion_tui.base.escaping import csv_text
from companion_tui.base.text import one_line

COLUMNS = ("subject", "question", "condition", "judge", "score")
_MISSING = {"", "-", "–", "na", "n/a", "#n/a", "nan", "none", "null", "missing", "failed", "error"}
_YES_OR_NO = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class Judgment(NamedTuple):
    subject: str
    question: str
    condition: str
    judge: str
    score: float | None  # None when the judgement failed
    type: str = ""  # of the question
    tokens: float | None = None  # of the material that the condition sent
    hedged: bool | None = None
    rubric: str = ""


def _number(cell: str) -> float | None:
    try:
        number = float(cell.lstrip("'").replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def read_score(cell: str, where: str) -> float | None:
    """Zero is how other tools write a failed judgement, so it is missing too."""
    score = _number(cell)
    if score == 0 or cell.casefold() in _MISSING:
        return None
    if score is None or not 1 <= score <= 5:
        raise InputError(
            f"{where} has the score “{one_line(cell, 30)}”.",
            "A score is from 1 to 5. Leave the cell empty if there is none.",
        )
    return score


def read_judgments(path: Path) -> list[Judgment]:
    rows = []
    for number, cells in read_sheet(path, COLUMNS):
        where = f"Row {number} of {path}"
        if empty := [name for name in COLUMNS[:4] if not cells[name]]:
            raise InputError(f"{where} has no {empty[0]}.", "Fill it in, or delete the row.")
        row = Judgment(
            cells["subject"],
            cells["question"],
            cells["condition"],
            cells["judge"],
            read_score(cells["score"], where),
            cells.get("type", ""),
            _number(cells.get("tokens", "").replace(",", "")),
            _YES_OR_NO.get(cells.get("hedged", "").casefold()),
            cells.get("rubric", ""),
        )
        rows.append(row)
    if not rows:
        raise InputError(f"{path} has no scores in it.", "Add a row for each judgement.")
    return rows


def judgments_csv(rows: Iterable[Judgment]) -> bytes:
    return csv_text(Judgment._fields, rows).encode("utf-8-sig")
