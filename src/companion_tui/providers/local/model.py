"""`local`: a model that Companion runs itself."""

import asyncio
import platform
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

from companion_tui.base.errors import InputError, ServiceError
from companion_tui.providers.events import Ended, Event, Waiting
from companion_tui.providers.local import gguf_file
from companion_tui.providers.local.named import NamedModel, named_model, require_extra
from companion_tui.providers.local.server import EmbeddedServer
from companion_tui.providers.model import Model
from companion_tui.providers.profile import Profile, is_small_size, parameters_in
from companion_tui.providers.request import Picture, Request
from companion_tui.providers.served.endpoint import Endpoint
from companion_tui.providers.served.model import ServedModel
from companion_tui.providers.tokens import TokenRatio

_USUAL_CONTEXT = 8192
_RUNS_ON_CPU = (platform.system(), platform.machine()) != ("Darwin", "arm64")
_BYTES_A_PARAMETER = 0.6  # at four bits, the usual quantization
_SAMPLING = {"temperature": 0.6, "top_p": 0.95}  # what SmolLM3's publisher recommends
_DIED = (
    "The local model stopped while it was answering, perhaps for lack of memory. Close other "
    "programs and ask again, and it will restart."
)


class LocalModel(Model):
    def __init__(self, name_or_path: str = "", context_tokens: int = 0) -> None:
        self.named: NamedModel | None = None
        if name_or_path.lower().endswith(".gguf") or Path(name_or_path).name != name_or_path:
            self.path = Path(name_or_path).expanduser()
            if not self.path.is_file():
                raise InputError(f"There is no model file at {self.path}.", "Check the path.")
        else:
            self.named = named_model(name_or_path)
            self.path = self.named.path
        self.name = f"local:{self.named.name if self.named else name_or_path}"
        self.server: EmbeddedServer | None = None
        size = 0 if self.named else self.path.stat().st_size / _BYTES_A_PARAMETER
        self.profile = Profile(
            context_tokens or _USUAL_CONTEXT,
            context_is_given=bool(context_tokens),
            is_free=True,
            is_small=bool(self.named) or is_small_size(parameters_in(self.path.stem) or size),
            runs_on_cpu=_RUNS_ON_CPU,
        )
        self._ratio = TokenRatio(self.name, may_cut=True)
        self._described: tuple[int, str] | None = None

    @property
    def to_download(self) -> NamedModel | None:
        return None if self.path.exists() else self.named

    async def _description(self) -> tuple[int, str]:
        self._described = self._described or await asyncio.to_thread(gguf_file.describe, self.path)
        return self._described

    async def prepare(self) -> None:
        self.profile = replace(self.profile, chars_per_token=self._ratio.chars_per_token)
        trained = 0 if self.to_download else (await self._description())[0]
        if 0 < trained < self.profile.context_tokens:
            self.profile = replace(self.profile, context_tokens=trained)

    async def start(self) -> EmbeddedServer:
        require_extra()
        if named := self.to_download:
            raise ServiceError(
                f"{named.title} has not been downloaded yet. {named.needs}",
                f"Run `companion models download {named.name}`, or choose it in the model picker.",
            )
        template = gguf_file.without_dates((await self._description())[1])
        context_tokens = await self.context_tokens()
        if not (self.server and self.server.is_running):
            self._stop()
            self.server = EmbeddedServer(self.path, context_tokens, template)
        return self.server

    async def _stream(self, request: Request) -> AsyncGenerator[Event, None]:
        if any(isinstance(part, Picture) for m in request.messages for part in m.parts):
            raise InputError(f"{self.name} cannot see pictures.", "Choose a model that can.")
        if not (self.to_download or (self.server and self.server.is_running)):
            yield Waiting("Loading the model")
        server = await self.start()
        address = await asyncio.to_thread(server.address)
        served = ServedModel(Endpoint.of("llamacpp", address), "", await self.context_tokens())
        served.given_key, served.ratio = server.key, self._ratio
        served.call.extras = _SAMPLING | {
            "return_progress": True,
            "chat_template_kwargs": {"enable_thinking": False},
        }
        async with aclosing(served._stream(request)) as events:
            async for event in events:
                if isinstance(event, Ended) and event.problem and not server.is_running:
                    event = replace(event, problem=_DIED)
                yield event

    def _stop(self) -> None:
        if server := self.server:
            self.server = None
            server.stop()

    async def aclose(self) -> None:
        self._stop()
