"""Importing against FTS5, against itself at ten times the size, and against pypdf."""

import sqlite3
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path

from benchmarks.common import SHARED, peak_megabytes, report, scratch_home, seconds
from companion_tui.archive.catalog import Catalog
from companion_tui.base.stored import StoredFile
from companion_tui.persona.importing.importer import import_new, text_of_file
from companion_tui.persona.profile import Profile
from companion_tui.persona.registry import open_persona
from tests.support.files import pdf

VOLUMES = sorted((SHARED / "corpora/lincoln").glob("papers-vol*.txt"))


def index(paragraphs: list[str]) -> None:
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table passages using fts5(text, tokenize='porter unicode61')")
    database.executemany("insert into passages values (?)", zip(paragraphs))
    database.commit()


def extract_with_pypdf(path: Path) -> list[str]:
    import pypdf

    return [page.extract_text() for page in pypdf.PdfReader(path).pages]


def first_import(folder: Path, paths: list[Path]) -> tuple[float, float]:
    taken = seconds(lambda: import_new(folder, Profile(name="Abraham Lincoln"), paths), 1)
    return taken, peak_megabytes()


def afresh(folder: Path, paths: list[Path]) -> tuple[float, float]:
    """The CPU time and the peak memory, in a new process, so that no cache is warm."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(first_import, folder, paths).result()


def main() -> None:
    with scratch_home() as home:
        folders = (home / f"persona-{number}" for number in count())

        def importing(paths: list[Path], repeats: int) -> float:
            profile = Profile(name="Abraham Lincoln")
            return seconds(lambda: import_new(next(folders), profile, paths), repeats)

        texts = [path.read_text("utf-8") for path in VOLUMES]
        paragraphs = "\n\n".join(texts).split("\n\n")
        rounds = [
            (seconds(lambda: index(paragraphs), 1), *afresh(next(folders), VOLUMES))
            for _ in range(5)
        ]
        baseline, taken, megabytes = map(min, zip(*rounds, strict=True))
        report("Seven volumes, against FTS5", f"{taken / baseline:.0f}x ({taken:.1f} s)", "30x")
        report("Peak memory", f"{megabytes:.0f} MB", "300 MB")

        first = home / "persona-0"
        parsed = seconds(StoredFile(Catalog, first / "catalog.toml").load, 2)
        warm = seconds(lambda: open_persona(str(first)).catalog)
        size = len(open_persona(str(first)).catalog.documents)
        report(f"Opening {size:,} documents, warm", f"{parsed / warm:.0f}x faster ({warm:.3f} s)")

        lines = texts[6].split("\n")[60:-400]
        for name, copies in (("once.txt", 1), ("tenfold.txt", 10)):
            (home / name).write_text("\n".join(lines * copies), "utf-8")
        growth = importing([home / "tenfold.txt"], 2) / importing([home / "once.txt"], 2)
        report("Ten times the text", f"{growth:.1f}x", "12x")

        for kind, text in (("speeches", texts[2]), ("short letters", texts[6])):
            lines = text.split("\n")[60:]
            path = home / f"{kind}.pdf"
            path.write_bytes(pdf(["\n".join(lines[at : at + 48]) for at in range(0, 3840, 48)]))
            alone = seconds(partial(extract_with_pypdf, path), 2)
            whole, reading = importing([path], 3), seconds(partial(text_of_file, path), 3)
            figure = f"{alone / whole:.1f}x faster ({alone / reading:.1f}x before splitting)"
            report(f"A PDF of 80 pages of {kind}, against pypdf", figure, "5x")


if __name__ == "__main__":
    main()
