"""The user's own settings. Nothing in a persona or transcript can stand in for them."""

from collections.abc import Iterator
from contextlib import contextmanager

from companion_tui.base.home import config_dir
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile


class Settings(Record, kw_only=True):
    format: int = FORMAT
    curator: str = ""  # the name on this person's flags and scores
    theme: str = ""
    model: str = ""  # the app's last choice; commands use `archive` unless told otherwise
    base_url: str = ""
    context_tokens: int = 0
    request_tokens: int = 0  # the most that one request may take; 0 for the usual limit
    model_options: dict[str, str | int | bool] = {}  # named in `providers.choice`
    embedding_model: str = ""
    keyring_names: list[str] = []  # the keys that are in the system keyring; never the keys
    keys: dict[str, str] = {}  # binding id to key


def _file() -> StoredFile[Settings]:
    return StoredFile(Settings, config_dir() / "settings.toml")


def load_settings() -> Settings:
    file = _file()
    return file.load() if file.path.exists() else Settings()


@contextmanager
def changing_settings() -> Iterator[Settings]:
    file = _file()
    settings = file.load() if file.path.exists() else Settings()
    yield settings
    file.save(settings)
