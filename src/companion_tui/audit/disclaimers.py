"""Telling when a word is repeated only to say that it is not known."""

import re
from functools import cache

from companion_tui.audit import word_forms
from companion_tui.audit.tense import around
from companion_tui.audit.words import TokenizedText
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
    r"(?i)\byour (?:talk|mention|question|word)"
    r"|\byou (?:keep )?(?:speak|spoke|talk|ask|say|said|mention|use|refer|name|tell|inquire"
    r"|enquire|allude|describe|call|wish to know|want to know|would have)"
)
_TURN = re.compile(r"(?i)[,;] (?:but|yet|though|although|however|except|since|because)\b")
_POINTING = re.compile(r"(?i)(?:\b(?:this|these|your|such an?|such) |[\"“‘'])$")
_DOUBTING = re.compile(r"(?i)\b(?:whether|why|how)\b")  # the thing is known, and only its fate not
_UNSURE = re.compile(
    r"(?i)\b(?:not|never|no|nothing|cannot|unknown|strange|new|curious|odd|tell me|explain"
    r"|have me|beyond|lost|neither|nor|none|puzzl\w+|unfamiliar|ignorant|whatever"
    r"|we (?:say|call))\b|n't|\?"
)
_QUESTIONED = re.compile(
    r"(?i)\W{0,3}(?:(?:did |do )?you (?:say|call it)|is it|eh|sir|madam)?\W{0,2}\?"
)
_AS_A_WORD = re.compile(r"(?i)\b(?:word|term|name|phrase|expression)s?(?: of)?,? $")
_IF_ANY = re.compile(
    r"(?i)\b(?:if|whether) there (?:be|is) (?:any )?such (?:an? )?\w+ as (?:an? )?\W?$"
)
_KNOWING = (
    r"(?:know|known|knowledge|hear|heard|mean|means|meaning|understand|acquaint\w+|familiar|aware"
    r"|recogni[sz]e|word|term|name|idea|notion|learned|met|seen|exists?)"
)
_NOT_KNOWING = re.compile(
    rf"(?i)(?:\b(?:not|never|no|nor|none|nothing|cannot|nobody)|n't)(?: [\w']+){{0,4}} {_KNOWING}\b"
    rf"(?! (?:how|whether|if|why|when|where|better)\b)|\b{_KNOWING} (?:not|no|nothing|none)\b"
    r"|\bun(?:known|familiar|heard)\b"
)
_THIS_ONE = re.compile(r"(?i)(?:^\W*(?:as (?:to|for)|of|about)|\bthis|\bthese) (?:\w+\.? )?$")
_OPENED = re.compile(r"""["“‘'](?:(?:the|an?) )?(?:\w+ )?$""")
_CLOSED = re.compile(r"""(?: \w+)?[,.?!]?["”’'](?!\w)""")
_DENYING = re.compile(r"(?i)\b(?:I|we) (?:\w+ )?(?:not|never|cannot|no)\b|\bI \w+n't\b")
_SPEAKER = re.compile(r"(?i)\b(?:I|we|my|our)\b")
_SHORT = 30  # characters beside the word, in a sentence that only echoes it


@cache
def _ignorance() -> re.Pattern[str]:
    lines = "|".join(line for _, line in word_forms.sections(word_forms.DATA / "disclaimers.txt"))
    wordings = lines.replace("NOT", _NOT).replace("WORD", _WORD)
    return re.compile(rf"(?i)(?:\b(?=\w)|(?=n't))(?:{wordings})")  # tried only where a word starts


def _plain(words: str) -> str:
    return words.replace("’", "'").replace("\n", " ")


def is_disclaimed(text: TokenizedText, span: Span) -> bool:
    before, after = map(_plain, around(text, span))
    if _HELD_AT_A_DISTANCE.search(before) or _AS_YOU_SAY.match(after):
        return True
    if _ASKING.search(before) and "?" in after[:_SHORT]:
        return True
    if _is_puzzled_over(text, span, before, after):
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
    return (is_echo or after.endswith("?")) and bool(_ignorance().search(_next(text, span)))


def _next(text: TokenizedText, span: Span) -> str:
    """The start of the following sentence."""
    following = text.sentence_number(span[0]) + 1
    if following == len(text.sentences):
        return ""
    start, end = text.sentences[following]
    return _plain(text.text[start : min(end, start + 240)])


def _is_puzzled_over(text: TokenizedText, span: Span, before: str, after: str) -> bool:
    """Whether the word is echoed, quoted or mentioned, with some sign of doubt near it."""
    is_echoed = len(before.split()) <= 2 and bool(_QUESTIONED.match(after))
    if is_echoed and not _SPEAKER.search(before):
        return bool(_UNSURE.search(_next(text, span)))
    if _IF_ANY.search(before):
        return True
    is_quoted = bool(_OPENED.search(before) and _CLOSED.match(after))
    if is_quoted and _UNSURE.search(f"{before} {after}"):
        return True
    is_taken_up = bool(_TAKEN_UP.search(before))
    if is_taken_up and len(before + after) < _SHORT and _DENYING.search(_next(text, span)):
        return True  # "You mention a Mr. Einstein. He is not of this Congress."
    is_mentioned = is_quoted or is_taken_up or _AS_A_WORD.search(before) or _THIS_ONE.search(before)
    return bool(is_mentioned and _NOT_KNOWING.search(f"{after} {_next(text, span)}"))


def is_pointed_at(text: TokenizedText, span: Span) -> bool:
    """Whether the word is treated as someone else's: `this telephone`, `your "telephone"`."""
    return bool(_POINTING.search(text.text[max(0, span[0] - 10) : span[0]]))
