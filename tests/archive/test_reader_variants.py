"""The same words, saved in the other ways that real programs save them."""

import io

import pypdf
import pytest

from companion_tui.archive.readers import formats
from companion_tui.archive.readers.extract import ReadOptions
from companion_tui.base.errors import InputError
from tests.support.files import pdf

HEADERS = b"From: Nora <n@example.org>\nDate: Sat, 2 Mar 91 10:00 GMT\nContent-Type: text/plain; "
WORDS = "It’s Köln – bis bald"


def read(name, content):
    return formats.read(name, content, ReadOptions(ocr=False))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_mail_that_claims_to_be_latin_1_keeps_its_letters(encoding):
    rest = f"charset=ISO-8859-1\nSubject: Grüße\n\n{WORDS}".encode(encoding)
    extract = read("a.eml", HEADERS + rest)
    assert (extract.text, extract.parts[0].stated["title"]) == (WORDS, "Grüße")


def test_flowed_mail_reads_as_it_was_typed():
    body = b"The roof he \nld through the  \ngale.\n From Nora\n-- \nTodmorden"
    text = read("a.eml", HEADERS + b"format=flowed; delsp=yes\n\n" + body).text
    assert text == "The roof held through the gale.\nFrom Nora\n-- \nTodmorden"


@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
@pytest.mark.parametrize("shown", [0, 90, 180, 270])
def test_a_turned_pdf_page_reads_in_the_same_order(drawn, shown):
    words = (
        "2 March 1941\n\nDear Edith,\n\nThe roof held through\nthe gale and we lost\nonly two hens."
    )
    writer, buffer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf([words]))), io.BytesIO()
    writer.pages[0].rotate(drawn).transfer_rotation_to_content()
    writer.pages[0].rotate(shown)
    writer.write(buffer)
    assert read("a.pdf", buffer.getvalue()).text == words


def test_json_copied_from_a_chat_reads_without_its_fence():
    assert (
        read("a.json", b'```json\n{"text": "The roof held."}\n```\n').text.strip()
        == "The roof held."
    )


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b'{"text": "A",}', "a comma has nothing after it"),
        (b'// Nora\n{"text": "A"}', "line 1, column 1: “// Nora” cannot be read"),
        (b'[{"text": "A"}', "it stops too soon"),
    ],
)
def test_damaged_json_is_explained_in_plain_words(content, fault):
    with pytest.raises(InputError, match=fault):
        read("a.json", content)
