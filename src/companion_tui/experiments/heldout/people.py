"""A person as the judge. Their scores are kept, and reported, apart from any model's."""

from pathlib import Path

from companion_tui.archive.readers.rows import read_sheet
from companion_tui.base.errors import InputError
from companion_tui.base.escaping import csv_text
from companion_tui.base.files import inside
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import clean, one_line
from companion_tui.experiments.blinding import balanced_order
from companion_tui.experiments.heldout.judging import blinded, rubric
from companion_tui.experiments.heldout.scores import read_score
from companion_tui.experiments.heldout.trial import Answer, Trial

_ID_PREFIX = "item-"  # bare, a spreadsheet would take some ids for numbers


class PeoplesScores(Record, kw_only=True):
    format: int = FORMAT
    rater: dict[str, dict[str, float]] = {}  # by name, then by answer


def _file(folder: Path) -> tuple[StoredFile[PeoplesScores], PeoplesScores]:
    file = StoredFile(PeoplesScores, inside(folder, "people.toml"))
    return file, file.load() if file.path.exists() else PeoplesScores()


def scores_of(folder: Path) -> dict[str, dict[str, float]]:
    return _file(folder)[1].rater


def rater_name(typed: str) -> str:
    if not (name := one_line(clean(typed))):
        raise InputError("The scores need a rater's name.", "Give one with --rater.")
    return name


def keep_scores(folder: Path, rater: str, scores: dict[str, float]) -> None:
    file, kept = _file(folder)
    file.save(kept.but(rater=kept.rater | {rater: kept.rater.get(rater, {}) | scores}))


def blind_order(trial: Trial) -> list[Answer]:
    sound = [answer for answer in trial.answers if not answer.problem]
    return balanced_order(sound, trial.secret, lambda a: a.id, lambda a: (a.condition, a.question))


def unscored(trial: Trial, folder: Path, rater: str) -> list[Answer]:
    given = scores_of(folder).get(rater, {})
    return [answer for answer in blind_order(trial) if answer.id not in given]


def item(trial: Trial, answer: Answer) -> dict[str, str]:
    """All that a rater is shown, by heading."""
    question = trial.question(answer)
    return {
        "The question": question.text,
        "What they really wrote": question.passage,
        "The answer to score (generated)": blinded(answer.reply),
    }


def packet(trial: Trial) -> bytes:
    """A sheet with an empty column of scores. Nothing in it tells the conditions apart."""
    rows: list[list[str]] = []
    for answer in blind_order(trial):
        scale = "" if rows else "\n".join(rubric())
        rows.append([_ID_PREFIX + answer.id, *item(trial, answer).values(), "", scale])
    header = ["item", "question", "passage", "answer", "score", "scale"]
    return csv_text(header, rows).encode("utf-8-sig")


def read_packet(trial: Trial, path: Path) -> dict[str, float]:
    known, scores = {answer.id for answer in trial.answers}, {}
    for number, cells in read_sheet(path, ("item", "score")):
        where, key = f"Row {number} of {path}", cells["item"].removeprefix(_ID_PREFIX)
        if key not in known:
            raise InputError(
                f"{where} is not an item of this test. No score has been kept.",
                "Check the persona and the anchor, or make a new packet.",
            )
        if score := read_score(cells["score"], where):
            scores[key] = score
    return scores
