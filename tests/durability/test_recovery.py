"""A crash in mid-reply, several commands at once, and a renamed folder each lose nothing."""

import asyncio
import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from pathlib import Path

import pytest

from companion_tui.base import files, stored
from companion_tui.base.errors import InputError
from companion_tui.encounter import flagging, journal, library
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.resume import start_or_resume
from companion_tui.encounter.verdicts import weigh
from companion_tui.encounter.verify import verify
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.events import Ended, Words
from tests.durability import work
from tests.support.encounters import LETTERS, REPLY, converse
from tests.support.faults import Kill, needs_posix, suffer
from tests.support.models import ScriptedModel, take_turn
from tests.support.tui import running, until


@pytest.fixture
def persona(make_persona):
    return make_persona(*LETTERS)


@pytest.fixture
def path(persona):
    return persona.folder / "encounters/visit.toml"


def crash(persona, path):
    outcome = suffer(Kill(0), work.die_in_mid_reply, persona.folder, path)
    assert outcome.exit_code == -signal.SIGKILL, outcome.error


def ask(encounter, question, when="1945"):
    persona = encounter.persona()
    configuration = Configuration(persona, persona.anchor(when), ScriptedModel(REPLY))
    return asyncio.run(take_turn(encounter, configuration, question))


def questions(path):
    encounter = Encounter.open(path)
    assert not verify(encounter)
    return [turn.question for turn in encounter.transcript.turns]


async def test_the_question_and_the_words_are_flushed_to_the_disk(persona, path, monkeypatch):
    flushed, real = [], os.fsync

    def fsync(descriptor):
        for each in journal._folder().glob("*.jsonl"):
            if os.path.samestat(each.stat(), os.fstat(descriptor)):
                flushed.append(each.read_text())
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr(journal, "_SECONDS_UNSYNCED", 0)
    encounter = Encounter.start(persona, anchor := persona.anchor("1945"), path)
    configuration = Configuration(persona, anchor, ScriptedModel([Words("I never")], hang=True))
    async with aclosing(encounter.ask(configuration, "Would you?")) as events:
        while not isinstance(await anext(events), Words):
            pass
        async with asyncio.timeout(60):
            while not any("Would you?" in text and "I never" in text for text in flushed):
                await asyncio.sleep(0.02)


@needs_posix
def test_the_next_command_recovers_the_question_and_words_once(persona, path, run, home):
    crash(persona, path)
    assert "Recovered turn 1" in run("ask", persona.folder, "The roof?", "--save", path).stderr
    crash(persona, path)
    assert work.HALF_A_REPLY in run("export", path, "--to", "md").stdout
    assert questions(path) == ["Would you?", "The roof?", "Would you?"]
    turn = Encounter.open(path).transcript.turns[-1]
    assert (turn.reply, turn.status, turn.parent) == (work.HALF_A_REPLY, "incomplete", 2)
    assert not list((home / "data/journal").iterdir())


@needs_posix
async def test_the_app_lists_and_shows_a_first_turn_that_was_cut_off(persona, path):
    crash(persona, path)
    assert [(entry.title, entry.turns) for entry in library.recent()] == [("Would you?", 1)]
    async with running(lambda app: app.open_encounter(path)) as pilot:
        await until(pilot, work.HALF_A_REPLY)
        await until(pilot, "Companion closed before")


@needs_posix
def test_it_is_recovered_after_its_folder_is_renamed_and_into_no_other_file(persona, path):
    converse(persona, path, ("1945", "The roof?"))
    crash(persona, path)
    copy = Path(shutil.copy(path, path.with_name("copy.toml")))
    assert questions(copy) == ["The roof?"]
    moved = persona.folder.rename(persona.folder.with_name("renamed"))
    assert questions(moved / "encounters/visit.toml") == ["The roof?", "Would you?"]


async def test_a_reply_that_is_still_coming_is_not_taken_for_a_lost_one(persona, path):
    encounter, anchor = start_or_resume(persona, "1945", path)
    model = ScriptedModel([Words("I would"), Words(" not."), Ended("complete")])
    async for event in encounter.ask(Configuration(persona, anchor, model), "Would you?"):
        if isinstance(event, Words):
            assert not Encounter.open(path).transcript.turns
    assert [turn.reply for turn in Encounter.open(path).transcript.turns] == ["I would not."]


@needs_posix
@pytest.mark.parametrize("before", [0, 1])
def test_six_commands_at_once_keep_all_six_turns(persona, path, before):
    if before:
        converse(persona, path, ("1945", "The roof?"))
    asked = [f"Did the roof hold {number} times?" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        outcomes = pool.map(
            lambda question: suffer(Kill(0), work.ask_together, persona.folder, path, question, 6),
            asked,
        )
    assert [outcome.notes for outcome in outcomes] == [["exit 0"]] * 6
    assert sorted(questions(path)[before:]) == asked
    assert all(turn.verdicts_sha256 for turn in Encounter.open(path).transcript.turns[before:])
    assert [file.name for file in path.parent.iterdir()] == ["visit.toml"]


def test_turns_verdicts_and_flags_are_joined_in_any_order(persona, path):
    one, other = (start_or_resume(persona, at, path, shared=True)[0] for at in ("1945", "1951"))
    first, second = ask(one, "One?"), ask(other, "Two?", "1951")
    assert second.number == 2 and "this is turn 2" in other.save_notice
    asyncio.run(weigh(one, first))
    curator = Encounter.open(path)
    flagging.add_flag(curator.transcript.turns[0], 0, 7, "word", "A doubt.")
    curator.save()
    ask(one, "Three?")
    asyncio.run(weigh(other, second))
    ask(other, "Four?", "1951")
    assert questions(path) == ["One?", "Two?", "Three?", "Four?"]
    turns = Encounter.open(path).transcript.turns
    assert [(turn.parent, turn.history) for turn in turns] == [(0, []), (0, []), (1, [1]), (2, [2])]
    assert turns[0].verdicts_sha256 and turns[1].verdicts_sha256
    assert "A doubt." in [flag.reason for flag in turns[0].flags]


@pytest.mark.parametrize("edit", [("dry year", "wet year"), ("format = 1", "format = ")])
def test_a_change_that_cannot_be_joined_is_never_overwritten(persona, path, edit):
    converse(persona, path, ("1945", "The roof?"))
    encounter, _ = start_or_resume(persona, None, path, shared=True)
    path.write_text(edited := path.read_text().replace(*edit))
    ask(encounter, "And then?")
    assert path.read_text() == edited and "visit-copy.toml" in encounter.save_notice
    assert questions(encounter.path) == ["The roof?", "And then?"]


def test_a_lock_that_times_out_is_reported_and_the_turn_is_kept(persona, path, monkeypatch):
    encounter = converse(persona, path, ("1945", "The roof?"))
    before = path.read_bytes()
    monkeypatch.setattr(stored, "_LOCK_SECONDS", 0.05)
    with stored.locked(path):
        ask(encounter, "And then?")
    assert path.read_bytes() == before and "Another Companion" in encounter.save_notice
    assert questions(encounter.path) == ["The roof?", "And then?"]


@pytest.mark.parametrize("place", ["writer/encounters", "."])
def test_a_renamed_folder_is_followed(persona, tmp_path, place):
    old = persona.folder
    encounter = converse(persona, tmp_path / place / "visit.toml", ("1945", "The roof?"))
    new = old.rename(tmp_path / "renamed")
    ask(encounter, "And then?")
    persona.save_profile(persona.profile.but(description="A keeper of hens."))
    assert not old.exists() and open_persona(str(new)).profile.description
    path = tmp_path / place.replace("writer", "renamed") / "visit.toml"
    assert encounter.path == path and questions(path) == ["The roof?", "And then?"]
    assert ("was renamed" in encounter.save_notice) == (place != ".")
    assert Encounter.open(path).persona().folder == new


def test_a_folder_that_is_lost_is_reported_and_never_made_anew(persona, path, tmp_path, home):
    encounter = converse(persona, path, ("1945", "The roof?"))
    (tmp_path / "attic").mkdir()
    persona.folder.rename(tmp_path / "attic/writer")
    for change in (lambda: persona.save_catalog(persona.catalog), lambda: ask(encounter, "Well?")):
        with pytest.raises(InputError, match="has been moved, renamed or deleted"):
            change()
    encounter.save()
    assert encounter.path.is_relative_to(home) and "has been moved" in encounter.save_notice
    assert not persona.folder.exists()


@pytest.mark.parametrize("refusals", [3, 99])
def test_a_rename_that_is_refused_for_a_moment_is_tried_again(tmp_path, monkeypatch, refusals):
    def replace(path, target):
        if len(pauses) < refusals:
            raise PermissionError(13, "Access is denied")
        os.replace(path, target)  # noqa: PTH105

    pauses, file = [], tmp_path / "a.toml"
    file.write_text("old")
    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(time, "sleep", pauses.append)
    if refusals == 3:
        files.write_atomic(file, "new")
    else:
        with pytest.raises(InputError, match="access is denied"):
            files.write_atomic(file, "new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["new" if refusals == 3 else "old"]


def test_only_our_own_stale_drafts_are_cleared_away(tmp_path):
    stale, fresh, theirs = ".0123456789ab.tmp", ".ba9876543210.tmp", ".notes.tmp"
    for name in (stale, fresh, theirs):
        (tmp_path / name).touch()
    for name in (stale, theirs):
        os.utime(tmp_path / name, (0, time.time() - 7200))
    files.write_atomic(tmp_path / "a.toml", "")
    assert {file.name for file in tmp_path.iterdir()} == {"a.toml", fresh, theirs}
