"""Every way in which a terminal hands over a path leads to the same file."""

import os
from pathlib import Path

import pytest

from companion_tui.base.paths import shortened, typed_path

pytestmark = pytest.mark.skipif(os.name == "nt", reason="These are the habits of Unix terminals.")


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(
    "typed",
    [
        "{}/my box",
        " '{}/my box' \n",
        '"{}/my box"',
        r"{}/my\ box",
        "file://{}/my%20box",
        "file://localhost{}/my%20box",
        "~/my box",
        "{}/my box\0",
    ],
)
def test_a_path_is_read_however_it_came(typed, exists, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    if exists:
        (tmp_path / "my box").touch()
    assert typed_path(typed.format(tmp_path)) == tmp_path / "my box"


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (r"a\ b", r"a\ b"),
        ("'draft'", "'draft'"),
        ("100%20", "100%20"),
        (r"Nora\'s\ \(1\)", "Nora's (1)"),
        ("'half quoted", "half quoted"),
    ],
)
def test_the_reading_that_exists_wins(typed, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).touch()
    assert typed_path(typed) == Path(name)


def test_an_unknown_users_home_is_left_as_typed():
    assert typed_path("~no-such-user/a") == Path("~no-such-user/a")


def test_the_home_folder_is_shortened():
    assert shortened(Path.home() / "letters") == "~/letters"
