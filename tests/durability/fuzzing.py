"""Each parser that we wrote, with good inputs for it, and a seeded way to spoil them."""

import random
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from companion_tui.archive.catalog import Catalog
from companion_tui.archive.readers import formats
from companion_tui.archive.readers.extract import ReadOptions
from companion_tui.archive.readers.rows import read_sheet
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.archive.splitting.splitter import propose
from companion_tui.audit.auditor import audit
from companion_tui.audit.batch import read_cases
from companion_tui.base.errors import CompanionError
from companion_tui.base.stored import parse
from companion_tui.base.text import clean, reflow, sentences
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.typed import parse_anchor, parse_date
from companion_tui.dates.written import find_dates
from companion_tui.encounter.transcript import Transcript
from companion_tui.persona.importing.envelopes import read_envelope
from companion_tui.persona.importing.inventory import Inventory
from companion_tui.persona.importing.plan import ImportOptions, InputFile
from companion_tui.persona.profile import Profile
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.structured import parse_json
from companion_tui.providers.reasoning import ReasoningFilter
from companion_tui.search.query import read_query
from tests.support.files import pdf, xlsx, zipped

LETTER = (
    "TO EDITH.\n\nLeeds, Sunday 3rd May, 1941.\n\nMy dear Edith,\n\n"
    'The roof held [sic]. Mr. W. H. Smith said, "It won\'t do... in 1955," and left.[1]\n\n'
    "Yours ever,\nNora\n\nP.S. 9th May.\n\n[1] A note by the editor.\n\n"
)
SCRAPS = [
    *"\"'“”‘’[](){}<>&\\/|,;:.-—–_*#=~?%\n\r\t \0\x1b\u0308\ufeff\u202e²٣ßİ東🕊",
    *("...", "\n\n", "0", "31", "9999", "-1", "1e999", "9" * 5000),
    *("May ", "A ", "<p>", "<s", "</", "{\\", '\\"'),
]  # fmt: skip
_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_OFFICE = f'xmlns:office="{_ODF}:office:1.0" xmlns:text="{_ODF}:text:1.0"'


class Answer(msgspec.Struct):
    facts: list[str]


def spoil(text, chance):
    """Cut, splice and insert. Now and then repeat a piece at length, to find slow patterns."""
    for _ in range(chance.randint(1, 4)):
        start = chance.randint(0, len(text))
        end = min(len(text), start + chance.choice((0, 1, 2, 6, 30)))
        piece = chance.choice((text[start:end], chance.choice(SCRAPS)))
        if chance.random() < 0.1:
            piece *= 40_000 // max(1, len(piece))
        text = text[:start] + piece + text[chance.choice((start, end, end, end, len(text))) :]
    return text


def _file(name, text, wrap=str.encode):
    try:
        extract = formats.read(name, wrap(text), ReadOptions(ocr=False))
    except CompanionError as error:
        assert not isinstance(error.__cause__, MemoryError)
        raise
    spans = [*extract.cuts, *((part.start, part.end) for part in extract.parts)]
    assert all(0 <= start <= end <= len(extract.text) for start, end in spans)


def _zipped(name, member, **others):
    return partial(_file, name, wrap=lambda text: zipped({**others, member: text}))


def _split(text):
    text = clean(text)
    edges = [edge for p in propose(text, Hints(name="Nora")) for edge in (p.start, p.end)]
    assert edges == sorted(edges) and edges[-1] <= len(text)


def _audit(text):
    text, persona = clean(text), open_persona("nora")
    findings = audit(text, persona.anchor("1941"), persona, question=text[:200])
    assert all(text[flag.start : flag.end] == flag.text for flag in findings.flags)


def _stream(text):
    screen = ReasoningFilter()
    for start in range(0, len(text), 50):
        screen.feed(text[start : start + 50])
    screen.finish(whole=True)


def _lenient(parser, text):
    with suppress(ValueError):  # which these two declare
        parser(text)


def _sheet(text):
    (path := Path("sheet.csv")).write_bytes(text.encode())
    read_sheet(path, ["id", "score"])


def _inventory(text):
    inventory = Inventory()
    inventory.take(InputFile("box", "list.csv", text.encode), ImportOptions())
    inventory.about(["box/a.txt"])


def _record(kind, text):
    parse(kind, text.encode(), Path("file.toml"))


PARSERS = {
    "typed date": (parse_date, "about 15th Feb. 1848", "30 Dec - 2 Jan 1915", "13.4.1941", "1940s"),
    "anchor": (parse_anchor, "summer 1943", "11 Feb 1731/2 O.S.", "1848-03-01"),
    "stored date": (partial(_lenient, HistoricalDate), "1914-12-30/1915-01-23", "194X", "1943~"),
    "written dates": (find_dates, LETTER, "Bremen, den 3. März 1941", "le 1er août 1914"),
    "splitter": (_split, LETTER * 3),
    "sentences": (lambda text: sentences(reflow(text)), LETTER),
    "question": (read_query, 'What did you think of "the pear tree" in 1941, Nora?'),
    "audit": (_audit, LETTER + "History has shown that the internet is “a ‘safe’ space”."),
    "lines to check": (
        lambda text: list(read_cases(text, None, None)),
        '{"id": 1, "anchor": "1848", "text": "A word."}\n' * 2,
    ),
    "reasoning": (_stream, "<think>He dies.</think>I cannot say.[THINK]No.[/THINK]"),
    "model's JSON": (
        partial(_lenient, partial(parse_json, kind=Answer)),
        'Here [it] is:\n```json\n{"facts": ["one", "t\\"wo",],}\n```',
    ),
    "sheet": (_sheet, 'Title\nid;score\n"a;""b";3\nc;4,5\n'),
    "transcript": (
        partial(_record, Transcript),
        'format = 1\n[persona]\nname = "A"\nanchor = "1848"\n[[turn]]\nquestion = "Well?"\n',
    ),
    "profile": (
        partial(_record, Profile),
        'format = 1\nname = "A"\nborn = "1809"\n[[moment]]\nid = "a"\ntitle = "A"\nanchor = 1848\n',
    ),
    "catalog": (
        partial(_record, Catalog),
        '[[source]]\nid = "s"\nname = "s"\nsha256 = "0"\n[[document]]\nid = "d"\ntitle = "D"\n'
        'source = "s"\nstart = 0\nend = 9\ncuts = [[1, 2]]\ndate = "194X"\n',
    ),
    "text": (partial(_file, "a.txt"), "Grüße aus Köln – bis bald\n" + LETTER),
    "markdown": (partial(_file, "a.md"), f"---\ndate: 1941\nto: Edith\n---\n# A\n{LETTER}[^1]: B"),
    "html": (partial(_file, "a.html"), f"<title>A</title><p>{LETTER}<sup>1</sup><br>&amp;</p>"),
    "rtf": (partial(_file, "a.rtf"), r"{\rtf1\ansi Gr\'fc\u223?e{\footnote A note.}\par Nora}"),
    "mail": (
        partial(_file, "a.mbox"),
        f"From a\nFrom: A <a@example.org>\nDate: 3 May 1991 10:00 +0100\nTo: B\n\n{LETTER}" * 2,
    ),
    "table": (partial(_file, "a.csv"), 'date;to;text\n3.5.1941;Edith;"The roof\nheld."\n'),
    "workbook": (
        partial(
            _file, "a.xlsx", wrap=lambda text: xlsx([], extra={"xl/worksheets/sheet1.xml": text})
        ),
        '<w><row r="1"><c r="A1" t="str"><v>date</v></c><c t="str"><v>text</v></c></row><row><c>'
        '<v>15828</v></c><c t="inlineStr"><is><t>The roof_x000A_held.</t></is></c></row>'
        '<mergeCell ref="A2:A3"/></w>',
    ),
    "json": (
        partial(_file, "a.json"),
        '{"letters": [{"from": {"name": "Nora"}, "date": 1941, "pages": [{"text": "A\\n"}]}]}',
    ),
    "page xml": (
        partial(_file, "a.xml"),
        '<PcGts><Page><ReadingOrder><G><R index="0" regionRef="r"/></G></ReadingOrder><TextRegion '
        'id="r"><TextLine><TextEquiv><Unicode>The ro¬</Unicode></TextEquiv></TextLine>'
        "</TextRegion></Page></PcGts>",
    ),
    "alto": (
        partial(_file, "a.xml"),
        '<alto><Page><PrintSpace><TextBlock><TextLine><String CONTENT="The"/><HYP/></TextLine>'
        "</TextBlock></PrintSpace></Page></alto>",
    ),
    "reply": (
        partial(_file, "a.eml"),
        "From: A <a@example.org>\n\nNo.\n\nLe 3 mai 2003 à 10:00, B a écrit :\n> Oui?\n\n"
        "________\nVon: B <b@example.org>\nGesendet: 3. Mai 2003\nAn: A\n\nJa.",
    ),
    "envelope": (
        lambda text: read_envelope(text, (None, None), is_named_so=True),
        "LEEDS\n7.15 PM\n21 OC 41\nMrs N. Whitlock\n14 Mill Lane\nTodmorden",
    ),
    "inventory": (_inventory, "File;Date;From;Place\nbox/a.txt;3.5.1941;Edith (1912-44);Leeds\n"),
    "tei": (
        partial(_file, "a.xml"),
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><div type="letter"><pb n="3"/>'
        '<date when="1941-05-03">3 May</date><p>The roof<note>A.</note></p></div>'
        "</body></text></TEI>",
    ),
    "docx": (
        _zipped("a.docx", "word/document.xml"),
        f"<w:document {_WORD}><w:body><w:p><w:r><w:t>The roof</w:t><w:tab/></w:r></w:p></w:body>"
        "</w:document>",
    ),
    "odt": (
        _zipped("a.odt", "content.xml"),
        f"<office:document-content {_OFFICE}><office:body><office:text><text:p>The"
        '<text:s text:c="2"/>roof</text:p></office:text></office:body></office:document-content>',
    ),
    "epub": (
        _zipped(
            "a.epub",
            "book.opf",
            **{
                "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
                "a.html": "<p>The roof held.</p>",
            },
        ),
        '<package><manifest><item id="a" href="a.html" media-type="application/xhtml+xml"/>'
        '</manifest><spine><itemref idref="a"/></spine></package>',
    ),
    "pdf": (partial(_file, "a.pdf", wrap=lambda text: pdf([text, text, None])), LETTER),
}


def fuzz(note, name, rounds):
    parser, *seeds = PARSERS[name]
    for seed in seeds:
        parser(seed)  # a seed that is refused would test only the refusal
    chance = random.Random(name)
    for _ in range(rounds):
        text = spoil(chance.choice(seeds), chance)
        note(ascii(text[:300]) + f" … {len(text)} characters, ending " + ascii(text[-100:]))
        with suppress(CompanionError):
            parser(text)


def read(note, name, text):
    PARSERS[name][0](text)
