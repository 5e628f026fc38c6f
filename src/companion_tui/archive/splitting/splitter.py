"""From a source's text to proposed documents."""

from companion_tui.archive.splitting.proposal import Hints, Proposal


def propose(text: str, hints: Hints, *, split: bool = True) -> list[Proposal]:
    return [Proposal(0, len(text), title=hints.file_name, writer=hints.name)]
