"""The brief: a specification's standing statements as one text, within a number of tokens."""

from collections.abc import Collection, Sequence

from companion_tui.base.text import estimate_tokens, one_line
from companion_tui.spec.overlay import CorrectedSpec
from companion_tui.spec.records import LAYERS, Layer, Statement

MOST_TOKENS = 7000
_THIN = " (thin evidence)"
HEADINGS: dict[Layer, str] = {
    "overview": "Overview",
    "anchors": "Anchors: what the writer reasons from",
    "core": "Core: how these combine, and where they pull apart",
    "predictions": "Predictions: situation and response",
}


def brief_tokens(context_tokens: int, *, runs_on_cpu: bool) -> int:
    """How long a brief a model can afford to be given beside the documents."""
    share = context_tokens // 4 if context_tokens < 16_000 else context_tokens * 3 // 8
    return min(share, 900 if runs_on_cpu else MOST_TOKENS)


def words_of(statement: Statement) -> str:
    return one_line(statement.words)


def _line(spec: CorrectedSpec, statement: Statement) -> str:
    return f"- {words_of(statement)}{_THIN * spec.is_thin(statement)}"


def statements_in(text: str, *, overview: bool = False) -> list[str]:
    """The statements of a brief that was sent. The overview only draws the others together."""
    sections = [s for s in text.split("\n\n") if overview or not s.startswith(HEADINGS["overview"])]
    lines = (line for section in sections for line in section.splitlines())
    return [line[2:].removesuffix(_THIN) for line in lines if line.startswith("- ")]


def fitting(
    spec: CorrectedSpec, budget_tokens: int, layers: Collection[Layer] = LAYERS
) -> list[Statement]:
    """The curator's statements first; then each layer in turn gives its best attested."""
    ranked = []
    for layer in layers:
        entries = [e for e in spec.entries if e.stands and e.statement.layer == layer]
        if layer != "overview":  # which is read from its beginning
            entries.sort(key=lambda entry: -spec.breadth(entry.statement))
        ranked += [(not e.correction, place, e.statement) for place, e in enumerate(entries)]
    room = budget_tokens - sum(estimate_tokens(HEADINGS[layer]) + 1 for layer in layers)
    kept = set()
    for *_, statement in sorted(ranked, key=lambda row: row[:2]):
        if (tokens := estimate_tokens(_line(spec, statement)) + 1) <= room:
            kept.add(statement.id)
            room -= tokens
    return [statement for statement in spec.standing if statement.id in kept]


def as_text(spec: CorrectedSpec, statements: Sequence[Statement]) -> str:
    sections = []
    for layer in LAYERS:
        if lines := [_line(spec, each) for each in statements if each.layer == layer]:
            sections.append("\n".join([HEADINGS[layer], *lines]))
    return "\n\n".join(sections)


def whole(spec: CorrectedSpec, layers: Collection[Layer] = LAYERS) -> list[Statement]:
    """The statements of the brief, at the length that the specification was built for."""
    return fitting(spec, min(spec.stored.brief_tokens, MOST_TOKENS), layers)


def brief(spec: CorrectedSpec, layers: Collection[Layer] = LAYERS) -> str:
    return as_text(spec, whole(spec, layers))
