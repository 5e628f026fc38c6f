"""The models that can be downloaded by name: what they need, and how they fail."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from companion_tui.archive.downloads import fetch, stored_path
from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.extras import has_extra, install_advice
from companion_tui.base.files import explained
from companion_tui.base.home import data_dir
from companion_tui.base.progress import Progress, no_progress

DEFAULT_NAME = "smollm3"
_CHAT = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message.role + '\\n' }}"
    "{% if message.role == 'assistant' %}{{ 'OPENING' }}{% endif %}"
    "{{ message.content + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\nOPENING' }}{% endif %}"
)


def size_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


@dataclass(frozen=True)
class NamedModel:
    name: str
    title: str
    repository: str
    revision: str
    files: dict[str, str]  # name to SHA-256
    download_bytes: int
    kept_bytes: int
    memory_bytes: int
    quantization: str
    pre_tokenizer: str
    warning: str
    reply_opening: str = ""

    @property
    def chat_template(self) -> str:
        """Ours, because the publisher's tells the model today's date and its training cut-off."""
        return _CHAT.replace("OPENING", self.reply_opening)

    @property
    def path(self) -> Path:
        return data_dir() / "models" / f"{self.name}.gguf"

    @property
    def needs(self) -> str:
        return (
            f"{self.title} is a {size_words(self.download_bytes)} download. It takes "
            f"{size_words(self.kept_bytes)} of disk once converted, and about "
            f"{size_words(self.memory_bytes)} of memory while it runs."
        )


_MODELS = [
    NamedModel(
        name="smollm3",
        title="SmolLM3-3B",
        repository="HuggingFaceTB/SmolLM3-3B",
        revision="fcdab600285a1a9288ed2b08a38e2499bb9cca79",
        files={
            "config.json": "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1",
            "tokenizer.json": "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005",
            "model-00001-of-00002.safetensors": (
                "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd"
            ),
            "model-00002-of-00002.safetensors": (
                "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43"
            ),
        },
        download_bytes=6_170_000_000,
        kept_bytes=1_870_000_000,
        memory_bytes=4_500_000_000,
        quantization="Q4_0",
        pre_tokenizer="smaug-bpe",
        reply_opening="<think>\\n\\n</think>\\n",  # an empty thought turns its reasoning off
        warning=(
            "It is a small model. It can follow a letter put before it, but it also invents "
            "quotations, and lets slip what happened after the anchor. Read its replies against "
            "the sources. Without a graphics card, a reply can take a minute or more."
        ),
    ),
    NamedModel(
        name="smollm2-135m",
        title="SmolLM2-135M",
        repository="HuggingFaceTB/SmolLM2-135M-Instruct",
        revision="12fd25f77366fa6b3b4b768ec3050bf629380bac",
        files={
            "config.json": "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a",
            "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
            "model.safetensors": "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
        },
        download_bytes=271_000_000,
        kept_bytes=145_000_000,
        memory_bytes=500_000_000,
        quantization="Q8_0",
        pre_tokenizer="smollm",
        warning="It only shows that the set-up works. Its replies are not to be trusted.",
    ),
]
NAMED_MODELS = {model.name: model for model in _MODELS}


def named_model(name: str) -> NamedModel:
    name = name.removeprefix("local").removeprefix(":").lower() or DEFAULT_NAME
    if name not in NAMED_MODELS:
        raise InputError(
            f"There is no local model named {name}.",
            f"Choose {' or '.join(NAMED_MODELS)}, or give the path of a .gguf file. "
            "`companion models download` also takes evidence and multilingual.",
        )
    return NAMED_MODELS[name]


def require_extra() -> None:
    if not has_extra("local"):
        raise ServiceError(
            "The part that runs models on this computer is missing.", install_advice("local")
        )


def download(model: NamedModel, progress: Progress = no_progress) -> Path:
    """Fetch the publisher's weights and convert them. An interrupted download resumes."""
    if model.path.exists():
        return model.path
    require_extra()
    _check_room(model)
    from filelock import FileLock, Timeout

    from companion_tui.providers.local.convert import convert

    address = f"https://huggingface.co/{model.repository}/resolve/{model.revision}"
    files = {
        name: fetch(f"{address}/{name}", sha256, name, progress)
        for name, sha256 in model.files.items()
    }
    try:
        with FileLock(model.path.with_suffix(".lock"), blocking=False):
            if not model.path.exists():
                convert(model, files, model.path, progress)
    except Timeout:
        raise InputError(
            f"Another window is converting {model.title}.", "Try again when it has finished."
        ) from None
    for sha256 in model.files.values():
        stored_path(sha256).unlink(missing_ok=True)
    return model.path


def _check_room(model: NamedModel) -> None:
    with explained("create", model.path.parent):
        model.path.parent.mkdir(parents=True, exist_ok=True)
        free = shutil.disk_usage(model.path.parent).free
    begun = [stored_path(sha256) for sha256 in model.files.values()]
    here = sum(part.stat().st_size for path in begun for part in path.parent.glob(f"*{path.name}*"))
    if free < (needed := model.download_bytes + model.kept_bytes - here):
        raise InputError(
            f"{model.title} needs {size_words(needed)} free while it is set up, and "
            f"{model.path.parent} has {size_words(free)}.",
            "Free some disk space, or move Companion's folders with COMPANION_HOME.",
        )
