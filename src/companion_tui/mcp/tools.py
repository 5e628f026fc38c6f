"""The four things that a chat app may do, with one persona at one anchor."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from companion_tui.audit.claims import read_papers
from companion_tui.audit.findings import Findings
from companion_tui.audit.quote_marks import quoted_spans
from companion_tui.audit.quote_matching import Quotation
from companion_tui.audit.word_index import RecordIndex
from companion_tui.base.errors import CompanionError
from companion_tui.base.progress import in_thread
from companion_tui.base.text import clean
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.elsewhere import add_turn_from_elsewhere
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.encounter.verdicts import weigh
from companion_tui.prompt.handout import SERVICE, Handout, Refusal, as_result, wording
from companion_tui.providers import consent
from companion_tui.providers.request import Request
from companion_tui.search.reading import read_for_meaning

ORIGIN = "a chat app, through MCP"
_WEIGHING_SECONDS = 20  # then it goes on beside the conversation, since chat apps give up at 60
_LONGEST_TERM = 3  # words in quotation marks that may be only a name or a manner of speaking


class Tools:
    """Each returns text for the chat app, or raises. `log` is for the curator's eyes only."""

    def __init__(
        self,
        encounter: Encounter,
        anchor: Anchor,
        log: Callable[[str], None],
        *,
        allow_remote: bool = False,
        request_tokens: int = 0,
    ) -> None:
        self.persona, self.anchor, self.log = encounter.persona(), anchor, log
        self._encounter, self._allow_remote = encounter, allow_remote
        self._request_tokens = request_tokens
        self._index: RecordIndex | None = None
        self._recording = asyncio.Lock()
        self._weighing: set[asyncio.Task[None]] = set()

    def handout(self) -> Handout:
        """Raises unless the persona may go to a chat app."""
        handout = Handout(self.persona, self.anchor, self._request_tokens)
        consent.check(SERVICE, handout.origins, allowed=self._allow_remote)
        return handout

    async def read_ahead(self) -> None:
        """Prepare the search and the checks. Meanwhile, a large archive is searched by words."""
        with suppress(CompanionError):
            documents = (await asyncio.to_thread(self.handout)).documents
            await in_thread(partial(read_for_meaning, self.persona, documents))
            await in_thread(partial(read_papers, self.persona))

    async def begin(self) -> str:
        return await self._hand_over(Handout.opening)

    async def search(self, query: str) -> str:
        return await self._hand_over(lambda handout: handout.passages(clean(query)))

    async def read(self, document: str, part: int = 1) -> str:
        return await self._hand_over(lambda handout: handout.document(document, part))

    async def record_reply(self, question: str, reply: str) -> str:
        if not (clean(question).strip() and clean(reply).strip()):
            raise Refusal(wording("empty"))
        # The audit's findings speak of withheld papers and later days, so none of them goes back.
        receipt = await self._hand_over(lambda h: h.receipt(self._unfound(h, clean(reply))))
        async with self._recording:
            turn = self._add(question, reply)
            try:
                await asyncio.to_thread(self._encounter.save)
            except CompanionError as error:
                self.log(str(error))
                raise Refusal(wording("not_saved")) from error
            self.log(self._encounter.save_notice or f"Saved in {self._encounter.path}")
        task = asyncio.create_task(self._weigh(turn))
        self._weighing.add(task)
        task.add_done_callback(self._weighing.discard)
        await asyncio.wait([task], timeout=_WEIGHING_SECONDS)
        return receipt

    async def _hand_over(self, make: Callable[[Handout], Request]) -> str:
        def made() -> str:
            request = make(self.handout())
            consent.check(SERVICE, request.origins, allowed=self._allow_remote)
            return as_result(request)

        return await asyncio.to_thread(made)

    def _unfound(self, handout: Handout, reply: str) -> list[str]:
        quotations = [Quotation(reply[start:end]) for start, end in quoted_spans(reply)]
        quotations = [each for each in quotations if len(each.keys) > _LONGEST_TERM]
        if not quotations:
            return []
        if self._index is None or self._index.documents != handout.documents:
            self._index = RecordIndex(handout.documents, handout.persona.texts)
        index = self._index
        return [
            each.whole.text
            for each in quotations
            if not any(each.find_in(index.words(number)) for number in each.candidates(index))
        ]

    def _add(self, question: str, reply: str) -> Turn:
        add = partial(
            add_turn_from_elsewhere, self._encounter, self.anchor, question, reply, origin=ORIGIN
        )
        try:
            return add()
        except CompanionError as error:  # as when a withheld paper cannot be read
            self.log(str(error))
            return add(findings=Findings(remarks=[f"The reply was not checked. {error}"]))

    async def _weigh(self, turn: Turn) -> None:
        try:
            await weigh(self._encounter, turn, self._recording)
        except CompanionError as error:
            self.log(str(error))
