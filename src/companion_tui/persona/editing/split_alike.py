"""From one line that begins a document, to all the lines like it, and splitting at each."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from companion_tui.archive.catalog import Catalog, Document
from companion_tui.base.text import one_line
from companion_tui.dates.written import find_dates
from companion_tui.persona.editing.alike import Match, book_of, by_document
from companion_tui.persona.editing.cuts import split_at
from companion_tui.persona.editing.editor import EditableCatalog

_LINE = re.compile(r"^.*\S.*", re.MULTILINE)
_TOKEN = re.compile(r"\0|[^\W\d_]+|\d+|--|\S")
_OPENING, _TOKENS = 70, 8  # how much of a line is compared
_HEADING = 14  # words; so few before a line are its own document's heading
_TICKED, _LISTED = 0.8, 0.6


def _shape(line: str) -> list[str]:
    """Its indent, then the kind of each thing that it opens with. A run of one kind counts once."""
    words = line.strip()[:_OPENING]
    for date in reversed([d for d in find_dates(words) if d.day or d.year or d.weekday]):
        words = words[: date.start] + "\0" + words[date.end :]
    shape: list[str] = []
    for token in _TOKEN.findall(words):
        kind = "date" if token == "\0" else "number" if token.isdigit() else token
        if token.isalpha():
            kind = "CAPITALS" if token.isupper() else "Name" if token[0].isupper() else "word"
        if kind not in (",", ".") and shape[-1:] != [kind]:
            shape.append(kind)
    is_run_in = "date" in shape[:4] and "word" in shape[shape.index("date") :]
    return shape[: shape.index("date") + 1 if is_run_in else _TOKENS]


def _likeness(example: str, shape: list[str], line: str) -> float:
    other = _shape(line)
    score = SequenceMatcher(None, shape, other).ratio()
    score -= 0.3 * (("date" in shape) != ("date" in other))
    score -= 0.25 * ((example[0] in " \t") != (line[0] in " \t"))
    if "date" not in shape:  # TO MRS. X is like TO MR. Y, and unlike CHAPTER II
        first, second = (re.sub(r"\d+", "0", each.split()[0]) for each in (example, line))
        score += 0.15 if first == second else -0.25
    return score


def _stands_apart(text: str, at: int) -> bool:
    return not text[text.rfind("\n", 0, max(0, at - 1)) + 1 : at].strip()


def lines_like(editor: EditableCatalog, document: Document, at: int) -> list[Match]:
    """The line at this offset, then the likest that stand inside a document of the same source."""
    text = editor.source_text(document)
    example = text[at : document.end].lstrip("\n").partition("\n")[0]
    if not example.strip():
        return []
    shape, is_apart, found = _shape(example), _stands_apart(text, at), []
    at = text.index(example, at)
    for other in book_of(editor, document):
        for line in _inner_lines(other, text) if other.source == document.source else ():
            if line.start() != at and (not is_apart or _stands_apart(text, line.start())):
                score = _likeness(example, shape, line[0])
                if score >= _LISTED:
                    why = "the same form" if score >= 1 else "a similar form"
                    found.append(Match(other, line.span(), one_line(line[0]), score - _TICKED, why))
    found.sort(key=lambda match: -match.score)
    if not text[document.start : at].strip():  # a document begins there already
        return found
    return [Match(document, (at, at + len(example)), one_line(example), 99, "your example"), *found]


def _inner_lines(document: Document, text: str) -> Iterator[re.Match[str]]:
    words = 0
    for line in _LINE.finditer(text, document.start, document.end):
        if not any(a <= line.start() and line.end() <= b for a, b in document.cuts):
            if words > _HEADING:
                yield line
            words += len(line[0].split())


def split_all(editor: EditableCatalog, matches: Sequence[Match]) -> Catalog:
    starts = {key: [start for start, _ in spans] for key, spans in by_document(matches).items()}
    return split_at(editor, {m.document.id: m.document for m in matches}.values(), starts)
