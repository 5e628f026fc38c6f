"""Imports files: plan and then apply, or do both file by file.

A `Progress` that raises `Cancelled` stops the work. What was finished is kept, and importing the
same files again goes on from there.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from companion_tui.archive.catalog import Catalog, Document
from companion_tui.archive.readers import formats
from companion_tui.archive.readers.extract import ReadOptions
from companion_tui.archive.texts import kept_text
from companion_tui.base.errors import InputError
from companion_tui.base.progress import Cancelled, Progress, no_progress
from companion_tui.persona.importing.files import check_apart, left_out, read_file
from companion_tui.persona.importing.plan import (
    ImportOptions,
    ImportPlan,
    ImportReport,
    Outcome,
    PlannedSource,
)
from companion_tui.persona.importing.sources import planned_sources
from companion_tui.persona.importing.store import Writer, outcome_of
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import Profile
from companion_tui.persona.registry import create_persona, is_persona

_USUAL = ImportOptions()


def plan_import(
    persona: Persona,
    paths: Sequence[Path],
    options: ImportOptions = _USUAL,
    progress: Progress = no_progress,
) -> ImportPlan:
    """Read everything and write nothing. If it is stopped, the plan holds what was read."""
    return _plan(_steps(persona, paths, options, progress))


def plan_new(
    folder: Path,
    profile: Profile,
    paths: Sequence[Path],
    options: ImportOptions = _USUAL,
    progress: Progress = no_progress,
) -> ImportPlan:
    """As `plan_import`, for a persona that has yet to be made."""
    return _plan(planned_sources(folder, profile, Catalog(), paths, options, progress))


def _plan(steps: Iterable[PlannedSource | Outcome]) -> ImportPlan:
    plan = ImportPlan()
    try:
        for step in steps:
            if isinstance(step, Outcome):
                plan.left_out.append(step)
            else:
                plan.sources.append(step)
    except Cancelled:
        plan.cancelled = True
    return plan


def apply_import(
    persona: Persona, plan: ImportPlan, progress: Progress = no_progress
) -> ImportReport:
    def steps() -> Iterator[PlannedSource]:
        for index, planned in enumerate(plan.sources):
            progress(f"Copying {planned.items[0].name}", index, len(plan.sources))
            yield planned

    report = _write(persona, chain(plan.left_out, steps()))
    report.cancelled |= plan.cancelled
    return report


def import_paths(
    persona: Persona,
    paths: Sequence[Path],
    options: ImportOptions = _USUAL,
    progress: Progress = no_progress,
) -> ImportReport:
    return _write(persona, _steps(persona, paths, options, progress))


def import_new(
    folder: Path,
    profile: Profile,
    paths: Sequence[Path],
    options: ImportOptions = _USUAL,
    progress: Progress = no_progress,
) -> tuple[Persona | None, ImportReport]:
    """Make a persona, unless files were named and not one of them could be kept."""
    if not is_persona(folder):
        check_apart(folder, paths)
    if not paths or is_persona(folder):
        return create_persona(folder, profile), ImportReport()  # which refuses a second persona
    steps = planned_sources(folder, profile, Catalog(), paths, options, progress)
    refused: list[Outcome] = []
    for step in steps:
        if isinstance(step, PlannedSource):
            persona = create_persona(folder, profile)
            return persona, _write(persona, chain(refused, [step], steps))
        refused.append(step)
    return None, ImportReport(refused)


def foresee(plan: ImportPlan) -> ImportReport:
    """The report that applying a plan should give. Its documents have no ids yet."""
    report = ImportReport(list(plan.left_out), plan.cancelled)
    for planned in plan.sources:
        report.outcomes.append(outcome_of(planned))
        report.outcomes[-1].documents = planned.documents
    return report


def text_of_file(path: Path) -> str:
    """The words of any one file that we can read, without its front matter and notes."""
    try:
        extract = formats.read(path.name, read_file(path), ReadOptions())
    except InputError as error:
        raise InputError(f"{path.name}: {error.cause}", error.next_step) from error
    start = extract.parts[0].start if extract.parts else 0
    whole = Document(id="", title="", source="", start=start, end=len(extract.text))
    text = kept_text(whole.but(cuts=extract.cuts), extract.text).strip()
    if not text:
        raise InputError(f"There is no text in {path.name}.", " ".join(extract.remarks))
    return text


def _steps(
    persona: Persona, paths: Sequence[Path], options: ImportOptions, progress: Progress
) -> Iterator[PlannedSource | Outcome]:
    return planned_sources(
        persona.folder, persona.profile, persona.catalog, paths, options, progress
    )


def _write(persona: Persona, steps: Iterable[PlannedSource | Outcome]) -> ImportReport:
    report, writer = ImportReport(), Writer(persona)
    try:
        for step in steps:
            if isinstance(step, Outcome):
                report.outcomes.append(step)
                writer.inventories += [step] * step.amends
                continue
            try:
                report.outcomes.append(writer.add(step))
            except InputError as error:
                report.outcomes.append(left_out(step.items[0].label, error))
            writer.save_now_and_then()
    except Cancelled:
        report.cancelled = True
    finally:
        writer.save()
    return report
