"""Telling a sentence from a heading or a place by its words."""

import re

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.names import words_of
from companion_tui.dates import vocabulary
from companion_tui.dates.vocabulary import fold

# Lower-case words that a dateline may hold without being a sentence.
_OF_TIME_AND_PLACE = cues.SMALL_WORDS | vocabulary.TIME_OF_DAY | vocabulary.words("""
    o'clock past half miles mile board sea camp later received postmark postmarked dated written
    somewhere home one two three four five six seven eight nine ten eleven twelve um heures
    """)  # fmt: skip
_CLAUSE = re.compile(r"\b(?:I|[Ww]e|[Hh]e|[Ss]he|[Ii]t|was|is|were|had|have|[Ii]ch|[Jj]e) [a-z]")
_FIRST_PERSON = re.compile(
    r"\b(?:I|[Mm]y|me|[Ii]ch|mir|mich|[Mm]eine?[mnrs]?|[Jj]e|[Jj](?=['’])|moi|[Mm]on|[Yy]o|[Mm]is?)\b"
)
_QUOTED = re.compile(r'["“«][^"“”«»]{1,2000}["”»]')


def is_capitals(text: str) -> bool:
    if text.isupper():
        return len(text) > 12 or sum(map(str.isupper, text)) > 2
    capitals = sum(map(str.isupper, text))
    return capitals > 2 and capitals > 1.5 * sum(map(str.islower, text))


def is_sentence(text: str, allowed: int) -> bool:
    """Whether it has more lower-case words than a heading or a place would."""
    if not text or text.isupper():
        return False
    parts = words_of(text)
    lower = sum(w.islower() and len(w) > 1 and fold(w) not in _OF_TIME_AND_PLACE for w in parts)
    if is_capitals(text):
        return lower > 3
    if _CLAUSE.search(text):
        return True
    is_curt = allowed < 2 and len(parts) <= 3 and text.endswith(".")
    if not text.endswith((".", ",", ":")):
        allowed = max(allowed, len(parts) // 6)
    return lower > (0 if is_curt else allowed)


def names_a_genre(text: str, within: int | None = None) -> bool:
    """Whether a word such as "speech" is in it, or among its first few."""
    return not cues.GENRES.isdisjoint(map(fold, words_of(text)[:within]))


def speaks(text: str) -> bool:
    """Whether anyone says "I" outside quotation marks."""
    return bool(_FIRST_PERSON.search(_QUOTED.sub("", text)))


def unquoted(text: str) -> str:
    """The text without what it quotes."""
    return _QUOTED.sub(" ", text)
