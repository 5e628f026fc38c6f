"""Asking a server about itself: its models, their size, and the context that it will honour."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

import httpx2

from companion_tui.providers.hosts import Option
from companion_tui.providers.profile import parameters_in
from companion_tui.providers.served.endpoint import Endpoint
from companion_tui.providers.served.failures import NotAModelServer, Reported
from companion_tui.providers.served.wire import Json, number

_TIME_TO_LOAD = 120.0
_ANTHROPIC_VERSION = {"anthropic-version": "2023-06-01"}


@dataclass(frozen=True)
class Facts:
    context_tokens: int = 0
    most_output: int = 0
    unsupported: tuple[Option, ...] = ()
    parameters: float = 0
    runs_on_cpu: bool = False


async def _ask(
    http: httpx2.AsyncClient, url: str, body: Json | None = None, **options: Any
) -> Json:
    """Most servers do not know most of these questions, and that is no failure."""
    with suppress(httpx2.HTTPError, httpx2.InvalidURL, ValueError):
        response = await http.request("POST" if body else "GET", url, json=body, **options)
        if response.is_success and isinstance(answer := response.json(), dict):
            return answer
    return {}


def _dig(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _rows(table: Json, key: str) -> list[Json]:
    rows = table.get(key)
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


def _row(table: Json, key: str, model_id: str) -> Json:
    names = (model_id.lower(), f"{model_id.lower()}:latest")
    for row in _rows(table, key):
        if any(str(row.get(field)).lower() in names for field in ("id", "key", "name", "model")):
            return row
        if isinstance(aliases := row.get("aliases"), list) and model_id in aliases:
            return row
    return {}


async def _installed(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> Json:
    return _row(await _ask(http, f"{endpoint.root}/api/tags"), "models", model_id)


async def is_ollama_cloud(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> bool:
    """Whether this is Ollama, and the model is only a stand-in for one that runs elsewhere."""
    return bool((await _installed(http, endpoint, model_id)).get("remote_host"))


async def _anthropic(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> Facts:
    url = f"{endpoint.root}/v1/models/{quote(model_id, safe='')}"
    model = await _ask(http, url, headers=_ANTHROPIC_VERSION)
    abilities: dict[Option, str] = {
        "citations": "citations",
        "schema": "structured_outputs",
        "reasoning": "effort",
    }
    lacking = tuple(
        option
        for option, ability in abilities.items()
        if _dig(model, "capabilities", ability, "supported") is False
    )
    return Facts(number(model.get("max_input_tokens")), number(model.get("max_tokens")), lacking)


async def _llama_cpp(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> Facts:
    properties = await _ask(http, f"{endpoint.root}/props")
    if not (context := number(_dig(properties, "default_generation_settings", "n_ctx"))):
        return Facts()
    listing = await _ask(http, f"{endpoint.root}/v1/models")
    model = _row(listing, "data", model_id) or next(iter(_rows(listing, "data")), {})
    size = _dig(model, "meta", "n_params")
    named = parameters_in(str(model.get("id", "")))
    return Facts(context, parameters=size if isinstance(size, int) else named)


async def _ollama(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> Facts:
    running = await _ask(http, f"{endpoint.root}/api/ps")
    if "models" in running and not _row(running, "models", model_id):
        # Only a loaded model has a size, and a request without a prompt loads it.
        await _ask(
            http, f"{endpoint.root}/api/generate", {"model": model_id}, timeout=_TIME_TO_LOAD
        )
        running = await _ask(http, f"{endpoint.root}/api/ps")
    model = _row(running, "models", model_id)
    described = model if "details" in model else await _installed(http, endpoint, model_id)
    return Facts(
        number(model.get("context_length")),
        parameters=parameters_in(str(_dig(described, "details", "parameter_size"))),
        runs_on_cpu=model.get("size_vram") == 0,
    )


async def _lm_studio(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> Facts:
    model = _row(await _ask(http, f"{endpoint.root}/api/v1/models"), "models", model_id)
    loaded = _rows(model, "loaded_instances")
    context = min((number(_dig(one, "config", "context_length")) for one in loaded), default=0)
    return Facts(context, parameters=parameters_in(str(model.get("params_string"))))


async def _gemini(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> Facts:
    name = quote(model_id.removeprefix("models/"), safe="")
    model = await _ask(http, f"{endpoint.url.removesuffix('/openai')}/models/{name}")
    return Facts(number(model.get("inputTokenLimit")), number(model.get("outputTokenLimit")))


async def _listed(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> Facts:
    model = _row(await _ask(http, f"{endpoint.url}/models"), "data", model_id)
    # The names that vLLM, OpenRouter, Groq and Mistral use.
    names = ("max_model_len", "context_length", "context_window", "max_context_length")
    context = next(filter(None, (number(model.get(name)) for name in names)), 0)
    output = _dig(model, "top_provider", "max_completion_tokens")
    found = Facts(context, number(output or model.get("max_completion_tokens")))
    accepted = model.get("supported_parameters")
    if isinstance(accepted, list) and not {"reasoning", "reasoning_effort"} & {*map(str, accepted)}:
        return replace(found, unsupported=("reasoning",))
    return found


async def facts(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> Facts:
    if endpoint.wire == "anthropic":
        found = await _anthropic(http, endpoint, model_id)
        if found.context_tokens or endpoint.host:
            return found
    if endpoint.host_name in ("OpenAI", "Azure"):  # their lists give no sizes
        return Facts()
    if endpoint.host:
        ask = _gemini if endpoint.host_name == "Gemini" else _listed
        return await ask(http, endpoint, model_id)
    own = {"llamacpp": _llama_cpp, "ollama": _ollama, "lmstudio": _lm_studio}
    asks = [own[endpoint.kind]] if endpoint.kind in own else [*own.values(), _listed]
    answers = await asyncio.gather(*(ask(http, endpoint, model_id) for ask in asks))
    return max(answers, key=lambda found: (found.context_tokens > 0, found.parameters > 0))


async def model_ids(http: httpx2.AsyncClient, endpoint: Endpoint) -> list[str]:
    """Raises, as a request for a reply would, if the address or the key is wrong."""
    if deployment := endpoint.url.partition("/openai/deployments/")[2]:
        return [deployment]  # such an address serves one model, and has no list
    path = "/v1/models?limit=1000" if endpoint.wire == "anthropic" else "/models"
    response = await http.get(endpoint.url + path, headers=_ANTHROPIC_VERSION)
    if not response.is_success:
        raise Reported(response.text, response)
    if "json" not in response.headers.get("content-type", ""):
        raise NotAModelServer
    ids = [str(row.get("id", "")).removeprefix("models/") for row in _rows(response.json(), "data")]
    not_for_talk = re.compile("embed|whisper|tts|dall-e|moderation|image|audio|realtime|transcribe")
    return [name for name in ids if name and not not_for_talk.search(name)]
