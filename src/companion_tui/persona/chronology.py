"""A catalog's documents in order of time, so that moving the anchor is a search and not a scan."""

from collections.abc import Sequence

from companion_tui.archive.catalog import Document
from companion_tui.dates.day import NEVER, Day

KNOWABLE_ROLES = ("primary", "received", "context")


def latest_day(document: Document) -> Day:
    return document.date.latest if document.date else NEVER


class Chronology:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = sorted(documents, key=latest_day)  # undated last
        self.by_id = {document.id: document for document in self.documents}
        self.exceptions = [d for d in self.documents if d.exception]
        # Those whose admission depends on the anchor alone, and the last day of each.
        self.dated = [
            d
            for d in self.documents
            if d.date and d.role in KNOWABLE_ROLES and not d.hold and not d.exception
        ]
        self.latest_days = [latest_day(document) for document in self.dated]
