"""The models on disk: fetching them, noticing damage, and keeping the graphs built from them."""

import hashlib
import os
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

from companion_tui.archive import downloads
from companion_tui.base.errors import ServiceError
from companion_tui.base.files import explained
from companion_tui.base.home import data_dir
from companion_tui.base.progress import Progress, no_progress
from companion_tui.search.models.pinned import (
    EVIDENCE_DOWNLOAD,
    MULTILINGUAL,
    MULTILINGUAL_DOWNLOAD,
    Download,
    Models,
    PinnedFile,
    PinnedModel,
)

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


def size_words(models: Models) -> str:
    """Such as "493 MB", or "120 MB more" once some of it is here."""
    left = bytes_to_fetch(models)
    return megabytes(left) + (" more" if left < _total(models) else "")


def _total(models: Models) -> int:
    return sum(file.size for model in models for file in model.files)


def _download_of(model: PinnedModel) -> Download:
    return MULTILINGUAL_DOWNLOAD if model in MULTILINGUAL else EVIDENCE_DOWNLOAD


def require(models: Models) -> None:
    """Raise an error that says how to get the models, unless they are here."""
    for model in models:
        if not is_downloaded((model,)):
            wanted = _download_of(model)
            raise ServiceError(
                f"Companion does not have {wanted.title} yet.",
                f"Run {wanted.command} ({size_words(wanted.models)}).",
            )


def _is_intact(file: PinnedFile, *, thorough: bool) -> bool:
    """Whether it has its pinned hash. Unless `thorough`, it is read again only once changed."""
    path = path_of(file)
    if _size(path) != file.size:
        return False
    note = path.with_suffix(".checked")
    with explained("read", path), path.open("rb") as content:
        stamp = str(path.stat().st_mtime_ns).encode()
        with suppress(OSError):
            if not thorough and note.read_bytes() == stamp:
                return True
        intact = hashlib.file_digest(content, "sha256").hexdigest() == file.sha256
    with suppress(OSError):  # the folder may be read-only
        note.write_bytes(stamp if intact else b"")
    return intact


def _damaged(model: PinnedModel, file: PinnedFile) -> ServiceError:
    return ServiceError(
        f"The download of {model.label(file)} is damaged.",
        f"Run {_download_of(model).command} to fetch it again.",
    )


def verify(models: Models) -> None:
    """Read every file that is here, and raise an error if one is damaged."""
    for model in models:
        for file in model.files:
            if path_of(file).exists() and not _is_intact(file, thorough=True):
                raise _damaged(model, file)


def checked_path(model: PinnedModel, file: PinnedFile) -> Path:
    """The file, if it is whole. A damaged one is removed, so that it is offered again."""
    require((model,))
    if not _is_intact(file, thorough=False):
        with suppress(OSError):
            path_of(file).unlink()
        raise _damaged(model, file)
    return path_of(file)


def remove(models: Models) -> None:
    """Delete the downloads, whole or part, and the graphs built from them."""
    with explained("delete from", models_dir()):
        for model in models:
            for file in model.files:
                for suffix in ("", ".part", ".checked"):
                    path_of(file).with_suffix(suffix).unlink(missing_ok=True)
            shutil.rmtree(_graphs(model), ignore_errors=True)


def download(models: Models, progress: Progress = no_progress) -> None:
    """Fetch whatever is missing or damaged, and get it ready. Progress is in bytes of the whole."""
    total, before = _total(models), 0

    def overall(label: str, done: int, _: int) -> None:
        progress(label, min(before + done, total), total)

    for model in models:
        for file in model.files:
            if not _is_intact(file, thorough=True):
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


def _graphs(model: PinnedModel) -> Path:
    return models_dir() / "graphs" / model.weights.sha256[:16]


def prepared(model: PinnedModel) -> Path:
    """The folder of the model's graph, which is built first if it is missing or damaged."""
    from filelock import FileLock

    from companion_tui.search.models.encoder import write_graph
    from companion_tui.search.models.weights import Weights

    source = checked_path(model, model.weights)
    folder = _graphs(model) / str(GRAPH_VERSION)
    if _is_whole(folder):
        return folder
    with explained("save", folder):
        folder.parent.parent.mkdir(exist_ok=True)
        with FileLock(folder.parent.with_suffix(".lock")):
            if not _is_whole(folder):
                shutil.rmtree(folder.parent, ignore_errors=True)  # and earlier versions with it
                folder.mkdir(parents=True)
                write_graph(Weights(source), folder, "int8")
                (folder / _CHECKSUM).write_bytes(_checksum(folder))
    return folder
