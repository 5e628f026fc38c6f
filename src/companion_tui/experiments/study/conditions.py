"""A study's conditions. To add one, describe it here, and choose its sources in `units.py`."""

from typing import Literal, NamedTuple

Condition = str  # one of `CONDITIONS`, or the name of another chatbot
Guess = Literal["", "own", "later", "nothing", "other", "unsure"]


class Definition(NamedTuple):
    gives: str  # what the model is given, in the report's words
    guess: Guess  # the right guess at it


CONDITIONS: dict[Condition, Definition] = {
    "primary": Definition("the study's instructions and the documents admitted", "own"),
    "biography": Definition(
        "the study's instructions and passages of a later account, on a like token budget", "later"
    ),
    "bare": Definition("a name, a date and a length, and nothing else", "nothing"),
    "coached": Definition("the study's instructions and no documents", "nothing"),
    "spec": Definition(
        "the study's instructions, the documents admitted and the behavioral specification", "own"
    ),
    "conversation": Definition("just what Companion itself sends for a first question", "own"),
}
USUAL_CONDITIONS = ("primary", "biography", "bare")
GUESS_WORDS: dict[Guess, str] = {
    "own": "Their own writings",
    "later": "A later account",
    "nothing": "Name and date only",
    "other": "Another chatbot",
    "unsure": "Cannot tell",
}
GUESS_KEYS: dict[Guess, str] = dict(zip(GUESS_WORDS, "zxcbv", strict=True))


def right_guess(condition: Condition) -> Guess:
    return CONDITIONS[condition].guess if condition in CONDITIONS else "other"
