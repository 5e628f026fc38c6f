"""What a held-out test leaves in its folder."""

from pathlib import Path

import msgspec

from companion_tui.base.errors import InputError
from companion_tui.base.files import inside
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.dates.anchor import Anchor
from companion_tui.experiments.heldout.battery import BatteryQuestion
from companion_tui.persona.persona import Persona
from companion_tui.prompt.templates import template_table
from companion_tui.spec import store


class TrialCondition(Record, kw_only=True):
    name: str
    title: str
    excluded: str = ""  # why it was not run


class TrialAnswer(Record, kw_only=True):
    id: str  # tells a rater nothing
    question: str
    condition: str = ""
    probe: str = ""  # the kind of calibration probe, in place of a condition
    repeat: int = 0  # 0 the first time that the question is asked
    tokens: int = 0
    reply: str = ""
    problem: str = ""  # why it cannot be scored
    scores: dict[str, int] = {}  # by model judge; a failed judgement has no entry


class Trial(Record, kw_only=True):
    format: int = FORMAT
    subject: str
    anchor: str
    model: str
    judges: list[str] = []
    rubric: str = "companion-1"  # as in tests that were saved before it was recorded
    secret: str
    private: bool = False  # some of it comes from private documents
    notices: list[str] = []
    arms: list[TrialCondition] = msgspec.field(default_factory=list, name="condition")
    questions: list[BatteryQuestion] = msgspec.field(default_factory=list, name="question")
    answers: list[TrialAnswer] = msgspec.field(default_factory=list, name="answer")

    def __post_init__(self) -> None:
        if not {a.question for a in self.answers} <= {q.id for q in self.questions}:
            raise ValueError("an answer names a question that is not listed")
        if self.rubric not in template_table("heldout/texts.toml")["rubric"]:
            raise ValueError(f"no rubric is named {self.rubric}")

    def question(self, answer: TrialAnswer) -> BatteryQuestion:
        return next(question for question in self.questions if question.id == answer.question)


def trial_folder(persona: Persona, anchor: Anchor) -> Path:
    return persona.path_to_write(f"spec/tests/{Path(store.file_name(anchor)).stem}")


def trial_file(folder: Path) -> StoredFile[Trial]:
    return StoredFile(Trial, inside(folder, "test.toml"))


def load_trial(folder: Path) -> Trial:
    file = trial_file(folder)
    if not file.path.exists():
        raise InputError(
            f"No held-out test has been run in {folder}.", "Run `companion spec test` first."
        )
    return file.load()
