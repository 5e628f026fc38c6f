"""Whether a model really answers."""

from companion_tui.base.errors import ServiceError
from companion_tui.prompt.request import make_request
from companion_tui.providers.model import Model
from companion_tui.providers.profile import UNKNOWN_CONTEXT_TOKENS
from companion_tui.providers.request import Message


async def try_out(model: Model) -> str:
    """Say that `model` answers, or raise `ServiceError`. It is sent a greeting, and no more."""
    if not model.generates or model.is_pasted:
        return f"{model.name} needs no connection."
    greeting = make_request(
        "Be brief.", [Message("user", ("Say good day.",))], (), 16, exemption="connection-trial"
    )
    allowed, model.allow_remote = model.allow_remote, True
    try:
        ended = (await model.complete(greeting)).ended
        if ended.retryable or ended.status not in ("complete", "incomplete"):
            raise ServiceError(ended.problem)
        tokens = await model.context_tokens()
    finally:
        model.allow_remote = allowed
    small = " That holds only a few letters at a time." if tokens <= UNKNOWN_CONTEXT_TOKENS else ""
    if model.profile.context_is_guess:
        return (
            f"{model.name} answers. It did not give its context size, so {tokens:,} tokens is only "
            f"a guess: give the real size if you know it.{small}"
        )
    return f"{model.name} answers, with a context of {tokens:,} tokens.{small}"
