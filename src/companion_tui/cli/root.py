"""Finds the command to run, importing only that one, and turns our errors into exit codes."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.files import explanation
from companion_tui.cli.output import remark
from companion_tui.version import __version__

# Each is the `command` of the module of the same name in `cli/commands/`.
SECTIONS = {
    "Converse": ["open", "ask", "chat", "compare", "committee", "mcp"],
    "Documents": [
        "personas",
        "new",
        "add",
        "docs",
        "search",
        "context",
        "catalog",
        "people",
        "pack",
        "unpack",
    ],
    "Check and publish": [
        "check",
        "review",
        "gold",
        "verify",
        "replay",
        "diff",
        "merge",
        "export",
        "label",
    ],
    "Instruments": ["study", "spec"],
    "Set up": ["doctor", "models", "completion"],
}
COMMANDS = [name for names in SECTIONS.values() for name in names]
_OWN_OPTIONS = ("--help", "-h", "--version")


class Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"companion_tui.cli.commands.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing and (not args or args[0] not in (*COMMANDS, *_OWN_OPTIONS)):
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, names in SECTIONS.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(section):
                formatter.write_dl([(n, c.get_short_help_str(66)) for n, c in commands if c])

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows is not UTF-8 by default
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except CompanionError as error:
            remark(str(error))
            ctx.exit(error.exit_code)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except OSError as error:
            remark(str(explanation("use", error.filename or "a file", error)))
            ctx.exit(InputError.exit_code)
        except KeyboardInterrupt:
            remark("Stopped. Finished work has been kept.")
            ctx.exit(130)


@click.group(
    cls=Root,
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="[PERSONA | TRANSCRIPT | FOLDER | COMMAND ...]",
)
@click.version_option(__version__, prog_name="companion")
def companion() -> None:
    """Converse with a persona that is given only what was written by a date you choose.

    \b
    Examples:
      companion                        open the app
      companion lincoln --at 1848-03-01
      companion ask nora "What do you think of the war?" --at 1940
    """
