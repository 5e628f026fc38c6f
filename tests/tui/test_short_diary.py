"""Papers that cover a few weeks, and a persona that is the user's own."""

import asyncio

import pytest

from companion_tui.archive.citation import item_words
from companion_tui.archive.title_page import from_title_page
from companion_tui.audit.findings import Claim, Findings
from companion_tui.audit.verdicts import sum_up
from companion_tui.dates.historical import HistoricalDate
from companion_tui.export.publication import Publication
from companion_tui.export.timeline import timelines
from companion_tui.persona.listing import listed_personas
from companion_tui.tui.importing.screen import open_place
from tests.support.desk import ask, at_desk, on_disk
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.tui import running, type_in, until, words_in

BOOK = """Title: Journal
Author: Lucinda Lee Orr

*** START OF THE PROJECT GUTENBERG EBOOK JOURNAL ***

JOURNAL

Printed and Published
For the Benefit of the Lee Memorial Association of Richmond,
By John Murphy and Company,
Baltimore.
1871.
"""


@pytest.fixture
def diarist(make_persona):
    return make_persona(letter("1782-09-16", "We rode out."), letter("1782-10-26", "It rained."))


async def test_the_timeline_is_in_months_and_the_file_is_named_for_the_first_question(diarist):
    async with at_desk(diarist, ScriptedModel("Yes."), "1782-10-26") as pilot:
        screen = pilot.app.screen
        await until(pilot, lambda: words_in(screen.timeline).startswith("Sep 1782"))
        first, last = screen.timeline.cells_of(diarist.days_in_life())
        assert last - first > 35
        screen.set_anchor(diarist.anchor("1782-10-10"))
        await ask(pilot, "Well?")
        await until(pilot, lambda: not screen.panes.weigher.is_busy)
        saved = await on_disk(pilot)
    assert screen.encounter.path.stem.endswith("-1782-10-10")
    assert str(saved.persona.anchor) == "1782-10-10"
    (line,) = timelines(Publication(screen.encounter, saved.turns))
    assert (line.first, line.last) == ("Sep 1782", "Oct 1782")


@pytest.mark.parametrize(("year", "words"), [(1782, "1 from later in 1782"), (1781, "1 from 1782")])
def test_the_tally_does_not_give_the_anchors_own_year_as_a_fault(year, words):
    claim = Claim(text="A.", start=0, end=2, verdict="later", date=HistoricalDate("1782-10-26"))
    assert sum_up(Findings(claims=[claim], models="any", year=year)) == words


class Held(ScriptedModel):
    def __init__(self, *replies):
        super().__init__(*replies)
        self.go_on = asyncio.Event()

    async def prepare(self):
        await self.go_on.wait()


@pytest.mark.parametrize("is_stopped", [False, True])
async def test_a_question_entered_during_a_reply_waits_its_turn(diarist, is_stopped):
    async with at_desk(diarist, model := Held("One.", "Two."), "1782") as pilot:
        panes = pilot.app.screen.panes
        await pilot.press("a", "enter")
        await until(pilot, "Choosing the documents")
        await pilot.press("b", "enter")
        await until(pilot, "Next: “b”")
        if is_stopped:
            await pilot.press("escape")
            await until(pilot, lambda: sorted(panes.box.text.split()) == ["a", "b"])
            assert not model.requests
            return
        await type_in(pilot, "c")
        model.go_on.set()
        turns = panes.encounter.transcript.turns
        await until(pilot, lambda: turns[1:] and not (panes.asker.is_busy or panes.weigher.is_busy))
        saved = await on_disk(pilot)
        assert [(t.question, t.parent) for t in saved.turns] == [("a", 0), ("b", 1)]
        assert panes.box.text == "c"


def test_a_persona_without_a_description_is_listed_by_what_it_holds(diarist):
    (listed,) = (each for each in listed_personas() if each.name == diarist.name)
    assert listed.description == "2 documents, 16 September 1782 to 26 October 1782."


async def test_a_books_author_and_publisher_are_proposed(tmp_path):
    assert from_title_page(BOOK, is_book=True).publisher == "John Murphy and Company"
    (book := tmp_path / "book.txt").write_text(BOOK)
    async with running(lambda app: open_place(app, None, None, [book])) as pilot:
        await until(pilot, "Lucinda Lee Orr")


def test_first_words_are_cited_in_one_pair_of_quotation_marks():
    assert item_words("", "", "“I am just up…”", "1782") == "“I am just up…,” 1782"
