"""Asking a model of the curator's choice to read a reply against the documents."""

from companion_tui.audit.second_reader import SecondReading, second_reading
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import admit
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.choice import ChoiceDialog

_WHAT_IT_DOES = (
    "A model reads the reply against the admitted documents, gives each sentence a verdict, and "
    "looks for later ideas. Its passages are verified, and its work is marked as a model's."
)


async def read_again(app: BaseApp, encounter: Encounter, turn: Turn) -> SecondReading | None:
    admission = admit(encounter.persona(turn), turn.as_anchor())
    choice = app.choice
    options = [(f"Use {choice.name}", "same")] if app.model().generates else []
    options.append(("Choose a model…", "other"))
    answer = await app.push_screen_wait(ChoiceDialog("Second reader", options, text=_WHAT_IT_DOES))
    if answer is None:
        return None
    if answer == "other":
        from companion_tui.tui.models.picker import ModelPicker

        if (picked := await app.push_screen_wait(ModelPicker(choice))) is None:
            return None
        choice = picked
    model = app.model(choice)
    return await app.with_consent(
        lambda: app.run_async_job(
            f"{model.name} is reading the reply",
            lambda progress: second_reading(
                model,
                admission,
                turn.reply,
                turn.question,
                private=encounter.is_private(turn),
                progress=progress,
            ),
        )
    )
