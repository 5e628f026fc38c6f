import base64
import io

import pytest
from PIL import Image

from companion_tui.base.errors import InputError, ServiceError
from companion_tui.encounter.transcribe import transcribe
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.metadata import revise_all
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.consent import ConsentNeeded, MustStayHere
from tests.support.files import pdf, picture
from tests.support.servers import Say
from tests.support.shoebox import LETTER_BOOK, imported


def photograph():
    buffer, exif = io.BytesIO(), Image.Exif()
    exif[0x010E] = "Taken at Tenter Row"
    Image.new("RGB", (3000, 60)).save(buffer, "JPEG", exif=exif, comment="Tenter Row")
    return buffer.getvalue()


@pytest.fixture
def card(tmp_path):
    persona = imported(tmp_path, {"card-front.jpg": photograph(), "card-back.png": picture()})
    return persona, persona.catalog.documents[0]


async def test_each_page_is_sent_alone_without_the_cameras_record(card, serve):
    server = serve("Dear Edith,", "[blank]")
    assert await transcribe(*card, connect(server.choice())) == "Dear Edith,"
    urls = [r.body["messages"][-1]["content"][0]["image_url"]["url"] for r in server.requests]
    sent = [base64.b64decode(url.partition(",")[2]) for url in urls]
    assert [Image.open(io.BytesIO(each)).width for each in sent] == [2000, 40]
    assert b"Tenter" in photograph() and b"Tenter" not in sent[0]


async def test_half_a_reading_is_not_kept(card, serve):
    with pytest.raises(ServiceError, match="Page 2"):
        await transcribe(*card, connect(serve("Dear Edith,", Say("The ro", end=None)).choice()))


async def test_nothing_leaves_without_consent_and_nothing_private_at_all(card, serve):
    (persona, document), server = card, serve("Dear Edith,", hosted=True)
    with pytest.raises(InputError):
        await transcribe(persona, document, connect(ModelChoice()))
    with pytest.raises(ConsentNeeded):
        await transcribe(persona, document, connect(server.choice("anthropic")))
    Editor(persona).apply("", revise_all(persona.catalog, [document], private=True))
    with pytest.raises(MustStayHere):
        await transcribe(persona, document, connect(server.choice(allow_remote=True)))
    assert not server.requests


async def test_a_page_that_holds_another_document_is_not_sent(tmp_path, serve):
    persona, server = imported(tmp_path, {"a.pdf": pdf([LETTER_BOOK])}), serve("Words")
    with pytest.raises(InputError, match="shares a page"):
        await transcribe(persona, persona.catalog.documents[0], connect(server.choice()))
    assert not server.requests
