"""A stranger's persona or transcript cannot leave its folder, pick an endpoint, or give consent."""

import shutil

import pytest

from companion_tui.base.text import digest
from tests.support.encounters import LETTERS, converse
from tests.support.faults import needs_posix

SECRET = "The roof safe opens with the word marmalade."


@pytest.fixture
def sent(make_persona):
    return make_persona(*LETTERS, folder="inbox/sent")


@pytest.fixture
def private(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/1.txt").write_text(SECRET)
    return tmp_path / "private"


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def assert_refused(run, folder):
    for command in ("ask", "context"):
        question = ["The roof?"] if command == "ask" else []
        result = run(command, folder, *question, "--at", "1945")
        assert result.exit_code == 2 and "outside" in result.stderr
        assert "marmalade" not in result.stdout + result.stderr


@pytest.mark.parametrize("key", ["file", "text_file"])
@pytest.mark.parametrize("place", ["../../private/1.txt", "{private}/1.txt"])
def test_a_catalog_cannot_name_a_file_elsewhere(sent, private, run, key, place):
    catalog, place = sent.folder / "catalog.toml", place.format(private=private.as_posix())
    edit(catalog, sent.catalog.sources[0].sha256, digest(SECRET))
    edit(catalog, 'file = "documents/1.txt"', f'{key} = "{place}"')
    assert_refused(run, sent.folder)


@needs_posix
@pytest.mark.parametrize("link", ["documents/1.txt", "documents", "prompt.md", "catalog.toml"])
def test_a_link_cannot_read_a_file_elsewhere(sent, private, run, link):
    edit(sent.folder / "catalog.toml", sent.catalog.sources[0].sha256, digest(SECRET))
    path = sent.folder / link
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    path.symlink_to(private if link == "documents" else private / "1.txt")
    assert_refused(run, sent.folder)


@needs_posix
@pytest.mark.parametrize("link", ["documents", "read"])
def test_a_link_cannot_have_files_written_elsewhere(sent, private, box, run, link):
    shutil.rmtree(sent.folder / link, ignore_errors=True)
    (sent.folder / link).symlink_to(private)
    result = run("add", sent.folder, box)
    assert "outside" in result.stdout + result.stderr
    assert [path.name for path in private.iterdir()] == ["1.txt"]


def test_a_catalogs_address_is_never_contacted(sent, serve, run):
    server = serve()
    edit(sent.folder / "catalog.toml", 'file = "documents/1.txt"', f'url = "{server.url}/1.txt"')
    result = run("ask", sent.folder, "The roof?")
    assert result.exit_code == 3 and "by hand" in result.stderr
    assert not server.traffic


def test_no_file_chooses_the_model_or_the_endpoint(sent, serve, run):
    server = serve()
    path = converse(sent, sent.folder / "encounters/visit.toml", ("1945", "The roof?")).path
    planted = f'format = 1\nmodel = "openai:theirs"\nbase_url = "{server.url}"\n'
    for file in (path, sent.folder / "persona.toml", sent.folder / "catalog.toml"):
        edit(file, "format = 1\n", planted)
    (sent.folder / "settings.toml").write_text(planted)
    assert run("ask", sent.folder, "The roof?", "--save", path).exit_code == 0
    assert run("replay", path).exit_code == 0
    assert run("verify", path).exit_code == 0
    assert not server.traffic


def test_consent_does_not_travel_with_a_persona(sent, serve, run, home, tmp_path, monkeypatch):
    server = serve(hosted=True)
    ask = ("ask", sent.folder, "The roof?", *server.options())
    run(*ask, "--allow-remote", "--save", sent.folder / "encounters/visit.toml")
    assert len(server.requests) == 1
    shutil.copytree(home, sent.folder, dirs_exist_ok=True)
    edit(sent.folder / "persona.toml", "format = 1\n", "format = 1\nallow_remote = true\n")
    monkeypatch.setenv("COMPANION_HOME", str(tmp_path / "another-home"))
    monkeypatch.chdir(sent.folder)
    assert run(*ask).exit_code == 2
    assert run("replay", "encounters/visit.toml", *server.options()).exit_code == 2
    assert len(server.requests) == 1
