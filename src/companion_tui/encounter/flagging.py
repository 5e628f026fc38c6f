"""The curator's marks on a turn. Each changes the turn in place; `Encounter.save` keeps it."""

import getpass
from collections.abc import Iterable

from companion_tui.audit.findings import Flag, FlagStatus, Severity
from companion_tui.base.errors import InputError
from companion_tui.base.settings import load_settings
from companion_tui.base.text import clean
from companion_tui.encounter.transcript import Turn


def curator_name() -> str:
    try:
        return load_settings().curator or getpass.getuser()
    except (KeyError, OSError):  # an account with no name
        return "curator"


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
        severity=severity or ("check" if kind == "other" else "anachronism"),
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


def set_reviewed(turn: Turn, reviewed: bool) -> None:
    turn.reviewed_by = curator_name() if reviewed else ""


def open_flags(turn: Turn) -> list[Flag]:
    return [flag for flag in turn.flags if flag.status == "suggested"]
