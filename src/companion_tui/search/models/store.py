"""The models on disk: fetching them, noticing damage, and keeping the graphs built from them."""

import hashlib
import os
import shutil
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from companion_tui.archive import downloads
from companion_tui.base.errors import ServiceError
from companion_tui.base.files import explained
from companion_tui.base.home import data_dir
from companion_tui.base.progress import Progress, no_progress
from companion_tui.search.models.pinned import (
    EVIDENCE,
    MULTILINGUAL,
    Models,
    PinnedFile,
    PinnedModel,
)

if TYPE_CHECKING:
    from companion_tui.search.models.encoder import Form

GRAPH_VERSION = 2  # raise it with any change to what `encoder` writes
_CHECKSUM = "checksum"


def models_dir() -> Path:
    shared = os.environ.get("COMPANION_MODELS")
    return Path(shared).expanduser() if shared else data_dir() / "downloads"


def path_of(file: PinnedFile) -> Path:
    return models_dir() / file.sha256


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def is_downloaded(models: Models) -> bool:
    """True if every file is there at its full size. Nothing is read, so this is quick."""
    return all(_size(path_of(file)) == file.size for model in models for file in model.files)


def bytes_to_fetch(models: Models) -> int:
    """What is left to download, counting the part that a stopped download has kept."""
    return sum(
        max(file.size - _size(path_of(file).with_suffix(".part")), 0)
        for model in models
        for file in model.files
        if _size(path_of(file)) != file.size
    )


def megabytes(size: int) -> str:
    return f"{max(round(size / 1e6), 1):,} MB"


def _named(models: Models) -> tuple[str, str]:
    """What users call these models, and how they get them."""
    if models == MULTILINGUAL:
        return "The multilingual model", "`companion models download multilingual`"
    return "The evidence models", "`companion models download evidence`"


def require(models: Models) -> None:
    """Raise an error that says how to get the models, unless they are here."""
    if not is_downloaded(models):
        name, command = _named(models)
        whole, verb = (models, "has") if models == MULTILINGUAL else (EVIDENCE, "have")
        raise ServiceError(
            f"{name} {verb} not been downloaded.",
            f"Run {command} ({megabytes(bytes_to_fetch(whole))}, once only).",
        )


def is_intact(file: PinnedFile, *, thorough: bool = False) -> bool:
    """Whether it has its pinned hash. Unless `thorough`, it is read again only once changed."""
    path = path_of(file)
    note = path.with_suffix(".checked")
    try:
        stat = path.stat()
        stamp = f"{stat.st_size} {stat.st_mtime_ns}".encode()
        if not thorough and note.exists() and note.read_bytes() == stamp:
            return True
        with path.open("rb") as content:
            intact = hashlib.file_digest(content, "sha256").hexdigest() == file.sha256
    except OSError:
        return False
    with suppress(OSError):  # the folder may be read-only
        note.write_bytes(stamp if intact else b"")
    return intact


def checked_path(model: PinnedModel, file: PinnedFile) -> Path:
    """The file, if it is whole. A damaged one is removed, so that it is offered again."""
    require((model,))
    if not is_intact(file):
        with suppress(OSError):
            path_of(file).unlink()
        raise ServiceError(
            f"The download of {model.label(file)} is damaged.",
            f"Run {_named((model,))[1]} to fetch it again.",
        )
    return path_of(file)


def download(models: Models, progress: Progress = no_progress) -> None:
    """Fetch whatever is missing or damaged, and get it ready. Progress is in bytes of the whole."""
    total = sum(file.size for model in models for file in model.files)
    before = 0

    def overall(label: str, done: int, _: int) -> None:
        progress(label, min(before + done, total), total)

    for model in models:
        for file in model.files:
            if not is_intact(file, thorough=True):
                with explained("replace", path_of(file)):
                    path_of(file).unlink(missing_ok=True)
                url, label = model.url(file), model.label(file)
                downloads.fetch(url, file.sha256, label, overall, folder=models_dir())
            before += file.size
    for model in models:
        if model.needs_graph:
            progress(f"Preparing {model.name}", total, total)
            prepared(model)


def _checksum(folder: Path) -> bytes:
    total = 0
    for path in sorted(folder.iterdir()):
        if path.name != _CHECKSUM:
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    total = zlib.crc32(block, total)
    return str(total).encode()


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder)
    except OSError:
        return False


def prepared(model: PinnedModel, form: "Form" = "int8") -> Path:
    """The folder of the model's graph, which is built first if it is missing or damaged."""
    from filelock import FileLock

    from companion_tui.search.models.encoder import write_graph
    from companion_tui.search.models.weights import Weights

    source = checked_path(model, model.weights)
    folder = models_dir() / "graphs" / f"{model.weights.sha256[:16]}-{form}-{GRAPH_VERSION}"
    if _is_whole(folder):
        return folder
    with explained("save", folder):
        folder.parent.mkdir(exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                write_graph(Weights(source), folder, form)
                (folder / _CHECKSUM).write_bytes(_checksum(folder))
    return folder
