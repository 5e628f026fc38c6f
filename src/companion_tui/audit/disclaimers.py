"""Telling when a word is repeated only to say that it is not known."""

import re

from companion_tui.audit.tense import around
from companion_tui.audit.words import Words
from companion_tui.base.text import Span

_NOT = r"(?:not|never|n't|cannot|nor|neither)"
_WORD = r"(?:words?|terms?|names?|phrases?|expressions?|titles?|letters|initials|meaning|notion)"
_SUCH = rf"(?:(?:the|that|this|these|those|your|such an?|such|any such|any) (?:\w+ )?{_WORD})"
_ASIDE = r"(?:(?:I|yet|ever|before|rightly|quite|really|even|once|so much as|at all|have) )*"
# These say that something is not known, wherever in the sentence it stands.
_IGNORANCE = re.compile(
    rf"""(?ix)
    {_NOT}\ {_ASIDE}(?:heard|read|been\ told)\ (?:tell\ |speak\ |mention\ )?(?:of|about)\b
    | {_NOT}\ {_ASIDE}(?:know|understand|recogni[sz]e|follow|comprehend|heard|met|met\ with|seen
        |encountered|come\ across|grasp|place|catch|take)\ (?:{_SUCH}|(?:any\ )?such\ an?\ \w+[.,;])
    | {_NOT}\ {_ASIDE}(?:encountered|come\ across)\b
    | (?:{_NOT}\ {_ASIDE}(?:know|understand|tell|tell\ you|say|guess|imagine|conceive|think|fathom
        |sure|certain|make\ out)|know\ not|no\ (?:idea|notion|conception)|at\ a\ loss\ (?:to\ \w+|as\ to)
        |(?:tell\ me|explain|wonder))(?:\ of)?,?\ (?:what|who|whom)\b
        (?:[^.;]{{0,70}}?\b(?:is|are|be|was|were|means?|meant|signif\w+|refer\w*|speak\ of)\b(?!\ \w+ing)
          (?=\ ?[^\w\s]|\ (?:by|to|or|nor|and|but|when|sir|for)\b|$))
    | \b(?:know|understand)\ (?:not(?!\ (?:how|whether|if|why|when|where|what|that|which))
        |nothing\ (?:whatever\ |at\ all\ )?(?:of|about)|of\ no|no\ (?:such|\w+\ (?:of\ that|by\ that|called|named))
        |no(?!\ (?:better|more|greater|other|one|way|reason|man\ (?:who|more))))\b
    | {_NOT}\ {_ASIDE}know\ (?:of|anything\ (?:of|about)|any|this|these|your|him|it[.,;])
    | \bno\ (?:knowledge|acquaintance|notion|conception|understanding|recollection)\ (?:of|with)\b
    | \b(?:heard|read)\ (?:of\ no|nothing\ of)\b
    | (?:unfamiliar|unacquainted|{_NOT}\ (?:\w+\ )?(?:familiar|acquainted))\ (?:with|to)\b
    | \b(?:is|are)\ (?:\w+\ )?unfamiliar\b | \bI(?:\ am|'m)\ (?:\w+\ )?(?:ignorant|a\ stranger\ to)\b
    | \b(?:unknown|strange|new|foreign|Greek|a\ mystery|a\ riddle|a\ stranger|meaningless|gibberish
        |not\ known)\ to\ (?:me|my\ ears?)\b
    | \b(?:means?|conveys?|signif(?:y|ies))\ (?:nothing|little|no\ \w+)\ (?:at\ all\ )?to\ (?:me|my)\b
    | \bno\ meaning\ (?:for|to)\ me | \brings?\ no\ bell
    | \b(?:strange|curious|odd|unfamiliar|unknown|outlandish)\ {_WORD}
    | {_WORD}\ (?:\w+\ ){{0,4}}(?:I\ (?:do\ not|don't|have\ never|never|have\ not)\ (?:know|heard|met|under\w+)
        |(?:puzzles?|baffles?|escapes?|perplex\w*|eludes?)\ me)
    | \b(?:is|are)\ (?:not\ an?|no)\ {_WORD} | \bin\ my\ (?:vocabulary|dictionary|lexicon)
    | \b(?:what|whom?)\ (?:do|can)\ you\ mean | \bwhat\ (?:mean\ you|is\ meant)
    | \bhave\ the\ advantage\ of\ me | \bwhatever\ (?:that|those|it|they|this)\ (?:may|might|is|are|means?)
    | \byou\ (?:must|will\ have\ to|shall\ have\ to)\ (?:explain|enlighten) | \bpray,?\ explain
    | \b(?:what|who)(?:,?\ (?:pray|sir|madam|on\ earth|in\ the\ world|exactly|ever|the\ devil)(?:\ tell)?,?)?
        \ (?:is|are|may|might|be)\ (?:that|this|these|those|he|she|it|they)(?:\ be)?(?:,\ \w+)?\?
    """
)
_ASKING = re.compile(
    r"(?i)\b(?:what|who)(?:'s|(?:,? (?:pray|sir|madam|then|on earth|in \w+'s name|in the world"
    r"|exactly|ever|the devil|may I ask)(?: tell)?,?)? (?:is|are|was|be|may|might|does|(?:manner|sort|kind) "
    r"of \w+ is))(?: (?:an?|the|this|these|that|your|Mr\.|Mrs\.))?(?: \w+)? [\"“‘']?$"
)
_HELD_AT_A_DISTANCE = re.compile(
    r"(?i)(?:\b(?:you (?:call|term|name)(?: it| them)?|so-called)(?: an?| the)? [\"“‘']?)$"
)
_AS_YOU_SAY = re.compile(
    r"(?i)\W{0,3}(?:as you (?:call|term|put|name|style)|(?:of which |that )?you (?:speak|mention))"
)
_TAKEN_UP = re.compile(r"(?i)\byou (?:speak|spoke|talk|ask|say|said|mention|use|refer|name|tell)")
_TURN = re.compile(r"(?i)[,;] (?:but|yet|though|although|however|except|since|because)\b")
_POINTING = re.compile(r"(?i)(?:\b(?:this|these|your|such an?|such) |[\"“‘'])$")
_SHORT = 30  # characters beside the word, in a sentence that only echoes it


def _plain(words: str) -> str:
    return " ".join(words.replace("’", "'").split(" ")).replace("\n", " ")


def is_disclaimed(text: Words, span: Span) -> bool:
    before, after = map(_plain, around(text, span))
    if _HELD_AT_A_DISTANCE.search(before) or _AS_YOU_SAY.match(after):
        return True
    if _ASKING.search(before) and "?" in after[:_SHORT]:
        return True
    # "I know nothing of law, but the New Deal is a fraud" disclaims something else.
    near = before if is_pointed_at(text, span) else _TURN.split(before)[-1]
    is_echo = len(before + after) < _SHORT or _TAKEN_UP.search(before + after)
    is_echo = is_echo or is_pointed_at(text, span)
    if _IGNORANCE.search(f"{near}it{after if is_echo else _TURN.split(after)[0]}"):
        return True
    following = text.sentence_number(span[0]) + 1
    if not (is_echo or after.endswith("?")) or following == len(text.sentences):
        return False
    start, end = text.sentences[following]
    return bool(_IGNORANCE.search(_plain(text.text[start : min(end, start + 240)])))


def is_pointed_at(text: Words, span: Span) -> bool:
    """`this telephone`, `your "telephone"`: the word is handled as someone else's."""
    return bool(_POINTING.search(text.text[max(0, span[0] - 10) : span[0]]))
