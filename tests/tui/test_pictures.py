import base64
import http.client
import io
import re
import shutil

import pytest
from PIL import Image

from companion_tui.archive.catalog import Source
from companion_tui.archive.pictures import source_pictures
from companion_tui.base.errors import InputError
from companion_tui.tui.catalog.screen import open_place
from companion_tui.tui.pictures import graphics, viewer
from companion_tui.tui.pictures.live_page import LivePage, Shown
from companion_tui.tui.pictures.pane import PicturePane
from tests.support.desk import ask, at_desk
from tests.support.personas import letter
from tests.support.pictures import BLUE, RED, colour_of, with_pictures
from tests.support.tui import running, screen_text, type_in, until


@pytest.fixture
def writer(make_persona):
    persona = make_persona(letter("1941", "The roof held."), letter("1942", "No picture."))
    return with_pictures(persona, {"1": [RED, BLUE]})


@pytest.fixture
def pictures(writer):
    source = writer.catalog.sources[0]
    return source_pictures(source, writer.texts.originals(source))


@pytest.fixture
def page():
    yield (page := LivePage())
    page.close()


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_every_page_of_a_file_is_a_picture(tmp_path, kind):
    path, pages = tmp_path / f"scan.{kind}", [Image.new("RGB", (60, 80), c) for c in (RED, BLUE)]
    pages[0].save(path, kind, save_all=True, append_images=pages[1:])
    source = Source(id="1", name=path.name, sha256="", file=path.name)
    assert [colour_of(each.jpeg(50)) for each in source_pictures(source, [path])] == [RED, BLUE]
    path.write_bytes(b"not a picture")
    with pytest.raises(InputError, match="damaged or locked"):
        source_pictures(source, [path])


def test_both_encodings_carry_the_picture():
    image = Image.new("RGB", (9, 7), RED)
    image.paste(BLUE, (0, 6, 9, 7))
    drawn = graphics.sixel(image)
    red, blue = (re.search(rf"#(\d+);2;{rgb}", drawn)[1] for rgb in ("100;0;0", "0;0;100"))
    assert drawn.endswith(f"#{red}!9~$-#{blue}!9@$\x1b\\")
    noise = Image.effect_noise((120, 120), 60).convert("RGB")
    chunks = re.findall(r"m=([01]);([^\x1b]+)", graphics.kitty(noise))
    assert [more for more, _ in chunks] == ["1"] * (len(chunks) - 1) + ["0"] and chunks[1:]
    sent = Image.open(io.BytesIO(base64.b64decode("".join(data for _, data in chunks))))
    assert sent.tobytes() == noise.tobytes()


@pytest.mark.parametrize(
    ("environment", "method"),
    [
        ({"TERM": "xterm-kitty"}, "kitty"),
        ({"TERM": "foot"}, "sixel"),
        ({"TERM": "xterm-kitty", "TMUX": "1"}, "browser"),
        ({"TERM": "xterm-256color"}, "browser"),
        ({"TERM": "xterm", "COMPANION_PICTURES": "sixel"}, "sixel"),
    ],
)
def test_the_browser_is_used_unless_the_terminal_is_known_to_draw(monkeypatch, environment, method):
    monkeypatch.setattr(graphics, "cell_size", lambda: (8, 16))
    assert graphics.choose_method(environment) == method


def test_the_page_serves_only_what_is_shown_and_only_at_its_own_address(page, pictures):
    def status(path, **headers):
        connection = http.client.HTTPConnection(*page.server_address)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            return response.status

    page.shown = Shown("A letter", "Text", pictures)
    name = re.search(r"\w+\.jpg", page.content("state")[1].decode())[0]
    assert page.server_address[0] == "127.0.0.1"
    assert status(f"/{page.secret}/{name}") == 200
    assert status(f"/guess/{name}") == status("/") == 404
    assert status(f"/{page.secret}/state", Host="example.org") == 404
    page.shown = Shown()
    assert status(f"/{page.secret}/{name}") == 404


@pytest.fixture
def tab():
    """Chromium, able to reach loopback and nothing else."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=chromium, args=[rules])
        yield browser.new_page()
        browser.close()


@pytest.mark.browser
def test_the_browser_follows_the_document_in_view(page, pictures, tab):
    fetched = []
    tab.on("request", lambda request: fetched.append(request.url))

    def sees(channel):
        pixel = "document.querySelector('canvas').getContext('2d').getImageData(1, 1, 1, 1).data"
        for _ in range(300):
            if tab.evaluate(f"{pixel}[{channel}] > 200"):
                return True
            tab.wait_for_timeout(50)
        return False

    page.shown = Shown("To <b>Edith", "The roof <i>held", pictures)
    tab.goto(page.url)
    assert sees(0) and tab.inner_text("h1") == "To <b>Edith"
    assert tab.inner_text("#text") == "The roof <i>held"
    tab.click("#next")
    assert sees(2)
    page.shown = Shown("To Wilf", "", words="This document has no picture.")
    tab.get_by_text("has no picture").wait_for()
    assert all(url.startswith((page.url, "data:", "blob:")) for url in fetched)


async def test_the_pane_follows_the_catalog_and_the_transcript(writer, monkeypatch):
    written = []
    monkeypatch.setenv("COMPANION_PICTURES", "kitty")
    monkeypatch.setattr(PicturePane, "_write", lambda _, sequence: written.append(sequence))

    def drawn():
        data = "".join(re.findall(r"m=[01];([^\x1b]+)", written[-1])) if written else ""
        return colour_of(base64.b64decode(data)) if data else None

    async with running(lambda app: open_place(app, writer, None)) as pilot:
        await until(pilot, "F8 picture")
        await pilot.press("f8")
        await until(pilot, lambda: drawn() == RED)
        await pilot.press("f9")
        await until(pilot, lambda: drawn() == BLUE and "2 of 2" in screen_text(pilot.app))
        await pilot.press("f1")
        await until(pilot, lambda: written[-1] == graphics.KITTY_HIDE)
        await pilot.press("escape", "t")
        await until(pilot, lambda: "Transcript" in screen_text(pilot.app) and drawn() == BLUE)
        await pilot.press("escape")
        await until(pilot, "Catalog")
        await pilot.press("down")
        await until(pilot, "has no picture")
        assert written[-1] == graphics.KITTY_HIDE
        await pilot.press("up")
        await until(pilot, lambda: drawn() == RED)
        pane = pilot.app.screen.query_one(PicturePane)
        await pilot.press("f8")
        await until(pilot, lambda: not pane.is_attached)
        pane._draw()  # as when a refresh was still due
        assert written[-1] == graphics.KITTY_HIDE


async def test_without_graphics_the_browser_is_given_what_is_being_typed(writer, monkeypatch):
    opened = []
    monkeypatch.setenv("COMPANION_PICTURES", "browser")
    monkeypatch.setattr(viewer, "open_address", lambda url: opened.append(url) or True)
    async with running(lambda app: open_place(app, writer, None)) as pilot:
        await until(pilot, "F8 picture")
        await pilot.press("t")
        await until(pilot, "Transcript")
        await pilot.press("f8")
        await type_in(pilot, "Dear Edith, ")
        page = pilot.app.viewer.page
        await until(pilot, lambda: page.shown.text == "Dear Edith, The roof held.")
        assert opened == [page.url] and len(page.shown.pictures) == 2
    assert page.socket.fileno() == -1


async def test_the_page_has_its_picture_while_its_address_is_being_given(writer, monkeypatch):
    monkeypatch.setenv("COMPANION_PICTURES", "browser")
    monkeypatch.setattr(viewer, "open_address", lambda url: False)
    async with running(lambda app: open_place(app, writer, None)) as pilot:
        await until(pilot, "F8 picture")
        await pilot.press("f8")
        await until(pilot, "No browser was found")
        await until(pilot, lambda: len(pilot.app.viewer.page.shown.pictures) == 2)


async def test_the_source_panel_shows_the_picture_of_what_is_cited(writer, monkeypatch):
    written = []
    monkeypatch.setenv("COMPANION_PICTURES", "sixel")
    monkeypatch.setattr(PicturePane, "_write", lambda _, sequence: written.append(sequence))
    async with at_desk(writer, when="1941", size=(160, 48)) as pilot:
        await ask(pilot, "Did the roof hold?")
        await until(pilot, "F8 picture", 15)
        await pilot.press("f8")
        await until(pilot, lambda: written and "Picture 1 of 2" in screen_text(pilot.app), 15)
        assert "\x1bP" in written[-1]
