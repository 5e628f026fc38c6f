"""How often a question's passage is among the first ten results, over a whole book.

Each book goes in by `companion new`, and is searched by `companion search`.
The questions are the `behavioral_prediction` tier of Beyond Recall's batteries. A result has the
passage if it holds at least half of the passage's five-word runs that occur in the book.
"""

import json
import sys
from itertools import product
from pathlib import Path

from click.testing import CliRunner

from benchmarks.common import SHARED, report, scratch_home
from companion_tui.cli.root import companion
from companion_tui.search.vocabulary import words_of

TUNED_ON = {"seacole": "Mary Seacole", "sunity_devee": "Sunity Devee"}
HELD_OUT = {"hamerton": "Philip Gilbert Hamerton"}


def _runs(text: str) -> set[tuple[str, ...]]:
    words = words_of(text)
    return {tuple(words[i : i + 5]) for i in range(len(words) - 4)}


def _run(*arguments: object) -> str:
    result = CliRunner().invoke(companion, list(map(str, arguments)), catch_exceptions=False)
    if result.exit_code:
        sys.exit(result.stderr)
    return result.stdout


def _hits(home: Path, book: str, name: str, method: str) -> list[bool]:
    folder, persona = SHARED / "beyond-recall" / book, home / book
    halves = [folder / "training.txt", folder / "heldout.txt"]
    if not persona.exists():
        _run("new", persona, "--name", name, *halves)
    in_book = _runs(" ".join(half.read_text("utf-8") for half in halves))
    hits = []
    for question in json.loads(next(folder.glob("battery*.json")).read_bytes())["questions"]:
        if question["tier"] == "behavioral_prediction":
            wanted = _runs(question["held_out_passage"]) & in_book
            found = _run("search", persona, question["text"], "--limit", 10, "--json", method)
            texts = [result["text"] for result in json.loads(found)]
            assert all(len(text.split()) <= 200 for text in texts)
            hits.append(any(2 * len(wanted & _runs(text)) >= max(1, len(wanted)) for text in texts))
    return hits


def main() -> None:
    methods = {"--words": "words alone"}
    if "--words" not in sys.argv:
        methods["--meaning"] = "words and meaning"
    with scratch_home() as home:
        for method, books in product(methods, (TUNED_ON, HELD_OUT)):
            hits = [hit for book, name in books.items() for hit in _hits(home, book, name, method)]
            report(
                f"Passage in the first ten, by {methods[method]}: {' and '.join(books.values())}",
                f"{sum(hits) / len(hits):.2f} ({sum(hits)} of {len(hits)})",
                "0.50" if method == "--meaning" and books is TUNED_ON else "",
            )


if __name__ == "__main__":
    main()
