"""Real models are downloaded once, by the product, and kept from run to run."""

import os
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import pytest
from filelock import FileLock

from companion_tui.base.errors import ServiceError
from companion_tui.search.models import store
from companion_tui.search.models.evidence import open_evidence
from companion_tui.search.models.pinned import EVIDENCE, MULTILINGUAL

_OFFLINE = bool(os.environ.get("COMPANION_OFFLINE"))  # as the person running the tests set it


@contextmanager
def lasting_home():
    """For a session fixture: a test's own home is empty, and may not use the network."""
    usual = platformdirs.user_cache_path("companion-tui-tests")
    cache = Path(os.environ.get("COMPANION_TEST_CACHE") or usual)
    with pytest.MonkeyPatch.context() as patch, FileLock(cache / "lock"):
        patch.setenv("COMPANION_HOME", str(cache))
        if not _OFFLINE:  # a test may ask for the fixture late, from inside its own home
            patch.delenv("COMPANION_OFFLINE", raising=False)
        try:
            yield cache
        except ServiceError:
            if _OFFLINE:
                pytest.skip("COMPANION_OFFLINE is set, and the model has not been downloaded")
            raise


def _models_folder(models):
    with lasting_home(), pytest.MonkeyPatch.context() as patch:
        patch.delenv("COMPANION_MIRROR", raising=False)
        if not store.is_downloaded(models):
            store.download(models)
        return store.models_dir()


@pytest.fixture(scope="session")
def evidence_folder():
    return _models_folder(EVIDENCE)


@pytest.fixture(scope="session")
def multilingual_folder(evidence_folder):
    return _models_folder(MULTILINGUAL)


@pytest.fixture
def evidence_models(evidence_folder, home, monkeypatch):
    """The real evidence models, for the test and for any command that it runs."""
    monkeypatch.setenv("COMPANION_MODELS", str(evidence_folder))
    return open_evidence()


@pytest.fixture
def multilingual_model(multilingual_folder, evidence_models):
    """The multilingual model as well."""
