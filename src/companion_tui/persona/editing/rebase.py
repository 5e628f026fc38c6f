"""Makes a change again on a record that has moved on, as undo and a second window both need."""

from collections.abc import Sequence
from typing import TypeVar

from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.base.errors import ConflictError
from companion_tui.base.records import R

Listed = TypeVar("Listed", Source, Document)


def clash(what: str) -> ConflictError:
    return ConflictError(
        f"{what} was changed by another window or program, and has not been overwritten.",
        "Look at it as it is now, and make your change again if it is still needed.",
    )


def rebased_record(before: R, after: R, now: R, name: str) -> R:
    """`now`, with the fields that differ between `before` and `after`."""
    changes = {}
    for field in before.__struct_fields__:
        old, new = getattr(before, field), getattr(after, field)
        if old != new:
            if getattr(now, field) not in (old, new):
                raise clash(name)
            changes[field] = new
    return now.but(**changes)


def rebased_catalog(before: Catalog, after: Catalog, now: Catalog) -> Catalog:
    if now is before:
        return after
    old, new, current = _layouts(before), _layouts(after), _layouts(now)
    for source in [*before.sources, *after.sources]:
        key = source.id
        if old.get(key) != new.get(key) and old.get(key) != current.get(key):
            raise clash(source.name)  # offsets from two different texts must never mix
    return now.but(
        sources=_rebased_list(before.sources, after.sources, now.sources),
        documents=_rebased_list(before.documents, after.documents, now.documents),
    )


def _layouts(catalog: Catalog) -> dict[str, list[object]]:
    layouts: dict[str, list[object]] = {source.id: [source] for source in catalog.sources}
    for d in sorted(catalog.documents, key=lambda document: document.id):
        layouts[d.source].append((d.id, d.start, d.end, d.cuts))
    return layouts


def _rebased_list(
    before: Sequence[Listed], after: Sequence[Listed], now: Sequence[Listed]
) -> list[Listed]:
    old: dict[str, Listed] = {item.id: item for item in before}
    new: dict[str, Listed] = {item.id: item for item in after}
    current = {item.id: item for item in now}
    for key in dict.fromkeys([*old, *new]):
        was, wanted, found = old.get(key), new.get(key), current.get(key)
        if was == wanted:
            continue
        named = wanted or old[key]
        name = f"“{named.title}”" if isinstance(named, Document) else named.name
        if was and wanted and found:
            current[key] = rebased_record(was, wanted, found, name)
        elif found != was:
            raise clash(name)
        elif wanted:
            current[key] = wanted
        else:
            del current[key]
    places = {key: place for place, key in enumerate(new)}
    return sorted(current.values(), key=lambda item: places.get(item.id, len(places)))
