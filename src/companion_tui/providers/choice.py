"""From what the user typed after `--model` to a model."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from companion_tui.base.errors import InputError
from companion_tui.base.settings import load_settings

if TYPE_CHECKING:  # the welcome screen needs a choice, and should not wait for the models
    from companion_tui.providers.model import Model

SMALLEST_CONTEXT = 512
_OPTIONS = ("reasoning", "long_cache")  # the fields of a choice that `model_options` keeps
_FORMS = (
    "Use archive, anthropic:ID, openai:ID, ollama:ID, lmstudio:ID, llamacpp, local[:NAME] or "
    "paste. `companion models` lists them."
)


@dataclass(frozen=True)
class ModelChoice:
    name: str = "archive"
    base_url: str = ""
    context_tokens: int = 0
    allow_remote: bool = False
    reasoning: str = ""  # an effort; empty asks a hosted model for little, and leaves others be
    long_cache: bool = False
    request_tokens: int = 0

    @property
    def kind(self) -> str:
        return self.name.partition(":")[0].strip().lower()

    @property
    def is_archive(self) -> bool:
        return self.kind == "archive"

    @property
    def options(self) -> dict[str, Any]:
        """Those that are not at their defaults."""
        return {name: getattr(self, name) for name in _OPTIONS if getattr(self, name)}

    def as_settings(self) -> dict[str, Any]:
        """The fields of `Settings` from which `remembered_choice` makes this again."""
        return {
            "model": self.name,
            "base_url": self.base_url,
            "context_tokens": self.context_tokens,
            "model_options": self.options,
        }

    @property
    def model_id(self) -> str:
        return self.name.partition(":")[2].strip()


def connect(choice: ModelChoice) -> "Model":
    """Cheap: nothing is started, contacted or downloaded until there is a request."""
    from companion_tui.providers.served.endpoint import KINDS

    if choice.context_tokens and choice.context_tokens < SMALLEST_CONTEXT:
        raise InputError(
            f"A context of {choice.context_tokens} tokens is too small to hold a question.",
            f"Give at least {SMALLEST_CONTEXT}.",
        )
    model = _served(choice) if choice.kind in KINDS else _without_address(choice)
    model.allow_remote = choice.allow_remote
    model.request_tokens = choice.request_tokens
    return model


def _served(choice: ModelChoice) -> "Model":
    from companion_tui.providers.profile import REASONING_TOKENS
    from companion_tui.providers.served.endpoint import KINDS, Endpoint
    from companion_tui.providers.served.model import ServedModel

    if not choice.model_id and choice.kind != "llamacpp":  # which serves just one model
        raise InputError(
            f"{choice.kind} needs the id of a model, as in {KINDS[choice.kind].example}.",
            "`companion models` lists some.",
        )
    endpoint = Endpoint.of(choice.kind, choice.base_url)
    if choice.reasoning and choice.reasoning not in REASONING_TOKENS:
        raise InputError(
            f"“{choice.reasoning}” is not a reasoning effort.",
            f"Use {', '.join(REASONING_TOKENS)}.",
        )
    return ServedModel(
        endpoint,
        choice.model_id,
        choice.context_tokens,
        reasoning=choice.reasoning,
        long_cache=choice.long_cache,
    )


def _without_address(choice: ModelChoice) -> "Model":
    if choice.kind not in ("archive", "local", "paste") or (
        choice.kind != "local" and choice.model_id
    ):
        raise InputError(f"“{choice.name}” is not a model that Companion knows.", _FORMS)
    if choice.base_url:
        raise InputError(
            f"{choice.kind} has no use for a base URL.",
            "Name the server's model as well, as in --model openai:ID.",
        )
    if choice.kind == "local":
        from companion_tui.providers.local.model import LocalModel

        return LocalModel(choice.model_id, choice.context_tokens)
    if choice.kind == "paste":
        from companion_tui.providers.paste import PasteModel

        return PasteModel(choice.context_tokens)
    from companion_tui.providers.archive_voice import ArchiveVoice

    return ArchiveVoice(choice.context_tokens)


def remembered_choice() -> ModelChoice:
    """What was last chosen in the app. Commands never use it."""
    settings = load_settings()
    choice = ModelChoice(settings.model or "archive", settings.base_url, settings.context_tokens)
    kept: dict[str, Any] = {k: v for k, v in settings.model_options.items() if k in _OPTIONS}
    return replace(choice, **kept)
