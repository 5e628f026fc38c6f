"""The screen says when a request went without earlier turns."""

from companion_tui.tui.encounter.turn_view import Caption
from tests.support.desk import ask, at_desk, cell_of
from tests.support.tui import screen_text, until
from tests.tui.test_app import LETTERS


async def test_the_caption_counts_them_and_leads_to_the_context(make_persona):
    async with at_desk(make_persona(*LETTERS), size=(160, 48)) as pilot:
        turn = await ask(pilot, "The roof?")
        assert "not sent" not in screen_text(pilot.app)
        panes = pilot.app.screen.panes
        turn.turns_left_out = 2
        panes.conversation.redraw(turn)
        await until(pilot, "2 earlier turns not sent")
        caption = panes.query(Caption).last()
        await pilot.click(caption, cell_of(caption, "earlier turns"))
        await until(pilot, lambda: panes.sources.tab == "Context")
