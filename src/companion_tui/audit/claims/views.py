"""Telling a writer's own view from one that they set out only to answer it.

The entailment model cannot: to it, "You say that a President may..." says that a President may.
"""

import re

_VIEW = re.compile(
    r"(?i)\b(?:(?-i:may)|should|ought|must|need not|owes|duty|(?:a|the|no|every) right"
    r"|(?:is|are) (?:right|wrong)|I (?:hold|think|believe|maintain|say))\b"
)
_ANOTHERS = re.compile(
    r"(?i)\b(?:(?!I |we |to |not |and |but |[a-z]*ould |shall |may |must |dare |do |only |also )"
    r"\w+ (?:says?|thinks?|contends?|insists?|maintains?|argues?|claims?|asserts?|believes)"
    r" (?!so\b|of\b|about\b|nothing\b)"
    r"|(?:your|his|their) (?:position|view|argument|doctrine|opinion|proposition|theory)\b"
    r"|it is (?:said|urged|argued|claimed|objected)\b|we are told\b|you may say\b)"
    r"|^\W*(?:but |now,? )?(?:allow|suppose|grant|admit|concede)\b"
)
_ANNOUNCES = re.compile(r"(?i)\b(?:your|his|their) (?:position|view|argument|doctrine)\W*$")
_OWN = re.compile(r"\bI (?:\w+ )?(?:think|believe|hold|say|agree|deny|maintain)\b")


def is_own_view(claim: str) -> bool:
    """True for a sentence that gives an opinion as the speaker's own."""
    return bool(_VIEW.search(claim)) and not _ANOTHERS.search(" ".join(claim.split()[:7]))


def is_anothers_view(sentence: str, before: str) -> bool:
    """True for a sentence that reports or supposes a view, or that follows the promise of one."""
    sentence, before = " ".join(sentence.split()), " ".join(before.split())
    is_reported = _ANOTHERS.search(sentence) or _ANNOUNCES.search(before)
    return bool(is_reported) and not _OWN.search(sentence)
