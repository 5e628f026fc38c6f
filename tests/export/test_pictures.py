import base64
import io
import re

import pytest
from PIL import Image

from tests.support.encounters import LETTERS, converse
from tests.support.models import ScriptedModel
from tests.support.pictures import BLUE, CAMERA, RED, colour_of, with_pictures

REPLY = 'I wrote "The roof held through the gale" and "We have sold the orchard to the council".'


@pytest.fixture
def writer(make_persona):
    return with_pictures(make_persona(*LETTERS), {"1": [RED], "2": [BLUE]}, size=(1500, 2000))


def exported(run, persona, when, *options):
    path = persona.folder / f"visit-{when}.toml"
    converse(persona, path, (when, "Well?"), model=ScriptedModel(REPLY))
    page = run("export", path, "--to", "html", "--include-private", *options).stdout
    assert "The roof held" in page
    return page, [base64.b64decode(data) for data in re.findall('base64,([^"]+)', page)]


def change(persona, index, **fields):
    documents = list(persona.catalog.documents)
    documents[index] = documents[index].but(**fields)
    persona.save_catalog(persona.catalog.but(documents=documents))


def test_pictures_go_only_when_asked_for_smaller_and_without_the_cameras_data(run, writer):
    assert exported(run, writer, "1951")[1] == []
    _, pictures = exported(run, writer, "1952", "--pictures")
    assert list(map(colour_of, pictures)) == [RED, BLUE]
    image = Image.open(io.BytesIO(pictures[0]))
    assert image.size == (1050, 1400)
    assert not image.getexif() and CAMERA.encode() not in pictures[0]


def test_a_withheld_or_private_documents_picture_is_left_out(run, writer):
    assert list(map(colour_of, exported(run, writer, "1945", "--pictures")[1])) == [RED]
    change(writer, 0, private=True)
    page, pictures = exported(run, writer, "1951", "--pictures")
    assert list(map(colour_of, pictures)) == [BLUE] and "1 picture left out" in page


def test_a_page_shared_with_a_later_letter_is_left_out(run, writer):
    change(writer, 1, source="1", start=40, end=60)
    assert exported(run, writer, "1945", "--pictures")[1] == []


@pytest.fixture
def saved_page(run, writer, tmp_path):
    (path := tmp_path / "visit.html").write_text(exported(run, writer, "1945", "--pictures")[0])
    return path


@pytest.mark.browser
def test_a_browser_shows_them(saved_page, browser_page):
    browser_page.goto(saved_page.as_uri())
    assert browser_page.eval_on_selector("aside img", "image => image.naturalWidth") == 1050
