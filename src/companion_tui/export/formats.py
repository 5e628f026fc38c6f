"""The export formats, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.files import write_atomic
from companion_tui.export.csv import claims_csv, flags_csv, turns_csv
from companion_tui.export.html import to_html
from companion_tui.export.markdown import to_markdown
from companion_tui.export.publication import Publication
from companion_tui.export.review import review_page


@dataclass(frozen=True)
class Format:
    label: str
    suffix: str
    write: Callable[[Publication], str]
    encoding: str = "utf-8"

    def save(self, publication: Publication, path: Path) -> None:
        if path.suffix.lower() == ".toml":  # a slip of the keys must not replace a transcript
            raise InputError(f"{path} is no name for an export.", f"End it with {self.suffix}.")
        write_atomic(path, self.write(publication).encode(self.encoding))


FORMATS = {
    "html": Format("A web page, with the sources beside it", ".html", to_html),
    "md": Format("Markdown, with footnotes", ".md", to_markdown),
    "csv": Format("A spreadsheet of turns", ".csv", turns_csv, "utf-8-sig"),
    "flags-csv": Format("A spreadsheet of flags", ".csv", flags_csv, "utf-8-sig"),
    "claims-csv": Format(
        "A spreadsheet of sentences and verdicts", ".csv", claims_csv, "utf-8-sig"
    ),
    "html-pictures": Format(
        "A web page, with pictures of the sources", ".html", partial(to_html, pictures=True)
    ),
    "review": Format("A reviewer's report, for printing", ".html", review_page),
}
