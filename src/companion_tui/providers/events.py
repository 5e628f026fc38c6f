"""What comes back from a model."""

from dataclasses import dataclass
from typing import Literal

from companion_tui.base.records import Record

Status = Literal["complete", "incomplete", "stopped", "refused", "failed"]


class Usage(Record, kw_only=True):
    input_tokens: int = 0  # the whole prompt, cached parts included
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    long_cache_write_tokens: int = 0  # those of `cache_write_tokens` that are kept for an hour


@dataclass(frozen=True)
class Waiting:
    """Nothing to read yet, and why: a model is loading, or thinking."""

    note: str


@dataclass(frozen=True)
class Words:
    text: str


@dataclass(frozen=True)
class Cited:
    """Words that the provider says it drew on. They are a claim until the audit finds them."""

    document: str
    quote: str


@dataclass(frozen=True)
class TooLarge:
    """The request was refused for its size, so only a smaller one can work."""

    limit: int = 0  # the most tokens that the server takes, if it said
    counted: int = 0  # the tokens that it found in this request, if it said


@dataclass(frozen=True)
class Ended:
    status: Status
    usage: Usage | None = None
    problem: str = ""  # the cause and the next step, in plain words
    prompt_cut: bool = False  # the server seems to have dropped part of the prompt
    cited: tuple[Cited, ...] = ()
    retryable: bool = False  # a rate limit, overload, timeout or cut: the same request may yet work
    retry_after: float = 0  # seconds, when the service said how long to wait
    retracted: int = 0  # so many of the first characters sent as `Words` proved to be reasoning
    too_large: TooLarge | None = None


Event = Waiting | Words | Ended


@dataclass(frozen=True)
class Reply:
    text: str
    ended: Ended

    @property
    def is_sound(self) -> bool:
        """Whole, and written with the whole prompt in view."""
        return self.ended.status == "complete" and not self.ended.prompt_cut
