import asyncio
import threading

import pytest

from companion_tui.base.home import data_dir
from companion_tui.base.paths import typed_path
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.retype import retype
from companion_tui.persona.importing import sources
from companion_tui.persona.registry import open_persona, persona_names
from companion_tui.tui.catalog import view
from companion_tui.tui.catalog.screen import open_place as open_catalog
from companion_tui.tui.importing.screen import open_place as open_import
from tests.support.encounters import converse
from tests.support.files import picture
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.shoebox import LETTER_BOOK, ORCHARD, PARKIN, ROOF, dates, imported, note, shoebox
from tests.support.tui import running, screen_text, type_in, until

MARKUP = "We sail [i] Monday [sic], price 3[/ each [b"


async def do(pilot, *steps):
    """A step is keys to press, `("typed text",)`, or `[text or condition to wait for]`."""
    for step in steps:
        if isinstance(step, tuple):
            await type_in(pilot, step[0])
        elif isinstance(step, list):
            await until(pilot, step[0])
        else:
            await pilot.press(*step.split())


def catalog_of(persona, **options):
    return running(lambda app: open_catalog(app, persona, None), **options)


def saved(persona):
    return open_persona(persona.reference)


async def test_a_new_user_goes_from_a_folder_to_an_encounter(tmp_path, monkeypatch):
    files = {"book.txt": LETTER_BOOK, "parkin.txt": note("", PARKIN), "zero.txt": ""}
    monkeypatch.chdir(shoebox(tmp_path / "box", files).parent)
    async with running() as pilot:
        await do(pilot, "n", ["box/"], "down down", ["3 text files"], "enter enter", ["Whose"])
        await do(pilot, "enter", ["The name is empty"], ("Nora Hartley",), "enter", ["Preview"])
        await do(pilot, ["3 documents"], "down j", ["2 documents"], "u", ["3 documents"])
        await do(pilot, "end d", ["Such as"], ("30 Feb 1943",), "enter", ["Date"], "ctrl+u")
        await do(pilot, ("about 1943",), ["until 31 December 1944"], "enter", ["about 1943  "])
        assert "nora-hartley" not in persona_names()
        await do(pilot, "i", ["Added 3 documents"], ["zero.txt  It is empty"], "enter", ["Ask"])
        assert "3 admitted" in screen_text(pilot.app)
    assert dates(open_persona("nora-hartley")) == ["1941-03-02", "1950-07-09", "1943~"]


async def test_a_stopped_import_keeps_what_was_read_and_goes_on(tmp_path, monkeypatch):
    persona = imported(tmp_path, {"first.txt": note("1 May 1940", "Rain.")})
    box = shoebox(tmp_path / "more", {"a.txt": note("2 March 1941", ROOF), "b.txt": ORCHARD})
    reached, go_on, describe = threading.Event(), threading.Event(), sources.describe
    monkeypatch.setattr(
        sources, "describe", lambda *a: (reached.set(), go_on.wait(30), describe(*a))[-1]
    )
    async with running(lambda app: open_import(app, persona, None, [box])) as pilot:
        await do(pilot, [reached.is_set], ["Reading a.txt"], "escape", ["Stopping"])
        go_on.set()
        await do(pilot, ["Stopped early"], "i", ["Go on with the rest"])
        assert len(saved(persona).catalog.documents) == 2
        await do(pilot, "enter", ["Preview"], "i", ["Already here: 1"])
    assert len(saved(persona).catalog.documents) == 3


async def test_a_locked_pdf_asks_for_its_password(shared, make_persona):
    persona, path = make_persona(), shared / "formats/password.pdf"
    async with running(lambda app: open_import(app, persona, None, [path])) as pilot:
        await do(pilot, ["needs a password"], ("no",), "enter", ["does not open it"])
        await do(pilot, ("openpassword",), "enter", ["Lorem ipsum"])


async def test_a_packed_file_opens_as_a_persona(run, tmp_path):
    run("pack", "nora", "--out", path := tmp_path / "a.companion")
    async with running(lambda app: open_import(app, None, None, [path])) as pilot:
        await do(pilot, ["with 25 documents"], "enter", ["admitted"])
        assert pilot.app.screen.persona.reference == "nora-2"


async def test_rows_are_filtered_marked_edited_together_and_undone(make_persona):
    persona = make_persona(
        letter("1941", ROOF, title=MARKUP, note=MARKUP),
        letter(None, ORCHARD, writer="Müller"),
        letter(None, PARKIN, writer="Müller"),
    )
    async with catalog_of(persona, size=(160, 48)) as pilot:
        await do(pilot, ["2 to look at"], [lambda: screen_text(pilot.app).count(MARKUP) >= 2])
        await do(pilot, "slash", ("muller",), ["2 of 3"], "enter ctrl+a", ["2 marked"], "enter")
        await do(pilot, ["various"], "tab", ("1950",), "enter", ["Edited 2 documents"])
        assert dates(saved(persona)) == ["1941", "1950", "1950"]
        assert [d.title for d in saved(persona).catalog.documents[1:]] == ["Letter 2", "Letter 3"]
        await do(pilot, "u", ["Undone"], "escape", ["We sail"], "a", ["2 of 3"], "y", ["1 of 3"])
        await do(pilot, "v", [": private"], "p", [": pinned"], "r", ["Role of"], "down enter")
        await do(pilot, [": received"], "a s", ["Sort by"], "enter", ["Date ↑"])
        assert pilot.app.screen.table.documents[-1].id == "letter-1"
    last = saved(persona).catalog.documents[2]
    assert (last.date, last.private, last.pinned, last.role) == (None, True, True, "received")


async def test_a_clash_with_another_window_is_told_and_typing_is_not_lost(make_persona):
    persona = make_persona(letter("1941", ROOF))
    async with catalog_of(persona) as pilot:
        await do(pilot, ["The roof"], "t", ["Transcript"], ("Mine. ",))
        other = Editor(saved(persona))
        other.apply("", retype(other, other.catalog.documents[0], "Theirs."))
        await do(pilot, "ctrl+s", ["another window"], ["Mine. The roof"])
        assert saved(persona).text(saved(persona).catalog.documents[0]) == "Theirs."
        pilot.app.screen.keep_work()
    assert [path.read_text() for path in data_dir().glob("drafts/*")] == [f"Mine. {ROOF}"]


async def test_a_picture_is_opened_read_by_a_model_and_checked(tmp_path, monkeypatch):
    persona, opened = imported(tmp_path, {"card.png": picture()}), []
    monkeypatch.setattr(view, "open_original", lambda path, name: opened.append(name))
    model = ScriptedModel(note("2 March 1941", ROOF), service="a service")
    model.allow_remote = False
    async with catalog_of(persona, model=model) as pilot:
        await do(pilot, ["no text yet"], "o h", ["1 picture will be sent to a service"], "enter")
        await do(pilot, ["Send to a service?"])
        assert opened == ["card.png"] and not model.requests
        await do(pilot, "left enter", ["A machine read it"])
        assert saved(persona).catalog.documents[0].unchecked
        await do(pilot, "t", ["Transcript"], "ctrl+s", ["Saved the text"])
    document = saved(persona).catalog.documents[0]
    assert (document.unchecked, document.date) == (False, HistoricalDate("1941-03-02"))


async def test_a_document_is_split_at_a_chosen_line_and_linked(tmp_path):
    persona = imported(tmp_path, {"a.txt": "Das Dach hielt.\nA note.\nThe roof held."})
    async with catalog_of(persona) as pilot:
        await do(pilot, ["Das Dach"], "c", ["first line"], "down e enter", ["2 documents"])
        await do(pilot, "down l", ["translates"], "enter", ["a translation"])
    first, second = saved(persona).catalog.documents
    assert [persona.text(d).strip() for d in (first, second)] == [
        "Das Dach hielt.",
        "The roof held.",
    ]
    assert second.translation_of == first.id


async def test_the_persona_its_moments_and_its_prompt_are_edited(make_persona):
    persona = make_persona(letter("1941", ROOF))
    async with catalog_of(persona) as pilot:
        await do(pilot, ["The roof"], "n", ["Also known"], "tab", ("1917",), "tab tab", ("N, Nor",))
        await do(pilot, "enter", ["Edited the persona"], "m", ["A new moment"], "enter", ["Since"])
        await do(pilot, ("Mid-war",), "tab", ("1943",), "tab tab", ("The war ended in 1945.",))
        await do(pilot, "ctrl+s", ["Save again"], "ctrl+s", ["Delete one"], "escape f", ["$name"])
        await do(pilot, ("Be brief. ",), "escape", ["not saved"], "enter", ["Saved the framing"])
    profile = saved(persona).profile
    assert (str(profile.born), profile.aliases) == ("1917", ["N", "Nor"])
    assert [(moment.id, str(moment.anchor)) for moment in profile.moments] == [("mid-war", "1943")]
    assert (persona.folder / "prompt.md").read_text().startswith("Be brief. You are $name")


async def test_a_spreadsheet_goes_out_and_its_changes_are_shown_first(make_persona, monkeypatch):
    persona = make_persona(letter("1941", ROOF))
    monkeypatch.chdir(persona.folder)
    async with catalog_of(persona) as pilot:
        await do(pilot, ["The roof"], "e", ["any spreadsheet"], "enter", ["Wrote"])
        path = persona.folder / "writer.csv"
        path.write_bytes(path.read_bytes().replace(b",1941,", b",1942,"))
        await do(pilot, "i", ["Only the cells"], "enter", ["date 1941 → 1942"], "enter", ["Made 1"])
    assert dates(saved(persona)) == ["1942"]


async def test_an_old_citation_opens_the_text_as_it_then_read(tmp_path):
    persona = imported(tmp_path, {"book.txt": LETTER_BOOK})
    path = tmp_path / "visit.toml"
    await asyncio.to_thread(converse, persona, path, ("1945", "The roof?"))
    editor = Editor(persona)
    editor.apply("", retype(editor, editor.catalog.documents[0], "Nothing held."))
    async with running(lambda app: app.open_encounter(path)) as pilot:
        await until(pilot, "dry year")
        screen = pilot.app.screen
        turn, panel = screen.encounter.transcript.turns[0], screen.panes.sources
        panel.open_mark(turn, turn.citations[0])
        await until(pilot, "As it then read")
        assert panel.view.text[slice(*panel.view.lit)] == "The roof held through the gale"


@pytest.mark.parametrize(
    "dropped", ["{}/my box", "'{}/my box' ", "{}/my\\ box", "file://{}/my%20box"]
)
def test_a_dropped_path_is_understood(tmp_path, dropped):
    (tmp_path / "my box").mkdir()
    assert typed_path(dropped.format(tmp_path)) == tmp_path / "my box"
