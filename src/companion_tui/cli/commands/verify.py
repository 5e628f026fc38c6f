from pathlib import Path

import click

from companion_tui.base.errors import CheckFailed
from companion_tui.base.text import count
from companion_tui.cli import options
from companion_tui.cli.output import remark, say, say_json


@click.command("verify")
@options.transcript_argument
@click.option("--persona", metavar="PERSONA", help="Where the persona is, if it has moved.")
@options.json_option
def command(path: Path, persona: str | None, as_json: bool) -> None:
    """Check a transcript's receipts, offline.

    Rebuilds each request and compares its hash, and rechecks each document, quotation and flag.
    Exits 1 if anything has changed.

    \b
    Examples:
      companion verify visit.toml
      companion verify visit.toml --json
    """
    from companion_tui.encounter.verify import CANNOT_PROVE, verify

    encounter = options.open_transcript(path, persona)
    faults, turns = verify(encounter), len(encounter.transcript.turns)
    if as_json:
        listed = [{"turn": fault.turn, "cause": fault.cause} for fault in faults]
        say_json({"ok": not faults, "turns": turns, "faults": listed, "limits": CANNOT_PROVE})
    else:
        for fault in faults:
            say(str(fault))
        if not faults:
            say(
                f"Verified {count(turns, 'turn')}: requests, documents, quotations and flags agree."
            )
            remark(CANNOT_PROVE)
    if faults:
        failed = len({fault.turn for fault in faults})
        raise CheckFailed(
            f"{failed} of {count(turns, 'turn')} failed verification.",
            "Restore what changed, or ask again with `companion replay`.",
        )
