"""Which model searches by meaning: the pinned one, the multilingual one, or the user's own."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from companion_tui.base.errors import InputError
from companion_tui.base.progress import Progress
from companion_tui.base.settings import load_settings
from companion_tui.search.models import store
from companion_tui.search.models.pinned import EMBEDDER, MULTILINGUAL, MULTILINGUAL_EMBEDDER, SEARCH

if TYPE_CHECKING:
    from companion_tui.search.models.embedding import Embedder
    from companion_tui.search.vectors import Meaning

OFF = "none"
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


def open_meaning(download: Progress | None = None, *, multilingual: bool = False) -> "Meaning":
    """Raises a `CompanionError` that says why not. The network is used only given `download`.

    A model that the user has chosen is used whatever the language.
    """
    chosen = load_settings().embedding_model
    if chosen == OFF:
        raise InputError(
            "Search by meaning is turned off.",
            "Turn it on with `companion search nora --embedding-model default`.",
        )
    model = MULTILINGUAL_EMBEDDER if multilingual else EMBEDDER
    if not chosen:
        if download:
            store.download(MULTILINGUAL if multilingual else SEARCH, download)
        store.require((model,))
    from companion_tui.search.models.embedding import pinned_embedder
    from companion_tui.search.vectors import Meaning

    if chosen:
        return Meaning(_chosen_embedder(*model_files(Path(chosen).expanduser())))
    return Meaning(pinned_embedder(model))


@lru_cache(maxsize=1)
def _chosen_embedder(weights: Path, tokenizer: Path) -> "Embedder":
    from companion_tui.search.models.embedding import onnx_embedder

    return onnx_embedder(weights, tokenizer)
