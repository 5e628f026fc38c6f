"""Finding what a text puts in quotation marks."""

import re
from collections.abc import Iterator

from companion_tui.base.text import Span

_MARK = re.compile(r"""["“”„«»‹›「」『』'‘’]|\n[ \t]*\n""")
_BLOCK = re.compile(r"(?m)^[ ]{0,3}>[ ]?(\S.*(?:\n[ ]{0,3}>[ ]?[^\s—–-].*)*)")
_ELISION = re.compile(r"(?i)(?:t(?:is|was|were|will|would|ill?)|em|cause|n|\d\ds?)\b")
_FAMILY = {mark: marks[0] for marks in ("«»", "‹›", "「」", "『』", "'‘’") for mark in marks}
_BEFORE_OPENING = "([{—–-:*_\"“'‘"
_CURLY = re.compile("[“”]|\n\n")
_DEEPEST = 4
_LONGEST_WAIT = 600  # characters


def _opens(text: str, at: int, is_open: bool) -> bool | None:
    """Whether a mark opens or closes a quotation. An apostrophe does neither."""
    mark, before, after = text[at], text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
    at_start = before.isspace() or before in _BEFORE_OPENING
    if mark in "„「」『』":
        return mark in "„「『"
    if mark in "»›”":  # these open a German, Danish or Swedish quotation
        return not is_open and at_start and after.isalnum()
    if mark in "«‹":
        return not is_open or at_start
    if mark == "“":  # it closes a German quotation
        return not is_open or at_start or after.isalnum()
    if mark == '"':
        if not is_open:
            return None if before.isdigit() else True
        return at_start and not after.isspace() and (before.isspace() or after.isalnum())
    if at_start and mark != "’" and not after.isspace() and (after.isalnum() or not is_open):
        return None if _ELISION.match(text, at + 1) else True
    return None if after.isalnum() or before.isspace() else False


def _is_possessive(text: str, at: int) -> bool:
    """Whether a mark is an apostrophe, as in 'the soldiers' pay is due', and closes nothing."""
    if text[at - 1] != "s" or not text[at + 1 : at + 2].isspace():
        return False
    following = re.search(r"(?<!\w)['‘](?=\w)|(?<=\S)(['’])(?!\w)|\n\n", text[at + 1 : at + 400])
    return bool(following and following[1])


def _is_inside_curly(text: str, at: int, start: int) -> bool:
    """A straight mark does not close “a quotation" whose own curly mark is still to come”."""
    if text[at] != '"' or text[start - 1] != "“":
        return False
    following = _CURLY.search(text, at, at + _LONGEST_WAIT)
    return bool(following and following[0] == "”")


def _pairs(text: str) -> Iterator[Span]:
    opened: list[tuple[str, int]] = []
    last_close = 0
    for match in _MARK.finditer(text + "\n\n"):
        at, family = match.start(), _FAMILY.get(match[0], '"')
        if match[0][0] == "\n":
            # An excerpt may hold an inner mark that is never closed.
            if opened and opened[0][0] == '"' and last_close > opened[0][1]:
                yield opened[0][1], last_close
            elif opened and opened[0][0] == '"' and text[match.end() : match.end() + 1] in '"“':
                yield opened[0][1], at  # it runs on into the next paragraph
            opened.clear()
            continue
        if opened and _is_inside_curly(text, at, opened[-1][1]):
            continue
        families = [name for name, _ in opened]
        opens = _opens(text, at, family in families)
        if opens and len(opened) < _DEEPEST:
            opened.append((family, at + 1))
        elif opens is False and family in families:
            if family == "'" and _is_possessive(text, at):
                continue
            depth = max(index for index, name in enumerate(families) if name == family)
            yield opened[depth][1], at
            last_close = at if family == '"' else last_close
            del opened[depth:]


def quoted_spans(text: str) -> list[Span]:
    """The words inside each outermost pair of marks, and each Markdown block quotation."""
    blocks = [m.span(1) for m in _BLOCK.finditer(text) if m[1][0] not in "\"“‘'—–-"]
    spans: list[Span] = []
    for start, end in sorted([*_pairs(text), *blocks], key=lambda span: (span[0], -span[1])):
        inner = text[start:end]
        if inner.strip() and (not spans or start >= spans[-1][1]):
            first = start + len(inner) - len(inner.lstrip())
            spans.append((first, first + len(inner.strip())))
    return spans
