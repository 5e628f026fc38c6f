"""Keys, from the environment or the system keyring. Each belongs to one address.

A key is known by the name of its environment variable, in the keyring too.
"""

import os
import re
from contextlib import suppress

from companion_tui.base.errors import InputError
from companion_tui.base.settings import changing_settings, load_settings

_KEYRING_SERVICE = "companion-tui"
_SHORTEST_SECRET = 12  # anything shorter is a placeholder such as "ollama", and a word in prose
_HOLDS_A_KEY = re.compile(r"(ANTHROPIC|OPENAI)_(API_KEY|AUTH_TOKEN|ADMIN_KEY)|COMPANION_KEY_\w+")
_in_use: set[str] = set()
_for_now: dict[str, str] = {}


def in_environment() -> dict[str, str]:
    return {name: os.environ[name].strip() for name in os.environ if _HOLDS_A_KEY.fullmatch(name)}


def guard(key: str) -> str:
    """Keep `key` out of every reply and message from now on."""
    _in_use.add(key)
    return key


def known() -> list[str]:
    keys = _in_use.union(in_environment().values())
    return sorted((key for key in keys if len(key) >= _SHORTEST_SECRET), key=len, reverse=True)


def scrub(text: str) -> str:
    for key in known():
        text = text.replace(key, "[key removed]")
    return text


def find(name: str) -> str:
    """The key, or "". The keyring may ask to be unlocked, so keep this off the screen's thread."""
    key = _for_now.get(name) or os.environ.get(name, "").strip() or _from_keyring(name)
    return checked(key, f"The key in {name}") if key else ""


def source(name: str) -> str:
    """Where the key is kept: "memory", "environment", "keyring", or "" if there is none."""
    if name in _for_now:
        return "memory"
    if os.environ.get(name, "").strip():
        return "environment"
    return "keyring" if _from_keyring(name) else ""


def store(name: str, key: str) -> None:
    import keyring

    key = checked(key)
    with suppress(Exception):  # each system's keyring fails in its own way
        if has_keyring():
            keyring.set_password(_KEYRING_SERVICE, name, key)
    if _read_keyring(name) != key:
        raise InputError(
            "The key was not kept: this computer has no keyring, or it is locked.",
            f"Set the environment variable {name} instead.",
        )
    with changing_settings() as settings:
        settings.keyring_names = sorted({*settings.keyring_names, name})


def use_for_now(name: str, key: str) -> None:
    """Use a key until this process ends, without keeping it anywhere."""
    _for_now[name] = checked(key)


def forget(name: str) -> bool:
    import keyring

    if not _from_keyring(name):
        return False
    with suppress(Exception):
        keyring.delete_password(_KEYRING_SERVICE, name)
    if _from_keyring(name):
        raise InputError("The keyring would not let go of the key.", "Unlock it and try again.")
    with changing_settings() as settings:
        settings.keyring_names.remove(name)
    return True


def has_keyring() -> bool:
    """Backends that would write the key to a plain file rank below 1, and do not count."""
    import keyring

    with suppress(Exception):
        backend = keyring.get_keyring()
        return float(getattr(backend, "backends", [backend])[0].priority) >= 1
    return False


def _from_keyring(name: str) -> str:
    """Only for a key that we put there: merely looking can make a keyring ask for its password."""
    return _read_keyring(name) if name in load_settings().keyring_names else ""


def _read_keyring(name: str) -> str:
    import keyring

    with suppress(Exception):
        return keyring.get_password(_KEYRING_SERVICE, name) or ""
    return ""


def checked(key: str, what: str = "That key") -> str:
    key = key.strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise InputError(
            f"{what} is empty, or holds a space or an unusual character.",
            "Copy it again from the provider's site.",
        )
    return guard(key)
