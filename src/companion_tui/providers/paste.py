"""A person as the connection: they carry the prompt to a chat site, and bring the reply back."""

from collections.abc import AsyncGenerator, Awaitable, Callable

from companion_tui.base.errors import InputError
from companion_tui.base.text import clean, count
from companion_tui.providers.events import Ended, Event, Waiting, Words
from companion_tui.providers.model import Model
from companion_tui.providers.profile import Profile
from companion_tui.providers.request import Picture, Request, schema_instruction

Exchange = Callable[[str], Awaitable[str | None]]
"""Shows a prompt, and returns the reply, or None if the person gives up."""

CHAT_SITE_TOKENS = 20_000
WAS_THE_PROMPT = "That was the prompt itself. Copy the site's reply, and paste that."
# Outside a code block, a chat site's copy button may drop backslashes and curl quotation marks.
_IN_A_FENCE = "Put the JSON in one code block. Do not search the web."


class PromptReady(InputError):
    """Nobody is here to paste, so the prompt is handed over and the reply must come later."""

    def __init__(self, prompt: str, note: str = "", *, is_repeat: bool = False) -> None:
        super().__init__(
            "The paste model is waiting for a reply.",
            "Give the prompt to a chat site, save its reply in a file, and run the same command "
            "again with --reply-file FILE.",
        )
        self.prompt, self.note, self.is_repeat = prompt, note, is_repeat


def prompt_text(request: Request) -> str:
    lines = [request.as_text()]
    if request.schema:
        lines.append(f"{schema_instruction(request.schema)}\n{_IN_A_FENCE}")
    return "\n\n".join([*lines, "[assistant]\n"])


class PasteModel(Model):
    name = "paste"
    is_pasted = True
    service = "a chat site of your choosing"

    def __init__(self, context_tokens: int = 0) -> None:
        self.exchange: Exchange | None = None
        # Set where replies come from files: whether there is one for a prompt.
        self.has_reply: Callable[[str], bool] | None = None
        self.left = 0  # pastes in the job, counting the next; 0 when that is not known
        self.total = 0  # those that are done as well, where the job knows them
        self.fault = ""  # why the last reply could not be used
        self.profile = Profile(
            context_tokens or CHAT_SITE_TOKENS,
            context_is_guess=not context_tokens,
            context_is_given=bool(context_tokens),
            is_free=True,
        )

    @property
    def note(self) -> str:
        """What the person should be told with the next prompt."""
        again = (
            f"That reply could not be used: {self.fault}. Earlier replies are kept. Ask the site "
            "for the whole of it again, or give the prompt to a new chat."
        )
        left = f"{count(self.left, 'paste')} left, counting this one."
        if self.total:
            left = f"Paste {self.total - self.left + 1:,} of {self.total:,}."
        return " ".join(filter(None, [again * bool(self.fault), left * bool(self.left)]))

    def check_consent(self, request: Request) -> None:
        super().check_consent(request)
        if any(isinstance(part, Picture) for m in request.messages for part in m.parts):
            raise InputError("A picture cannot be pasted as text.", "Choose a model that can see.")
        prompt = prompt_text(request)
        if self.exchange is None or (self.has_reply and not self.has_reply(prompt)):
            raise PromptReady(prompt, self.note, is_repeat=bool(self.fault))

    async def _stream(self, request: Request) -> AsyncGenerator[Event, None]:
        assert self.exchange
        if not self.has_reply:  # a file's reply is taken at once, before another request can
            yield Waiting("Waiting for you to paste the reply")
        prompt = prompt_text(request)
        reply = clean(await self.exchange(prompt) or "").strip()
        self.fault, self.left, self.total = "", 0, 0
        if not reply:
            yield Ended("stopped", problem="No reply was pasted.")
        elif prompt.strip() in reply:
            yield Ended("failed", problem=WAS_THE_PROMPT)
        else:
            yield Words(reply)
            yield Ended("complete")


def say_left(model: Model, pastes: int, total: int = 0) -> None:
    """Have a person who pastes told how many are left. Other models are left alone."""
    if isinstance(model, PasteModel):
        model.left, model.total = pastes, total
