"""Telling when a word is repeated only to say that it is not known."""

import re
from functools import cache

from companion_tui.audit import forms
from companion_tui.audit.tense import around
from companion_tui.audit.words import Words
from companion_tui.base.text import Span

_NOT = (
    r"(?:not|never|n't|cannot|nor|neither)"
    r"(?: (?:I|do|yet|ever|before|rightly|quite|really|even|once|so much as|at all|have))*"
)
_WORD = r"(?:(?:word|term|name|phrase|expression|title|letter|initial|meaning|notion)s?)"
_ASKING = re.compile(
    r"(?i)\b(?:what|who)(?:'s|(?:,? (?:pray|sir|madam|then|on earth|in \w+'s name|in the world"
    r"|exactly|ever|the devil|may I ask)(?: tell)?,?)? (?:is|are|was|be|may|might|does"
    r"|(?:manner|sort|kind) of \w+ is))(?: (?:an?|the|this|these|that|your|Mr\.|Mrs\.))?"
    r"(?: \w+)? [\"“‘']?$"
)
_HELD_AT_A_DISTANCE = re.compile(
    r"(?i)(?:\b(?:you (?:call|term|name)(?: it| them)?|so-called)(?: an?| the)? [\"“‘']?)$"
)
_AS_YOU_SAY = re.compile(
    r"(?i)\W{0,3}(?:as you (?:call|term|put|name|style)|(?:of which |that )?you (?:speak|mention))"
)
_TAKEN_UP = re.compile(
    r"(?i)\byou (?:keep )?(?:speak|spoke|talk|ask|say|said|mention|use|refer|name|tell)"
)
_TURN = re.compile(r"(?i)[,;] (?:but|yet|though|although|however|except|since|because)\b")
_POINTING = re.compile(r"(?i)(?:\b(?:this|these|your|such an?|such) |[\"“‘'])$")
_DOUBTING = re.compile(r"(?i)\b(?:whether|why|how)\b")  # the thing is known, and only its fate not
_SPEAKER = re.compile(r"(?i)\b(?:I|we|my|our)\b")
_SHORT = 30  # characters beside the word, in a sentence that only echoes it


@cache
def _ignorance() -> re.Pattern[str]:
    lines = "|".join(line for _, line in forms.sections(forms.DATA / "disclaimers.txt"))
    return re.compile(lines.replace("NOT", _NOT).replace("WORD", _WORD), re.IGNORECASE)


def _plain(words: str) -> str:
    return words.replace("’", "'").replace("\n", " ")


def is_disclaimed(text: Words, span: Span) -> bool:
    before, after = map(_plain, around(text, span))
    if _HELD_AT_A_DISTANCE.search(before) or _AS_YOU_SAY.match(after):
        return True
    if _ASKING.search(before) and "?" in after[:_SHORT]:
        return True
    # "I know nothing of law, but the New Deal is a fraud" disclaims something else.
    near = before if is_pointed_at(text, span) else _TURN.split(before)[-1]
    is_taken_up = bool(_TAKEN_UP.search(before + after)) or is_pointed_at(text, span)
    if not is_taken_up and _DOUBTING.search(near):
        return False
    is_bare = len(before + after) < _SHORT and not _SPEAKER.search(before)
    is_echo = is_taken_up or is_bare
    if _ignorance().search(f"{near}it{after if is_echo else _TURN.split(after)[0]}"):
        return True
    following = text.sentence_number(span[0]) + 1
    if not (is_echo or after.endswith("?")) or following == len(text.sentences):
        return False
    start, end = text.sentences[following]
    return bool(_ignorance().search(_plain(text.text[start : min(end, start + 240)])))


def is_pointed_at(text: Words, span: Span) -> bool:
    """`this telephone`, `your "telephone"`: the word is handled as someone else's."""
    return bool(_POINTING.search(text.text[max(0, span[0] - 10) : span[0]]))
