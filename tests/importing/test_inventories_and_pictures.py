"""What one file says about another: inventories, transcripts, later pages and envelopes."""

import io
import json

import pytest
from PIL import Image

from companion_tui.archive.readers import scans
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.metadata import revise_all
from companion_tui.persona.importing.envelopes import read_envelope
from tests.importing.test_family_box import note
from tests.support.files import picture, xlsx

CARD = "Many happy returns, and mind the step."
ROWS = [
    ["The blue tin"],
    ["File name", "Date", "From", "To", "Place", "Notes", "Shelf"],
    ["Card", "March 1979", "Nora Whitlock", "Susan", "Leeds", "torn", "2"],
    ["hens.txt", "about 1950", "Edith Hartley", "Nora", "", "", ""],
    ["lost.txt", "1960", "", "", "", "", ""],
]
CSV = "\n".join(map(";".join, ROWS))
LETTERS = {"card.txt": CARD, "hens.txt": "Your hens are in my beans."}


def particulars(d):
    return str(d.date), d.role, d.writer, d.recipient, d.place, d.note


@pytest.mark.parametrize("inventory", [{"list.csv": CSV}, {"list.xlsx": xlsx(ROWS)}])
@pytest.mark.parametrize("comes_later", [False, True])
def test_an_inventory_describes_the_files_that_it_names(desk, inventory, comes_later):
    if comes_later:
        desk.add(LETTERS)
    found = desk.add(inventory if comes_later else LETTERS | inventory)
    assert {name: particulars(d) for name, d in found.items()} == {
        "card.txt": ("1979-03", "primary", "Nora Whitlock", "Susan", "Leeds", "torn"),
        "hens.txt": ("1950~", "received", "Edith Hartley", "Nora", "", ""),
    }
    assert "did not come in: lost.txt" in desk.remarks and "column Shelf" in desk.remarks


def test_an_inventory_leaves_the_curators_date_alone(desk):
    desk.add(LETTERS)
    editor = Editor(desk.persona)
    card = editor.catalog.documents[:1]
    editor.apply("date", revise_all(editor.catalog, card, date=desk.persona.profile.died))
    assert str(desk.add({"list.csv": CSV})["card.txt"].date) == "1990"


def test_folders_tell_namesakes_apart_and_rows_that_disagree_hold_the_letter(desk):
    rows = "file,date\na\\x.txt,1941\nb/x.txt,1942\ny.txt,1941\ny.txt,1951"
    desk.add({"a/x.txt": "One.", "b/x.txt": "Two.", "y.txt": "Three.", "list.csv": rows})
    documents = desk.persona.catalog.documents
    assert {desk.persona.text(d): d.hold or str(d.date) for d in documents} == {
        "One.": "1941",
        "Two.": "1942",
        "Three.": "the inventory says two things about it",
    }


@pytest.mark.parametrize("bad", ["a.xlsx", "a.json", "a.alto", "a.csv"])
def test_a_bad_file_is_refused_and_the_rest_come_in(desk, bad):
    content = {"a.xlsx": xlsx(ROWS)[:200], "a.csv": 'file,date\n"card.txt'}.get(bad, "<alto {")
    assert list(desk.add({bad: content, "card.txt": CARD})) == ["card.txt"]
    (refused,) = desk.report.having("failed")
    assert refused.file.endswith(bad) and refused.error.next_step


@pytest.mark.parametrize(
    ("transcript", "pictures"),
    [
        ("19430502.txt", ["430502-D-0.png", "430502-D-1.png"]),
        ("Edith 2 May 1943.txt", ["1943-05-02 scan.png"]),
        ("letter_7.txt", ["Letter 007 (scan).png"]),
        ("typed/card.txt", ["scans/card.png"]),
    ],
)
def test_pictures_find_a_transcript_whose_name_is_alike(desk, transcript, pictures):
    files = {transcript: note()} | {name: picture(shade) for shade, name in enumerate(pictures)}
    (document,) = desk.add(files).values()
    assert len(desk.kept_with(document)) == len(pictures) and "likeness" in document.queries[0]


@pytest.mark.parametrize(
    "names",
    [
        ["1943-05-02 edith.txt", "1943-05-02 tom.png"],
        ["1943-05-02 a.txt", "1943-05-02 b.txt", "430502.png"],
        ["1941/card.txt", "1942/card.png"],
        ["1941 typed/card.txt", "1942 scans/card.png"],
        ["letter 1.txt", "letter 2.png"],
    ],
)
def test_in_doubt_nothing_is_paired(desk, names):
    desk.add({name: picture() if name.endswith("png") else note(name) for name in names})
    assert len(desk.persona.catalog.documents) == len(names)


@pytest.mark.parametrize("order", [1, -1])
def test_either_of_a_pair_may_come_later(desk, order):
    for files in [{"19430502.txt": note()}, {"430502-D-0.png": picture()}][::order]:
        found = desk.add(files)
    assert [desk.kept_with(document) for document in found.values()] == [["430502-D-0.png"]]


def test_the_preview_shows_the_pairs_and_writes_nothing(run, tmp_path):
    (box := tmp_path / "box").mkdir()
    (box / "19430502.txt").write_text(note())
    (box / "430502-1.png").write_bytes(picture())
    preview = ["new", tmp_path / "p", box, "--name", "Nora", "--no-ocr", "--preview"]
    assert "Kept with it: 430502-1.png" in run(*preview).stdout
    assert len(json.loads(run(*preview, "--no-pairing", "--json").stdout)["files"]) == 2
    assert not (tmp_path / "p").exists()


ENVELOPE = "DURHAM\n21 0CT\n1962\n\nMrs E. Whitlock\n14 Mill Lane\nTodmorden"
PHOTOGRAPHED = [
    "9 September 1956\n\nDear Edith,\n\nThe roof held, and then the",
    "- 2 -\n\nchimney fell.\n\nYours,\nNora",
    ENVELOPE,
]


@pytest.fixture
def recognised(monkeypatch):
    """Stands in for the OCR engine: a picture's shade says which text it shows."""
    shades = []

    def recognise(image):
        shades.append(image.getpixel((0, 0))[0])
        return PHOTOGRAPHED[shades[-1]]

    monkeypatch.setattr(scans, "is_available", lambda: True)
    monkeypatch.setattr(scans, "_engine_version", lambda: "1")
    monkeypatch.setattr(scans, "_recognised", recognise)
    return shades


def test_photographs_are_joined_without_page_numbers_and_each_is_read_once(desk, recognised):
    found = desk.add({f"IMG_{9 + n}.png": picture(n) for n in range(3)}, ocr=True)
    assert "and then the\nchimney fell." in desk.persona.text(found["IMG_9.png"])
    envelope = found["IMG_11.png"]
    assert particulars(envelope)[:5] == ("1962-10-21", "received", "", "Mrs E. Whitlock", "Durham")
    Image.open(io.BytesIO(picture(0))).save(again := io.BytesIO(), "BMP")
    desk.one("the same picture.bmp", again.getvalue(), ocr=True)
    assert recognised == [0, 1, 2]


@pytest.mark.parametrize(
    ("dateline", "date", "is_queried"),
    [("", "1962-10-21", False), ("20 October 1962", "1962-10-20", False),
     ("20 October 1961", "1962-10-21", True)],
)  # fmt: skip
def test_a_letters_envelope_is_evidence_and_none_of_its_words(desk, dateline, date, is_queried):
    letter = note(date=dateline, to="Nora", by="Edith")
    (document,) = desk.add({"card.txt": letter, "card-envelope.txt": ENVELOPE}).values()
    assert (str(document.date), "postmarked" in str(document.queries)) == (date, is_queried)
    assert "Mill Lane" not in desk.persona.text(document)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("LEEDS 7.15 PM\n3 MY 41\nMiss Hartley,\n2 Park Road", ("Miss Hartley", "1941-05-03")),
        ("Frau E. Whitlock\nMarktgasse 4\nBern", ("Frau E. Whitlock", "None")),
        ("Mrs Whitlock,\n14 hens are in my beans.\nE. Hartley", None),
        ("Mr Smith called.\nRain all day.", None),
    ],
)
def test_an_envelope_is_told_from_a_short_note(desk, text, read):
    envelope = read_envelope(text, (desk.persona.profile.born, None))
    assert (envelope and (envelope.recipient, str(envelope.date))) == read
