"""All that a rater is shown, in the app or in a packet. Nothing else about a unit gets through."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import InputError
from companion_tui.base.text import for_display
from companion_tui.experiments.blinding import balanced_order, opaque_id
from companion_tui.experiments.study.answers import Answer, Standing
from companion_tui.experiments.study.scores import GUESSED, Guess, Level
from companion_tui.experiments.study.seal import Seal
from companion_tui.persona.admission import admit

LEVELS: dict[Level, str] = {
    "high": "High",
    "moderate": "Moderate",
    "failure": "Failure",
    "cannot-judge": "Cannot judge",
}
LEVEL_KEYS = ("1234", "qwer", "asdf")  # a row of the keyboard for each axis
GUESS_KEYS: dict[Guess, str] = {"own": "z", "later": "x", "nothing": "c", "unsure": "v"}
_GUESS_WORDS: dict[Guess, str] = {
    "own": "Their own writings",
    "later": "A later account",
    "nothing": "Name and date only",
    "unsure": "Cannot tell",
}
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
class Item:
    id: str
    moment: int  # its place in the protocol
    question: str
    text: str
    cut_short: bool = False


def guesses(seal: Seal) -> dict[Guess, str]:
    conditions = seal.protocol.conditions
    return {g: w for g, w in _GUESS_WORDS.items() if g == "unsure" or GUESSED[g] in conditions}


def _telling_names(seal: Seal) -> list[str]:
    """Of the models and the biographers, unless the persona shares them."""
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


def to_score(standing: Standing, *, queued: bool = False) -> list[Answer]:
    answers = standing.queue if queued else standing.scorable
    if not answers:
        raise InputError(
            f"No answer is waiting to be scored ({standing.outcome_words}).",
            "Run the study first." if standing.unanswered else "Make the report.",
        )
    return answers


def blind_items(standing: Standing, rater: str = "", *, queued: bool = False) -> list[Item]:
    """In an order of this rater's own."""
    seal, protocol, answers = standing.seal, standing.protocol, to_score(standing, queued=queued)

    def strata(answer: Answer) -> tuple[str, ...]:
        unit = answer.unit
        cell = f"{unit.condition}/{unit.moment}"
        return unit.condition, unit.moment, cell, unit.question, unit.model

    moments = [moment.id for moment in protocol.moments]
    questions = {question.id: question.text for question in protocol.questions}
    persona = standing.study.persona
    return [
        Item(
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


def cautions(standing: Standing, *, queued: bool = False) -> list[str]:
    """For the curator, and not for the rater."""
    lines = []
    if left_out := len(standing.answers) - len(standing.scorable):
        lines.append(f"The packet leaves out {left_out:,} of these: {standing.outcome_words}.")
    shown = {a.unit.condition for a in (standing.queue if queued else standing.scorable)}
    if len(shown) == 1 < len(standing.protocol.conditions):
        lines.append("These answers are all of one condition. Do not tell the rater so.")
    return lines


def reference_documents(standing: Standing) -> list[list[Document]]:
    """For each moment, all that it admits, whatever went into any one request."""
    persona = standing.study.persona
    return [admit(persona, m.as_anchor()).documents for m in standing.protocol.moments]
