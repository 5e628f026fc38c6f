"""A rough sense of whether words speak of the past or of things to come."""

import re
from typing import Literal

from companion_tui.audit.words import TokenizedText
from companion_tui.base.text import Span

_REACH = 160  # characters; it keeps the work linear in a text without stops
_CLAUSE_BREAK = re.compile(r"[;:—]|--|, (?:and|but|for|so|though|yet)\b")
_FUTURE = re.compile(
    r"(?i)\b(?:will|shall|won['’]t|shan['’]t|(?-i:may)|might|should|must|if|unless|suppose|going to"
    r"|(?:is|are|am|be)(?: not)? to|to come|hence|due|payable|redeemable"
    r"|(?:expir|matur)(?:e|es|ing)"
    r"|(?:hope|expect|predict|foretell|intend|propose|promise|plan|wonder|imagine|reckon)(?:s|ed|d)?"
    r"|foretold|prophes\w+|calculat\w+|scheduled|to (?:run|last|end|expire|be held|be paid))\b"
    r"|\b(?:ends|runs|lapses|falls|returns|provision|bequeath\w*|(?:directed|ordered) that)\b"
    r"|['’]ll\b"
)
_PAST = re.compile(
    r"(?i)(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bam )\b(?:\w{2,20}[^\We]ed|died|agreed|freed"
    r"|was|were|had|did|went|took|gave|made|got|came|saw|knew|brought|bought|caught|taught"
    r"|fought|found|held"
    r"|kept|left|lost|met|paid|said|sold|told|sent|spent|built|felt|stood|ran|sat|spoke|broke|wrote"
    r"|drove|rode|rose|fell|threw|blew|grew|drew|flew|sank|began|won|struck|shot|led|heard|became"
    r"|lay|put an end|slept|sang|drank|ate|wore|wept|shook|woke|hung|dug|bore|tore|stole"
    r"|forgot|thought"
    r"|chose|swept|fled|burnt|remember|recall|since|ago|back in|wasn|weren|didn|hadn)\b"
    r"(?<!hundred)(?<!united)(?<!sacred)"
)


def around(text: TokenizedText, span: Span) -> tuple[str, str]:
    """What comes before and after a span, in its sentence."""
    start, end = text.sentence(span[0])
    before = text.text[max(start, span[0] - _REACH) : span[0]]
    return before, text.text[span[1] : min(end, span[1] + _REACH)]


def is_past(words: str) -> bool:
    return bool(_PAST.search(words))


def tense(text: TokenizedText, span: Span) -> Literal["past", "future", ""]:
    """The tense of a span's clause or, failing that, of its sentence; "" if neither shows one."""
    before, after = around(text, span)
    clause = _CLAUSE_BREAK.split(before)[-1], _CLAUSE_BREAK.split(after)[0]
    for left, right in (clause, (before, after)):
        if _FUTURE.search(left):
            return "future"
        if is_past(left):
            return "future" if re.search(r"(?i)\b(?:said|told|says?)\b.* would ", left) else "past"
        ahead, behind = _FUTURE.search(right), _PAST.search(text.text[slice(*span)] + right)
        if behind and (not ahead or behind.start() < ahead.start() + span[1] - span[0]):
            return "past"
        if ahead:
            return "future"
    return ""
