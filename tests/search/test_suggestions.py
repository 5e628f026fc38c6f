"""Questions to ask, for a persona whose curator has written none; and getting ready in the app."""

import pytest

from companion_tui.persona.admission import admit
from companion_tui.search.reading import has_much_unread
from companion_tui.search.suggestions import suggest_questions
from tests.search.test_archive_voice import converse
from tests.support.personas import letter
from tests.support.tui import running, until


@pytest.fixture
def persona(make_persona):
    return make_persona(
        letter("1940-05-01", "My sister Edith came to see my garden. We weeded my garden."),
        letter("1940-05-09", "I sat in my garden, and my sister Edith sat with me."),
        letter("1940-11-20", "It snowed all day and I stayed in."),
        letter("1940-11-21", "I hid my diamonds. Oh, my diamonds, my diamonds!", private=True),
        letter("1950-01-01", "My cousin Boris took my motorcar. My motorcar! Oh, my motorcar."),
    )


async def test_they_come_from_what_is_admitted_and_are_answered(persona):
    admission = admit(persona, persona.anchor("1940-12-01"))
    questions = suggest_questions(admission, 10, private=False)
    assert questions == [
        "What have you been doing lately?",
        "Who is Edith?",
        "Tell me about your garden.",
        "What happened in May 1940?",
        "What happened in November 1940?",
    ]
    assert "Tell me about your diamonds." in suggest_questions(admission, 10)
    assert all(turn.answered for turn in await converse(persona, "1940-12-01", *questions))
    assert suggest_questions(admit(persona, persona.anchor("1930"))) == []


async def test_the_app_offers_them_and_enter_asks_the_first(persona):
    async with running(lambda app: app.open_persona(persona, persona.anchor("1940"))) as pilot:
        await until(pilot, "Tell me about your garden.")
        await until(pilot, "Enter for the one marked")
        await pilot.press("enter")
        await until(pilot, "It snowed all day")


async def test_the_app_offers_the_multilingual_model_when_the_papers_need_it(make_persona):
    persona = make_persona(letter("1940", "Wir haben den Brief und das Paket von dir bekommen."))
    async with running(lambda app: app.open_persona(persona)) as pilot:
        await until(pilot, "Some papers are in German.")


@pytest.mark.real_model
async def test_the_app_reads_for_meaning_by_itself(evidence_models, persona, monkeypatch):
    monkeypatch.setattr("companion_tui.search.reading._WORDS_READ_UNANNOUNCED", 0)
    assert has_much_unread(persona)
    async with running(lambda app: app.open_persona(persona)) as pilot:
        await until(pilot, lambda: not has_much_unread(persona))
