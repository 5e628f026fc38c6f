"""A study's folder may come from a stranger, so naming a model there does not choose it.

A remote service or a model file is used only once this user has named it for this folder.
Consent to send the persona's documents is a further question, which `Model` asks.
"""

from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.files import write_atomic
from companion_tui.base.home import config_dir
from companion_tui.base.stored import FORMAT
from companion_tui.base.text import digest
from companion_tui.experiments.study.protocol import StudyModel
from companion_tui.experiments.study.study import Study
from companion_tui.providers.choice import connect
from companion_tui.providers.served.endpoint import KINDS


class NotChosen(InputError):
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


def check_chosen(study: Study, model: StudyModel) -> None:
    if _needs_choosing(model) and not _mark(study, model).exists():
        raise NotChosen(model)
