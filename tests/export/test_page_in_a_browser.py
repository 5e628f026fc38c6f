"""Finding one's way about the exported page, in Chromium. One launch serves all four checks."""

import pytest

from companion_tui.encounter import flagging
from tests.support.encounters import LETTERS, converse
from tests.support.models import ScriptedModel

QUOTED = "The roof held through the gale, and we lost only the hen house"
INVENTED = "we shall all be rich by the spring"
LATER = "We have sold the orchard to the council"


@pytest.fixture
def page(run, make_persona, tmp_path, request):
    filler = "It rained.\n\n" * 40
    replies = f'I said "{QUOTED}".\n\n{filler}', f'Then "{INVENTED}".', f'And "{LATER}".'
    steps = [("1945", question) for question in ("One?", "Two?", "Three?")]
    model = ScriptedModel(*replies)
    encounter = converse(make_persona(*LETTERS), tmp_path / "a.toml", *steps, model=model)
    _, second, third = encounter.transcript.turns
    third.parent = 1
    flagging.add_flag(second, 6, 6 + len(INVENTED), "invented")
    encounter.save()
    run("export", encounter.path, "--out", tmp_path / "a.html")
    browser_page = request.getfixturevalue("browser_page")  # it runs an event loop of its own
    browser_page.set_viewport_size({"width": 360, "height": 600})
    browser_page.goto((tmp_path / "a.html").as_uri())
    return browser_page


def background(element):
    return element.evaluate("e => getComputedStyle(e).backgroundColor")


def is_in_view(element):
    return 0 <= element.bounding_box()["y"] < 600


@pytest.mark.browser
def test_a_reader_can_find_their_way_and_is_not_misled(page):
    page.locator("#turn-2 .flag-mark").last.click()
    flag = page.locator("li:target")
    assert INVENTED in flag.inner_text()
    assert background(flag) != background(page.locator("main .verified"))

    assert page.locator(".turn").all_inner_texts() == ["Turn 1", "Turn 2", "Turn 3"]
    assert page.locator(".follows").count() == 1
    page.click("#turn-3 .follows a")
    assert is_in_view(page.locator("#turn-1 .turn"))

    admitted, withheld = page.locator("aside section").all_inner_texts()
    assert "Withheld at 31 December 1945" in withheld and "Withheld" not in admitted

    quotation, lit = page.locator("main .verified"), page.locator("aside mark").first
    assert quotation.inner_text() == QUOTED and not is_in_view(lit)
    quotation.click()
    assert is_in_view(lit) and not is_in_view(quotation)
    page.click("#lit-1")
    assert is_in_view(quotation) and not is_in_view(page.locator("#note-1"))
