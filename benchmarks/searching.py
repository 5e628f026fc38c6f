"""Search by words at size: all of Lincoln's papers, and ten times as much."""

from pathlib import Path

from benchmarks.common import SHARED, report, scratch_home, seconds
from companion_tui.encounter.composing import compose_turn
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.archive_voice import ArchiveVoice
from companion_tui.search.find import find_passages
from companion_tui.search.words import WordTable
from tests.support.personas import build_persona, letter

QUESTION = "May a President make war on another nation without Congress?"
_PARAGRAPHS_A_DOCUMENT = 8


def _persona(folder: Path, paragraphs: list[str]) -> Persona:
    starts = range(0, len(paragraphs), _PARAGRAPHS_A_DOCUMENT)
    texts = ("\n\n".join(paragraphs[at : at + _PARAGRAPHS_A_DOCUMENT]) for at in starts)
    letters = [letter(str(1800 + number % 100), text) for number, text in enumerate(texts)]
    persona = build_persona(folder, letters)
    for document in persona.catalog.documents:
        persona.text(document)
    return persona


def _measure(persona: Persona) -> dict[str, float]:
    late, earlier = (admit(persona, persona.anchor(year)) for year in ("1899", "1898"))
    voice = Configuration(persona, late.anchor, ArchiveVoice())
    return {
        "indexing": seconds(lambda: find_passages(late, QUESTION), repeats=1),
        "a search": seconds(lambda: find_passages(late, QUESTION)),
        "moving the anchor and searching": seconds(
            lambda: [find_passages(admission, QUESTION) for admission in (earlier, late)]
        )
        / 2,
        "composing an archive answer": seconds(lambda: compose_turn(voice, QUESTION, 32_000)),
    }


def main() -> None:
    with scratch_home() as home:
        volumes = sorted((SHARED / "corpora" / "lincoln").glob("papers-vol*.txt"))
        paragraphs = [p for path in volumes for p in path.read_text("utf-8").split("\n\n") if p]
        table = WordTable(enumerate(paragraphs))
        baseline = seconds(lambda: table.scores(QUESTION.rstrip("?").split()))
        once, tenfold = (_measure(_persona(home / str(n), paragraphs * n)) for n in (1, 10))
    words = sum(len(paragraph.split()) for paragraph in paragraphs)
    for what in ("a search", "composing an archive answer"):
        figure = f"{once[what] / baseline:.1f}x ({once[what] * 1000:.0f} ms)"
        report(f"{what.capitalize()} in {words:,} words, against one FTS5 query", figure)
    for what, time in tenfold.items():
        report(f"Ten times the corpus: {what}", f"{time / once[what]:.1f}x ({time:.2f} s)", "12x")


if __name__ == "__main__":
    main()
