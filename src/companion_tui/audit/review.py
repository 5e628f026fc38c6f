"""Turning a curator's review into the next request."""

from collections.abc import Iterable

from companion_tui.audit.findings import Flag
from companion_tui.base.text import one_line


def avoiding(flags: Iterable[Flag]) -> str:
    """The instruction for "ask again, avoiding these".

    It repeats only the model's own words. Reasons and evidence would tell it the future.
    """
    spans = dict.fromkeys(one_line(f.text, 120) for f in flags if f.status != "dismissed")
    if not spans:
        return ""
    return (
        "Answer from your documents alone. Do not use these expressions, or the ideas and claims "
        f"in them, and do not mention this instruction: {'; '.join(f'“{s}”' for s in spans)}."
    )
