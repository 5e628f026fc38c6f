"""What the machine doubts in an answer, what a person decided, and how a review stands."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from companion_tui.audit.findings import Claim, Flag
from companion_tui.audit.verdicts import CLAIM_CHECK, is_weighed, meaning_of
from companion_tui.base.errors import InputError
from companion_tui.base.text import clean
from companion_tui.encounter.flagging import curator_name, revising
from companion_tui.encounter.seal import findings_of
from companion_tui.encounter.transcript import Review, Turn

Decision = Literal["accepted", "rejected", ""]


class Doubt(NamedTuple):
    """The machine's worst finding. People's rulings play no part in it."""

    rank: int  # the higher, the more doubtful
    sign: str
    words: str

    @property
    def is_pointed_out(self) -> bool:
        return self.rank >= _WORTH_A_LOOK


_WORTH_A_LOOK = 4
_RANKS = {"contradicted": 8, "later": 7, "unrecorded": 5, "unsure": 2, "supported": 1}


def doubt_of(turn: Turn) -> Doubt:
    findings = findings_of(turn)
    doubts = [
        Doubt(6, "⚐", "anachronism")
        if flag.severity == "anachronism"
        else Doubt(_WORTH_A_LOOK, "⚐", "quotation" if flag.kind == "quotation" else "flagged")
        for flag in turn.flags
        if flag.judge == "audit" and flag.by != CLAIM_CHECK
    ]
    if not is_weighed(findings):
        return max([*doubts, Doubt(3, "·", "not weighed")])
    for claim in (*findings.claims, *findings.second_reading):
        meaning = meaning_of(claim)
        doubts.append(
            Doubt(
                _RANKS.get("unsure" if claim.rests_on else claim.verdict, 0),
                meaning.sign or "·",
                meaning.words,
            )
        )
    return max(doubts, default=Doubt(0, "·", "no claim"))


def most_doubtful_first(turns: Sequence[Turn]) -> list[Turn]:
    return sorted(turns, key=lambda turn: (-doubt_of(turn).rank, turn.number))


def own_review(turn: Turn) -> Review:
    """This curator's, which is blank and not yet on the turn if they have given none."""
    name = curator_name()
    return next((review for review in turn.reviews if review.by == name), Review(by=name))


def set_review(turn: Turn, review: Review) -> None:
    """It replaces the same person's earlier one. The machine's flags stay as they are."""
    review = review.but(
        note=clean(review.note).strip(),
        better=clean(review.better).strip(),
        at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
    )
    with revising(turn):
        turn.reviews = [other for other in turn.reviews if other.by != review.by]
        if review.decision or review.note or review.better:
            turn.reviews.append(review)
    names = [name for name in turn.reviewed_by.split("; ") if name and name != review.by]
    turn.reviewed_by = "; ".join(names + [review.by] * bool(review.decision))


def sign_again(turns: Sequence[Turn], old: str, new: str) -> None:
    """Put a reviewer's corrected name on all that they did. It must be nobody else's."""
    if any(review.by == new for turn in turns for review in turn.reviews):
        raise InputError(f"{new} has decisions of their own here.", "Give another name.")
    for turn in turns:
        own = [flag for flag in turn.flags if flag.judge == "human"]
        signed: list[Review | Claim | Flag] = [*turn.reviews, *turn.rulings, *own]
        with revising(turn):
            for each in signed:
                each.by = new if each.by == old else each.by
            for flag in turn.flags:
                flag.decided_by = new if flag.decided_by == old else flag.decided_by
        turn.reviewed_by = "; ".join(new if n == old else n for n in turn.reviewed_by.split("; "))


def outcome(turn: Turn) -> str:
    """`accepted`, `rejected`, `disputed` where people differ, or nothing."""
    decisions = {review.decision for review in turn.reviews if review.decision}
    return "disputed" if len(decisions) > 1 else next(iter(decisions), "")


def standing(turns: Sequence[Turn], approved_before: int = 0) -> str:
    """`12 of 30 reviewed: 4 accepted, 8 rejected`."""
    numbers = Counter(map(outcome, turns))
    parts = [f"{numbers[k]:,} {k}" for k in ("accepted", "rejected", "disputed") if numbers[k]]
    parts += [f"{approved_before:,} as approved"] * bool(approved_before)
    reviewed = f"{len(turns) - numbers[''] + approved_before:,} of {len(turns):,} reviewed"
    return f"{reviewed}: {', '.join(parts)}" if parts else reviewed


def name_of(turn: Turn) -> str:
    return turn.row or f"answer {turn.number}"
