"""Scoring a held-out test by hand. People's scores are kept apart from any model's."""

from pathlib import Path

from companion_tui.archive.readers.rows import read_sheet
from companion_tui.base.errors import InputError
from companion_tui.base.escaping import csv_text
from companion_tui.base.files import inside
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import clean, one_line
from companion_tui.experiments.blinding import balanced_order
from companion_tui.experiments.heldout.judges import blinded, rubric
from companion_tui.experiments.heldout.judgments import read_score
from companion_tui.experiments.heldout.records import Trial, TrialAnswer
from companion_tui.experiments.scorer import BlindScorer

_ID_PREFIX = "item-"  # bare, a spreadsheet would take some ids for numbers


class RaterScores(Record, kw_only=True):
    format: int = FORMAT
    rater: dict[str, dict[str, float]] = {}  # by name, then by answer


def _file(folder: Path) -> tuple[StoredFile[RaterScores], RaterScores]:
    file = StoredFile(RaterScores, inside(folder, "people.toml"))
    return file, file.load() if file.path.exists() else RaterScores()


def scores_of(folder: Path) -> dict[str, dict[str, float]]:
    return _file(folder)[1].rater


def rater_name(typed: str) -> str:
    if not (name := one_line(clean(typed))):
        raise InputError("The scores need a rater's name.", "Give one with --rater.")
    return name


def keep_scores(folder: Path, rater: str, scores: dict[str, float]) -> None:
    file, kept = _file(folder)
    given = {key: score for key, score in (kept.rater.get(rater, {}) | scores).items() if score}
    file.save(kept.but(rater=kept.rater | {rater: given}))


def blind_order(trial: Trial) -> list[TrialAnswer]:
    sound = [answer for answer in trial.answers if not answer.problem]
    return balanced_order(sound, trial.secret, lambda a: a.id, lambda a: (a.condition, a.question))


def item(trial: Trial, answer: TrialAnswer) -> dict[str, str]:
    """All that a rater is shown, by heading."""
    question = trial.question(answer)
    return {
        "The question": question.text,
        "What they really wrote": question.passage,
        "The answer to score (generated)": blinded(answer.reply),
    }


class HeldOutScorer(BlindScorer[TrialAnswer, float]):
    """One score from 1 to 5 for each answer. Zero is no score."""

    def __init__(self, trial: Trial, folder: Path, rater: str) -> None:
        self.trial, self.folder, self.rater = trial, folder, rater
        super().__init__(blind_order(trial), scores_of(folder).get(rater, {}))

    @property
    def shown(self) -> dict[str, str]:
        return item(self.trial, self.item)

    def blank(self, item: TrialAnswer) -> float:
        return 0

    def is_complete(self, score: float) -> bool:
        return bool(score)

    def store(self, score: float, seconds: int) -> float:
        keep_scores(self.folder, self.rater, {self.item.id: score})
        return score


def packet(trial: Trial) -> bytes:
    """A sheet with an empty column of scores. Nothing in it tells the conditions apart."""
    rows: list[list[str]] = []
    for answer in blind_order(trial):
        scale = "" if rows else "\n".join(rubric(trial.rubric))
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
