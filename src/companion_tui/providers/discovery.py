"""Which models can be had from here, and whether one of them really answers."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from companion_tui.base.errors import ServiceError
from companion_tui.base.extras import has_extra, install_advice
from companion_tui.providers import keys
from companion_tui.providers.choice import ModelChoice
from companion_tui.providers.local import named
from companion_tui.providers.served.endpoint import KINDS, Endpoint
from companion_tui.providers.served.model import SURVEY_TIMEOUT, ServedModel

LOCAL_SERVERS = [kind for kind, about in KINDS.items() if not about.key_name]
SUGGESTED_MODELS = (
    "anthropic:claude-haiku-5-5",
    KINDS["anthropic"].example,
    "anthropic:claude-opus-5-5",
    "openai:gpt-6-luna",
    KINDS["openai"].example,
    "openai:gpt-6.2-astra",
)
START_A_SERVER = "Start Ollama, LM Studio or llama-server, load a model in it, and look again."


@dataclass(frozen=True)
class ModelOption:
    """One way to a model, as it stands on this computer."""

    model: str  # as `--model` takes it
    title: str
    ready: bool
    state: str
    about: str
    mend: str = ""


def _local(model: named.NamedModel) -> ModelOption:
    name, about = f"local:{model.name}", f"Private and free. {model.warning}"
    if not has_extra("local"):
        return ModelOption(
            name, model.title, False, "needs the local extra", about, install_advice("local")
        )
    if model.path.exists():
        return ModelOption(name, model.title, True, "downloaded", about)
    state = f"{named.size_words(model.download_bytes)} to download"
    mend = f"Run `companion models download {model.name}`."
    return ModelOption(name, model.title, False, state, about, mend)


def _hosted(kind: str) -> ModelOption:
    title, key_name = KINDS[kind].title, KINDS[kind].key_name
    about = (
        f"A large model, which can read many documents at once. They go to {title}, once you have "
        "agreed. It needs an API key, and each reply is paid for."
    )
    if source := keys.source(key_name):
        return ModelOption(f"{kind}:ID", title, True, f"key in {source}", about)
    mend = f"Set {key_name}, or run `companion models key {kind}`."
    return ModelOption(f"{kind}:ID", title, False, "needs a key", about, mend)


def model_options() -> list[ModelOption]:
    """Contacts nothing. It may read the keyring, so keep it off the screen's thread."""
    archive = (
        "The best passages, word for word, with their dates. There is no model, so nothing is "
        "invented, and nothing leaves this computer."
    )
    paste = (
        "You copy the prompt to a free chat site, and paste its reply back to be checked. The "
        "documents go to that site, which may keep them or train on them."
    )
    return [
        ModelOption("archive", "The archive's own words", True, "ready", archive),
        *map(_local, named.NAMED_MODELS.values()),
        _hosted("anthropic"),
        _hosted("openai"),
        ModelOption("paste", "A chat site, by copy and paste", True, "ready", paste),
    ]


async def find_servers() -> list[ModelChoice]:
    """The models of servers at their usual addresses on this computer. Only ever on request."""

    async def models_of(kind: str) -> list[ModelChoice]:
        with suppress(ServiceError):
            ids = await ServedModel(Endpoint.of(kind), "").model_ids(SURVEY_TIMEOUT)
            return [ModelChoice(f"{kind}:{model_id}") for model_id in ids]
        return []

    found = await asyncio.gather(*map(models_of, LOCAL_SERVERS))
    return [choice for choices in found for choice in choices]
