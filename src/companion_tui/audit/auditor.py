"""The audit of one text at one anchor. It needs no chat model and no network."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from companion_tui.audit import claims
from companion_tui.audit.disclaimers import is_disclaimed, is_pointed_at
from companion_tui.audit.findings import Citation, Claim, Findings, Flag
from companion_tui.audit.hindsight import hindsight, later_dates
from companion_tui.audit.knowledge import Knowledge
from companion_tui.audit.later_words import later_word
from companion_tui.audit.own_future import later_phrases
from companion_tui.audit.quotations import check_quotations, locate
from companion_tui.audit.quote_marks import quoted_spans
from companion_tui.audit.rules import Rules, apply_rules, load_rules
from companion_tui.audit.terms import lexicon
from companion_tui.audit.unrecorded import unrecorded
from companion_tui.audit.verdicts import evidence_in, flags_for, with_passage
from companion_tui.audit.word_index import index_of
from companion_tui.audit.words import TokenizedText, keys_of
from companion_tui.base.errors import InputError
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import Span, sentences
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.providers.events import Cited

# Where two checks mark the same words with the same severity, the first named here is kept.
_PRECEDENCE = ("rule", "quotations", "own-future", "lexicon", "hindsight", "record")
_NO_PERSONA = "Without a persona there is no record to weigh the sentences against."


def audit(
    text: str,
    anchor: Anchor,
    persona: Persona | None = None,
    *,
    question: str = "",
    shown: Sequence[str] = (),
    cited: Sequence[Cited] = (),
    generated: bool = True,
) -> Findings:
    """The citations and flags for a text at an anchor.

    `shown` is other text that the persona has seen. Text that is not `generated`, such as
    excerpts, has only its quotations checked.
    """
    reply, heard = TokenizedText(text), TokenizedText("\n\n".join([question, *shown]))
    knowledge, quoted = None, Findings()
    if persona:
        named = [persona.document(name) for name in dict.fromkeys(c.document for c in cited)]
        is_placed = not generated and all(named) and (named or not list(quoted_spans(text)))
        only = list(filter(None, named)) if is_placed else None
        knowledge = Knowledge(admit(persona, anchor), only)
        quoted = check_quotations(reply, knowledge, heard, cited, generated)
    if not generated:
        return quoted
    rules, remarks = _rules(persona)
    ruled, allowed = apply_rules(rules, reply, anchor)
    verified = [(c.start, c.end) for c in quoted.citations if c.status == "exact"]
    settled = _mask(text, [*allowed, *verified])
    found = _unless_disclaimed([*ruled, *_terms(reply, anchor, knowledge, heard)], reply, heard)
    found += [*_looking_back(reply, anchor, knowledge), *quoted.flags]
    withheld = _mask(text, ((c.start, c.end) for c in quoted.citations if c.status == "later"))
    found = [f for f in found if f.by != "own-future" or not _is_within(f, withheld, reply)]
    kept = [flag for flag in found if flag.by == "rule" or not _is_within(flag, settled, reply)]
    return Findings(quoted.citations, _one_to_a_span(kept, text), remarks)


def with_claims(
    findings: Findings,
    text: str,
    anchor: Anchor,
    persona: Persona | None,
    progress: Progress = no_progress,
    *,
    question: str = "",
) -> Findings:
    """The audit's findings, with a verdict for each sentence too. This may take seconds."""
    if persona is None:
        return replace(findings, remarks=[*findings.remarks, _NO_PERSONA])
    check = claims.check_claims(text, admit(persona, anchor), question=question, progress=progress)
    return replace(
        findings,
        flags=sorted([*findings.flags, *flags_for(check.claims)], key=lambda f: (f.start, f.end)),
        remarks=[*findings.remarks, *check.remarks],
        claims=check.claims,
        passed_over=check.passed_over,
        models=check.models,
    )


def full_audit(text: str, anchor: Anchor, persona: Persona | None, question: str = "") -> Findings:
    found = audit(text, anchor, persona, question=question)
    return with_claims(found, text, anchor, persona, question=question)


def excerpt_claims(text: str, citations: Sequence[Citation], persona: Persona) -> list[Claim]:
    """The archive voice's sentences: those that we find in their document, and its own remarks."""
    found = []
    for start, end in sentences(text):
        claim = Claim(text=text[start:end], start=start, end=end, verdict="no-claim")
        cited = next((c for c in citations if c.start < end and start < c.end), None)
        if cited and cited.status == "exact" and (document := persona.document(cited.document)):
            source, at = persona.text(document), cited.source_start
            words = text[max(start, cited.start) : min(end, cited.end)]
            if span := locate(words, source[at : cited.source_end]):
                passage = evidence_in(document, source, (at + span[0], at + span[1]))
                claim = with_passage(claim, passage)
                claim.verdict, claim.reason = "supported", "It is an excerpt, word for word."
        found.append(claim)
    return found


def question_warnings(question: str, anchor: Anchor, persona: Persona | None) -> list[Flag]:
    """Flags for the words in a question that give the future away."""
    text = TokenizedText(question)
    knowledge = Knowledge(admit(persona, anchor)) if persona else None
    ruled, allowed = apply_rules(_rules(persona)[0], text, anchor)
    flags = [
        *ruled,
        *_terms(text, anchor, knowledge, TokenizedText("")),
        *later_dates(text, anchor.day),
    ]
    settled = _mask(question, allowed)
    telling = [f for f in flags if f.by != "record" and not _is_within(f, settled, text)]
    return _one_to_a_span([*telling, *hindsight(text, asked=True)], question)


def warm(persona: Persona | None = None) -> None:
    """Load the lexicon and indexes ahead of the first audit. Safe to run in a thread."""
    lexicon()
    if persona:
        index_of(persona)


def _rules(persona: Persona | None) -> tuple[Rules, list[str]]:
    try:
        return load_rules(persona) if persona else Rules(), []
    except InputError as error:  # a slip in one file should not cost a reply its other checks
        return Rules(), [f"The persona's own rules were not applied. {error}"]


def _mask(text: str, spans: Iterable[Span]) -> bytearray:
    mask = bytearray(len(text))
    for start, end in spans:
        mask[start:end] = b"\1" * (end - start)
    return mask


def _is_within(flag: Flag, mask: bytearray, text: TokenizedText) -> bool:
    return all(mask[text.starts[index]] for index in range(*text.within(flag.start, flag.end)))


def _terms(
    text: TokenizedText, anchor: Anchor, knowledge: Knowledge | None, heard: TokenizedText
) -> list[Flag]:
    hits = list(lexicon().find(text))
    flags = [flag for hit in hits if (flag := later_word(hit, text, anchor.day, knowledge))]
    if knowledge:
        timely = (hit for hit in hits if (hit.current or hit.entry).date.earliest <= anchor.day)
        is_public = _mask(text.text, (text.span(hit.first, hit.stop) for hit in timely))
        flags += later_phrases(text, knowledge, is_public)
        flags += unrecorded(text, knowledge, heard, is_public)
    return flags


def _looking_back(
    text: TokenizedText, anchor: Anchor, knowledge: Knowledge | None
) -> Iterator[Flag]:
    for flag in hindsight(text):
        if not (knowledge and any(knowledge.own_uses(keys_of(flag.text)))):
            yield flag
    yield from later_dates(text, anchor.day)


def _unless_disclaimed(flags: list[Flag], reply: TokenizedText, heard: TokenizedText) -> list[Flag]:
    """A visitor's word may be repeated to say that it is not known, and pointed at afterwards."""
    kept, disclaimed = [], set()
    visitors = {hit.entry.term for hit in lexicon().find(heard)} if flags else set()
    for flag in sorted(flags, key=lambda flag: flag.start):
        span, words = (flag.start, flag.end), TokenizedText(flag.text)
        if words.letters in disclaimed and is_pointed_at(reply, span):
            continue
        if not is_disclaimed(reply, span):
            kept.append(flag)
            continue
        disclaimed.add(words.letters)
        terms = {hit.entry.term for hit in lexicon().find(words)}
        # With no question to hand, the word is taken to have been the visitor's.
        is_visitors = not heard or words.letters in heard.letters or terms & visitors
        if not is_visitors and flag.by in ("lexicon", "rule"):
            reason = f"{flag.reason} The reply disclaims it, but the visitor never said it."
            kept.append(flag.but(severity="check", reason=reason))
    return kept


def _one_to_a_span(flags: list[Flag], text: str) -> list[Flag]:
    def strength(flag: Flag) -> tuple[bool, bool, int]:
        is_bare_name = (flag.by, flag.kind) == ("own-future", "name")  # the lexicon may say more
        is_doubtful = flag.severity == "check" and flag.by != "rule"
        return is_bare_name, is_doubtful, _PRECEDENCE.index(flag.by)

    kept, taken = [], bytearray(len(text))
    for flag in sorted(flags, key=strength):
        if flag.by == "quotations" and flag.severity == "check":
            kept.append(flag)  # a false quotation may hold faults of its own
        elif not any(taken[flag.start : flag.end]):
            taken[flag.start : flag.end] = b"\1" * (flag.end - flag.start)
            kept.append(flag)
    return sorted(kept, key=lambda flag: (flag.start, flag.end))
