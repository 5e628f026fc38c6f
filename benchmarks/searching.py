"""Search at size, and the time that an answer takes beside the reranker's own."""

import os
import resource
import subprocess
import sys
from pathlib import Path

from benchmarks.common import SHARED, report, scratch_home, seconds
from benchmarks.evidence import plain_pass, use_downloaded_models
from companion_tui import Conversation
from companion_tui.persona.registry import open_persona
from companion_tui.search.models.pinned import RERANKER
from companion_tui.search.reading import read_for_meaning
from tests.support.personas import build_persona, letter

QUESTIONS = (
    "May a President make war on another nation without Congress?",
    "Were you ever afraid of losing?",
    "What happened in the summer of 1858?",
    "Who is Douglas?",
)
_WORDS_A_DOCUMENT = 120


def _papers(folder: Path, size: int) -> Path:
    volumes = sorted((SHARED / "corpora" / "lincoln").glob("papers-vol*.txt"))
    words = [word for path in volumes for word in path.read_text("utf-8").split()]
    # The same 500 texts are used over, so that only those have to be embedded.
    starts = (n % 500 * (len(words) // 500) for n in range(size))
    texts = (" ".join(words[start : start + _WORDS_A_DOCUMENT]) for start in starts)
    letters = [letter(f"{1800 + n % 60}-{n % 12 + 1:02}", text) for n, text in enumerate(texts)]
    return build_persona(folder, letters).folder


def _warm_ask(folder: Path) -> float:
    """The least CPU time of a whole `companion ask`, after a first one has filled the cache."""
    times = []
    for _ in range(4):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "companion_tui", "ask", str(folder), QUESTIONS[0]]
        subprocess.run(command, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times[1:])


def _at_size(home: Path, how: str) -> None:
    small, large = (_warm_ask(home / str(size)) for size in (500, 5_000))
    figure = f"{large / small:.1f}x ({large:.2f} s)"
    report(f"A warm `ask` on 5,000 documents against 500, {how}", figure, "2x")


def _slowest_answer() -> float:
    lincoln = open_persona("lincoln")
    lincoln.texts.fetch()
    read_for_meaning(lincoln)

    def answer(question: str) -> float:
        with Conversation("lincoln", "1865-04-12") as talk:
            return seconds(lambda: talk.ask(question), repeats=3)

    return max(map(answer, QUESTIONS))


def main() -> None:
    use_downloaded_models()
    with scratch_home() as home:
        for size in (500, 5_000):
            _papers(home / str(size), size)
        answer, one_pass = _slowest_answer(), plain_pass(RERANKER)
        figure = f"{answer / one_pass:.0f} ({answer:.2f} s)"
        report("The slowest of four warm answers, in plain reranker passes", figure, "60")
        _at_size(home, "with the models")
        os.environ["COMPANION_MODELS"] = str(home / "none")
        _at_size(home, "by words alone")


if __name__ == "__main__":
    main()
