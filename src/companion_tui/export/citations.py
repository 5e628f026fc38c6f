"""The citations of a turn's documents, from the catalog as it is today where that is at hand."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from companion_tui.archive.citation import Cited, SourceCitation, chicago_note, item_words
from companion_tui.audit.findings import Claim, Evidence, Flag
from companion_tui.base.errors import CompanionError
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import DocumentReceipt, Turn
from companion_tui.persona.persona import Persona

_FILE_NAME = re.compile(r"[^;()]*\.[A-Za-z][A-Za-z0-9]{1,7}")
_ROLES = {"biography": "a later biography", "editorial": "an editor's words"}


@dataclass(frozen=True)
class Reference:
    """One document, ready to be cited."""

    item: str
    source: SourceCitation = field(default_factory=SourceCitation)
    in_a_line: str = ""  # the source, where only its one line is known
    file: str = ""  # all that is known of a source with no citation

    def note(self, page: int = 0, *, short: bool = False, with_file: bool = True) -> Cited:
        item = self.item + f", in {self.in_a_line.rstrip('.')}" * bool(self.in_a_line)
        if self.file and with_file:
            item += f" (file {self.file})"
        return chicago_note(self.source, item, page, short=short)

    @property
    def whole(self) -> Cited:
        """The source, without the document."""
        if self.in_a_line or self.file:
            return Cited(self.in_a_line or self.file)
        return chicago_note(self.source)


class Citer:
    def __init__(self, encounter: Encounter, turn: Turn) -> None:
        self._speaker = turn.speaker
        self._receipts = encounter.transcript.receipts(turn)
        self._persona: Persona | None = None
        with suppress(CompanionError):
            persona = encounter.persona(turn)
            self._persona = persona if persona.catalog.documents else None

    def reference(self, receipt: DocumentReceipt) -> Reference:
        date = receipt.date.words() if receipt.date else "n.d."
        date += f" ({_ROLES[receipt.role]})" if receipt.role in _ROLES else ""
        own = self._speaker if receipt.role == "primary" else ""
        document = self._persona.document(receipt.id) if self._persona else None
        if not (self._persona and document):
            item = item_words(own, "", receipt.title, date)
            item += f" ({receipt.role})" * (receipt.role in ("received", "context"))
            if _FILE_NAME.fullmatch(receipt.edition):
                return Reference(item, file=receipt.edition)
            return Reference(item, in_a_line=receipt.edition)
        writer = document.writer or (self._speaker if document.role == "primary" else "")
        item = item_words(writer, document.recipient, document.title, date)
        item += " (translation)" * bool(document.translation_of and "(translation)" not in item)
        item += f" ({document.role})" * (not writer and document.role in ("received", "context"))
        source = self._persona.texts.sources[document.source]
        cited = source.cited.but(accession=document.accession or source.cited.accession)
        if source.edition and not cited.title:
            return Reference(item, cited, in_a_line=source.edition)
        return Reference(item, cited, file="" if cited.parts.keys() - {"rights"} else source.name)

    def of(self, passage: Claim | Evidence | Flag) -> Reference | None:
        receipt = self._receipts.get(passage.document)
        return self.reference(receipt) if receipt else None

    def page(self, passage: Claim | Evidence | Flag) -> int:
        """0 unless the source has pages, and the passage is still where it was."""
        persona = self._persona
        if not (persona and (document := persona.document(passage.document))):
            return 0
        if isinstance(passage, Flag) or not persona.texts.sources[document.source].pages:
            return 0
        with suppress(CompanionError):
            if passage.quote and persona.text(document).startswith(
                passage.quote, passage.source_start
            ):
                return persona.texts.page(document, passage.source_start) or 0
        return 0

    def around(self, passage: Claim) -> tuple[str, str] | None:
        """A little of what stands before and after the passage, if it is still where it was."""
        if self._persona and (document := self._persona.document(passage.document)):
            with suppress(CompanionError):
                text, start = self._persona.text(document), passage.source_start
                if text.startswith(passage.quote, start):
                    end = start + len(passage.quote)
                    return text[max(0, start - 80) : start], text[end : end + 80]
        return None

    def note(self, passage: Claim | Evidence | Flag) -> str:
        return str(self.after(passage, ()))

    def after(self, passage: Claim | Evidence | Flag, earlier: Iterable[Reference | None]) -> Cited:
        """Its note, in the short form if one of the earlier ones gave its source in full."""
        if (reference := self.of(passage)) is None:
            return Cited(passage.document)
        is_known = any(other and other.source == reference.source for other in earlier)
        return reference.note(self.page(passage), short=is_known)
