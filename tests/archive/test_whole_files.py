"""Whatever a person sees in a file is read, cut as another's, or named as unread."""

import io
import json
from email.message import EmailMessage

import pypdf
import pytest
from pypdf.annotations import FreeText

from companion_tui.archive.catalog import Document
from companion_tui.archive.readers import formats
from companion_tui.archive.readers.extract import ReadOptions
from companion_tui.archive.readers.garbage import is_garbage
from companion_tui.archive.texts import kept_text
from companion_tui.base.errors import InputError
from tests.support.files import pdf, picture, xlsx, zipped

BODY = (
    "The hens are laying again and the roof has held all winter.\n"
    "Mother sends her love and asks whether you need socks."
)


def read(name, content, **options):
    content = content.encode() if isinstance(content, str) else content
    return formats.read(name, content, ReadOptions(ocr=False, **options))


def kept(extract):
    whole = Document(id="", title="", source="", start=0, end=len(extract.text), cuts=extract.cuts)
    return kept_text(whole, extract.text).strip()


def docx(body, **parts):
    members = {f"word/{name}.xml": xml for name, xml in parts.items()}
    return zipped({"word/document.xml": f"<d><p><t>Rain.</t>{body}</p></d>", **members})


def annotated_pdf():
    writer, buffer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf([BODY]))), io.BytesIO()
    writer.add_annotation(0, FreeText(text="Tom died in 1944", rect=(50, 50, 200, 90)))
    writer.add_attachment("tree.txt", b"A family tree")
    writer.write(buffer)
    return buffer.getvalue()


def mail_with_a_picture():
    message = EmailMessage()
    message["From"] = "Nora <n@example.org>"
    message.set_content("Rain.")
    message.add_related(picture(), "image", "png")
    return bytes(message)


ODT = "<d><body><p>Rain.<frame><image/></frame></p></body></d>"
ODT_HEADER = "<s><master-page><header><p>Leeds</p><p>Page 1</p></header></master-page></s>"
NAMED = {
    "picture.docx": (docx("<drawing><blip/></drawing>"), "1 picture"),
    "header.docx": (docx("", header2="<h><p><t>Typed in 2004</t></p></h>"), "“Typed in 2004”"),
    "comment.docx": (
        docx('<commentReference id="1"/>', comments='<c><c id="1"><t>In 1944</t></c></c>'),
        "Cut from the text: 1 comment",
    ),
    "box.docx": (docx("<txbxContent><p><t>Kiss Peter</t></p></txbxContent>"), "a text box"),
    "a.odt": (
        zipped({"content.xml": ODT, "styles.xml": ODT_HEADER}),
        "picture; the page margin “Leeds”.",
    ),
    "a.rtf": (r"{\rtf1{\header Leeds}Rain.{\pict 00}}", "1 picture; 1 page header"),
    "a.html": ("<p>Rain.<img src=a.jpg><iframe></iframe>", "1 picture; 1 embedded object"),
    "a.md": ("Rain. ![](a.jpg)", "1 picture"),
    "a.xml": ("<TEI><text><p>Rain.<graphic/></p></text></TEI>", "1 picture"),
    "a.pdf": (annotated_pdf(), "text boxes on page 1; 1 attachment"),
    "paper.pdf": (pdf([[f"Dear Tom,\n{BODY}\nNora"]]), "pictures on page 1"),
    "a.eml": (mail_with_a_picture(), "(image/png) was not read"),
    "a.xlsx": (xlsx([["text", "Shelf"], ["Rain."]], [["Key"]]), "column Shelf; the sheet Sheet2"),
    "a.json": ('{"text": "Rain.", "postscript": "Snow."}', "the field postscript"),
}


@pytest.mark.parametrize("name", NAMED)
def test_what_is_not_the_plain_text_is_named(name):
    content, named = NAMED[name]
    extract = read(name, content)
    assert named in " ".join(extract.remarks + extract.queries)
    assert kept(extract).startswith(("Rain.", "The hens", "Dear Tom")) and "1944" not in kept(
        extract
    )


def test_a_notice_stamped_on_a_scan_is_not_the_letter():
    extract = read("a.pdf", pdf([["Copy supplied for private study only. Not to be reproduced."]]))
    assert (kept(extract), extract.unread_pages) == ("", [1])


def test_a_scrambled_text_layer_is_not_read():
    cipher = "".join(chr(ord(c) - 29) if c.islower() else c for c in BODY)
    extract = read("a.pdf", pdf([BODY, cipher]))
    assert kept(extract) == BODY and "garbled: page 2" in extract.remarks[0]


@pytest.mark.parametrize(
    "text",
    [
        "Wszyscy jesteśmy zdrowi, tylko mój brzuch wciąż dokucza. Przyślij szybko paczkę.",
        "Mae'r tywydd yn wych yma, a bydd Mam yn dod dydd Gwener gyda'r plant bach i gyd.",
        "Мы все здоровы, крыша выдержала, и куры снова несутся. Мама шлёт тебе привет и носки.",
        "Love to all " + "X" * 90,
        "Flour ....... 2/6\nTea ......... 1/3\n" * 9,
    ],
)
def test_other_languages_kisses_and_accounts_are_not_garbage(text):
    assert not is_garbage(text)


THEIRS = "I have always hated that house."
HEADERS = "From: Nora <n@example.org>\nTo: Tom Reed <t@example.org>\nSubject: Re: The house\n"
QUOTATIONS = [
    "________________\nVon: Tom Reed\nGesendet: Montag, 5. Mai 2003 18:12\nAn: Nora\n\n",
    "-----Message d'origine-----\nDe : Tom Reed\nEnvoyé : lundi 5 mai 2003\n\n",
    "*Lähettäjä:* Tom <t@example.org>\n*Lähetetty:* 5. toukokuuta 2003\n*Aihe:* Talo\n\n",
    "差出人： Tom Reed\n送信日時： 2003年5月5日 18:12\n件名： 家\n\n",
    "Kimden: Tom Reed\nTarih: 5 Mayıs 2003\nKonu: The house\n\n",
    "Tom Reed\n05/05/2003 18:12\n\nPara: Nora\ncc:\nAsunto: The house\n\n",
    "W dniu 5.05.2003 o 18:12, Tom Reed pisze:\n> ",
    "Den mån 5 maj 2003 kl 18:12 skrev Tom Reed från kontoret <\nt@example.org>:\n\n> ",
    "Il giorno 5 mag 2003, alle ore 18:12, Tom Reed ha scritto:\n\n",
]


@pytest.mark.parametrize("quotation", QUOTATIONS)
def test_a_quoted_message_is_cut_in_any_language(quotation):
    assert kept(read("a.eml", f"{HEADERS}\nNo, Tom.\n\n{quotation}{THEIRS}\n")) == "No, Tom."


def test_the_writers_own_lists_and_answers_between_quotations_are_kept():
    own = "The plan:\nDate: 5 June 2003\nPlace: Leeds\nTime: 10:00\n\nBring this:\nsocks"
    assert kept(read("a.eml", f"{HEADERS}\n{own}")) == own
    html = f"Tom:<blockquote>{THEIRS}</blockquote>No.<blockquote>Sell</blockquote>Never."
    extract = read("a.eml", f"{HEADERS}Content-Type: text/html\n\n{html}")
    assert kept(extract).split() == ["No.", "Never."]


ONE = {"from": "Nora", "date": "1941-05-02", "text": "Rain."}
TWO = ONE | {"text": "Snow."}


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps([ONE, TWO]),
        json.dumps({"title": "Letters", "date": 2021, "letters": [ONE, TWO]}),
        json.dumps({"a": ONE, "b": TWO}),
        f"{json.dumps(ONE)}\n{json.dumps(TWO)}\n",
        json.dumps(
            [
                {
                    "created": "2021-01-01",
                    "meta": {"sender": {"name": "Nora"}, "date": "May", "dateIso": "1941-05-02"},
                    "pages": [{"transcription": text}],
                }
                for text in ("Rain.", "Snow.")
            ]
        ),
    ],
)
def test_letters_are_found_in_json_of_any_usual_shape(saved):
    extract = read("a.json", saved)
    assert extract.text == "Rain.\n\nSnow."
    assert [part.stated for part in extract.parts] == [{"writer": "Nora", "date": "1941-05-02"}] * 2


def test_the_curator_says_which_field_is_which():
    saved = '{"doc": {"words": "Rain.", "on": 1941}, "date": 2021}'
    with pytest.raises(InputError, match=r"doc\.words.*--field text=NAME"):
        read("a.json", saved)
    extract = read("a.json", saved, fields={"text": "words", "date": "doc.on"})
    assert (extract.text, extract.parts[0].stated) == ("Rain.", {"date": "1941"})
    assert read("a.csv", "words,text\nRain.,7", fields={"text": "Words"}).text == "Rain."


@pytest.mark.parametrize(
    ("saved", "cause"), [('{\n"text": ', "line 2"), ("[" * 9000, "nested")], ids=["cut", "deep"]
)
def test_bad_json_is_refused_with_its_cause(saved, cause):
    with pytest.raises(InputError, match=cause):
        read("a.json", saved)


def region(key, *lines, kind="paragraph"):
    line = "<TextLine><TextEquiv><Unicode>{}</Unicode></TextEquiv></TextLine>"
    return f'<TextRegion id="{key}" type="{kind}">{"".join(map(line.format, lines))}</TextRegion>'


def test_page_xml_is_read_in_its_reading_order_without_its_page_number():
    order = '<G><R index="1" regionRef="b"/><R index="0" regionRef="a"/></G>'
    regions = region("b", "The chim¬", "ney fell.") + region("a", "Dear Tom,")
    page = f"<ReadingOrder>{order}</ReadingOrder>{region('n', '7', kind='page-number')}{regions}"
    extract = read("a.xml", f"<PcGts><Page>{page}</Page></PcGts>")
    assert kept(extract) == "Dear Tom,\n\nThe chimney fell." and extract.machine_read


def test_alto_joins_its_words_and_broken_lines():
    lines = (
        '<TextLine><String CONTENT="The"/><SP/><String CONTENT="chim"/><HYP/></TextLine>'
        '<TextLine><String CONTENT="ney"/><String CONTENT="fell."/></TextLine>'
    )
    page = f"<Page><PrintSpace><TextBlock>{lines}</TextBlock></PrintSpace></Page>"
    saved = f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout>{page}</Layout></alto>'
    assert kept(read("a.xml", saved)) == "The chimney fell."
