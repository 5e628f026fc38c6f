"""The curator's corrections. They are kept apart from the models' work, so a rebuild keeps them."""

from collections.abc import Callable, Sequence

from companion_tui.base.errors import InputError
from companion_tui.base.settings import load_settings
from companion_tui.base.stored import StoredFile
from companion_tui.base.text import clean, one_line
from companion_tui.persona.persona import Persona
from companion_tui.spec import store
from companion_tui.spec.extract import Chunk, fact_at, find_quotation
from companion_tui.spec.overlay import CorrectedSpec, CorrectedStatement
from companion_tui.spec.records import (
    Correction,
    Corrections,
    Fact,
    Layer,
    Specification,
    Statement,
)

_LONGEST = 2500


def _change(persona: Persona, change: Callable[[list[Correction]], list[Correction]]) -> None:
    file = StoredFile(Corrections, persona.path_to_write(store.CORRECTIONS))
    before = Corrections(corrections=store.load_corrections(persona))
    before = file.load() if file.path.exists() else before
    file.save(before.but(corrections=change(before.corrections)))


def _record(
    persona: Persona,
    spec: CorrectedSpec,
    was: Statement | None,
    now: Statement | None,
    facts: Sequence[Fact] = (),
) -> None:
    correction = Correction(
        action="strike" if now is None else "reword" if was else "add",
        anchor=spec.stored.anchor,
        by=load_settings().curator,
        was=was,
        now=now,
        facts=list(facts),
    )
    _change(persona, lambda old: old if correction in old[-1:] else [*old, correction])


def _worded(spec: CorrectedSpec, layer: Layer, facts: list[str], *words: str) -> Statement:
    text, unless, name, when = (one_line(clean(each)) for each in words)
    if not text or len(text + unless + name + when) > _LONGEST:
        raise InputError(
            "The statement is too long." if text else "The statement is empty.",
            f"Write a few sentences, of at most {_LONGEST:,} characters.",
        )
    statement = Statement.of(layer, text, unless, name.rstrip("."), when, facts=facts)
    if any(other.id == statement.id for other in spec.standing):
        raise InputError("The specification already says that.", "Nothing was changed.")
    return statement


def entry_named(spec: CorrectedSpec, statement_id: str) -> CorrectedStatement:
    for entry in spec.entries:
        if entry.statement.id == statement_id.strip():
            return entry
    raise InputError(
        f"The specification of {spec.anchor.words()} has no statement “{statement_id}”.",
        "`companion spec show` lists them with their ids.",
    )


def strike(persona: Persona, spec: CorrectedSpec, entry: CorrectedStatement) -> None:
    if entry.state != "struck":
        _record(persona, spec, entry.statement, None)


def reword(
    persona: Persona,
    spec: CorrectedSpec,
    entry: CorrectedStatement,
    text: str,
    unless: str | None = None,
    name: str | None = None,
    when: str | None = None,
) -> Statement:
    """Any part that is None stays as it was."""
    was = entry.statement
    parts = (unless, was.unless), (name, was.name), (when, was.when)
    now = _worded(
        spec, was.layer, was.facts, text, *(old if new is None else new for new, old in parts)
    )
    _record(persona, spec, was, now, spec.evidence(was))
    return now


def cite(persona: Persona, spec: CorrectedSpec, quote: str) -> Fact:
    """The curator's own evidence, which must be in a document that the specification read."""
    for document in filter(None, map(persona.document, spec.readings)):
        piece = Chunk(document, 0, persona.text(document))
        if span := find_quotation(quote, piece.text):
            return fact_at(piece, span, "wrote", "this, which the curator cites")
    raise InputError(
        f"“{one_line(quote, 60)}” is not in the writing that this specification has read.",
        "Copy at least four or five words exactly from one of their admitted documents.",
    )


def add(
    persona: Persona,
    spec: CorrectedSpec,
    layer: Layer,
    text: str,
    unless: str = "",
    quotes: Sequence[str] = (),
    name: str = "",
    when: str = "",
) -> Statement:
    facts = [cite(persona, spec, quote) for quote in quotes]
    now = _worded(spec, layer, [fact.id for fact in facts], text, unless, name, when)
    _record(persona, spec, None, now, facts)
    return now


def restore(persona: Persona, entry: CorrectedStatement) -> None:
    """Take back the last correction of a statement."""
    if entry.correction is None:
        raise InputError("That statement has not been corrected.", "Nothing was changed.")
    _change(persona, lambda old: [each for each in old if each != entry.correction])


def adopt_edits(persona: Persona, stored: Specification) -> None:
    """Words changed in a text editor no longer match their id. Keep them as corrections."""
    spec = CorrectedSpec(stored, store.load_corrections(persona))
    for entry in spec.entries:
        was = entry.statement
        now = Statement.of(was.layer, was.text, was.unless, was.name, was.when, facts=was.facts)
        if now.id != was.id and entry.correction is None:
            _record(persona, spec, was, now, spec.evidence(was))
