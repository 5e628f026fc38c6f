"""Other people's words in an email, found by their shape so that no language is left out."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from companion_tui.base.text import Span

_MARKED = re.compile(r"[ \t]{0,8}(?:[A-Z]{1,3})?[>＞]")
_HEADER = re.compile(r"[ \t]*\*{0,2}([^\W\d][^:：\n]{0,24})[:：]\*{0,2}(.*)")
_RULE = re.compile(r"[ \t]*(?:[-_=—─]{8,}|[-_=—]{2,} ?[^-_=—\n]{3,80} ?[-_=—]{2,})[ \t]*")
_KNOWN_RULE = re.compile(
    r"(?i)[ \t]*(?:-{2,40} ?(?:Original Message|Forwarded |Ursprüngliche Nachricht)"
    r"|Begin forwarded message)"
)
_ADDRESS = re.compile(r"[\w.+-]@[\w-]+\.\w")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|(?<!\d)\d\d?[./-]\d\d?[./-]\d\d(?!\d)")
_TIME = re.compile(r"(?<![\d.])\d\d?[:.h]\d\d(?![\d.]\d)")
_SUBJECT_PREFIX = re.compile(r"^(?:\w{1,8} ?[:：] *)+")
_SENDER_LABELS = {"from", "von", "de", "da", "van", "från", "fra", "od", "от", "发件人", "差出人"}
_LONGEST_LINE = 400


def quoted_spans(text: str, names: Sequence[str], subject: str) -> list[Span]:
    """The stretches that the writer only quotes. `names` are those in the message's headers."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    clues = [clue.casefold() for clue in (*names, _SUBJECT_PREFIX.sub("", subject)) if clue]
    lines = [line[:_LONGEST_LINE] for line in lines]
    spans: list[Span] = []
    for first, stop in _quoted_lines(lines, clues):
        start = starts[first]
        if spans and start <= spans[-1][1]:
            start = min(start, spans.pop()[0])
        spans.append((start, min(starts[stop], len(text))))
    return spans


def _quoted_lines(lines: list[str], clues: list[str]) -> Iterator[tuple[int, int]]:
    filled = [index for index, line in enumerate(lines) if line.strip()]
    for at, index in enumerate(filled):
        line, below = lines[index], [lines[later] for later in filled[at + 1 : at + 9]]
        is_over_marks = bool(below and _MARKED.match(below[0]))
        top = _with_its_preamble(lines, filled, at)
        if _MARKED.match(line):
            yield index, index + 1
        elif _starts_a_message(line, below, clues, has_preamble=top < index):
            yield top, len(lines)
            return
        elif (first := _attribution(lines, index, clues, is_over_marks)) is not None:
            yield first, filled[at + 1] if is_over_marks else len(lines)
            if not is_over_marks:  # nothing shows where the quotation ends
                return


def _starts_a_message(line: str, below: list[str], clues: list[str], has_preamble: bool) -> bool:
    """True at a block of `Label: value` lines that tells of a message, or at the rule over one."""
    if _KNOWN_RULE.match(line):
        return True
    is_ruled = bool(_RULE.fullmatch(line))
    block: list[tuple[str, str]] = []
    for each in below if is_ruled else [line, *below]:
        if header := _HEADER.fullmatch(each):
            block.append((header[1].strip("* \xa0").casefold(), header[2].strip().casefold()))
        elif not block or not _ADDRESS.search(each):  # a long list of addresses is wrapped
            break
    if len(block) < 2:
        return False
    values = "\n".join(value for _, value in block)
    signs = [
        is_ruled or has_preamble,
        len(block) >= 3 and bool(_YEAR.search(values)),
        bool(_ADDRESS.search(values)),
        block[0][0] in _SENDER_LABELS,
        any(value.startswith(clue) for _, value in block for clue in clues),
    ]
    return sum(signs) >= 2 or (signs[3] and bool(_YEAR.search(values)))


def _with_its_preamble(lines: list[str], filled: list[int], at: int) -> int:
    """Some programs put the sender and the time on bare lines above the other headers."""
    above = [lines[index] for index in filled[max(0, at - 2) : at]]
    is_timed = len(above) == 2 and _YEAR.search(above[1]) and _TIME.search(above[1])
    return filled[at - 2] if is_timed and len(above[1]) < 30 and len(above[0]) < 80 else filled[at]


def _attribution(lines: list[str], index: int, clues: list[str], is_over_marks: bool) -> int | None:
    """The first line of an "On Monday, Tom wrote:" that ends on this one, if there is one."""
    ends_in_a_colon = lines[index].rstrip().endswith((":", "："))
    if not ends_in_a_colon and not is_over_marks:
        return None
    above = lines[index - 1] if index and not _MARKED.match(lines[index - 1]) else ""
    is_wrapped = len(above) > 40 and _YEAR.search(above) and not _YEAR.search(lines[index])
    words = f"{above} {lines[index]}" if is_wrapped else lines[index]
    has_address = bool(_ADDRESS.search(words))
    is_named = has_address or any(clue in words.casefold() for clue in clues)
    is_dated, is_timed = bool(_YEAR.search(words)), bool(_TIME.search(words))
    if is_over_marks and ends_in_a_colon:
        is_one = is_named or is_dated or is_timed or len(words) < 80
    else:
        is_one = (is_dated and is_timed and is_named) or (has_address and ">" in words)
    return index - bool(is_wrapped) if is_one else None
