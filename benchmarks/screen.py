"""Drawing costs no more when there is more: turns, documents, or text in one document."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from textual import events
from textual.app import App

from benchmarks.common import SHARED, report, scratch_home
from companion_tui.archive.catalog import Document
from companion_tui.dates.day import Day
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.registry import open_persona
from tests.support.personas import build_persona, letter
from tests.support.tui import running, screen_text, until


async def least_seconds(work: Callable[[], Awaitable[None]], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        before = time.process_time()
        await work()
        times.append(time.process_time() - before)
    return min(times)


async def drawn(app: App) -> None:
    """Wait until the screen has been laid out and painted."""
    painted = asyncio.Event()
    app.screen.call_after_refresh(painted.set)
    await painted.wait()


async def streaming(turns: int) -> float:
    persona = open_persona("nora")
    encounter = Encounter.start(persona, persona.anchor())
    reply = persona.text(persona.catalog.documents[0])[:500]
    asked = {"speaker": persona.name, "anchor": encounter.transcript.persona.anchor}
    encounter.transcript.turns = [
        Turn(number=n, parent=n - 1, question=f"Question {n}?", reply=reply, **asked)
        for n in range(1, turns)
    ]
    encounter.head = turns - 1
    async with running(lambda app: app.open_encounter(encounter), size=(120, 40)) as pilot:
        await until(pilot, f"Question {turns - 1}?")
        conversation = pilot.app.screen.panes.conversation

        async def stream() -> None:
            conversation.begin(Turn(parent=turns - 1, question="And then?", **asked))
            for word in reply.split():
                conversation.add_words(word + " ")
                conversation.draw_words()
                await drawn(pilot.app)

        return await least_seconds(stream)


async def typing_while_streaming() -> list[float]:
    """Twenty keys at rest, and twenty that each come with a 4,000-word reply's next words."""
    persona = open_persona("nora")
    encounter = Encounter.start(persona, persona.anchor())
    reply = persona.text(persona.catalog.documents[0])[:500]
    asked = {"speaker": persona.name, "anchor": encounter.transcript.persona.anchor}
    encounter.transcript.turns = [
        Turn(number=n, parent=n - 1, question="Well?", reply=reply, **asked) for n in range(1, 201)
    ]
    encounter.head = 200
    async with running(lambda app: app.open_encounter(encounter), size=(100, 30)) as pilot:
        await until(pilot, "admitted")
        await pilot.pause(2)
        app, panes = pilot.app, pilot.app.screen.panes

        async def type_keys() -> None:
            for _ in range(20):
                panes.conversation.add_words("and on, and on. ")  # nothing, at rest
                panes.conversation.draw_words()
                typed = len(panes.box.text)
                app.post_message(events.Key("x", "x"))
                while len(panes.box.text) == typed:
                    await asyncio.sleep(0.001)
                await drawn(app)
            panes.box.clear()

        at_rest = await least_seconds(type_keys, 3)
        panes.conversation.begin(Turn(parent=200, question="And then?", **asked))
        await pilot.pause()
        panes.conversation.add_words(("We walked up to the top farm and back. " * 11 + "\n\n") * 40)
        return [at_rest, await least_seconds(type_keys, 3)]


async def opening(home: Path) -> list[float]:
    volumes = sorted((SHARED / "corpora" / "lincoln").glob("papers-vol*.txt"))
    text = "".join(volume.read_text("utf-8") for volume in volumes)
    sizes = (20_000, 2_000_000)
    assert len(text) >= max(sizes)
    persona = build_persona(home / "long", [letter("1860", text[:size]) for size in sizes])
    async with running(lambda app: app.open_persona(persona), size=(120, 40)) as pilot:
        await until(pilot, "admitted")
        view, times = pilot.app.screen.panes.sources.view, []
        for document in persona.catalog.documents:

            async def open_it(document: Document = document) -> None:
                for tenth in range(10):
                    at = document.end * tenth // 10
                    view.show(persona, document, (at, at + 200))
                    await drawn(pilot.app)

            times.append(await least_seconds(open_it))
        return times


async def moving(home: Path, documents: int) -> tuple[float, float]:
    """Along the timeline by key, and by typing a year into the anchor's dialog."""
    persona = build_persona(home / str(documents), [letter("1850", "A line of a letter. " * 100)])
    first, one = Day(1830, 1, 1).ordinal, persona.catalog.documents[0]
    days = (Day.from_ordinal(first + 14_600 * n // documents) for n in range(documents))
    dated = [one.but(id=f"d{n}", date=HistoricalDate(str(day))) for n, day in enumerate(days)]
    persona.save_catalog(persona.catalog.but(documents=dated))
    anchor = persona.anchor("1850")
    async with running(lambda app: app.open_persona(persona, anchor), size=(120, 40)) as pilot:
        await until(pilot, "admitted")
        app = pilot.app

        async def shown(words: str) -> None:
            await drawn(app)
            while words not in screen_text(app):
                await drawn(app)

        async def by_key() -> None:
            for key, year in [("pageup", 1849), ("pagedown", 1850)] * 10:
                app.post_message(events.Key(key, None))
                await shown(f"── 31 December {year}")

        async def by_typing() -> None:
            for year in range(1840, 1860):
                app.focused.value = str(year)
                await shown(f"31 December {year}")

        app.screen.timeline.focus()
        along = await least_seconds(by_key)
        await pilot.press("ctrl+t")
        await until(pilot, "What day is it")
        return along, await least_seconds(by_typing)


def main() -> None:
    with scratch_home() as home:
        few, many = (asyncio.run(moving(home, documents)) for documents in (100, 10_000))
        for how, small, large in zip(("on the timeline", "in its dialog"), few, many, strict=True):
            figure = f"{large / small:.2f}x ({large / 20 * 1000:.0f} ms a move)"
            report(f"Moving the anchor {how} with 10,000 documents, against 100", figure, "3x")
        early, late = (asyncio.run(streaming(turns)) for turns in (10, 1000))
        what = "Drawing streamed words at turn 1,000, against turn 10"
        report(what, f"{late / early:.2f}x", "1.5x")
        at_rest, in_stream = asyncio.run(typing_while_streaming())
        what = "A key and a 4,000-word reply's next words at turn 200, against a key at rest"
        report(what, f"{in_stream / at_rest:.2f}x the CPU time", "3x")
        short, long = asyncio.run(opening(home))
        what = "Opening a 2 MB document in the source panel, against 20 kB"
        report(what, f"{long / short:.2f}x", "3x")


if __name__ == "__main__":
    main()
