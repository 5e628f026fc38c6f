"""What editors, printers and transcribers added around the documents."""

import re

from companion_tui.base.text import Span

_LICENCE_ABOVE = re.compile(
    r"(?m)^\*\*\* ?START OF TH\w+ PROJECT GUTENBERG[^*]{0,300}\*\*\*|^\*END\*? ?THE SMALL PRINT.*"
)
_LICENCE_BELOW = re.compile(
    r"(?m)^(?:\*\*\* ?END OF TH\w+|End of(?: the| this)?) (?i:project gutenberg)"
)
_BRACKET = re.compile(r"\[(?:[^\[\]]{1,6000}+|\[[^\[\]]{0,300}+\]){0,24}+\]")


def between_licences(text: str) -> Span:
    """The part of an e-book that lies between its distributor's header and footer."""
    above = _LICENCE_ABOVE.search(text, 0, 40_000)
    start = above.end() if above else 0
    below = _LICENCE_BELOW.search(text, start)
    return start, below.start() if below else len(text)


def brackets(text: str, start: int, end: int) -> list[Span]:
    """Square brackets. Only one that opens a line may run on over several paragraphs."""
    return [
        match.span()
        for match in _BRACKET.finditer(text, start, end)
        if "\n\n" not in match[0]
        or not text[max(0, match.start() - 8) : match.start()].rpartition("\n")[2].strip()
    ]
