"""Which statements of a brief a reply drew on, and which of its sentences are reasoning from one.

Both are found by likeness of meaning. A model does not say what it used.
"""

import re
from collections.abc import Sequence

from companion_tui.audit.findings import Claim
from companion_tui.base.text import sentences
from companion_tui.spec import brief
from companion_tui.spec.overlay import CorrectedSpec, CorrectedStatement
from companion_tui.spec.similarity import Nearness

_SUPPOSES = re.compile(
    r"(?i)\b(?:would|should|might|ought|dare ?say|(?:I|we|[a-z]+)['’]d(?! (?:been|had|\w+ed)\b)"
    r"|I (?:\w+ )?(?:expect|suppose|reckon|fancy|imagine|think|believe|hold|judge|suspect))\b"
)
_OWNS_TO_REASONING = re.compile(
    r"(?i)\b(?:(?:not|never|n['’]t) (?:\w+ ){0,2}(?:written|wrote|set down|put (?:it|that) "
    r"(?:down|on paper)|had occasion|been asked|had to|come up|faced)|only (?:guess|reason|say how)"
    r"|no letter|nothing in my letters)"
)
# A memory is a claim on the record, whatever supposing goes with it.
_REMEMBERS = re.compile(
    r"\b(?:I|[Ww]e|[Hh]e|[Ss]he|[Tt]hey|(?:[Mm]y|[Oo]ur) \w+|(?<=[a-z,] )[A-Z][a-z]+) "
    r"(?:once |always |never )?"
    r"(?:was|were|had|did|used to|went|came|took|gave|saw|met|told|said|made|got|kept|left|lost|"
    r"bought|sold|paid|sent|won|ran|found|(?!need\b)[a-z]{2,}ed)\b"
    r"|\b(?:\d{2,}|ago|[Ll]ast (?:year|week|winter|summer|spring|autumn)|I (?:remember|recall))\b"
)
_CONDITION = re.compile(r"(?i)\b(?:if|unless|until|till|suppos\w+|as though|whether)\b[^,;:.]*")
_OWN_AFFAIRS = re.compile(
    r"\b(?:I (?:have|own|live|keep|work)|(?:[Mm]y|[Oo]ur) \w+ (?:is|are|has))\b"
)
_NEAR_ENOUGH = 0.6  # as `Nearness` counts
_MOST_IN_PLAY = 5


def _nearest(nearness: Nearness, text: str, statements: Sequence[str]) -> list[float]:
    """How near each statement is, by the nearest of its sentences."""
    parts = [[each[start:end] for start, end in sentences(each)] for each in statements]
    scores = iter(nearness(text, [part for some in parts for part in some]))
    return [max((next(scores) for _ in some), default=0) for some in parts]


def _is_reasoning(sentence: str, *, announced: bool) -> bool:
    if _REMEMBERS.search(_CONDITION.sub("", sentence)):
        return False
    if _OWN_AFFAIRS.search(sentence):
        return bool(re.search(r"\b(?:would|should)\b", sentence))
    is_general = not re.search(r"\b(?:I|[Ww]e|[Mm]y|[Oo]urs?)\b", sentence)
    return (announced and is_general) or bool(_SUPPOSES.search(sentence))


def mark_inferences(claims: Sequence[Claim], reply: str, sent: str) -> list[Claim]:
    """The claims, each given the statement of the brief `sent` that it reasons from, if any.

    Only a sentence that the record leaves open can be inference: other verdicts stand.
    """
    statements = brief.statements_in(sent)
    said, nearness, marked = _OWNS_TO_REASONING.search(reply), Nearness(), []
    overall = nearness(reply, statements)  # a short sentence says too little by itself
    for claim in claims:
        announced = bool(said and said.end() <= claim.start)
        is_open = statements and claim.verdict in ("unrecorded", "unsure")
        if is_open and _is_reasoning(claim.text, announced=announced):
            scores = _nearest(nearness, claim.text, statements)
            near = [n for n, score in enumerate(scores) if score >= _NEAR_ENOUGH]
            if near:
                statement = statements[max(near, key=lambda n: scores[n] + overall[n])]
                reason = f"Reasoned, not recorded. The nearest statement: {statement}"
                claim = claim.but(rests_on=statement, reason=reason)
        marked.append(claim)
    return marked


def in_play(
    spec: CorrectedSpec, sent: str, question: str, reply: str, claims: Sequence[Claim]
) -> list[CorrectedStatement]:
    """Of the statements sent that still stand: those reasoned from, then the nearest others."""
    were_sent = set(brief.statements_in(sent, overview=True))
    entries = [e for e in spec.entries if e.stands and brief.words_of(e.statement) in were_sent]
    words, used = [brief.words_of(e.statement) for e in entries], {c.rests_on for c in claims}
    scores = _nearest(Nearness(), f"{question} {reply}", words)
    order = sorted(range(len(entries)), key=lambda n: (words[n] not in used, -scores[n]))
    return [entries[n] for n in order[: max(_MOST_IN_PLAY, len(used & were_sent))]]
