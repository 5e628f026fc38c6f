"""Scoring a study blind: all that a rater is shown, in the app or in a packet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import InputError
from companion_tui.base.text import for_display, one_line
from companion_tui.experiments.blinding import balanced_order, opaque_id
from companion_tui.experiments.results import now
from companion_tui.experiments.scorer import BlindScorer
from companion_tui.experiments.study.answers import StudyState, UnitAnswer
from companion_tui.experiments.study.conditions import (
    GUESS_WORDS,
    GUESSED,
    Guess,
)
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
_CITATION_MARKS = re.compile(
    r" ?(?:\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\]|【[^】\n]{0,80}】|[⁰¹²³⁴⁵⁶⁷⁸⁹]+"
    r"|[\[(](?:see )?(?:source|doc|document|excerpt|cite|ref)s?\.? ?[:#\d][^\])\n]{0,120}[\])]"
    r"|[<‹]/?(?:document|excerpt|cite)\b[^>\n]{0,80}>)",
    re.IGNORECASE,
)
_MARKDOWN = re.compile(r"\*+(?=\S)|(?<=\S)\*+|^#{1,6} |^> ?", re.MULTILINE)
_ONE_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'"})
_ASSISTANTS = ("ChatGPT", "OpenAI", "Anthropic")
_UNNAMED = "[a name]"


@dataclass(frozen=True)
class BlindItem:
    id: str
    moment: int  # its place in the protocol
    question: str
    text: str
    cut_short: bool = False


def guesses(seal: Seal) -> dict[Guess, str]:
    conditions = seal.protocol.conditions
    return {g: w for g, w in GUESS_WORDS.items() if g == "unsure" or GUESSED[g] in conditions}


def _telling_names(seal: Seal) -> list[str]:
    """The names of models and biographers, which would give a condition away."""
    names = [*_ASSISTANTS, *(model.name for model in seal.protocol.models if ":" in model.name)]
    names += [
        m.choice().model_id for m in seal.protocol.models if not m.choice().model_id.isalpha()
    ]
    for biography in seal.biographies:
        names += [biography.title, biography.writer, *biography.writer.split()[-1:]]
    usable = {name for name in names if len(name) > 3 and name not in seal.name}
    return sorted(usable, key=lambda name: (-len(name), name))


def blind_text(reply: str, seal: Seal, labels: Sequence[str] = ()) -> str:
    """The reply without citation marks, a model's habits of typography, or telling names."""
    text = _CITATION_MARKS.sub("", reply)
    for label in labels:
        if label in text:
            text = re.sub(rf" ?[\[(]{re.escape(label)}[^\])\n]{{0,80}}[\])]", "", text)
    for name in _telling_names(seal):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", _UNNAMED, text)
    text = _MARKDOWN.sub("", for_display(text)).translate(_ONE_TYPOGRAPHY)
    return re.sub(r"\s*\n\s*", "\n\n", re.sub(r"[^\S\n]+", " ", text)).strip()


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
    persona = state.study.persona
    return [
        BlindItem(
            answer.id,
            moments.index(answer.unit.moment),
            questions[answer.unit.question],
            blind_text(
                answer.reply,
                seal,
                [d.title for s in answer.unit.sent if (d := persona.document(s.document))],
            ),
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
    return lines


def reference_documents(state: StudyState) -> list[list[Document]]:
    """For each moment, all that it admits, whatever went into any one request."""
    persona = state.study.persona
    return [admit(persona, m.as_anchor()).documents for m in state.protocol.moments]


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
        score = score.but(at=now(), seconds=score.seconds + seconds)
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
