"""Saving a report. Each has a folder named for its contents, and is never written over."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from companion_tui.base.errors import InputError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import digest
from companion_tui.experiments import rendering
from companion_tui.experiments.report import Report
from companion_tui.experiments.study.evidence import scores_csv
from companion_tui.experiments.study.reporting import Subject, side_by_side, study_report
from companion_tui.experiments.study.study import Study


@dataclass(frozen=True)
class Frozen:
    report: Report
    files: list[Path]  # the page first
    summaries: list[dict[str, Any]]


def _has_room(folder: Path, contents: dict[str, bytes]) -> bool:
    paths = {folder / name: content for name, content in contents.items()}
    return all(not path.exists() or read_bytes(path) == content for path, content in paths.items())


def _own_folder(study: Study, contents: dict[str, bytes]) -> Path:
    """The folder of this very report if it was frozen before, or else the next in number."""
    name = digest(b"".join(contents.values()))[:8]
    earlier = sorted(study.path("reports").glob("[0-9]*-*"))
    same = [folder for folder in earlier if folder.name.endswith(name)]
    fresh = (study.path(f"reports/{number:03}-{name}") for number in count(len(earlier) + 1))
    return next((f for f in same if _has_room(f, contents)), None) or next(
        folder for folder in fresh if not folder.exists()
    )


def freeze(
    studies: Sequence[Study],
    out: Path | None = None,
    *,
    reveal: bool = False,
    progress: Progress = no_progress,
) -> Frozen:
    subjects = [Subject(study) for study in {s.folder.resolve(): s for s in studies}.values()]
    for subject in subjects:
        if reveal or subject.is_revealed:
            subject.standing.reveal()
    report = study_report(subjects[0], progress) if len(subjects) == 1 else side_by_side(subjects)
    scores = scores_csv([s.standing for s in subjects], [s.is_revealed for s in subjects])
    contents = {
        "report.html": rendering.to_html(report).encode(),
        "report.md": rendering.to_markdown(report).encode(),
        "report.csv": rendering.to_csv(report).encode("utf-8-sig"),
        "scores.csv": scores.encode("utf-8-sig"),
    }
    if out and not _has_room(out, contents):
        raise InputError(f"{out} holds another report, which is frozen.", "Name another folder.")
    folder = out or _own_folder(studies[0], contents)
    for name, content in contents.items():
        write_atomic(folder / name, content)
    return Frozen(report, [folder / name for name in contents], [s.summary() for s in subjects])
