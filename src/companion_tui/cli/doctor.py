"""What `doctor` looks at. None of it uses the network."""

import os
import platform
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal

from companion_tui.archive.readers import scans
from companion_tui.base import home
from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.extras import install_advice
from companion_tui.base.files import explained
from companion_tui.base.settings import load_settings
from companion_tui.base.text import count
from companion_tui.persona.registry import open_persona, persona_references
from companion_tui.providers import consent, discovery, keys, prices
from companion_tui.search.models import store
from companion_tui.search.models.evidence import open_evidence
from companion_tui.search.models.meaning import open_meaning
from companion_tui.search.models.pinned import EVIDENCE, MULTILINGUAL, Models
from companion_tui.version import __version__

State = Literal["ok", "absent", "broken"]
_IGNORED = ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OLLAMA_HOST")


@dataclass(frozen=True)
class Check:
    section: str
    name: str
    state: State  # absent: optional, and not set up
    detail: str
    mend: str = ""


def attempt(section: str, name: str, look: Callable[[], str], otherwise: State = "broken") -> Check:
    try:
        return Check(section, name, "ok", look())
    except CompanionError as error:
        return Check(section, name, otherwise, error.cause, error.next_step)


def _writable(folder: Path) -> str:
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    with explained("write to", folder), tempfile.TemporaryFile(dir=nearest):
        return str(folder)


def _settings() -> str:
    load_settings()
    consent.agreements()
    prices.table()
    return _writable(home.config_dir())


def _this_computer() -> Iterator[Check]:
    section = "This computer"
    system = f"Python {platform.python_version()} on {platform.system()}"
    yield Check(section, "Companion", "ok", f"{__version__}, with {system}")
    yield attempt(section, "Settings", _settings)
    yield attempt(section, "Your work", lambda: _writable(home.data_dir()))
    yield attempt(section, "Cache", lambda: _writable(home.cache_dir()))
    if keys.has_keyring():
        yield Check(section, "Keyring", "ok", "keys can be kept in it")
    else:
        yield Check(section, "Keyring", "absent", "There is none.", "Put keys in the environment.")
    if home.is_offline():
        mend = "Unset it to allow downloads and hosted models."
        yield Check(section, "Network", "absent", "COMPANION_OFFLINE is set.", mend)
    if (mirror := os.environ.get("COMPANION_MIRROR")) and not Path(mirror).expanduser().is_dir():
        yield Check(
            section, "Mirror", "broken", f"{mirror} is not a folder.", "Mend COMPANION_MIRROR."
        )


def _word_search() -> str:
    try:
        import_module("companion_tui.search.index")
    except ImportError as error:
        raise InputError(f"Search cannot start: {error}.", "Install Companion again.") from None
    return "ready"


def _meaning() -> str:
    open_meaning()
    return "ready"


def _evidence_at_work() -> str:
    store.verify(EVIDENCE)
    models = open_evidence()
    models.embed(["It rained."])
    models.rerank("Was it wet?", ["It rained."])
    if models.entail([("It rained all day.", "It rained.")]).argmax() != 0:
        raise InputError("They give wrong results on this computer.", "Please report this.")
    return "whole, and working"


def _multilingual_at_work() -> str:
    from companion_tui.search.models.embedding import pinned_embedder

    store.verify(MULTILINGUAL)
    pinned_embedder(*MULTILINGUAL)
    return "whole, and working"


def _downloaded(name: str, models: Models, look: Callable[[], str]) -> Check:
    is_here = all(store.path_of(file).exists() for model in models for file in model.files)
    return attempt("Documents", name, look, "broken" if is_here else "absent")


def _scans() -> str:
    if not scans.is_available():
        raise InputError("Scans cannot be read.", install_advice("ocr"))
    return "print and typescript can be read"


def _persona(reference: str) -> Check:
    try:
        persona = open_persona(reference)
        documents, missing = persona.catalog.documents, persona.texts.missing()
        sources = persona.texts.sources.values()
        lost = [s.name for s in sources if not s.url and not persona.texts.original(s).exists()]
    except CompanionError as error:
        return Check("Personas", Path(reference).name, "broken", error.cause, error.next_step)
    name, size = Path(reference).name, count(len(documents), "document")
    if lost:
        detail = f"{count(len(lost), 'original')} cannot be found, such as {lost[0]}."
        return Check("Personas", name, "broken", detail, f"Restore it in {persona.folder}.")
    if missing:
        return Check("Personas", name, "absent", f"{size}, downloaded on first use")
    return Check("Personas", name, "ok", size)


def _models() -> Iterator[Check]:
    try:
        for way in discovery.model_options():
            detail = way.state if way.ready else f"{way.state[0].upper()}{way.state[1:]}."
            yield Check("Models", way.model, "ok" if way.ready else "absent", detail, way.mend)
    except CompanionError as error:
        yield Check("Models", "Keys", "broken", error.cause, error.next_step)
    for name in filter(os.environ.get, _IGNORED):
        detail = "It is set, and ignored, so that nothing is redirected unseen."
        yield Check("Models", name, "absent", detail, "Give the address with --base-url.")


def checks() -> Iterator[Check]:
    yield from _this_computer()
    yield attempt("Documents", "Word search", _word_search)
    yield _downloaded("Evidence models", EVIDENCE, _evidence_at_work)
    yield _downloaded("Multilingual model", MULTILINGUAL, _multilingual_at_work)
    yield attempt("Documents", "Search by meaning", _meaning, "absent")
    yield attempt("Documents", "OCR", _scans, "absent")
    yield from map(_persona, persona_references())
    yield from _models()
