"""Real models are downloaded once, by the product, and kept from run to run."""

import os
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import pytest
from filelock import FileLock

from companion_tui.base.errors import ServiceError


@contextmanager
def lasting_home():
    """For a session fixture: a test's own home is empty, and may not use the network."""
    usual = platformdirs.user_cache_path("companion-tui-tests")
    cache = Path(os.environ.get("COMPANION_TEST_CACHE") or usual)
    with pytest.MonkeyPatch.context() as patch, FileLock(cache / "lock"):
        patch.setenv("COMPANION_HOME", str(cache))
        try:
            yield cache
        except ServiceError:
            if os.environ.get("COMPANION_OFFLINE"):
                pytest.skip("COMPANION_OFFLINE is set, and the model has not been downloaded")
            raise
