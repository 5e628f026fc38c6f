"""Write the pages that are drawn from the code: the command reference and the schema."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from companion_tui.cli.root import companion
from companion_tui.encounter.schema import transcript_schema

DOCS = Path(__file__).parents[1] / "docs"
INTRODUCTION = """\
# Commands

`scripts/write_reference.py` writes this page from each command's `--help`.

`PERSONA` is a bundled or saved name, or a folder.
`WHEN` is a [date](reference/dates.md) or a moment's id.
Results go to stdout; remarks and progress go to stderr. No command waits for an answer when there
is no terminal.

| Exit code | Meaning |
| --- | --- |
| 0 | Done |
| 1 | A gate, seal or verification failed |
| 2 | Bad usage or input |
| 3 | A model or download failed |
| 130 | Interrupted; finished work is kept |

| Variable | Effect |
| --- | --- |
| `COMPANION_HOME` | Moves settings, data and cache into this folder |
| `COMPANION_MIRROR` | A folder searched by hash, subfolders included, before any download |
| `COMPANION_MODELS` | A folder for the evidence and multilingual models, which homes can share |
| `COMPANION_OFFLINE=1` | Forbids every connection but loopback |
| `COMPANION_TIMEOUT` | Seconds of silence to allow a model |
| `NO_COLOR` | Turns colour off |
"""


def every_command(
    command: click.Command = companion, name: str = "companion", parent: click.Context | None = None
) -> Iterator[click.Context]:
    context = click.Context(command, parent, name, terminal_width=96, **command.context_settings)
    yield context
    if isinstance(command, click.Group):
        for child_name in command.list_commands(context):
            if child := command.get_command(context, child_name):
                yield from every_command(child, child_name, context)


def command_reference() -> str:
    sections = (f"\n## {c.command_path}\n\n```text\n{c.get_help()}\n```\n" for c in every_command())
    return INTRODUCTION + "".join(sections)


if __name__ == "__main__":
    (DOCS / "transcript.schema.json").write_text(json.dumps(transcript_schema(), indent=1) + "\n")
    (DOCS / "commands.md").write_text(command_reference(), "utf-8")
