"""Asking a model only once. Answers are cached by content, which is also how a job resumes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from companion_tui.base.cache import CacheEntry
from companion_tui.base.errors import InputError, ServiceError
from companion_tui.prompt.limit import request_limit
from companion_tui.prompt.structured import S, ask_json, parse_json
from companion_tui.providers.model import Model
from companion_tui.providers.paste import PasteModel
from companion_tui.providers.request import Request

_LEAST_CONTEXT = 2048
_FAILURES_IN_A_ROW = 3
_INSTRUCTION_TOKENS, _MOST_REPLY_TOKENS = 1500, 12_000
T = TypeVar("T")


def packed(items: Iterable[T], size: Callable[[T], int], room: int) -> Iterator[list[T]]:
    """Runs of items that each fit `room`. Adding items at the end changes only the last run."""
    run: list[T] = []
    left = room
    for item in items:
        if run and size(item) > left:
            yield run
            run, left = [], room
        run.append(item)
        left -= size(item)
    if run:
        yield run


async def ask_pasted(
    model: PasteModel, request: Request, kind: type[S], is_usable: Callable[[S], object]
) -> S:
    """The same prompt is shown until a reply can be used, or the person gives up."""
    left = model.left
    while (reply := await model.complete(request)).ended.status != "stopped":
        try:
            if is_usable(answer := parse_json(reply.text, kind)):
                return answer
            model.fault = "nothing in it answers this prompt"
        except ValueError as error:
            model.fault = reply.ended.problem.rstrip(".") or str(error)
        model.left = left
    raise ServiceError(reply.ended.problem, "Earlier replies are kept. Run it again to go on.")


def require_model(model: Model, purpose: str) -> None:
    if not model.generates:
        raise InputError(
            f"{purpose} needs a model, and the archive voice is not one.",
            "Choose one with --model, such as local or ollama:ID. `companion models` lists them.",
        )


@dataclass
class CachedModel:
    model: Model
    context_tokens: int  # as much of the model's context as one request may take
    fresh: bool = False  # ask again, whatever is cached
    failures_in_a_row: int = 0
    _answered: list[Path] = field(default_factory=list)

    @classmethod
    async def of(cls, model: Model, purpose: str, *, fresh: bool = False) -> Self:
        require_model(model, purpose)
        await model.prepare()
        context_tokens = request_limit(model, await model.context_tokens())
        if context_tokens < _LEAST_CONTEXT:
            raise InputError(
                f"{purpose} needs a context of {_LEAST_CONTEXT:,} tokens, and {model.name} has "
                f"{context_tokens:,}.",
                "Raise it (see --context-tokens and --request-tokens), or choose another model.",
            )
        return cls(model, context_tokens, fresh)

    @property
    def is_small(self) -> bool:
        """True for a small or slow model, or a short context: all call for shorter tasks."""
        profile, least = self.model.profile, 6000 if self.model.is_pasted else 16_000
        return profile.is_small or profile.runs_on_cpu or self.context_tokens < least

    @property
    def reply_room(self) -> int:
        """The most tokens to ask for. A chat site's limit is on the prompt alone."""
        share = self.context_tokens // (1 if self.model.is_pasted else 2)
        return min(_MOST_REPLY_TOKENS, share, self.model.profile.most_output or share)

    def room(self, most: int) -> int:
        """How much material, up to `most` estimated tokens, a large model is given at once."""
        if self.model.is_pasted:
            most = self.context_tokens  # every request is a person's errand
        free = self.context_tokens - (0 if self.model.is_pasted else self.reply_room)
        return min(most, int(free / self.model.profile.token_scale) - _INSTRUCTION_TOKENS)

    @property
    def has_given_up(self) -> bool:
        return self.failures_in_a_row >= _FAILURES_IN_A_ROW

    def _entry(self, request: Request) -> CacheEntry:
        return CacheEntry("spec", f"{self.model.name}\0{request.sha256()}")

    def cached(self, request: Request, kind: type[S]) -> S | None:
        kept = None if self.fresh else self._entry(request).read()
        try:
            return msgspec.json.decode(kept, type=kind) if kept else None
        except msgspec.MsgspecError:
            return None

    async def ask(
        self, request: Request, kind: type[S], worth_keeping: Callable[[S], object] = bool
    ) -> S:
        if (answer := self.cached(request, kind)) is None:
            if isinstance(self.model, PasteModel):
                answer = await ask_pasted(self.model, request, kind, worth_keeping)
            else:
                answer = await ask_json(self.model, request, kind)
            if worth_keeping(answer):
                self._entry(request).write(msgspec.json.encode(answer))
        self.failures_in_a_row = 0
        self._answered.append(self._entry(request).path)
        return answer

    def forget(self) -> None:
        """Drop this run's answers from the cache, so that a failed build is asked afresh."""
        for path in self._answered:
            with suppress(OSError):
                path.unlink()

    async def ask_or_skip(
        self, request: Request, kind: type[S], worth_keeping: Callable[[S], object] = bool
    ) -> S | ServiceError:
        """The answer, or the error, so that a long job goes on. Raises after several in a row."""
        try:
            return await self.ask(request, kind, worth_keeping)
        except ServiceError as error:
            self.failures_in_a_row += 1
            if self.has_given_up or self.model.is_pasted:
                raise
            return error
