from typing import TYPE_CHECKING

import click

from companion_tui.cli import options
from companion_tui.cli.model_options import model_options, with_model
from companion_tui.cli.output import say, say_json

if TYPE_CHECKING:
    from companion_tui.cli.doctor import Check
    from companion_tui.providers.choice import ModelChoice

_SIGNS = {"ok": "✓", "absent": "–", "broken": "✗"}


@click.command("doctor")
@click.option("--servers", is_flag=True, help="Look for Ollama, LM Studio and llama.cpp too.")
@model_options
@options.json_option
def command(servers: bool, choice: "ModelChoice", as_json: bool) -> None:
    """Say what works here, and how to mend the rest.

    Nothing is contacted, unless you add --servers, or name a --model to be sent a greeting.

    \b
    Examples:
      companion doctor
      companion doctor --servers
      companion doctor --model anthropic:claude-sonnet-5-5
    """
    from dataclasses import asdict

    from companion_tui.base.errors import ServiceError
    from companion_tui.cli.doctor import attempt, checks
    from companion_tui.prompt.connection import try_out

    found = [*checks(), _servers(look=servers)]
    is_tried = not choice.is_archive
    if is_tried:
        found.append(attempt("Models", "Connection", lambda: with_model(choice, try_out)))
    if as_json:
        is_well = all(check.state != "broken" for check in found)
        say_json({"ok": is_well, "checks": [asdict(check) for check in found]})
    else:
        _print(found)
    if is_tried and found[-1].state == "broken":
        raise SystemExit(ServiceError.exit_code)


def _servers(*, look: bool) -> "Check":
    import asyncio

    from companion_tui.cli.doctor import Check
    from companion_tui.providers.discovery import START_A_SERVER, find_servers

    if not look:
        return Check("Models", "Local servers", "absent", "Not looked for.", "Add --servers.")
    if found := asyncio.run(find_servers()):
        return Check("Models", "Local servers", "ok", ", ".join(choice.name for choice in found))
    return Check("Models", "Local servers", "absent", "None answered.", START_A_SERVER)


def _print(found: "list[Check]") -> None:
    from itertools import groupby
    from shutil import get_terminal_size
    from textwrap import TextWrapper

    width = min(24, max(len(check.name) for check in found))
    wrapper = TextWrapper(
        max(60, get_terminal_size((100, 24)).columns),
        subsequent_indent=" " * (width + 6),
        break_long_words=False,
        break_on_hyphens=False,
    )
    for section, group in groupby(found, lambda check: check.section):
        say(section)
        for check in group:
            line = f"  {_SIGNS[check.state]} {check.name:<{width}}  {check.detail} {check.mend}"
            say(wrapper.fill(line))
        say()
    say("✓ works   – optional, and not set up   ✗ needs mending")
