"""A study's conditions. To add one, describe it here, and choose its sources in `units.py`."""

from typing import Literal, NamedTuple

Condition = Literal["primary", "biography", "bare"]
Guess = Literal["", "own", "later", "nothing", "unsure"]


class Definition(NamedTuple):
    gives: str  # what the model is given, in the report's words
    guess: Guess  # what a score file calls a rater's guess at it
    guess_words: str
    guess_key: str


CONDITIONS: dict[Condition, Definition] = {
    "primary": Definition(
        "the documents admitted at that moment", "own", "Their own writings", "z"
    ),
    "biography": Definition(
        "passages of a later account on a like token budget", "later", "A later account", "x"
    ),
    "bare": Definition("the name and date alone", "nothing", "Name and date only", "c"),
}
GUESSED: dict[Guess, Condition] = {each.guess: name for name, each in CONDITIONS.items()}
GUESS_KEYS: dict[Guess, str] = {each.guess: each.guess_key for each in CONDITIONS.values()}
GUESS_KEYS["unsure"] = "v"
GUESS_WORDS: dict[Guess, str] = {each.guess: each.guess_words for each in CONDITIONS.values()}
GUESS_WORDS["unsure"] = "Cannot tell"
