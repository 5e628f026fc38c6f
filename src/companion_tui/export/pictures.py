"""Pictures of the sources for an exported page. A page may show more than the words cited."""

import base64
from typing import NamedTuple

from companion_tui.archive.pictures import has_pictures, pictures_of, source_pictures
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import count
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import DocumentReceipt, Turn
from companion_tui.persona.admission import admit

_LONGEST_SIDE, _MOST_PAGES = 1400, 12


class Embedded(NamedTuple):
    addresses: list[str]  # data: URLs
    remark: str = ""


def embedded_pictures(encounter: Encounter, turn: Turn, receipt: DocumentReceipt) -> Embedded:
    """Never a page that could show a private document, or one withheld at the turn's anchor."""
    try:
        persona = encounter.persona(turn)
        document = persona.document(receipt.id)
        if document is None or not has_pictures(source := persona.texts.sources[document.source]):
            return Embedded([])
        admission = admit(persona, turn.as_anchor())
        pictures = source_pictures(source, persona.texts.originals(source))
        barred = {
            picture
            for other in persona.catalog.documents
            if other.source == source.id and (other.private or not admission.could_know(other))
            for picture in pictures_of(other, source, pictures)
        }
        own = pictures_of(document, source, pictures)
        shown = [] if receipt.private else [each for each in own if each not in barred]
        contents = [base64.b64encode(each.jpeg(_LONGEST_SIDE)) for each in shown[:_MOST_PAGES]]
    except CompanionError:
        return Embedded([], "Its pictures were not at hand.")
    left_out = len(own) - len(contents)
    return Embedded(
        [f"data:image/jpeg;base64,{content.decode()}" for content in contents],
        f"{count(left_out, 'picture')} left out." * bool(left_out),
    )
