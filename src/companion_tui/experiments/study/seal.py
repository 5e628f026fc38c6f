"""A seal: the protocol and its requests as they stood. Each amendment is a further seal."""

from collections.abc import Sequence

import msgspec

from companion_tui.base.errors import CheckFailed, InputError
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import count
from companion_tui.experiments.study.conditions import Planned
from companion_tui.experiments.study.parts import (
    Change,
    Part,
    change_lines,
    change_words,
    changes_between,
    fingerprint,
    parts_of,
)
from companion_tui.experiments.study.protocol import Protocol
from companion_tui.experiments.study.study import Study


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
    parts: list[Part] = msgspec.field(default_factory=list, name="part")
    units: list[Planned] = msgspec.field(default_factory=list, name="unit")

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
                (model.name, moment.id, condition, question.id, repeat + 1)
                for model in protocol.models
                for moment in protocol.moments
                for condition in protocol.conditions
                for question in protocol.questions
                for repeat in range(protocol.repeats)
            }
        )


class Changed(CheckFailed):
    def __init__(self, changes: Sequence[Change]) -> None:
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


def changes_since(study: Study, seal: Seal) -> list[Change]:
    try:
        return changes_between(seal.parts, parts_of(study, seal.parts))
    except InputError as error:
        raise CheckFailed(f"The seal cannot be checked. {error.cause}", error.next_step) from error


def intact_seal(study: Study) -> Seal:
    """The latest seal, provided that nothing which it covers has changed, nor any answer."""
    seal = sealed(study)[-1]
    if changes := changes_since(study, seal):
        raise Changed(changes)
    check_answers(study, seal)
    return seal


def check_answers(study: Study, seal: Seal) -> None:
    if tampered := study.results.tampered({unit.id for unit in seal.units}):
        raise CheckFailed(
            f"{count(len(tampered), 'answer')} changed or went missing after the run, "
            f"among them answers/{tampered[0]}.toml.",
            "Restore it from a copy. An answer is never asked for twice.",
        )
