"""A question that was typed and never sent waits for the next encounter with that persona."""

from contextlib import suppress

from companion_tui.base.errors import InputError
from companion_tui.base.home import data_dir
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import digest


class Draft(Record, kw_only=True):
    format: int = FORMAT
    question: str


def _file(name: str) -> StoredFile[Draft]:
    return StoredFile(Draft, data_dir() / "drafts" / f"{digest(name)[:16]}.toml")


def keep(name: str, question: str) -> None:
    """After any that another window has left."""
    if question.strip():
        file = _file(name)
        with suppress(InputError):
            earlier = file.load().question if file.path.exists() else ""
            file.save(Draft(question=f"{earlier}\n{question}".strip()))


def take(name: str) -> str:
    with suppress(InputError, OSError):
        question = (file := _file(name)).load().question
        file.path.unlink()
        return question
    return ""
