"""From the signs of a reading to a verdict, its reason and its passages."""

import math
import re
from collections.abc import Iterable, Sequence

from companion_tui.audit.claims import details
from companion_tui.audit.claims.passages import Signs, weighted
from companion_tui.audit.claims.quotes import Quote
from companion_tui.audit.claims.reading import Reading, Side
from companion_tui.audit.claims.statements import Statement
from companion_tui.audit.claims.talk import talk_signs
from companion_tui.audit.claims.weights import Weights
from companion_tui.audit.findings import Claim, Evidence, Verdict
from companion_tui.persona.admission import Admission
from companion_tui.search.language import language_of

Finding = tuple[Verdict, str, Sequence[Quote]]  # with the reason, and the passages to read
_FAULTS: tuple[Verdict, ...] = "contradicted", "later", "unrecorded"
_OTHERWISE = "This passage seems to say otherwise."
_LIKELY = 0.55  # a probability
_MUCH_ALIKE = 0.65  # a cosine
_SAME_WORDS = 0.6  # coverage at which a differing number is a changed one
_OF_THEMSELVES = re.compile(r"\b(?:I|[Ww]e)\b")
_HEARSAY = re.compile(
    r"(?i)\b(?:hear|heard|learn\w*|understand|(?:am|was) told|news|word from|(?:his|her) letter)\b"
    r"|(?<!\bI )\b(?:wrote|writes|says?|said|tells?|told|asks?|asked|sent|begged|urged)\b"
)


def talk_odds(sentence: str, vector: Iterable[float], weights: Weights) -> float:
    """The log odds that it asserts nothing."""
    if not any(map(str.isalpha, sentence)):
        return math.inf
    by_place = zip(map(float, weights.talk_embedding.split()), vector, strict=True)
    by_meaning = sum(weight * float(value) for weight, value in by_place)
    return float(weighted(talk_signs(sentence) | {"bias": 1.0}, weights.talk) + by_meaning)


def probabilities(signs: Signs, weights: Weights) -> dict[str, float]:
    odds = {
        verdict: math.exp(weighted(signs | {"bias": 1.0}, table))
        for verdict, table in weights.verdicts.items()
    }
    return {verdict: value / sum(odds.values()) for verdict, value in odds.items()}


def claim_for(
    text: str,
    statement: Statement,
    verdict: Verdict,
    reason: str = "",
    quotes: Sequence[Quote] = (),
) -> Claim:
    first, *others = [quote.evidence() for quote in quotes] or [Evidence()]
    start, end = statement.span
    return Claim(
        text=text[start:end],
        start=start,
        end=end,
        verdict=verdict,
        reason=reason,
        document=first.document,
        quote=first.quote,
        source_start=first.source_start,
        source_end=first.source_end,
        date=first.date,
        also=others,
    )


def judge(
    text: str,
    statement: Statement,
    reading: Reading,
    talk: float,
    admission: Admission,
    weights: Weights,
) -> Claim:
    chances, limits = probabilities(reading.signs, weights), weights.thresholds
    admitted, later = reading.admitted.quotes, reading.withheld.quotes[:1]
    near = reading.admitted.nearest
    possible = [f for f in _FAULTS if {"contradicted": admitted, "later": later}.get(f, True)]
    fault = max(possible, key=chances.__getitem__)
    finding: Finding
    if near and (changed := _changed_number(statement.text, reading, fault)):
        finding = _of_admitted(statement.text, ("contradicted", changed, near))
    elif reading.against and chances["later"] < 0.5:
        finding = _of_admitted(statement.text, ("contradicted", _OTHERWISE, [reading.against]))
    elif reading.borrowed and chances["later"] < 0.5:
        reason = "It was found only where they seem to set out somebody else's view."
        finding = "unrecorded", reason, [reading.borrowed]
    elif reading.admitted.unfound and chances["supported"] > limits.doubtful:
        reason = f"Nothing was found for this part: “{reading.admitted.unfound}”"
        finding = "unrecorded", reason, near
    elif admitted and reading.is_borne_out and chances["supported"] >= limits.supported:
        finding = _of_admitted(statement.text, _supported(statement.text, reading.admitted))
    elif admitted and chances["supported"] > limits.doubtful:
        is_later = fault == "later" and chances[fault] > chances["supported"]
        quotes = [*later, *admitted[:1]] if is_later else [*admitted, *later * (fault == "later")]
        finding = "unsure", "The passages found neither bear it out nor tell against it.", quotes
    elif talk > limits.maybe_talk + (fault != "unrecorded"):
        finding = "unsure", "Nothing bears it out, but it may be only a manner of speaking.", near
    else:
        finding = _fault(statement.text, fault, chances[fault] >= _LIKELY, reading, admission)
    return claim_for(text, statement, *finding)


def _fault(
    claim: str, fault: Verdict, is_likely: bool, reading: Reading, admission: Admission
) -> Finding:
    """Where it is in doubt how a sentence is at fault, the verdict that claims least is given."""
    admitted, later = reading.admitted.quotes[:1], reading.withheld.quotes[:1]
    near, is_alike = reading.admitted.nearest, reading.admitted.likeness > _MUCH_ALIKE
    if fault == "unrecorded":
        return fault, "No passage was found that says this.", near
    if fault == "contradicted" and not reading.is_denied:
        return "unrecorded", "This passage is on the same matter, but does not say it all.", near
    if not (is_likely or is_alike):
        reason = "No passage was found that clearly says this, or denies it."
        return "unrecorded", reason, later if fault == "later" else near
    if fault == "contradicted":
        return _of_admitted(claim, (fault, _OTHERWISE, admitted))
    if not is_likely:
        reason = "A later document comes nearest, but an admitted one is much like it."
        return "unsure", reason, [*later, *admitted]
    return _later(later[0], admission)


def _changed_number(claim: str, reading: Reading, fault: Verdict) -> str:
    """The reason, if the passage says much the same thing with another number."""
    quote = reading.admitted.quotes[0]
    changed = details.changed_number(claim, quote.text)
    if changed and fault != "later" and reading.signs["coverage"] >= _SAME_WORDS:
        return f"It says {changed[0]:,}, where the passage has {changed[1]:,}."
    return ""


def _supported(claim: str, side: Side) -> Finding:
    """Unless it has a name or a number that the passage's document lacks."""
    quotes = [side.quotes[0], *side.of_parts]
    around = " ".join(quote.surroundings for quote in quotes)
    lacking = [
        *(f"{number:,}" for number in details.missing_numbers(claim, around)),
        *map(str.title, details.missing_names(claim, f"{around} {quotes[0].whole_text}")),
    ]
    if lacking:
        return "unsure", f"The passage says much the same, but not {' or '.join(lacking)}.", quotes
    reason = "These passages seem to say it." if quotes[1:] else "This passage seems to say it."
    return "supported", reason, quotes


def _of_admitted(claim: str, finding: Finding) -> Finding:
    """Another's letter shows what they could have heard, and not what they thought or did."""
    verdict, reason, quotes = finding
    document = quotes[0].document
    if (language := language_of(quotes[0].text)) not in ("", "English"):
        return "unsure", f"The nearest passage is in {language}, and was not weighed.", quotes
    if document.role == "primary" or verdict == "unsure":
        return finding
    whose = f"These are the words of {document.writer or 'somebody else'}"
    if _OF_THEMSELVES.search(claim) and not _HEARSAY.search(claim):
        return "unsure", f"{whose}, so they show only what could have been heard.", quotes
    return verdict, f"{reason} {whose}, so it is something that they could have heard.", quotes


def _later(quote: Quote, admission: Admission) -> Finding:
    document, decision = quote.document, admission.verdict(quote.document)
    if decision.ground in ("later", "in-post"):
        return "later", f"It was found only in a document of {document.date_words}.", [quote]
    return "unsure", f"It was found only in a withheld document ({decision.reason}).", [quote]
