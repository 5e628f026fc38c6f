import csv
import io
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.metadata import revise_all
from companion_tui.persona.editing.spreadsheet import read_sheet, write_sheet
from tests.support.personas import letter
from tests.support.shoebox import NORA


@pytest.fixture
def persona(make_persona):
    return make_persona(
        letter("1943-05-02", "One.", id="1943-05-02", title="Grüße aus Köln – bis bald"),
        letter("1943-05", "Two.", id="007", title="2 May 1943", writer="Łucja", pinned=True),
        letter("1944", "Three.", title="=1+1", note="One;\ntwo, “three”"),
        letter(None, "Four.", title="'Tis the season"),
        born=NORA.born,
        died=NORA.died,
    )


@pytest.fixture
def rows(persona):
    return list(csv.DictReader(io.StringIO(write_sheet(Editor(persona)))))


@pytest.fixture
def bring_back(run, persona, tmp_path):
    def go(rows, *flags, encoding="utf-8", separator=",", above=""):
        out = io.StringIO()
        writer = csv.DictWriter(out, rows[0], delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)
        (tmp_path / "back.csv").write_bytes((above + out.getvalue()).encode(encoding, "replace"))
        result = run("catalog", persona.folder, "--import", tmp_path / "back.csv", "--json", *flags)
        persona.reload()
        if result.exit_code:
            return result.stderr
        return [(change["field"], change["new"]) for change in json.loads(result.stdout)]

    return go


def test_no_cell_can_run_as_a_formula_or_be_taken_for_a_number(rows):
    assert [row["id"] for row in rows[:2]] == ["'1943-05-02", "'007"]
    assert [row["title"] for row in rows[1:]] == ["'2 May 1943", "'=1+1", "'Tis the season"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "mac_roman", "cp850"])
@pytest.mark.parametrize("separator", ",;\t")
def test_only_the_edit_comes_back_from_any_separator_and_encoding(
    rows, bring_back, encoding, separator
):
    rows[3]["writer"], rows[1]["pinned"], rows[0]["pinned"] = "Müller", "WAHR", "FALSE"
    found = bring_back(rows[::-1], encoding=encoding, separator=separator, above="My letters\r\n")
    assert found == [("writer", "Müller"), ("role", "received")]


def test_decomposed_accents_are_no_change_but_a_new_spelling_is(rows, bring_back):
    rows[0]["title"], rows[1]["writer"] = unicodedata.normalize("NFD", rows[0]["title"]), "Lucja"
    assert bring_back(rows) == [("writer", "Lucja"), ("role", "received")]


def test_a_sheet_that_was_opened_in_the_wrong_encoding_spoils_nothing(rows, bring_back):
    rows[0]["title"] = rows[0]["title"].encode().decode("cp1252")
    assert bring_back(rows) == []


@pytest.mark.parametrize(
    ("day", "month", "year", "typed", "meant"),
    [
        ("02/05/1943", "May-43", "1944", "03/04/1941", "1941-04-03"),
        ("5/2/1943", "May-43", "1944.0", "3/4/1941", "1941-03-04"),
        ("5/2/43", "May-43", "1,944", "3/4/41", "1941-03-04"),
        ("02.05.1943", "Mai 43", "1.944", "Jun 44", "1944-06"),
        ("2-May-43", "May-43", "1944", "Jun-44", "1944-06"),
        ("02/05/1943", "01/05/1943", "1944", "01/06/1944", "1944-06"),
        ("1943-05-02 00:00:00", "1943-05-01 00:00:00", "1944", "1944-06-01 00:00:00", "1944-06"),
        ("15828", "15827", "1944", "about 1950", "1950~"),
        ("15828", "15827", "1944", "5500", "1915-01-21"),
        ("1943-05-02", "1943-05", "1944", "1944-06-01", "1944-06-01"),
    ],
)
def test_dates_survive_and_none_becomes_earlier(rows, bring_back, day, month, year, typed, meant):
    for row, cell in zip(rows, (day, month, year, typed), strict=True):
        row["date"] = cell
    assert bring_back(rows) == [("date", meant)]


def test_a_deliberate_first_of_the_month_is_never_dropped_in_silence(rows, run, persona, tmp_path):
    sheet = write_sheet(Editor(persona)).replace(",1943-05,", ",1943-05-01,")
    (tmp_path / "a.csv").write_text(sheet, "utf-8")
    assert "1 May 1943" in run("catalog", persona.folder, "--import", tmp_path / "a.csv").stderr


def test_every_unsound_row_is_named_and_nothing_changes(rows, bring_back, persona):
    before = persona.catalog
    rows[0]["title"], rows[1]["role"], rows[2]["id"] = "Sound", "friend", "gone"
    rows[3]["date"] = "3/4/1941"
    message = bring_back(rows)
    assert "Row 3: “friend”" in message and "Row 4: No document" in message
    assert "Row 5: “3/4/1941” could be" in message and persona.catalog == before


def test_an_old_sheet_never_undoes_a_newer_correction(rows, bring_back, persona):
    editor, later = Editor(persona), HistoricalDate("1950")
    editor.apply("", revise_all(editor.catalog, editor.catalog.documents[:1], date=later, note="x"))
    rows[0] |= {"date": "02/05/1943", "role": "Received"}
    assert bring_back(rows, "--dry-run") == bring_back(rows) == [("role", "received")]
    assert bring_back(rows) == [] and persona.catalog.documents[0].date == later
    rows[0]["date"] = "1946"
    assert "changed in the catalog too, to “1950”" in bring_back(rows)


def test_a_sheet_of_two_columns_is_enough(bring_back):
    assert bring_back([{"ID": "letter-4", "Datum": "spring 1947"}]) == [("date", "1947-21")]


def test_exporting_again_does_not_destroy_edits_that_have_not_come_in(run, persona, tmp_path):
    path = tmp_path / "a.csv"
    assert [run("catalog", persona.folder, "--export", path).exit_code for _ in "12"] == [0, 0]
    path.write_bytes(edited := path.read_bytes().replace(b"the season", b"the reason"))
    assert run("catalog", persona.folder, "--export", path).exit_code == 2
    assert path.read_bytes() == edited and edited.startswith(b"\xef\xbb\xbf")


@given(st.text("'=+-@\t\n\r \"1e,;.é\x1b", min_size=1, max_size=8))
def test_any_text_goes_out_harmless_and_comes_back_as_no_change(persona, tmp_path, text):
    editor = Editor(persona)
    persona.catalog = revise_all(editor.catalog, editor.catalog.documents, title=text, note=text)
    sheet = write_sheet(editor)
    cells = [cell for row in csv.reader(io.StringIO(sheet)) for cell in row]
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in cells)
    (tmp_path / "a.csv").write_text(sheet, "utf-8")
    assert read_sheet(editor, tmp_path / "a.csv").changes == []
