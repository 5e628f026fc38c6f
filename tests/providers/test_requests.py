"""What goes on the wire, and what is learnt from a server."""

import json
from dataclasses import replace

import msgspec
import pytest

from companion_tui.base.errors import InputError, ServiceError
from companion_tui.prompt.structured import ask_json, parse_json
from companion_tui.providers import batch, prices
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.events import Cited, Usage
from companion_tui.providers.request import DocumentBlock, Message, Picture
from tests.support.asking import reply_from, request
from tests.support.servers import Fail, Raw, Say

both_wires = pytest.mark.parametrize("kind", ["anthropic", "openai"])
SHEETS = [
    DocumentBlock("document", f"Letter {n}", "1900", f"Text {n}.", f"letter-{n}") for n in (1, 2)
]


class Verdict(msgspec.Struct):
    score: int


class Verdicts(msgspec.Struct):
    verdicts: list[Verdict] = []


async def test_anthropic_is_sent_documents_to_cite_and_cache(serve):
    server = serve(Say("So I said.", citations=[(1, "Text 2. "), (7, "Stray")]), hosted=True)
    turns = [("user", (*SHEETS, "Well?")), ("assistant", ("Yes.",)), ("user", ("And?",))]
    asked = replace(request(), messages=tuple(Message(*turn) for turn in turns))
    assert (await reply_from(server, "anthropic", asked)).ended.cited == (
        Cited("letter-2", "Text 2."),
    )
    blocks = [b for message in server.requests[0].body["messages"] for b in message["content"]]
    assert [block["type"] for block in blocks] == ["document"] * 2 + ["text"] * 3
    assert ["cache_control" in block for block in blocks] == [False, True, False, True, False]
    assert b"letter-" not in server.requests[0].content


async def test_an_imitation_of_anthropic_is_sent_documents_as_text(serve):
    await reply_from(server := serve(), "anthropic", request(*SHEETS, "Well?"))
    blocks = server.requests[0].body["messages"][0]["content"]
    assert (
        "".join(block["text"] for block in blocks)
        == request(*SHEETS, "Well?").messages[0].as_text()
    )


async def test_openai_is_told_to_store_nothing(serve):
    hosted, other = serve(hosted=True), serve()
    for server, limit in [(hosted, "max_completion_tokens"), (other, "max_tokens")]:
        await reply_from(server)
        assert server.requests[0].body["store"] is False and limit in server.requests[0].body


async def test_an_option_that_a_server_rejects_is_dropped(serve):
    server = serve(lambda body: Fail(422, "Extra field: store") if "store" in body else "Good day.")
    assert (await reply_from(server)).is_sound


async def test_a_server_that_cannot_stream_is_still_understood(serve):
    whole = {"choices": [{"message": {"content": "Good day."}, "finish_reason": "stop"}]}
    assert (await reply_from(serve(Raw(json.dumps(whole), "application/json")))).text == "Good day."


@both_wires
async def test_pictures_and_broken_characters_can_be_sent(serve, kind):
    asked = request(Picture("image/png", b"picture"), "Read \ud800 this")
    assert (await reply_from(server := serve(), kind, asked)).is_sound
    assert b"cGljdHVyZQ==" in server.requests[0].content


LOADED = {"key": "scripted", "loaded_instances": [{"config": {"context_length": 6000}}]}


@pytest.mark.parametrize(
    ("kind", "pages", "tokens"),
    [
        ("llamacpp", {"/props": {"default_generation_settings": {"n_ctx": 5000}}}, 5000),
        ("anthropic", {"/props": {"default_generation_settings": {"n_ctx": 5000}}}, 5000),
        ("lmstudio", {"/api/v1/models": {"models": [{**LOADED, "max_context_length": 9}]}}, 6000),
        ("openai", {"/v1/models": {"data": [{"id": "scripted", "max_model_len": 7000}]}}, 7000),
        ("anthropic", {"/v1/models/scripted": {"max_input_tokens": 900_000}}, 900_000),
        ("openai", {"/props": {"default_generation_settings": [1]}, "/api/ps": "<html>"}, 4096),
    ],
)
async def test_the_real_context_size_is_learnt_unless_it_is_given(serve, kind, pages, tokens):
    server = serve(pages=pages)
    assert await connect(server.choice(kind)).context_tokens() == tokens
    assert await connect(server.choice(kind, context_tokens=2000)).context_tokens() == 2000


async def test_ollama_is_made_to_load_the_model_so_that_it_has_a_size(serve):
    running = {"models": []}

    def load(asked):
        running["models"] = [{"name": asked.body["model"] + ":latest", "context_length": 32768}]
        return {"done": True}

    server = serve(pages={"/api/ps": running, "/api/generate": load})
    assert await connect(server.choice("ollama")).context_tokens() == 32768


@pytest.mark.parametrize(
    "fields",
    [
        ["gpt-4"],
        ["openai"],
        ["paste:x"],
        ["local:nonesuch"],
        ["local:/no/such.gguf"],
        ["archive", "http://127.0.0.1"],
        ["openai:x", "127.0.0.1:1"],
        ["openai:x", "http://127.0.0.1:port"],
        ["openai:x", "http://me:hunter2@127.0.0.1"],
        ["paste", "", 10],
    ],
)
def test_a_bad_choice_is_refused_with_a_next_step(fields):
    with pytest.raises(InputError) as caught:
        connect(ModelChoice(*fields))
    assert caught.value.next_step and "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        'Here [as asked] it is:\n```json\n{"verdicts": [{"score": "3"},]}\n```',
        '[{"score": 3}]',
        '{"other": 1} {"verdicts": [{"score": 3}]}',
    ],
)
def test_json_is_found_among_chatter(text):
    assert parse_json(text, Verdicts) == Verdicts([Verdict(3)])


@pytest.mark.parametrize(
    "text", ["No.", '{"verdicts": [{"score": 3}, {"sc', '{"x": 1}', "[" * 9999]
)
def test_broken_json_never_passes_for_an_empty_answer(text):
    with pytest.raises(ValueError, match="JSON"):
        parse_json(text, Verdicts)


@both_wires
async def test_an_unusable_answer_is_asked_for_again_and_then_given_up(serve, kind):
    server = serve('{"score": "high"}', '{"score": 4}', "No.", hosted=True)
    model = connect(server.choice(kind, allow_remote=True))
    assert await ask_json(model, request(*SHEETS, "Score it."), Verdict) == Verdict(4)
    first, second = (sent.content for sent in server.requests)
    assert b"json_schema" in first and b"citations" not in first and b"$.score" in second
    with pytest.raises(ServiceError, match="form asked for"):
        await ask_json(model, request(), Verdict)
    assert len(server.requests) == 4


@both_wires
async def test_a_batch_is_submitted_screened_and_then_deleted(serve, kind):
    busy = Fail(529, "Overloaded", "overloaded_error")
    server = serve("<think>1865</think>One.", Say("Tw", end="length"), busy, hosted=True)
    model = connect(server.choice(kind, allow_remote=True))
    asked = {f"trial {n}/é": request(f"Question {n}") for n in range(3)}
    name = await batch.submit(model, asked)
    server.batches.delay = 1
    assert [(await batch.poll(model, name)).done for _ in range(2)] == [False, True]
    replies = await batch.collect(model, name, {**asked, "lost": request()})
    assert [(r.text, r.ended.status, r.ended.retryable) for r in replies.values()] == [
        ("One.", "complete", False),
        ("Tw", "incomplete", False),
        ("", "failed", True),
        ("", "failed", True),
    ]
    await batch.discard(model, name)
    assert server.batches.stored == {}


def test_cost_comes_from_a_table_that_the_user_can_edit():
    usage = Usage(input_tokens=3_000_000, cache_read_tokens=2_000_000, output_tokens=100_000)
    assert prices.cost("anthropic:claude-opus-5-20260724", usage) == pytest.approx(5 + 1 + 2.5)
    assert prices.cost("anthropic:claude-haiku-5-5", usage) > 3 * 0.1  # its higher tier
    assert prices.cost("openai:mine", usage) is None
    with prices.start_own_table().open("a") as table:
        table.write('"openai:mine" = { input = 1, output = 10 }\n')
    assert prices.cost("openai:mine", usage) == pytest.approx(3 + 1)
