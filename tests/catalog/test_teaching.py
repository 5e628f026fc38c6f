"""One example teaches the catalog, and the check finds what is left."""

import asyncio
import csv
import json
import re

import pytest

from companion_tui.audit.documents import DocumentChecker
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.editing import alike, writers
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.metadata import revise_all
from companion_tui.persona.editing.paragraphs import paragraphs_of
from companion_tui.persona.editing.queue import find_problems
from companion_tui.persona.editing.split_alike import lines_like, split_all
from companion_tui.persona.registry import open_persona
from companion_tui.tui.catalog.listing import Listing
from companion_tui.tui.importing.screen import open_place as open_import
from tests.catalog.test_screens import catalog_of, do
from tests.support.encounters import converse
from tests.support.shoebox import ORCHARD, PARKIN, ROOF, dates, imported, note, shoebox
from tests.support.tui import running

NOTES = [
    "Nora was then living at the mill house, which was pulled down some years afterwards.",
    "The following letter was found in a hat box, and I have shortened it a little.",
    "Written during a visit to the coast with the children and the dog.",
]
VERSE = "      The wind blew east, the wind blew west,\n      And I lay wakeful with the rest.\n\n"
BODIES = [f"{ROOF} " * 4, f"{ORCHARD} " * 4, f"{PARKIN} " * 4]
DATES = ["2 March 1941", "9 July 1950", "4 May 1952"]


def as_catalogued(tmp_path, texts, **changes):
    """Each text whole and uncut, as an older or less lucky import would leave it."""
    files = {f"{number}.txt": text for number, text in enumerate(texts)}
    editor = Editor(imported(tmp_path, files, split=False))
    plain = {"start": 0, "cuts": [], "role": "primary", "writer": "", "hold": "", "queries": []}
    documents = [
        document.but(end=len(text), **plain | changes)
        for document, text in zip(editor.catalog.documents, texts, strict=True)
    ]
    editor.persona.save_catalog(editor.catalog.but(documents=documents))
    return editor


@pytest.fixture
def edition(tmp_path):
    letters = zip(NOTES, DATES, [BODIES[0] + "\n\n" + VERSE, *BODIES[1:]], strict=True)
    return as_catalogued(tmp_path, [f"TO EDITH\n\n   {n}\n\n{note(d, b)}" for n, d, b in letters])


def whole(editor):
    return "".join(editor.text(document) for document in editor.catalog.documents)


def like(editor, words):
    every = (p for d in editor.catalog.documents for p in paragraphs_of(editor, d))
    found = alike.paragraphs_like(editor, next(p for p in every if words in p.words))
    return [match for match in found if match.is_likely]


def problems(editor):
    found = find_problems(editor, DocumentChecker().scan(editor))
    return [problem for own in found.values() for problem in own]


def test_one_note_finds_the_others_and_they_can_be_given_back(edition):
    before = whole(edition)
    found = like(edition, NOTES[0])
    assert sorted(match.words for match in found) == sorted(NOTES)
    edition.apply("cut", alike.cut_all(edition, found))
    assert whole(edition).count("TO EDITH\n\nTodmorden") == 3
    assert VERSE in whole(edition)
    assert problems(edition) == []
    cut = [p for d in edition.catalog.documents for p in paragraphs_of(edition, d) if p.is_cut]
    back = [alike.Match(p.document, p.span, p.words, 1, "") for p in cut]
    edition.apply("back", alike.give_back(edition, back))
    assert whole(edition) == before


def test_an_aside_is_cut_from_within_its_sentence(tmp_path):
    asides = ["[her cousin, who died young]", "[the vicar of the parish]"]
    bodies = [f"I saw Tom {aside} today. {ROOF}" for aside in asides]
    editor = as_catalogued(tmp_path, [note(DATES[0], bodies[0]), note(DATES[1], bodies[1])])
    aside = next(p for p in paragraphs_of(editor, editor.catalog.documents[0]) if p.is_aside)
    found = [match for match in alike.paragraphs_like(editor, aside) if match.is_likely]
    editor.apply("cut", alike.cut_all(editor, found))
    assert [match.words for match in found] == asides
    assert "[" not in whole(editor) and whole(editor).count(ROOF) == 2


def test_a_document_cut_to_nothing_becomes_the_editors(tmp_path):
    editor = as_catalogued(tmp_path, [NOTES[0]])
    editor.apply("cut", alike.cut_all(editor, like(editor, NOTES[0])))
    assert editor.catalog.documents[0].role == "editorial"


def test_splitting_at_lines_like_one_dates_each_entry(tmp_path):
    days = ["29 December 1941", "Dec. 30th", "Jan. 2nd", "November 5th"]
    text = "".join(f"{day}.--{ROOF}\n\nMay came to tea.\n\n" for day in days)
    editor = as_catalogued(tmp_path, [text], date=HistoricalDate("1941-12-29"))
    found = lines_like(editor, editor.catalog.documents[0], text.index("Dec. 30"))
    editor.apply("split", split_all(editor, [match for match in found if match.is_likely]))
    assert dates(editor.persona) == ["1941-12-29", "1941-12-30", "1942-01-02", "1942-11-05"]
    assert ["guess" in str(d.queries) for d in editor.catalog.documents] == [0, 0, 0, 1]
    assert [d.line for d in editor.catalog.documents] == [1, 5, 9, 13]
    editor.undo()
    assert dates(editor.persona) == ["1941-12-29"]


@pytest.mark.parametrize(
    ("addition", "changes", "kind", "words"),
    [
        ("\nShe kept this in a drawer until the house was sold.", {}, "editor", "after the sig"),
        ("\nP.S. We lost the barn in 1953.", {}, "later", "1953"),
        ("\nP.S. I read it on the internet.", {}, "later", "internet"),
        (f"\n_Leeds, April 1946._\n\n{BODIES[1]}", {}, "later", "may begin there"),
        ("\nTom d. 1944", {}, "editor", "a later year"),
        ("\nBest of luck. Wilf", {}, "writer", "signed “Wilf”"),
        ("", {"title": "Before the Suez Crisis"}, "later", "Its title"),
        ("", {"recipient": "Edith (died 1977)"}, "later", "Its recipient"),
        ("", {"writer": "Edith Hartley"}, "writer", "Edith"),
    ],
)
def test_the_check_names_what_is_later_or_not_theirs(tmp_path, addition, changes, kind, words):
    editor = as_catalogued(tmp_path, [note(DATES[0], ROOF) + addition], **changes)
    assert [p.kind for p in problems(editor) if words in p.words] == [kind]


def test_an_editors_chapter_is_doubted_whole_though_it_says_i(tmp_path):
    first = (
        "That year was a hard one for Whitlock. " + "I heard of it from my aunt at the time. " * 16
    )
    editor = as_catalogued(tmp_path, [f"1941\n\n{first}\n\nThe spring brought better news."])
    assert len(like(editor, "That year")) == 2


def test_a_note_is_doubted_under_a_pet_name_that_is_not_known(tmp_path):
    letter = f"2 March 1941\n\nDear Edith,\n\n{ROOF}\n\n{'':40}Yr Sis\n{'':45}BUNTY.\n\n"
    found = problems(as_catalogued(tmp_path, [f"{letter}     {NOTES[2]}"]))
    assert [problem.about for problem in found if problem.kind == "editor"] == [NOTES[2]]


def test_a_postscript_and_a_plan_are_their_own(tmp_path):
    text = note(DATES[0], "The lease will end in 1950.") + "\nP.S. The hens are laying again."
    assert problems(as_catalogued(tmp_path, [text])) == []


def test_the_command_puts_the_riskiest_first_and_says_what_it_did_not_check(tmp_path, run):
    texts = [note("", PARKIN), note(DATES[0], ROOF), note(DATES[1], ORCHARD) + f"\n{NOTES[0]}"]
    result = run("catalog", as_catalogued(tmp_path, texts).persona.folder, "--json")
    assert [row["kind"] for row in json.loads(result.stdout)] == ["editor", "undated"]
    assert "Not checked for later words: 1 document with no date" in result.stderr
    assert "does not make an edition clean" in result.stderr


@pytest.mark.parametrize(
    ("was", "changes", "role", "is_held"),
    [
        ({}, {"writer": "E. Braithwaite", "recipient": "Nora"}, "received", False),
        ({}, {"writer": "Cecil"}, "context", True),
        ({"role": "received", "writer": "Edith"}, {"writer": "N. Whitlock"}, "primary", False),
        ({"role": "editorial"}, {"writer": "Nora Whitlock"}, "editorial", False),
        ({"writer": "Boz"}, {"recipient": "Wilf"}, "primary", False),
        ({}, {"writer": "Cecil", "role": "primary"}, "primary", False),
    ],
)
def test_the_role_follows_the_writer(edition, was, changes, role, is_held):
    document = edition.catalog.documents[0].but(recipient="Edith", **was)
    new = document.but(**writers.with_role(document, changes, edition.profile))
    assert (new.role, bool(new.hold)) == (role, is_held)


def test_a_role_changed_in_a_sheet_asks_for_the_writer(tmp_path, run):
    editor = as_catalogued(tmp_path, [note(DATES[0], ROOF)], writer="Nora Whitlock")
    folder, sheet = editor.persona.folder, tmp_path / "sheet.csv"
    run("catalog", folder, "--export", sheet)
    (row,) = csv.DictReader(sheet.read_text("utf-8-sig").splitlines())
    sheet.write_text(f"id,role\n{row['id']},received\n")
    assert "Who wrote it?" in run("catalog", folder, "--import", sheet).stderr
    assert "Who wrote it?" in run("catalog", folder).stdout
    sheet.write_text(f"id,writer\n{row['id']},Edith\n")
    run("catalog", folder, "--import", sheet)
    assert "Who wrote it?" not in run("catalog", folder).stdout


@pytest.mark.parametrize(
    ("query", "found"), [("orchard", 1), ('"hen house"', 1), ('"house hen"', 0), ("held", 0)]
)
def test_the_filter_searches_the_text_but_not_for_keywords(edition, query, found):
    edition.apply("x", revise_all(edition.catalog, edition.catalog.documents, title="A letter"))
    assert len(Listing(query=query, text_of=edition.text).rows(edition.catalog, {})) == found


async def test_in_the_app_an_edition_is_cut_with_one_left_unticked(edition):
    before = whole(edition)
    async with catalog_of(edition.persona) as pilot:
        await do(pilot, ["Recipient"], ["to look at  "], "a", ["names the writer"], "w")
        await do(pilot, ["Which words"], "enter", ["3 of 3 ticked"], "end space", ["2 of 3"])
        await do(pilot, "enter", ["Cut 2 passages"])
        assert sum(words in whole(edition) for words in NOTES) == 1
        await do(pilot, "u", ["Undone"])
        assert whole(edition) == before
        await do(pilot, "ctrl+a y", ["Nothing more was found"], ["Not listed"])


async def test_a_signature_is_claimed_everywhere_and_undone_at_once(tmp_path):
    texts = [note(d, b).replace("Nora", "Bunty") for d, b in zip(DATES, BODIES, strict=True)]
    persona = as_catalogued(tmp_path, texts, role="context", writer="Bunty").persona

    def saved():
        fresh = open_persona(persona.reference)
        return {document.role for document in fresh.catalog.documents}, fresh.profile.aliases

    async with catalog_of(persona) as pilot:
        await do(pilot, "g", ["3 of 3 ticked"], "enter", ["is theirs, in 3 documents"])
        assert saved() == ({"primary"}, ["Bunty"])
        await do(pilot, "u", ["Undone"])
        assert saved() == ({"context"}, [])


async def test_the_source_panel_leads_from_a_quotation_to_its_paragraph(edition, tmp_path):
    path = tmp_path / "visit.toml"
    await asyncio.to_thread(converse, edition.persona, path, ("1960", "The gale?"))
    async with running(lambda app: app.open_encounter(path), size=(160, 48)) as pilot:
        await do(pilot, ["✓ exact"], [lambda: pilot.app.screen.panes.sources.view.lit])
        pilot.app.screen.panes.sources.view.focus()
        await do(pilot, "w", ["Which words"], "enter", ["Cut these"], "enter", ["to undo"])
        await do(pilot, "escape", ["not their words"])


async def test_a_signature_claimed_in_the_preview_is_kept_with_the_import(tmp_path):
    persona = imported(tmp_path, {"first.txt": note(DATES[0], ROOF)})
    box = shoebox(tmp_path / "more", {"b.txt": note(DATES[1], ORCHARD).replace("Nora", "Bunty")})
    async with running(lambda app: open_import(app, persona, None, [box])) as pilot:
        await do(pilot, ["Preview"], "g", ["1 of 1 ticked"], "enter", ["is theirs, in 1"])
        await do(pilot, "i", ["Added 1 document"])
    saved = open_persona(persona.reference)
    assert saved.profile.aliases == ["Bunty"]
    assert [(d.role, d.hold) for d in saved.catalog.documents] == [("primary", "")] * 2


def test_a_reason_to_give_words_back_is_not_also_a_reason_against(tmp_path):
    text = "We drove to Chantilly [you have heard me speak of it] and dined [after a while] there."
    editor = as_catalogued(tmp_path, [note(DATES[0], text)])
    (document,) = editor.catalog.documents
    source = editor.source_text(document)
    cuts = [match.span() for match in re.finditer(r"\[.*?\]", source)]
    editor.apply("cut", editor.catalog.but(documents=[document.but(cuts=cuts)]))
    example, _ = (p for p in paragraphs_of(editor, editor.catalog.documents[0]) if p.is_cut)
    _, other = alike.paragraphs_like(editor, example)
    assert other.why == "in brackets, within a paragraph"
