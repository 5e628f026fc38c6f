"""What a study found, in sentences, and whether it met its thresholds."""

from companion_tui.base.text import count
from companion_tui.experiments.report import Block, Cell, Section, Table, figure, limits
from companion_tui.experiments.study.analysis import ScoreAnalysis, as_a_virtue
from companion_tui.experiments.study.gate import configuration_words, threshold_checks
from companion_tui.experiments.study.protocol import TOTAL


def _against(scored: ScoreAnalysis, ours: str, other: str) -> str:
    found = scored.difference(ours, other, TOTAL)
    if not found.interval:
        return f"could not be paired with {other}"
    if found.verdict == "unclear":
        return f"could not be told apart from {other}"
    side = "above" if found.verdict == "supported" else "below"
    return f"was {abs(found.interval.value):.0f} points {side} {other}"


def headline(scored: ScoreAnalysis) -> str:
    """How the condition that the gate is set on did, against each of the others."""
    state = scored.state
    ours = state.protocol.gate.condition
    total = scored.average(state.select(condition=ours), TOTAL)
    if total is None:
        return f"No answer of {ours} has been judged on every axis, so there is no finding."
    *others, last = [_against(scored, ours, c) for c in state.protocol.conditions if c != ours] or [
        ""
    ]
    compared = f" It {', '.join(others)}{' and ' * bool(others)}{last}." * bool(last)
    opening = "The" if state.is_scored else "So far, the"
    judged = count(scored.judged(state.select(condition=ours)), "answer")
    return f"{opening} {ours} condition scored {total.value:.0f} out of 100, on {judged}.{compared}"


def thresholds_met(scored: ScoreAnalysis) -> bool | None:
    """None until every answer is scored."""
    state = scored.state
    if not state.is_scored or state.protocol.is_rehearsal:
        return None
    return all(check.met for check in threshold_checks(state))


def threshold_words(scored: ScoreAnalysis) -> str:
    if (met := thresholds_met(scored)) is None:
        return "Whether it meets the sealed thresholds is open until every answer is scored."
    checks = list(threshold_checks(scored.state))
    missed = sum(not check.met for check in checks)
    of_all = count(len(checks), "sealed threshold")
    return f"It met all {of_all}." if met else f"It missed {missed} of the {of_all}."


def finding_section(scored: ScoreAnalysis) -> Section:
    state, protocol = scored.state, scored.state.protocol
    totals: list[list[Cell]] = []
    for name in protocol.conditions:
        total = scored.average(state.select(condition=name), TOTAL)
        found = figure(total.value if total else None, 1)
        totals.append([name, protocol.gives(name), found, limits(total, 1)])
    checks = list(threshold_checks(state))
    by_model = len({check.model for check in checks}) > 1
    rows: list[list[Cell]] = [
        [
            as_a_virtue(check.what) + f" ({check.model})" * by_model,
            figure(check.found, 1),
            f"at {'most' if check.at_most else 'least'} {check.limit:g}",
            ("met" if check.met else "MISSED") + " so far" * (not state.is_scored),
        ]
        for check in checks
    ]
    header = ["Condition", "Given", "Total", "95% interval"]
    blocks: list[Block] = [
        Table("The totals, out of 100", header, totals, "Higher is better."),
        Table(
            "The sealed thresholds",
            ["Measure", "Found", "Needed", "Result"],
            rows,
            f"They are set on {configuration_words(state)}",
        ),
    ]
    return Section("The finding", blocks)
