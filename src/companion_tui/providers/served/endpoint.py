"""An address, who stands behind it, and which key may be shown to it."""

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self
from urllib.parse import urlsplit

from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.home import is_loopback, is_offline
from companion_tui.providers.hosts import HOSTS, Host, host_name

if TYPE_CHECKING:
    import httpx2


@dataclass(frozen=True)
class Kind:
    title: str
    example: str
    wire: Literal["anthropic", "openai"] = "openai"
    key_name: str = ""  # of a hosted service


KINDS = {
    "anthropic": Kind("Anthropic", "anthropic:claude-sonnet-5-5", "anthropic", "ANTHROPIC_API_KEY"),
    "openai": Kind("OpenAI", "openai:gpt-6.2-sol", "openai", "OPENAI_API_KEY"),
    "ollama": Kind("Ollama", "ollama:llama3.2"),
    "lmstudio": Kind("LM Studio", "lmstudio:ID"),
    "llamacpp": Kind("llama.cpp", "llamacpp"),
}
USUAL_ADDRESSES = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com",
    "ollama": "http://127.0.0.1:11434",
    "lmstudio": "http://127.0.0.1:1234",
    "llamacpp": "http://127.0.0.1:8080",
}
_AZURE_API_VERSION = "2024-10-21"  # for a deployment's address that names none
# The SDKs add headers from the environment. Those are meant for the SDK's own service alone.
_HEADERS_FOR_ANYONE = {
    *("host", "accept", "accept-encoding", "connection", "user-agent", "anthropic-version"),
    *("content-type", "content-length", "transfer-encoding"),
}


def timeout_or(usual: float) -> float:
    """The seconds in COMPANION_TIMEOUT, or `usual`."""
    try:
        return max(0.05, float(os.environ["COMPANION_TIMEOUT"]))
    except (KeyError, ValueError):
        return usual


def default_timeout(url: str) -> float:
    """Seconds of silence to put up with. A server on a CPU can read for minutes."""
    return timeout_or(900 if is_loopback(url) else 300)


def _origin(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or (80, 443)[parts.scheme == "https"]


@dataclass(frozen=True)
class Endpoint:
    kind: str
    url: str  # as the SDK for its wire format wants it
    api_version: str = ""  # Azure's, sent with every request

    @classmethod
    def of(cls, kind: str, base_url: str = "") -> Self:
        """Only `base_url` can move a request: OPENAI_BASE_URL and its kin are never read."""
        url = (base_url or USUAL_ADDRESSES[kind]).strip().rstrip("/")
        try:
            parts = urlsplit(url)
            usable = _origin(url)[0] in ("http", "https") and bool(parts.hostname)
        except ValueError:
            usable = False
        if not usable or not url.isprintable() or " " in url or "\\" in url:
            raise InputError(
                "The base URL is not a web address.", "Write it like http://127.0.0.1:8080/v1."
            )
        version = re.fullmatch(r"api-version=(v1|preview|latest|[\d-]{10}(-preview)?)", parts.query)
        if "@" in parts.netloc or (parts.query and not version) or parts.fragment:
            raise InputError(
                "A base URL is saved in files, so it may not hold a password or a query.",
                "Give the plain address, and keep its key with `companion models key ADDRESS`.",
            )
        url = url.partition("?")[0].rstrip("/")
        if KINDS[kind].wire == "anthropic":
            return cls(kind, url.removesuffix("/messages").removesuffix("/v1"))
        if not parts.path.strip("/"):
            host = HOSTS.get(host_name(parts.netloc.lower()))
            return cls(kind, url + (host.path if host else "/v1"))
        usual = _AZURE_API_VERSION if "/openai/deployments/" in url else ""
        return cls(kind, url.removesuffix("/chat/completions"), version[1] if version else usual)

    @classmethod
    def named(cls, service: str) -> Self:
        """From a kind, such as `anthropic`, or an address."""
        if service.lower() in KINDS:
            return cls.of(service.lower())
        if "://" not in service:  # not repeated in the message, for it may be a key
            raise InputError("That is not a service.", f"Give {', '.join(KINDS)} or an address.")
        found = (cls.of(kind, service) for kind in KINDS)
        return next((one for one in found if one.is_official), cls.of("openai", service))

    @property
    def wire(self) -> Literal["anthropic", "openai"]:
        return KINDS[self.kind].wire

    @property
    def root(self) -> str:
        return self.url.removesuffix("/v1")

    @property
    def is_official(self) -> bool:
        """Anthropic's or OpenAI's own API."""
        is_hosted = bool(KINDS[self.kind].key_name)
        return is_hosted and _origin(self.url) == _origin(USUAL_ADDRESSES[self.kind])

    @property
    def host_name(self) -> str:
        """The key in `HOSTS`, or "" for a server that is not recognised."""
        if self.is_official:
            return KINDS[self.kind].title
        return host_name(urlsplit(self.url).netloc.lower())

    @property
    def host(self) -> Host | None:
        return HOSTS.get(self.host_name)

    @property
    def service(self) -> str:
        if self.is_official:
            return KINDS[self.kind].title
        if is_loopback(self.url) and not self.host:
            return ""
        parts = urlsplit(self.url)
        return parts.netloc.lower() + (" (unencrypted)" if parts.scheme == "http" else "")

    @property
    def who(self) -> str:
        """The subject of a sentence about it."""
        if self.host:
            return self.host_name
        kind = KINDS[self.kind]
        return f"{'The server' if kind.key_name else kind.title} at {urlsplit(self.url).netloc}"

    @property
    def key_name(self) -> str:
        """A different name for every address, so that no key can be sent to the wrong one."""
        if self.is_official:
            return KINDS[self.kind].key_name
        scheme, host, port = _origin(self.url)
        spelt = "".join(
            c if c.isascii() and c.isalnum() else "_" if c == "." else f"__{ord(c):X}__"
            for c in host
        ).replace("__2D__", "__")
        return (
            f"COMPANION_KEY_{spelt}{'' if (scheme, port) == ('https', 443) else f'_{port}'}".upper()
        )

    def check_reachable(self, service: str = "") -> None:
        """`service` is whoever a server on this machine would pass the request on to."""
        if is_offline() and (not is_loopback(self.url) or service != self.service):
            raise ServiceError(
                f"COMPANION_OFFLINE is set, so nothing can be sent to {service or self.service}.",
                "Unset it, or choose a model on this computer.",
            )

    def _key_headers(self, key: str, path: str) -> dict[str, str]:
        bearer = {"authorization": f"Bearer {key}"}
        if self.wire == "anthropic":
            return {"x-api-key": key} | ({} if self.is_official else bearer)
        if self.api_version or self.host_name == "Azure":
            return {"api-key": key}
        if self.host_name == "Gemini" and "/openai/" not in path:  # its own API, for a model's size
            return {"x-goog-api-key": key}
        return bearer

    def client(self, key: str, timeout: float = 0) -> "httpx2.AsyncClient":
        """It follows no redirect, and takes no proxy to this machine: neither was agreed to."""
        import httpx2

        self.check_reachable(self.service)

        async def vet(request: httpx2.Request) -> None:
            if not self.is_official:
                for name in set(request.headers) - _HEADERS_FOR_ANYONE:
                    del request.headers[name]
            if key:
                request.headers.pop("authorization", None)
                request.headers.update(self._key_headers(key, request.url.path))
            if self.api_version:
                request.url = request.url.copy_set_param("api-version", self.api_version)

        is_here = is_loopback(self.url)
        return httpx2.AsyncClient(
            timeout=httpx2.Timeout(
                timeout or default_timeout(self.url), connect=min(timeout or 8, 8)
            ),
            follow_redirects=False,
            trust_env=not is_here,
            verify=not (is_here and self.url.startswith("http:")),  # spares loading certificates
            event_hooks={"request": [vet]},
        )
