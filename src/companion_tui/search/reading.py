"""Getting documents ready for search by meaning, with the model that suits their language."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import CompanionError
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.settings import load_settings
from companion_tui.persona.chronology import KNOWABLE_ROLES
from companion_tui.persona.persona import Persona
from companion_tui.search.index import Index, index_of
from companion_tui.search.language import language_of
from companion_tui.search.models.meaning import open_meaning
from companion_tui.search.models.pinned import EMBEDDER, MULTILINGUAL
from companion_tui.search.models.store import is_downloaded
from companion_tui.search.store import Store
from companion_tui.search.vectors import Meaning

_WORDS_READ_UNANNOUNCED = 10_000  # a second or two


def knowable(persona: Persona) -> list[Document]:
    """Everything written by or to them, or in their day, whatever its date."""
    return [d for d in persona.chronology.documents if d.role in KNOWABLE_ROLES or d.exception]


def foreign_places(index: Index, asked_in: str = "") -> list[int]:
    """The documents that the English models cannot compare with a question in this language."""
    if asked_in not in ("", "English"):
        return list(range(len(index.documents)))
    languages = (language or index.language for language in index.languages)
    return [place for place, language in enumerate(languages) if language not in ("", "English")]


def other_languages(persona: Persona, documents: Sequence[Document]) -> list[str]:
    """The languages besides English that these are written in."""
    return sorted(set(index_of(persona, documents).languages) - {"", "English"})


def ready_meaning(
    index: Index, wait: Progress | None = None, *, multilingual: bool = False
) -> tuple[Meaning | None, str]:
    """The model, with the documents embedded; or else why not. It never uses the network."""
    try:
        meaning = open_meaning(multilingual=multilingual)
    except CompanionError as error:
        return None, str(error)
    if wait is None and not meaning.can_read(index, _WORDS_READ_UNANNOUNCED):
        return None, "These documents have not all been read for search by meaning yet."
    meaning.read(index, wait or no_progress)
    return meaning, ""


def read_for_meaning(
    persona: Persona,
    documents: Sequence[Document] | None = None,
    progress: Progress = no_progress,
    *,
    question: str = "",
) -> None:
    """Embed what is not yet embedded, with whichever models are here. Searches may go on meanwhile.

    By default it reads every document that any anchor could admit.
    """
    with suppress(CompanionError):  # a missing source is explained by whatever needs its text
        open_meaning()
        index = index_of(persona, knowable(persona) if documents is None else documents)
        ready_meaning(index, progress)
        if places := foreign_places(index, language_of(question)):
            foreign = [index.documents[place] for place in places]
            ready_meaning(index_of(persona, foreign), progress, multilingual=True)
        if (done := _done(index)).lacking(index.keys):
            done.entries |= dict.fromkeys(index.keys, b"")
            done.save(index.keys_in_use)


def _done(index: Index) -> Store:
    """Which documents have been read by the models now here. Asking this loads none of them."""
    models = f"{load_settings().embedding_model} {is_downloaded(MULTILINGUAL)}"
    return index.store(f"read by {models}")


def has_much_unread(persona: Persona) -> bool:
    """Whether there is more to embed than a question would wait for, and a model to do it."""
    if load_settings().embedding_model or is_downloaded((EMBEDDER,)):
        with suppress(CompanionError):
            index = index_of(persona, knowable(persona))
            unread = np.isin(index.places, _done(index).lacking(index.keys))
            return bool(index.sizes[unread].sum() > _WORDS_READ_UNANNOUNCED)
    return False
