"""How often a question's passage is among the first ten results, over a whole book.

The questions are the `behavioral_prediction` tier of Beyond Recall's batteries. A result has the
passage if it holds at least half of the passage's five-word runs that occur in the book.
"""

import json
import sys
from pathlib import Path

from benchmarks.common import SHARED, report, scratch_home
from companion_tui.archive.search.vocabulary import words_of
from companion_tui.base.errors import CompanionError
from companion_tui.persona.finding import knowable, prepare_meaning, search
from tests.support.personas import build_persona, letter

TUNED_ON = {"seacole": "Mary Seacole", "sunity_devee": "Sunity Devee"}
HELD_OUT = {"hamerton": "Philip Gilbert Hamerton"}


def _runs(text: str) -> set[tuple[str, ...]]:
    words = words_of(text)
    return {tuple(words[i : i + 5]) for i in range(len(words) - 4)}


def _hits(home: Path, book: str, name: str, by_meaning: bool) -> list[bool]:
    folder = SHARED / "beyond-recall" / book
    text = " ".join((folder / f"{half}.txt").read_text("utf-8") for half in ("training", "heldout"))
    persona = build_persona(home / f"{book}-{by_meaning}", [letter("1900", text)], name)
    documents, in_book = knowable(persona), _runs(text)
    if by_meaning:
        prepare_meaning(persona, documents)
    hits = []
    for question in json.loads(next(folder.glob("battery*.json")).read_bytes())["questions"]:
        if question["tier"] == "behavioral_prediction":
            wanted = _runs(question["held_out_passage"]) & in_book
            found = search(persona, documents, question["text"], 10, by_meaning=by_meaning).passages
            assert all(len(passage.text.split()) <= 200 for passage in found)
            hits.append(any(2 * len(wanted & _runs(p.text)) >= max(1, len(wanted)) for p in found))
    return hits


def main() -> None:
    with scratch_home() as home:
        for by_meaning in (False,) if "--words" in sys.argv else (False, True):
            method = "words and meaning" if by_meaning else "words alone"
            for books in (TUNED_ON, HELD_OUT):
                try:
                    hits = [
                        h for b, name in books.items() for h in _hits(home, b, name, by_meaning)
                    ]
                except CompanionError as error:
                    print(f"Skipped search by {method}: {error}")
                    break
                report(
                    f"Passage in the first ten, by {method}: {' and '.join(books.values())}",
                    f"{sum(hits) / len(hits):.2f} ({sum(hits)} of {len(hits)})",
                    "0.50" if by_meaning and books is TUNED_ON else "",
                )


if __name__ == "__main__":
    main()
