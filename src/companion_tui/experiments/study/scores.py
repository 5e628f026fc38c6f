"""Raters' scores: a file for each rater, in the same shape as the one that a packet gives back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from companion_tui.base.errors import InputError
from companion_tui.base.files import explained, read_bytes
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile, locked
from companion_tui.base.text import digest, one_line, slug
from companion_tui.experiments.study.conditions import Guess
from companion_tui.experiments.study.protocol import Axis
from companion_tui.experiments.study.study import Study

Level = Literal["high", "moderate", "failure", "cannot-judge"]
POINTS: dict[Level, float] = {"high": 100, "moderate": 50, "failure": 0}
Judge = Literal["human", "model"]
_MOST_BYTES = 20_000_000


class FlaggedSpan(Record, kw_only=True):
    """Words that a rater flagged, with their place in the answer as it was shown."""

    text: str
    start: int
    end: int
    kind: str = ""
    note: str = ""


class Score(Record, kw_only=True):
    id: str
    at: str = ""
    seconds: Annotated[int, msgspec.Meta(ge=0, le=10**9)] = 0
    guess: Guess = ""
    note: str = ""  # voice may be noted here, and is never scored
    levels: dict[str, Level] = {}
    flags: list[FlaggedSpan] = []

    @property
    def is_begun(self) -> bool:
        return bool(self.levels or self.note.strip() or self.flags)

    def is_complete(self, axes: Sequence[Axis]) -> bool:
        return all(axis.id in self.levels for axis in axes)


class Scorecard(Record, kw_only=True):
    format: int = FORMAT
    study: str
    rater: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=200)]
    judge: Judge
    formerly: list[Annotated[str, msgspec.Meta(max_length=200)]] = []  # since corrected
    scores: list[Score] = []
    replaced: list[Score] = []  # by a later import; kept, and never counted

    @property
    def label(self) -> str:
        return self.rater + " (a model)" * (self.judge == "model")

    @property
    def by_id(self) -> dict[str, Score]:
        return {score.id: score for score in self.scores}


def scorecards(study: Study) -> list[Scorecard]:
    """One for each rater, so that a copy of a file does not make a second opinion."""
    cards: dict[str, Scorecard] = {}
    for path in study.files("scores"):
        card = StoredFile(Scorecard, path).load()
        name = _file(study, card).path.name
        if name not in cards or name == path.name:
            cards[name] = card
    return list(cards.values())


def _file(study: Study, card: Scorecard) -> StoredFile[Scorecard]:
    rater = one_line(card.rater).casefold()
    name = f"{card.judge}-{slug(rater, 40)}-{digest(rater)[:6]}.toml"
    return StoredFile(Scorecard, study.path(f"scores/{name}"))


def stored_card(study: Study, card: Scorecard) -> Scorecard:
    """What this card's rater has scored so far."""
    file = _file(study, _under_corrected_name(study, card))
    return file.load() if file.path.exists() else card.but(scores=[], replaced=[])


@dataclass
class MergeCounts:
    added: int = 0
    replaced: int = 0
    older: int = 0  # than what was here, which stays
    stale: int = 0  # for answers that are no longer in the study
    unfinished: int = 0
    renamed: list[str] = field(default_factory=list)  # earlier names, whose scores were moved


def _under_corrected_name(study: Study, card: Scorecard) -> Scorecard:
    """So that a file which was saved before the correction does not make a second rater."""
    if not _file(study, card).path.exists() and not card.formerly:
        for known in scorecards(study):
            if known.judge == card.judge and _file(study, card).path in _former_files(study, known):
                return card.but(rater=known.rater)
    return card


def _former_files(study: Study, card: Scorecard) -> list[Path]:
    paths = (_file(study, card.but(rater=name)).path for name in card.formerly)
    return [path for path in dict.fromkeys(paths) if path != _file(study, card).path]


def merge(study: Study, card: Scorecard, *, editing: Score | None = None) -> MergeCounts:
    """Add to a rater's file. Of two scores for an answer the fuller or later counts; both stay.

    `editing` is the rater's own last version of a score, which is simply replaced.
    """
    card = _under_corrected_name(study, card)
    file, merged = _file(study, card), MergeCounts()
    with locked(file.path.parent):
        kept = file.load() if file.path.exists() else card.but(scores=[], replaced=[])
        scores, moved = kept.by_id, [path for path in _former_files(study, card) if path.exists()]
        for former in (StoredFile(Scorecard, path).load() for path in moved):
            merged.renamed.append(former.rater)
            kept.replaced += [*former.replaced, *(s for s in former.scores if s.id in scores)]
            scores = former.by_id | scores
        if card.formerly:
            kept = kept.but(rater=card.rater, formerly=sorted({*kept.formerly, *card.formerly}))
        for new in card.scores:
            old = scores.setdefault(new.id, new)
            if old is new:
                merged.added += 1
            elif old == editing:
                scores[new.id] = new
            elif old != new and (len(new.levels), new.at) < (len(old.levels), old.at):
                merged.older += 1
                kept.replaced += [new] * (new not in kept.replaced)
            elif old != new:
                merged.replaced += 1
                kept.replaced.append(old)
                scores[new.id] = new
        file.save(kept.but(scores=list(scores.values())))
        for path in moved:
            with explained("remove", path):
                path.unlink()
    return merged


def read_score_file(path: Path, study_id: str, axes: Collection[str]) -> Scorecard:
    ask_again = "Ask for the file that the packet's “Save scores” button makes."
    with explained("read", path):
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path} is far too large to be a score file.", ask_again)
    content = read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    if b"Companion packet" in content[:2000] and content.lstrip().startswith(b"<"):
        raise InputError(
            f"{path} is the packet itself, which never holds scores.",
            "They are still in the scorer's browser. Have them open their copy again, press "
            "“Save scores”, and send the small .json file.",
        )
    try:
        table = msgspec.json.decode(content, type=dict)
        if isinstance(table.get("format"), int) and table["format"] > FORMAT:
            raise InputError(f"{path} is from a newer Companion.", "Upgrade Companion to read it.")
        card = msgspec.convert(table, Scorecard)
    except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
        raise InputError(f"{path} is not a score file: {error}.", ask_again) from error
    if card.study != study_id:
        raise InputError(f"{path} holds scores for another study.", "Import it there.")
    if stray := {axis for score in card.scores for axis in score.levels} - set(axes):
        raise InputError(f"{path} scores {min(stray)}, which is not in the rubric.", ask_again)
    return card.but(rater=one_line(card.rater), replaced=[])
