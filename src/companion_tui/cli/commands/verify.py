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
    Exits 1 if anything has changed. Words cut or retyped in the catalog since are listed, and
    are no fault.

    \b
    Examples:
      companion verify visit.toml
      companion verify visit.toml --json
    """
    from companion_tui.encounter.verify import CANNOT_PROVE, corrections, verify

    encounter = options.open_transcript(path, persona)
    faults, turns = verify(encounter), len(encounter.transcript.turns)
    corrected = corrections(encounter)
    elsewhere = sum(bool(turn.elsewhere) for turn in encounter.transcript.turns)
    unknown = (
        f"Made elsewhere: {count(elsewhere, 'turn')}. Nothing is known of what that chatbot was "
        "told or given, only that its words are as they were brought in."
    )
    limits = f"{unknown} {CANNOT_PROVE}" if elsewhere else CANNOT_PROVE
    if as_json:
        say_json(
            {
                "ok": not faults,
                "turns": turns,
                "made_elsewhere": elsewhere,
                "faults": [{"turn": each.turn, "cause": each.cause} for each in faults],
                "corrections": [{"turn": each.turn, "cause": each.cause} for each in corrected],
                "limits": limits,
            }
        )
    else:
        for line in [*faults, *corrected]:
            say(str(line))
        if not faults:
            agree = "requests, documents, quotations and flags agree"
            if corrected:
                agree = "the record of what was sent is sound, with the corrections above"
            if elsewhere:
                agree = "replies, quotations and flags agree"
                agree += ", as do the requests made here" * (elsewhere < turns)
            say(f"Verified {count(turns, 'turn')}: {agree}.")
            if elsewhere:
                say(unknown)
            remark(CANNOT_PROVE)
    if faults:
        failed = len({fault.turn for fault in faults})
        raise CheckFailed(
            f"{failed} of {count(turns, 'turn')} failed verification.",
            "Restore what changed, or ask again with `companion replay`.",
        )
