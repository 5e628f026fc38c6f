"""Whether search by meaning can be had here, and fetching its model."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from companion_tui.archive import downloads
from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.extras import has_extra, install_advice
from companion_tui.base.progress import Progress
from companion_tui.base.settings import load_settings

if TYPE_CHECKING:
    from companion_tui.search.vectors import Meaning

OFF = "none"
_HUB = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
PINNED = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


def model_files(folder: Path) -> tuple[Path, Path]:
    """The weights and the tokenizer of a model that the user has chosen."""
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / "tokenizer.json").is_file():
        raise InputError(
            f"{folder} does not hold an embedding model.",
            "Name a folder with model.onnx and tokenizer.json in it.",
        )
    return weights, folder / "tokenizer.json"


def open_meaning(download: Progress | None = None) -> "Meaning":
    """Raises a `CompanionError` that says why not. The network is used only given `download`."""
    chosen = load_settings().embedding_model
    if chosen == OFF:
        raise InputError(
            "Search by meaning is turned off.",
            "Turn it on with `companion search nora --embedding-model default`.",
        )
    if not has_extra("meaning"):
        raise InputError("Search by meaning is not installed.", install_advice("meaning"))
    if chosen:
        return _load(*model_files(Path(chosen).expanduser()))
    if download:
        for name, sha256 in PINNED.items():
            label = f"all-MiniLM-L6-v2 ({Path(name).name})"
            downloads.fetch(f"{_HUB}{_REVISION}/{name}", sha256, label, download)
    paths = [downloads.stored_path(sha256) for sha256 in PINNED.values()]
    if not all(path.exists() for path in paths):
        raise ServiceError(
            "The model for search by meaning (24 MB) has not been downloaded.",
            "Run `companion search nora --meaning` once to fetch it.",
        )
    return _load(*paths)


@lru_cache(maxsize=1)
def _load(weights: Path, tokenizer: Path) -> "Meaning":
    from companion_tui.search.embedding import Embedder
    from companion_tui.search.vectors import Meaning

    return Meaning(Embedder(weights, tokenizer))
