"""A model, with whatever it needs from a person wired to the app."""

from typing import TYPE_CHECKING

from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.model import Model
from companion_tui.providers.paste import PasteModel

if TYPE_CHECKING:
    from companion_tui.tui.app import CompanionApp


def connect_in_app(app: "CompanionApp", choice: ModelChoice) -> Model:
    model = connect(choice)
    if isinstance(model, PasteModel):
        from companion_tui.tui.models.paste import paste_exchange

        model.exchange = paste_exchange(app)
    return model
