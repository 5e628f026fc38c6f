"""Asking a server about itself: its models, and the context size that it will really honour."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx2

from companion_tui.providers.served.endpoint import Endpoint
from companion_tui.providers.served.failures import NotAModelServer, Reported
from companion_tui.providers.served.wire import Json, Option, number

_TIME_TO_LOAD = 120.0
_ANTHROPIC_VERSION = {"anthropic-version": "2023-06-01"}


@dataclass(frozen=True)
class Facts:
    context_tokens: int = 0
    most_output: int = 0
    unsupported: tuple[Option, ...] = ()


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
    return {}


async def passes_on(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> bool:
    """Whether this is Ollama, and the model is only a stand-in for one that runs elsewhere."""
    listing = await _ask(http, f"{endpoint.root}/api/tags")
    return bool(_row(listing, "models", model_id).get("remote_host"))


async def _anthropic(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> Facts:
    url = f"{endpoint.root}/v1/models/{quote(model_id, safe='')}"
    model = await _ask(http, url, headers=_ANTHROPIC_VERSION)
    abilities: dict[Option, str] = {"citations": "citations", "schema": "structured_outputs"}
    lacking = tuple(
        option
        for option, ability in abilities.items()
        if _dig(model, "capabilities", ability, "supported") is False
    )
    return Facts(number(model.get("max_input_tokens")), number(model.get("max_tokens")), lacking)


async def _llama_cpp(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> int:
    properties = await _ask(http, f"{endpoint.root}/props")
    return number(_dig(properties, "default_generation_settings", "n_ctx"))


async def _ollama(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> int:
    running = await _ask(http, f"{endpoint.root}/api/ps")
    if "models" in running and not _row(running, "models", model_id):
        # Only a loaded model has a size, and a request without a prompt loads it.
        await _ask(
            http, f"{endpoint.root}/api/generate", {"model": model_id}, timeout=_TIME_TO_LOAD
        )
        running = await _ask(http, f"{endpoint.root}/api/ps")
    return number(_row(running, "models", model_id).get("context_length"))


async def _lm_studio(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> int:
    model = _row(await _ask(http, f"{endpoint.root}/api/v1/models"), "models", model_id)
    loaded = _rows(model, "loaded_instances")
    return min((number(_dig(one, "config", "context_length")) for one in loaded), default=0)


async def _listed(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> int:
    model = _row(await _ask(http, f"{endpoint.url}/models"), "data", model_id)
    names = ("max_model_len", "context_length", "context_window")
    return next(filter(None, (number(model.get(name)) for name in names)), 0)


async def facts(http: httpx2.AsyncClient, endpoint: Endpoint, model_id: str) -> Facts:
    if endpoint.wire == "anthropic":
        found = await _anthropic(http, endpoint, model_id)
        if found.context_tokens or endpoint.is_official:
            return found
    if endpoint.is_official:
        return Facts()
    own = {"llamacpp": _llama_cpp, "ollama": _ollama, "lmstudio": _lm_studio}
    ways = [own[endpoint.kind]] if endpoint.kind in own else [*own.values(), _listed]
    sizes = await asyncio.gather(*(way(http, endpoint, model_id) for way in ways))
    return Facts(next(filter(None, sizes), 0))


async def model_ids(http: httpx2.AsyncClient, endpoint: Endpoint) -> list[str]:
    """Raises, as a request for a reply would, if the address or the key is wrong."""
    path = "/v1/models?limit=1000" if endpoint.wire == "anthropic" else "/models"
    response = await http.get(endpoint.url + path, headers=_ANTHROPIC_VERSION)
    if not response.is_success:
        raise Reported(response.text, response)
    if "json" not in response.headers.get("content-type", ""):
        raise NotAModelServer
    ids = [str(row.get("id", "")) for row in _rows(response.json(), "data")]
    not_for_talk = re.compile("embed|whisper|tts|dall-e|moderation|image|audio|realtime|transcribe")
    return [name for name in ids if name and not not_for_talk.search(name)]
