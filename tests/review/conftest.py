import pytest

from tests.support.verdicts import LETTERS, ScriptedVerdicts

SHEET = """id,question,answer
a,How is the house?,The roof stood.
b,Whom have you met?,I once met a bishop.
c,What do you keep [b]?,I love my bees <i>.
"""


@pytest.fixture
def verdicts(monkeypatch):
    return ScriptedVerdicts(monkeypatch, passed_over=())


@pytest.fixture
def persona(make_persona):
    return make_persona(*LETTERS)


@pytest.fixture
def sheet(tmp_path):
    (path := tmp_path / "answers.csv").write_text(SHEET)
    return path


@pytest.fixture
def reviewed(run, sheet, persona, verdicts):
    """The transcript of the sheet, weighed, and not yet judged."""
    assert run("review", sheet, "--persona", persona.folder, "--at", "1945").exit_code == 0
    return sheet.with_name("answers-review.toml")
