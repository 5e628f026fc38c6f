"""How well, and how fast, collections are split and dated: `python -m benchmarks.splitting`."""

import csv
import re
import sqlite3
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.common import SHARED, report, seconds
from benchmarks.imitations import EDITORS_MARK, Imitation, imitations
from companion_tui.archive.splitting.proposal import Hints, Proposal
from companion_tui.archive.splitting.splitter import propose
from companion_tui.archive.texts import decode_source
from companion_tui.dates.historical import HistoricalDate

# Only the name is given, as `companion new --name` gives it: no life dates and no aliases.
NAMES = {
    "lincoln": "Abraham Lincoln",
    "stewart": "Elinore Pruitt Stewart",
    "rosher": "Harold Rosher",
    "hamilton": "Alexander Hamilton",
}


@dataclass
class Score:
    documents: int = 0
    found: int = 0
    splits: int = 0
    real: int = 0
    right: int = 0
    too_early: int = 0
    faults: list[str] = field(default_factory=list)

    def add(self, holder: Proposal, wanted: str, *, is_found: bool) -> bool:
        """Count one document, whose text lies in `holder`. Returns whether its date is right."""
        is_right = is_found and str(holder.date or "") == wanted
        self.documents += 1
        self.found += is_found
        self.right += is_right
        if holder.date and wanted and holder.date.latest < HistoricalDate(wanted).latest:
            self.too_early += 1
        return is_right

    def report(self, label: str, *, has_targets: bool) -> None:
        for what, part, whole, target in (
            ("Documents found", self.found, self.documents, "95%"),
            ("Splits that are real", self.real, self.splits, "95%"),
            ("Dates right", self.right, self.documents, "95%"),
            ("Dated too early", self.too_early, self.documents, "under 1%"),
        ):
            if whole:
                figure = f"{part / whole:.1%} ({part} of {whole})"
                report(what + label, figure, target * has_targets)
        print(*self.faults, sep="\n", file=sys.stderr)


def read_text(path: Path) -> str:
    content = path.read_bytes()
    try:
        return decode_source(content, "utf-8")
    except UnicodeDecodeError:
        return decode_source(content, "latin-1")


def without_spacing(text: str) -> tuple[str, list[int]]:
    """The text as a word processor or web page gives it, and each line's number in the original."""
    lines, numbers = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() or (lines and lines[-1]):
            lines.append(line.strip())
            numbers.append(number)
    return "\n".join(lines), numbers


def by_line(text: str, name: str, keep_spacing: bool) -> dict[int, Proposal]:
    numbers = list(range(1, text.count("\n") + 2))
    if not keep_spacing:
        text, numbers = without_spacing(text)
    proposals, line, position = {}, 0, 0
    for proposal in propose(text, Hints(name)):
        line += text.count("\n", position, proposal.start)
        position = proposal.start
        proposals[numbers[line]] = proposal
    return proposals


def score(corpora: Path, keep_spacing: bool = True) -> Score:
    """A document is found when a split falls on its very line. Its date is right when it is the
    gold date exactly, or for a letter with later instalments, from that date to the last of them.
    """
    lines = (corpora / "dates-gold.tsv").read_text().splitlines()
    stretches = [line.split("\t")[1:] for line in lines if line.startswith("# stretch\t")]
    table = (line for line in lines if not line.startswith("#"))
    gold = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    total = Score()
    for file, first, last in stretches:
        name = next(name for key, name in NAMES.items() if key in file)
        ours = by_line(read_text(corpora / file), name, keep_spacing)
        rows = [r for r in gold if r["file"] == file and int(first) <= int(r["line"]) <= int(last)]
        starts = {int(row["line"]) for row in rows}
        for line, proposal in ours.items():
            if int(first) <= line <= int(last) and proposal.role != "editorial":
                total.splits += 1
                total.real += line in starts
                if line not in starts:
                    total.faults.append(f"{file}:{line} is no document")
        _score_dates(total, rows, ours)
    return total


def _score_dates(total: Score, rows: list[dict[str, str]], ours: dict[int, Proposal]) -> None:
    for index, row in enumerate(rows):
        if row["kind"] != "document":
            continue
        dates = [row["date"]]
        for later in rows[index + 1 :]:
            if later["kind"] == "document":
                break
            dates.append(later["date"])
        wanted = dates[0] if len(dates) == 1 else f"{dates[0]}/{dates[-1]}"
        line = int(row["line"])
        holder = ours[max(start for start in ours if start <= line)]  # its text lies in this one
        is_found = line in ours and holder.role != "editorial"
        if not total.add(holder, wanted, is_found=is_found):
            total.faults.append(
                f"{row['file']}:{line} is {wanted}; found={is_found}, {holder.date}"
            )


def score_imitations(books: Iterable[Imitation]) -> Score:
    """The same measures. A wrong role, or an editor's words left in, is also a fault."""
    total = Score()
    for book in books:
        ours = by_line(book.text, book.name, keep_spacing=True)
        own = {line: p for line, p in ours.items() if p.role not in ("editorial", "biography")}
        starts = {line for wanted in book.wanted for line in wanted.lines}
        faults = [f"{line} is no document" for line in own if line not in starts]
        total.splits += len(own)
        total.real += len(own) - len(faults)
        for wanted in book.wanted:
            line = next((line for line in wanted.lines if line in own), wanted.lines[0])
            holder = ours[max((start for start in ours if start <= line), default=min(ours))]
            if not total.add(holder, wanted.date, is_found=line in own):
                faults.append(f"{line} is {wanted.date}; found={line in own}, {holder.date}")
            elif holder.role != wanted.role:
                faults.append(f"{line} is {wanted.role}, not {holder.role}")
        for line, proposal in own.items():
            edges = [proposal.start, *(at for cut in proposal.cuts for at in cut), proposal.end]
            kept = zip(edges[::2], edges[1::2], strict=True)
            if any(EDITORS_MARK in book.text[first:last] for first, last in kept):
                faults.append(f"{line} keeps the editor's words")
        total.faults += [f"{book.name} ({book.what}): line {fault}" for fault in faults]
    return total


def score_anthologies(corpora: Path) -> Score:
    """Only some of their speeches are listed, so no split counts as spurious. A speech is found
    when it opens on its line and goes to its speaker, and a span is right if it ends then.
    """
    lines = (corpora / "contemporaries/key-documents.tsv").read_text().splitlines()
    table = (line for line in lines if not line.startswith("#"))
    rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    files = {row["file"] for row in rows}
    ours = {f: by_line(read_text(corpora / f), "Frederick Douglass", True) for f in files}
    total = Score()
    for row in rows:
        proposals, line = ours[row["file"]], int(row["first_line"])
        holder = proposals[max(start for start in proposals if start <= line)]
        is_found = line in proposals and row["speaker"].split()[-1] in holder.writer
        is_range = str(holder.date).partition("/")[2].startswith(row["date"])
        if not total.add(holder, str(holder.date) if is_range else row["date"], is_found=is_found):
            total.faults.append(
                f"{row['file']}:{line} is {row['date']}; found={is_found}, {holder.date}"
            )
    return total


def _index(texts: list[str]) -> None:
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table t using fts5(body, tokenize='porter unicode61')")
    paragraphs = ((p,) for text in texts for p in re.split(r"\n\n+", text))
    database.executemany("insert into t values (?)", paragraphs)
    database.close()


def main() -> None:
    corpora = SHARED / "corpora"
    if not corpora.is_dir():
        sys.exit("The benchmarks need the test data beside the project, in ../shared.")
    score(corpora).report("", has_targets=True)
    score(corpora, keep_spacing=False).report(", spacing and indents removed", has_targets=False)
    score_imitations(imitations()).report(", in imitated layouts", has_targets=False)
    score_anthologies(corpora).report(", in anthologies of speeches", has_targets=False)
    texts = [read_text(path) for path in sorted(corpora.glob("lincoln/papers-vol*.txt"))]
    hints = Hints(NAMES["lincoln"])
    splitting = seconds(lambda: [propose(text, hints) for text in texts], 2)
    ratio = splitting / seconds(lambda: _index(texts), 3)
    report(
        "Splitting seven volumes, against FTS5 indexing them", f"{ratio:.1f}x ({splitting:.2f} s)"
    )
    body = texts[5][texts[5].index("\n1862\n") : texts[5].index("End of the Project")][:300_000]
    growth = seconds(lambda: propose(body * 10, hints), 2) / seconds(
        lambda: propose(body, hints), 3
    )
    report("Splitting ten times the text", f"{growth:.1f}x as long", "at most 12x")


if __name__ == "__main__":
    main()
