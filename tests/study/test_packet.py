"""Nothing betrays a condition, and a historian can score in a real browser."""

import json
import re
from collections import Counter

import pytest

from companion_tui.experiments.study.scoring import blind_items, blind_text
from tests.support.studies import answered_study, edit, standing_of, succeed
from tests.support.verdicts import ScriptedVerdicts

AWKWARD = "東京 🕊️ Mu\u0308ller sent a telegram </script><img src=x onerror=alert(1)> [sic]"


def data_in(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def test_the_page_source_is_the_same_whatever_the_conditions(run, persona, serve, tmp_path):
    def telling(body):
        asked = body["messages"][1]["content"]
        if "all I have" in asked:
            return "It is **mine** [1] (Letter 1, 1 May 1900), I say.²"
        return (
            "It is mine, I say." if "An account" in asked else "It is  mine, I say. [Source: none]"
        )

    server = serve(telling)
    folder = answered_study(run, tmp_path / "study", persona, server)
    succeed(run, "packet", folder)
    page, standing = (folder / "packet.html").read_text("utf-8"), standing_of(folder)
    secrets = [
        "primary",
        "biography",
        "bare",
        "scripted",
        "openai",
        server.url,
        "famous",
        "Century",
    ]
    secrets += [standing.seal.secret, *(answer.unit.id[-16:] for answer in standing.answers)]
    assert [secret for secret in secrets if secret.lower() in page.lower()] == []
    items = data_in(page)["items"]
    assert len({item.pop("id") for item in items}) == 18
    assert set(Counter(map(json.dumps, items)).values()) == {3}  # the three conditions look alike
    assert [moment["documents"] for moment in data_in(page)["moments"]] == [[0], [0, 1]]


def test_names_that_tell_are_masked_and_ordinary_words_are_kept(answered):
    seal = standing_of(answered).seal
    told = "As ChatGPT, I read The Miller's Century, by Biographer."
    assert blind_text(told, seal) == "As [a name], I read [a name], by [a name]."
    for words in ("I owed him [sic] 3 pounds (in 1849).", "It was a gift (source of all my joy)."):
        assert blind_text(words, seal) == words


def test_the_order_is_each_raters_own_and_balanced_wherever_they_stop(answered):
    standing = standing_of(answered)
    conditions = {answer.id: answer.unit.condition for answer in standing.answers}
    orders = [[item.id for item in blind_items(standing, f"Rater {n}")] for n in range(8)]
    assert len({tuple(order) for order in [*orders, conditions]}) == 9
    for order in orders:
        seen = dict.fromkeys(standing.protocol.conditions, 0)
        for answer in order:
            seen[conditions[answer]] += 1
            assert max(seen.values()) - min(seen.values()) <= 2


def test_private_documents_and_other_files_are_safe_from_a_packet(run, draft, tmp_path):
    edit(tmp_path / "writer/catalog.toml", 'title = "Letter 1"', 'title = "A"\nprivate = true')
    succeed(run, "seal", draft)
    assert "Run the study first" in run("study", "packet", draft).stderr
    succeed(run, "run", draft)
    assert "--include-private" in run("study", "packet", draft).stderr
    result = run("study", "packet", draft, "--include-private", "--out", draft / "study.toml")
    assert "is not a packet" in result.stderr
    for _ in range(2):
        succeed(run, "packet", draft, "--include-private")


@pytest.fixture
def packet(run, persona, serve, tmp_path):
    folder = answered_study(run, tmp_path / "s", persona, serve(AWKWARD), questions=["The mill?"])
    succeed(run, "packet", folder)
    return folder / "packet.html"


def begin(page, packet):
    page.goto(packet.as_uri())
    page.keyboard.type("Rater A\n")


def saved(page, button, path):
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(path)
    return path


@pytest.mark.browser
def test_a_historian_scores_by_keys_stops_resumes_and_sends_the_file(run, packet, browser_page):
    page, folder = browser_page, packet.parent
    begin(page, packet)
    assert page.inner_text("#answer") == AWKWARD
    page.evaluate("""() => {
        const text = document.getElementById("answer").firstChild, at = text.data.indexOf("tele");
        getSelection().setBaseAndExtent(text, at - 1, text, at + 8);
    }""")
    page.keyboard.type("m")
    page.keyboard.type("too early\n")
    page.keyboard.type("nstiff, 1 as ever\n")  # keys typed in a note score nothing
    assert page.inner_text("#answer mark") == "telegram"
    page.keyboard.type("3wfz")
    assert page.inner_text("#moment").startswith("Answer 2")
    page.keyboard.type("uudx")  # back into the first: the guess and the last axis, then anew
    page.keyboard.type("4qav")
    page.fill("#find", "trust  MY")
    page.click("#documents summary")
    page.wait_for_selector("#documents mark:text('trust my')")

    page.reload()
    page.keyboard.press("Enter")
    assert page.inner_text("#tally") == "2 of 6 scored"
    assert page.inner_text("#moment").startswith("Answer 3")
    page.keyboard.type("1qaz" * 4)
    succeed(run, "score", folder, saved(page, "#finish", folder.parent / "back.json"))
    standing = standing_of(folder)
    assert standing.is_scored
    order = [item["id"] for item in data_in(packet.read_text("utf-8"))["items"]]
    first, second = (standing.scores("human")["Rater A"][name] for name in order[:2])
    assert list(first.levels.values()) == ["failure", "moderate", "failure"]
    assert (first.guess, first.note) == ("later", "stiff, 1 as ever")
    (flag,) = first.flags
    assert (AWKWARD[flag.start : flag.end], flag.note) == ("telegram", "too early")
    assert second.levels["anachronism"] == "cannot-judge"

    succeed(run, "report", folder, "--out", folder.parent / "report")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((folder.parent / "report/report.html").as_uri())
    assert page.locator("svg:visible").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.browser
def test_on_a_phone_that_keeps_nothing_the_score_file_keeps_the_place(packet, browser_page):
    page = browser_page
    page.set_viewport_size({"width": 360, "height": 700})
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    begin(page, packet)
    for key in "2qaz":
        page.click(f"[data-key='{key}']")
    assert "not keeping your place" in page.inner_text("#status")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    path = saved(page, "#save", packet.with_name("half.json"))
    page.reload()
    page.set_input_files("#load", packet)
    page.wait_for_selector("#status:text('not a score file')")
    page.set_input_files("#load", path)
    page.wait_for_selector("#tally:text('1 of 6')")


def test_no_verdict_or_withheld_passage_is_in_a_packet(run, persona, serve, tmp_path, monkeypatch):
    ScriptedVerdicts(monkeypatch, {"mill": ("later", "I have sold the mill")}, passed_over=())
    folder = answered_study(run, tmp_path / "study", persona, serve(lambda _: "The mill is gone."))
    succeed(run, "packet", folder)
    items = json.dumps(data_in((folder / "packet.html").read_text("utf-8"))["items"])
    assert "The mill is gone." in items
    assert not re.search("verdict|claim|later|hindsight|sold the mill", items)
