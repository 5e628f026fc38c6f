from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import InputError
from companion_tui.cli import options
from companion_tui.cli.output import can_prompt, remark, say

if TYPE_CHECKING:
    from companion_tui.export.publication import Publication


@click.command("export")
@options.transcript_argument
@click.option(
    "--to",
    type=click.Choice(["html", "md", "csv", "flags-csv", "claims-csv", "review"]),
    help="csv has a row for each turn, flags-csv for each flag, and claims-csv for each verdict. "
    "review is the page that a reviewer hands back. By default, as --out ends.",
)
@click.option("--out", type=options.FILE, metavar="FILE", help="Write here instead of to stdout.")
@click.option("--turns", default="", metavar="1,3-5", help="Only these turns.")
@click.option("--pictures", is_flag=True, help="Put pictures of the sources in a web page.")
@click.option("--include-private", is_flag=True, help="Go on although private documents are used.")
@click.option("--persona", metavar="PERSONA", help="Where the persona is, if it has moved.")
def command(
    path: Path,
    to: str | None,
    out: Path | None,
    turns: str,
    pictures: bool,
    include_private: bool,
    persona: str | None,
) -> None:
    """Publish a transcript as a web page, Markdown or CSV.

    \b
    Examples:
      companion export visit.toml --out visit.html
      companion export visit.toml --to md --turns 1
    """
    from companion_tui.export.formats import FORMATS
    from companion_tui.export.publication import Publication, choose_turns

    to = to or (out.suffix[1:].lower() if out else "")
    if to not in FORMATS:
        raise InputError(
            "The kind of export is not named.",
            "Give --to html, md, csv, flags-csv, claims-csv or review.",
        )
    if pictures and to != "html":
        raise InputError("Only a web page can hold pictures.", "Give --to html.")
    to += "-pictures" * pictures
    encounter = options.open_transcript(path, persona)
    publication = Publication(encounter, choose_turns(encounter.transcript, turns))
    ask_about_private(publication, include_private, "--turns")
    if out is None:
        say(FORMATS[to].write(publication), end="")
    else:
        FORMATS[to].save(publication, out)
        remark(f"Wrote {out}")


def ask_about_private(publication: "Publication", is_allowed: bool, chooser: str) -> None:
    if warning := publication.privacy_warning():
        remark(warning)
        if not (is_allowed or (can_prompt() and click.confirm("Include them?", err=True))):
            raise InputError(
                "Nothing was exported.",
                f"Choose other turns with {chooser}, or add --include-private.",
            )
