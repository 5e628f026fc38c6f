"""Findings in plain words and as plain data, for any front end."""

import textwrap
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import Any

from companion_tui.audit.findings import Citation, Findings, Flag
from companion_tui.base.records import to_json
from companion_tui.base.text import count, one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.persona import Persona

CAUTION = "This is a first pass for a person to review. A text without flags is not proved sound."
_STATUS_WORDS = {
    "exact": "found word for word",
    "altered": "altered",
    "later": "found only in a withheld document",
    "not-theirs": "someone else's words",
    "absent": "in no document",
    "flagged": "flagged by the curator",
}


def as_json(findings: Findings) -> dict[str, Any]:
    return {
        "citations": [to_json(c) for c in findings.citations],
        "flags": [to_json(flag) for flag in findings.flags],
    }


def summary(findings: Findings) -> str:
    """`2 anachronisms, 1 to check; 1 of 2 quotations exact`."""
    tally = Counter(flag.severity for flag in findings.flags if flag.status != "dismissed")
    parts = [count(tally["anachronism"], "anachronism")] if tally["anachronism"] else []
    parts += [f"{tally['check']:,} to check"] if tally["check"] else []
    words = ", ".join(parts) or "No flags"
    if findings.citations:
        exact = sum(citation.status == "exact" for citation in findings.citations)
        words += f"; {exact:,} of {count(len(findings.citations), 'quotation')} exact"
    return words


def heading(flag: Flag) -> str:
    """`anachronism, word`, or `check, idea, proposed by local:smollm3`."""
    by = f", proposed by {flag.by}" if flag.judge == "model" else ""
    verdict = (
        "" if flag.status == "suggested" else f", {flag.status} by {flag.decided_by or flag.by}"
    )
    return f"{flag.severity}, {flag.kind}{by}{verdict}"


def standing(citation: Citation, persona: Persona | None) -> str:
    document = persona.document(citation.document) if persona else None
    where = f": {document.label}" if document else ""
    page = f", page {citation.page}" if citation.page else ""
    return f"{_STATUS_WORDS[citation.status].capitalize()}{where}{page}. {citation.note}".strip()


def plain_report(text: str, findings: Findings, anchor: Anchor, persona: Persona | None) -> str:
    speaker = f", as {persona.name}{' (fiction)' * persona.profile.fiction}" if persona else ""
    return "\n".join(
        [f"Checked at {anchor.words()}{speaker}.", "", *_lines(text, findings, persona)]
    )


def _indented(words: str) -> str:
    return textwrap.fill(one_line(words), 80, initial_indent="    ", subsequent_indent="    ")


def _lines(text: str, findings: Findings, persona: Persona | None) -> Iterator[str]:
    line_ends = [at for at, character in enumerate(text) if character == "\n"]
    for flag in findings.flags:
        line = bisect_left(line_ends, flag.start) + 1
        yield f"Line {line}: “{one_line(flag.text, 60)}” ({heading(flag)})"
        yield from map(_indented, filter(None, (flag.reason, flag.evidence, flag.note)))
        yield ""
    if findings.citations:
        yield "Quotations"
        for citation in findings.citations:
            yield f"  “{one_line(citation.quote, 76)}”"
            yield _indented(standing(citation, persona))
        yield ""
    yield f"{summary(findings)}."
