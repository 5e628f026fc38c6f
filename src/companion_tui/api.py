"""The public Python API. It takes what the commands take, and returns what `--json` prints."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

from companion_tui.audit.auditor import full_audit
from companion_tui.audit.batch import anchor_for
from companion_tui.audit.report import as_json
from companion_tui.encounter.resume import start_or_resume
from companion_tui.encounter.transcript import Turn
from companion_tui.encounter.turn import Finished
from companion_tui.encounter.verdicts import ask_and_weigh
from companion_tui.export.json import answer_json
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.search.reading import read_for_meaning

T = TypeVar("T")


def _ready(reference: str | PathLike[str]) -> Persona:
    persona = open_persona(str(reference))
    persona.texts.fetch()
    return persona


def check(
    text: str, at: str, *, persona: str | PathLike[str] | None = None, question: str = ""
) -> dict[str, Any]:
    """Audit any text at a date or moment. The result has `citations`, `flags` and `claims`."""
    subject = _ready(persona) if persona else None
    return as_json(full_audit(text, anchor_for(at, subject), subject, question))


class Conversation:
    """An encounter with a persona. Use it in a `with` block, or `close` it when done."""

    def __init__(
        self,
        persona: str | PathLike[str],
        at: str | None = None,
        *,
        save: str | PathLike[str] | None = None,
        model: str = "archive",
        base_url: str = "",
        context_tokens: int = 0,
        allow_remote: bool = False,
        visitor: str | None = None,
    ) -> None:
        self._persona = _ready(persona)
        path = Path(save) if save else None
        self._encounter, self._anchor = start_or_resume(self._persona, at, path, shared=True)
        self._visitor = self._encounter.visitor if visitor is None else visitor
        self._model = connect(ModelChoice(model, base_url, context_tokens, allow_remote))
        # A notebook already runs an event loop, so ours needs a thread of its own.
        self._thread, self._loop = ThreadPoolExecutor(1), asyncio.Runner()
        self._is_closed = False

    def ask(self, question: str, *, at: str | None = None, careful: bool = False) -> dict[str, Any]:
        """Take a turn, first moving the anchor if `at` is given. Look at the result's `status`.

        If `careful`, a doubtful reply is asked for once more, and is kept as `first_reply`.
        """
        turns: list[Turn] = []
        self._anchor = self._persona.anchor(at) if at else self._anchor
        admitted = admit(self._persona, self._anchor).documents
        read_for_meaning(self._persona, admitted, question=question)

        async def take_turn() -> None:
            configuration = Configuration(
                self._persona, self._anchor, self._model, visitor=self._visitor
            )
            events = ask_and_weigh(self._encounter, configuration, question, careful=careful)
            turns.extend([event.turn async for event in events if isinstance(event, Finished)])

        self._run(take_turn())
        result = answer_json(turns)
        if notice := self._encounter.save_notice:
            result["remarks"] = [*result["remarks"], notice]
        return result

    def close(self) -> None:
        """Release the model. An embedded one is stopped."""
        if not self._is_closed:
            self._is_closed = True
            self._run(self._model.aclose())
            self._thread.submit(self._loop.close)
            self._thread.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return self._thread.submit(self._loop.run, work).result()
