"""Getting the papers ready beside the screen: questions to suggest, and search by meaning."""

import asyncio
import threading
from contextlib import suppress
from functools import partial

from companion_tui.base.errors import CompanionError
from companion_tui.base.progress import Cancelled
from companion_tui.persona.admission import Admission
from companion_tui.persona.persona import Persona
from companion_tui.search.models import store
from companion_tui.search.models.pinned import MULTILINGUAL, MULTILINGUAL_DOWNLOAD
from companion_tui.tui.encounter.notices import Notices
from companion_tui.tui.widgets.text import MUTED
from companion_tui.tui.workers import restart

_PAUSE = 0.4  # so that the screen is drawn first, and a moving anchor has come to rest


def _suggest(admission: Admission) -> list[str]:
    from companion_tui.search.suggestions import suggest_questions

    try:
        return suggest_questions(admission, private=False)  # a question may be sent anywhere
    except CompanionError:  # asking will explain it
        return []


async def suggestions(admission: Admission) -> list[str]:
    await asyncio.sleep(_PAUSE)
    return await asyncio.to_thread(_suggest, admission)


def _language_offer(persona: Persona) -> str:
    from companion_tui.search.reading import knowable, other_languages

    languages = []
    if not store.is_downloaded(MULTILINGUAL):
        with suppress(CompanionError):  # a missing source is explained when it is asked for
            languages = other_languages(persona, knowable(persona))
    if not languages:
        return ""
    size = store.size_words(MULTILINGUAL)
    return (
        f"Some papers are in {' and '.join(languages)}. To search them in English, choose "
        f"“Download {MULTILINGUAL_DOWNLOAD.title}” in the palette ({size})."
    )


class Reader:
    """Reads the documents for search by meaning, and says how far it has got."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._begun_for: object = None
        self._is_reading = False
        self._has_offered = False

    def begin(self, persona: Persona, *, again: bool = False) -> None:
        """Nothing is done twice for one catalog, unless it is asked for `again`."""
        if self._begun_for is not persona.chronology or (again and not self._is_reading):
            self._begun_for = persona.chronology
            restart(self._notices, "reading", partial(self._read, persona.snapshot(), again))

    def withdraw_offer(self) -> None:
        self._notices.show("languages", "")

    async def _read(self, persona: Persona, again: bool) -> None:
        stop, line = threading.Event(), ""

        def progress(purpose: str, label: str, done: int, total: int) -> None:
            nonlocal line
            if share := 100 * done // max(1, total):
                line = f"Reading the papers for {purpose}, {share}%. You can ask meanwhile."
            if stop.is_set():
                raise Cancelled

        def read() -> None:
            from companion_tui.audit.claims import read_papers
            from companion_tui.search.reading import has_much_unread, read_for_meaning

            if again or has_much_unread(persona):
                read_for_meaning(persona, None, partial(progress, "search by meaning"))
                read_papers(persona, partial(progress, "the sentence checks"))

        await asyncio.sleep(_PAUSE)
        self._is_reading = True
        work = asyncio.ensure_future(asyncio.to_thread(read))
        try:
            while not (await asyncio.wait([work], timeout=1))[0]:
                self._notices.show("reading", line, MUTED)
            work.result()
        finally:
            stop.set()
            work.cancel()
            self._is_reading = False
        self._notices.show("reading", "")
        if not self._has_offered and (offer := await asyncio.to_thread(_language_offer, persona)):
            self._has_offered = True
            self._notices.show("languages", offer, "$secondary")
