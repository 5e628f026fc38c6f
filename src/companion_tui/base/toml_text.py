"""Writing TOML that is exact and makes small diffs.

tomli-w alone flips a whole array between inline and `[[block]]` form when one row grows, and its
multiline strings lose CRLF. So we write the headers ourselves and give it one value at a time.
"""

import tomllib
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import tomli_w

from companion_tui.base.records import Table


@lru_cache(maxsize=16_384, typed=True)
def _plain_statement(key: str, value: str | int) -> str:
    if isinstance(value, str) and "\n" in value:
        readable = tomli_w.dumps({key: value}, multiline_strings=True)
        if tomllib.loads(readable)[key] == value:
            return readable
    return tomli_w.dumps({key: value})


def _statement(key: str, value: Any) -> str:
    is_plain = isinstance(value, str | int)
    return _plain_statement(key, value) if is_plain else tomli_w.dumps({key: value})


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _pieces(table: Table, prefix: str) -> Iterator[str]:
    nested = {k: v for k, v in table.items() if isinstance(v, dict) or _is_rows(v)}
    yield from (_statement(key, value) for key, value in table.items() if key not in nested)
    for key, value in nested.items():
        name = prefix + _plain_statement(key, "").removesuffix(' = ""\n')
        for row in value if isinstance(value, list) else [value]:
            yield f"\n[[{name}]]\n" if isinstance(value, list) else f"\n[{name}]\n"
            yield from _pieces(row, name + ".")


def render(table: Table) -> str:
    return "".join(_pieces(table, ""))


def amend(text: str, before: Table, after: Table) -> str:
    """Apply the change from `before` to `after` to a person's own file, keeping its comments."""
    import tomlkit

    def item(value: Any) -> Any:
        return tomlkit.parse(render({"value": value}))["value"]

    def amend_rows(rows: Any, old: list[Table], new: list[Table]) -> None:
        for row, old_row, new_row in zip(rows, old, new, strict=False):
            amend_table(row, old_row, new_row)
        del rows[len(new) :]
        for new_row in new[len(old) :]:
            rows.append(item([new_row])[0])

    def amend_table(table: Any, old: Table, new: Table) -> None:
        for key in old.keys() - new.keys():
            table.pop(key, None)
        for key, value in new.items():
            if old.get(key) == value:
                continue
            if key in table and isinstance(value, dict) and isinstance(old.get(key), dict):
                amend_table(table[key], old[key], value)
            elif key in table and _is_rows(value) and _is_rows(old.get(key)):
                amend_rows(table[key], old[key], value)
            else:
                table[key] = item(value)

    document = tomlkit.parse(text)
    amend_table(document, before, after)
    return tomlkit.dumps(document)
