"""The catalog screen with 10,000 documents, against the same screen with 100."""

import asyncio
import time
from collections.abc import Awaitable
from pathlib import Path

from benchmarks.common import SHARED, report, scratch_home, seconds
from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.base.files import write_atomic
from companion_tui.base.text import digest
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.metadata import revise_all
from companion_tui.persona.editing.queue import scan_texts
from companion_tui.persona.profile import Profile
from companion_tui.persona.registry import create_persona, open_persona
from companion_tui.tui.catalog.screen import open_place
from tests.support.tui import running, until

LENGTH = 300  # characters in a document


def build(folder: Path, size: int) -> str:
    volumes = sorted((SHARED / "corpora/lincoln").glob("papers-vol*.txt"))
    text = "".join(path.read_text("utf-8") for path in volumes)[: size * LENGTH]
    write_atomic(folder / "documents/papers.txt", text)
    source = Source(
        id="papers", name="papers.txt", file="documents/papers.txt", sha256=digest(text)
    )
    documents = [
        Document(
            id=f"letter-{number}",
            title=" ".join(text[number * LENGTH : number * LENGTH + 40].split()),
            date=HistoricalDate(f"{1832 + number % 33}-{1 + number % 12:02}-{1 + number % 28:02}"),
            source="papers",
            start=number * LENGTH,
            end=(number + 1) * LENGTH,
        )
        for number in range(size)
    ]
    persona = create_persona(folder, Profile(name="Abraham Lincoln"))
    persona.save_catalog(Catalog(sources=[source], documents=documents))
    assert open_persona(persona.reference).catalog  # which leaves the parse cache warm
    return persona.reference


async def timed(work: Awaitable[object]) -> float:
    """On the screen's own thread, which is what a person waits for."""
    start = time.thread_time()
    await work
    return time.thread_time() - start


async def use(reference: str) -> dict[str, float]:
    persona, times = open_persona(reference), {}
    async with running(size=(160, 48)) as pilot:
        open_place(pilot.app, persona, None)
        times["Opening"] = await timed(until(pilot, "Documents"))
        await pilot.app.workers.wait_for_complete()
        times["A page down"] = await timed(pilot.press(*["pagedown", "pageup"] * 5)) / 10
        await pilot.press("slash")
        times["A letter typed in the filter"] = await timed(pilot.press(*"senate")) / 6
    return times


def main() -> None:
    with scratch_home() as home:
        few, many = build(home / "few", 100), build(home / "many", 10_000)
        asyncio.run(use(few))  # imports
        small, large = asyncio.run(use(few)), asyncio.run(use(many))
        for what, taken in large.items():
            report(
                f"{what}, 10,000 rows against 100", f"{taken / small[what]:.1f}x ({taken:.2f} s)"
            )
        editor = Editor(open_persona(many))

        def pin() -> None:
            first = editor.catalog.documents[0]
            editor.apply("Pin", revise_all(editor.catalog, [first], pinned=not first.pinned))

        report("The first save of 10,000, off the screen's thread", f"{seconds(pin, 1):.2f} s")
        report("Each later save", f"{seconds(pin, 3):.2f} s")
        report("Looking for duplicates", f"{seconds(lambda: scan_texts(editor), 1):.2f} s")


if __name__ == "__main__":
    main()
