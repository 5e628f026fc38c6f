"""A correction reaches earlier turns, and leaves their record as it was."""

import asyncio
import json

import pytest

from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.flagging import add_flag
from companion_tui.encounter.recheck import findings_today
from companion_tui.encounter.verdicts import weigh
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.metadata import remove, revise_all
from companion_tui.persona.editing.retype import retype
from companion_tui.tui.catalog.screen import open_place as open_catalog
from companion_tui.tui.encounter.screen import EncounterScreen
from tests.support.encounters import converse
from tests.support.shoebox import LETTER_BOOK, ORCHARD, ROOF, imported
from tests.support.tui import running, screen_text, until
from tests.support.verdicts import ScriptedVerdicts


@pytest.fixture
def editor(tmp_path):
    return Editor(imported(tmp_path, {"book.txt": LETTER_BOOK}))


@pytest.fixture
def path(editor, tmp_path):
    converse(editor.persona, tmp_path / "visit.toml", ("1960", "How was the gale?"))
    return tmp_path / "visit.toml"


def change(editor, index=0, **changes):
    editor.apply("edit", revise_all(editor.catalog, [editor.catalog.documents[index]], **changes))


def cut(editor, words, index=0):
    start = LETTER_BOOK.index(words)
    change(editor, index, cuts=[(start, start + len(words))])


def shown(path):
    encounter = Encounter.open(path)
    return findings_today(encounter, encounter.transcript.turns[0]).citations[0]


def retyped(editor):
    first = editor.catalog.documents[0]
    editor.apply("retype", retype(editor, first, editor.text(first).replace("gale", "gales")))


@pytest.mark.parametrize(
    ("correct", "status", "why"),
    [
        (lambda e: cut(e, ROOF), "not-theirs", "cut"),
        (lambda e: cut(e, "through the gale"), "not-theirs", "cut"),
        (lambda e: change(e, role="received", writer="Edith"), "not-theirs", "words of Edith"),
        (lambda e: change(e, date=HistoricalDate("1970")), "later", "after the anchor"),
        (retyped, "altered", "text was corrected"),
        (lambda e: e.apply("x", remove(e.catalog, e.catalog.documents[:1])), "absent", "removed"),
        (lambda e: cut(e, "two of the hens"), "exact", ""),
        (lambda e: cut(e, ORCHARD, 1), "exact", ""),
    ],
)
def test_a_quotation_follows_the_catalog_and_its_undoing(editor, path, correct, status, why):
    before = path.read_bytes()
    correct(editor)
    assert shown(path).status == status
    assert why in shown(path).note
    editor.undo()
    assert shown(path).status == "exact"
    assert path.read_bytes() == before


@pytest.mark.parametrize("form", ["html", "md", "csv"])
def test_no_export_vouches_for_cut_words(editor, path, run, form):
    assert "Verified quotation" in run("export", path, "--to", form).stdout
    cut(editor, ROOF)
    written = run("export", path, "--to", form).stdout
    assert "Verified quotation" not in written
    assert "Since cut" in written


def test_verify_passes_and_says_what_changed(editor, path, run):
    assert json.loads(run("verify", path, "--json").stdout)["corrections"] == []
    cut(editor, ROOF)
    result = run("verify", path)
    assert result.exit_code == 0
    assert "18 words taken out" in result.stdout
    assert "was exact, and is now not-theirs" in result.stdout


def test_a_sentence_loses_the_support_of_cut_words(editor, path, run, monkeypatch):
    ScriptedVerdicts(monkeypatch, {"roof": ("supported", ROOF)}, passed_over=())
    encounter = Encounter.open(path)
    asyncio.run(weigh(encounter, encounter.transcript.turns[0]))
    cut(editor, ROOF)
    encounter = Encounter.open(path)
    turn = encounter.transcript.turns[0]
    assert turn.claims[0].verdict == "supported"
    assert findings_today(encounter, turn).claims[0].verdict == "unsure"
    for form in ("html", "md"):
        assert "has since been corrected" in run("export", path, "--to", form).stdout
    result = run("verify", path)
    assert result.exit_code == 0 and "is now unsure" in result.stdout


def test_the_curators_flag_overrules_the_badge(path, run):
    encounter = Encounter.open(path)
    turn = encounter.transcript.turns[0]
    add_flag(turn, turn.citations[0].start, turn.citations[0].start + 8, "other", "Jean's note")
    encounter.save()
    assert (shown(path).status, shown(path).note) == ("flagged", "Jean's note")
    assert "Verified quotation" not in run("export", path, "--to", "md").stdout
    assert "flagged" not in [c.status for c in Encounter.open(path).transcript.turns[0].citations]
    assert run("verify", path).exit_code == 0


async def test_the_badge_changes_on_coming_back_from_the_catalog(path):
    async with running(lambda app: app.open_encounter(path)) as pilot:
        await until(pilot, "✓ exact")
        assert isinstance(pilot.app.screen, EncounterScreen)
        open_catalog(pilot.app, pilot.app.screen.persona, None)
        await until(pilot, "Catalog")
        await pilot.press("r", "end", "enter")
        await until(pilot, "Who wrote it?")
        await pilot.press("enter")
        await until(pilot, "to undo")
        await pilot.press("escape")
        await until(pilot, "not their words")
        assert "✓ exact" not in screen_text(pilot.app)
