"""Making, amending and checking a seal: the protocol and its requests, hashed before any answer.

Each amendment is a further seal, which names the one before.
"""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import msgspec

from companion_tui.base.errors import CheckFailed, InputError
from companion_tui.base.files import read_text, write_atomic
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import clean, count
from companion_tui.experiments.blinding import new_secret
from companion_tui.experiments.results import now
from companion_tui.experiments.study.chatbots import check_matched
from companion_tui.experiments.study.fingerprints import (
    SealChange,
    SealedPart,
    change_lines,
    change_words,
    changes_between,
    fingerprint,
    parts_of,
    use_sealed_texts,
)
from companion_tui.experiments.study.protocol import Protocol, StudyModel
from companion_tui.experiments.study.scores import scorecards
from companion_tui.experiments.study.study import VIGNETTES, Study, check_trusted
from companion_tui.experiments.study.units import (
    PlannedUnit,
    build_request,
    chatbot_units,
    plan_units,
)
from companion_tui.persona.admission import admit
from companion_tui.providers.model import Model
from companion_tui.providers.workload import Unit
from companion_tui.search.reading import read_for_meaning
from companion_tui.version import __version__

Connect = Callable[[StudyModel], Model]
"""Gives the same model each time it is asked, and its owner closes it."""

DEPOSIT = "deposit.txt"
_SALT = "\n\nSalt, so that the hash of this file gives nothing away: "


class Biography(Record, kw_only=True):
    """The recorded exception to the anchor."""

    id: str
    title: str
    writer: str = ""
    year: int = 0


class Seal(Record, kw_only=True):
    format: int = FORMAT
    sha256: str = ""  # of all the rest
    sealed_at: str
    version: str
    previous: str = ""
    reason: str = ""
    changes: list[str] = []
    answers_before: int = 0
    scores_before: int = 0
    secret: str  # the blinding follows from it, so it is in no packet, report or deposit
    name: str
    fiction: bool = False
    prompt: str
    protocol: Protocol
    biographies: list[Biography] = msgspec.field(default_factory=list, name="biography")
    parts: list[SealedPart] = msgspec.field(default_factory=list, name="part")
    units: list[PlannedUnit] = msgspec.field(default_factory=list, name="unit")

    def own_hash(self) -> str:
        return fingerprint(self.but(sha256=""))

    @property
    def vignettes_sha256(self) -> str:
        return next((part.sha256 for part in self.parts if part.kind == "vignettes"), "")

    @property
    def is_coherent(self) -> bool:
        protocol = self.protocol
        planned = {(u.model, u.moment, u.condition, u.question, u.repeat) for u in self.units}
        return (
            not protocol.faults()
            and len(self.units) == protocol.size
            and planned
            == {
                (model, moment.id, condition, question.id, repeat + 1)
                for model, condition in protocol.series
                for moment in protocol.moments
                for question in protocol.questions
                for repeat in range(protocol.repeats if model else 1)
            }
        )


class SealBroken(CheckFailed):
    def __init__(self, changes: Sequence[SealChange]) -> None:
        listed = "".join(f"\n{line}" for line in change_lines(change_words(changes)))
        super().__init__(
            f"The study has changed since it was sealed:{listed}\nUndo that, or record it with",
            "`companion study seal FOLDER --amend REASON`.",
        )


def seals_of(study: Study) -> list[Seal]:
    """Oldest first. Raises `CheckFailed` if any has been edited or taken out."""
    seals: list[Seal] = []
    for path in study.files("seals"):
        try:
            seal = StoredFile(Seal, path).load()
        except InputError as error:
            raise CheckFailed(error.cause, error.next_step) from error
        follows = seal.previous == (seals[-1].sha256 if seals else "")
        if not (follows and seal.sha256 == seal.own_hash() and seal.is_coherent):
            raise CheckFailed(
                f"The seal {path} has been changed, or the one before it is missing.",
                "Restore the seals from a copy, or make a new study.",
            )
        seals.append(seal)
    return seals


def sealed(study: Study) -> list[Seal]:
    if seals := seals_of(study):
        return seals
    raise CheckFailed("The study is not sealed.", "Seal it first, with `companion study seal`.")


def changes_since(study: Study, seal: Seal) -> list[SealChange]:
    try:
        use_sealed_texts(study, seal.parts)
        return changes_between(seal.parts, parts_of(study, seal.parts))
    except InputError as error:
        raise CheckFailed(f"The seal cannot be checked. {error.cause}", error.next_step) from error


def intact_seal(study: Study) -> Seal:
    """The latest seal, provided that nothing which it covers has changed, nor any answer."""
    seal = sealed(study)[-1]
    if changes := changes_since(study, seal):
        raise SealBroken(changes)
    check_answers(study, seal)
    return seal


def check_answers(study: Study, seal: Seal) -> None:
    if tampered := study.results.tampered({unit.id for unit in seal.units}):
        raise CheckFailed(
            f"{count(len(tampered), 'answer')} changed or went missing after the run, "
            f"among them answers/{tampered[0]}.toml.",
            "Restore it from a copy. An answer is never asked for twice.",
        )


def take_vignettes(study: Study, path: Path) -> None:
    """Copy the expert's file into the study, as text."""
    from companion_tui.persona.importing.importer import text_of_file

    plain = path.is_file() and path.suffix == ".md" and read_text(path)
    text = plain or text_of_file(path)
    if study.vignettes.strip() and study.vignettes.partition(_SALT)[0] != text.partition(_SALT)[0]:
        raise InputError(f"The study has other vignettes, in {VIGNETTES}.", "Move that file first.")
    if not study.vignettes.strip():
        write_atomic(study.path(VIGNETTES), text)


def _still_stands(study: Study, unit: PlannedUnit, model: Model, context: int) -> bool:
    """True if the sealed request can be made again, to the letter, and fits the context."""
    request = build_request(study, unit, model)
    fits = request.estimated_tokens() + request.max_tokens <= context
    return fits and request.sha256() == unit.request_sha256


async def _plan(
    study: Study, connect: Connect, untouched: Sequence[PlannedUnit], progress: Progress
) -> list[PlannedUnit]:
    """Sealed units that no change touches are kept, however sources would be chosen today.

    The conversation condition is the exception, since it stands for what `ask` sends today.
    """
    kept = {unit.key: unit for unit in untouched if unit.condition != "conversation"}

    def settled(unit: PlannedUnit, model: Model, context: int) -> PlannedUnit:
        old = kept.get(unit.key, unit)
        return old if old == unit or _still_stands(study, old, model, context) else unit

    protocol, units = study.protocol, list[PlannedUnit]()
    for named in protocol.models if protocol.asked else ():
        check_trusted(study, named)
        model = connect(named)
        await model.prepare()
        context = await model.context_tokens()
        for moment in protocol.moments:
            for question in protocol.questions:
                if "conversation" in protocol.asked:  # as `ask` does, before it searches
                    admitted = admit(study.persona, moment.as_anchor()).documents
                    await asyncio.to_thread(
                        read_for_meaning, study.persona, admitted, progress, question=question.text
                    )
                progress("Choosing the sources for each unit", len(units), protocol.size)
                planned = plan_units(study, named, model, context, moment, question)
                units += await asyncio.to_thread(
                    list, map(partial(settled, model=model, context=context), planned)
                )
    return [*units, *chatbot_units(study)]


async def seal_study(
    study: Study, connect: Connect, reason: str = "", progress: Progress = no_progress
) -> list[Seal]:
    """Seal it, or amend it for a `reason`. Sealing again what has not changed does nothing."""
    seals, answers = seals_of(study), len(study.files("answers"))
    last = seals[-1] if seals else None
    if last and not reason.strip():
        if changes := changes_since(study, last):
            raise SealBroken(changes)
        return _deposited(study, seals)
    if answers and not last:
        raise CheckFailed(
            "This study has answers but no seal, and a seal must come first.",
            "Restore its seals folder, or make a new study.",
        )
    if faults := study.protocol.faults():
        raise InputError(f"The study cannot be sealed. {' '.join(faults)}", "Mend its protocol.")
    check_matched(study.protocol)
    if study.vignettes.strip() and _SALT not in study.vignettes:
        write_atomic(study.path(VIGNETTES), f"{study.vignettes}{_SALT}{new_secret()}\n")
    parts = parts_of(study, last.parts if last else ())
    changes = changes_between(last.parts, parts) if last else []
    sealed_before = last.units if last else []
    untouched = [u for u in sealed_before if not any(c.part.touches(u) for c in changes)]
    units, changed = await _plan(study, connect, untouched, progress), change_words(changes)
    if last and not changed:
        if units == last.units:
            return _deposited(study, seals)
        changed = ["choice of sources: changed"]
    seal = Seal(
        sealed_at=now(),
        version=__version__,
        previous=last.sha256 if last else "",
        reason=clean(reason).strip() if last else "",
        changes=changed,
        answers_before=answers,
        scores_before=sum(len(card.scores) for card in scorecards(study)),
        secret=last.secret if last else new_secret(),
        name=study.persona.name,
        fiction=study.persona.profile.fiction,
        prompt=study.prompt,
        protocol=study.protocol,
        biographies=[
            Biography(
                id=d.id, title=d.title, writer=d.writer, year=d.date.latest.year if d.date else 0
            )
            for d in study.biographies()
        ],
        parts=parts,
        units=units,
    )
    seal.sha256 = seal.own_hash()
    StoredFile(Seal, study.path(f"seals/{len(seals) + 1:03}.toml")).save(seal)
    return _deposited(study, [*seals, seal])


def budget_words(seal: Seal) -> str:
    most = max(unit.source_tokens for unit in seal.units)
    return f"A unit is given up to {most:,} tokens of sources, as the model's context allows."


def amendment_words(seal: Seal) -> str:
    before = f"{count(seal.answers_before, 'answer')} and {count(seal.scores_before, 'score')}"
    return f"Amended {seal.sealed_at}, after {before}: {seal.reason} ({'; '.join(seal.changes)})."


def before_any_answer(seal: Seal) -> str:
    others = ", ".join(chatbot.name for chatbot in seal.protocol.chatbots)
    return "before any answer existed" + f" but those of {others}" * bool(others)


def deposit_text(seals: list[Seal]) -> str:
    first, seal = seals[0], seals[-1]
    protocol = seal.protocol
    lines = [
        f"{protocol.title}{' (a rehearsal)' if protocol.is_rehearsal else ''}",
        "",
        "A hash on one's own disk proves no date. Before running the study, send this text to "
        "someone who will keep it with its date: a registry, a repository or a colleague.",
        "",
        f"Sealed {first.sealed_at}, by this computer's clock, {before_any_answer(first)}.",
        f"SHA-256: {first.sha256}",
        *(line for s in seals[1:] for line in (amendment_words(s), f"SHA-256: {s.sha256}")),
        f"Salted SHA-256 of the vignettes: {seal.vignettes_sha256 or 'there are none'}",
        "",
        protocol.size_words,
        f"Conditions: {', '.join(protocol.conditions)}",
        f"Models: {', '.join(model.name for model in protocol.models)}",
        f"Moments: {'; '.join(moment.anchor.words() for moment in protocol.moments)}",
        f"Rubric: {', '.join(f'{axis.title} {axis.weight:g}%' for axis in protocol.axes)}",
        *(f"Question: {question.text}" for question in protocol.questions),
        *(f"Prediction: {prediction.text}" for prediction in protocol.predictions),
    ]
    return "\n".join(lines) + "\n"


def _deposited(study: Study, seals: list[Seal]) -> list[Seal]:
    if read_text(study.path(DEPOSIT)) != deposit_text(seals):
        write_atomic(study.path(DEPOSIT), deposit_text(seals))
    return seals


def sealed_units(study: Study, connect: Connect) -> list[Unit]:
    """Raises `CheckFailed` unless each request is, to the letter, the one that was sealed."""
    seal = intact_seal(study)
    for named in study.protocol.models:
        check_trusted(study, named)
    models = {named.name: connect(named) for named in study.protocol.models}
    units = []
    for planned in (unit for unit in seal.units if unit.model):
        model = models[planned.model]
        units.append(Unit(planned.key, model, build_request(study, planned, model)))
        if units[-1].id != planned.id:
            raise CheckFailed(
                f"The request for {planned.label} is not the one that was sealed.",
                f"Run it with Companion {seal.version}, or amend the seal.",
            )
    return units
