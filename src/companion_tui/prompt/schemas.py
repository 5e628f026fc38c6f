"""Builders for the JSON Schemas that a reply is held to."""

from typing import Any

Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "integer"}


def one_of(values: list[Any]) -> Schema:
    return {"type": "string" if isinstance(values[0], str) else "integer", "enum": values}


def shape(**fields: Schema) -> Schema:
    required = list(fields)
    return {
        "type": "object",
        "properties": fields,
        "required": required,
        "additionalProperties": False,
    }


def list_of(item: Schema, most: int, least: int = 0) -> Schema:
    """An array's schema. Its upper bound stops a small model from running on."""
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}
