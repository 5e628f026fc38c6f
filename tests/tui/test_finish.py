"""What makes the screens easy to read: turns and speakers set apart, previews, and room."""

import threading

import pytest

from companion_tui.audit.claims import check_claims
from companion_tui.encounter import library
from companion_tui.encounter.committee import Committee
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.listing import listed_personas
from companion_tui.prompt.configuration import Configuration
from companion_tui.tui.committee.screen import CommitteeScreen
from companion_tui.tui.committee.seating import Member
from companion_tui.tui.encounter.turn_view import Caption
from companion_tui.tui.library import screen as library_screen
from companion_tui.tui.widgets.text import plain
from tests.support.desk import ask, at_desk
from tests.support.encounters import LETTERS
from tests.support.models import ScriptedModel
from tests.support.tui import running, screen_text, type_in, until, words_in


def colours_of(app, words):
    strips = app.screen._compositor.render_strips()
    return {s.style.color.triplet for strip in strips for s in strip if words in s.text}


def test_a_captions_bullets_hang():
    caption = Caption()
    caption.show([plain("· To Edith, after Munich")], [plain("no bullet on this line")])
    rows = [row.plain for row in caption._rows(16)]
    assert rows == ["· To Edith,", "  after Munich", "no bullet on", "this line"]


async def test_each_turn_opens_with_a_rule_and_its_number(make_persona):
    model = ScriptedModel("Yes.", "No.")
    async with at_desk(make_persona(*LETTERS), model, size=(120, 40)) as pilot:
        await ask(pilot, "Hens?")
        await ask(pilot, "Geese?")
        shown = words_in(pilot.app.screen.panes.conversation)
        assert shown.count("You ───") == 2 and "─ 1 Hens?" in shown and "─ 2 Geese?" in shown


async def test_each_speaker_has_one_colour_and_one_shape_of_their_own(make_persona, tmp_path):
    writer, model = make_persona(*LETTERS), ScriptedModel("One.", "Two.", "Three.")
    members = [Member(writer, writer.anchor(when)) for when in ("1945", "1950", "1955")]
    speakers = [Configuration(m.persona, m.anchor, model) for m in members]
    room = Committee.convene(speakers, tmp_path / "room.toml")

    async with running(
        lambda app: app.push_screen(CommitteeScreen(room, members)), size=(160, 48)
    ) as pilot:
        await until(pilot, "address one of them")
        await pilot.press("a", "enter")
        await until(pilot, "Three.")
        for named in ("◆ A Writer, 1945", "▲ A Writer, 1950", "■ A Writer, 1955"):
            assert named in screen_text(pilot.app)
        colours = [colours_of(pilot.app, f"{shape} A Writer") for shape in "◆▲■"]
        assert [len(own) for own in colours] == [1, 1, 1] and len(set().union(*colours)) == 3


async def test_the_library_gives_each_question_its_own_anchor_and_a_preview(make_persona, tmp_path):
    persona = make_persona(*LETTERS)
    encounter = Encounter.start(persona, persona.anchor("1945"), tmp_path / "e.toml")
    later = Encounter.start(persona, persona.anchor("1955")).transcript.persona.anchor
    encounter.transcript.turns = [
        Turn(question="Hens?", reply="A dozen [sic].", parent=0),
        Turn(question="Geese?", reply="Word " * 200 + "gander.", parent=0, anchor=later),
    ]
    encounter.transcript.__post_init__()
    encounter.save()
    (entry,) = library.everything()
    assert (entry.title, entry.when) == ("Hens?", "31 December 1945 and 1 other day")

    async with running(lambda app: library_screen.open_place(app, None, None)) as pilot:
        await until(pilot, "A dozen [sic].")
        shown = words_in(pane := pilot.app.screen.query_one("#preview"))
        assert shown.index("December 1945") < shown.index("Geese?") < shown.index("December 1955")
        await pilot.press("slash")
        await type_in(pilot, "gander")
        await until(pilot, lambda: "gander." in words_in(pane))
        assert "Hens?" not in words_in(pane)


async def test_on_a_short_screen_the_tabs_give_their_room_to_the_source(make_persona):
    async with at_desk(make_persona(*LETTERS)) as pilot:
        view = pilot.app.screen.panes.sources.view
        await until(pilot, lambda: view.size.height >= 16)
        assert "Documents Search Flags Context" in screen_text(pilot.app)
        await pilot.press("f2")
        await until(pilot, "○ 19")
        await pilot.press("escape")
        await until(pilot, lambda: view.size.height >= 16)


def test_the_cached_list_of_personas_follows_their_files_and_opens_none(make_persona, monkeypatch):
    persona = make_persona(*LETTERS)
    assert listed_personas()[-1].name == "A Writer"
    persona.save_profile(persona.profile.but(name="A Reader"))
    assert listed_personas()[-1].name == "A Reader"
    with monkeypatch.context() as patch:
        patch.delattr("companion_tui.persona.listing.open_persona")
        assert listed_personas()[-1].name == "A Reader"
    (persona.folder / "persona.toml").write_text("name = ")
    assert "persona.toml" in listed_personas()[-1].problem


async def test_the_welcome_screen_lists_lincoln_once_and_offers_his_collections(monkeypatch):
    opened = []
    async with running() as pilot:
        monkeypatch.setattr(pilot.app, "open_persona", opened.append)
        await until(pilot, "3 collections")
        assert screen_text(pilot.app).count("Abraham Lincoln") == 1
        await pilot.press("down", "down", "down", "enter")
        await until(pilot, "All seven volumes")
        await pilot.press("end", "enter")
        await until(pilot, lambda: opened)
    assert opened[0].reference == "lincoln-papers"


@pytest.mark.parametrize(("place", "key"), [("check", "ctrl+s"), ("compare", "enter")])
async def test_a_first_reading_shows_how_far_it_has_come(make_persona, monkeypatch, place, key):
    persona, go_on = make_persona(*LETTERS), threading.Event()

    def check_slowly(*given, progress, **options):
        progress("Reading", 1, 4)
        go_on.wait(60)
        return check_claims(*given, **options)

    monkeypatch.setattr("companion_tui.audit.claims.check_claims", check_slowly)
    model, anchor = ScriptedModel(*["We kept hens."] * 9), persona.anchor("1945")
    async with running(lambda app: app.go(place, persona, anchor), model=model) as pilot:
        await type_in(pilot, "We kept hens.")
        await pilot.press(key)
        await until(pilot, "Reading the papers before the first verdicts: 25%")
        go_on.set()
        await until(pilot, lambda: "Reading the papers" not in screen_text(pilot.app))
        assert "companion models download" not in screen_text(pilot.app)
