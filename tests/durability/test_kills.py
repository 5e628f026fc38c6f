"""`kill -9` at seeded points: every file still opens, and all finished work is there."""

import random
import signal
import tomllib

from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.verify import verify
from companion_tui.persona.registry import open_persona
from tests.durability import work
from tests.support.encounters import LETTERS
from tests.support.faults import LONG, Kill, needs_posix, suffer

pytestmark = needs_posix
KILLS = 1000 if LONG else 50  # for each of four kinds of work


def kills(disk_calls):
    chance = random.Random(1848)
    return [Kill(chance.randint(1, disk_calls)) for _ in range(KILLS)]


def unharmed(*job):
    outcome = suffer(Kill(0), *job)
    assert outcome.exit_code == 0 and outcome.notes, outcome.error
    assert not outcome.notes[-1].startswith("exit") or outcome.notes[-1] == "exit 0"
    return outcome


def killed(kill, *job):
    outcome = suffer(kill, *job)
    assert outcome.exit_code == -signal.SIGKILL, outcome
    return outcome


def assert_all_open(*folders):
    for folder in folders:
        for path in folder.rglob("*.toml"):
            assert tomllib.loads(path.read_text("utf-8"))["format"] == 1, path


def test_a_kill_while_saving_loses_no_finished_turn_or_flag(make_persona, tmp_path, home):
    persona = make_persona(*LETTERS)
    unharmed(work.converse, persona.folder, tmp_path / "warm.toml", "warm")
    whole = unharmed(work.converse, persona.folder, tmp_path / "warm.toml", "counted")
    finished = {}
    for number, kill in enumerate(kills(whole.disk_calls)):
        path = tmp_path / f"visit-{number // 5}.toml"  # each file is killed and resumed five times
        notes = finished.setdefault(path, [])
        notes += killed(kill, work.converse, persona.folder, path, number).notes
        assert_all_open(tmp_path, home)
        if notes:
            turns = Encounter.open(path).transcript.turns
            kept = {t.question for t in turns} | {f.reason for t in turns for f in t.flags}
            assert kept >= set(notes)
    assert sum(map(len, finished.values())) > KILLS // 5
    assert not any(verify(Encounter.open(path)) for path in finished if path.exists())


def test_a_killed_import_resumes_to_the_same_persona(make_persona, box, run):
    def contents(folder):
        persona = open_persona(str(folder))
        return sorted((d.id, str(d.date), persona.text(d)) for d in persona.catalog.documents)

    reference = make_persona(*LETTERS, folder="whole").folder
    whole = unharmed(work.add, reference, box)
    assert len(contents(reference)) == 8
    for number, kill in enumerate(kills(whole.disk_calls * 9 // 10)):
        folder = make_persona(*LETTERS, folder=f"killed-{number}").folder
        before = contents(folder)
        killed(kill, work.add, folder, box)
        assert_all_open(folder)
        assert set(before) <= set(contents(folder)) <= set(contents(reference))
        assert run("add", folder, box).exit_code == 0
        assert contents(folder) == contents(reference)
        assert len(list(folder.glob("documents/[!.]*"))) == 8
