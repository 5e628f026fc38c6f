"""Arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.cli.output import progress_bar, remark

if TYPE_CHECKING:
    from companion_tui.dates.anchor import Anchor
    from companion_tui.encounter.encounter import Encounter
    from companion_tui.persona.persona import Persona


def _complete_persona(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from companion_tui.persona.registry import persona_names

    return [name for name in persona_names() if name.startswith(typed)]


persona_argument = click.argument("reference", metavar="PERSONA", shell_complete=_complete_persona)
at_option = click.option(
    "--at", "when", metavar="WHEN", help="A date, such as '1 March 1848', or a moment's id."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def remark_on_loose_files(persona: "Persona") -> None:
    """Say so if the persona's folder holds files that have not been imported."""
    folder = persona.folder / "documents"
    if not persona.catalog.sources and any(folder.glob("[!.]*")):
        remark(
            "The files in its documents folder are not in the catalog yet. "
            f'Bring them in with: companion add "{persona.folder}" "{folder}"'
        )


def ready_persona(reference: str) -> "Persona":
    """Open a persona, and download any of its pinned sources that are not here yet."""
    from companion_tui.persona.registry import open_persona

    persona = open_persona(reference)
    remark_on_loose_files(persona)
    if persona.texts.missing():
        with progress_bar() as progress:
            persona.texts.fetch(progress)
    return persona


def ready_to_search(persona: "Persona", anchor: "Anchor | None" = None, question: str = "") -> None:
    """Read for search by meaning whatever the anchor admits, or any could, that has not been."""
    from companion_tui.persona.admission import admit
    from companion_tui.search.reading import read_for_meaning

    documents = admit(persona, anchor).documents if anchor else None
    with progress_bar() as progress:
        read_for_meaning(persona, documents, progress, question=question)


def ready_to_check(persona: "Persona") -> None:
    """Read whatever the sentence checks have not, behind a bar, since it may take minutes."""
    from companion_tui.audit.claims import read_papers

    with progress_bar() as progress:
        read_papers(persona, progress)


FILE = click.Path(path_type=Path)
transcript_argument = click.argument("path", metavar="TRANSCRIPT", type=FILE)
save_option = click.option(
    "--save",
    type=FILE,
    metavar="FILE",
    help="Keep the transcript here. Continues FILE if it exists.",
)
careful_option = click.option(
    "--careful",
    is_flag=True,
    help="If a reply has doubtful sentences, ask once more without them. Both replies are kept.",
)
visitor_option = click.option(
    "--visitor",
    metavar="WHO",
    help="Who is asking, such as 'Susan' or 'granddaughter', so that 'me' and 'Grandad' mean "
    "somebody. A saved encounter remembers it.",
)
spec_option = click.option(
    "--spec",
    type=click.Choice(["off", "on", "auto"]),
    default="off",
    show_default=True,
    help="Send the behavioral specification: never, always, or for questions of judgement.",
)


def remark_on_recovery(encounter: "Encounter") -> None:
    if encounter.recovered:
        remark(encounter.recovery_notice)


def open_transcript(path: Path, persona: str | None = None) -> "Encounter":
    from companion_tui.encounter.encounter import Encounter
    from companion_tui.persona.registry import open_persona

    encounter = Encounter.open(path)
    remark_on_recovery(encounter)
    if persona:
        encounter.adopt(open_persona(persona))
    return encounter
