from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.files import read_bytes, unused_path
from companion_tui.cli import options
from companion_tui.cli.model_options import model_options, with_model
from companion_tui.cli.output import progress_bar, remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.model import Model


@click.command("replay")
@options.transcript_argument
@options.at_option
@click.option("--prompt", type=options.FILE, metavar="FILE", help="Another framing prompt.")
@click.option("--out", "--save", type=options.FILE, metavar="FILE", help="The new transcript.")
@click.option("--persona", metavar="PERSONA", help="Where the persona is, if it has moved.")
@model_options
@options.json_option
def command(
    path: Path,
    when: str | None,
    prompt: Path | None,
    out: Path | None,
    persona: str | None,
    choice: "ModelChoice",
    as_json: bool,
) -> None:
    """Ask a transcript's questions again, into a new file.

    Prints the new file's name. The model is the one you name here, never the one in the file.

    \b
    Examples:
      companion replay visit.toml --at 1939 --out earlier.toml
      companion replay visit.toml --model ollama:llama3.2 --prompt strict.md
    """
    from companion_tui.cli.replies import has_failed, print_remarks
    from companion_tui.encounter.replay import Replay
    from companion_tui.export.json import turn_json

    original = options.open_transcript(path, persona)
    template = read_bytes(prompt).decode("utf-8-sig", "replace") if prompt else ""
    if prompt and not template.strip():
        raise InputError(f"{prompt} is empty.", "Write a framing prompt in it, or leave it out.")
    if not prompt and any(turn.prompt_source == "given" for turn in original.transcript.turns):
        remark("It was made with --prompt. Without that, the persona's usual prompt is used.")
    out = out or unused_path(path.with_stem(f"{path.stem}-replay"))
    replay = Replay(original, out, when=when or "", template=template)
    total = len(original.transcript.turns)
    with progress_bar() as progress:
        for turn in original.transcript.turns:
            original.persona(turn).texts.fetch(progress)

    async def ask_again(model: "Model") -> None:
        async for turn in replay.turns(model):
            remark(f"Turn {turn.number} of {total}: {turn.status}")
            print_remarks(replay.encounter, turn)

    with_model(choice, ask_again)
    turns = replay.encounter.transcript.turns
    if as_json:
        say_json({"file": str(replay.encounter.path), "turns": list(map(turn_json, turns))})
    else:
        say(str(replay.encounter.path))
    if any(map(has_failed, turns)):
        raise SystemExit(ServiceError.exit_code)
