"""Relatives, pet names and near spellings are told from the persona, and guesses are queried."""

import pytest

from companion_tui.archive.splitting.proposal import Hints
from companion_tui.archive.splitting.splitter import propose
from companion_tui.persona.editing.paragraphs import (
    NAMES_WRITER,
    is_persona,
    paragraphs_of,
    signature_of,
)
from companion_tui.persona.importing.importer import import_paths
from companion_tui.tui.importing.report import ReportDialog
from tests.catalog.test_teaching import NOTES, as_catalogued, like, problems
from tests.support.shoebox import ROOF, note
from tests.support.tui import running, until, words_in


def letter(greeting, signature):
    return f"7 May 1944\n\n{greeting},\n\n{ROOF}\n\nYours ever,\n{signature}\n"


@pytest.mark.parametrize(
    ("who", "is_named"),
    [("unkle Whitlock", False), ("Miss Edith Whitlock", False), ("young Whitlock", True)],
)
def test_a_relative_is_not_the_writer(tmp_path, who, is_named):
    editor = as_catalogued(tmp_path, [f"That evening {who} came over the hill to dine."])
    [paragraph] = paragraphs_of(editor, editor.catalog.documents[0])
    assert (NAMES_WRITER in paragraph.signs) == is_named


def test_a_dated_entry_in_the_first_person_is_no_account_of_the_writer(tmp_path):
    entry = "May 11.--I visited General Whitlock today. " + "I walked home by the mill. " * 25
    editor = as_catalogued(tmp_path, [entry], date_wording="May 11", recipient="")
    assert not [problem for problem in problems(editor) if problem.kind == "editor"]


def test_a_whole_document_is_not_ticked(tmp_path):
    editor = as_catalogued(tmp_path, [f"{NOTES[0]}\n\n{note('2 March 1941', ROOF)}", NOTES[0]])
    assert len(like(editor, NOTES[0])) == 1


@pytest.mark.parametrize(
    ("close", "name"),
    [
        ("She was very glad of your Letter.", ""),
        ("My love and duty to dear friends at\n_Cumberland_.", ""),
        ("With love from your Tom", "Tom"),
    ],
)
def test_a_sentences_last_word_is_no_signature(tmp_path, close, name):
    editor = as_catalogued(tmp_path, [f"{ROOF}\n\n{close}\n"])
    assert signature_of(editor, editor.catalog.documents[0]) == name


def test_a_pet_name_goes_with_the_surname(make_persona):
    profile = make_persona(name="Nora Whitlock").profile.but(aliases=["Dolly"])
    assert is_persona("Dolly Whitlock", profile)
    assert not is_persona("Dolly Madison", profile)


def test_a_name_one_letter_off_is_theirs_with_a_query():
    [found] = propose(letter("Dear Edith", "Sally Winslow"), Hints("Anna Green Winslow"))
    assert found.role == "context"
    [found] = propose(letter("Dear Edith", "Anne Green Winslow"), Hints("Anna Green Winslow"))
    assert (found.role, found.hold) == ("primary", "")
    assert found.queries == ["It is signed Anne Green Winslow. Is that the persona?"]


@pytest.mark.parametrize(
    ("file", "greeting", "role"),
    [
        ("from Tom.txt", "My darling wife", "received"),
        ("1944_letter_from_tom.txt", "Dear Mother", "received"),
        ("from Tom.txt", "Dear Edith", "context"),
        ("from Tom to Edith.txt", "My darling wife", "context"),
        ("from Italy.txt", "My darling wife", "context"),
    ],
)
def test_a_file_from_its_signer_is_received_with_a_query(file, greeting, role):
    [found] = propose(letter(greeting, "Tom"), Hints("Nora Whitlock", file_name=file))
    assert found.role == role
    assert bool(found.queries) == (not found.hold) == (role == "received")


def test_an_import_names_what_it_held(tmp_path, run):
    (tmp_path / "stray.txt").write_text(letter("Dear Edith", "Tom Hale"))
    made = run(
        "new", str(tmp_path / "nora"), str(tmp_path / "stray.txt"), "--name", "Nora Whitlock"
    )
    assert "Held in stray.txt" in made.stderr
    assert "empty its Withhold field" in made.stderr


async def test_the_report_says_why_the_catalog_counts_more(tmp_path, make_persona):
    (tmp_path / "from Tom.txt").write_text(letter("My darling wife", "Tom"))
    report = import_paths(make_persona(name="Nora Whitlock"), [tmp_path / "from Tom.txt"])
    async with running() as pilot:
        await pilot.app.push_screen(ReportDialog("Imported", report, {"cancel": "Close"}))
        await until(
            pilot,
            lambda: "may have more to look at" in words_in(pilot.app.screen.query_one("#files")),
        )
