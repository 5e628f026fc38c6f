"""A catalog's documents in order of time, so that moving the anchor is a search and not a scan."""

from collections.abc import Sequence

from companion_tui.archive.catalog import Document
from companion_tui.dates.day import NEVER, Day

KNOWABLE_ROLES = ("primary", "received", "context")


def latest_day(document: Document) -> Day:
    return document.date.latest if document.date else NEVER


def known_day(document: Document, post_days: int = 0) -> Day:
    """The first day on which the persona surely has it: written, and if need be delivered."""
    written = latest_day(document)
    if document.role == "primary" or written == NEVER:
        return written
    if document.arrived:
        return max(written, document.arrived.latest)
    return written.plus(post_days) if post_days and document.role == "received" else written


class Chronology:
    def __init__(self, documents: Sequence[Document], post_days: int = 0) -> None:
        self.documents = sorted(documents, key=latest_day)  # undated last
        self.by_id = {document.id: document for document in self.documents}
        self.exceptions = [d for d in self.documents if d.exception]
        # Those whose admission depends on the anchor alone, by the day from which each is known.
        self.dated = [
            d
            for d in self.documents
            if d.date and d.role in KNOWABLE_ROLES and not d.hold and not d.exception
        ]
        self.dated.sort(key=lambda document: known_day(document, post_days))
        self.latest_days = [known_day(document, post_days) for document in self.dated]
