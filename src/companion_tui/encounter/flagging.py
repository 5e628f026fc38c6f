"""The curator's marks on a turn. Each changes the turn in place; `Encounter.save` keeps it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from companion_tui.audit.findings import Claim, Flag, FlagStatus, Severity, Verdict
from companion_tui.audit.verdicts import VERDICTS, flags_for, is_about
from companion_tui.base.errors import InputError
from companion_tui.base.records import to_table
from companion_tui.base.settings import load_settings
from companion_tui.base.text import clean, digest
from companion_tui.encounter.transcript import Review, Turn
from companion_tui.persona.admission import Admission
from companion_tui.persona.chronology import KNOWABLE_ROLES

UNNAMED = "the curator"
_UNDATED_KINDS = ("contradicted", "invented", "other")


def curator_name() -> str:
    return load_settings().curator or UNNAMED


def mark_id(mark: Flag | Claim | Review) -> str:
    return digest(json.dumps(to_table(mark), sort_keys=True, default=str))[:12]


def is_untouched(flag: Flag) -> bool:
    return flag.status == "suggested" and not flag.note


@contextmanager
def revising(turn: Turn) -> Iterator[None]:
    """Note which of people's marks the block undoes, since another copy may still have them."""

    def marks() -> set[str]:
        flags = [flag for flag in turn.flags if not is_untouched(flag)]
        return {*map(mark_id, flags), *map(mark_id, turn.rulings), *map(mark_id, turn.reviews)}

    before = marks()
    yield
    turn.taken_back = sorted(before.union(turn.taken_back) - marks())


def add_flag(
    turn: Turn, start: int, end: int, kind: str, note: str = "", severity: Severity | None = None
) -> Flag:
    """Flag the words from `start` to `end` of the reply, less any space around them."""
    selected = turn.reply[start:end]
    text = selected.strip()
    if not text:
        raise InputError("No words are selected.", "Select the words to flag first.")
    start += len(selected) - len(selected.lstrip())
    flag = Flag(
        text=text,
        start=start,
        end=start + len(text),
        kind=kind,
        severity=severity or ("check" if kind in _UNDATED_KINDS else "anachronism"),
        reason=clean(note).strip(),
        judge="human",
        by=curator_name(),
        status="confirmed",
    )
    turn.flags.append(flag)
    return flag


def edit_flag(flag: Flag, kind: str, note: str) -> None:
    """A suggestion keeps its own reason, and the curator's words go beside it."""
    flag.kind = kind
    if flag.judge == "human":
        flag.reason = clean(note).strip()
    else:
        flag.note = clean(note).strip()


def decide(flag: Flag, status: FlagStatus) -> None:
    flag.status = status
    flag.decided_by = "" if status == "suggested" else curator_name()


def add_suggestions(turn: Turn, flags: Iterable[Flag]) -> list[Flag]:
    """Add those that the same reader has not already made, and return them."""
    known = {(flag.start, flag.end, flag.kind, flag.by) for flag in turn.flags}
    new = [flag for flag in flags if (flag.start, flag.end, flag.kind, flag.by) not in known]
    turn.flags += new
    return new


def verdicts_open_to(document_id: str, admission: Admission) -> list[Verdict]:
    """The verdicts that can be given with a passage of this document."""
    document = admission.persona.document(document_id)
    if document is None or document.role not in KNOWABLE_ROLES:  # an editor's words settle nothing
        return ["unsure"]
    if admission.could_know(document):
        return ["supported", "contradicted", "unsure"]
    is_later = admission.verdict(document).ground in ("later", "maybe-later", "in-post")
    return ["later", "unsure"] if is_later else ["unsure"]


def overrule(turn: Turn, claim: Claim, note: str = "") -> Claim:
    """Keep `claim` as the curator's own verdict on its sentence, and decide the flags to match.

    The machines' verdicts stay as they were.
    """
    withdraw_ruling(turn, claim)
    ruling = claim.but(judge="human", by=curator_name(), reason=clean(note).strip(), also=[])
    turn.rulings.append(ruling)
    kind = VERDICTS[ruling.verdict].flag_kind
    suggested = [flag for flag in turn.flags if is_about(flag, ruling) and flag.judge != "human"]
    for flag in suggested:
        decide(flag, "confirmed" if flag.kind == kind else "dismissed")
    if all(flag.status == "dismissed" for flag in suggested):
        turn.flags += [flag.but(status="confirmed") for flag in flags_for([ruling])]
    return ruling


def withdraw_ruling(turn: Turn, claim: Claim) -> None:
    """Take back this curator's ruling on a sentence, and what it did to the flags."""
    name = curator_name()
    kept = [r for r in turn.rulings if (r.by, r.start, r.end) != (name, claim.start, claim.end)]
    if len(kept) == len(turn.rulings):
        return
    turn.rulings = kept
    turn.flags = [
        f for f in turn.flags if not (is_about(f, claim) and (f.judge, f.by) == ("human", name))
    ]
    for flag in turn.flags:
        if is_about(flag, claim) and flag.decided_by == name:
            decide(flag, "suggested")


def set_reviewed(turn: Turn, reviewed: bool) -> None:
    turn.reviewed_by = curator_name() if reviewed else ""


def open_flags(turn: Turn) -> list[Flag]:
    return [flag for flag in turn.flags if flag.status == "suggested"]
