"""Signs that a sentence is only talk: a courtesy, a question, or "I cannot say"."""

import math
import re

from companion_tui.audit.claims.details import names_in, numbers_in

_CUES = {
    "question": r"\?\W*$",
    "rhetorical": r"^(?:did (?:you know|i (?:ever )?(?:tell|mention))|(?:would|can) you believe)",
    "you": r"\byou(?:r|rs|rself)?\b",
    "cannot_say": (
        r"\b(?:can ?not|can['’]t|could ?n[o'’]t|do ?n[o'’]t|unable to|hardly|more than i can"
        r"|no (?:means|way) of|not (?:\w+ )?enough to) (?:\w+ )?"
        r"(?:say|tell|know|recall|remember|speak|answer|guess|fore\w+|see into)"
        r"|\bknow nothing\b|\bno (?:knowledge|memory|recollection|notion|idea)\b|\bnever heard of\b"
    ),
    "the_record": (
        r"\b(?:letters?|papers|record|diary|written|writings?)\b.*\b(?:not|nothing|silent)"
    ),
    "the_asking": r"\b(?:ask\w*|question\w*|answer\w*|inquir\w+|enquir\w+|listen\w*|subject)\b",
    "courtesy": (
        r"\b(?:thank\w*|obliged|forgive|pardon|sorry|kind|good (?:day|of you)|welcome|pray)\b"
    ),
    "past": r"\b(?:was|were|had|did|\w{2,}[^e]ed)\b",
    "someone_else": r"\b(?:he|she|they|we|his|her|him|our)\b",
}
_PATTERNS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _CUES.items()}
_OF_THEMSELVES = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b(?! (?:may )?ask)")
_MERELY_TALK = 12  # words


def talk_signs(sentence: str) -> dict[str, float]:
    signs = {name: float(bool(cue.search(sentence))) for name, cue in _PATTERNS.items()}
    signs["details"] = math.log1p(len(names_in(sentence)) + len(numbers_in(sentence)))
    signs["length"] = math.log1p(len(sentence.split())) - 2.5
    return signs


def is_plainly_talk(sentence: str) -> bool:
    """For when there are no models: only what the wording leaves in no doubt."""
    if not any(map(str.isalpha, sentence)):
        return True
    signs = talk_signs(sentence)
    if signs["question"]:
        return bool(signs["you"]) and not _OF_THEMSELVES.search(sentence)
    if len(sentence.split()) > _MERELY_TALK or signs["details"] or signs["someone_else"]:
        return False
    disclaimer = _PATTERNS["cannot_say"].search(sentence)
    if disclaimer:
        return len(sentence[disclaimer.end() :].split()) <= 2
    is_polite = signs["courtesy"] and (signs["you"] or len(sentence.split()) < 5)
    return bool(is_polite and not re.search(r"(?i)\bmy\b", sentence))
