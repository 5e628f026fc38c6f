import unicodedata

import pytest

from companion_tui.audit.findings import Flag
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.tui.encounter.turn_view import TurnView
from tests.support.desk import ask, at_desk, cell_of, last_reply, lit_words, on_disk, turn_after
from tests.support.encounters import LETTERS, REPLY
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.tui import screen_text, type_in, until, words_in


@pytest.fixture
def writer(make_persona):
    return make_persona(*LETTERS)


async def test_each_kind_of_quotation_is_told_apart_in_words_and_opens_by_click(make_persona):
    received = letter(
        "1942", "Your brother is safe in Cairo and eats like a horse.", role="received"
    )
    reply = (
        '"The roof held through the gale" and "and we lost only the wash house" and '
        '"sold the orchard to the council at a shameful price" and '
        '"Your brother is safe in Cairo and eats" and "never trust a man in suede shoes".'
    )
    async with at_desk(
        make_persona(*LETTERS, received), ScriptedModel(reply), size=(160, 48)
    ) as pilot:
        await ask(pilot, "Well?")
        view = last_reply(pilot)
        for shown in (
            "¹✓ exact",
            "²≈ altered: “wash” for “hen”",
            "³» later",
            "⁴≠ not their",
            "⁵✗ absent",
        ):
            assert shown in words_in(view)
        await pilot.click(view, offset=cell_of(view, "shameful"))
        await until(pilot, "withheld: written after the anchor")
        assert lit_words(pilot) == "sold the orchard to the council at a shameful price"
        await pilot.click(view, offset=cell_of(view, "absent"))
        await until(pilot, "Absent from the record")


@pytest.mark.parametrize("reply", ["Edith wrote to me, “{}”", None])
async def test_words_that_are_credited_to_their_writer_are_marked_once(make_persona, reply):
    words = "Your brother is safe in Cairo and eats like a horse."
    persona = make_persona(letter("1942", words, role="received", writer="Edith"))
    async with at_desk(persona, reply and ScriptedModel(reply.format(words))) as pilot:
        turn = await ask(pilot, "Is my brother safe in Cairo?")
        await until(pilot, lambda: not pilot.app.screen.panes.weigher.is_busy)
        await until(pilot, lambda: "horse" in words_in(last_reply(pilot)))
        shown = words_in(last_reply(pilot))
    assert [citation.status for citation in turn.citations] == ["not-theirs"]
    assert shown.count("≠") + shown.count("the words of Edith") == 1


async def test_words_dragged_over_stay_marked_through_wide_characters_and_a_resize(writer):
    reply = "東京 🕊️\r\nMu\u0308ller sent a telegram home."
    async with at_desk(writer, ScriptedModel(reply)) as pilot:
        await ask(pilot, "Any news?")
        view = last_reply(pilot)
        x, y = cell_of(view, "telegram")
        await pilot.mouse_down(view, offset=(x + 1, y))
        await pilot.mouse_up(view, offset=(x + 5, y))
        await pilot.press("f", "enter")
        flags = (await on_disk(pilot)).turns[0].flags
        assert [flag.text for flag in flags if flag.judge == "human"] == ["telegram"]
        await pilot.resize_terminal(56, 24)
        await pilot.pause()
        rows = [view.render_line(y) for y in range(view.size.height)]
        underlined = "".join(s.text for row in rows for s in row if s.style.underline)
        others = "".join(flag.text for flag in flags if flag.judge != "human")
        assert underlined.removeprefix(others) == "telegram"
        await pilot.mouse_down(view, offset=cell_of(view, "ller"))
        await pilot.mouse_up(view, offset=cell_of(view, "sent"))
        assert unicodedata.normalize("NFC", view.text[slice(*view.picked)]) == "Müller sent"


async def test_a_suggestion_is_stepped_to_judged_noted_kept_and_avoided(writer):
    model = ScriptedModel(REPLY, "It held.")
    async with at_desk(writer, model) as pilot:
        await ask(pilot, "The roof?")
        assert "1 to review" in words_in(pilot.app.screen.panes.conversation)
        await pilot.press("ctrl+n", "x")
        assert (await on_disk(pilot)).turns[0].flags[0].status == "dismissed"
        assert "unreviewed" in screen_text(pilot.app)
        await pilot.press("y", "e")
        await type_in(pilot, "Thirty years on")
        await pilot.press("enter", "k", "m")
        turn = (await on_disk(pilot)).turns[0]
        assert (turn.flags[0].status, turn.flags[0].note) == ("confirmed", "Thirty years on")
        assert turn.reviewed_by and "1977" in (writer.folder / "lexicon.toml").read_text()
        again = await turn_after(pilot, "a")
        assert again.parent == 0 and "1977" in again.instruction
        assert "unreviewed" in screen_text(pilot.app)


async def test_words_to_avoid_never_go_back_to_an_earlier_anchor(writer):
    model = ScriptedModel(REPLY)
    async with at_desk(writer, model, "1955") as pilot:
        await ask(pilot, "The roof?")
        await turn_after(pilot, "up", "a")
        pilot.app.screen.set_anchor(writer.anchor("1945"))
        await turn_after(pilot, "ctrl+r")
        assert ["1977" in request.as_text() for request in model.requests] == [False, True, False]


async def test_copied_words_say_how_they_were_generated(writer):
    async with at_desk(writer, ScriptedModel("It held firm.")) as pilot:
        await ask(pilot, "The roof?")
        for keys in (["up", "c"], ["right", "space", "right", "ctrl+c"]):
            await pilot.press(*keys)
            words, notice = pilot.app.clipboard.split("\n\n")
            assert "Generated by openai:scripted, anchored at 31 December 1945" in notice
            assert words == ("It held firm." if "c" in keys else "It held")


async def test_a_second_reader_adds_suggestions_marked_as_a_models(writer, monkeypatch):
    from companion_tui.audit.second_reader import SecondReading

    async def reading(model, admission, text, question, **options):
        flag = Flag(text="held", start=3, end=7, kind="idea", judge="model", by=model.name)
        return SecondReading([flag])

    monkeypatch.setattr("companion_tui.tui.encounter.second_reader.second_reading", reading)
    async with at_desk(writer, ScriptedModel("It held firm.")) as pilot:
        await ask(pilot, "The roof?")
        await pilot.press("up", "2")
        await until(pilot, "Use openai:scripted")
        await pilot.press("enter")
        await until(pilot, "The second reader made")
        assert "suggested by a model" in words_in(last_reply(pilot))
        assert (await on_disk(pilot)).turns[0].flags[0].by == "openai:scripted"


async def test_a_question_that_gives_the_future_away_is_quietly_noted(writer):
    async with at_desk(writer) as pilot:
        await type_in(pilot, "Do you use the internet?")
        await until(pilot, "“internet” may give")


async def test_a_quotation_is_found_again_after_its_document_is_corrected(writer):
    async with at_desk(writer, ScriptedModel('I said "we lost only the hen house".')) as pilot:
        await ask(pilot, "The hens?")
        first, second = writer.catalog.documents
        writer.save_catalog(writer.catalog.but(documents=[first.but(cuts=[(0, 4)]), second]))
        await pilot.press("ctrl+g")
        assert pilot.app.screen.panes.sources.view.text.startswith("roof")
        assert lit_words(pilot) == "we lost only the hen house"


async def test_a_long_encounter_shows_a_window_and_can_reach_a_flag_far_back(writer, tmp_path):
    encounter = Encounter.start(writer, writer.anchor("1945"), tmp_path / "long.toml")
    turns = [Turn(question=f"Question {n}?", reply=f"Reply {n}.") for n in range(1, 201)]
    turns[2].flags.append(Flag(text="Reply", start=0, end=5, kind="word", reason="Far back"))
    encounter.transcript.turns = turns
    encounter.save()
    async with at_desk(encounter.path) as pilot:
        await until(pilot, "Reply 200.")
        assert len(pilot.app.screen.query(TurnView)) <= 10
        await pilot.press("ctrl+n")
        await until(pilot, "Far back")
        assert pilot.app.focused.text == "Reply 3." and len(pilot.app.screen.query(TurnView)) <= 10
        await pilot.press("escape")
        assert (await ask(pilot, "The roof?")).parent == 200


async def test_page_up_reaches_the_first_of_many_turns_from_the_question_box(writer, tmp_path):
    encounter = Encounter.start(writer, writer.anchor("1945"), tmp_path / "long.toml")
    encounter.transcript.turns = [Turn(question=f"Ask {n}?", reply="Yes.") for n in range(1, 13)]
    encounter.save()
    async with at_desk(encounter.path, size=(80, 40)) as pilot:
        await until(pilot, "Ask 12?")
        for _ in range(12):
            if "Ask 1?" not in screen_text(pilot.app):
                await pilot.press("pageup")
        await until(pilot, "Ask 1?")
        assert pilot.app.screen.panes.box.has_focus


async def test_a_question_begun_on_a_reply_goes_to_the_box_and_runs_no_command(writer):
    async with at_desk(writer, ScriptedModel(REPLY)) as pilot:
        await ask(pilot, "The roof?")
        assert (await turn_after(pilot, "up", *"War", "enter")).question == "War"


async def test_the_list_of_branches_leads_back_to_a_later_anchor(writer):
    async with at_desk(writer, ScriptedModel("Sold.", "It held."), "1955") as pilot:
        screen = pilot.app.screen
        await ask(pilot, "The orchard?")
        screen.set_anchor(writer.anchor("1945"))
        await ask(pilot, "The roof?")
        await pilot.press("up", "b")
        await until(pilot, "31 December 1955 · openai:scripted · 1 turn")
        await pilot.press("up", "enter")
        await until(pilot, "Sold.")
        assert screen.today.day.year == 1955 and "It held." not in screen_text(pilot.app)
