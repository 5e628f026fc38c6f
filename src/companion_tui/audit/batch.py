"""Many texts at once: JSON lines of `id`, `anchor`, `text` and perhaps `question`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from companion_tui.base.errors import InputError
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.typed import parse_anchor
from companion_tui.persona.persona import Persona

_FORM = 'Each line needs the form {"id": "1", "anchor": "1848-03-01", "text": "…"}.'


@dataclass(frozen=True)
class Case:
    id: Any
    anchor: Anchor
    text: str
    question: str = ""


@dataclass(frozen=True)
class BadLine:
    id: Any
    problem: str


def anchor_for(when: str | None, persona: Persona | None) -> Anchor:
    if persona:
        return persona.anchor(when)
    if not (when and when.strip()):
        raise InputError("There is no date to check against.", "Give one, such as 1 March 1848.")
    return parse_anchor(when)


def read_cases(
    lines: str, when: str | None, persona: Persona | None, question: str = ""
) -> Iterator[Case | BadLine]:
    """A case or an error for each line. The anchor defaults to `when`, the id to its number."""
    for number, line in enumerate(lines.split("\n"), 1):
        if not line.strip():
            continue
        case_id: Any = number
        try:
            row = json.loads(line)
            if not isinstance(row, dict):
                raise InputError("It is not a JSON object.", _FORM)
            case_id = row.get("id", number)
            if not isinstance(row.get("text"), str):
                raise InputError("It has no text.", _FORM)
            anchor = anchor_for(str(row.get("anchor") or when or ""), persona)
            yield Case(case_id, anchor, row["text"], str(row.get("question") or question))
        except (ValueError, RecursionError):
            yield BadLine(case_id, f"Line {number}: It is not JSON. {_FORM}")
        except InputError as error:
            yield BadLine(case_id, f"Line {number}: {error}")
