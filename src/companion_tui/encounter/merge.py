"""Bringing together two people's flags and rulings on copies of one transcript."""

from dataclasses import dataclass

from companion_tui.audit.findings import Claim, Flag
from companion_tui.base.errors import InputError
from companion_tui.base.text import count
from companion_tui.encounter.flagging import is_untouched, mark_id
from companion_tui.encounter.receipts import insert_receipts
from companion_tui.encounter.seal import verdicts_are_ours, verdicts_digest
from companion_tui.encounter.transcript import Review, Transcript, Turn


@dataclass
class Merged:
    added: int = 0  # flags and verdicts taken from the other copy
    undone: int = 0  # decisions that the other copy has taken back
    disagreements: int = 0  # both verdicts are kept
    turns_not_shared: int = 0  # turns that only the other copy has

    def __str__(self) -> str:
        words = f"{count(self.added, 'flag or verdict', 'flags and verdicts')} added."
        if self.undone:
            words += f" {count(self.undone, 'decision')} taken back, as in that copy."
        if self.disagreements:
            words += f" {count(self.disagreements, 'disagreement')}, with both verdicts kept."
        if self.turns_not_shared:
            words += (
                f" {count(self.turns_not_shared, 'turn')} found only in that copy stayed there."
            )
        return words


def merge_flags(ours: Transcript, theirs: Transcript) -> Merged:
    """Add their flags and verdicts to `ours`. Merging again adds nothing."""
    shared = {_identity(turn): turn for turn in ours.turns}
    pairs = [(shared[_identity(t)], t) for t in theirs.turns if _identity(t) in shared]
    if not pairs:
        raise InputError(
            "These transcripts have no turn in common.",
            "Merge copies of one transcript. To compare two encounters, use `companion diff`.",
        )
    merged = Merged(turns_not_shared=len(theirs.turns) - len(pairs))
    for our_turn, their_turn in pairs:
        _merge_marks(our_turn, their_turn, merged)
        _take_verdicts(our_turn, their_turn)
        named, receipts = {p.document for p in our_turn.passages}, theirs.receipts(their_turn)
        insert_receipts(ours, our_turn, [r for r in receipts.values() if r.id in named])
    return merged


def _merge_marks(ours: Turn, theirs: Turn, merged: Merged) -> None:
    """Nothing that was taken back returns.

    Only a review says when it was made, so only a review is removed at the other copy's word.
    """
    deciders = {review.by for review in (*ours.reviews, *theirs.reviews) if review.decision}
    for flag in theirs.flags:
        if mark_id(flag) not in ours.taken_back:
            _merge_flag(ours.flags, flag, merged)
    for ruling in theirs.rulings:
        if mark_id(ruling) not in ours.taken_back:
            _merge_ruling(ours.rulings, ruling, merged)
    for review in theirs.reviews:
        if mark_id(review) not in ours.taken_back:
            _merge_review(ours.reviews, review, merged)
    undone = [review for review in ours.reviews if mark_id(review) in theirs.taken_back]
    ours.reviews = [review for review in ours.reviews if review not in undone]
    ours.taken_back = sorted({*ours.taken_back, *map(mark_id, undone)})
    merged.undone += len(undone)
    withdrawn = deciders - {review.by for review in ours.reviews if review.decision}
    names = f"{ours.reviewed_by}; {theirs.reviewed_by}".split("; ")
    ours.reviewed_by = "; ".join(dict.fromkeys(n for n in names if n and n not in withdrawn))


def _merge_ruling(rulings: list[Claim], theirs: Claim, merged: Merged) -> None:
    """The last ruling on a sentence is the one shown, so theirs go before ours."""
    if theirs not in rulings:
        merged.added += 1
        twins = [r for r in rulings if (r.start, r.end) == (theirs.start, theirs.end)]
        merged.disagreements += any(twin.verdict != theirs.verdict for twin in twins)
        rulings.insert(rulings.index(twins[0]) if twins else len(rulings), theirs)


def _merge_review(reviews: list[Review], theirs: Review, merged: Merged) -> None:
    """Everyone's word is kept. Of one person's two, the later stands."""
    twin = next((review for review in reviews if review.by == theirs.by), None)
    if twin and twin.at >= theirs.at:
        return
    reviews[:] = [review for review in reviews if review is not twin]
    merged.added += 1
    merged.disagreements += {theirs.decision, *(r.decision for r in reviews)} >= {
        "accepted",
        "rejected",
    } and bool(theirs.decision)
    reviews.append(theirs)


def _take_verdicts(ours: Turn, theirs: Turn) -> None:
    """The machines' verdicts that only their copy has, since their flags and rulings need them."""
    is_same = (ours.speaker, ours.anchor, ours.since) == (
        theirs.speaker,
        theirs.anchor,
        theirs.since,
    )
    if not (is_same and theirs.verdicts_sha256 and all(map(verdicts_are_ours, (ours, theirs)))):
        return
    if not ours.claims or (theirs.evidence_models and not ours.evidence_models):
        ours.claims, ours.passed_over = theirs.claims, theirs.passed_over
        ours.evidence_models, ours.claim_remarks = theirs.evidence_models, theirs.claim_remarks
    read = {(claim.by, claim.start) for claim in ours.second_reading}
    ours.second_reading += [c for c in theirs.second_reading if (c.by, c.start) not in read]
    ours.verdicts_sha256 = verdicts_digest(ours)


def _identity(turn: Turn) -> tuple[int, str, str]:
    return turn.number, turn.question, turn.reply


def _subject(flag: Flag) -> tuple[object, ...]:
    return flag.start, flag.end, flag.judge, flag.by, flag.reason


def _merge_flag(flags: list[Flag], theirs: Flag, merged: Merged) -> None:
    twins = [flag for flag in flags if _subject(flag) == _subject(theirs)]
    if theirs in twins or (twins and is_untouched(theirs)):
        return
    merged.added += 1
    if untouched := next(filter(is_untouched, twins), None):
        flags[flags.index(untouched)] = theirs
    else:
        merged.disagreements += any(twin.status != theirs.status for twin in twins)
        flags.append(theirs)
