"""The desk, by its keys."""

from textual import events

from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.review import gold, judging
from companion_tui.tui.review import start
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.workers import beside
from tests.support.tui import running, screen_text, type_in, until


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
        await until(pilot, "weighing: 3 to go")
        await on_answer(pilot, "roof")
        await pilot.press("a")
        await until(pilot, lambda: outcomes(out) == ["accepted", "", ""])
        verdicts.gate.set()
        await until(pilot, lambda: "weighing:" not in screen_text(pilot.app))
        await on_answer(pilot, "bishop")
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
