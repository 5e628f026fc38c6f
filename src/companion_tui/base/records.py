"""Typed records that map to TOML tables. Keys that we do not know are carried along."""

from functools import cache
from typing import Any, Self, TypeVar

import msgspec

Table = dict[str, Any]


class Record(msgspec.Struct, kw_only=True):
    """Subclass with `kw_only=True`. Fields are written in the order of declaration."""

    unknown: Table = msgspec.field(default_factory=dict, name="(unknown)")

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return msgspec.structs.replace(self, **changes)


class StoredAsText:
    """A value that is kept in files as its `str()`."""

    __slots__ = ()

    @classmethod
    def from_text(cls, text: str) -> Self:
        raise NotImplementedError


R = TypeVar("R", bound=Record)


@cache
def _fields(kind: type[Record]) -> dict[str, msgspec.structs.FieldInfo]:
    return {f.encode_name: f for f in msgspec.structs.fields(kind) if f.name != "unknown"}


def _decode(kind: type, value: Any) -> Any:
    assert issubclass(kind, StoredAsText)
    return kind.from_text(str(value))  # str(): people leave the quotes off 1848-02-15


def _keep_unknown(record: Record, table: Table) -> None:
    fields = _fields(type(record))
    for key, raw in table.items():
        if key not in fields:
            record.unknown[key] = raw
        elif isinstance(raw, dict | list):
            value = getattr(record, fields[key].name)
            pairs = zip(value, raw, strict=False) if isinstance(raw, list) else [(value, raw)]
            for child, child_table in pairs:
                if isinstance(child, Record):
                    _keep_unknown(child, child_table)


def from_table(kind: type[R], table: Table) -> R:
    """Validate a table. Raises `msgspec.ValidationError`, which names the key at fault."""
    record = msgspec.convert(table, kind, dec_hook=_decode)
    _keep_unknown(record, table)
    return record


def _plain(value: Any) -> Any:
    if isinstance(value, Record):
        return to_table(value)
    if isinstance(value, list | tuple):
        return [item if type(item) is str else _plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return str(value) if isinstance(value, StoredAsText | str) else value


def to_table(record: Record) -> Table:
    """Plain data for TOML. Empty values are left out where that is their default."""
    table = {}
    for key, field in _fields(type(record)).items():
        value = getattr(record, field.name)
        is_empty_default = not value and (
            value == field.default or field.default_factory is not msgspec.NODEFAULT
        )
        if value is not None and not is_empty_default:
            table[key] = _plain(value)
    return table | record.unknown


def to_json(record: Record) -> Table:
    """Every field, even an empty one, so that a script can count on the keys."""
    return {key: _plain(getattr(record, f.name)) for key, f in _fields(type(record)).items()}
