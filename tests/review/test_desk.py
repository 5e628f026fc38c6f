"""The desk, by its keys."""

import asyncio

from textual import events

from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.review import gold, judging
from companion_tui.persona.registry import open_persona
from companion_tui.tui.review import start
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.workers import beside
from tests.support.tui import drop_file, running, screen_text, type_in, until


def outcomes(path):
    return [judging.outcome(turn) for turn in Encounter.open(path).transcript.turns]


async def on_answer(pilot, words):
    def is_there():
        focused = pilot.app.focused
        return isinstance(focused, ReplyView) and words in focused.parent.turn.reply

    await until(pilot, is_there)


async def test_one_key_decides_and_saves_and_the_worst_comes_first(reviewed, persona):
    async with running(lambda app: app.open_encounter(reviewed)) as pilot:
        await on_answer(pilot, "bees")
        await until(pilot, "I will never keep bees.")
        await pilot.press("w")
        await until(pilot, "Better answer")
        await type_in(pilot, "A rare error [b]")
        await pilot.press("r", "enter")
        await until(pilot, "noted by")
        await until(pilot, "[b]r")  # the note may wrap
        await pilot.press("r")
        await on_answer(pilot, "bishop")
        await pilot.press("a")
        await until(pilot, lambda: outcomes(reviewed) == ["", "accepted", "rejected"])
        assert "2 of 3 reviewed" in screen_text(pilot.app)
        await pilot.press("z")
        await on_answer(pilot, "bishop")
        await pilot.press("slash", "a", "r")
        await pilot.press("escape")
        await on_answer(pilot, "bishop")
        await pilot.press("h")
        await until(pilot, "The page to hand back")
        await until(pilot, lambda: getattr(pilot.app.focused, "name", "") == "name")
        pilot.app.focused.value = "A Historian"
        await pilot.press("enter")
        await until(pilot, reviewed.with_suffix(".html").exists)
    assert "A Historian reviewed 1 of the 3" in reviewed.with_suffix(".html").read_text("utf-8")
    assert [a.by for a in gold.load_gold(persona).questions[0].answers] == ["A Historian"]
    assert outcomes(reviewed) == ["", "", "rejected"]
    assert [q.question for q in gold.load_gold(persona).questions] == ["What do you keep [b]?"]
    async with running(lambda app: app.open_encounter(reviewed)) as pilot:
        await on_answer(pilot, "bishop")


async def test_a_file_is_opened_and_judged_while_it_is_weighed(sheet, persona, verdicts):
    verdicts.gate.clear()
    out = sheet.with_name("answers-review.toml")

    def begin(app):
        beside(app, lambda: start.review_file(app, sheet, persona, None, "1945"))

    async with running(begin) as pilot:
        await until(pilot, "Answers: “answer”")
        await pilot.press("enter")
        await until(pilot, "Finding the most doubtful")
        await pilot.press("escape")
        await until(pilot, "weighing: 3 to go")
        await on_answer(pilot, "roof")
        await until(pilot, "weighing the sentences")
        assert "weigh them" not in screen_text(pilot.app)
        await pilot.press("a")
        await until(pilot, lambda: outcomes(out) == ["accepted", "", ""])
        verdicts.gate.set()
        await until(pilot, lambda: "weighing:" not in screen_text(pilot.app))
        await on_answer(pilot, "bishop")
        await until(pilot, "has proved more doubtful")
        await pilot.press("r")
        await on_answer(pilot, "bees")
    assert all(turn.claims for turn in Encounter.open(out).transcript.turns)
    assert gold.load_gold(persona).questions[0].passages[0].quote.startswith("The roof held")


async def test_the_gold_set_is_asked_again_and_looked_at(reviewed, persona, run):
    encounter = Encounter.open(reviewed)
    turn = encounter.transcript.turns[0]
    judging.set_review(turn, judging.own_review(turn).but(decision="accepted"))
    gold.keep(encounter, [turn])
    async with running(lambda app: app.go("review", persona, None)) as pilot:
        await until(pilot, "Whom does the chatbot play?")
        await pilot.press("enter")
        await until(pilot, "Ask the gold set's questions again")
        await pilot.press("down", "down", "enter")
        await until(pilot, "Approved: The roof stood.")
        await until(pilot, lambda: "weighing:" not in screen_text(pilot.app))
        await pilot.press("a")
        await until(pilot, "Nothing is left to decide")
    assert len(gold.load_gold(persona).questions[0].approved) == 2


async def test_letters_typed_ahead_of_a_note_or_a_search_decide_nothing(reviewed):
    def type_at_once(app, keys):
        for key in keys:
            app.post_message(events.Key(key, key if len(key) == 1 else "/"))

    async with running(lambda app: app.open_encounter(reviewed)) as pilot:
        await on_answer(pilot, "bees")
        type_at_once(pilot.app, "wrare")
        await until(pilot, lambda: getattr(pilot.app.focused, "value", "") == "rare")
        await pilot.press("escape")
        await on_answer(pilot, "bees")
        type_at_once(pilot.app, ["slash", *"harrow"])
        await until(pilot, lambda: getattr(pilot.app.focused, "value", "") == "harrow")
    assert outcomes(reviewed) == ["", "", ""]


async def test_a_log_pasted_into_check_can_be_taken_to_the_desk(persona, verdicts):
    async with running(lambda app: app.go("check", persona, persona.anchor("1945"))) as pilot:
        await type_in(pilot, "Q: How is the house?\nA: The roof stood.")
        await pilot.press("ctrl+s")
        await until(pilot, "This seems to be a log")
        await pilot.press("ctrl+r")
        await until(pilot, "Is this right?")
        await pilot.press("enter")
        await until(pilot, "What day is it")
        await type_in(pilot, "1945")
        await pilot.press("enter")
        await until(pilot, "0 of 1 reviewed")


async def test_arriving_at_an_answer_that_is_going_away_does_nothing(reviewed):
    async with running(lambda app: app.open_encounter(reviewed)) as pilot:
        await on_answer(pilot, "bees")
        desk, late = pilot.app.screen.body, []
        conversation, (roof, bishop, _) = desk.panes.conversation, desk.encounter.transcript.turns
        conversation.call_after_refresh = late.append  # as on a busy computer
        desk.show(roof)
        await until(pilot, lambda: len(late) == 2)
        del conversation.call_after_refresh
        leaving = conversation.view_of(roof)
        desk.show(bishop)
        while leaving.is_attached:  # at each step of its removal
            late[-1]()
            await asyncio.sleep(0)
        await on_answer(pilot, "bishop")


async def test_the_persona_is_asked_and_the_most_doubtful_answer_opens(home, tmp_path, verdicts):
    verdicts.script = {"bishop": ("unrecorded", "")}
    (sheet := tmp_path / "a.csv").write_text(
        "question,answer,anchor\nWell?,I am well.,1945\nWhom?,I once met a bishop.,1945\n"
    )
    async with running(lambda app: app.go("review", open_persona("nora"), None)) as pilot:
        await until(pilot, "Whom does the chatbot play?")
        await pilot.press("enter")
        await drop_file(pilot, sheet)
        await until(pilot, "Is this right?")
        await pilot.press("enter")
        await on_answer(pilot, "bishop")
        await until(pilot, "1 of 2 · ")


async def test_approved_words_count_as_reviewed_and_wait_for_new_papers(
    reviewed, sheet, persona, verdicts, run, tmp_path
):
    encounter = Encounter.open(reviewed)
    turns = encounter.transcript.turns
    for turn, decision in zip(turns, ("accepted", "accepted", "rejected"), strict=True):
        judging.set_review(turn, judging.own_review(turn).but(decision=decision))
    gold.keep(encounter, turns)
    verdicts.calls.clear()
    run("gold", persona.folder, sheet, "--out", check := tmp_path / "check.toml")
    async with running(lambda app: app.open_encounter(check)) as pilot:
        await until(pilot, "2 of 3 reviewed: 2 as approved")
        await on_answer(pilot, "bees")
    assert [call[0] for call in verdicts.calls] == ["I love my bees <i>."]
    page = run("export", check, "--to", "review").stdout
    assert "Not reviewed (1)" in page and "As approved before (2)" in page
    (letter := tmp_path / "letter.txt").write_text("2 May 1944\n\nDear Ann, the bishop never came.")
    assert run("add", persona.folder, letter).exit_code == 0
    run("gold", persona.folder, sheet)
    assert len(verdicts.calls) == 4
