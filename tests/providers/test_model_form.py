"""The app's form for a hosted model."""

from textual.widgets import Select

from companion_tui.providers.choice import ModelChoice, remembered_choice
from companion_tui.tui.models.service_form import ServiceForm
from tests.support.tui import running, screen_text, until


async def test_reasoning_and_the_long_cache_are_chosen_and_remembered(serve):
    server, chosen = serve(hosted=True), []
    async with running() as pilot:
        form = ServiceForm(ModelChoice("anthropic:scripted"), has_address=False, has_key=True)
        await pilot.app.push_screen(form, chosen.append)
        await until(pilot, "Cache for an hour")
        assert "Test and use" in screen_text(pilot.app)
        form.query_one(Select).value = "high"
        await pilot.click("#long-cache")
        await pilot.click("#use")
        await until(pilot, lambda: chosen)
        pilot.app.remember(**chosen[0].as_settings())
    assert server.requests[0].body["output_config"] == {"effort": "high"}
    assert remembered_choice() == chosen[0]
    assert (chosen[0].reasoning, chosen[0].long_cache) == ("high", True)
