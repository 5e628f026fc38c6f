"""Every prompt is a text file in this folder, so that a historian can read it."""

import tomllib
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any


@cache
def template(name: str) -> str:
    """The file's text exactly, by its path within this folder."""
    return files(__name__).joinpath(name).read_text("utf-8")


@cache
def template_table(name: str) -> dict[str, Any]:
    return tomllib.loads(template(name))


def filled(name: str, /, **values: object) -> str:
    """The file's text, with a value for each `$placeholder`."""
    return Template(template(name)).substitute(values)
