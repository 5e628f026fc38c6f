"""The price of the next question, sending everything admitted, and the limit on a request."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.settings import changing_settings
from companion_tui.base.text import count, one_line
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.encounter.panes import Panes
from companion_tui.tui.encounter.questions import PAUSE_IN_TYPING
from companion_tui.tui.widgets.text import plain

if TYPE_CHECKING:
    from companion_tui.prompt.configuration import Configuration


async def _price(panes: Panes, configuration: "Configuration", after: int) -> str:
    from companion_tui.prompt.cost import dollars

    model = configuration.model
    if model.is_pasted or not (model.service or model.profile.price):
        return ""
    await asyncio.sleep(PAUSE_IN_TYPING)
    try:
        composition = await panes.encounter.preview(configuration, panes.box.text, after=after)
    except CompanionError:  # asking will explain it
        return ""
    cost = model.profile.likely_cost(composition.request)
    return "cost unknown" if cost is None else f"about {dollars(cost)} to ask"


async def show_price(panes: Panes, configuration: "Configuration | None", after: int) -> None:
    """On the edge of the question box, for a model that is billed."""
    price = await _price(panes, configuration, after) if configuration else ""
    panes.box.border_subtitle = plain(price) if price else None


async def agree_to_everything(
    panes: Panes, configuration: "Configuration", question: str, after: int
) -> "Configuration":
    """`configuration` without the limit, once its price is agreed to. A no raises `Cancelled`."""
    from companion_tui.prompt.cost import forecast
    from companion_tui.tui.dialogs.confirm import agreed

    model = configuration.model
    if not model.generates:
        raise InputError("The archive voice already searches everything.", "Choose a model first.")
    unlimited = replace(configuration, request_tokens=await model.context_tokens())
    composition = await panes.encounter.preview(unlimited, question, after=after)
    request = composition.request
    if composition.is_cut:
        heading, what = "Send as much as fits?", composition.remarks
    else:
        documents = count(len(composition.contents.standing), "document")
        heading, what = "Send everything admitted?", [f"{documents}, whole.", *composition.remarks]
    size = f"About {model.profile.tokens(request):,} tokens to send. Companion causes no bill."
    lines = [
        " ".join(what),
        forecast([(model, request)]) or size,
        f"For one question: “{one_line(question, 100)}”",
    ]
    await agreed(panes.app, heading, "\n\n".join(lines), "Send")
    return unlimited


def _tokens(typed: str) -> int:
    from companion_tui.providers.choice import SMALLEST_CONTEXT

    digits = typed.replace(",", "").replace(" ", "")
    if digits and not (digits.isdecimal() and len(digits) < 10 and int(digits) >= SMALLEST_CONTEXT):
        raise InputError(f"Give a number of tokens from {SMALLEST_CONTEXT}, such as 100,000.")
    return int(digits or 0)


async def choose_limit(app: BaseApp) -> None:
    from companion_tui.prompt.limit import USUAL_REQUEST_TOKENS, usual_limit
    from companion_tui.tui.dialogs.line import LineDialog

    hint = (
        "A larger request holds more documents, and costs more. "
        f"Leave it empty for {USUAL_REQUEST_TOKENS:,}."
    )
    if given := app.choice.request_tokens or app.choice.context_tokens:
        hint += f" This model was given its own size, {given:,}, and keeps to that."
    dialog = LineDialog("The most tokens in one request", f"{usual_limit():,}", hint, _tokens)
    if (typed := await app.push_screen_wait(dialog)) is not None:
        with changing_settings() as settings:
            settings.request_tokens = _tokens(typed)
