"""The prompts and the vocabulary, which are text files beside this one."""

import tomllib
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}


@cache
def _read(name: str) -> str:
    return files("companion_tui.spec").joinpath(f"prompts/{name}").read_text("utf-8").strip()


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(_read(f"{name}.toml"))


def fill(template: str, /, **values: object) -> str:
    return Template(template).substitute(values)


def prompt(name: str, /, **values: object) -> str:
    return fill(_read(f"{name}.md"), **values)


@cache
def predicates() -> dict[str, str]:
    """Each predicate, and its family."""
    return {word: family for family, words in table("predicates").items() for word in words}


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
    """The bound is what stops a small model from running on."""
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}
