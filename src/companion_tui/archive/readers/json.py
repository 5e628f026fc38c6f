"""Letters saved as JSON: one object, a list of them anywhere in the file, or one to a line."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from companion_tui.archive import limits
from companion_tui.archive.readers.encoding import decode
from companion_tui.archive.readers.extract import Extract, ReadOptions
from companion_tui.archive.readers.fields import TEXT_NAMES, field_named
from companion_tui.archive.readers.json_text import json_values
from companion_tui.archive.readers.table import letters_from
from companion_tui.base.errors import InputError
from companion_tui.base.text import clean, one_line, slug

Path = tuple[str, ...]

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Words that only say in what form a value is given, as in `date_normalized` or `from.name`.
_FORMS = ("iso", "edtf", "normalized", "normalised", "standard", "name", "names", "value", "plain")
# A date or a name under one of these belongs to something other than the letter.
_NOT_THE_LETTERS = re.compile(
    r"(?i)note|comment|transl|image|scan|source|archiv|edit|revision|mention|attach|export|birth"
)
_MOST_LISTED = 12


def read(content: bytes, options: ReadOptions) -> Extract:
    text, _, remarks = decode(content, options.encoding)
    root = _parsed(text)
    records = [_values(record) for record in _records(root, options.fields)]
    if not records:
        keys = one_line(", ".join(map(".".join, list(_values(root))[:_MOST_LISTED])), 200)
        raise InputError(
            f"No field in it is called `{options.fields.get('text', 'text')}`."
            + f" It has: {keys}." * bool(keys),
            "If it holds letters, say which field is the text: --field text=NAME.",
        )
    paths = list(dict.fromkeys(path for record in records for path in record))
    meanings = {path: meaning for path in paths if (meaning := _meaning(path, options.fields))}
    rows, used = [], set()
    for number, record in enumerate(records, 1):
        best: dict[str, Path] = {}
        for path in sorted(record.keys() & meanings, key=lambda p: (meanings[p][1], p)):
            best.setdefault(meanings[path][0], path)
        used |= set(best.values())
        joints = {field: "\n\n" if field in ("text", "note") else "; " for field in best}
        cells = {field: joints[field].join(record[path]) for field, path in best.items()}
        rows.append((f"record {number}", cells))
    extract = letters_from(rows, "record")
    extract.remarks += remarks
    extract.leave_unread("field", [".".join(path) for path in paths if path not in used])
    return extract


def _parsed(text: str) -> Any:
    """Numbers stay as they were typed."""
    try:
        return json_values(text, parse_int=str, parse_float=str, parse_constant=str)
    except RecursionError as error:
        raise InputError(
            f"It is nested more than {limits.MARKUP_DEPTH} levels deep.", "Export it again."
        ) from error


def _leaves(value: Any, path: Path = (), depth: int = 0) -> Iterator[tuple[Path, str]]:
    limits.check(depth, limits.MARKUP_DEPTH, "levels of nesting")
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, clean(key[:60])), depth + 1)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, path, depth + 1)
    elif value is not None and path and (text := clean(str(value)).strip()):
        yield path, text


def _values(record: Any) -> dict[Path, list[str]]:
    values: dict[Path, list[str]] = {}
    for path, text in _leaves(record):
        values.setdefault(path, []).append(text)
    return values


def _records(value: Any, chosen: Mapping[str, str]) -> Iterator[Any]:
    """The objects that are one letter each. A letter's own list of pages is not a list of them."""
    if isinstance(value, list):
        for inner in value:
            yield from _records(inner, chosen)
        return
    if not isinstance(value, dict):
        return
    values = _values(value)
    found = [(meaning[0], path) for path in values if (meaning := _meaning(path, chosen))]
    texts = [path for field, path in found if field == "text"]
    holders = {path[0] for path in texts if isinstance(value.get(path[0]), list | dict)}
    particulars = [path for field, path in found if field in ("date", "writer", "recipient")]
    is_keyed = len(holders) > 1 and len({path[1:] for path in texts}) < len(texts)
    has_letters = any(
        path[0] in holders
        and (isinstance(value[path[0]], list) or len(holders) > 1 or len(path) > 2)
        for path in particulars
    ) or (not particulars and holders and not any("page" in key.lower() for key in holders))
    if is_keyed or has_letters:
        for key in value:
            yield from _records(value[key], chosen) if key in holders else ()
    elif texts:
        yield value


def _meaning(path: Path, chosen: Mapping[str, str]) -> tuple[str, int] | None:
    """The field that a path gives, and its rank among others that give the same."""
    for field, name in chosen.items():
        steps = name.casefold().split(".")[-len(path) :]
        if [key.casefold() for key in path[-len(steps) :]] == steps:
            return field, 0
    form = len(_FORMS)
    for at in range(len(path) - 1, -1, -1):
        words = slug(_CAMEL.sub(" ", path[at])).split("-")
        if words[-1] in _FORMS:
            form = min(form, _FORMS.index(words.pop()))
        if not words:
            continue
        field = field_named(" ".join(words))
        if not field or field in chosen or any(map(_NOT_THE_LETTERS.search, path[:at])):
            return None
        name = "-".join(words)
        rank = TEXT_NAMES.index(name) if name in TEXT_NAMES else form
        return field, 100 * at + rank
    return None
