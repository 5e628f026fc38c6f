"""Laying out a reply: its words with their marks, its verdicts in the margin, its notes below."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from textual.content import Content

from companion_tui.audit.findings import Citation, Flag
from companion_tui.audit.verdicts import ALSO, Sentence
from companion_tui.base.plain_marks import read_marks
from companion_tui.base.text import Span, one_line
from companion_tui.tui.widgets import marks as look
from companion_tui.tui.widgets import verdict_marks
from companion_tui.tui.widgets.marks import Labeller, Mark
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.widgets.verdict_marks import PassedOver
from companion_tui.tui.widgets.wrapping import flowing, index_at_cell, wrap, wrap_indented

_ROOMY = 56  # cells; from here on, notes stand a line apart from the words
_UNSETTLED = 4  # rows at the end of a growing text, which the next words may change
_SHORT_LINE = 400  # characters
_CLOSING_MARKS = re.compile("""["'”’»]{0,2}""")


@dataclass(frozen=True)
class Row:
    content: Content
    offsets: Sequence[int] = ()  # where in the reply each character stands; none in a note
    marks: Sequence[Mark] = ()  # whose note this is
    signs: Sequence[Sentence] = ()  # in its margin

    def is_note_of(self, mark: Mark) -> bool:
        return any(mark is own for own in self.marks)

    def offset_at(self, cell: int) -> int:
        return self.offsets[min(index_at_cell(self.content.plain, cell), len(self.offsets) - 1)]

    def lit(self, span: Span, style: str) -> Content:
        start, end = (bisect_right(self.offsets, offset - 1) for offset in span)
        return self.content.stylize(style, start, end) if start < end else self.content


def _is_about(flag: Mark, citation: Mark) -> bool:
    """The audit flags each doubtful quotation or sentence. The two share one note."""
    if isinstance(citation, Sentence):
        return any(flag is own for own in citation.flags)
    is_pair = isinstance(flag, Flag) and flag.kind == "quotation" and isinstance(citation, Citation)
    return is_pair and (flag.start, flag.end) == (citation.start, citation.end)


def _is_credited(mark: Mark, marks: Sequence[tuple[Mark, int]]) -> bool:
    """Somebody else's words, and given as theirs. That is no fault, so it is said only once."""
    is_anothers = isinstance(mark, Citation) and mark.status == "not-theirs" and not mark.note
    return is_anothers and not any(_is_about(other, mark) for other, _ in marks)


def _note_rows(
    notes: Sequence[tuple[Mark, int]], label: Labeller, current: Mark | None, width: int
) -> Iterator[Row]:
    for mark, number in notes:
        flags = [f for f, _ in notes if isinstance(f, Flag) and _is_about(f, mark)]
        if isinstance(mark, Citation):
            lead, note = (
                look.number(mark, number) + look.sign(mark),
                look.citation_note(mark, label),
            )
            if _is_credited(mark, notes):
                if not label(mark.document):  # the excerpt's own credit line says whose they are
                    continue
                lead, note = lead.stylize(MUTED), note.stylize(MUTED)
            for flag in flags:
                standing = joined(one_line(flag.note), look.flag_standing(flag)).stylize(MUTED)
                note = joined(note, look.sign(flag) + "\N{NO-BREAK SPACE}" + standing)
        elif isinstance(mark, Sentence):
            if not mark.flags and mark.claim.judge != "human":
                continue
            flags = list(mark.flags)
            lead, note = verdict_marks.sign(mark).pad_left(1), verdict_marks.note(mark)
            note = note.truncate(max(1, width - 3), ellipsis=True)
        elif isinstance(mark, PassedOver) or any(_is_about(mark, other) for other, _ in notes):
            continue
        else:
            lead, note = " " + look.sign(mark), look.flag_note(mark, in_full=mark is current)
        indent = max(2, lead.cell_length) + 1
        for start, end in wrap(note.plain, width - indent):
            row = lead.pad_right(indent - lead.cell_length) + note[start:end]
            yield Row(row.pad_right(width - row.cell_length), (), [*flags, mark])
            lead = Content()


def _text_rows(
    line: str, start: int, marks: Sequence[tuple[Mark, int]], width: int
) -> Iterator[Row]:
    line, italics = read_marks(line)
    content, offsets = Content(line), list(range(start, start + len(line)))
    told = {id(flag) for mark, _ in marks if isinstance(mark, Sentence) for flag in mark.flags}
    quotations = [mark for mark, _ in marks if isinstance(mark, Citation)]
    told |= {id(flag) for flag, _ in marks if any(_is_about(flag, each) for each in quotations)}
    for mark, _ in sorted(marks, key=lambda pair: not isinstance(pair[0], Sentence)):
        if isinstance(mark, PassedOver) or id(mark) in told:
            continue
        style = (
            verdict_marks.style_in_place(mark)
            if isinstance(mark, Sentence)
            else "italic"
            if _is_credited(mark, marks)
            else look.style_in_place(mark)
        )
        if style:
            content = content.stylize(style, max(0, mark.start - start), mark.end - start)
    for a, b in italics:  # a quotation is in italics already, and a printer then turns to roman
        is_quoted = any(each.start < start + b and start + a < each.end for each in quotations)
        content = content.stylize("not italic" if is_quoted else "italic", a, b)
    for mark, number in sorted(marks, key=lambda pair: -pair[0].end):
        if isinstance(mark, Citation) and mark.end - start <= len(line):
            closing = _CLOSING_MARKS.match(line, mark.end - start)
            cut, raised = closing.end() if closing else len(line), look.raised(mark, number)
            if _is_credited(mark, marks):
                raised = look.number(mark, number).stylize(MUTED)
            content = content[:cut] + raised + content[cut:]
            offsets[cut:cut] = [mark.end - 1 if cut == 0 else offsets[cut - 1]] * len(raised)
    cuts = [bisect_left(offsets, start + at) for at in _breaks(line, start, marks)]
    for first, last in pairwise([0, *cuts, len(offsets)]):
        for indent, _, pieces in wrap_indented(content.plain[first:last], width):
            spans = [slice(first + at, first + at + len(piece)) for at, piece in pieces]
            shown = [offset for span in spans for offset in offsets[span]] or [start]
            words = Content().join(content[span] for span in spans)
            yield Row(words.pad_left(indent), shown[:1] * indent + shown)


def _breaks(line: str, start: int, marks: Sequence[tuple[Mark, int]]) -> list[int]:
    """A doubted sentence has rows of its own, so that no sign seems to be about its neighbour."""
    doubted = [m for m, _ in marks if isinstance(m, Sentence) and m.meaning.flag_kind]
    if not doubted:
        return []
    words = [word.start() for word in re.finditer(r"\S+", line)]
    places = {bisect_right(words, mark.start - start) - 1 for mark in doubted}
    places |= {bisect_left(words, mark.end - start) for mark in doubted}
    cuts = sorted(words[place] for place in places if 0 < place < len(words))
    return [at for at in cuts if any(map(str.isalpha, line[:at]))]  # not after a list's bullet


def _passed_over_rows(marks: Sequence[Mark], width: int) -> Iterator[Row]:
    passed_over = [mark for mark in marks if isinstance(mark, PassedOver)]
    if passed_over:
        yield Row(plain(f" + {ALSO}", "$secondary"), (), ())
    for mark in passed_over:
        note = verdict_marks.passed_over_note(mark).pad_left(3)
        yield Row(note.truncate(width, ellipsis=True, pad=True), (), [mark])


def margin_width(width: int) -> int:
    """Room for one sign in a narrow panel and two in a wide one, and a space."""
    return 2 if width < _ROOMY else 3


def _with_signs(rows: list[Row], marks: Sequence[Mark], room: int) -> list[Row]:
    """Each sign stands by its sentence's first row that has room. The gravest come first."""
    prose = [y for y, row in enumerate(rows) if row.offsets and row.content]
    ends = [rows[y].offsets[-1] for y in prose]
    signs: dict[int, list[Sentence]] = defaultdict(list)
    for sentence in (m for m in marks if isinstance(m, Sentence) and verdict_marks.sign(m)):
        first, last = (bisect_right(ends, at - 1) for at in (sentence.start, sentence.end - 1))
        if own := prose[first : last + 1]:
            signs[next((y for y in own if len(signs[y]) < room), own[0])].append(sentence)
    for y, here in signs.items():
        gravest = sorted(here, key=verdict_marks.gravity, reverse=True)[:room]
        rows[y] = replace(rows[y], signs=[sentence for sentence in here if sentence in gravest])
    return rows


def lay_out_more(rows: Sequence[Row], text: str, width: int) -> list[Row]:
    """The rows of an unmarked text that has grown. Only its last few are laid out again."""
    text, kept = flowing(text).rstrip(), max(0, len(rows) - _UNSETTLED)
    start = rows[kept].offsets[0] if kept else 0
    if start - (line_start := text.rfind("\n", 0, start) + 1) < _SHORT_LINE:  # for its indent
        start, kept = line_start, bisect_left(rows, line_start, key=lambda row: row.offsets[0])
    grown = list(rows[:kept])
    for line in text[start:].split("\n"):
        if line or grown:
            grown += _text_rows(line, start, (), width)
        start += len(line) + 1
    return grown


def lay_out(
    text: str,
    marks: Sequence[Mark],
    label: Labeller,
    current: Mark | None,
    width: int,
    margin: int = 0,
) -> list[Row]:
    """Notes follow the whole reply, apart from an excerpt's, which follows its credit."""
    text = flowing(text).rstrip()
    citations = (mark for mark in marks if isinstance(mark, Citation))
    numbers = {id(citation): number for number, citation in enumerate(citations, 1)}
    numbered = [(mark, numbers.get(id(mark), 0)) for mark in marks]
    notes_after: dict[int, list[tuple[Mark, int]]] = defaultdict(list)
    for mark, number in numbered:
        paragraph_end = text.find("\n\n", mark.end - 1) if mark.end else -1
        is_credited = not margin and "\n— " in text[mark.end : max(0, paragraph_end)]
        notes_after[paragraph_end if is_credited else len(text)].append((mark, number))

    def label_unless_said(document: str) -> str:
        return "" if f"— {label(document)}" in text else label(document)

    rows: list[Row] = []
    start = 0
    for line in text.split("\n"):
        end = start + len(line)
        if line or rows:
            here = [pair for pair in numbered if pair[0].start < end and pair[0].end > start]
            rows += _text_rows(line, start, here, width - margin)
        notes = list(_note_rows(notes_after.get(end, ()), label_unless_said, current, width))
        notes += _passed_over_rows(marks, width) if end == len(text) else ()
        if notes and width >= _ROOMY and not line.startswith("— "):
            rows.append(Row(Content()))
        rows += notes
        start = end + 1
    return _with_signs(rows, marks, margin - 1) if margin else rows
