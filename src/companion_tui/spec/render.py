"""A specification in words, as JSON and as Markdown. Each form says that it is interpretation."""

from collections.abc import Iterator
from typing import Any

from companion_tui.audit.auditor import question_warnings
from companion_tui.base.escaping import markdown_line
from companion_tui.base.records import to_json
from companion_tui.base.text import count, estimate_tokens, one_line
from companion_tui.persona.persona import Persona
from companion_tui.spec import brief
from companion_tui.spec.overlay import CorrectedSpec, CorrectedStatement
from companion_tui.spec.records import LAYERS, Fact, Statement

_STATES = {
    "reworded": "reworded by",
    "added": "added by",
    "struck": "struck by",
}


def notice(persona: Persona, spec: CorrectedSpec) -> str:
    named = ("a model, by paste," if m == "paste" else m for m in spec.stored.models.values())
    models = " and ".join(dict.fromkeys(named)) or "a model"
    name = persona.name_at(spec.anchor)
    return (
        f"An interpretation by {models} of {count(len(spec.readings), 'document')} written by "
        f"{spec.anchor.words()}. These are not the words of {name}."
        + f" {name} is fiction."
        * persona.profile.fiction
    )


def totals(spec: CorrectedSpec) -> str:
    return (
        f"{count(len(spec.standing), 'statement')} from {count(len(spec.stored.facts), 'fact')}; "
        f"the brief takes about {estimate_tokens(brief.brief(spec)):,} tokens."
    )


def losses(spec: CorrectedSpec) -> list[str]:
    """What the build dropped, could not do, or may have got wrong."""
    tally = spec.stored.tally
    counts = {
        "Facts dropped because the quotation is not in the document": tally.unverified,
        "Facts dropped as empty, doubled or outside the vocabulary": tally.malformed,
        "Statements dropped because they cite no fact": tally.unsupported,
        "Passages with no usable answer, which another build will ask again": tally.unread,
        "Pairs of facts that the model did not compare": tally.unanswered,
        "Documents left out as private": tally.private,
        "Statements to check for words later than the anchor": sum(
            bool(later_words(spec, statement)) for statement in spec.standing
        ),
    }
    return [f"{what}: {number:,}." for what, number in counts.items() if number]


def stale_remark(spec: CorrectedSpec) -> str:
    stale = sum(entry.state == "stale" for entry in spec.entries)
    return f"Set aside by a correction until the next build: {count(stale, 'statement')}." * (
        stale > 0
    )


def state_words(entry: CorrectedStatement) -> str:
    if entry.correction:
        return f"{_STATES[entry.state]} {one_line(entry.correction.by) or 'the curator'}"
    return "set aside until the next build" if entry.state == "stale" else ""


def later_words(spec: CorrectedSpec, statement: Statement) -> list[str]:
    """What the model wrote that may be later than the anchor. The curator decides what to do."""
    theirs = " ".join(fact.quote for fact in spec.evidence(statement)).casefold()
    flags = question_warnings(statement.words, spec.anchor, None)
    return [flag.text for flag in flags if flag.text.casefold() not in theirs]


def later_remark(spec: CorrectedSpec, entry: CorrectedStatement) -> str:
    words = later_words(spec, entry.statement) if entry.stands else []
    return f"⚐ perhaps later than the anchor: {', '.join(words)}" if words else ""


def source_words(spec: CorrectedSpec, fact: Fact) -> str:
    reading = spec.readings.get(fact.document)
    title = one_line(reading.title) if reading else fact.document
    return f"{title}, {fact.date.words() if fact.date else 'undated'}"


def as_json(persona: Persona, spec: CorrectedSpec) -> dict[str, Any]:
    cited = [fact for entry in spec.entries for fact in spec.evidence(entry.statement)]
    return {
        "persona": persona.name,
        "anchor": str(spec.anchor),
        "notice": notice(persona, spec),
        "models": spec.stored.models,
        "brief": brief.brief(spec),
        "statements": [
            {
                "id": entry.statement.id,
                "layer": entry.statement.layer,
                "name": entry.statement.name,
                "text": entry.statement.text,
                "when": entry.statement.when,
                "unless": entry.statement.unless,
                "state": entry.state,
                "thin": spec.is_thin(entry.statement),
                "later_words": later_words(spec, entry.statement),
                "facts": [fact.id for fact in spec.evidence(entry.statement)],
            }
            for entry in spec.entries
        ],
        "facts": [to_json(f) for f in {f.id: f for f in (*spec.stored.facts, *cited)}.values()],
        "documents": list(spec.readings),
        "tally": to_json(spec.stored.tally),
    }


def _markdown(persona: Persona, spec: CorrectedSpec, *, evidence: bool) -> Iterator[str]:
    yield f"# How {markdown_line(persona.name_at(spec.anchor))} reasons, at {spec.anchor.words()}"
    yield f"> {markdown_line(notice(persona, spec))}"
    for layer in LAYERS:
        lines = []
        for entry in (e for e in spec.entries if e.stands and e.statement.layer == layer):
            aside = "; ".join(
                filter(None, [state_words(entry), spec.support_words(entry.statement)])
            )
            name = f"**{markdown_line(entry.statement.name)}.** " * bool(entry.statement.name)
            lines.append(
                f"- {name}{markdown_line(entry.statement.body)} *({markdown_line(aside)})*"
            )
            lines += [
                f"  - “{markdown_line(fact.quote)}” ({markdown_line(source_words(spec, fact))})"
                for fact in spec.evidence(entry.statement)
                if evidence
            ]
        if lines:
            yield f"## {brief.HEADINGS[layer]}"
            yield "\n".join(lines)


def as_markdown(persona: Persona, spec: CorrectedSpec, *, evidence: bool = False) -> str:
    return "\n\n".join(_markdown(persona, spec, evidence=evidence)) + "\n"
