"""Checking each sentence of a text against the record."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from companion_tui.audit.findings import Claim, Evidence
from companion_tui.base.text import sentences
from companion_tui.persona.admission import Admission
from companion_tui.search.find import search


@dataclass(frozen=True)
class ClaimCheck:
    claims: list[Claim] = field(default_factory=list)
    passed_over: list[Evidence] = field(default_factory=list)  # "Also in the record"
    models: str = ""  # the evidence models' identity; empty when they did not weigh the text
    remarks: list[str] = field(default_factory=list)  # what could not be checked, and why


def check_claims(
    text: str, admission: Admission, *, question: str = "", earlier: Sequence[str] = ()
) -> ClaimCheck:
    """`earlier` is what was said before the question, oldest first. This may take seconds."""
    claims = []
    for start, end in sentences(text):
        claim = Claim(text=text[start:end], start=start, end=end, verdict="unsure")
        found = search(admission.persona, admission.documents, claim.text, 1, by_meaning=False)
        for passage in found.passages:
            claim.quote = passage.text[:400].rpartition(" ")[0] or passage.text[:400]
            claim.document, claim.date = passage.document.id, passage.document.date
            claim.source_start, claim.source_end = passage.start, passage.start + len(claim.quote)
        claims.append(claim)
    return ClaimCheck(claims, remarks=["The sentences were not weighed against the record."])
