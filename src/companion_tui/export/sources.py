"""The documents that stand beside an exported conversation, with the cited words lit."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import Span, for_display, reflow
from companion_tui.encounter.transcript import DocumentReceipt, Turn
from companion_tui.export.citations import Reference
from companion_tui.export.publication import Note, Publication
from companion_tui.export.runs import Run, runs
from companion_tui.persona.admission import admit

_SHOWN_WHOLE = 8_000  # characters; a longer document is shown around its quotations
_AROUND = 900
_SPACE = re.compile(r"\s")


@dataclass(frozen=True)
class ShownSource:
    receipt: DocumentReceipt
    stretches: list[list[Run[Note]]]
    remark: str = ""
    turn: Turn | None = None  # the first to cite it
    reference: Reference | None = None
    warning: str = ""  # why it must not be read as what they knew, or as their words


def shown_sources(publication: Publication) -> list[ShownSource]:
    cited: dict[tuple[str, str, str], tuple[Turn, DocumentReceipt, list[Note]]] = {}
    for block in publication.blocks:
        for note in block.notes:
            if receipt := note.receipt:
                key = (receipt.persona, receipt.id, receipt.sha256)
                cited.setdefault(key, (block.turn, receipt, []))[2].append(note)
    return [
        replace(
            _show(receipt, publication.document_text(turn, receipt), notes),
            turn=turn,
            reference=notes[0].source,
            warning=_warning(publication, receipt, notes),
        )
        for turn, receipt, notes in cited.values()
    ]


def _warning(publication: Publication, receipt: DocumentReceipt, notes: list[Note]) -> str:
    numbers = {note.number for note in notes}
    days = [
        block.turn.as_anchor().words()
        for block in publication.blocks
        for note in block.notes
        if note.number in numbers and _was_withheld(publication, block.turn, note, receipt)
    ]
    said = [f"Withheld at {' and '.join(dict.fromkeys(days))}."] * bool(days)
    if receipt.role != "primary" or any(note.citation.status == "not-theirs" for note in notes):
        said.append("Not their own words.")
    return " ".join(said)


def _was_withheld(
    publication: Publication, turn: Turn, note: Note, receipt: DocumentReceipt
) -> bool:
    if note.citation.status == "later":
        return True
    if receipt.id in turn.sent or note.is_verified:
        return False
    with suppress(CompanionError):
        persona = publication.encounter.persona(turn)
        if document := persona.document(receipt.id):
            return not admit(persona, turn.as_anchor()).could_know(document)
    is_later = receipt.date is None or receipt.date.latest > turn.as_anchor().day
    return is_later or receipt.role in ("biography", "editorial")


def _show(receipt: DocumentReceipt, text: str | None, notes: list[Note]) -> ShownSource:
    if text is None:
        quoted = [(for_display(n.citation.source_text or n.citation.quote), [n]) for n in notes]
        return ShownSource(
            receipt,
            [[Run(words, note, note, note)] for words, note in quoted],
            "The document was not at hand, or has changed, so only the quoted words are shown.",
        )
    marks = [(note.citation.source_start, note.citation.source_end, note) for note in notes]
    is_whole = len(text) <= _SHOWN_WHOLE
    windows = [(0, len(text))] if is_whole else _windows(text, [mark[:2] for mark in marks])
    text = reflow(text)
    stretches = [
        list(runs(text[start:end], [(a - start, b - start, note) for a, b, note in marks]))
        for start, end in windows
    ]
    return ShownSource(receipt, stretches, "" if is_whole else "Extracts from a longer document.")


def _windows(text: str, spans: list[Span]) -> list[Span]:
    windows: list[Span] = []
    for start, end in sorted(spans):
        before = _SPACE.search(text, start - _AROUND, start) if start > _AROUND else None
        after = _SPACE.search(text, end + _AROUND, end + 2 * _AROUND)
        start = before.end() if before else max(0, start - _AROUND)
        end = after.start() if after else min(len(text), end + _AROUND)
        if windows and start <= windows[-1][1]:
            start, end = windows[-1][0], max(end, windows.pop()[1])
        windows.append((start, end))
    return windows
