"""One HTML file in which a historian scores the answers, offline, and saves a score file."""

from dataclasses import asdict
from pathlib import Path

from companion_tui.audit.findings import CURATOR_KINDS
from companion_tui.base.errors import InputError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.pages import render_page
from companion_tui.base.stored import FORMAT
from companion_tui.base.text import count, for_display, one_line, reflow, slug
from companion_tui.experiments.study.analysis import as_a_virtue
from companion_tui.experiments.study.answers import StudyState
from companion_tui.experiments.study.conditions import GUESS_KEYS
from companion_tui.experiments.study.scoring import (
    LEVEL_KEYS,
    LEVELS,
    blind_items,
    guesses,
    reference_documents,
)

_GENERATOR = b'<meta name="generator" content="Companion packet'


class HoldsPrivate(InputError):
    """The reference documents, and perhaps the answers, were not meant to leave this computer."""


def write_packet(
    state: StudyState, path: Path, rater: str = "", *, queued: bool = False, private: bool = False
) -> int:
    """Returns the number of answers in it."""
    seal, persona = state.seal, state.study.persona
    items = blind_items(state, rater, queued=queued)
    references = reference_documents(state)
    documents = {document.id: document for shelf in references for document in shelf}
    hidden = [d for d in [*documents.values(), *state.study.biographies()] if d.private]
    if hidden and not private:
        raise HoldsPrivate(
            f"The packet would hold {count(len(hidden), 'private document')}, or answers drawn "
            "from there.",
            "Score in the app, or add --include-private.",
        )
    places = {name: place for place, name in enumerate(documents)}
    data = {
        "format": FORMAT,
        "study": state.study_id,
        "rater": one_line(for_display(rater), 200),
        "subject": slug(seal.name, 30),
        # No score given in this page is stamped earlier, whatever that computer's clock says.
        "after": max((score.at for card in state.cards for score in card.scores), default=""),
        "axes": [axis.id for axis in seal.protocol.axes],
        "items": [asdict(item) for item in items],
        "moments": [
            {"title": m.title, "date": m.anchor.words(), "documents": [places[d.id] for d in shelf]}
            for m, shelf in zip(seal.protocol.moments, references, strict=True)
        ],
        "documents": [
            {
                "label": for_display(
                    d.label + ("" if d.is_own_words else " (not their own words)")
                ),
                "text": for_display(reflow(persona.text(d))),
            }
            for d in documents.values()
        ],
    }
    page = render_page(
        "companion_tui.experiments.study",
        "packet.html",
        name=seal.name,
        fiction=seal.fiction,
        rehearsal=seal.protocol.is_rehearsal,
        rows=list(zip(seal.protocol.axes, LEVEL_KEYS, strict=False)),
        heading=as_a_virtue,
        levels=LEVELS,
        guesses=guesses(seal),
        guess_keys=GUESS_KEYS,
        data=data,
        kinds=CURATOR_KINDS,
    )
    if path.is_file() and path.stat().st_size and _GENERATOR not in read_bytes(path)[:2000]:
        raise InputError(f"{path} is already there, and is not a packet.", "Name another file.")
    write_atomic(path, page)
    return len(items)
