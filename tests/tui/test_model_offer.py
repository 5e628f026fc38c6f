"""The app's offer to download the evidence models."""

from companion_tui.search.models.evidence import evidence_ready
from companion_tui.tui.models.offer import offer_line
from tests.support.small_download import small_download
from tests.support.tui import running, screen_text, type_in, until


async def open_the_offer(pilot):
    await pilot.press("ctrl+p")
    await type_in(pilot, "download evidence")
    await until(pilot, lambda: screen_text(pilot.app).count("Download the") == 1)
    await pilot.press("enter")
    await until(pilot, "Download the evidence models?")


def test_the_line_gives_the_size():
    assert offer_line("F6") == "Press F6 to download the evidence models (493 MB)."


async def test_it_can_be_declined_stopped_and_resumed(monkeypatch):
    with small_download(monkeypatch) as hub:
        hub.flowing.clear()
        async with running() as pilot:
            await open_the_offer(pilot)
            assert "3 MB" in screen_text(pilot.app)
            await pilot.press("escape")
            assert hub.asked == []

            await open_the_offer(pilot)
            await pilot.press("enter")
            await until(pilot, "1 of 3 MB")
            await pilot.press("escape")
            hub.flowing.set()
            await until(pilot, "Stopped.")
            assert not evidence_ready((hub.model,))

            await open_the_offer(pilot)
            assert "MB more" in screen_text(pilot.app)
            await pilot.press("enter")
            await until(pilot, "now has the evidence models")
        assert evidence_ready((hub.model,))
        assert hub.asked[-1][1] > 1_000_000


async def test_a_failure_says_why():
    async with running() as pilot:
        await open_the_offer(pilot)
        await pilot.press("enter")
        await until(pilot, "COMPANION_OFFLINE")
