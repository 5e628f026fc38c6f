"""A study with no key: what the person who pastes is told, and what the report may claim."""

import json
from pathlib import Path

import pytest

from companion_tui.experiments.study.study import Study
from companion_tui.providers.choice import ModelChoice
from companion_tui.tui.study.screen import StudyScreen
from tests.study.test_screens import answer, choose
from tests.support.studies import by_condition, give_scores, new_study, standing_of, succeed
from tests.support.tui import running, screen_text, until


@pytest.fixture
def sealed(run, tmp_path, persona):
    options = "--model", "paste", "--condition", "primary", "--condition", "bare"
    folder = new_study(run, tmp_path / "study", persona, None, *options, questions=["The mill?"])
    succeed(run, "seal", folder)
    return folder


def paste(run, folder, reply="", *options):
    if reply:
        (file := folder.parent / "reply.txt").write_text(reply)
        options = "--reply-file", file, *options
    return run("study", "run", folder, "--allow-remote", *options)


def reported(run, folder):
    give_scores(run, folder, by_condition(primary="high", bare="failure"))
    files = json.loads(succeed(run, "report", folder, "--json").stdout)["files"]
    return Path(files[1]).read_text("utf-8")


def test_each_paste_is_numbered_and_the_site_is_given_as_the_curators_word(run, sealed):
    size = succeed(run, "run", sealed, "--estimate").stdout
    assert size.startswith("4 pastes") and "$" not in size and "tokens" not in size
    first = paste(run, sealed, "", "--site", "Site A")
    assert "Paste 1 of 4." in first.stderr
    slip = paste(run, sealed, first.stdout)
    assert "the prompt itself" in slip.stderr and slip.stdout == first.stdout
    for number in (1, 2, 3):
        assert f"Paste {number + 1} of 4." in paste(run, sealed, f"Reply {number}.").stderr
    assert paste(run, sealed, "Reply 4.", "--site", "Site B").exit_code == 0
    text = reported(run, sealed)
    assert "chat sites (Site A; Site B, by the curator's account) answered as" in text
    assert "pasted from a chat site (Site B, by" in text and "cannot check which model" in text
    assert not any(w in text for w in ("fresh conversation", "700", "scored blind", "by paste"))
    gate = succeed(run, "gate", sealed).stdout
    assert "It certifies primary: only the replies pasted from chat sites (Site A" in gate


def test_a_site_that_nobody_named_is_called_unnamed(run, sealed):
    assert "--site" in paste(run, sealed).stderr
    for number in range(4):
        paste(run, sealed, f"Reply {number}.")
    assert "answered by an unnamed chat site and scored by 1 person" in reported(run, sealed)


async def test_giving_up_stops_the_run_and_spends_no_unit(sealed):
    def start(app):
        app.push_screen(StudyScreen(Study(sealed)))

    async with running(start, choice=ModelChoice("paste")) as pilot:
        pilot.app.model().allow_remote = True
        await choose(pilot, "Run")
        await until(pilot, "4 pastes")
        assert "a minute" not in screen_text(pilot.app)
        await pilot.press("enter")
        await answer(pilot, "Which chat site and model?", "Site A")
        await until(pilot, "Paste 1 of 4.")
        pilot.app.screen.dismiss("The mill is all I have.")
        await until(pilot, "Paste 2 of 4.")
        await pilot.press("escape")
        await until(pilot, "1 of 4 answered")
    state = standing_of(sealed)
    assert state.outcome_words == "1 complete, 3 not run" and "Site A" in state.answerers[0]
