import asyncio
import re
from contextlib import asynccontextmanager

from textual import events

from companion_tui.base.settings import load_settings
from companion_tui.persona.registry import open_persona
from companion_tui.providers import consent
from companion_tui.providers.choice import ModelChoice
from companion_tui.providers.discovery import LOCAL_SERVERS
from companion_tui.providers.served.endpoint import USUAL_ADDRESSES
from companion_tui.tui.models.paste import PasteDialog
from tests.support.asking import files_in, request, use_memory_keyring
from tests.support.personas import letter
from tests.support.servers import Fail
from tests.support.tui import running, screen_text, type_in, until


@asynccontextmanager
async def picking():
    async with running() as pilot:
        await until(pilot, "Nora")
        pilot.app.action_choose_model()
        yield pilot


async def choose(pilot, title):
    await until(pilot, title)
    options = pilot.app.screen.query_one("OptionList")
    options.highlighted = next(n for n, o in enumerate(options.options) if title in o.prompt.plain)
    await pilot.press("enter")


async def test_a_hosted_model_is_set_up_tested_and_remembered(serve, home, monkeypatch):
    serve(Fail(401), "Good day.", hosted=True)
    held, key = use_memory_keyring(monkeypatch), "sk-typed-into-the-picker"
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setattr("companion_tui.providers.keys._for_now", {})
    async with picking() as pilot:
        await choose(pilot, "Anthropic")
        await until(pilot, "Make an API key")
        await type_in(pilot, key)
        await pilot.press("enter")
        await until(pilot, "did not accept the key")
        assert held == {} and key not in screen_text(pilot.app)
        await pilot.press("enter")
        await until(pilot, lambda: pilot.app.choice.kind == "anthropic")
    assert load_settings().model.startswith("anthropic:")
    assert held == {"ANTHROPIC_API_KEY": key} and key.encode() not in files_in(home)
    assert consent.agreements() == []


async def test_local_servers_are_looked_for_when_chosen(serve, monkeypatch):
    server = serve(pages={"/v1/models": {"data": [{"id": "small[/]"}]}})
    for kind in LOCAL_SERVERS:
        monkeypatch.setitem(USUAL_ADDRESSES, kind, server.url)
    async with picking() as pilot:
        await until(pilot, "SmolLM3")
        assert server.traffic == []
        await choose(pilot, "Ollama")
        await choose(pilot, "ollama:small[/]")
        await until(pilot, lambda: pilot.app.choice == ModelChoice("ollama:small[/]"))
    assert len(server.requests) == 1


async def test_pasting_asks_for_consent_and_then_for_the_reply(make_persona):
    writer = make_persona(letter("1900", "The roof held.", title="To [b]Tom[/"))
    asked = request("The roof held.", persona=writer)
    async with running(choice=ModelChoice("paste")) as pilot:
        app = pilot.app

        def ask():
            work = app.with_consent(lambda: app.model().complete(asked))
            return app.run_worker(work, exit_on_error=False)

        declined = ask()
        await until(pilot, "To [b]Tom[/, 1900")
        await pilot.press("enter")
        await until(pilot, lambda: declined.is_finished)
        assert consent.agreements() == []

        agreed = ask()
        await until(pilot, "Send, and remember")
        await pilot.press("left", "enter")
        await until(pilot, "Copy the prompt")
        await pilot.press("enter")
        assert "The roof held." in app.clipboard
        app.post_message(events.Paste("It did.\r\n\r\nYours"))
        await until(pilot, "Yours")
        await pilot.press("ctrl+s")
        assert (await agreed.wait()).text == "It did.\n\nYours"

        stopped = ask()
        await until(pilot, "Copy the prompt")
        stopped.cancel()
        await asyncio.sleep(0)
        await until(pilot, lambda: not isinstance(app.screen, PasteDialog))


async def test_the_picker_makes_a_persona_local_only_and_withdraws_consent():
    consent.grant(consent.ConsentNeeded("OpenAI", ()))
    async with picking() as pilot:
        await choose(pilot, "local-only")
        await until(pilot, lambda: re.search("local-only +on", screen_text(pilot.app)))
        await choose(pilot, "Your consent")
        await choose(pilot, "to OpenAI")
        await until(pilot, lambda: not consent.agreements())
    assert open_persona("nora").profile.local_only
