"""What a label has to say of a reply's words: their sources, and any doubt about them."""

from dataclasses import dataclass, replace

from companion_tui.audit.findings import Flag
from companion_tui.audit.verdicts import Sentence, is_weighed, sentences_of
from companion_tui.base.plain_marks import without_marks
from companion_tui.base.text import Span, one_line
from companion_tui.encounter.flagging import UNNAMED, is_untouched
from companion_tui.export.citations import Reference
from companion_tui.export.publication import Block, Note
from companion_tui.export.trimming import sentence_spans

_SENTENCE_DOUBTS = {
    "contradicted": "found that the papers seem to say otherwise. See",
    "later": "found this only in a later document, which was withheld. See",
    "unrecorded": "found nothing in the papers for this.",
    "unsure": "could not tell whether the papers bear this out.",
}
_QUOTATION_DOUBTS = {
    "altered": "This quotation is not word for word. Compare",
    "translated": "This seems to be a translation, and not the speaker’s very words. Compare",
    "perhaps translated": "This quotation was not found in the papers. It may be a translation.",
    "later": "This is quoted from a document that was withheld at that date:",
    "not-theirs": "These are not the speaker’s own words. They are from",
    "flagged": "The curator has queried this quotation. See",
    "absent": "This quotation was not found in the papers.",
}


@dataclass(frozen=True)
class Remark:
    """What is to be said of some words of a reply."""

    span: Span
    style: str = ""
    lead: str = ""
    source: Reference | None = None
    page: int = 0
    passage: str = ""
    warning: str = ""  # for the curator


def remarks_on(block: Block) -> list[Remark]:
    found = [_of_quotation(note) for note in block.notes if note.citation.end]
    doubted = {remark.span for remark in found if remark.style == "doubted"}
    for flag in block.other_flags:
        remark = _of_flag(flag)
        is_repeat = flag.kind == "quotation" and is_untouched(flag) and remark.span in doubted
        found.append(replace(remark, lead="") if is_repeat else remark)
    if block.turn.voice == "excerpts":
        return found
    quoted = [r for r in found if r.style == "theirs"]
    judged = {(note.sentence.start, note.sentence.end) for note in block.sentences}
    for sentence in sentences_of(block.findings):
        remark = _of_sentence(block, sentence, (sentence.start, sentence.end) in judged)
        is_repeat = remark.lead == "See" and any(
            overlap(q.span, remark.span) and q.source == remark.source for q in quoted
        )
        if remark.warning == "unsure" and any(
            r.style == "doubted" and overlap(r.span, remark.span) for r in found
        ):
            remark = replace(remark, lead="")  # the doubt within it says more
        found += [remark] * (not is_repeat)
        if block.sentences and not remark.style:  # another reader may have flagged it
            found += (_of_flag(flag) for flag in sentence.flags if flag.status != "dismissed")
    return found


def _of_quotation(note: Note) -> Remark:
    c = note.citation
    if note.is_verified:
        return Remark((c.start, c.end), "theirs", "", note.source, c.page)
    lead = _QUOTATION_DOUBTS[c.standing]
    warning = note.verdict[:1].lower() + note.verdict[1:]
    source = note.source if lead[-1] != "." else None
    return Remark((c.start, c.end), "doubted", lead, source, c.page, c.source_text, warning)


def _named(curator: str) -> str:
    name = curator or UNNAMED
    return name[:1].upper() + name[1:]


def _of_flag(flag: Flag) -> Remark:
    """A flag's reason is left off unless it is dated evidence, or a person has stood by it."""
    words = f"“{one_line(flag.text, 40)}”"
    if flag.status == "suggested":
        lead = f"{words} was queried by an automatic check, and no person has ruled on it."
        if flag.judge == "audit" and flag.severity == "anachronism":
            lead += f" {one_line(flag.reason)}"
        return Remark((flag.start, flag.end), "doubted", lead, warning=f"an open flag on {words}")
    who = _named(flag.by if flag.judge == "human" else flag.decided_by)
    lead = f"{who} has flagged {words}. {one_line(flag.note or flag.reason)}".strip()
    return Remark((flag.start, flag.end), "doubted", lead, warning=f"{words} is flagged")


def _of_sentence(block: Block, sentence: Sentence, is_judged: bool) -> Remark:
    claim, span = sentence.claim, (sentence.start, sentence.end)
    if not is_judged or sentence.is_dismissed or claim.verdict == "no-claim":
        return Remark(span)
    who = _named(claim.by) if claim.judge == "human" else "An automatic check"
    lead = f"{who} {_SENTENCE_DOUBTS.get(claim.verdict)}"
    if claim.verdict == "unsure":
        return Remark(span, lead=lead, warning="unsure")
    source = None if claim.verdict == "unrecorded" else block.citer.of(claim)
    cited = source, block.citer.page(claim), claim.quote if source else ""
    if claim.verdict == "supported":
        return Remark(span, "", "See" if source else "", *cited)
    is_open = any(flag.status == "suggested" for flag in sentence.flags)
    warning = sentence.meaning.words + ", with an open flag" * is_open
    return Remark(span, "doubted", lead, *cited, warning)


def overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def is_unweighed(block: Block, span: Span) -> bool:
    """True if neither the evidence models nor a person has judged the sentence."""
    if block.turn.voice == "excerpts":
        return False
    findings = block.findings
    claims = [*findings.claims, *findings.second_reading] if is_weighed(findings) else []
    return not any(overlap(span, (c.start, c.end)) for c in [*claims, *findings.rulings])


@dataclass(frozen=True)
class Listed:
    """A sentence, as the curator is offered it."""

    text: str
    standing: str
    is_doubted: bool


def listed_sentences(block: Block) -> list[Listed]:
    remarks, found = remarks_on(block), []
    for span in sentence_spans(block.turn):
        here = [remark for remark in remarks if overlap(remark.span, span)]
        said = [remark.warning for remark in here if remark.warning]
        if not said and any(remark.source for remark in here):
            said = ["quoted" if any(r.style == "theirs" for r in here) else "supported"]
        said += ["not weighed"] * is_unweighed(block, span)
        text = without_marks(one_line(block.turn.reply[span[0] : span[1]]))
        is_doubted = any(remark.style == "doubted" for remark in here)
        found.append(Listed(text, "; ".join(dict.fromkeys(said)), is_doubted))
    return found
