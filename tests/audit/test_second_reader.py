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


async def test_only_proposals_that_quote_the_text_are_kept_and_marked_as_the_models(admission):
    model = ScriptedModel(
        answer(
            {"words": "The hens lay well", "kind": "sound", "reason": "It is in the letter."},
            {"words": "our smoke's warming", "kind": "idea", "reason": "Later science."},
            {"words": "words never said", "kind": "idea", "reason": "Invented."},
            "not a proposal",
        )
    )
    reading = await second_reading(model, admission, TEXT)
    [flag] = reading.flags
    assert TEXT[flag.start : flag.end] == flag.text == "Our smoke’s warming"
    assert (flag.judge, flag.by, flag.severity) == ("model", model.name, "check")
    assert "2 proposals" in reading.problem
    sent = model.requests[0].as_text()
    assert "A secret" in sent
    assert "future" not in sent
    assert "Withheld" not in sent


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
