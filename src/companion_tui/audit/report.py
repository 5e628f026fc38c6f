"""Findings in plain words and as plain data, for any front end."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import Any

from companion_tui.audit.findings import Citation, Findings, Flag
from companion_tui.base.records import to_table
from companion_tui.base.text import count, one_line
from companion_tui.persona.persona import Persona

CAUTION = "This is a first pass for a person to review. A text without flags is not proved sound."
_STATUS_WORDS = {
    "exact": "found word for word",
    "altered": "altered",
    "later": "found only in a withheld document",
    "not-theirs": "someone else's words",
    "absent": "in no document",
}


def as_json(findings: Findings) -> dict[str, Any]:
    return {
        "citations": [{"document": "", **to_table(c)} for c in findings.citations],
        "flags": [{"reason": "", **to_table(flag)} for flag in findings.flags],
    }


def summary(findings: Findings) -> str:
    """`2 anachronisms, 1 to check; 1 of 2 quotations exact`."""
    tally = Counter(flag.severity for flag in findings.flags)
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
    return f"{flag.severity}, {flag.kind}{by}"


def standing(citation: Citation, persona: Persona | None) -> str:
    document = persona.document(citation.document) if persona else None
    where = f": {document.label}" if document else ""
    page = f", page {citation.page}" if citation.page else ""
    return f"{_STATUS_WORDS[citation.status].capitalize()}{where}{page}. {citation.note}".strip()


def plain_report(text: str, findings: Findings, persona: Persona | None) -> Iterator[str]:
    line_ends = [at for at, character in enumerate(text) if character == "\n"]
    for flag in findings.flags:
        line = bisect_left(line_ends, flag.start) + 1
        mark = "⚑" if flag.severity == "anachronism" else "?"
        yield f"{mark} line {line}: “{one_line(flag.text, 100)}” ({heading(flag)})"
        yield from (f"    {one_line(detail)}" for detail in (flag.reason, flag.evidence) if detail)
        yield ""
    if findings.citations:
        yield "Quotations"
        for citation in findings.citations:
            yield f"  {citation.status}: “{one_line(citation.quote, 100)}”"
            yield f"    {one_line(standing(citation, persona))}"
        yield ""
    yield f"{summary(findings)}."
