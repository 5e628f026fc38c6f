"""Asking a model for data, and making sense of what small models send back."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from companion_tui.base.errors import ServiceError
from companion_tui.base.text import one_line
from companion_tui.prompt.request import asking_for
from companion_tui.providers.model import Model
from companion_tui.providers.request import Request, schema_instruction

S = TypeVar("S", bound=msgspec.Struct)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*[}\]])', re.DOTALL)
_MOST_STARTS_TRIED = 20


def schema_of(kind: type[msgspec.Struct]) -> dict[str, Any]:
    """A schema with no references, which is all that some servers can follow."""
    schema = msgspec.json.schema(kind)
    definitions = schema.pop("$defs", {})

    def inlined(node: Any) -> Any:
        if isinstance(node, list):
            return [inlined(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return inlined(definitions[node["$ref"].rpartition("/")[2]])
        closed = {"additionalProperties": False} if node.get("type") == "object" else {}
        return closed | {key: inlined(value) for key, value in node.items()}

    return dict(inlined(schema))


def _values(text: str) -> Iterator[Any]:
    """Each outermost JSON object or list in `text`. Nothing is taken from inside a broken one."""
    text = _TRAILING_COMMA.sub(lambda match: match[1] or "", text)
    decoder, position = json.JSONDecoder(strict=False), 0
    for _ in range(_MOST_STARTS_TRIED):
        if not (opening := re.compile(r"[{\[]").search(text, position)):
            return
        try:
            value, position = decoder.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            # Prose in brackets is passed over. JSON that breaks off ends the search.
            if error.pos > opening.end() and '"' in text[opening.end() : error.pos]:
                return
            position = opening.end()
        except (RecursionError, ValueError):
            return
        else:
            yield value


def parse_json(text: str, kind: type[S]) -> S:
    """Read `kind` out of code fences and chatter. Raises `ValueError`, saying what is wrong."""
    fault = "it held no whole JSON object"
    names = [field.encode_name for field in msgspec.structs.fields(kind)]
    for value in _values(text):
        if isinstance(value, list) and len(names) == 1:
            value = {names[0]: value}
        if not isinstance(value, dict) or (value and value.keys().isdisjoint(names)):
            continue
        try:
            return msgspec.json.decode(json.dumps(value), type=kind, strict=False)
        except (msgspec.DecodeError, msgspec.ValidationError) as error:
            fault = one_line(str(error), 160)
    raise ValueError(fault)


async def ask_json(model: Model, request: Request, kind: type[S], tries: int = 2) -> S:
    """Raises `ServiceError` if the model fails, or `tries` replies in a row cannot be read."""
    schema = request.schema or schema_of(kind)
    asking = request = asking_for(request, schema)
    fault = ""
    for _ in range(tries):
        reply = await model.complete(asking)
        if reply.ended.prompt_cut or reply.ended.status not in ("complete", "incomplete"):
            raise ServiceError(reply.ended.problem or "The model gave no answer.")
        try:
            return parse_json(reply.text, kind)
        except ValueError as error:
            fault = str(error) if reply.is_sound else "it was too long, or cut short"
        note = f"Your last reply could not be used: {fault}. {schema_instruction(schema)}"
        asking = asking_for(request, schema, note)
    raise ServiceError(
        f"{model.name} did not answer in the form asked for: {fault}.",
        "Try again, or choose a more capable model.",
    )
