"""A workbook is read wherever a CSV file is, and its dates say no more than its cells show."""

import pytest

from companion_tui.archive.readers.rows import read_sheet
from companion_tui.base.errors import InputError
from tests.support.files import xlsx, zipped


@pytest.fixture
def rows(tmp_path):
    def read(content, needed=("date",)):
        (path := tmp_path / "sheet.xlsx").write_bytes(content)
        return read_sheet(path, needed)

    return read


@pytest.mark.parametrize(
    ("cell", "from_1904", "shown"),
    [
        ((15828, "dd/mm/yyyy"), False, "1943-05-02"),
        ((14366, "m/d/yy h:mm"), True, "1943-05-02"),
        (15828, False, "1943-05-02"),
        ((15827, "[$-809]mmm\\-yy"), False, "1943-05"),
        ((45414, "d-mmm"), False, "2 May"),  # Excel supplied the year in which it was typed
        ((59, "yyyy-mm-dd"), False, "1900-02-28"),
        (1943, False, "1943"),
        ((3, '0 "days"'), False, "3"),
        ("about 1850", False, "about 1850"),
    ],
)
def test_a_date_cell_reads_as_it_is_shown(rows, cell, from_1904, shown):
    assert rows(xlsx([["Date"], [cell]], from_1904=from_1904)) == [(2, {"date": shown})]


def test_the_sheet_with_the_headings_is_found_and_its_rows_keep_their_numbers(rows):
    table = [["Answers"], [], ["id", "score"], [], ['a "b",\nc', 4.5], [15828, 3]]
    assert rows(xlsx([["Read me"]], table), ("id", "score")) == [
        (5, {"id": 'a "b",\nc', "score": "4.5"}),
        (6, {"id": "15828", "score": "3"}),
    ]


def test_shared_strings_are_read_and_a_merged_cell_speaks_for_its_rows(rows):
    sheet = (
        '<w><row><c t="s"><v>0</v></c></row><row><c t="s"><v>1</v></c><c><v>1</v></c></row>'
        '<row><c r="B3"><v>2</v></c></row><mergeCell ref="A2:A3"/></w>'
    ).replace("</c></row>", '</c><c t="str"><v>n</v></c></row>', 1)
    strings = "<sst><si><t>date</t></si><si><r><t>May </t></r><r><t>1943</t></r></si></sst>"
    extra = {"xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": strings}
    assert [cells["date"] for _, cells in rows(xlsx([], extra=extra))] == ["May 1943"] * 2


FAR_CELL = '<w><row r="1000000"><c r="XFD1000000"><v>1</v></c></row></w>'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (xlsx([["date"]])[:-30], "damaged"),
        (xlsx([]), "empty"),
        (zipped({"a.txt": "date"}), "not an Excel workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(50), "password"),
        (xlsx([], extra={"xl/worksheets/sheet1.xml": FAR_CELL}), "the limit is 5,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_workbook_is_refused_by_name_with_its_cause(rows, content, cause):
    with pytest.raises(InputError, match=rf"sheet\.xlsx.*{cause}"):
        rows(content)
