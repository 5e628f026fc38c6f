"""Building from the app: the model, the estimate, consent, and progress."""

from functools import partial

from companion_tui.base.progress import Cancelled, Progress
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.persona import Persona
from companion_tui.providers.model import Model
from companion_tui.spec import cost, render
from companion_tui.spec.build import Build
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.confirm import ConfirmDialog, agreed

RESUMES = "You can stop at any time, and take it up later where it stopped."


async def generating_model(app: BaseApp) -> Model:
    if not app.model().generates:
        text = "This needs a model, and the archive voice is not one."
        if await app.push_screen_wait(ConfirmDialog("No model is chosen", text, "Choose one")):
            await app.choose_model()
    if not app.model().generates:
        raise Cancelled
    return app.model()


async def build(app: BaseApp, persona: Persona, anchor: Anchor) -> None:
    model = await generating_model(app)

    async def planned(progress: Progress) -> tuple[Build, cost.BuildEstimate]:
        plan = await Build.plan(persona, anchor, model)
        return plan, await cost.estimate(plan)

    plan, estimate = await app.run_async_job("Estimating", planned)
    heading = f"Build it for {anchor.words()}?"
    text = f"With {model.name}: {estimate.words()}\n\n{RESUMES} Your corrections are kept."
    await agreed(
        app, heading, text, "Resume" if 0 < estimate.unread < estimate.passages else "Build"
    )
    spec = await app.with_consent(partial(app.run_async_job, "Building", plan.run))
    app.tell(" ".join([render.totals(spec), *render.losses(spec)]))
