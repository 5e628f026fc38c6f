import zipfile

import pytest

from companion_tui.audit.auditor import audit
from companion_tui.base.settings import changing_settings, load_settings
from companion_tui.encounter import flagging
from companion_tui.encounter.transcript import Review
from companion_tui.export.formats import FORMATS
from companion_tui.export.names import public_names
from companion_tui.export.publication import Publication
from companion_tui.tui.dialogs.name import once_named
from tests.support.encounters import LETTERS, converse
from tests.support.tui import running, type_in, until


@pytest.fixture(autouse=True)
def login(monkeypatch):
    monkeypatch.setenv("LOGNAME", "Frontdesk")


@pytest.fixture
def signed(make_persona):
    """As the first release signed things: with this computer's login, and with another's."""
    persona = make_persona(*LETTERS)
    encounter = converse(persona, persona.folder / "encounters" / "a.toml", ("1945", "Well?"))
    turn = encounter.transcript.turns[0]
    turn.flags[0].status, turn.flags[0].decided_by = "confirmed", "Frontdesk"
    flagging.add_flag(turn, 0, 7, "other").by = "archivist2"
    rule = 'format = 1\n[[rule]]\ntext = "gale"\nverdict = "flag"\nby = "Frontdesk"\n'
    (persona.folder / "lexicon.toml").write_text(rule)
    turn.flags += audit("A gale", turn.as_anchor(), persona).flags
    assert "Frontdesk" in turn.flags[-1].evidence
    turn.reviewed_by = "Frontdesk; archivist2; A Curator"
    turn.reviews.append(Review(by="Frontdesk", decision="rejected"))
    encounter.save()
    return encounter


def test_no_export_or_pack_holds_a_login_name(run, signed, tmp_path):
    before = signed.path.read_bytes()
    publication = Publication(signed, signed.transcript.turns)
    texts = {name: each.write(publication) for name, each in FORMATS.items()}
    run("pack", signed.persona().folder, "--out", tmp_path / "a.companion")
    with zipfile.ZipFile(tmp_path / "a.companion") as pack:
        texts |= {name: pack.read(name).decode() for name in ("encounters/a.toml", "lexicon.toml")}
    assert [n for n, text in texts.items() if "Frontdesk" in text or "archivist2" in text] == []
    assert "the curator; curator 2; A Curator" in texts["csv"]
    assert "edited by hand" not in texts["html"] and signed.path.read_bytes() == before


def test_a_new_flag_is_never_signed_with_the_login(signed):
    assert flagging.add_flag(signed.transcript.turns[0], 0, 7, "other").by == "the curator"


def test_a_name_that_was_given_is_printed():
    with changing_settings() as settings:
        settings.curator = "edith"
    names = ["edith", "Nora", "N. Hale", "E.H.", "林"]
    assert list(map(public_names(), names)) == names


async def test_the_app_asks_for_the_name_once_and_before_it_is_used():
    names = []
    async with running() as pilot:
        pilot.app.has_asked_name = False
        once_named(pilot.app, lambda: names.append(flagging.curator_name()))
        await until(pilot, "What is your name?")
        await type_in(pilot, "A Curator")
        await pilot.press("enter")
        await until(pilot, lambda: names)
        once_named(pilot.app, lambda: names.append(flagging.curator_name()))
    assert names == ["A Curator"] * 2 and load_settings().curator == "A Curator"
