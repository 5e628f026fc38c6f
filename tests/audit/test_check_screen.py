import json

from textual import events

from companion_tui.audit.rules import load_rules
from companion_tui.tui.check.screen import CheckScreen, open_place
from companion_tui.tui.widgets.source_view import SourceView
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.tui import running, screen_text, type_in, until, words_in


async def test_a_paste_asks_for_a_date_and_is_checked_again_when_it_moves():
    async with running(lambda app: open_place(app, None, None)) as pilot:
        pilot.app.post_message(events.Paste("We sail [i] Monday\r\nby jet engine [/"))
        await until(pilot, "When is this")
        await type_in(pilot, "1848")
        await pilot.press("enter")
        await until(pilot, "1 anachronism")
        assert "We sail [i] Monday" in screen_text(pilot.app)
        await pilot.press("ctrl+t")
        await until(pilot, "When is this")
        await type_in(pilot, "1990")
        await pilot.press("enter")
        await until(pilot, "No flags")


async def test_a_flag_opens_its_document_and_its_verdict_becomes_a_rule(make_persona):
    writer = make_persona(letter("1950", "Dear Jean, call it a debt with no rent book."))
    async with running(lambda app: open_place(app, writer, writer.anchor("1941"))) as pilot:
        await type_in(pilot, "Grief is a debt with no rent book.")
        await pilot.press("ctrl+s")
        await until(pilot, "1 anachronism")
        await pilot.press("n")
        await until(pilot, lambda: "Dear Jean" in words_in(pilot.app.screen.query_one(SourceView)))
        await pilot.press("x", "k")
        await until(pilot, lambda: load_rules(writer).rules)
        await pilot.press("escape")
        await until(pilot, "Leave your verdicts")
        await pilot.press("escape", "c")
        assert "dismissed" in pilot.app.clipboard
        await pilot.press("escape")
        await until(pilot, lambda: not isinstance(pilot.app.screen, CheckScreen))


async def test_a_second_reader_adds_its_own_suggestions(make_persona):
    writer = make_persona(letter("1940", "The hens lay well."))
    proposal = {"sentence": 1, "verdict": "unsure", "period": "idea", "reason": "Too soon."}
    model = ScriptedModel(json.dumps({"findings": [proposal]}))
    start = lambda app: open_place(app, writer, writer.anchor("1941"))  # noqa: E731
    async with running(start, model=model) as pilot:
        await type_in(pilot, "Smoke warms the earth.")
        await pilot.press("ctrl+s")
        await until(pilot, "No flags")
        await pilot.press("2")
        await until(pilot, "Too soon.")
