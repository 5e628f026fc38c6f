"""What the files in a persona's `spec/` folder hold."""

from typing import Literal, get_args

import msgspec

from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT
from companion_tui.base.text import digest
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate

Layer = Literal["overview", "anchors", "core", "predictions"]
LAYERS: tuple[Layer, ...] = get_args(Layer)
Action = Literal["adds", "updates", "retires", "repeats"]


def short_id(prefix: str, *content: str) -> str:
    """An id that follows from the content, so that it is the same after a rebuild."""
    return prefix + digest("\0".join(content))[:8]


class Fact(Record, kw_only=True):
    """One thing that a sentence shows. The facts of a specification are in date order."""

    id: str
    predicate: str
    object: str
    quote: str  # as it stands in the document, from `start` to `end`
    document: str
    date: HistoricalDate | None = None
    start: int
    end: int
    action: Action = "adds"
    earlier: str = ""  # the fact that it updates, retires or repeats
    also_ends: list[str] = []  # further facts that it overturns

    @property
    def words(self) -> str:
        return f"{self.predicate} {self.object}"

    @property
    def dated(self) -> str:
        return f"[{self.date.words() if self.date else 'undated'}] The writer {self.words}"

    @property
    def gist(self) -> str:
        return f"{self.object}. {' '.join(self.quote.split())}"

    @property
    def ends(self) -> list[str]:
        """The facts that no longer stand because of this one."""
        return [self.earlier, *self.also_ends] if self.action in ("updates", "retires") else []


class Statement(Record, kw_only=True):
    id: str
    layer: Layer
    name: str = ""
    text: str
    when: str = ""  # an axiom applies
    unless: str = ""  # when a prediction does not hold
    facts: list[str] = []
    statements: list[str] = []  # those that it was written from

    @classmethod
    def of(
        cls,
        layer: Layer,
        text: str,
        unless: str = "",
        name: str = "",
        when: str = "",
        **support: list[str],
    ) -> "Statement":
        key = short_id(layer[0], text, unless, *([name, when] if name or when else []))
        bare = cls(id=key, layer=layer, name=name, text=text, when=when, unless=unless)
        return bare.but(**support)

    @property
    def body(self) -> str:
        """All but its name."""
        when, unless = f" Applies when: {self.when}", f" Exception: {self.unless}"
        return self.text + when * bool(self.when) + unless * bool(self.unless)

    @property
    def words(self) -> str:
        return f"{self.name}. {self.body}" if self.name else self.body


class DocumentVersion(Record, kw_only=True):
    """A document that was read, as it then stood."""

    id: str
    title: str
    date: HistoricalDate | None = None
    sha256: str


class Tally(Record, kw_only=True):
    passages: int = 0
    unread: int = 0  # passages for which the model gave no usable answer
    proposed: int = 0
    unverified: int = 0  # facts dropped because the quotation is not in the passage
    malformed: int = 0  # facts dropped as empty, doubled or outside the vocabulary
    unsupported: int = 0  # statements dropped because they cite nothing, or are empty
    unanswered: int = 0  # comparisons of facts for which there was no usable answer
    private: int = 0  # documents kept back from a remote model


class Specification(Record, kw_only=True):
    """The models' work at one anchor. The curator's corrections are laid over it on reading."""

    format: int = FORMAT
    anchor: HistoricalDate
    since: HistoricalDate | None = None
    version: str = ""
    brief_tokens: int = 7000
    models: dict[str, str] = {}  # by step
    tally: Tally = msgspec.field(default_factory=Tally)
    statements: list[Statement] = msgspec.field(default_factory=list, name="statement")
    facts: list[Fact] = msgspec.field(default_factory=list, name="fact")
    documents: list[DocumentVersion] = msgspec.field(default_factory=list, name="document")

    def as_anchor(self) -> Anchor:
        return Anchor(self.anchor.latest, self.since.earliest if self.since else None)


class Correction(Record, kw_only=True):
    """It holds from its `anchor` onward: what a curator knows at 1858 must not shape 1848."""

    action: Literal["strike", "reword", "add"]
    anchor: HistoricalDate
    by: str = ""
    was: Statement | None = None
    now: Statement | None = None
    facts: list[Fact] = msgspec.field(default_factory=list, name="fact")  # outlive a rebuild


class Corrections(Record, kw_only=True):
    format: int = FORMAT
    corrections: list[Correction] = msgspec.field(default_factory=list, name="correction")
