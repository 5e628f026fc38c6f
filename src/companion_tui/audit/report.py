"""Findings in plain words and as plain data, for any front end."""

import textwrap
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from companion_tui.audit.findings import Citation, Claim, Findings, Flag
from companion_tui.audit.verdicts import (
    ALSO,
    decisions,
    is_weighed,
    meaning_of,
    sentences_of,
    sum_up,
    whose,
)
from companion_tui.base.records import to_json
from companion_tui.base.text import count, one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.persona import Persona

CAUTION = "This is a first pass for a person to review. A text without flags is not proved sound."
_STATUS_WORDS = {
    "exact": "found word for word",
    "altered": "altered",
    "translated": "translated",
    "perhaps translated": "not found, and perhaps a translation",
    "later": "found only in a withheld document",
    "not-theirs": "someone else's words",
    "absent": "in no document",
    "flagged": "flagged by the curator",
}


def as_json(findings: Findings) -> dict[str, Any]:
    return {
        "citations": [to_json(c) for c in findings.citations],
        "flags": [to_json(flag) for flag in findings.flags],
        "claims": [to_json(claim) for claim in findings.claims],
        "weighed": is_weighed(findings),
        "evidence_models": findings.models,
        "passed_over": [to_json(passage) for passage in findings.passed_over],
        "second_reading": [to_json(claim) for claim in findings.second_reading],
        "rulings": [to_json(claim) for claim in findings.rulings],
        "remarks": findings.remarks,
    }


def summary(findings: Findings) -> str:
    """`2 anachronisms, 1 to check; 3 supported, 1 unsure; 1 of 2 quotations exact`."""
    tally = Counter(flag.severity for flag in findings.flags if flag.status != "dismissed")
    parts = [count(tally["anachronism"], "anachronism")] if tally["anachronism"] else []
    parts += [f"{tally['check']:,} to check"] if tally["check"] else []
    words = f"{', '.join(parts) or 'No flags'}; {sum_up(findings)}"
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
    return f"{_STATUS_WORDS[citation.standing].capitalize()}{where}{page}. {citation.note}".strip()


def other_flags(findings: Findings) -> list[Flag]:
    """Those that are not already told with a sentence's verdict."""
    told = {id(flag) for sentence in sentences_of(findings) for flag in sentence.flags}
    return [flag for flag in findings.flags if id(flag) not in told]


def verdict_words(claim: Claim) -> str:
    """`supported`, or `contradicted, says the second reader, local:smollm3`."""
    words = meaning_of(claim).words
    return words if claim.judge == "audit" else f"{words}, says {whose(claim)}"


def verdict_lines(
    findings: Findings, label: Callable[[str], str], *, in_full: bool = True
) -> Iterator[str]:
    """Each claim and its passage, and what was passed over. `label` names a document by its id.

    Unless `in_full`, only a doubtful sentence has its passage quoted.
    """
    for sentence in sentences_of(findings) if in_full or is_weighed(findings) else ():
        claim, meaning = sentence.claim, sentence.meaning
        if not meaning.sign and not sentence.others:
            continue
        yield f"{meaning.sign or '-'} {verdict_words(claim)}: “{one_line(claim.text, 60)}”"
        is_told = in_full or meaning.flag_kind
        if (is_told or claim.rests_on) and claim.reason:
            yield _indented(claim.reason)
        if claim.document:
            quote = f": “{claim.quote}”" if is_told else ""
            yield _indented(f"{meaning.passage or 'See'}: {label(claim.document)}{quote}")
        if said := decisions(sentence):
            yield _indented(f"({'; '.join(said)})")
    if findings.passed_over:
        yield f"{ALSO}:"
        yield from (_indented(f"{label(p.document)}: “{p.quote}”") for p in findings.passed_over)


def plain_report(text: str, findings: Findings, anchor: Anchor, persona: Persona | None) -> str:
    speaker = f", as {persona.name}{' (fiction)' * persona.profile.fiction}" if persona else ""
    return "\n".join(
        [f"Checked at {anchor.words()}{speaker}.", "", *_lines(text, findings, persona)]
    )


def _indented(words: str) -> str:
    return textwrap.fill(one_line(words), 80, initial_indent="    ", subsequent_indent="    ")


def _lines(text: str, findings: Findings, persona: Persona | None) -> Iterator[str]:
    line_ends = [at for at, character in enumerate(text) if character == "\n"]
    for flag in other_flags(findings):
        line = bisect_left(line_ends, flag.start) + 1
        yield f"Line {line}: “{one_line(flag.text, 60)}” ({heading(flag)})"
        yield from map(_indented, filter(None, (flag.reason, flag.evidence, flag.note)))
        yield ""
    documents = persona.chronology.by_id if persona else {}
    if lines := list(
        verdict_lines(findings, lambda k: documents[k].label if k in documents else k)
    ):
        yield from ("Sentences", *lines, "")
    if findings.citations:
        yield "Quotations"
        for citation in findings.citations:
            yield f"  “{one_line(citation.quote, 76)}”"
            yield _indented(standing(citation, persona))
        yield ""
    yield f"{summary(findings)}."
