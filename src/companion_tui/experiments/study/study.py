"""A study's folder: the protocol, its seals, the answers and the scores.

The folder may come from a stranger, so a remote service or model file that it names is used only
once this user has named it too (`trust`). Consent to send documents is asked separately.
"""

import os
from functools import cached_property
from pathlib import Path

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import InputError
from companion_tui.base.files import inside, read_text, write_atomic
from companion_tui.base.home import config_dir
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import digest
from companion_tui.experiments.results import Results
from companion_tui.experiments.study.protocol import Protocol, StudyModel
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona, persona_names
from companion_tui.prompt.bare import STUDY_FRAMING
from companion_tui.prompt.templates import template
from companion_tui.providers.choice import connect
from companion_tui.providers.served.endpoint import KINDS

VIGNETTES = "vignettes.md"


def is_study(folder: Path) -> bool:
    return (folder / "study.toml").is_file()


def reference_from(folder: Path, persona: Persona) -> str:
    if persona.reference in persona_names():
        return persona.reference
    try:
        return "./" + Path(os.path.relpath(persona.folder, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return str(persona.folder)


class Study:
    def __init__(self, folder: Path) -> None:
        if not is_study(folder):
            raise InputError(
                f"There is no study in {folder}.",
                "Name its folder, or make one with `companion study new`.",
            )
        self.folder = folder
        self._file = StoredFile(Protocol, self.path("study.toml"))
        self.results = Results(self.path("answers"))

    def path(self, relative: str) -> Path:
        return inside(self.folder, relative)

    def files(self, folder: str) -> list[Path]:
        found = sorted(self.path(folder).glob("*.toml"))
        return [self.path(f"{folder}/{path.name}") for path in found]

    @cached_property
    def protocol(self) -> Protocol:
        """As it now stands in the file, which may not be as it was sealed."""
        return self._file.load()

    def save(self, protocol: Protocol) -> None:
        self._file.save(protocol)
        self.protocol = protocol

    @cached_property
    def persona(self) -> Persona:
        reference = self.protocol.persona
        is_name = Path(reference).name == reference and reference != ".."
        persona = open_persona(reference if is_name else str(self.folder.resolve() / reference))
        persona.texts.fetch_nearby()
        return persona

    @property
    def persona_prompt(self) -> str:
        return read_text(self.persona.path_to_read("prompt.md"))

    @property
    def prompt(self) -> str:
        """The instructions that conditions share: the study's own, the persona's own, or ours."""
        own, usual = read_text(self.path("prompt.md")), template(STUDY_FRAMING)
        return own if own and own != usual else self.persona_prompt or usual

    @property
    def vignettes(self) -> str:
        return read_text(self.path(VIGNETTES))

    def biographies(self) -> list[Document]:
        found = (self.persona.document(name) for name in self.protocol.biographies)
        return [document for document in found if document and document.role == "biography"]


class UntrustedModel(InputError):
    def __init__(self, model: StudyModel) -> None:
        self.model = model
        address = " and --base-url" if model.base_url else ""
        super().__init__(
            f"This study names {model.words}, which you have not chosen for it.",
            f"If you mean to use it, name it yourself with --model{address}.",
        )


def _needs_choosing(model: StudyModel) -> bool:
    choice = model.choice()
    return bool(model.file or (choice.kind in KINDS and connect(choice).service))


def _mark(study: Study, model: StudyModel) -> Path:
    name = digest("\0".join([str(study.folder.resolve()), model.name, model.base_url]))
    return config_dir() / "study-models" / f"{name[:32]}.toml"


def trust(study: Study, model: StudyModel) -> None:
    if _needs_choosing(model):
        write_atomic(_mark(study, model), f"format = {FORMAT}\n")


def check_trusted(study: Study, model: StudyModel) -> None:
    if _needs_choosing(model) and not _mark(study, model).exists():
        raise UntrustedModel(model)
