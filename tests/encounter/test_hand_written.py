"""Files typed by a person, with no offsets, hashes or catalog."""

import pytest

from companion_tui.encounter.encounter import Encounter
from tests.support.encounters import LETTERS, changed_lines
from tests.support.tui import running, until

TYPED = """\
format = 1

[persona]
name = "A Writer"
anchor = 1945-03-01

[[turn]]
question = "The roof?"
reply = 'No telegrams. "The roof held through the gale", and "I love my new telegram machine".'
documents = ["letter-1"]  # from memory

[[turn.citation]]
document = "letter-1"
quote = "The roof held through the gale"
status = "exact"

[[turn.citation]]
document = "letter-1"
quote = "I love my new telegram machine"
status = "exact"

[[turn.flag]]
text = "telegram"
kind = "phrase"
"""


@pytest.fixture
def typed(tmp_path):
    (path := tmp_path / "typed.toml").write_text(TYPED)
    return path


def test_its_marks_are_found_by_their_words_and_saving_changes_nothing(typed):
    encounter = Encounter.open(typed)
    (turn,) = encounter.transcript.turns
    assert turn.reply[turn.flags[0].start :] == 'telegram machine".'
    assert [turn.reply[c.start : c.end] for c in turn.citations] == [
        c.quote for c in turn.citations
    ]
    encounter.save()
    assert typed.read_text() == TYPED


def test_it_goes_on_by_adding_lines(run, make_persona, typed):
    assert run("ask", make_persona(*LETTERS).folder, "The gale?", "--save", typed).exit_code == 0
    assert changed_lines(TYPED, typed.read_text())[0] == []
    assert "Turn 2" not in run("verify", typed).stdout


def test_only_quotations_that_are_found_again_are_exported_as_verified(run, make_persona, typed):
    without_papers = run("export", typed, "--to", "md").stdout
    assert "Verified" not in without_papers and "could not be checked" in without_papers
    make_persona(*LETTERS)
    exported = run("export", typed, "--to", "md").stdout
    assert (
        "[^1]: Verified quotation. A Writer, “Letter 1,”" in exported
        and "[^2]: Not found" in exported
    )
    assert "machine” is marked exact, but is not in letter-1" in run("verify", typed).stdout


def test_a_private_letter_that_it_quotes_is_not_exported_unannounced(run, make_persona, typed):
    make_persona(LETTERS[0] | {"private": True})
    assert run("export", typed, "--to", "html").exit_code == 2


async def test_the_app_says_that_its_quotations_are_unverified(make_persona, typed):
    make_persona(*LETTERS)
    async with running(lambda app: app.open_encounter(typed), size=(160, 48)) as pilot:
        await until(pilot, "Written or edited by hand")


def test_an_empty_file_is_named_as_such_and_left_alone(run, typed):
    typed.write_text("")
    result = run("ask", "nora", "The roof?", "--save", typed)
    assert (result.exit_code, typed.read_text()) == (2, "") and "is empty" in result.stderr


def test_a_persona_put_together_by_hand_is_told_how_to_bring_its_files_in(run, tmp_path):
    (tmp_path / "documents").mkdir()
    (tmp_path / "persona.toml").write_text('name = "A Writer"')
    (tmp_path / "documents/a.txt").write_text("3 March 1941\n\nThe roof held.")
    assert "companion add" in run("docs", tmp_path).stderr
    assert "companion add" in run("ask", tmp_path, "The roof?", "--at", "1945").stderr
    run("add", tmp_path, tmp_path / "documents")
    listed = run("docs", tmp_path)
    assert "1941-03-03" in listed.stdout and "companion add" not in listed.stderr
