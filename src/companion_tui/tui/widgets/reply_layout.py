"""Laying out a reply: its words with their marks, and each mark's note under its paragraph."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from textual.content import Content

from companion_tui.audit.findings import Citation, Flag
from companion_tui.base.text import Span, for_display, one_line, reflow
from companion_tui.tui.widgets import marks as look
from companion_tui.tui.widgets.marks import Labeller, Mark
from companion_tui.tui.widgets.text import MUTED, joined
from companion_tui.tui.widgets.wrapping import index_at_cell, wrap

_NEAR_ENOUGH = 6  # rows
_ROOMY = 56  # cells; from here on, notes stand a line apart from the words
_CLOSING_MARKS = re.compile("""["'”’»]{0,2}""")


@dataclass(frozen=True)
class Row:
    content: Content
    offsets: Sequence[int] = ()  # where in the reply each character stands; none in a note
    marks: Sequence[Mark] = ()  # whose note this is

    def is_note_of(self, mark: Mark) -> bool:
        return any(mark is own for own in self.marks)

    def offset_at(self, cell: int) -> int:
        return self.offsets[min(index_at_cell(self.content.plain, cell), len(self.offsets) - 1)]

    def lit(self, span: Span, style: str) -> Content:
        start, end = (bisect_right(self.offsets, offset - 1) for offset in span)
        return self.content.stylize(style, start, end) if start < end else self.content


def _is_about(flag: Mark, citation: Mark) -> bool:
    """The audit flags each doubtful quotation. The two share one note."""
    is_pair = isinstance(flag, Flag) and flag.kind == "quotation" and isinstance(citation, Citation)
    return is_pair and (flag.start, flag.end) == (citation.start, citation.end)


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
            for flag in flags:
                standing = joined(one_line(flag.note), look.flag_standing(flag)).stylize(MUTED)
                note = joined(note, look.sign(flag) + "\N{NO-BREAK SPACE}" + standing)
        elif any(_is_about(mark, other) for other, _ in notes):
            continue
        else:
            lead, note = " " + look.sign(mark), look.flag_note(mark, in_full=mark is current)
        indent = lead.cell_length + 1
        for start, end in wrap(note.plain, width - indent):
            row = lead.pad_right(indent - lead.cell_length) + note[start:end]
            yield Row(row.pad_right(width - row.cell_length), (), [*flags, mark])
            lead = Content()


def _text_rows(
    line: str, start: int, marks: Sequence[tuple[Mark, int]], width: int
) -> Iterator[Row]:
    content, offsets = Content(line), list(range(start, start + len(line)))
    for mark, _ in marks:
        if style := look.style_in_place(mark):
            content = content.stylize(style, max(0, mark.start - start), mark.end - start)
    for mark, number in sorted(marks, key=lambda pair: -pair[0].end):
        if isinstance(mark, Citation) and mark.end - start <= len(line):
            closing = _CLOSING_MARKS.match(line, mark.end - start)
            cut, raised = closing.end() if closing else len(line), look.raised(mark, number)
            content = content[:cut] + raised + content[cut:]
            offsets[cut:cut] = [mark.end - 1 if cut == 0 else offsets[cut - 1]] * len(raised)
    for a, b in wrap(content.plain, width):
        yield Row(content[a:b] if a < b else Content(), offsets[a:b] or [start])


def _with_note_beside(rows: list[Row], flag: Flag) -> list[Row]:
    """In a long paragraph the note moves up, so that a verdict can be given with both in view."""
    note = [y for y, row in enumerate(rows) if row.is_note_of(flag)]
    words = [y for y, row in enumerate(rows) if row.offsets and row.offsets[0] < flag.end]
    if not (note and words) or note[0] - words[-1] <= _NEAR_ENOUGH:
        return rows
    below = words[-1] + 1
    moved = rows[note[0] : note[-1] + 1]
    return [*rows[:below], *moved, *rows[below : note[0]], *rows[note[-1] + 1 :]]


def lay_out(
    text: str, marks: Sequence[Mark], label: Labeller, current: Mark | None, width: int
) -> list[Row]:
    text = reflow(for_display(text)).rstrip()
    citations = (mark for mark in marks if isinstance(mark, Citation))
    numbers = {id(citation): number for number, citation in enumerate(citations, 1)}
    numbered = [(mark, numbers.get(id(mark), 0)) for mark in marks]
    notes_after: dict[int, list[tuple[Mark, int]]] = defaultdict(list)
    for mark, number in numbered:
        paragraph_end = text.find("\n\n", mark.end - 1) if mark.end else -1
        notes_after[len(text) if paragraph_end < 0 else paragraph_end].append((mark, number))

    def label_unless_said(document: str) -> str:
        return "" if f"— {label(document)}" in text else label(document)

    rows: list[Row] = []
    start = 0
    for line in text.split("\n"):
        end = start + len(line)
        if line or rows:
            here = [pair for pair in numbered if pair[0].start < end and pair[0].end > start]
            rows += _text_rows(line, start, here, width)
        notes = list(_note_rows(notes_after.get(end, ()), label_unless_said, current, width))
        if notes and width >= _ROOMY and not line.startswith("— "):
            rows.append(Row(Content()))
        rows += notes
        start = end + 1
    return _with_note_beside(rows, current) if isinstance(current, Flag) else rows
