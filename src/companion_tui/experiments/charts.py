"""Where each mark of a chart goes. The template draws them, and escapes their text."""

import math
from dataclasses import dataclass, field

from companion_tui.base.text import one_line
from companion_tui.experiments.report import DotChart, Scatter, figure, limits

WIDTH = 720
NARROW = 350  # for a phone, where a label goes above its row
_MARGIN = 24
_SHAPES = (
    "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
    "m-4.5-4.5h9v9h-9z",
    "m0-6l6 10.5h-12z",
    "m0-6l6 6l-6 6l-6-6z",
    "m0 6l6-10.5h-12z",
    "m-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
)
_COLOURS = 6
_A_LETTER = 7


@dataclass
class Drawing:
    height: float = 0
    lines: list[tuple[str, float, float, float, float]] = field(default_factory=list)
    texts: list[tuple[str, float, float, str]] = field(default_factory=list)  # anchor, x, y, text
    dots: list[tuple[int, float, float, str]] = field(default_factory=list)  # series, x, y, title


def mark(series: int) -> tuple[str, str]:
    """A series' classes and outline. Twelve differ without colour, and 72 with it."""
    lap, shape = divmod(series, len(_SHAPES))
    return f"s{(shape + lap // 2) % _COLOURS}{' hollow' * (lap % 2)}", _SHAPES[shape]


class _Scale:
    """From values to positions, widened to round ticks."""

    def __init__(self, values: list[float], start: float, end: float) -> None:
        low, high = min(values, default=0), max(values, default=1)
        if high - low < 1e-9:
            low, high = low - 1, high + 1
        power = 10 ** math.floor(math.log10((high - low) / 6))
        step = next(power * m for m in (1, 2, 5, 10, 20) if (high - low) / (power * m) <= 6)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        self.ticks = [step * number for number in range(first, last + 1)]
        self.start, self.end = start, end

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + max(0, min(1, share)) * (self.end - self.start), 1)


def _x_axis(drawing: Drawing, x: _Scale, top: float, bottom: float, title: str) -> None:
    for tick in x.ticks:
        drawing.lines.append(("grid", x(tick), top, x(tick), bottom))
        drawing.texts.append(("middle", x(tick), bottom + 16, f"{tick:,g}"))
    drawing.texts.append(("middle", (x.start + x.end) / 2, bottom + 36, title))
    drawing.height = bottom + 44


def _dots(chart: DotChart, width: int) -> Drawing:
    drawing, right, stacked = Drawing(), width - _MARGIN, width <= NARROW
    rows = {row: one_line(row, 42) for row in (point.row for point in chart.points)}
    series = list(dict.fromkeys(point.series for point in chart.points))
    left = 14 if stacked else _MARGIN + _A_LETTER * max(map(len, rows.values()), default=0)
    ends = [v for p in chart.points for v in (p.interval.low, p.interval.value, p.interval.high)]
    values = [v for v in chart.span or [*ends, chart.reference] if v is not None]
    x, y, key_x = _Scale(values, left, right), 12.0, left
    for number, name in enumerate(series if any(series) else []):
        label = one_line(name, (right - left - 16) // _A_LETTER)
        if key_x > left and key_x + 16 + _A_LETTER * len(label) > right:
            key_x, y = left, y + 18
        drawing.dots.append((number, key_x + 5, y, name))
        drawing.texts.append(("start", key_x + 16, y + 4, label))
        key_x += 40 + _A_LETTER * len(label)
    top = y = y + 18 * any(series)
    for row, label in rows.items():
        points = [point for point in chart.points if point.row == row]
        height = 16 + 14 * len(points)
        if stacked:
            y += 14
            drawing.texts.append(("start", left + 4, y + 3, label))
        else:
            drawing.texts.append(("end", left - 14, y + height / 2 + 4, label))
        for place, point in enumerate(points):
            shape, at, found = series.index(point.series), y + 15 + 14 * place, point.interval
            if found.low is not None and found.high is not None:
                style = f"whisker {mark(shape)[0]}"
                drawing.lines.append((style, x(found.low), at, x(found.high), at))
            title = f"{point.series or row}: {figure(found.value)} ({limits(found)}), n = {found.n}"
            drawing.dots.append((shape, x(found.value), at, title))
        y += height
        drawing.lines.append(("grid", left, y, right, y))
    if chart.reference is not None:
        drawing.lines.append(("rule", x(chart.reference), top, x(chart.reference), y))
    _x_axis(drawing, x, top, y, chart.axis)
    return drawing


def _scatter(chart: Scatter, width: int) -> Drawing:
    drawing, top, bottom = Drawing(), 30, 320
    xs, ys = [p[1] for p in chart.points], [p[2] for p in chart.points]
    fitted = []
    if chart.line and xs:
        fitted = [(end, chart.line[0] * end + chart.line[1]) for end in (min(xs), max(xs))]
    x, y = (
        _Scale(xs, 56, width - _MARGIN),
        _Scale([*ys, *(value for _, value in fitted)], bottom, top),
    )
    for tick in y.ticks:
        drawing.lines.append(("grid", x.start, y(tick), x.end, y(tick)))
        drawing.texts.append(("end", x.start - 8, y(tick) + 4, f"{tick:,g}"))
    drawing.texts.append(("start", 8, 14, chart.y_axis))
    _x_axis(drawing, x, top, bottom, chart.x_axis)
    if fitted:
        (x1, y1), (x2, y2) = fitted
        drawing.lines.append(("rule", x(x1), y(y1), x(x2), y(y2)))
    for label, across, up in chart.points:
        drawing.dots.append((0, x(across), y(up), f"{label}: {figure(across)}, {figure(up)}"))
        if len(chart.points) <= 16:
            side = ("end", x(across) - 9) if x(across) > width * 0.8 else ("start", x(across) + 9)
            drawing.texts.append((*side, y(up) + 4, one_line(label, 24)))
    return drawing


def draw(chart: DotChart | Scatter, width: int = WIDTH) -> Drawing:
    return _dots(chart, width) if isinstance(chart, DotChart) else _scatter(chart, width)
