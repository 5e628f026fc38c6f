"""A report as plain values, which `rendering` turns into HTML, Markdown, CSV or terminal text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from companion_tui.experiments.statistics import Interval

MISSING = "–"


@dataclass(frozen=True)
class Figure:
    """A number as a reader sees it. CSV gets the value itself."""

    value: float | None
    text: str

    def __str__(self) -> str:
        return self.text


Cell = str | int | Figure


def figure(value: float | None, places: int = 2, *, signed: bool = False) -> Figure:
    if value is None:
        return Figure(None, MISSING)
    return Figure(value, f"{round(value, places) + 0.0:{'+' if signed else ''},.{places}f}")


def percent(share: float | None) -> Figure:
    return Figure(share, MISSING if share is None else f"{share:.0%}")


def p_value(p: float | None) -> Figure:
    return Figure(p, "<0.0001") if p is not None and p < 0.0001 else figure(p, 4)


def limits(interval: Interval | None, places: int = 2, *, signed: bool = False) -> Figure:
    if interval is None or interval.low is None:
        return figure(None)
    if interval.high is not None and interval.high - interval.low < 1e-9:  # it would look certain
        return Figure(None, f"none: all {interval.n:,} alike")
    low, high = (figure(end, places, signed=signed) for end in (interval.low, interval.high))
    return Figure(None, f"{low} to {high}")


@dataclass(frozen=True)
class Notice:
    """A caution that must not be missed."""

    text: str


@dataclass(frozen=True)
class Blockquote:
    """Somebody's words, set apart, with their line breaks."""

    heading: str
    text: str
    note: str = ""


@dataclass(frozen=True)
class Folded:
    """Passages to look up. In a page they are behind their heading until it is opened."""

    heading: str
    passages: Sequence[Blockquote]


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def is_numeric(self, column: int) -> bool:
        return any(not isinstance(row[column], str) for row in self.rows)


@dataclass(frozen=True)
class Point:
    row: str
    interval: Interval
    series: str = ""


@dataclass(frozen=True)
class DotChart:
    """A row for each label, and on it a dot with whiskers for each series."""

    caption: str
    axis: str
    points: Sequence[Point]
    span: tuple[float, float] | None = None  # by default, what holds the points
    reference: float | None = None  # a rule across the rows, such as zero


@dataclass(frozen=True)
class Scatter:
    caption: str
    x_axis: str
    y_axis: str
    points: Sequence[tuple[str, float, float]]  # label, x, y
    line: tuple[float, float] | None = None  # slope, intercept


Block = str | Notice | Blockquote | Folded | Table | DotChart | Scatter


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    eyebrow: str  # what kind of report it is
    title: str
    lede: str
    sections: Sequence[Section]
    notices: Sequence[str] = ()
    finding: str = ""  # in a sentence or two, before all else
    csv_names: Mapping[str, str] = field(default_factory=dict)  # scripts know a heading by these
