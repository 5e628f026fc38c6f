"""Write the catalogs of the larger bundled personas: `python scripts/write_catalogs.py [NAME…]`.

Each is the splitter's proposal for its pinned sources, amended by the review in `catalogs/`.
A review's `document` is known by the line on which it starts. With `last_line` it
replaces whatever was proposed for those lines, and without it changes the proposal that starts
there. `cut` lists more lines to leave out, as [first, last]. A source with `only_listed` is not
split at all, and one with `all_seen` holds nothing back for being by another writer. A review
that `extends` a persona begins with that persona's catalog.
"""

import re
import sys
import tomllib
from bisect import bisect_right
from pathlib import Path
from typing import Any

from companion_tui.archive import downloads
from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.archive.splitting.apparatus import brackets
from companion_tui.archive.splitting.cuts import tidied
from companion_tui.archive.splitting.proposal import Hints, Proposal
from companion_tui.archive.splitting.splitter import propose
from companion_tui.archive.texts import decode_source
from companion_tui.base import toml_text
from companion_tui.base.records import from_table, to_table
from companion_tui.base.stored import StoredFile
from companion_tui.base.text import slug
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.profile import Profile

REVIEWS = Path(__file__).parent / "catalogs"
PERSONAS = Path(__file__).parents[1] / "personas"
Table = dict[str, Any]


class Volume:
    def __init__(self, source: Source, hints: Hints, review: Table) -> None:
        content = downloads.fetch(source.url, source.sha256, source.name).read_bytes()
        self.source = source
        self.text = decode_source(content, source.encoding)
        self.starts = [0, 0, *(match.end() for match in re.finditer("\n", self.text))]
        self.proposals = [] if review.get("only_listed") else propose(self.text, hints)
        for change in review.get("document", []):
            self._amend(dict(change))
        for proposal in self.proposals if review.get("all_seen") else []:
            proposal.hold = ""

    def _span(self, first: int, last: int) -> tuple[int, int]:
        return self.starts[first], self.starts[last + 1] - 1

    def _amend(self, change: Table) -> None:
        line = change.pop("line")
        if "last_line" in change:
            proposal = self._replace(*self._span(line, change.pop("last_line")))
        else:
            found = [p for p in self.proposals if p.start == self.starts[line]]
            if not found:
                sys.exit(f"{self.source.name}: no document is proposed at line {line}.")
            proposal = found[0]
        more = [self._span(first, last) for first, last in change.pop("cut", [])]
        proposal.cuts = tidied(proposal.cuts + more, self.text, proposal.end)
        if "date" in change:
            edtf = change.pop("date")
            proposal.date = HistoricalDate(edtf) if edtf else None
        if "role" in change:
            proposal.hold = ""
        proposal.queries = []
        for name, value in change.items():
            getattr(proposal, name)  # a misspelt field must not pass unseen
            setattr(proposal, name, value)

    def _replace(self, start: int, end: int) -> Proposal:
        self.proposals = [p for p in self.proposals if not start <= p.start < end]
        for earlier in self.proposals:
            if earlier.start < start < earlier.end:
                earlier.end = len(self.text[:start].rstrip())
                earlier.cuts = [
                    (a, min(b, earlier.end)) for a, b in earlier.cuts if a < earlier.end
                ]
        notes = [span for span in brackets(self.text, start, end) if not _is_word(self.text, span)]
        page_marks = re.compile(r"\{\d+\}|<[\dxvi]+>").finditer(self.text, start, end)
        self.proposals.append(Proposal(start, end, cuts=notes + [m.span() for m in page_marks]))
        return self.proposals[-1]

    def documents(self) -> list[Document]:
        return [
            Document(
                id="",
                source=self.source.id,
                line=bisect_right(self.starts, proposal.start) - 1,
                **vars(proposal),
            )
            for proposal in sorted(self.proposals, key=lambda proposal: proposal.start)
            if not proposal.title.startswith("E-book")
        ]


def _is_word(text: str, bracket: tuple[int, int]) -> bool:
    """A supplied word such as [the], which belongs to the sentence."""
    inside = text[bracket[0] + 1 : bracket[1] - 1]
    return inside.isalpha() and inside.islower()


def catalog(name: str) -> Catalog:
    profile = StoredFile(Profile, PERSONAS / name / "persona.toml").load()
    hints = Hints(profile.name, profile.aliases, profile.born, profile.died)
    pinned = tomllib.loads((REVIEWS / "sources.toml").read_text("utf-8"))
    reviews = tomllib.loads((REVIEWS / f"{name}.toml").read_text("utf-8"))
    base = Catalog()
    if "extends" in reviews:
        base = StoredFile(Catalog, PERSONAS / reviews["extends"] / "catalog.toml").load()
    sources, documents = list(base.sources), {document.id: document for document in base.documents}
    for review in reviews["source"]:
        sources.append(from_table(Source, {"id": review["id"], **pinned[review["id"]]}))
        for document in Volume(sources[-1], hints, review).documents():
            if document.role == "primary":
                document.writer = document.writer or profile.name
            when = (document.date.edtf.split("/")[0] if document.date else "undated").lower()
            stem = slug(f"{when} {document.title}", 44)
            ids = (stem if n == 1 else f"{stem}-{n}" for n in range(1, 999))
            document.id = next(id_ for id_ in ids if id_ not in documents)
            documents[document.id] = document
    return Catalog(sources=sources, documents=list(documents.values()))


def main() -> None:
    reviewed = [path.stem for path in sorted(REVIEWS.glob("*.toml")) if path.stem != "sources"]
    for name in sys.argv[1:] or reviewed:
        written = catalog(name)
        (PERSONAS / name / "catalog.toml").write_bytes(toml_text.render(to_table(written)).encode())
        print(f"{name}: {len(written.documents)} documents")


if __name__ == "__main__":
    main()
