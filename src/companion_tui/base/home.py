"""Where settings, the user's work and caches live, and whether the network may be used."""

import ipaddress
import os
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

_APP = "companion-tui"


def _moved(name: str) -> Path | None:
    home = os.environ.get("COMPANION_HOME")
    return Path(home).expanduser().absolute() / name if home else None


def config_dir() -> Path:
    return _moved("config") or platformdirs.user_config_path(_APP, appauthor=False)


def data_dir() -> Path:
    return _moved("data") or platformdirs.user_data_path(_APP, appauthor=False)


def cache_dir() -> Path:
    """The cache folder. Anything in it may be deleted or damaged at any time."""
    return _moved("cache") or platformdirs.user_cache_path(_APP, appauthor=False)


def bundled_dir() -> Path:
    """Inside the package when installed from a wheel, and at the top of a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "personas"
    return installed if installed.is_dir() else package.parents[1] / "personas"


def is_offline() -> bool:
    return os.environ.get("COMPANION_OFFLINE", "") not in ("", "0")


def is_loopback(url: str) -> bool:
    """Whether `url` names this machine, judged without asking a name server."""
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
