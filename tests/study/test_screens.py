"""A curator takes a study from nothing to a report without leaving the app."""

import pytest

from companion_tui.experiments.study.study import Study
from companion_tui.providers.choice import ModelChoice
from companion_tui.tui.study.form import FormScreen
from companion_tui.tui.study.screen import StudyScreen, open_place
from companion_tui.tui.widgets.row_list import RowList
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.studies import answered_study, edit, score_file, standing_of, succeed
from tests.support.tui import drop_file, running, screen_text, type_in, until

CHOICE = ModelChoice("openai:scripted", "http://127.0.0.1:1")


async def choose(pilot, words, key="enter"):
    """Press a key on the row that has these words."""
    screen = pilot.app.screen
    rows = screen.query_one(RowList)
    await until(pilot, lambda: rows.count and not getattr(screen, "_busy", False))
    rows.go_to(next(n for n in range(rows.count) if words in rows._draw(n, 200).plain))
    await pilot.press(key)


async def answer(pilot, heading, text=""):
    await until(pilot, heading)
    if text:
        await type_in(pilot, text)
    await pilot.press("enter")


async def test_design_seal_and_run_with_a_stop(persona):
    model = ScriptedModel("So I say.", hang=True)
    async with running(lambda a: open_place(a, persona, None), model=model, choice=CHOICE) as pilot:
        await answer(pilot, "Begin a new study")
        await answer(pilot, "30 units")
        await until(pilot, "Decided before")
        await choose(pilot, "Add a question")
        await answer(pilot, "enter to accept", "Do you use the internet [b]?")
        await until(pilot, "may give the future away")
        await choose(pilot, "internet", "delete")
        await answer(pilot, "Remove this?")
        await until(pilot, "30 units")
        await choose(pilot, "1 May 1910", "delete")
        await answer(pilot, "Remove this?")
        await until(pilot, "15 units")
        await choose(pilot, "Lowest total")
        await answer(pilot, "enter to accept", "101")
        await until(pilot, "from 0 to 100")
        await pilot.press(*["backspace"] * 5, "1", "enter")
        await until(pilot, "Lowest total: 1 ")
        await pilot.press("escape")

        await until(pilot, "Steps")
        await choose(pilot, "Seal")
        await answer(pilot, "Seal the study?")
        await until(pilot, "0 of 15 answered")
        await choose(pilot, "Run")
        await answer(pilot, "15 requests")
        await until(pilot, lambda: len(model.requests) == 4)
        await pilot.press("escape")
        await until(pilot, "Steps")
        model.hang = False
        await choose(pilot, "Run")
        await answer(pilot, "15 requests")
        await until(pilot, "15 of 15 answered")
        assert Study(pilot.app.screen.study.folder).protocol.gate.least_total == 1


async def test_the_form_chooses_conditions_a_chatbot_and_a_proposed_question(
    run, make_persona, tmp_path
):
    persona = make_persona(
        letter("1900-05-01", "I believe that war is right and good."),
        letter("1910-05-01", "I believe that war is always wrong and wicked."),
    )
    succeed(run, "new", tmp_path / "study", "--persona", persona.folder, "--at", "1905")
    (log := tmp_path / "bot.csv").write_text(
        "question,answer,anchor\nWhat makes work worth doing?,Pay.,1905\n"
    )
    study = Study(tmp_path / "study")
    async with running(lambda app: app.push_screen(FormScreen(study))) as pilot:
        await until(pilot, "Decided before")
        await choose(pilot, "○ conversation")
        await until(pilot, "✓ conversation")
        await choose(pilot, "✓ bare")
        await until(pilot, "○ bare")
        await choose(pilot, "another chatbot")
        await drop_file(pilot, log)
        await until(pilot, "✓ bot")
        await choose(pilot, "papers disagree")
        await answer(pilot, "wrong and wicked")
        await answer(pilot, "Reword it")
        await until(pilot, "36 units")
    protocol = Study(study.folder).protocol
    assert protocol.conditions == ["primary", "conversation", "bot"] and not protocol.faults()
    assert [moment.id for moment in protocol.moments] == ["1905-12-31", "1910-05-01"]
    assert protocol.gate.condition == "conversation"


@pytest.fixture
def six(run, persona, serve, tmp_path):
    server = serve("I saw [b]it on the internet. [1]")
    return answered_study(run, tmp_path / "study", persona, server, questions=["The mill?"])


async def test_blind_scoring_is_saved_key_by_key_and_leads_to_a_report(six, monkeypatch):
    monkeypatch.chdir(six.parent)
    async with running(lambda app: app.push_screen(StudyScreen(Study(six), score=True))) as pilot:
        await answer(pilot, "Who is scoring?", "Rater A")
        await until(pilot, "I saw [b]it on the internet.")
        shown = screen_text(pilot.app)
        assert "Nothing in it comes from after this day." in shown
        assert not any(w in shown for w in ("primary", "biography", "bare", "scripted", "⚐", "[1]"))
        await pilot.press("m", "right", "f")
        await answer(pilot, "kind ·", "odd")
        await until(pilot, "saw: odd")
        await pilot.press("n")
        await answer(pilot, "enter to accept", "stiff")
        await until(pilot, "Note: stiff")
        await pilot.press("o")
        await until(pilot, "The mill is all I have")
        await pilot.press("escape", *"3wfz")
        await until(pilot, "answer 2")
        await pilot.press(*"uudx")
        await until(pilot, "answer 2")
        (score,) = standing_of(six).scores("human")["Rater A"].values()
        assert list(score.levels.values()) == ["failure", "moderate", "failure"]
        assert (score.guess, score.note, score.flags[0].text) == ("later", "stiff", "saw")

        await pilot.press("escape")
        await until(pilot, "Steps")
        await choose(pilot, "Send a packet")
        await answer(pilot, "The 5 still to score")
        await answer(pilot, "Save the packet as")
        await until(pilot, lambda: list(six.parent.glob("*-packet.html")))
        assert not list(six.glob("*.html"))  # that folder holds the key to the blinding
        score_file(six, rater="Rater B")
        await choose(pilot, "Bring in scores")
        await until(pilot, "scores.json")
        await choose(pilot, "scores.json")
        await until(pilot, "6 of 6 scored")
        await choose(pilot, "Report")
        await until(pilot, "scored blind by 2 people")
        await pilot.press("left")
        await until(pilot, "Following the Prism protocol")


async def test_a_change_is_shown_and_amended_with_a_reason(six):
    edit(six / "study.toml", "The mill?", "The river?")
    async with running(lambda app: app.push_screen(StudyScreen(Study(six)))) as pilot:
        await until(pilot, "question mill-the: changed")
        assert "needs review" in screen_text(pilot.app)
        await choose(pilot, "Seal")
        await answer(pilot, "Amend the seal", "A slip")
        await until(pilot, "0 of 6 answered")
    assert standing_of(six).seal.reason == "A slip"


async def test_the_form_writes_moments_predictions_and_conditions(draft, tmp_path):
    (vignettes := tmp_path / "expected.txt").write_text("She will defend the mill.")
    async with running(lambda app: app.push_screen(FormScreen(Study(draft)))) as pilot:
        await until(pilot, "18 units")
        await choose(pilot, "Add a moment")
        await answer(pilot, "What day is it", "1899")
        await answer(pilot, "What do you call")
        await until(pilot, "⚐ 31 December 1899")  # nothing had been written by then
        await choose(pilot, "Century")
        await until(pilot, "The later account")
        await pilot.press("end", "enter")
        await until(pilot, "3 moments × 2 conditions")
        await choose(pilot, "Add a prediction")
        for heading in ("On what?", "primary scores above bare", "In your own words"):
            await answer(pilot, heading)
        await until(pilot, lambda: len(Study(draft).protocol.predictions) == 2)
        await choose(pilot, "Whom do you trust?")
        await until(pilot, lambda: getattr(pilot.app.focused, "value", "") == "Whom do you trust?")
        pilot.app.focused.value = "And marriage?"
        await pilot.press("enter")
        await until(pilot, lambda: Study(draft).protocol.questions[1].id == "marriage-and")
        await until(pilot, "Decided before")
        await choose(pilot, "vignettes")
        await drop_file(pilot, vignettes)
        await until(pilot, "5 words")
    assert not Study(draft).protocol.faults()
    assert (draft / "study.toml").read_text("utf-8").startswith("# A study's protocol.")
