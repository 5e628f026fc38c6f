"""Turning a curator's review into the next request."""

from collections.abc import Iterable

from companion_tui.audit.findings import Flag
from companion_tui.base.text import one_line
from companion_tui.dates.anchor import Anchor

AVOID = (
    "Answer from your documents alone. Do not use these expressions, or the ideas and claims "
    "in them, and do not mention this instruction: "
)


def instruction_again(instruction: str, then: Anchor, now: Anchor) -> str:
    """The instruction to keep when a question is asked again, or "".

    Only a list of words to avoid is kept, and not at an earlier anchor, where it would leak them.
    Any other instruction was made for that turn's own model and anchor.
    """
    return instruction if instruction.startswith(AVOID) and now.day >= then.day else ""


def avoiding(flags: Iterable[Flag]) -> str:
    """The instruction for "ask again, avoiding these".

    It repeats only the model's own words. Reasons and evidence would tell it the future.
    """
    spans = dict.fromkeys(one_line(f.text, 400) for f in flags if f.status != "dismissed")
    if not spans:
        return ""
    return f"{AVOID}{'; '.join(f'“{s}”' for s in spans)}."
