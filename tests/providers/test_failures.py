"""Each way in which a server can fail has its own message and status, in both wire formats."""

import asyncio
import json
import socket
import tomllib

import pytest

from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.events import Waiting, Words
from tests.support.asking import reply_from, request
from tests.support.servers import Fail, Raw, Say

both_wires = pytest.mark.parametrize("kind", ["anthropic", "openai"])
HALF = "I would never vote to"
FAILURES = [
    (Fail(401, kind="authentication_error"), "failed", "did not accept the key", False),
    (Fail(403), "failed", "does not permit", False),
    (Fail(429, kind="rate_limit_error"), "failed", "rate limit", True),
    (Fail(429, "No quota", "insufficient_quota"), "failed", "out of credit", False),
    (Fail(529, kind="overloaded_error"), "failed", "overloaded", True),
    (Fail(500), "failed", "internal error", True),
    (Fail(400, "prompt is too long: 9000 tokens"), "failed", "--context-tokens", False),
    (Fail(400, "No", "exceed_context_size_error"), "failed", "too long", False),
    (Fail(400, "Unknown field"), "failed", "Unknown field", False),
    (Fail(404, "model: scripted"), "failed", "no model named scripted", False),
    (Fail(404, "Not found"), "failed", "Check the base URL", False),
    (Raw("<html>Welcome</html>", "text/html"), "failed", "Check the base URL", False),
    (Raw('{"hello": 1}', "application/json"), "failed", "Check the base URL", False),
    (Say(end="refusal"), "refused", "declined", False),
    (Say(""), "failed", "no answer", False),
    (Say(HALF, end="refusal"), "refused", "declined", False),
    (Say(HALF, end="length"), "incomplete", "length limit", False),
    (Say(HALF, end=None), "incomplete", "cut the connection", True),
    (Say(HALF, then="drop"), "incomplete", "cut the connection", True),
    (Say(HALF, then="garble"), "incomplete", "garbled", True),
    (Say(HALF, then="overloaded"), "incomplete", "overloaded", True),
]


@both_wires
@pytest.mark.parametrize(("script", "status", "words", "retryable"), FAILURES)
async def test_a_failure_is_named_and_keeps_the_words_so_far(
    serve, kind, script, status, words, retryable
):
    reply = await reply_from(serve(script), kind)
    assert (reply.ended.status, reply.ended.retryable) == (status, retryable)
    assert words in reply.ended.problem
    assert reply.text == getattr(script, "text", "")
    assert not reply.is_sound


@both_wires
async def test_a_silent_server_times_out(serve, kind, monkeypatch):
    monkeypatch.setenv("COMPANION_TIMEOUT", "0.5")
    reply = await reply_from(serve(Say(HALF, then="hang")), kind)
    assert (reply.text, reply.ended.status) == (HALF, "incomplete")
    assert "timed out" in reply.ended.problem


@both_wires
async def test_an_address_where_nothing_listens_is_named(kind):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        reply = await connect(ModelChoice(f"{kind}:x", f"http://{address}")).complete(request())
    assert f"{address} could not be reached" in reply.ended.problem


@both_wires
async def test_a_busy_service_is_tried_again_unless_it_asks_for_long(serve, kind):
    assert (await reply_from(serve(Fail(529), Fail(429), "Good day."), kind)).is_sound
    server = serve(Fail(429, headers={"retry-after": "40"}))
    ended = (await reply_from(server, kind)).ended
    assert (ended.retry_after, len(server.requests)) == (40, 1)
    assert "40 seconds" in ended.problem


@both_wires
async def test_empty_chunks_are_passed_over_and_usage_is_recorded(serve, kind):
    reply = await reply_from(serve(Say("Good day.", prompt_tokens=90, cached_tokens=60)), kind)
    assert (reply.text, reply.ended.problem) == ("Good day.", "")
    assert (reply.ended.usage.input_tokens, reply.ended.usage.cache_read_tokens) == (90, 60)


@both_wires
async def test_a_silently_shortened_prompt_is_not_a_sound_reply(serve, kind):
    letters = request("The roof held through the winter, and so did we all. " * 660)
    server = serve(Say("Yes.", prompt_tokens=2050), Say("Yes.", prompt_tokens=8600))
    cut = await reply_from(server, kind, letters)
    assert cut.ended.prompt_cut and not cut.is_sound
    assert "probably cut" in cut.ended.problem and "--context-tokens 2050" in cut.ended.problem
    assert (await reply_from(server, kind, letters)).is_sound


@pytest.mark.parametrize(
    ("text", "tokens"), [("Здравствуйте, дорогая матушка. ", 6), ("親愛的母親，我很好。", 6)]
)
async def test_a_thrifty_tokenizer_is_not_taken_for_a_cut(serve, text, tokens):
    server = serve(Say("Yes.", prompt_tokens=tokens * 1000))
    assert (await reply_from(server, asked=request(text * 1000))).is_sound


@both_wires
async def test_reasoning_in_its_own_field_only_shows_as_waiting(serve, kind):
    server = serve(Say("I cannot say.", reasoning="He dies in 1865."))
    events = [event async for event in connect(server.choice(kind)).stream(request())]
    assert events[:-1] == [Waiting("Thinking"), Words("I cannot say.")]


async def test_a_model_that_thinks_away_its_allowance_is_given_more(serve):
    server = serve(Say(end="length", reasoning="Hmm."), "I cannot say.")
    assert (await reply_from(server)).is_sound
    first, second = (sent.body["max_tokens"] for sent in server.requests)
    assert first == 700 < second <= 4096


@both_wires
async def test_stopping_hangs_up_on_a_silent_server(serve, kind):
    server = serve(Say(HALF, then="hang"))
    events = connect(server.choice(kind)).stream(request())
    assert await anext(events) == Words(HALF)
    waiting = asyncio.ensure_future(anext(events))
    await asyncio.sleep(0)
    waiting.cancel()
    assert await asyncio.to_thread(server.hung_up.wait, 10)


def test_an_encounter_goes_on_with_another_server_after_failures(serve, run, tmp_path):
    visit = tmp_path / "visit.toml"
    broken, working = serve(Fail(401), Say(HALF, end=None)), serve("Good day.")
    codes = [
        run("ask", "nora", f"Question {n}?", "--save", visit, *server.options(kind)).exit_code
        for n, (server, kind) in enumerate([(broken, "openai")] * 2 + [(working, "anthropic")])
    ]
    assert codes == [3, 3, 0]
    turns = tomllib.loads(visit.read_text())["turn"]
    assert [(turn["question"], turn.get("reply", ""), turn["status"]) for turn in turns] == [
        ("Question 0?", "", "failed"),
        ("Question 1?", HALF, "incomplete"),
        ("Question 2?", "Good day.", "complete"),
    ]
    messages = working.requests[0].body["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant", "user"]


def test_reasoning_without_an_opening_tag_is_not_saved_or_flagged(serve, run):
    server = serve(Say(["She dies in 1989.", "</think>", "\nI cannot say."]))
    answer = json.loads(run("ask", "nora", "What next?", "--json", *server.options()).stdout)
    assert (answer["reply"], answer["flags"]) == ("I cannot say.", [])
