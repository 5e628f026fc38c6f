"""What is known of a model: its size, its tokens, and what a request to it can cost."""

import re
from pathlib import Path

import pytest

import companion_tui
from companion_tui.providers import prices
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.discovery import SUGGESTED_MODELS
from companion_tui.providers.events import TooLarge, Usage
from tests.support.asking import request
from tests.support.servers import Fail, Say

LETTERS = request("The roof held through the winter, and so did we all. " * 300)
SONNET = "anthropic:claude-sonnet-5-5"


async def profile_of(choice):
    await (model := connect(choice)).prepare()
    return model.profile


def test_no_code_outside_the_providers_tests_a_model_s_name():
    name = r"\b(model|choice|turn)\.(name|model|model_id)\b|\bmodel_name\b"
    tested = re.compile(
        rf"({name})(\.(starts|ends)with\(| (==|!=) f?\"| (not )?in \(\")|[^:]\" in ({name})"
    )
    assert tested.search('model.name.startswith("local:")') and tested.search('"3b" in model.name')
    root = Path(companion_tui.__file__).parent
    found = {
        path.relative_to(root).as_posix()
        for path in root.rglob("*.py")
        if not path.relative_to(root).as_posix().startswith(("providers/", "tui/models/"))
        and tested.search(path.read_text(encoding="utf-8"))
    }
    # Format 1 did not record whether a model was small, so its turns are rebuilt by the name.
    assert found <= {"encounter/rebuild.py"}


def ollama(size):
    return {"/api/tags": {"models": [{"name": "mine:latest", "details": {"parameter_size": size}}]}}


LLAMA_CPP = {
    "/props": {"default_generation_settings": {"n_ctx": 5000}},
    "/v1/models": {"data": [{"id": "a.gguf", "meta": {"n_params": 3_200_000_000}}]},
}


@pytest.mark.parametrize(
    ("name", "pages", "is_small"),
    [
        ("ollama:mine", ollama("3.2B"), True),
        ("ollama:mine", ollama("134.52M"), True),
        ("ollama:mine", ollama("70.6B"), False),
        ("lmstudio:m", {"/api/v1/models": {"models": [{"key": "m", "params_string": "4B"}]}}, True),
        ("llamacpp", LLAMA_CPP, True),
        ("ollama:llama3.2:3b", {}, True),
        ("ollama:qwen3:30b-a3b", {}, False),
        ("ollama:mixtral:8x7b", {}, False),
        ("openai:long-1m", {}, False),
    ],
)
async def test_a_model_is_small_by_its_size_whoever_serves_it(serve, name, pages, is_small):
    choice = ModelChoice(name, serve(pages=pages).url, 8192)
    assert (await profile_of(choice)).is_small == is_small


async def test_local_is_small_and_paste_is_not():
    assert (await profile_of(ModelChoice("local"))).is_small
    assert not (await profile_of(ModelChoice("paste"))).is_small


@pytest.mark.parametrize("name", SUGGESTED_MODELS)
def test_every_model_that_is_suggested_has_a_price(name):
    assert prices.price_of(name).output > prices.price_of(name).input > 0


def test_a_price_that_is_not_known_is_said_to_be_unknown(run):
    assert "price unknown" in run("models", "prices", "openai:nonesuch").stdout
    assert prices.price_of("openai:gpt-6.2-sol", service="") is None  # not at OpenAI


def test_a_long_prompt_is_priced_at_its_own_tier():
    price = prices.price_of("anthropic:claude-haiku-5-5")
    within, beyond = (price.of(Usage(input_tokens=price.up_to + n)) for n in (0, 1))
    assert beyond > 1.5 * within


@pytest.mark.parametrize("long_cache", [False, True])
@pytest.mark.parametrize(
    "text", ["A letter. " * 900, "1 8 6 5 " * 900, "親愛的母親" * 900], ids=len
)
async def test_the_ceiling_holds_if_every_byte_is_a_token_and_all_is_spent(serve, text, long_cache):
    server = serve(hosted=True)
    model = connect(ModelChoice(SONNET, allow_remote=True, long_cache=long_cache, reasoning="high"))
    await model.prepare()
    ceiling, price = model.profile.most_cost(asked := request(text)), model.profile.price
    await model.complete(asked)
    body = server.requests[0].body
    assert body["system"][0]["cache_control"].get("ttl") == ("1h" if long_cache else None)
    rate = price.input * (2 if long_cache else 1.25)
    worst = (len(text.encode()) * rate + body["max_tokens"] * price.output) / 1e6
    assert body["max_tokens"] == 24_700 and worst <= ceiling < worst * 1.05


async def test_writing_to_the_long_cache_is_charged_at_its_own_rate(serve):
    serve(Say("Yes.", prompt_tokens=100, written_tokens=100), hosted=True)
    costs = []
    for long_cache in (False, True):
        model = connect(ModelChoice(SONNET, allow_remote=True, long_cache=long_cache))
        usage = (await model.complete(request())).ended.usage
        costs.append(prices.cost(SONNET, usage.but(output_tokens=0)))
    assert costs[1] / costs[0] == pytest.approx(2 / 1.25)


@pytest.mark.parametrize(
    ("kind", "effort", "sent"),
    [
        ("anthropic", "", {"output_config": {"effort": "low"}, "max_tokens": 4700}),
        ("anthropic", "none", {"thinking": {"type": "disabled"}, "max_tokens": 700}),
        ("openai", "", {"reasoning_effort": "low", "max_completion_tokens": 4700}),
        ("openai", "medium", {"reasoning_effort": "medium", "max_completion_tokens": 8700}),
    ],
)
def test_little_reasoning_is_asked_for_unless_more_is_chosen(serve, run, kind, effort, sent):
    server = serve(hosted=True)
    chosen = ["--reasoning", effort] if effort else []
    run("ask", "nora", "Well?", *server.options(kind), "--allow-remote", *chosen)
    assert sent.items() <= server.requests[0].body.items()


@pytest.mark.parametrize(
    ("kind", "path"),
    [("anthropic", "/v1/messages/count_tokens"), ("openai", "/v1/responses/input_tokens")],
)
async def test_the_provider_counts_tokens_only_after_consent(serve, kind, path):
    server = serve(hosted=True, pages={path: {"input_tokens": 6000}})
    model = connect(server.choice(kind))
    assert await model.count_tokens(LETTERS) == LETTERS.estimated_tokens()
    assert server.traffic == []
    model.allow_remote = True
    assert await model.count_tokens(LETTERS) == 6000
    assert model.profile.tokens(LETTERS) == pytest.approx(6000, rel=0.01)
    server.pages[path] = Fail(500)
    assert await model.count_tokens(LETTERS) == model.profile.tokens(LETTERS)


async def test_the_ratio_is_learnt_from_usage_and_kept_for_the_next_run(serve):
    server = serve(*(Say("Yes.", prompt_tokens=count) for count in (5500, 5600, 2048)))
    for _ in range(3):  # a small difference, and then a cut prompt, change nothing
        await connect(server.choice()).complete(LETTERS)
        assert (await profile_of(server.choice())).tokens(LETTERS) == pytest.approx(5500, abs=20)


TPM = "Request too large for m on tokens per min (TPM): Limit 6000, Requested 6294."
LLAMA_CPP_REFUSAL = {"type": "exceed_context_size_error", "n_prompt_tokens": 6294, "n_ctx": 6000}


@pytest.mark.parametrize(
    ("refusal", "limit", "counted"),
    [
        (Fail(400, "prompt is too long: 6294 tokens > 6000 maximum"), 6000, 6294),
        (
            Fail(400, "The maximum context length is 6000 tokens. Yours resulted in 6294."),
            6000,
            6294,
        ),
        (
            Fail(
                400,
                "The input token count (6294) exceeds the maximum number of tokens allowed (6000).",
            ),
            6000,
            6294,
        ),
        (
            Fail(
                400,
                "Prompt contains 6294 tokens, too large for model with 6000 maximum context length",
            ),
            6000,
            6294,
        ),
        (Fail(400, whole={"error": LLAMA_CPP_REFUSAL}), 6000, 6294),
        (Fail(413, TPM, "rate_limit_exceeded"), 6000, 0),
        (Fail(429, TPM, "rate_limit_exceeded"), 6000, 0),
        (Fail(413, "No"), 0, 0),
    ],
)
async def test_a_refusal_for_size_is_not_retried_and_names_the_limit(
    serve, refusal, limit, counted
):
    server = serve(refusal)
    model = connect(server.choice(context_tokens=50_000))
    ended = (await model.complete(LETTERS)).ended
    assert (ended.too_large, ended.retryable) == (TooLarge(limit, counted), False)
    assert len(server.requests) == 1
    assert await model.context_tokens() == (limit or 50_000)


async def test_a_rate_limit_that_will_pass_is_not_taken_for_size(serve):
    busy = Fail(429, "Rate limit reached: Limit 6000, Used 5034, Requested 1443.")
    assert (await connect(serve(busy, "Good day.").choice()).complete(request())).is_sound
