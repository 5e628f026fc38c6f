"""How many tokens one request may take, prompt and reply together."""

from companion_tui.base.settings import load_settings
from companion_tui.providers.events import TooLarge
from companion_tui.providers.model import Model
from companion_tui.providers.request import Request

USUAL_REQUEST_TOKENS = 50_000


def usual_limit() -> int:
    return max(0, load_settings().request_tokens) or USUAL_REQUEST_TOKENS


def request_limit(model: Model, context_tokens: int, wanted: int = 0) -> int:
    """`wanted`, or else the user's limit, within the context and what the server has accepted."""
    given = context_tokens if model.profile.context_is_given else 0
    limit = wanted or model.request_tokens or given or usual_limit()
    return min(limit, context_tokens, model.shrunk_to or limit)


def smaller_limit(model: Model, request: Request, refusal: TooLarge) -> int:
    """A limit under which `request` should pass, in tokens as this model's profile counts them."""
    prompt, reply = model.profile.tokens(request), request.max_tokens
    if not refusal.limit:
        return (prompt + reply) // 2
    # With no count to go by, our estimate is taken to have been a quarter short.
    counted = refusal.counted if refusal.counted > refusal.limit // 2 else prompt * 4 // 3
    share = min(0.85, refusal.limit / (counted + reply))
    return int(prompt * share + reply * min(1, 2 * share))
