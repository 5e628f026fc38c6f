"""Keeps login names out of what is published. Older transcripts are signed with them."""

import getpass
import re
from collections.abc import Callable
from contextlib import suppress

from companion_tui.base.errors import CompanionError
from companion_tui.encounter.flagging import UNNAMED, curator_name
from companion_tui.encounter.transcript import Turn

# One word in small letters, or with a digit or a login's punctuation in it.
_LOGIN = re.compile(r"[a-z-]+|(?=\S*(?:[0-9_\\@$]|[a-z]\.[A-Za-z]))[!-~]+")
_KEPT_BY = re.compile(r"^(A rule in \S+, kept by )(.+?)(?=, for anchors up to |\.$)")


def public_names() -> Callable[[str], str]:
    """Gives the name to print for a stored one. Two hidden people are still told apart."""
    chosen = login = ""
    with suppress(CompanionError):
        chosen = curator_name()
    with suppress(KeyError, OSError):  # an account with no name
        login = getpass.getuser().casefold()
    hidden: dict[str, str] = {}

    def public(name: str) -> str:
        if name in ("", chosen) or not (name.casefold() == login or _LOGIN.fullmatch(name)):
            return name
        return hidden.setdefault(name, f"curator {len(hidden) + 1}" if hidden else UNNAMED)

    return public


def publicly_signed(turn: Turn, public: Callable[[str], str]) -> Turn:
    """A copy of the turn. No seal covers these names, so it verifies as the turn does."""
    return turn.but(
        flags=[
            flag.but(
                by=public(flag.by) if flag.judge == "human" else flag.by,
                decided_by=public(flag.decided_by),
                evidence=_KEPT_BY.sub(lambda m: m[1] + public(m[2]), flag.evidence),
            )
            for flag in turn.flags
        ],
        rulings=[ruling.but(by=public(ruling.by)) for ruling in turn.rulings],
        reviews=[review.but(by=public(review.by)) for review in turn.reviews],
        reviewed_by="; ".join(map(public, turn.reviewed_by.split("; "))),
    )
