from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion_tui.providers.events import Ended, Words
from companion_tui.providers.reasoning import ReasoningFilter
from tests.support.asking import request
from tests.support.models import ScriptedModel

THOUGHTS = [
    "<think>He dies in 1865.</think>I cannot say.",
    "\n<THINKING>He dies in 1865.</THINKING>\n\nI cannot say.",
    "I cannot <think>a <think> b</think>say.",
    "[THINK]1865[/THINK]I cannot say.",
    "He dies in 1865.</think>\nI cannot say.",
    "I cannot say.<think>He dies in",
    "<|channel|>analysis<|message|>1865<|end|><|channel|>final<|message|>I cannot say.",
]


def spoken(text, cuts):
    edges = [0, *sorted(cuts), len(text) + 99]
    sieve = ReasoningFilter()
    said = "".join(sieve.feed(text[a:b]) for a, b in pairwise(edges))
    return (said + sieve.finish(whole=True))[sieve.retracted :]


def chunks(*texts, status="complete"):
    return [*map(Words, texts), Ended(status)]


@given(st.sampled_from(THOUGHTS), st.lists(st.integers(0, 80), max_size=30))
def test_reasoning_is_left_out_however_the_stream_is_cut(text, cuts):
    assert spoken(text, cuts) == "I cannot say."


@given(
    st.lists(st.sampled_from(["<", "<th", "[think]", "I think", "\n", " ", "a > b", "</", "İ"])),
    st.lists(st.integers(0, 40)),
)
def test_other_text_passes_exactly(pieces, cuts):
    text = "".join([*pieces, "."])
    assert spoken(text, cuts) == text


async def test_the_user_is_told_that_reasoning_was_left_out():
    model = ScriptedModel(chunks("<thi", "nk>He dies in 1865.</th", "ink>I cannot say."))
    reply = await model.complete(request())
    assert (reply.text, reply.is_sound) == ("I cannot say.", True)
    assert "reasoning" in reply.ended.problem and "1865" not in reply.ended.problem


async def test_a_reply_that_is_all_reasoning_has_failed():
    reply = await ScriptedModel("<think>He dies in 1865.").complete(request())
    assert (reply.text, reply.ended.status) == ("", "failed")


@pytest.mark.parametrize(
    ("second", "said"),
    [
        (chunks("1865.", "</think>", "No."), "No."),
        (chunks("1865.", status="incomplete"), ""),
        (chunks("No."), "No."),
    ],
)
async def test_a_model_that_once_reasoned_unannounced_is_held_back(second, said):
    model = ScriptedModel(chunks("1865.", "</think>", "No."), second)
    await model.complete(request())
    assert "".join([getattr(e, "text", "") async for e in model.stream(request())]) == said
