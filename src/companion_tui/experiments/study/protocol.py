"""What `study.toml` holds: everything that is decided before any answer exists."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from companion_tui.base.files import explained
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT
from companion_tui.base.text import digest
from companion_tui.dates.historical import HistoricalDate
from companion_tui.experiments.study.conditions import CONDITIONS, Condition
from companion_tui.persona.profile import EarlierName, Moment
from companion_tui.providers.choice import ModelChoice

Exclusion = Literal["refused", "incomplete", "prompt-cut"]
TOTAL = "total"
MOST_UNITS = 2_000
_SAMPLED = 1 << 20

_Id = Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]{0,79}\Z")]
_Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
_Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]


class StudyModel(Record, kw_only=True):
    """A model as the protocol names it. Consent to use it is never stored here."""

    name: str
    base_url: str = ""
    context_tokens: Annotated[int, msgspec.Meta(ge=0)] = 0
    reasoning: str = ""  # the effort asked for

    @classmethod
    def of(cls, choice: ModelChoice) -> "StudyModel":
        return cls(
            name=choice.name,
            base_url=choice.base_url,
            context_tokens=choice.context_tokens,
            reasoning=choice.reasoning,
        )

    def choice(self, *, allow_remote: bool = False, long_cache: bool = False) -> ModelChoice:
        return ModelChoice(
            self.name,
            self.base_url,
            self.context_tokens,
            allow_remote,
            reasoning=self.reasoning,
            long_cache=long_cache,
        )

    @property
    def words(self) -> str:
        words = f"{self.name} at {self.base_url}" if self.base_url else self.name
        return f"{words} (reasoning: {self.reasoning})" if self.reasoning else words

    @property
    def is_pasted(self) -> bool:
        return self.choice().kind == "paste"

    @property
    def file(self) -> Path | None:
        """The path of the model's weights, if they are a file of the user's own."""
        name = self.choice().model_id
        is_path = name.lower().endswith(".gguf") or Path(name).name != name
        return Path(name).expanduser() if self.choice().kind == "local" and is_path else None

    def weights(self) -> str:
        """A hash of that file's size and its two ends, or nothing if it is absent."""
        if not (self.file and self.file.is_file()):
            return ""
        with explained("read", self.file), self.file.open("rb") as file:
            head, size = file.read(_SAMPLED), self.file.stat().st_size
            file.seek(max(0, size - _SAMPLED))
            return digest(b"%d %b %b" % (size, head, file.read(_SAMPLED)))

    def answers_to(self, named: "StudyModel") -> bool:
        """Whether all that `named` gives is true of this model."""
        return (
            named.name in ("", self.name)
            and named.base_url.rstrip("/") in ("", self.base_url.rstrip("/"))
            and named.context_tokens in (0, self.context_tokens)
            and named.reasoning in ("", self.reasoning)
        )


class Question(Record, kw_only=True):
    id: _Id
    text: _Text


class Axis(Record, kw_only=True):
    id: _Id
    title: _Text
    weight: Annotated[float, msgspec.Meta(gt=0, le=100)]
    asks: str
    high: str
    moderate: str
    failure: str


class Prediction(Record, kw_only=True):
    """That `higher` scores above `lower` on an axis or the total, or on one `minus` another."""

    id: _Id
    text: _Text
    measure: str
    minus: str = ""
    higher: Condition
    lower: Condition


class Thresholds(Record, kw_only=True):
    """What the gate asks of one condition, for each model. Scores and shares are out of 100."""

    condition: Condition = "primary"
    least_total: _Percent = 70
    least_on_each_axis: _Percent = 50
    most_failures: _Percent = 10  # of the scores on any one axis
    least_judged: _Percent = 80  # of its units; the rest were excluded, or could not be judged
    raters: Annotated[int, msgspec.Meta(ge=1)] = 1  # people who have scored each answer


class ChatbotAnswer(Record, kw_only=True):
    anchor: HistoricalDate | None = None
    question: str = ""
    reply: str = ""


class Chatbot(Record, kw_only=True):
    """A condition whose answers were made elsewhere, and so are older than the seal."""

    name: _Id
    file: str
    answers: list[ChatbotAnswer] = msgspec.field(default_factory=list, name="answer")


class Protocol(Record, kw_only=True):
    format: int = FORMAT
    title: str
    persona: str  # a persona's name, or its folder relative to the study
    conditions: list[Condition]
    # Without one, as in earlier studies, the bare condition has the prompt of all the others.
    bare_prompt: str = ""
    biographies: list[str] = []  # ids of the persona's documents
    repeats: Annotated[int, msgspec.Meta(ge=1)] = 1
    max_tokens: Annotated[int, msgspec.Meta(ge=16)] = 700
    # The most that one request may take. With 0, it may fill the model's context.
    request_tokens: Annotated[int, msgspec.Meta(ge=0)] = 0
    exclude: list[Exclusion]
    gate: Thresholds = msgspec.field(default_factory=Thresholds)
    models: list[StudyModel] = msgspec.field(default_factory=list, name="model")
    moments: list[Moment] = msgspec.field(default_factory=list, name="moment")
    questions: list[Question] = msgspec.field(default_factory=list, name="question")
    axes: list[Axis] = msgspec.field(default_factory=list, name="axis")
    predictions: list[Prediction] = msgspec.field(default_factory=list, name="prediction")
    # Copied from the persona, so that dating a name there never changes a sealed request.
    earlier_names: list[EarlierName] = msgspec.field(default_factory=list, name="earlier_name")
    chatbots: list[Chatbot] = msgspec.field(default_factory=list, name="chatbot")

    @property
    def asked(self) -> list[Condition]:
        """The conditions that the study's own models answer."""
        return [condition for condition in self.conditions if condition in CONDITIONS]

    @property
    def series(self) -> list[tuple[str, Condition]]:
        """Each model with each condition that it answers. Another chatbot has no model."""
        ours = [(model.name, condition) for model in self.models for condition in self.asked]
        return ours + [("", chatbot.name) for chatbot in self.chatbots]

    @property
    def pasted(self) -> list[str]:
        """The names of the models whose replies a person carries here."""
        return [model.name for model in self.models if model.is_pasted and self.asked]

    def gives(self, condition: Condition) -> str:
        """What stands behind a condition's answers, in words."""
        if chatbot := next((c for c in self.chatbots if c.name == condition), None):
            return f"another chatbot's answers, from {chatbot.file}, whose prompt is not known"
        if condition not in CONDITIONS:
            return "not a condition"
        is_coached = condition == "bare" and not self.bare_prompt
        return CONDITIONS["coached" if is_coached else condition].gives

    @property
    def size(self) -> int:
        each = len(self.asked) * len(self.models) * self.repeats + len(self.chatbots)
        return len(self.moments) * len(self.questions) * each

    @property
    def size_words(self) -> str:
        factors: dict[str, Sequence[object]] = {
            "moments": self.moments,
            "conditions": self.conditions,
            "questions": self.questions,
        }
        words = [f"{len(v)} {k if len(v) != 1 else k[:-1]}" for k, v in factors.items()]
        words += [f"{len(self.models)} models"] * (len(self.models) > 1)
        words += [f"{self.repeats} repeats"] * (self.repeats > 1)
        if self.chatbots and words[3:]:  # which do not multiply another chatbot's answers
            return f"{', '.join(words)}: {self.size:,} units"
        return f"{' × '.join(words)} = {self.size:,} units"

    @property
    def model_words(self) -> str:
        return ", ".join(model.words for model in self.models)

    @property
    def is_rehearsal(self) -> bool:
        return bool(self.asked) and any(model.choice().is_archive for model in self.models)

    def faults(self) -> list[str]:
        """Why it cannot be sealed as it stands."""
        named: dict[str, list[str]] = {
            "moment": [moment.id for moment in self.moments],
            "condition": list(self.conditions),
            "question": [question.id for question in self.questions],
            "model": [model.name for model in self.models],
            "axis": [axis.id for axis in self.axes],
            "prediction": [prediction.id for prediction in self.predictions],
        }
        faults = [f"It has no {k}." for k, ids in named.items() if not ids and k != "prediction"]
        faults += [f"One {k} is named twice." for k, v in named.items() if len(set(v)) < len(v)]
        if sorted(set(self.conditions) - set(CONDITIONS)) != sorted(c.name for c in self.chatbots):
            faults.append(f"Each condition must be a chatbot's, or one of {', '.join(CONDITIONS)}.")
        if {"bare", "coached"} <= set(self.conditions) and not self.bare_prompt:
            faults.append("With no bare_prompt, bare and coached are the same condition.")
        if self.axes and abs(sum(axis.weight for axis in self.axes) - 100) > 0.01:
            faults.append("The weights of the axes do not add up to 100.")
        if len(self.axes) > 3 or {TOTAL, "voice"} & set(named["axis"]):
            faults.append("A rubric has up to three axes, and neither voice nor total is one.")
        if "biography" in self.conditions and not self.biographies:
            faults.append("The biography condition has no biography.")
        if self.gate.condition not in self.conditions:
            faults.append(f"The gate is set on {self.gate.condition}, which is not a condition.")
        if self.size > MOST_UNITS:
            faults.append(f"It has {self.size:,} units, and the limit is {MOST_UNITS:,}.")
        return faults + [
            f"The prediction {p.id} needs two of the study's conditions, and one of its axes."
            for p in self.predictions
            if len({p.higher, p.lower} & set(self.conditions)) < 2
            or not {p.measure, p.minus or TOTAL} <= {TOTAL, *named["axis"]}
        ]
