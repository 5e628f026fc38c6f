import io
import json

import docx
import pytest

from companion_tui.archive.citation import SourceCitation, chicago_note, item_words
from companion_tui.archive.readers import formats
from companion_tui.archive.readers.extract import Page, ReadOptions
from companion_tui.archive.readers.pages import assemble
from companion_tui.archive.title_page import from_title_page
from companion_tui.audit.findings import Claim
from companion_tui.encounter.transcript import Review
from companion_tui.export.formats import FORMATS
from companion_tui.export.publication import Publication
from companion_tui.export.review import quotation
from companion_tui.persona.persona import Persona
from companion_tui.tui.catalog.screen import open_place
from tests.support.encounters import LETTERS, converse
from tests.support.files import zipped
from tests.support.tui import running, type_in, until

BOOK = SourceCitation(
    title="The Orchard Letters: A Selection", editor="An Editor", volume="2", city="London",
    publisher="A Press", year="1971", rights="By leave of the family.",
)  # fmt: skip
BOX = SourceCitation(collection="Hale Papers", repository="County Record Office", accession="D/12")
ITEM = "A Writer to Edith, 2 March 1941"
TITLE_PAGE = """THE LETTERS OF
A WRITER

EDITED BY HER DAUGHTER
AN EDITOR, M.A.

SECOND EDITION

LONDON: JOHN MURRAY, ALBEMARLE STREET
MDCCCXC

CONTENTS
"""


@pytest.mark.parametrize(
    ("source", "options", "rest"),
    [
        (
            BOOK,
            {},
            ", in The Orchard Letters: A Selection, ed. An Editor, vol. 2 (London: A Press, 1971).",
        ),
        (
            BOOK,
            {"page": 45},
            ", in The Orchard Letters: A Selection, ed. An Editor (London: A Press, 1971), 2:45.",
        ),
        (BOOK, {"page": 45, "short": True}, ", in Orchard Letters, 2:45."),
        (BOX, {"page": 2}, ", p. 2, D/12, Hale Papers, County Record Office."),
        (SourceCitation(), {}, "."),
    ],
)
def test_notes_follow_the_chicago_style(source, options, rest):
    assert str(chicago_note(source, ITEM, **options)) == ITEM + rest


def test_a_title_page_is_read_but_a_dateline_is_no_imprint():
    assert from_title_page(TITLE_PAGE, is_book=True).parts == {
        "title": "The Letters of a Writer", "editor": "An Editor", "edition": "2nd ed.",
        "city": "London", "publisher": "John Murray", "year": "1890",
    }  # fmt: skip
    assert from_title_page("London\n1941\n\nDear Edith,\n\nAll well.", is_book=True) is None


@pytest.mark.parametrize(
    ("name", "note"),
    [
        (
            "swift",
            "The Journal to Stella, ed. George A. Aitken (London: Methuen & Co., 1901)",
        ),
        (
            "dickens-letters",
            "ed. Mamie Dickens and Georgina Hogarth, vol. 1 (London: Chapman and Hall, 1880)",
        ),
        ("chesterfield", "Letters to His Son, 1748, Project Gutenberg, ebook 3352."),
    ],
)
def test_real_editions_are_cited(shared, name, note):
    text = (shared / "evaluation" / "editions" / f"{name}.txt").read_text("latin-1")
    assert note in str(chicago_note(from_title_page(text, is_book=True)))


def cited(name, content):
    citation = formats.read(name, content, ReadOptions()).citation
    return citation.parts if citation else {}


def test_an_ebook_and_a_tei_header_say_how_to_cite_them():
    package = """<package xmlns:dc="d"><metadata><dc:title>Letters, Vol. II</dc:title>
    <dc:contributor role="edt">An Editor</dc:contributor><dc:publisher>A Press</dc:publisher>
    <dc:date>2001-05-01</dc:date></metadata></package>"""
    book = zipped({"META-INF/container.xml": "<container/>", "content.opf": package})
    assert cited("a.epub", book) == {
        "title": "Letters", "volume": "2", "editor": "An Editor", "publisher": "A Press",
        "year": "2001",
    }  # fmt: skip
    tei = b"""<TEI><teiHeader><fileDesc><publicationStmt><availability>CC BY</availability>
    </publicationStmt><sourceDesc><msDesc><msIdentifier><repository>A Library</repository>
    <idno>MS 4</idno></msIdentifier></msDesc></sourceDesc></fileDesc></teiHeader>
    <text><p>Dear Edith</p></text></TEI>"""
    assert cited("a.xml", tei) == {
        "repository": "A Library",
        "accession": "MS 4",
        "rights": "CC BY",
    }


@pytest.mark.parametrize(
    ("title", "parts"), [("Orchard Letters", {"title": "Orchard Letters"}), ("Draft 3", {})]
)
def test_a_word_files_title_is_believed_if_it_is_on_the_page_and_its_typist_never(title, parts):
    document, content = docx.Document(), io.BytesIO()
    document.add_paragraph("ORCHARD LETTERS")
    document.core_properties.title, document.core_properties.author = title, "Front Desk"
    document.save(content)
    assert cited("a.docx", content.getvalue()) == parts


def test_a_pdfs_properties_are_read(tmp_path):
    from pypdf import PdfWriter

    from tests.support.files import pdf

    writer, content = PdfWriter(io.BytesIO(pdf(["Orchard Letters"]))), io.BytesIO()
    writer.add_metadata({"/Title": "Orchard Letters", "/Publisher": "A Press"})
    writer.write(content)
    assert cited("a.pdf", content.getvalue()) == {
        "title": "Orchard Letters",
        "publisher": "A Press",
    }


def test_a_page_is_cited_by_its_printed_number():
    texts = ["Title", "Preface", "One\n41", "Two\n42", "A chapter opens", "Four\n44"]
    assert assemble([Page(t) for t in texts], ReadOptions()).page_numbers == [0, 0, 41, 42, 43, 44]


def test_an_inventory_cites_new_files_and_those_that_came_before(run, tmp_path):
    box, folder = tmp_path / "box", tmp_path / "writer"
    box.mkdir()
    for day in (2, 3):
        (box / f"{day}.txt").write_text(f"Leeds, {day} May 1941\n\nDear Edith,\n\nDay {day}.\n")
    run("new", folder, "--name", "A Writer", box / "2.txt")
    rows = "File,Archive,Accession no.,Rights\n2.txt,A Library,D/2,CC BY\n3.txt,A Library,D/3,\n"
    (box / "list.csv").write_text(rows)
    run("add", folder, box)
    assert [source.cited.parts for source in Persona(str(folder), folder).catalog.sources] == [
        {"repository": "A Library", "accession": "D/2", "rights": "CC BY"},
        {"repository": "A Library", "accession": "D/3"},
    ]


def test_each_row_of_a_sheet_of_letters_keeps_its_own_number(run, tmp_path):
    sheet, folder, path = tmp_path / "a.csv", tmp_path / "writer", tmp_path / "a.toml"
    rows = ["1941-03-02,The roof held through the gale.,A Library,D/2", "1942,No.,A Library,D/3"]
    sheet.write_text("\n".join(["date,text,repository,shelfmark", *rows]))
    run("new", folder, "--name", "A Writer", sheet)
    converse(Persona(str(folder), folder), path, ("1945", "The roof?"))
    assert "2 March 1941, D/2, A Library." in run("export", path, "--to", "md").stdout


def cite(persona, citation, **fields):
    sources = [s.but(citation=citation, **fields) for s in persona.catalog.sources]
    persona.save_catalog(persona.catalog.but(sources=sources))


def test_a_citation_given_later_is_printed_and_never_sent_or_sealed(run, make_persona, tmp_path):
    persona = make_persona({**LETTERS[0], "recipient": "Edith"})
    context = ("context", persona.folder, "--at", "1945", "--question", "The roof?", "--json")
    sent = json.loads(run(*context).stdout)
    encounter = converse(persona, tmp_path / "a.toml", ("1945", "The roof?"))
    cite(persona, BOOK.but(repository="A Library", accession="D/12"))
    assert json.loads(run(*context).stdout) == sent
    assert run("verify", encounter.path).exit_code == 0
    publication = Publication(encounter, encounter.transcript.turns)
    for name in ("html", "md", "csv"):
        text = FORMATS[name].write(publication)
        assert f"{ITEM}, in " in text and "(London: A Press, 1971), A Library, D/12." in text
    claim = Claim(text="", start=0, end=0, verdict="supported", quote="The roof")
    claim.document = persona.catalog.documents[0].id
    encounter.transcript.turns[0].rulings.append(claim)
    encounter.transcript.turns[0].reviews.append(Review(by="A Curator", decision="rejected"))
    for name in ("review", "claims-csv"):
        reviewed = FORMATS[name].write(Publication(encounter, encounter.transcript.turns))
        assert "(London: A Press, 1971), A Library, D/12." in reviewed
    assert "<cite>The Orchard" in (page := FORMATS["html"].write(publication))
    assert "By leave of the family." in page


def test_a_receipt_cites_its_source_when_the_papers_are_gone(run, make_persona, tmp_path):
    cite(persona := make_persona(LETTERS[0]), BOX)
    path = converse(persona, tmp_path / "a.toml", ("1945", "The roof?")).path
    (persona.folder / "persona.toml").unlink()
    assert "D/12, Hale Papers, County Record Office." in run("export", path, "--to", "md").stdout


def test_a_one_line_edition_is_still_printed(run, make_persona, tmp_path):
    cite(persona := make_persona(LETTERS[0]), None, edition="Letters (1971)")
    path = converse(persona, tmp_path / "a.toml", ("1945", "The roof?")).path
    assert "1941, in Letters (1971)." in run("export", path, "--to", "md").stdout


async def test_the_catalog_edits_a_citation_and_undoes_it(make_persona):
    cite(persona := make_persona(LETTERS[0]), BOX.but(proposed_from="row 2"))

    def saved():
        return Persona(str(persona.folder), persona.folder).catalog.sources[0].cited

    async with running(lambda app: open_place(app, persona, None)) as pilot:
        await until(pilot, "Letter 1")
        await pilot.press("b")
        await until(pilot, "proposed; check it")
        await type_in(pilot, "Orchard Letters")
        await until(pilot, "Orchard Letters, Hale Papers")
        await pilot.press("enter")
        await until(pilot, "Saved the citation")
        assert saved() == BOX.but(title="Orchard Letters")
        await pilot.press("u")
        await until(pilot, lambda: saved().proposed_from and not saved().title)


def test_a_diary_entry_is_not_cited_by_its_first_words():
    title, day = "Diary: “I was dress’d in my yellow coat, my…”", "4 January 1772"
    assert item_words("A Writer", "", title, day) == f"A Writer, diary entry, {day}"
    assert item_words("", "", title, day) == f"Diary entry, {day}"
    assert item_words("", "", "Diary: A Year", day) == f"“Diary: A Year,” {day}"


@pytest.mark.parametrize(
    ("quote", "around", "shown"),
    [
        ("It was _very_ cold--I stayed in.", None, "It was very cold—I stayed in."),
        ("very_ cold, and _so,", None, "…very cold, and so…"),
        ("I saw Mr ____ go", ("At noon\n", " home."), "…I saw Mr ____ go…"),
        ("we went home", ("It rained.--", ". Then"), "we went home"),
        ("Your daughter", ("Boston\n\n", "\n\nAnna"), "Your daughter"),
        ("", None, ""),
    ],
)
def test_a_quotation_under_review_is_tidy_and_shows_its_cuts(quote, around, shown):
    assert quotation(quote, around) == shown
