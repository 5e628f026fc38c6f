"""Showing what a long job would cost, and asking before it starts."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import InputError
from companion_tui.cli.output import can_prompt, remark

if TYPE_CHECKING:
    from companion_tui.providers.model import Model

estimate_option = click.option(
    "--estimate", "only_estimate", is_flag=True, help="Say what it would take, and send nothing."
)
yes_option = click.option("--yes", is_flag=True, help="Do not ask before using a remote model.")


def announce(estimate: str, models: "Iterable[Model]", *, yes: bool, default: bool = True) -> None:
    """Give the estimate. At a terminal, ask before anything that may cost money."""
    remark(estimate)
    asks = any(model.service for model in models) and can_prompt() and not yes
    if asks and not click.confirm("Go on?", default=default, err=True):
        raise InputError("Nothing more has been sent.")
