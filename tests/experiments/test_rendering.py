import csv
import io

from companion_tui.experiments import rendering
from companion_tui.experiments.report import (
    Blockquote,
    DotChart,
    Point,
    Report,
    Scatter,
    Section,
    Table,
    figure,
)
from companion_tui.experiments.statistics import Interval

NASTY = "=<script>alert(1)</script> | [sic] \x1b[31m"
BLOCKS = [
    NASTY,
    Blockquote(NASTY, NASTY, NASTY),
    Table(NASTY, [NASTY, "mean"], [[NASTY, figure(-0.12345)], ["none", figure(None)]]),
    DotChart(NASTY, NASTY, [Point(NASTY, Interval(1, 1), NASTY)], reference=0),
    Scatter(NASTY, NASTY, NASTY, [(NASTY, 1, 1)], (1, 0)),
    DotChart("Empty", "", []),
]
REPORT = Report(NASTY, NASTY, NASTY, [Section(NASTY, BLOCKS)], [NASTY])


def test_text_stays_text_in_html_and_markdown():
    for page in (rendering.to_html(REPORT), rendering.to_markdown(REPORT)):
        assert "<script" not in page and "\x1b" not in page
        assert "-0.12" in page
    assert rendering.to_html(REPORT).count('<svg class="wide"') == 3


def test_csv_has_whole_numbers_empty_gaps_and_no_formulas():
    rows = list(csv.DictReader(io.StringIO(rendering.to_csv(REPORT))))
    assert [row["value"] for row in rows if row["column"] == "mean"] == ["-0.12345", ""]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
