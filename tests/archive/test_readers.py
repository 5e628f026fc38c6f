import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion_tui.archive import limits
from companion_tui.archive.readers import formats, html, markdown, rtf, table
from companion_tui.archive.readers.columns import Line, in_reading_order
from companion_tui.archive.readers.encoding import decode
from companion_tui.archive.readers.extract import PasswordNeeded, ReadOptions
from companion_tui.base.errors import InputError
from tests.support.files import pdf, picture, zipped

NO_OCR = ReadOptions(ocr=False)


def read(name, content):
    return formats.read(name, content.encode() if isinstance(content, str) else content, NO_OCR)


def seen(extract):
    text = extract.text
    for start, end in reversed(extract.cuts):
        text = text[:start] + text[end:]
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("text", "encoding", "is_guess"),
    [
        ("Grüße aus Köln – bis bald", "cp1252", True),
        ("Grüße aus Köln – bis bald", "utf-16", False),
        ("Grüße aus Köln – bis bald", "utf-8-sig", False),
        ("Grüße aus Köln – bis bald", "utf-16-be", True),
        ("Grüße aus Köln – bis bald", "mac_roman", True),
        ("Grüße aus Köln, schöne Grüße", "cp850", True),
        ("It cost £5, and I don’t mind the café", "cp1252", True),
        ("Dziękuję za książkę, była wspaniała", "cp1250", True),
        ("Дорогая мама, я получил твоё письмо и очень рад, что дома все здоровы.", "cp1251", True),
    ],
)
def test_every_encoding_gives_the_same_text_and_guesses_are_reported(text, encoding, is_guess):
    decoded = decode(text.encode(encoding))
    assert (decoded.text, bool(decoded.remarks)) == (text, is_guess)


WORD = {
    "word/document.xml": "<document><p><r><t>We sail</t></r><r><footnoteReference id='2'/></r>"
    "<del><r><t>never</t></r></del><r><rPr><vanish/></rPr><t>hidden</t></r>"
    "<ins><r><t> Monday.</t></r></ins></p></document>",
    "word/footnotes.xml": "<f><footnote id='2'><p><t>He died in 1865.</t></p></footnote></f>",
}
WITH_NOTES = {
    "a.docx": zipped(WORD),
    "a.odt": zipped(
        {"content.xml": "<d><body><p>We sail<note>In 1865.</note> Monday.</p></body></d>"}
    ),
    "a.rtf": r"{\rtf1 We sail{\footnote He died in 1865.}{\v hidden} Monday.}",
    "a.md": "We sail[^1] Monday.<!-- hidden -->\n\n[^1]: He died\n    in 1865.\n",
    "a.html": "<title>x</title><script>x</script><p>We sail<sup><a href=#n>1</a></sup>\nMonday."
    "<p class=footnote>He died in 1865.<p style='display: none'>hidden",
    "a.xml": "<TEI><text><body><p>We <choice><sic>sale</sic><corr>sail</corr></choice>"
    "<note>He died in 1865.</note> Mon\n<lb break='no'/>day.</p></body></text></TEI>",
    "a.eml": "From: a@example.org\n\nWe sail Monday.\n\nOn Sunday, B wrote:\n> He died in 1865.\n",
}


@pytest.mark.parametrize("name", WITH_NOTES)
def test_notes_are_kept_in_the_source_and_cut_from_the_text(name):
    extract = read(name, WITH_NOTES[name])
    assert seen(extract) == "We sail Monday."
    assert "1865" in extract.text


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("book.epub", "Winter Sports in Switzerland"),
        ("header-footer.docx", "Last header para Main document"),
        ("multipart.eml", "Roses are red"),
        ("simple.docx", "These are a few of my favorite things:"),
        ("simple.odt", "DOYLESTOWN, PA 18901"),
        ("simple.rtf", "My First Heading My first paragraph."),
        ("tei-letters.xml", "28t Februar 1815 Mein lieber Sohn"),
        ("text-layer.pdf", "The misfits."),
        ("two-column.pdf", "Lorem Ipsum text. Lorem ipsum dolor sit amet, consectetuer adipiscing"),
        ("utf-16-le-no-bom.txt", "This is a test document to use for unit tests."),
    ],
)
def test_real_files_read_as_a_person_sees_them(shared, name, words):
    assert words.lower() in seen(read(name, (shared / "formats" / name).read_bytes())).lower()


def test_a_locked_pdf_asks_for_its_password_and_opens_with_it(shared):
    content = (shared / "formats/password.pdf").read_bytes()
    with pytest.raises(PasswordNeeded, match="needs a password"):
        read("a.pdf", content)
    with pytest.raises(PasswordNeeded, match="does not open"):
        formats.read("a.pdf", content, ReadOptions(password="wrong"))
    assert "consetetur" in formats.read("a.pdf", content, ReadOptions("openpassword")).text


def test_a_picture_page_is_named_and_page_numbers_are_cut():
    extract = read("a.pdf", pdf(["The roof held.\n\n1", None, "So did the wall.\n\n3"]))
    assert seen(extract) == "The roof held. So did the wall."
    assert extract.unread_pages == [2]
    assert "page 2" in extract.remarks[0]


def test_scanned_columns_are_read_left_and_then_right():
    lines = [Line("Heading", 0, 0, 400, 10)]
    for row in range(1, 4):
        lines += [
            Line(f"{s}{row}", x, 12 * row, x + 180, 12 * row + 10)
            for s, x in (("R", 220), ("L", 0))
        ]
    assert in_reading_order(lines).split() == ["Heading", "L1", "L2", "L3", "R1", "R2", "R3"]


def test_a_spreadsheet_may_have_a_title_semicolons_and_local_dates():
    sheet = 'Briefe\n\nDatum;Von;Text\n03/04/1941;Nora;"Ja;\nnein"\n;;\n25/12/1941;Nora;Gut\n'
    extract = read("a.csv", sheet)
    assert [p.stated["date"] for p in extract.parts] == ["1941-04-03", "1941-12-25"]
    assert seen(extract) == "Ja; nein Gut"


def test_each_message_of_a_mailbox_is_dated_by_the_senders_own_day():
    message = (
        "From a Mon\nFrom: A <a@example.org>\nDate: {} Dec 1999 23:30 -0800\n\nHi\n>From me\n\n"
    )
    extract = read("a.mbox", message.format(1) + message.format(2))
    assert [p.stated["date"] for p in extract.parts] == ["1999-12-01", "1999-12-02"]
    assert seen(extract) == "Hi From me Hi From me"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", bytes(range(256)), "binary"),
        ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("a.docx", zipped(WORD)[:90], "damaged"),
        ("a.png", b"\x89PNG and no more", "damaged"),
        ("a.xml", '<!DOCTYPE t [<!ENTITY e SYSTEM "other.txt">]><TEI>&e;</TEI>', "entities"),
        ("a.xml", "<a>" * 200 + "</a>" * 200, "nested"),
        ("a.csv", 'date,text\n1941,"open\n1942,more\n', "row 2 is never closed"),
        ("a.csv", "date,text\n1941,one, two\n", "Row 2 has more cells"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_cause_and_a_next_step(name, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(name, content)
    assert refusal.value.next_step


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("PIXELS", "a.png", picture()),
        ("PDF_PAGES", "a.pdf", pdf(["a", "b"])),
        ("TEXT_BYTES", "a.docx", zipped(WORD)),
        ("ARCHIVE_MEMBERS", "a.docx", zipped(WORD)),
    ],
    ids=range(4),
)
def test_limits_are_stated_when_they_are_passed(monkeypatch, limit, name, content):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=r"limit (is|of) 1\."):
        read(name, content)


SCRAPS = [
    *("<p>", "</p>", "<del>", "</del>", "<pre>", "<![", "<!--", "-->", "&#0;"),
    *("{", "}", "\\par", "\\footnote", "\\v0", "\\page"),
    *("<p class=footnote>", "<a class=pagenum>3", "[^1]", "[^1]: ", "---\n", "date: 1943\n"),
    *("text,date\n", '"', ",", ";", "\n", "\r", " ", "word", "é", "\x1b"),
]


@pytest.mark.parametrize("reader", [html, markdown, rtf, table])
@given(scraps=st.lists(st.sampled_from(SCRAPS), max_size=25))
def test_any_jumble_is_refused_plainly_or_read_with_true_offsets(reader, scraps):
    try:
        extract = reader.read("".join(scraps).encode(), NO_OCR)
    except InputError:
        return
    edges = [edge for cut in extract.cuts for edge in cut]
    for offsets in (edges, extract.pages):
        assert offsets == sorted(offsets)
        assert all(0 <= offset <= len(extract.text) for offset in offsets)
    assert "\r" not in extract.text


def test_rtf_with_raw_utf8_keeps_its_accents():
    assert seen(read("a.rtf", "{\\rtf1 Grüße aus K\\'f6ln}")) == "Grüße aus Köln"
