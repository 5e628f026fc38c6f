"""A file's name, a relative's label or an older copy must not tell the persona its future."""

import pytest

from companion_tui.persona.admission import admit
from companion_tui.persona.importing.plan import REPLACED
from tests.importing.test_family_box import note


@pytest.mark.parametrize(
    ("name", "dateline", "date", "is_held"),
    [
        ("1942-01-02-edith.txt", "2 January 1941", "1942-01-02", False),
        ("1941-01-02-edith.txt", "2 January 1942", "1942-01-02", False),
        ("memoir-written-1985.txt", "May 1941", "1985", False),
        ("19430204.txt", "4 February 2043", "1943-02-04", False),  # a slip, after her death
        ("19430204.txt", "9 March 1995", "1995-03-09", False),
        ("edith typed 1987.txt", "2 May 1943", "1943-05-02", False),
        ("edith 2004.txt", "2 May 1943", "1943-05-02", False),
        ("edith 2004.txt", "May 1943", "1943-05", True),
    ],
)
def test_dates_that_disagree_are_never_settled_in_silence(desk, name, dateline, date, is_held):
    document = desk.one(name, note(date=dateline))
    assert (str(document.date), bool(document.hold)) == (date, is_held)
    assert any("The file's name gives" in query for query in document.queries)


@pytest.mark.parametrize("name", ["1943.txt", "1943-05-02.txt", "IMG_2019.txt", "edith.txt"])
def test_a_name_that_agrees_asks_nothing(desk, name):
    document = desk.one(name, note())
    assert (str(document.date), document.queries) == ("1943-05-02", [])


def test_a_stated_date_stands_against_the_name_with_a_query(desk):
    document = desk.one("1944-05-02.md", "---\ndate: 2 May 1943\n---\nThe roof held.")
    assert str(document.date) == "1943-05-02" and "2 May 1944" in document.queries[0]


def test_a_count_is_not_a_later_year(desk):
    assert not desk.one("a.txt", note("He stalled at a height of 2000 feet.")).hold


@pytest.mark.parametrize(
    ("field", "given", "kept"),
    [
        ("writer", "Tom Reed (1912-1944, killed at Anzio)", "Tom Reed"),
        ("writer", "Tom Reed (her husband)", "Tom Reed"),
        ("writer", "Tom Reed, lost at sea", "Tom Reed"),
        ("writer", "Tom Reed d. 1944", "Tom Reed"),
        ("writer", "Tom Reed [1912-44; RAF]", "Tom Reed"),
        ("writer", "Reed, Tom", "Reed, Tom"),
        ("recipient", "Nora Whitlock, afterwards Lady Reed", "Nora Whitlock"),
        ("title", "From camp (he died 1944)", "From camp"),
        ("title", "Last letter before the raid", "From Tom"),
        ("title", "Camp life, 1941", "Camp life, 1941"),
    ],
)
def test_hindsight_in_a_label_moves_to_the_note(desk, run, field, given, kept):
    stated = {"date": "12 May 1941", "writer": "Tom", "recipient": "Nora", field: given}
    front = "".join(f"{key}: {value}\n" for key, value in stated.items())
    document = desk.one("a.md", f"---\n{front}---\nThe food is poor.")
    assert getattr(document, field) == kept and (given in document.note) == (given != kept)
    sent = run("context", desk.persona.folder, "--at", "1941").stdout
    assert "The food is poor." in sent and (given == kept or given not in sent)


def test_a_file_name_that_looks_back_is_no_title(desk):
    document = desk.one("written before he was killed.txt", "2 May 1943\n\nThe roof held.")
    assert "killed" not in document.title


BODY = "The roof held through the gale, and we lost only two hens. Mother sends her love."


@pytest.mark.parametrize("name", ["edith.txt", "edith (corrected).txt", "edith v2.md"])
def test_a_corrected_file_holds_the_older_copy_and_stays_private(desk, name):
    old = desk.one("edith.txt", f"---\nprivate: yes\n---\n{note(BODY, '2 May 1941')}")
    desk.one(name, note(BODY, "2 May 1944"))
    older, newer = desk.persona.catalog.documents
    assert (older.id, older.hold, newer.hold, newer.private) == (old.id, REPLACED, "", True)
    assert admit(desk.persona, desk.persona.anchor("1943")).documents == []
    assert "held until you choose" in desk.remarks


def test_another_letter_of_the_same_name_holds_nothing(desk):
    desk.add({"1941/letter.txt": note(BODY, "2 May 1941")})
    desk.add({"1942/letter.txt": note("I have a place at the mill now.", "2 May 1942")})
    assert [document.hold for document in desk.persona.catalog.documents] == ["", ""]


def test_garbled_text_is_held_and_a_wrong_encoding_is_queried(desk):
    cipher = "".join(chr(ord(c) - 29) if c.isalpha() else c for c in BODY * 2)
    found = desk.add({"a.txt": note(cipher), "b.txt": note("Grüße".encode().decode("cp1252"))})
    assert "garbled" in found["a.txt"].hold and "GrÃ¼ÃŸe" in found["b.txt"].queries[0]
