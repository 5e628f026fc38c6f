"""Our share of a turn, moving the anchor, a long encounter, and ten times the corpus."""

import asyncio
import itertools
import json
import resource
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import AsyncGenerator
from pathlib import Path

from benchmarks.common import SHARED, report, scratch_home, seconds
from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.base.home import cache_dir
from companion_tui.base.settings import changing_settings
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.day import Day
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.encounter import Encounter
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import Profile
from companion_tui.persona.registry import create_persona, open_persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.events import Ended, Event, Words
from companion_tui.providers.model import Model
from companion_tui.providers.profile import Profile as ModelProfile
from companion_tui.providers.request import Request

QUESTION = "May the President of the United States make war without Congress?"
REPLY = 'I wrote that "no one man should hold the power of bringing this oppression upon us." ' + (
    "That was my view at Washington, and the war with Mexico has given me no cause to alter it. "
    * 15
)


class InstantModel(Model):
    """Takes no time, so that all the time measured is ours."""

    name = "openai:instant"
    profile = ModelProfile(32_000)

    async def _stream(self, request: Request) -> AsyncGenerator[Event, None]:
        yield Words(REPLY)
        yield Ended("complete")


def share_of_a_turn(home: Path) -> None:
    persona = open_persona("lincoln-papers")
    persona.texts.fetch()
    anchor = persona.anchor("1865")
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table t using fts5(body, tokenize='porter unicode61')")
    for path in sorted(SHARED.glob("corpora/lincoln/papers-vol*.txt")):
        paragraphs = path.read_text("utf-8").split("\n\n")
        database.executemany("insert into t values (?)", ([p] for p in paragraphs if p.strip()))
    match = " OR ".join(f'"{word}"' for word in dict.fromkeys(QUESTION.rstrip("?").split()))
    query = "select body from t where t match ? order by rank limit 10"
    baseline = seconds(lambda: database.execute(query, [match]).fetchall(), 20)

    encounter = Encounter.start(persona, anchor, home / "turns.toml")
    configuration = Configuration(persona, anchor, InstantModel())

    async def turn() -> None:
        async for _ in encounter.ask(configuration, QUESTION):
            pass

    for _ in range(5):  # warm, and with a history
        asyncio.run(turn())
    ratio = seconds(lambda: asyncio.run(turn()), 10) / baseline
    report(
        "Our share of a turn on all Lincoln's papers, against one FTS5 query",
        f"{ratio:.1f}x",
        "15x",
    )


def dated_persona(folder: Path, size: int) -> Persona:
    persona = create_persona(folder, Profile(name="A Writer"))
    dates = (HistoricalDate(str(Day(1900, 1, 1).plus(n * 18_000 // size))) for n in range(size))
    documents = [
        Document(id=str(n), title="A letter", date=date, source="s", start=0, end=0)
        for n, date in enumerate(dates)
    ]
    source = Source(id="s", name="s", sha256="", file="s")
    persona.save_catalog(Catalog(sources=[source], documents=documents))
    return persona


def moving_the_anchor(home: Path) -> None:
    def cost(size: int) -> float:
        persona = dated_persona(home / f"dated-{size}", size)
        days = itertools.product(range(1900, 1950), range(1, 13))
        anchors = [Anchor(Day(year, month, 1)) for year, month in days]
        return seconds(lambda: [admit(persona, anchor).admitted_count for anchor in anchors], 20)

    ratio = cost(10_000) / cost(100)
    report("Admission at a new anchor, 10,000 documents against 100", f"{ratio:.1f}x", "3x")


def measured(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of one command, in a process of its own."""
    command = [sys.executable, "-m", "benchmarks.turns", *map(str, arguments)]
    time, memory = json.loads(subprocess.check_output(command))
    return time, memory


def ten_times_the_corpus(home: Path) -> None:
    costs: dict[str, list[tuple[float, float]]] = {"Import": [], "Open": [], "Search": []}
    for copies in (1, 10):
        box, folder = home / f"box-{copies}", home / f"persona-{copies}"
        box.mkdir()
        for copy, path in itertools.product(range(copies), SHARED.glob("corpora/lincoln/papers-*")):
            # Each copy differs throughout, so that none is taken for a duplicate.
            text = path.read_bytes().replace(
                b" the ", b" the %s " % (b"very"[: copy % 5] * (1 + copy // 5))
            )
            (box / f"{copy}-{path.name}").write_bytes(text + b"\r\n" * copy)
        costs["Import"].append(measured("new", folder, "--name", "Abraham Lincoln", box))
        costs["Open"].append(measured("docs", folder, "--at", "1865"))
        costs["Search"].append(measured("search", folder, QUESTION, "--at", "1865", "--words"))
    for what, ((time, memory), (more_time, more_memory)) in costs.items():
        figure = f"{more_time / time:.1f}x the time, {more_memory / memory:.1f}x the memory"
        report(f"{what}, ten times Lincoln's papers against once", figure, "12x")


def long_transcript(persona: Persona, path: Path, turns: int) -> None:
    """Real turns of the archive voice, with citations and verdicts, repeated in one thread."""
    for question in ("What of the war?", "Tell me about your mother.", "Where do you live?"):
        measured("ask", persona.reference, question, "--at", "1962", "--save", path)
    encounter = Encounter.open(path)
    samples = list(encounter.transcript.turns)
    for number in range(len(samples) + 1, turns + 1):
        sample = samples[number % len(samples)]
        turn = sample.but(number=number, parent=number - 1, question=f"{sample.question} {number}")
        encounter.transcript.turns.append(turn)
    encounter.save()


def a_long_encounter(home: Path) -> None:
    persona, first, warm = open_persona("nora"), [], []
    for turns in (200, 2000):
        long_transcript(persona, path := home / f"long-{turns}.toml", turns)
        ask = ("ask", "nora", "What does a daughter owe her mother?", "--save", path)
        shutil.rmtree(cache_dir() / "turns", ignore_errors=True)
        first.append(measured(*ask)[0])
        warm.append(min(measured(*ask)[0] for _ in range(3)))
    report("`ask --save` at 2,000 turns, against 200", f"{warm[1] / warm[0]:.1f}x", "2x")
    report("The same, the first time that this computer reads them", f"{first[1] / first[0]:.1f}x")


def main() -> None:
    with scratch_home() as home:
        with changing_settings() as settings:
            settings.embedding_model = "none"
        share_of_a_turn(home)
        moving_the_anchor(home)
        a_long_encounter(home)
        ten_times_the_corpus(home)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:
        command = [sys.executable, "-m", "companion_tui", *sys.argv[1:]]
        subprocess.run(command, check=True, capture_output=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(json.dumps([used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]))
