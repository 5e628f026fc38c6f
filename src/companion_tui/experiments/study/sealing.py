"""Sealing and amending a study, and the text to deposit with someone else."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from companion_tui.base.errors import CheckFailed, InputError
from companion_tui.base.files import read_text, write_atomic
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.stored import StoredFile
from companion_tui.base.text import clean, count
from companion_tui.experiments.blinding import new_secret
from companion_tui.experiments.results import now
from companion_tui.experiments.study.conditions import Planned, plan_units
from companion_tui.experiments.study.parts import change_words, changes_between, parts_of
from companion_tui.experiments.study.protocol import StudyModel
from companion_tui.experiments.study.scores import scorecards
from companion_tui.experiments.study.seal import Biography, Changed, Seal, changes_since, seals_of
from companion_tui.experiments.study.study import VIGNETTES, Study
from companion_tui.experiments.study.trust import check_chosen
from companion_tui.providers.model import Model
from companion_tui.version import __version__

Connect = Callable[[StudyModel], Model]
"""Gives the same model each time it is asked, and its owner closes it."""

DEPOSIT = "deposit.txt"
_SALT = "\n\nSalt, so that the hash of this file gives nothing away: "


def take_vignettes(study: Study, path: Path) -> None:
    """Copy the expert's file into the study, as text."""
    from companion_tui.persona.importing.importer import text_of_file

    plain = path.is_file() and path.suffix == ".md" and read_text(path)
    text = plain or text_of_file(path)
    if study.vignettes.strip() and study.vignettes.partition(_SALT)[0] != text.partition(_SALT)[0]:
        raise InputError(f"The study has other vignettes, in {VIGNETTES}.", "Move that file first.")
    if not study.vignettes.strip():
        write_atomic(study.path(VIGNETTES), text)


async def _plan(study: Study, connect: Connect, progress: Progress) -> list[Planned]:
    protocol, units = study.protocol, list[Planned]()
    for named in protocol.models:
        check_chosen(study, named)
        model = connect(named)
        await model.prepare()
        context = await model.context_tokens()
        for moment in protocol.moments:
            for question in protocol.questions:
                progress("Choosing the sources for each unit", len(units), protocol.size)
                planned = plan_units(study, named, model, context, moment, question)
                units += await asyncio.to_thread(list, planned)
    return units


async def seal_study(
    study: Study, connect: Connect, reason: str = "", progress: Progress = no_progress
) -> list[Seal]:
    """Seal it, or amend it for a `reason`. Sealing again what has not changed does nothing."""
    seals, answers = seals_of(study), len(study.files("answers"))
    last = seals[-1] if seals else None
    if last and not reason.strip():
        if changes := changes_since(study, last):
            raise Changed(changes)
        return _deposited(study, seals)
    if answers and not last:
        raise CheckFailed(
            "This study has answers but no seal, and a seal must come first.",
            "Restore its seals folder, or make a new study.",
        )
    if faults := study.protocol.faults():
        raise InputError(f"The study cannot be sealed. {' '.join(faults)}", "Mend its protocol.")
    if study.vignettes.strip() and _SALT not in study.vignettes:
        write_atomic(study.path(VIGNETTES), f"{study.vignettes}{_SALT}{new_secret()}\n")
    parts = parts_of(study, last.parts if last else ())
    units = await _plan(study, connect, progress)
    changed = change_words(changes_between(last.parts, parts)) if last else []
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


def deposit_text(seals: list[Seal]) -> str:
    first, seal = seals[0], seals[-1]
    protocol = seal.protocol
    lines = [
        f"{protocol.title}{' (a rehearsal)' if protocol.is_rehearsal else ''}",
        "",
        "A hash on one's own disk proves no date. Before running the study, send this text to "
        "someone who will keep it with its date: a registry, a repository or a colleague.",
        "",
        f"Sealed {first.sealed_at}, by this computer's clock, before any answer existed.",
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
