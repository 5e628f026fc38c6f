"""The lexicon against dated evidence: `python -m benchmarks.lexicon`.

It lists each entry that the evidence seems to overrule, for a person to judge. Some are
look-alikes, and Wikidata dates a thing where the lexicon dates its name (the Bronze Age, 1836).
"""

import csv
from collections import Counter
from collections.abc import Iterator

from benchmarks.audit import book, ready
from benchmarks.common import SHARED, report, scratch_home
from companion_tui.audit.terms import CURRENT, LexiconEntry, lexicon, read_entries
from companion_tui.audit.words import TokenizedText

TABLES = SHARED / "dating/data"
# Each with a year by which all of it, an editor's notes included, had been written.
BOOKS = {
    "hamilton/federalist-papers.txt": 1788,
    "hamilton/works-vol1-correspondence.txt": 1851,
    "contemporaries/douglass-my-bondage-and-my-freedom.txt": 1855,
    "contemporaries/american-eloquence-vol2.txt": 1897,
    "contemporaries/american-eloquence-vol3.txt": 1897,
    "contemporaries/american-eloquence-vol4.txt": 1897,
    "contemporaries/masterpieces-of-negro-eloquence.txt": 1914,
    "letters/stewart-woman-homesteader.txt": 1914,
    "letters/rosher-naval-air-service.txt": 1916,
    "lincoln/biography-charnwood-1916.txt": 1917,
}
Evidence = Iterator[tuple[LexiconEntry, int]]  # an entry, and a year by which its term was in use


def year(entry: LexiconEntry) -> int:
    return entry.date.earliest.year


def rows(name: str) -> Iterator[dict[str, str]]:
    with (TABLES / name).open(encoding="utf-8") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def in_texts() -> Evidence:
    papers = ready("lincoln-papers")
    texts = [(book(name), by) for name, by in BOOKS.items()]
    texts += [(papers.text(d), d.date.latest.year) for d in papers.chronology.dated if d.date]
    for text, by in texts:
        yield from (
            (hit.entry, by) for hit in lexicon().find(TokenizedText(text)) if not hit.derived
        )


def in_table(entries: list[LexiconEntry], years: list[tuple[str, str]]) -> Evidence:
    earliest: dict[str, int] = {}
    for term, when in years:
        if when.lstrip("-").isdigit():
            earliest[term] = min(int(when), earliest.get(term, 9999))
    return ((e, earliest[e.term]) for e in entries if e.term in earliest and not e.cues)


def compare(source: str, evidence: Evidence) -> None:
    earliest: dict[LexiconEntry, int] = {}
    for entry, by in evidence:
        if entry.kind != CURRENT:
            earliest[entry] = min(by, earliest.get(entry, by))
    overruled = [f"{e.term} ({year(e)}, seen {by})" for e, by in earliest.items() if by < year(e)]
    report(source, f"{len(overruled)} of {len(earliest):,} entries seen earlier than their date")
    if overruled:
        print("   ", "; ".join(overruled))


def main() -> None:
    entries = list(read_entries())
    kinds = ", ".join(f"{n:,} {kind}" for kind, n in Counter(e.kind for e in entries).most_common())
    report("Terms in the lexicon", f"{len({e.term for e in entries}):,} ({kinds})", "5,000")
    common = (TABLES / "books-common-1800s.txt").read_text(encoding="utf-8").split()
    compare("Common in books of 1800 to 1809", in_table(entries, [(w, "1809") for w in common]))
    novels = [(row["word"], row["first_year"]) for row in rows("novels-first-year-1801-1923.tsv")]
    compare("Novels, 1801 to 1923", in_table(entries, novels))
    for name in ("wikidata-dated.tsv", "wikidata-popular.tsv"):
        things = [entry for entry in entries if entry.kind not in ("person", "office")]
        compare(name, in_table(things, [(row["label"], row["year"]) for row in rows(name)]))
    births = [(row["name"], row["birth_year"]) for row in rows("pantheon-people.tsv")]
    people = list(in_table([entry for entry in entries if entry.kind == "person"], births))
    odd = [
        f"{e.term} ({year(e)}, born {born})" for e, born in people if not 0 <= year(e) - born < 70
    ]
    report("Births", f"{len(odd)} of {len(people):,} people dated before birth or after 70")
    print("   ", "; ".join(odd))
    with scratch_home():
        compare("Period texts", in_texts())


if __name__ == "__main__":
    main()
