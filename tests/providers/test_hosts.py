"""Other hosted services, each on a loopback server with the habits that are reported of it."""

import json
import re
from dataclasses import replace

import pytest

from companion_tui.base.errors import InputError
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.hosts import HOSTS
from companion_tui.providers.served.endpoint import Endpoint
from tests.support.asking import request
from tests.support.servers import Fail, Raw, Say

KEY = "key-for-this-test-only"
BEARER = f"Bearer {KEY}"


def stream(*chunks, opening=""):
    return Raw(opening + "".join(f"data: {json.dumps(c)}\n\n" for c in chunks) + "data: [DONE]\n\n")


def words(content, finish=None, **fields):
    return {"choices": [{"delta": {"content": content}, "finish_reason": finish}], **fields}


def azure(asked):
    if asked.headers.get("api-key") != KEY and (
        "deployments" in asked.path or asked.headers.get("authorization") != BEARER
    ):
        return Fail(401)
    if "deployments" in asked.path and not asked.query.startswith("api-version="):
        return Fail(404, "Resource not found")
    if "max_tokens" in asked.body:
        return Fail(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    filters = {"choices": [], "prompt_filter_results": [{"prompt_index": 0}]}
    usage = {"choices": [], "usage": {"prompt_tokens": 20, "completion_tokens": 9}}
    return stream(filters, words("Good day.", "stop"), {"choices": [{"index": 0}]}, usage)


def mistral(asked):
    if extra := sorted(asked.body.keys() - {"model", "messages", "stream", "max_tokens"}):
        detail = [{"type": "extra_forbidden", "loc": ["body", name]} for name in extra]
        return Fail(422, whole={"object": "error", "message": {"detail": detail}})
    thought = [{"type": "thinking", "thinking": [{"type": "text", "text": "1865"}]}]
    usage = {"prompt_tokens": 20, "completion_tokens": 9}
    return stream(words(thought), words("Good day.", "stop", usage=usage))


def gemini(asked):
    if "store" in asked.body:
        return Fail(400, whole=[{"error": {"message": 'Unknown name "store": no such field.'}}])
    usage = {"prompt_tokens": 20, "completion_tokens": 3, "total_tokens": 29}
    return stream(words("Good day.", "stop", usage=usage))


def groq(asked):
    if "reasoning_effort" in asked.body:
        return Fail(400, "`reasoning_effort` is not supported with this model")
    usage = {"prompt_tokens": 20, "completion_tokens": 9}
    return stream(words("Good day."), words(None, "stop", x_groq={"usage": usage}))


def openrouter(_):
    usage = {"prompt_tokens": 20, "completion_tokens": 9}
    chunks = words("Good day.", "stop"), words("", usage=usage)
    return stream(*chunks, opening=": OPENROUTER PROCESSING\n\n")


def gemini_model(asked):
    is_allowed = asked.headers.get("x-goog-api-key") == KEY and "authorization" not in asked.headers
    return {"inputTokenLimit": 70_000} if is_allowed else Fail(403)


def listing(**fields):
    return {"data": [{"id": "m", **fields}]}


SERVICES = {
    "Azure": (azure, {}),
    "Gemini": (gemini, {"/v1beta/models/m": gemini_model}),
    "Groq": (groq, {"/openai/v1/models": listing(context_window=70_000)}),
    "Mistral": (
        mistral,
        {"/v1/models": listing(id="m-1", aliases=["m"], max_context_length=70_000)},
    ),
    "OpenRouter": (openrouter, {"/api/v1/models": listing(context_length=70_000)}),
}


@pytest.fixture
def at(serve, monkeypatch):
    def start(name, chat=None, *, recognised=True, path="", model="m"):
        usual, pages = SERVICES[name]
        path = path or HOSTS[name].path
        base = path.partition("?")[0].removesuffix("/chat/completions")
        answer = chat or usual
        server = serve(
            lambda _: answer(server.traffic[-1]),
            pages={f"{base}/chat/completions": answer, **pages},
        )
        if recognised:
            address = re.escape(server.url.removeprefix("http://"))
            monkeypatch.setitem(HOSTS, name, replace(HOSTS[name], address=address))
        connected = connect(ModelChoice(f"openai:{model}", server.url + path, allow_remote=True))
        monkeypatch.setenv(connected.endpoint.key_name, KEY)
        return connected, server

    return start


@pytest.mark.parametrize("recognised", [True, False], ids=["by its address", "behind a gateway"])
@pytest.mark.parametrize("name", SERVICES)
async def test_each_service_answers_and_reports_its_usage(at, name, recognised):
    model, server = at(name, recognised=recognised)
    reply = await model.complete(request())
    assert (reply.text, reply.is_sound) == ("Good day.", True)
    assert (reply.ended.usage.input_tokens, reply.ended.usage.output_tokens) == (20, 9)
    if recognised:
        sent = [r for r in server.traffic if r.method == "POST"]
        assert len(sent) == (2 if name == "Groq" else 1)  # only some of Groq's models reason
        assert sent[0].headers.get("authorization") == (None if name == "Azure" else BEARER)
        size = model.profile.context_tokens, model.profile.context_is_guess
        assert size == ((128_000, True) if name == "Azure" else (70_000, False))


@pytest.mark.parametrize(
    ("ending", "version"),
    [
        ("", "2024-10-21"),
        ("/chat/completions?api-version=2025-04-01-preview", "2025-04-01-preview"),
    ],
)
async def test_an_azure_deployment_is_reached_by_the_address_that_its_portal_shows(
    at, ending, version
):
    model, server = at("Azure", path=f"/openai/deployments/ours{ending}")
    assert (await model.complete(request())).is_sound
    assert server.traffic[-1].query == f"api-version={version}"
    assert await model.model_ids() == ["ours"]


@pytest.mark.parametrize(
    ("given", "name", "path"),
    [
        ("https://ours.openai.azure.com/", "Azure", "/openai/v1"),
        ("https://generativelanguage.googleapis.com", "Gemini", "/v1beta/openai"),
        ("https://api.groq.com", "Groq", "/openai/v1"),
        ("https://API.mistral.ai:443/v1", "Mistral", "/v1"),
        ("https://openrouter.ai", "OpenRouter", "/api/v1"),
        ("https://openrouter.ai.example", "", "/v1"),
    ],
)
def test_a_service_is_recognised_by_its_address(given, name, path):
    endpoint = Endpoint.of("openai", given)  # only parsed: nothing is contacted
    assert (endpoint.host_name, endpoint.url) == (
        name,
        given.rstrip("/").removesuffix("/v1") + path,
    )


def test_no_query_but_the_api_version_may_be_saved_with_an_address():
    with pytest.raises(InputError, match="query"):
        Endpoint.of("openai", "http://127.0.0.1/v1?api-version=v1&key=secret")


async def test_a_model_is_priced_from_the_list_of_the_service_that_runs_it(at):
    for name, is_priced in [("Mistral", True), ("Groq", False)]:
        model, _ = at(name, model="mistral-large-latest")
        await model.prepare()
        assert (model.profile.price is not None, model.profile.is_free) == (is_priced, False)


@pytest.mark.parametrize(
    ("name", "script", "status", "advice"),
    [
        (
            "OpenRouter",
            stream(words("Go"), words("", "error", error={"code": 402, "message": "No"})),
            "incomplete",
            "out of credit",
        ),
        (
            "OpenRouter",
            stream({"choices": [{"error": {"code": 429, "message": "Upstream"}}]}),
            "failed",
            "rate limit",
        ),
        (
            "Gemini",
            Fail(400, whole=[{"error": {"message": "API key not valid."}}]),
            "failed",
            "did not accept the key",
        ),
        ("Azure", Fail(404, "No such thing", "DeploymentNotFound"), "failed", "deployment's name"),
        ("Azure", Fail(400, "Filtered", "content_filter"), "refused", "declined"),
    ],
)
async def test_a_service_s_own_errors_are_explained(at, name, script, status, advice):
    model, _ = at(name, lambda _: script)
    ended = (await model.complete(request())).ended
    assert ended.status == status and advice in ended.problem


async def test_a_length_limit_that_is_too_high_is_lowered_to_the_one_named(at):
    def chat(asked):
        refusal = Fail(400, "max_tokens is too large. It supports at most 4096 completion tokens")
        return refusal if asked.body["max_completion_tokens"] > 4096 else Say("Good day.")

    model, _ = at("Azure", chat)
    assert (await model.complete(request())).is_sound
