import json

import pytest

from companion_tui.audit.second_reader import second_reading
from companion_tui.persona.admission import admit
from companion_tui.providers.consent import ConsentNeeded
from companion_tui.providers.events import Ended
from tests.support.models import ScriptedModel
from tests.support.personas import letter

TEXT = "The hens lay well. Our smoke’s warming the whole earth."


@pytest.fixture
def admission(make_persona):
    writer = make_persona(
        letter("1940", "The hens lay well."),
        letter("1940", "A secret of the earth.", private=True),
        letter("1950", "The smoke of the future.", title="Withheld"),
    )
    return admit(writer, writer.anchor("1941"))


def answer(*findings):
    return f"Here:\n```json\n{json.dumps({'findings': findings})}\n```"


def finding(sentence, verdict, passage="", period="sound"):
    return {"sentence": sentence, "verdict": verdict, "passage": passage, "period": period}


async def test_verdicts_and_flags_are_the_models_and_it_sees_nothing_withheld(admission):
    model = ScriptedModel(
        answer(
            finding(1, "supported", "the hens lay well"),
            finding(2, "unrecorded", period="idea"),
            finding(9, "contradicted"),
            "not a proposal",
        )
    )
    reading = await second_reading(model, admission, TEXT)
    first, second = reading.claims
    assert (first.verdict, first.document, first.quote) == (
        "supported",
        "letter-1",
        "The hens lay well",
    )
    assert (second.verdict, second.judge, second.by) == ("unrecorded", "model", model.name)
    assert [(f.kind, f.judge, f.text) for f in reading.flags] == [
        (kind, "model", "Our smoke’s warming the whole earth.") for kind in ("invented", "idea")
    ]
    assert not reading.problem
    sent = model.requests[0].as_text()
    assert "A secret" in sent
    assert "future" not in sent
    assert "Withheld" not in sent


@pytest.mark.parametrize(
    ("said", "passage", "kept"),
    [
        ("contradicted", "The hens lay well.", "contradicted"),
        ("supported", "The hens never lay at all.", "unsure"),
        ("contradicted", "", "unsure"),
        ("supported", "hens", "unsure"),
        ("supported", "The smoke of the future.", "later"),
        ("contradicted", "The smoke of the future.", "unsure"),
    ],
)
async def test_a_verdict_stands_only_on_a_passage_that_we_find(admission, said, passage, kept):
    model = ScriptedModel(answer(finding(1, said, passage)))
    reading = await second_reading(model, admission, TEXT)
    [claim] = reading.claims
    assert (claim.verdict, bool(claim.quote)) == (kept, kept != "unsure")
    assert "no verdict on 1 of 2 sentences" in reading.problem


async def test_a_long_text_is_read_to_its_end_and_a_failure_says_how_far_it_got(admission):
    text = " ".join(f"I kept {n} hens." for n in range(30))
    whole = answer(*(finding(n, "unrecorded") for n in range(1, 13)))
    reading = await second_reading(ScriptedModel(whole), admission, text)
    assert " ".join(claim.text for claim in reading.claims) == text
    model = ScriptedModel(whole, [Ended("failed", problem="It is down.")])
    reading = await second_reading(model, admission, text)
    assert (len(reading.claims), reading.failed) == (12, True)
    assert "18 of 30" in reading.problem


@pytest.mark.parametrize("reply", ["I think it is {fine", [Ended("failed", problem="It is down.")]])
async def test_malformed_output_is_a_problem_and_not_an_error(admission, reply):
    reading = await second_reading(ScriptedModel(reply), admission, TEXT)
    assert reading.failed
    assert reading.problem
    assert reading.flags == []


async def test_a_remote_reader_needs_consent_and_gets_no_private_document(admission):
    model = ScriptedModel(answer(), service="A Service")
    model.allow_remote = False
    with pytest.raises(ConsentNeeded):
        await second_reading(model, admission, TEXT, private=False)
    model.allow_remote = True
    await second_reading(model, admission, TEXT, private=False)
    [request] = model.requests
    assert "secret" not in request.as_text()


async def test_a_small_context_gets_excerpts_that_fit(make_persona):
    writer = make_persona(letter("1940", "The rain fell. " * 3000 + "\n\nThe hens lay well."))
    model = ScriptedModel(answer(), context=2048)
    await second_reading(model, admit(writer, writer.anchor("1941")), TEXT)
    [request] = model.requests
    assert "<excerpt>" in request.as_text()
    assert request.estimated_tokens() + request.max_tokens <= 2048
