"""JSON as people save it: one value or many, perhaps still in a chat's code fence."""

import json
import re
from typing import Any

from companion_tui.base.errors import InputError
from companion_tui.base.text import for_display, one_line

_BETWEEN = re.compile(r"(?:[\s\0\x1a\ufeff]+|```(?:json\w*)?)*+", re.IGNORECASE)
_SHOWN = 30  # characters; a file of one long line is common


def json_values(text: str, **parsers: Any) -> list[Any]:
    """Those that follow one another. `parsers` go to the decoder."""
    decoder, values, at = json.JSONDecoder(strict=False, **parsers), [], 0
    while (gap := _BETWEEN.match(text, at)) and gap.end() < len(text):
        try:
            value, at = decoder.raw_decode(text, gap.end())
        except ValueError as error:
            raise InputError(_damage(error), "Mend it there, or export it again.") from error
        values.append(value)
    return values


def _damage(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "Its JSON has a number that is too long."
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    near = for_display(one_line(rest[: 2 * _SHOWN].partition("\n")[0], _SHOWN))
    if not rest:
        fault = "it stops too soon"
    elif re.match(r",\s*[]}]", before[-1:] + rest) or re.match(r",\s*[]}]", rest):
        fault = "a comma has nothing after it"
    else:
        fault = f"“{near}” cannot be read"
    return f"Its JSON is damaged at line {error.lineno:,}, column {error.colno:,}: {fault}."
