"""Whole jobs by copy and paste, a file at a time."""

import json
import tomllib

import pytest

from companion_tui.persona.registry import open_persona
from companion_tui.providers.paste import PasteModel
from companion_tui.spec import store
from companion_tui.spec.build import Build
from companion_tui.spec.cost import estimate
from tests.support.specs import build, reply_to


@pytest.fixture
def site(run, tmp_path):
    """Runs a command until it wants no more, and returns the prompts and each run's result."""

    def carry(*command, answer=reply_to):
        prompt, reply = tmp_path / "prompt.txt", tmp_path / "reply.txt"
        options = [*command, "--model", "paste", "--allow-remote", "--prompt-file", prompt]
        prompts, results = [], [run(*options)]
        while "--reply-file FILE" in results[-1].stderr:
            assert len(prompts) < 12, results[-1].stderr
            prompts.append(prompt.read_text())
            reply.write_text(answer(prompts[-1]))
            results.append(run(*options, "--reply-file", reply))
        assert results[-1].exit_code == 0, results[-1].stderr
        return prompts, results

    return carry


def test_a_build_takes_four_pastes_and_a_malformed_reply_loses_nothing(site, persona):
    spoilt = ['{"links": [{"later": 2, "ear']

    def chatty(prompt):
        if '"later"' in prompt and spoilt:
            return spoilt.pop()
        return f"Sure! Here [it] is:\n```json\n{reply_to(prompt)}\n```\nAnything else?"

    prompts, results = site("spec", "build", persona.folder, "--at", "1945", answer=chatty)
    assert "I value thrift" in prompts[0]
    assert (len(prompts), prompts[1]) == (5, prompts[2])
    assert [result.exit_code for result in results] == [0, 0, 3, 0, 0, 0]
    assert "could not be used" in results[2].stderr
    for result, left in zip(
        results, ("4 pastes", "3 pastes", "3 pastes", "2 pastes", "1 paste"), strict=False
    ):
        assert f"{left} left" in result.stderr
    assert store.load(persona, persona.anchor("1945")).standing


def test_an_old_reply_is_not_taken_for_the_next(run, persona, tmp_path):
    command = ["spec", "build", persona.folder, "--model", "paste", "--allow-remote"]
    (reply := tmp_path / "reply.txt").write_text(reply_to(run(*command).stdout))
    second, again = (run(*command, "--reply-file", reply) for _ in range(2))
    assert (again.exit_code, again.stdout) == (0, second.stdout)
    assert "still holds the reply to the last prompt" in again.stderr


def test_a_test_takes_a_paste_a_condition_and_asks_again_for_what_was_left_out(site, persona):
    forgetful = [True]

    def answer(prompt):
        reply = json.loads(reply_to(prompt))
        if "items" in reply and forgetful and forgetful.pop():
            reply["items"].pop()
        return json.dumps(reply)

    command = ["spec", "test", persona.folder, "--at", "1945", "--condition", "C2a", "--json"]
    prompts, results = site(*command, answer=answer)
    assert len(prompts) == 4 + 1 + 3 + 1  # the build, questions, answers and scores
    assert ["thrift" in prompt for prompt in prompts[5:8]] == [False, False, True]
    figures = json.loads(results[-1].stdout)["conditions"]["C2a"]
    assert (figures["delta"], figures["scores"]) == (2, 3)


@pytest.mark.parametrize(
    "command",
    [
        ("compare", "nora", "Well?", "--at", "1939", "--at", "1945"),
        ("committee", "Well?", "--with", "nora@1939", "--with", "nora@1945"),
    ],
    ids=lambda command: command[0],
)
def test_a_command_of_several_replies_saves_each_once(site, tmp_path, command):
    replies = iter(["The first.", "The second."])
    site(*command, "--save", saved := tmp_path / "visit.toml", answer=lambda _: next(replies))
    turns = tomllib.loads(saved.read_text())["turn"]
    assert [turn["reply"] for turn in turns] == ["The first.", "The second."]


async def test_giving_up_keeps_the_replies_so_far(persona):
    from companion_tui.base.errors import ServiceError

    async def exchange(prompt):
        asked.append(prompt)
        return reply_to(prompt) if len(asked) != 2 else None

    asked, model = [], PasteModel()
    model.allow_remote, model.exchange = True, exchange
    with pytest.raises(ServiceError, match="No reply was pasted"):
        await build(persona, "1945", model)
    await build(persona, "1945", model)
    assert len(asked) == 5


@pytest.mark.parametrize(("name", "when", "most"), [("nora", "1945", 4), ("stewart", "1914", 12)])
async def test_the_bundled_papers_take_few_pastes(shared, monkeypatch, name, when, most):
    monkeypatch.setenv("COMPANION_MIRROR", str(shared / "corpora"))
    (persona := open_persona(name)).texts.fetch_nearby()
    units = (await estimate(await Build.plan(persona, persona.anchor(when), PasteModel()))).units
    assert len(units) <= most
    assert max(unit.request.estimated_tokens() for unit in units) <= 20_000
