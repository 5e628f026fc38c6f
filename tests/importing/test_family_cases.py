"""Three families' boxes, imported as their curators would."""

import pytest

from companion_tui.archive.readers import scans
from companion_tui.persona.registry import open_persona

HEDWIG = ["--name", "Hedwig Marsden", "--born", "1918", "--died", "1999", "--alias", "Hedy"]
ADA = ["--name", "Ada Quill", "--alias", "Ada", "--born", "1915"]
needs_ocr = pytest.mark.skipif(not scans.is_available(), reason="the ocr extra is not installed")


@pytest.fixture
def new(shared, run, tmp_path):
    def make(names, *options):
        paths = [path for name in names for path in sorted((shared / "cases").glob(name))]
        run("new", tmp_path / "p", *paths, *options)
        persona = open_persona(str(tmp_path / "p"))
        sources = persona.texts.sources
        return persona, {sources[d.source].name: d for d in persona.catalog.documents}

    return make


def test_walter_opens_in_his_lifetime_with_his_scans_and_exports(new):
    walter = ["--name", "Walter Penrose", "--alias", "Walt", "--died", "1918", "--no-ocr"]
    persona, found = new(["walter/19*", "walter/feet.txt", "scans", "formats"], *walter)
    assert {name: (str(d.date), d.role, d.hold) for name, d in found.items()} == {
        "19170204.txt": ("1917-02-04", "primary", ""),
        "feet.txt": ("1917-04-23", "primary", ""),
        "19161220.txt": ("1916-12-20", "primary", ""),
        "letter_1.json": ("1917-01-21", "primary", ""),
        "transkribus-page.xml": ("1917-12-02", "primary", ""),
    }
    assert found["19170204.txt"].queries and persona.anchor().day.year == 1917
    assert len(persona.texts.sources[found["19161220.txt"].source].attachments) == 3


def test_ada_is_sent_nothing_later_and_nobody_elses_words(new, run):
    persona, found = new(["ada/19*", "ada/memoir*", "ada/writer.md", "ada/*.eml"], *ADA, "--no-ocr")
    sent = run("context", persona.folder, "--at", "1941").stdout
    assert "The food is poor" in sent
    for leak in ("Anzio", "1944", "Corrie", "pipes", "KHQV", "Record Office"):
        assert leak not in sent
    assert persona.text(found["reply.eml"]).strip() == "No, Tom. I will never sell the house."


@needs_ocr
def test_adas_garbled_and_stamped_pages_are_read_from_their_pictures(new):
    persona, found = new(["ada/*.pdf"], *ADA)
    texts = [persona.text(document) for document in found.values()]
    assert ["Dear Tom" in text and "Record Office" not in text for text in texts] == [True, True]


@pytest.mark.parametrize("inventory", ["Inventory.csv", "Inventory.xlsx"])
def test_either_of_hedwigs_inventories_describes_her_files(new, inventory):
    _, found = new(["hedwig/birthday*", "hedwig/note*", f"hedwig/{inventory}"], *HEDWIG)
    assert [(str(d.date), d.role, d.writer, d.place, d.hold) for d in found.values()] == [
        ("1979-03", "primary", "Hedy Marsden", "Kendal", ""),
        ("1950~", "received", "E. Braithwaite", "Kendal", ""),
    ]


@needs_ocr
def test_hedwigs_photographs_are_one_letter_and_an_envelope(new):
    persona, found = new(["photos"], *HEDWIG)
    letter, envelope = found.values()
    assert str(letter.date) == "1956-09-09" and "then the\nwar, and" in persona.text(letter)
    assert (str(envelope.date), envelope.role) == ("1962-10-21", "received")
