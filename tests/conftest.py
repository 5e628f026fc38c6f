import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from tests.support.browsers import chromium, watched
from tests.support.personas import build_persona

pytest_plugins = ["tests.support.servers", "tests.support.downloaded"]

SHARED = Path(__file__).parents[2] / "shared"
_CLEARED = ("COMPANION_MIRROR", "COMPANION_MODELS", "NO_COLOR")

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=5000)
settings.load_profile("long" if os.environ.get("COMPANION_LONG_TESTS") else "quick")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has an empty home, no keys, and no network beyond loopback."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_")) or name in _CLEARED:
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("COMPANION_HOME", str(folder))
    monkeypatch.setenv("COMPANION_OFFLINE", "1")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    return folder


@pytest.fixture
def shared(monkeypatch):
    """The real test data, which also serves as the mirror for pinned downloads."""
    if not (SHARED / "corpora").is_dir():
        pytest.skip("the real test data is not beside the project, in ../shared")
    monkeypatch.setenv("COMPANION_MIRROR", str(SHARED / "corpora"))
    return SHARED


@pytest.fixture
def make_persona(tmp_path):
    """`make_persona(letter("1943", "Text"), ..., name="A Writer")`; see `support/personas.py`."""
    return lambda *letters, folder="writer", **profile: build_persona(
        tmp_path / folder, letters, **profile
    )


@pytest.fixture
def run():
    """Run a command in this process. The result has `exit_code`, `stdout` and `stderr`."""
    from companion_tui.cli.root import companion

    return lambda *args, stdin=None: CliRunner().invoke(
        companion, [str(arg) for arg in args], input=stdin, catch_exceptions=False
    )


@pytest.fixture
def browser_page():
    """A page in real Chromium. The test fails if it fetches anything, or a script breaks."""
    with chromium() as browser, watched(browser) as context:
        yield context.new_page()
