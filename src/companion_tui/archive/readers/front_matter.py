"""A block of `key: value` lines, or of TOML, at the top of a text file."""

import re

from companion_tui.archive.readers.fields import field_named

_BLOCK = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_ENTRY = re.compile(r"([^\W\d][\w -]{0,40})[:=](.*)")
_QUOTED = re.compile(r"""(["'“‘])(.*)["'”’](?:\s+#.*)?""")


def read_front_matter(text: str) -> tuple[dict[str, str], int]:
    """What it states, and where the document's own text starts.

    Values stay as they were typed, where a YAML library would turn `1943-02` or `3.4.41` into
    something else.
    """
    block = _BLOCK.match(text[:20_000])
    if not block:
        return {}, 0
    values: dict[str, list[str]] = {}
    current: list[str] = []
    is_prose = False
    for line in block[2].split("\n"):
        if entry := _ENTRY.fullmatch(line):
            current = values.setdefault(field_named(entry[1]), [])
            current.append(_value(entry[2]))
        elif line.startswith((" ", "\t", "- ")):
            current.append(_value(line.strip().removeprefix("- ")))
        elif line.strip() and not line.startswith(("#", "[")):
            is_prose = True
    stated = {key: " ".join(pieces).strip() for key, pieces in values.items() if key}
    if not values or (is_prose and not stated):  # only a passage between two rules
        return {}, 0
    return {key: value for key, value in stated.items() if value}, block.end()


def _value(raw: str) -> str:
    raw = raw.strip()
    if quoted := _QUOTED.fullmatch(raw):
        return quoted[2].replace('\\"', '"').replace("''", "'")
    return "" if raw in ("|", ">", "|-", ">-", "~", "null") else raw.partition(" # ")[0].strip()
