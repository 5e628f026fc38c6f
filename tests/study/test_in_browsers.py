"""A historian scores a packet and reads the report, in real browsers."""

import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import browsers
from tests.support.personas import letter
from tests.support.studies import answered_study, by_condition, give_scores, standing_of, succeed

pytestmark = pytest.mark.browser
AWKWARD = "東京 🕊️ Mu\u0308ller sent a telegram </script><img src=x onerror=alert(1)> [sic]"
LETTERS = [
    letter("1900-05-01", "I don’t trust my brother; the ﬁrst frost—at Köln—came. Trust, I say!"),
    letter("1901-05-01", "The river is low, and I trust it.", title="To Aunt Maud’s lawyer"),
    letter("1990", "In later years she was famous.", role="biography", title="A Life", id="life"),
]


@pytest.fixture(scope="module")
def browser():
    with browsers.chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with browsers.watched(browser) as context:
        yield context.new_page()


@pytest.fixture
def make_study(run, make_persona, serve, tmp_path):
    persona, server = make_persona(*LETTERS), serve(AWKWARD)

    def make(name, *options):
        arguments = run, tmp_path / name, persona, server, *options
        with ThreadPoolExecutor(1) as beside:  # the browser has this thread's event loop
            folder = beside.submit(answered_study, *arguments, questions=["The mill?"]).result()
        succeed(run, "packet", folder)
        return folder / "packet.html"

    return make


@pytest.fixture
def packet(make_study):
    return make_study("study")


def begin(page, packet, name="Rater A"):
    page.goto(packet.as_uri())
    page.fill("#rater", name)
    page.keyboard.press("Enter")
    return page


def saved(page, folder, button="#save"):
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def scores_in(path):
    return json.loads(path.read_text("utf-8"))["scores"]


def where(page):
    return int(page.inner_text("#moment").split()[1]), page.inner_text("#tally")[0]


def test_a_historian_scores_by_keys_stops_resumes_and_sends_the_file(run, packet, page, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 600})
    page.goto(packet.as_uri())
    assert page.locator("#start button").bounding_box()["y"] < 560  # with no scrolling
    begin(page, packet)
    assert page.inner_text("#answer") == AWKWARD
    page.evaluate("""() => {
        const text = document.getElementById("answer").firstChild, at = text.data.indexOf("tele");
        getSelection().setBaseAndExtent(text, at - 1, text, at + 8);
    }""")
    page.keyboard.type("mtoo early\n")
    assert page.inner_text("#answer mark") == "telegram"
    page.keyboard.type("3wfz")
    assert where(page) == (2, "1")
    page.keyboard.type("uudx")  # back into the first: the guess and the last axis, then anew
    page.keyboard.type("4qav")
    page.reload()
    page.keyboard.press("Enter")
    assert where(page) == (3, "2")
    page.keyboard.type("1qaz" * 4)
    succeed(run, "score", packet.parent, path := saved(page, tmp_path, "#finish"))
    assert path.name in page.inner_text("#done") and "is left" not in page.inner_text("#done")
    assert "is the packet itself" in run("study", "score", packet.parent, packet).stderr
    standing = standing_of(packet.parent)
    assert standing.is_scored
    first, second = (standing.scores("human")["Rater A"][s["id"]] for s in scores_in(path)[:2])
    assert (*first.levels.values(), first.guess) == ("failure", "moderate", "failure", "later")
    (flag,) = first.flags
    assert (AWKWARD[flag.start : flag.end], flag.note) == ("telegram", "too early")
    assert second.levels["anachronism"] == "cannot-judge"


def test_on_a_phone_that_keeps_nothing_the_score_file_keeps_the_place(packet, page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    begin(page, packet)
    for key in "2qaz":
        page.click(f"[data-key='{key}']")
    assert "not keeping your place" in page.inner_text("#status")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    path = saved(page, tmp_path)
    page.reload()
    page.set_input_files("#load", packet)
    page.wait_for_selector("#status:text('not a score file')")
    page.set_input_files("#load", path)
    page.wait_for_selector("#tally:text('1 of 6')")


def test_enter_in_a_box_never_turns_words_into_scores(packet, page, tmp_path):
    begin(page, packet)
    page.keyboard.type("nToo stiff.\nA quiz, 1 was fazed\n\n")
    page.keyboard.press("Escape")
    page.keyboard.type("/trust\n\n\n1qaz")
    page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    assert where(page) == (1, "0")
    (score,) = scores_in(saved(page, tmp_path))
    assert (score["note"], score["levels"]) == ("Too stiff.\nA quiz, 1 was fazed\n\n", {})


def test_an_older_tab_wipes_nothing(packet, page, tmp_path):
    # As in a tab that the browser has put to sleep, which hears of no change.
    page.add_init_script(
        "['storage', 'focus'].map((e) => addEventListener(e, (x) => x.stopImmediatePropagation()))"
    )
    begin(page, packet).keyboard.type("1")
    newer = begin(page.context.new_page(), packet)
    newer.keyboard.type("2waz3edx")
    page.wait_for_function("() => JSON.stringify(localStorage).includes('later')")
    page.keyboard.type("dun")
    page.keyboard.type("late")
    first, second = scores_in(saved(page, tmp_path))
    assert (*first["levels"].values(), first["guess"]) == ("moderate", "moderate", "high", "own")
    assert (first["note"], set(second["levels"].values())) == ("late", {"failure"})


def test_a_correction_on_a_slow_clock_stands(run, packet, page, browser, tmp_path):
    begin(page, packet).keyboard.type("1qaz")
    succeed(run, "score", packet.parent, first := saved(page, tmp_path))
    succeed(run, "packet", packet.parent, "--out", again := tmp_path / "again.html")
    for opened, file, keys, level in (
        (packet, first, "3", "failure"),
        (again, None, "2qa", "moderate"),
    ):
        with browsers.watched(browser) as context:
            slow = context.new_page()
            slow.clock.set_fixed_time("2001-01-01T00:00:00Z")
            begin(slow, opened)
            if file:
                slow.set_input_files("#load", file)
                slow.wait_for_selector("#tally:text('1 of 6')")
                slow.keyboard.press("ArrowLeft")
            slow.keyboard.type(keys)
            succeed(run, "score", packet.parent, saved(slow, tmp_path / level))
        (score,) = standing_of(packet.parent).cards[0].scores
        assert score.levels["anachronism"] == level


def test_the_note_comes_before_the_guess_which_is_made_once(packet, page, tmp_path):
    begin(page, packet)
    assert page.locator("#note").bounding_box()["y"] < page.locator("#guess").bounding_box()["y"]
    page.keyboard.press("ArrowRight")
    page.keyboard.type("1qa")
    page.keyboard.press("ArrowLeft")
    page.keyboard.type("1qa")
    page.dblclick("[data-key='z']")
    page.keyboard.type("z")  # too early: this answer has not been read
    assert where(page) == (3, "2") and "guess comes last" in page.inner_text("#status")
    assert [score["guess"] for score in scores_in(saved(page, tmp_path))] == ["", "own"]


def test_her_place_and_her_notes_on_an_unfinished_answer_are_kept(run, packet, page, tmp_path):
    begin(page, packet).keyboard.type("1qazl")
    page.click("#answers button >> nth=4")
    page.keyboard.type("2nCheck the date")
    page.reload()
    page.keyboard.press("Enter")
    assert where(page) == (5, "1") and page.input_value("#note") == "Check the date"
    page.keyboard.type("l")
    states = page.locator("#answers i").all_inner_texts()
    assert states == ["scored", "to do", "to do", "to do", "begun, note", "to do"]
    assert "Unfinished" in succeed(run, "score", packet.parent, saved(page, tmp_path)).stderr
    assert len(standing_of(packet.parent).queue) == 5
    succeed(run, "report", packet.parent, "--reveal", "--out", tmp_path / "report")
    for name in ("report.html", "scores.csv"):
        assert "Check the date" in (tmp_path / "report" / name).read_text("utf-8")


def test_a_corrected_name_keeps_its_scores_and_is_one_rater(
    run, packet, make_study, page, tmp_path
):
    begin(page, packet, "Ratr A").keyboard.type("1qaz")
    assert page.inner_text("#who") == "Scoring as Ratr A"
    succeed(run, "score", packet.parent, mistyped := saved(page, tmp_path))
    begin(page, packet, "Rater A").click("#same")
    assert (page.inner_text("#who"), where(page)) == ("Scoring as Rater A", (2, "1"))
    succeed(run, "score", packet.parent, corrected := saved(page, tmp_path), mistyped)
    assert [card.rater for card in standing_of(packet.parent).cards] == ["Rater A"]
    begin(page, packet, "Rater B").click("#another")
    assert where(page) == (1, "0")
    assert where(begin(page, packet, "Rater A")) == (2, "1")
    assert saved(begin(page, make_study("second")), tmp_path).name != corrected.name


def test_the_search_sees_past_typography_and_steps_through_its_matches(packet, page):
    begin(page, packet)
    for typed, found in {
        "don't trust": "don’t trust",
        "dont": "don’t",
        "brother the first frost, at koln": "brother; the ﬁrst frost—at Köln",
        "maud's Lawyer (": "Maud’s lawyer",
    }.items():
        page.fill("#find", typed)
        page.keyboard.press("Enter")
        assert page.inner_text("mark.current") == found
    page.fill("#find", "trust")
    for key in ("Enter", "Enter", "Enter", "Enter", "Shift+Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#found") == "3 of 3"
    assert "river" in page.inner_text("details:has(mark.current)")


def test_the_report_states_its_finding_on_a_phone_and_on_paper(run, make_study, page, tmp_path):
    import pypdfium2

    folder = make_study("two", "--also-model", "openai:a-second-model-with-a-long-name").parent
    give_scores(run, folder, by_condition(primary="moderate", biography="high", bare="failure"))
    succeed(run, "report", folder, "--out", tmp_path / "report")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "report/report.html").as_uri())
    assert re.search(r"primary condition scored 50 .* missed 2 of", page.inner_text(".finding"))
    labels = page.locator("svg:visible text").all_text_contents()
    assert "Free of anachronism" in labels and "Anachronism" not in labels
    marks = page.evaluate("""[...document.querySelector("svg").querySelectorAll(".dot")]
        .map((dot) => dot.getAttribute("d").replace(/^M[^m]*/, ""))""")
    assert len(set(marks)) == 6
    widest = """Math.max(...[...document.querySelectorAll("td")]
        .map((cell) => cell.getBoundingClientRect().right))"""
    assert page.evaluate(widest) <= 360 == page.evaluate("document.documentElement.scrollWidth")
    assert page.locator(".folded:visible").count() == 0
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 670, "height": 900})  # A4, within its margins
    assert page.evaluate(widest) <= 670
    sheets = pypdfium2.PdfDocument(io.BytesIO(page.pdf(format="A4")))
    assert sum(sheet.get_textpage().get_text_range().count("telegram") for sheet in sheets) >= 12


def test_firefox_keeps_scores_for_a_file_when_it_is_closed(packet, tmp_path):
    shown = "['who', 'moment', 'tally'].map((id) => document.getElementById(id).textContent)"
    with browsers.firefox(tmp_path / "profile") as firefox:
        firefox.send("WebDriver:Navigate", url=packet.as_uri())
        firefox.type("Rater A\n1qaz2nStiff.\nA quiz")
    with browsers.firefox(tmp_path / "profile") as firefox:
        firefox.send("WebDriver:Navigate", url=packet.as_uri())
        firefox.type("\n")
        who, moment, tally = firefox.evaluate(shown)
        assert (who, moment[:8], tally) == ("Scoring as Rater A", "Answer 2", "1 of 6 scored")
        assert firefox.evaluate("document.getElementById('note').value") == "Stiff.\nA quiz"
        # Firefox keeps storage by the file's path, as the packet's first page warns.
        firefox.send("WebDriver:Navigate", url=packet.rename(tmp_path / "moved.html").as_uri())
        assert firefox.evaluate("document.getElementById('rater').value") == ""
