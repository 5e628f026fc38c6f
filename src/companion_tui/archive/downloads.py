"""Pinned downloads: a file is known by its hash, wherever it comes from."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.files import explained, rename
from companion_tui.base.home import data_dir, is_loopback, is_offline
from companion_tui.base.progress import Progress, no_progress

if TYPE_CHECKING:
    import httpx2

_SHA256 = re.compile("[0-9a-f]{64}")
_ATTEMPTS = 3


class _Failed(Exception):
    """Why a download did not arrive, as a clause."""


def stored_path(sha256: str) -> Path:
    if not _SHA256.fullmatch(sha256):
        raise InputError(
            f"{sha256!r} is not a SHA-256 hash.", "Mend the source's sha256 in catalog.toml."
        )
    return data_dir() / "downloads" / sha256


def fetch(
    url: str,
    sha256: str,
    name: str,
    progress: Progress = no_progress,
    *,
    trusted: bool = True,
    folder: Path | None = None,
) -> Path:
    """The file with this hash: as kept, as put there by hand, from the mirror, or from `url`.

    Pass `trusted=False` for an address that someone else chose. It is then never contacted.
    """
    path = folder / sha256 if folder else stored_path(sha256)
    if path.exists():
        return path
    part = path.with_suffix(".part")
    with explained("save", path), _only_fetcher(path, name, progress):
        if path.exists():
            return path
        if found := _find(_put_by_hand(path.parent), sha256, name):
            return rename(found, path)
        if found := _find(_mirrored(), sha256, name):
            progress(f"Copying {name} from the mirror", 0, 0)
            shutil.copyfile(found, part)
            return rename(part, path)
        try:
            if not trusted:
                raise _Failed("Companion does not contact addresses chosen by other people")
            _download(url, sha256, part, f"Downloading {name}", progress)
        except _Failed as failure:
            raise _by_hand(url, name, path.parent, str(failure)) from failure
        return rename(part, path)


@contextmanager
def _only_fetcher(path: Path, name: str, progress: Progress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_suffix(".lock"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            progress(f"Waiting for another window to download {name}", 0, 0)
    try:
        yield
    finally:
        lock.release()


def _by_hand(url: str, name: str, folder: Path, reason: str) -> ServiceError:
    strays = {path.name for path in _put_by_hand(folder)}
    wrong = f" The {name} that is there now is not the pinned file." if name in strays else ""
    return ServiceError(
        f"Could not download {name}: {reason}.",
        f"Fetch {url} by hand, put it unchanged in the folder {folder} and try again.{wrong}",
    )


def _put_by_hand(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not _SHA256.fullmatch(path.stem)]


def _mirrored() -> Iterable[Path]:
    mirror = os.environ.get("COMPANION_MIRROR")
    return Path(mirror).expanduser().rglob("*") if mirror else ()


def _find(paths: Iterable[Path], sha256: str, name: str) -> Path | None:
    """Try the likeliest names first, and then the smallest files."""
    files = []
    for path in paths:
        with suppress(OSError):
            if path.is_file():
                stat = path.stat()
                files.append((path.name not in (name, sha256), stat.st_size, stat.st_mtime, path))
    for _, size, modified, path in sorted(files):
        with suppress(OSError):
            if _remembered_hash(path, size, modified) == sha256:
                return path
    return None


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=4096)
def _remembered_hash(path: Path, size: int, modified: float) -> str:
    return _hash(path)


def _check_allowed(url: object) -> None:
    if is_offline() and not is_loopback(str(url)):
        raise _Failed("COMPANION_OFFLINE is set")


def _download(url: str, sha256: str, part: Path, label: str, progress: Progress) -> None:
    _check_allowed(url)
    import httpx2

    reason = ""
    with httpx2.Client(
        follow_redirects=True,
        timeout=httpx2.Timeout(30, connect=8),
        trust_env=not is_loopback(url),  # a proxy cannot reach our loopback
        headers={"Accept-Encoding": "identity"},  # so that byte ranges count the file's own bytes
        event_hooks={"request": [lambda request: _check_allowed(request.url)]},
    ) as client:
        for _ in range(_ATTEMPTS):
            had = part.stat().st_size if part.exists() else 0
            try:
                _receive(client, url, part, had, label, progress)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                reason = f"the connection failed ({str(error) or type(error).__name__})"
                if not part.exists() or part.stat().st_size == had:
                    break
                continue
            if part.exists() and _hash(part) == sha256:
                return
            part.unlink(missing_ok=True)
            reason = "what arrived does not match the pinned hash"
            if not had:  # otherwise the part that we resumed from may be at fault
                break
    raise _Failed(reason)


def _receive(
    client: "httpx2.Client", url: str, part: Path, had: int, label: str, progress: Progress
) -> None:
    with client.stream("GET", url, headers={"Range": f"bytes={had}-"} if had else {}) as response:
        if had and response.status_code == 416:  # we have it all already
            return
        if response.status_code not in (200, 206):
            raise _Failed(f"the server answered {response.status_code} {response.reason_phrase}")
        done = had if response.status_code == 206 else 0
        length = response.headers.get("Content-Length", "")
        total = done + int(length) if length.isdecimal() else 0
        with part.open("ab" if done else "wb") as file:
            for chunk in response.iter_bytes():
                done += file.write(chunk)
                progress(label, done, total)
