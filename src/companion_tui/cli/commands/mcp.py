from pathlib import Path

import click

from companion_tui.base.errors import InputError
from companion_tui.base.extras import has_extra, install_advice
from companion_tui.cli import options
from companion_tui.cli.model_options import ask_consent
from companion_tui.cli.output import can_prompt, remark, say


@click.command("mcp")
@options.persona_argument
@click.option(
    "--at", "when", metavar="WHEN", required=True, help="A date, or a moment's id. It cannot move."
)
@options.save_option
@click.option("--allow-remote", is_flag=True, help="Agree, for this run, to send to the chat app.")
@click.option(
    "--request-tokens",
    type=click.IntRange(min=1024),
    metavar="N",
    help="The most tokens handed over at once. Lower it if the chat app cuts them short.",
)
@click.option(
    "--settings", is_flag=True, help="Print the lines for a chat app's settings, and end."
)
def command(
    reference: str,
    when: str,
    save: Path | None,
    allow_remote: bool,
    request_tokens: int | None,
    settings: bool,
) -> None:
    """Serve a persona to your own chat app, over MCP.

    The chat app runs this command, and speaks the Model Context Protocol on its stdin and stdout.
    Without --save, each run that records a reply makes a new transcript in the library.

    \b
    Examples:
      companion mcp nora --at victory --settings
      companion mcp nora --at victory --save visit.toml --allow-remote
    """
    if not has_extra("mcp"):
        raise InputError("Serving a chat app needs the mcp extra.", install_advice("mcp"))
    import asyncio

    from companion_tui.encounter.encounter import new_transcript_path
    from companion_tui.encounter.resume import start_or_resume
    from companion_tui.mcp.settings import settings_lines
    from companion_tui.mcp.tools import Tools
    from companion_tui.providers.consent import ConsentNeeded

    persona = options.ready_persona(reference)
    path = save.absolute() if save else new_transcript_path(persona, persona.anchor(when))
    encounter, anchor = start_or_resume(persona, when, path, shared=True)
    tools = Tools(
        encounter, anchor, remark, allow_remote=allow_remote, request_tokens=request_tokens or 0
    )
    try:
        tools.handout()
    except ConsentNeeded as needed:
        ask_consent(needed)
    if settings:
        given = ["--save", str(path)] * bool(save) + ["--allow-remote"] * allow_remote
        given += ["--request-tokens", str(request_tokens)] * bool(request_tokens)
        say(settings_lines(persona, anchor, given))
        remark("Add these lines to your chat app's settings for MCP servers, and restart it.")
        return
    from companion_tui.mcp.server import serve

    remark(f"Serving {persona.name} on {anchor.words()}. Replies will be saved in {path}")
    if can_prompt():
        remark("This is for a chat app to run: --settings says how. Ctrl+D ends it.")
    asyncio.run(serve(tools))
