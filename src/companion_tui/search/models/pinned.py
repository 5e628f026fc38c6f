"""Which models we use, and the exact files that their publishers put out."""

from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass(frozen=True)
class PinnedFile:
    path: str  # in the publisher's repository
    size: int
    sha256: str


@dataclass(frozen=True)
class PinnedModel:
    repository: str
    revision: str
    weights: PinnedFile
    tokenizer: PinnedFile

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def files(self) -> tuple[PinnedFile, PinnedFile]:
        return self.tokenizer, self.weights

    @property
    def needs_graph(self) -> bool:
        """True if only the weights are published, so that the ONNX graph is ours to build."""
        return self.weights.path.endswith(".safetensors")

    def url(self, file: PinnedFile) -> str:
        return f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{file.path}"

    def label(self, file: PinnedFile) -> str:
        return f"{self.name} ({PurePosixPath(file.path).name})"


Models = tuple[PinnedModel, ...]

EMBEDDER = PinnedModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    PinnedFile(
        "onnx/model_quantized.onnx",
        22_972_370,
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
    PinnedFile(
        "tokenizer.json",
        711_661,
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    ),
)
RERANKER = PinnedModel(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    PinnedFile(
        "model.safetensors",
        90_870_598,
        "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    ),
    PinnedFile(
        "tokenizer.json",
        711_396,
        "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
    ),
)
ENTAILMENT = PinnedModel(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    PinnedFile(
        "model.safetensors",
        368_877_646,
        "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
    ),
    PinnedFile(
        "tokenizer.json",
        8_656_646,
        "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
    ),
)
MULTILINGUAL_EMBEDDER = PinnedModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    PinnedFile(
        "model.safetensors",
        470_641_600,
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
    PinnedFile(
        "tokenizer.json",
        9_081_518,
        "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    ),
)

SEARCH: Models = (EMBEDDER, RERANKER)
EVIDENCE: Models = (*SEARCH, ENTAILMENT)
MULTILINGUAL: Models = (MULTILINGUAL_EMBEDDER,)


@dataclass(frozen=True)
class Download:
    """Models that are offered together."""

    name: str  # as `companion models download` takes it
    title: str
    purpose: str
    models: Models

    @property
    def command(self) -> str:
        return f"`companion models download {self.name}`"


EVIDENCE_DOWNLOAD = Download(
    "evidence",
    "the evidence models",
    "They check each sentence of a reply against the documents, and find passages that answer a "
    "question in other words. They read English, and run on this computer.",
    EVIDENCE,
)
MULTILINGUAL_DOWNLOAD = Download(
    "multilingual",
    "the multilingual model",
    "It lets a question in one language find a letter in another. It runs on this computer.",
    MULTILINGUAL,
)
DOWNLOADS = {each.name: each for each in (EVIDENCE_DOWNLOAD, MULTILINGUAL_DOWNLOAD)}
