"""Pinned downloads: a file is known by its hash, wherever it comes from."""

import os
from pathlib import Path

from companion_tui.base.errors import ServiceError
from companion_tui.base.files import inside, write_atomic
from companion_tui.base.home import data_dir
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import digest


def stored_path(sha256: str) -> Path:
    return inside(data_dir() / "downloads", sha256)


def fetch(url: str, sha256: str, name: str, progress: Progress = no_progress) -> Path:
    path = stored_path(sha256)
    if path.exists():
        return path
    if mirror := os.environ.get("COMPANION_MIRROR"):
        for candidate in Path(mirror).rglob("*"):
            if candidate.is_file() and digest(content := candidate.read_bytes()) == sha256:
                write_atomic(path, content)
                return path
    raise ServiceError(f"{name} is not here.", f"Fetch {url} by hand and save it as {path}.")
