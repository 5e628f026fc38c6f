"""Asking by paste: many units go in one prompt, and each is kept as if it had gone alone."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile
from string import Template
from typing import Any

import msgspec

from companion_tui.base.progress import Progress
from companion_tui.base.text import estimate_tokens
from companion_tui.experiments import runner
from companion_tui.experiments.results import Results
from companion_tui.persona.admission import Admission
from companion_tui.prompt.request import make_request
from companion_tui.prompt.schemas import NUMBER, TEXT, list_of, shape
from companion_tui.prompt.templates import template_table
from companion_tui.providers.events import Ended, Reply
from companion_tui.providers.paste import PasteModel
from companion_tui.providers.request import Message, Part, Request, part_text
from companion_tui.providers.workload import Unit
from companion_tui.spec.model_cache import ask_pasted, packed

_MOST_REPLIES, _MOST_SCORES = 30, 150  # in one paste
_LEAST_ROOM = 2000  # for the items, however much goes before them
Parts = Sequence[Part]


class BundleReply(msgspec.Struct):
    items: list[dict[str, Any]]


def _shared(every: Sequence[Parts]) -> list[Part]:
    """The parts that all begin with."""
    return [row[0] for row in takewhile(lambda row: len(set(row)) == 1, zip(*every, strict=False))]


def _split(units: Sequence[Unit]) -> tuple[Parts, list[Parts], Parts]:
    """What all have first, what each has of its own, and what all have last."""
    every: list[Parts] = [unit.request.messages[0].parts for unit in units]
    head = _shared(every) if units[1:] and not units[0].request.schema else []
    rest = [parts[len(head) :] for parts in every]
    tail = _shared([parts[:0:-1] for parts in rest])[::-1] if units[1:] else []
    return head, [parts[: len(parts) - len(tail)] for parts in rest], tail


def _tokens(parts: Parts) -> int:
    return sum(estimate_tokens(part_text(part)) for part in parts) + 5


def bundles(units: Sequence[Unit]) -> Iterator[list[Unit]]:
    """No two conditions, or repeats of one, share a paste. A judge's items all may."""
    groups: dict[tuple[str, ...], list[Unit]] = {}
    for unit in units:
        arm = "" if unit.request.schema else unit.key.partition("/")[0]
        groups.setdefault((unit.model.name, unit.request.system, arm), []).append(unit)
    for group in groups.values():
        head, own, tail = _split(group)
        first, sizes = group[0], {u.id: _tokens(p) for u, p in zip(group, own, strict=True)}
        fixed = _tokens([first.request.system, *head, *tail]) + 200
        room = max(_LEAST_ROOM, first.model.profile.context_tokens - fixed)
        least = room // (_MOST_SCORES if first.request.schema else _MOST_REPLIES)
        rows = [(unit, max(least, sizes[unit.id])) for unit in group]
        yield from ([unit for unit, _ in run] for run in packed(rows, lambda row: row[1], room))


def request_for(units: Sequence[Unit], admission: Admission | None) -> Request:
    first, (head, own, tail) = units[0].request, _split(units)
    instruction = Template(template_table("heldout/texts.toml")["bundle"]["instruction"])
    items = [part for number, parts in enumerate(own, 1) for part in (f"Item {number}", *parts)]
    item = shape(number=NUMBER, **(first.schema["properties"] if first.schema else {"reply": TEXT}))
    origins = {id(origin): origin for unit in units for origin in unit.request.origins}
    return make_request(
        first.system,
        (Message("user", (*head, instruction.substitute(count=len(units)), *items, *tail)),),
        tuple(origins.values()),
        sum(unit.request.max_tokens for unit in units),
        shape(items=list_of(item, len(units), len(units))),
        admission=admission,
        exemption=first.exemption,
    )


def _replies(units: Sequence[Unit], answer: BundleReply) -> list[tuple[Unit, str]]:
    """Those of `units` that have an entry of the right kind."""
    by_number, found = {str(item.get("number")): item for item in answer.items}, []
    for number, unit in enumerate(units, 1):
        item = by_number.get(str(number), {})
        if unit.request.schema:
            if item.keys() >= unit.request.schema["properties"].keys():
                found.append((unit, json.dumps(item)))
        elif isinstance(reply := item.get("reply"), str) and reply.strip():
            found.append((unit, reply))
    return found


def pastes(units: Sequence[Unit]) -> int:
    return len(list(bundles([unit for unit in units if unit.model.is_pasted])))


async def run_units(
    units: Sequence[Unit],
    results: Results,
    pace: runner.Pace,
    progress: Progress,
    label: str,
    admission: Admission | None = None,
    pastes_after: int = 0,
) -> runner.RunSummary:
    """As `runner.run_units`. Items that a pasted reply leaves out go in a further paste."""
    pasted = [unit for unit in units if unit.model.is_pasted]
    while waiting := runner.pending(pasted, results):
        progress(label, len(pasted) - len(waiting), len(pasted))
        bundle, *others = bundles(waiting)
        model, request = bundle[0].model, request_for(bundle, admission)
        assert isinstance(model, PasteModel)
        model.left = 1 + len(others) + pastes_after
        answer = await ask_pasted(model, request, BundleReply, partial(_replies, bundle))
        for unit, reply in _replies(bundle, answer):
            results.keep(unit, Reply(reply, Ended("complete")), batch=f"paste {request.sha256()}")
    return await runner.run_units(units, results, pace, progress, label)
