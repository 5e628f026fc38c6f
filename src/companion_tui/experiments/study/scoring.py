"""Scoring a study blind: all that a rater is shown, in the app or in a packet."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import InputError
from companion_tui.base.text import one_line
from companion_tui.experiments.blinding import balanced_order, opaque_id
from companion_tui.experiments.results import now
from companion_tui.experiments.scorer import BlindScorer
from companion_tui.experiments.study.answers import StudyState, UnitAnswer
from companion_tui.experiments.study.conditions import (
    GUESS_WORDS,
    Guess,
    right_guess,
)
from companion_tui.experiments.study.masking import blind_texts, telling_marks
from companion_tui.experiments.study.scores import Level, Score, Scorecard, merge, stored_card
from companion_tui.experiments.study.seal import Seal
from companion_tui.persona.admission import admit

LEVELS: dict[Level, str] = {
    "high": "High",
    "moderate": "Moderate",
    "failure": "Failure",
    "cannot-judge": "Cannot judge",
}
LEVEL_KEYS = ("1234", "qwer", "asdf")  # a row of the keyboard for each axis


@dataclass(frozen=True)
class BlindItem:
    id: str
    moment: int  # its place in the protocol
    question: str
    text: str
    cut_short: bool = False


def guesses(seal: Seal) -> dict[Guess, str]:
    possible = {"unsure", *map(right_guess, seal.protocol.conditions)}
    return {guess: words for guess, words in GUESS_WORDS.items() if guess in possible}


def to_score(state: StudyState, *, queued: bool = False) -> list[UnitAnswer]:
    answers = state.queue if queued else state.scorable
    if not answers:
        raise InputError(
            f"No answer is waiting to be scored ({state.outcome_words}).",
            "Run the study first." if state.unanswered else "Make the report.",
        )
    return answers


def blind_items(state: StudyState, rater: str = "", *, queued: bool = False) -> list[BlindItem]:
    """The answers as a rater sees them, in an order of this rater's own."""
    seal, protocol, answers = state.seal, state.protocol, to_score(state, queued=queued)

    def strata(answer: UnitAnswer) -> tuple[str, ...]:
        unit = answer.unit
        cell = f"{unit.condition}/{unit.moment}"
        return unit.condition, unit.moment, cell, unit.question, unit.model

    moments = [moment.id for moment in protocol.moments]
    questions = {question.id: question.text for question in protocol.questions}
    texts = blind_texts(state)
    return [
        BlindItem(
            answer.id,
            moments.index(answer.unit.moment),
            questions[answer.unit.question],
            texts[answer.id],
            "incomplete" in answer.faults,
        )
        for answer in balanced_order(answers, opaque_id(seal.secret, rater), lambda a: a.id, strata)
    ]


def cautions(state: StudyState, *, queued: bool = False) -> list[str]:
    """Warnings about a packet, for the curator and not for the rater."""
    lines = []
    if left_out := len(state.answers) - len(state.scorable):
        lines.append(f"The packet leaves out {left_out:,} of these: {state.outcome_words}.")
    shown = {a.unit.condition for a in (state.queue if queued else state.scorable)}
    if len(shown) == 1 < len(state.protocol.conditions):
        lines.append("These answers are all of one condition. Do not tell the rater so.")
    return lines + telling_marks(state, state.queue if queued else state.scorable)


def reference_documents(state: StudyState) -> list[list[Document]]:
    """For each moment, all that it admits, whatever went into any one request."""
    persona = state.study.persona
    return [admit(persona, m.as_anchor()).documents for m in state.protocol.moments]


def _after(earlier: str) -> str:
    """Now, unless this clock is slow: a correction must be later than what it corrects."""
    with suppress(ValueError, OverflowError):
        if earlier > now():
            return f"{datetime.fromisoformat(earlier) + timedelta(seconds=1):%Y-%m-%dT%H:%M:%SZ}"
    return now()


class StudyScorer(BlindScorer[BlindItem, Score]):
    """A level on each axis of the rubric, then a guess at the condition."""

    def __init__(self, state: StudyState, rater: str) -> None:
        self.state, self.axes = state, state.protocol.axes
        self._card = Scorecard(study=state.study_id, rater=one_line(rater, 200), judge="human")
        super().__init__(blind_items(state, rater), stored_card(state.study, self._card).by_id)

    def blank(self, item: BlindItem) -> Score:
        return Score(id=item.id)

    def is_complete(self, score: Score) -> bool:
        return score.is_complete(self.axes)

    def store(self, score: Score, seconds: int) -> Score:
        score = score.but(at=_after(self.score.at), seconds=score.seconds + seconds)
        merge(self.state.study, self._card.but(scores=[score]), editing=self.score)
        return score

    def change(self, **fields: Any) -> None:
        self.record(self.score.but(**fields))

    def judge(self, axis: str, level: Level) -> None:
        was_complete = self.is_complete(self.score)
        self.change(levels=self.score.levels | {axis: level})
        if not was_complete:
            self._move_on()

    def guess(self, guess: Guess) -> None:
        self.change(guess=guess)
        self._move_on()

    def _move_on(self) -> None:
        if self.score.guess and self.is_complete(self.score):
            self.go_to_unscored(self.place + 1)
