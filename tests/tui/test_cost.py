from companion_tui.base.settings import changing_settings, load_settings
from companion_tui.persona.registry import open_persona
from companion_tui.providers.events import Ended, Usage, Words
from companion_tui.providers.prices import Price
from tests.support.desk import ask, at_desk, turn_after
from tests.support.models import ScriptedModel
from tests.support.tui import screen_text, type_in, until


def billed(**traits):
    reply = [Words("Well."), Ended("complete", Usage(input_tokens=10_000, output_tokens=1_000))]
    model = ScriptedModel(reply, service="A service")
    model.traits = {"price": Price(input=20, output=100)} | traits
    return model


async def test_the_price_is_shown_before_sending_and_in_the_consent_dialog():
    model = billed()
    model.allow_remote = False
    async with at_desk(open_persona("nora"), model) as pilot:
        await until(pilot, lambda: " to ask" in screen_text(pilot.app))
        await type_in(pilot, "Why?")
        await pilot.press("enter")
        await until(pilot, "tokens to send, for about $0.")
        assert "Keep it here" in screen_text(pilot.app) and not model.requests


async def test_the_total_runs_on_and_owns_to_what_it_lacks():
    model = billed()
    async with at_desk(open_persona("nora"), model) as pilot:
        for total in ("$0.30", "$0.60"):
            await ask(pilot, "Why?")
            await until(pilot, f"spent: about {total}")
        model.traits = {}
        await ask(pilot, "Why?")
        await until(pilot, "1 turn unpriced")
        await until(pilot, "cost unknown")


async def test_everything_is_sent_once_after_its_price_is_agreed_to():
    model, nora = billed(), open_persona("nora")
    with changing_settings() as settings:
        settings.request_tokens = 3_000
    async with at_desk(nora, model, "1962") as pilot:
        await type_in(pilot, "What of the pear?")
        for key in ("escape", None):
            await pilot.app.screen.run_action("everything")
            await until(pilot, "Send everything admitted?")
            assert "for about $0." in screen_text(pilot.app) and not model.requests
            if key:
                await pilot.press(key)
        await pilot.press("enter")
        await until(pilot, "spent")
        [turn] = pilot.app.screen.encounter.transcript.turns
        assert (turn.question, turn.left_out_count, turn.excerpts) == ("What of the pear?", 0, [])
        await type_in(pilot, "And then?")
        assert (await turn_after(pilot, "enter")).left_out_count


async def test_the_limit_is_set_in_the_app():
    async with at_desk(open_persona("nora"), billed()) as pilot:
        await pilot.app.screen.run_action("limit")
        await until(pilot, "The most tokens in one request")
        for typed, shown in (("lots", "Give a number of tokens"), ("120,000", " to ask")):
            pilot.app.focused.value = typed
            await pilot.press("enter")
            await until(pilot, shown)
        await until(pilot, lambda: load_settings().request_tokens == 120_000)
