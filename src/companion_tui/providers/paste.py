"""A person as the connection: they carry the prompt to a chat site, and bring the reply back."""

from collections.abc import AsyncGenerator, Awaitable, Callable

from companion_tui.base.errors import InputError
from companion_tui.base.text import clean
from companion_tui.providers.events import Ended, Event, Waiting, Words
from companion_tui.providers.model import Model
from companion_tui.providers.profile import Profile
from companion_tui.providers.request import Picture, Request, schema_instruction

Exchange = Callable[[str], Awaitable[str | None]]
"""Shows a prompt, and returns the reply, or None if the person gives up."""

_CHAT_SITE_TOKENS = 8000  # free sites cut longer messages, some of them silently


class PromptReady(InputError):
    """Nobody is here to paste, so the prompt is handed over and the reply must come later."""

    def __init__(self, prompt: str) -> None:
        super().__init__(
            "The paste model is waiting for a reply.",
            "Give the prompt to a chat site, save its reply in a file, and run the same command "
            "again with --reply-file FILE.",
        )
        self.prompt = prompt


def prompt_text(request: Request) -> str:
    lines = [request.as_text()]
    if request.schema:
        lines.append(schema_instruction(request.schema))
    return "\n\n".join([*lines, "[assistant]\n"])


class PasteModel(Model):
    name = "paste"
    is_pasted = True
    service = "a chat site of your choosing"

    def __init__(self, context_tokens: int = 0) -> None:
        self.exchange: Exchange | None = None
        self.profile = Profile(
            context_tokens or _CHAT_SITE_TOKENS,
            context_is_guess=not context_tokens,
            context_is_given=bool(context_tokens),
            is_free=True,
        )

    def check_consent(self, request: Request) -> None:
        super().check_consent(request)
        if any(isinstance(part, Picture) for m in request.messages for part in m.parts):
            raise InputError("A picture cannot be pasted as text.", "Choose a model that can see.")
        if self.exchange is None:
            raise PromptReady(prompt_text(request))

    async def _stream(self, request: Request) -> AsyncGenerator[Event, None]:
        assert self.exchange
        yield Waiting("Waiting for you to paste the reply")
        prompt = prompt_text(request)
        reply = clean(await self.exchange(prompt) or "").strip()
        if not reply:
            yield Ended("stopped", problem="No reply was pasted.")
        elif prompt.strip() in reply:
            problem = "That was the prompt itself. Copy the site's reply, and paste that."
            yield Ended("failed", problem=problem)
        else:
            yield Words(reply)
            yield Ended("complete")
