import json
import shutil
from dataclasses import replace

import pytest

from companion_tui.persona.registry import open_persona
from companion_tui.providers import batch, consent
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.consent import ConsentNeeded, MustStayHere
from companion_tui.providers.request import Origin
from companion_tui.providers.served.endpoint import Endpoint
from tests.support.asking import files_in, reply_from, request
from tests.support.personas import letter


@pytest.fixture
def writer(make_persona):
    return make_persona(letter("1900", "The roof held.", title="To a cousin"))


async def refusal(model, asked):
    with pytest.raises(ConsentNeeded) as caught:
        await model.complete(asked)
    return caught.value


@pytest.mark.parametrize("kind", ["anthropic", "openai"])
def test_a_service_hears_nothing_at_all_before_the_user_agrees(serve, run, writer, kind):
    server = serve(hosted=True)
    result = run("ask", writer.folder, "And the roof?", *server.options(kind))
    assert (result.exit_code, server.traffic) == (2, [])
    assert all(words in result.stderr for words in ("To a cousin, 1900", "--allow-remote"))
    allowed = run("ask", writer.folder, "And the roof?", "--allow-remote", *server.options(kind))
    assert (allowed.exit_code, consent.agreements()) == (0, [])


@pytest.mark.parametrize(("typed", "sent"), [("y\n", 1), ("\n", 0)])
def test_a_terminal_is_asked_and_the_default_is_no(serve, run, writer, monkeypatch, typed, sent):
    monkeypatch.setattr("companion_tui.cli.model_options.can_prompt", lambda: True)
    server = serve(hosted=True)
    result = run("ask", writer.folder, "And the roof?", *server.options(), stdin=typed)
    assert "1 document of A Writer will go to OpenAI" in result.stderr
    assert len(server.requests) == len(consent.agreements()) == sent


async def test_the_first_request_is_no_larger_than_the_one_agreed_to(serve, writer):
    server = serve(pages={"/v1/models/scripted": {"max_input_tokens": 900_000}}, hosted=True)
    model = connect(server.choice("anthropic"))
    shown = await model.context_tokens()
    consent.grant(await refusal(model, request(persona=writer)))
    assert await model.context_tokens() == shown < 900_000
    await model.complete(request(persona=writer))
    assert await model.context_tokens() == 900_000


async def test_consent_is_for_one_persona_and_one_service(serve, writer, tmp_path):
    server, before = serve(hosted=True), files_in(writer.folder)
    model = connect(server.choice())
    consent.grant(await refusal(model, request(persona=writer)))
    assert (await connect(server.choice()).complete(request(persona=writer))).is_sound
    assert files_in(writer.folder) == before
    copy = open_persona(str(shutil.copytree(writer.folder, tmp_path / "copy")))
    await refusal(model, request(persona=copy))
    await refusal(model, request())
    await refusal(connect(server.choice("anthropic")), request(persona=writer))


def test_consent_can_be_seen_and_withdrawn(run, writer):
    for service in ("Anthropic", "OpenAI"):
        consent.grant(ConsentNeeded(service, [Origin(writer, ())]))
    assert "A Writer to OpenAI" in run("models", "consent").stdout
    run("models", "withdraw", writer.folder, "--service", "openai")
    left = json.loads(run("models", "consent", "--json").stdout)
    assert [each["service"] for each in left] == ["Anthropic"]
    assert run("models", "withdraw").exit_code == 2


@pytest.mark.parametrize("why", ["local-only", "private", "marked since", "second hand"])
async def test_what_must_stay_here_stays_on_every_path(serve, make_persona, why):
    persona = make_persona(
        letter("1900", "A secret.", private=why == "private"), local_only=why == "local-only"
    )
    asked = request(persona=persona)
    if why == "marked since":
        marked = persona.catalog.documents[0].but(private=True)
        persona.save_catalog(persona.catalog.but(documents=[marked]))
    if why == "second hand":
        asked = replace(asked, origins=(Origin(persona, (), holds_private=True),))
    server = serve(hosted=True)
    hosted = connect(server.choice(allow_remote=True))
    pasted = connect(ModelChoice("paste", allow_remote=True))
    for send in (hosted.complete, pasted.complete, lambda r: batch.submit(hosted, {"a": r})):
        with pytest.raises(MustStayHere):
            await send(asked)
    assert server.traffic == []
    assert (await connect(serve().choice()).complete(asked)).is_sound


@pytest.mark.parametrize("name", ["big:cloud", "big:120b-cloud", "my-alias"])
async def test_an_ollama_cloud_model_is_remote(serve, writer, name):
    tags = {"models": [{"name": "my-alias:latest", "remote_host": "elsewhere"}]}
    server = serve(pages={"/api/tags": tags})
    model = connect(ModelChoice(f"ollama:{name}", server.url))
    needed = await refusal(model, request(persona=writer))
    assert needed.service == "Ollama's cloud"
    consent.grant(needed)
    assert "COMPANION_OFFLINE" in (await model.complete(request(persona=writer))).ended.problem
    assert server.requests == []


async def test_offline_forbids_all_but_loopback(serve, monkeypatch):
    server = serve()
    monkeypatch.setattr("companion_tui.providers.served.endpoint.is_loopback", lambda url: False)
    assert "COMPANION_OFFLINE" in (await reply_from(server)).ended.problem
    assert server.traffic == []
    monkeypatch.delenv("COMPANION_OFFLINE")
    assert (await reply_from(server)).is_sound


@pytest.mark.parametrize(
    ("url", "service", "key_name"),
    [
        ("https://api.openai.com/v1", "OpenAI", "OPENAI_API_KEY"),
        ("http://localhost:8000/v1", "", "COMPANION_KEY_LOCALHOST_8000"),
        ("https://a.example/v1", "a.example", "COMPANION_KEY_A_EXAMPLE"),
        ("http://a.example", "a.example (unencrypted)", "COMPANION_KEY_A_EXAMPLE_80"),
        ("https://a-b.example", "a-b.example", "COMPANION_KEY_A__B_EXAMPLE"),
        ("https://localhost.example", "localhost.example", "COMPANION_KEY_LOCALHOST_EXAMPLE"),
    ],
)
def test_an_address_decides_the_service_and_the_key(url, service, key_name):
    endpoint = Endpoint.of("openai", url)
    assert (endpoint.service, endpoint.key_name) == (service, key_name)


async def test_local_only_holds_at_once_in_a_window_that_is_already_open(serve, run, writer):
    server, asked = serve(hosted=True), request(persona=writer)
    run("models", "local-only", writer.folder)
    with pytest.raises(MustStayHere):
        await reply_from(server, asked=asked)
    run("models", "local-only", writer.folder, "--off")
    assert (await reply_from(server, asked=asked)).is_sound
