"""A stretch of one document."""

from dataclasses import dataclass

from companion_tui.archive.catalog import Document


@dataclass(frozen=True)
class Passage:
    document: Document
    start: int  # offsets in the document's text
    end: int
    text: str
    score: float = 0.0
