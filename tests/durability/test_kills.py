"""`kill -9` at each change to the disk: every file still opens, and all finished work is there."""

import json
import random
import shutil
import signal
import tomllib

from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.verify import verify
from companion_tui.experiments.results import Results
from companion_tui.experiments.study.scores import scorecards
from companion_tui.experiments.study.study import Study
from companion_tui.persona.registry import open_persona
from tests.durability import work
from tests.support import specs, studies
from tests.support.encounters import LETTERS
from tests.support.faults import LONG, Kill, needs_posix, suffer

pytestmark = needs_posix
ROUNDS = 20 if LONG else 1


def kills(points):
    """One at every point, in a seeded order. Runs differ a little, so a few may come too late."""
    planned = [Kill(nth) for nth in range(1, points + 1) for _ in range(ROUNDS)]
    random.Random(1848).shuffle(planned)
    yield from planned
    assert sum(kill.struck for kill in planned) >= max(8, len(planned) * 3 // 4)


def unharmed(*job):
    outcome = suffer(Kill(0), *job)
    assert outcome.exit_code == 0 and outcome.notes, outcome.error
    assert not outcome.notes[-1].startswith("exit") or outcome.notes[-1] == "exit 0"
    return outcome


def killed(kill, *job):
    outcome = suffer(kill, *job)
    kill.struck = outcome.exit_code == -signal.SIGKILL
    assert kill.struck or outcome.exit_code == 0, outcome.error
    return outcome


def assert_all_open(*folders):
    for folder in folders:
        for path in folder.rglob("*.toml"):
            assert tomllib.loads(path.read_text("utf-8"))["format"] == 1, path


def test_a_kill_while_saving_loses_no_finished_turn_or_flag(make_persona, tmp_path, home):
    persona = make_persona(*LETTERS)
    unharmed(work.converse, persona.folder, tmp_path / "warm.toml", "warm")
    whole = unharmed(work.converse, persona.folder, tmp_path / "counted.toml", "counted")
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
    assert sum(map(len, finished.values())) > whole.disk_calls // 2
    assert not any(verify(Encounter.open(path)) for path in finished if path.exists())


def test_a_killed_import_resumes_to_the_same_persona(make_persona, box, run):
    def contents(folder):
        persona = open_persona(str(folder))
        return sorted((d.id, str(d.date), persona.text(d)) for d in persona.catalog.documents)

    reference = make_persona(*LETTERS, folder="whole").folder
    whole = unharmed(work.add, reference, box)
    assert len(contents(reference)) == 8
    for number, kill in enumerate(kills(whole.disk_calls)):
        folder = make_persona(*LETTERS, folder=f"killed-{number}").folder
        before = contents(folder)
        killed(kill, work.add, folder, box)
        assert_all_open(folder)
        assert set(before) <= set(contents(folder)) <= set(contents(reference))
        assert run("add", folder, box).exit_code == 0
        assert contents(folder) == contents(reference)
        assert len(list(folder.glob("documents/[!.]*"))) == 8


def answers(folder):
    return {path.name: path.read_bytes() for path in folder.glob("answers/*.toml")}


def test_a_killed_study_keeps_every_answer_and_asks_none_again(make_persona, serve, run, tmp_path):
    server, sealed = serve(studies.echo), tmp_path / "sealed"
    writer, conditions = (
        studies.writer(make_persona),
        ["--condition", "primary", "--condition", "bare"],
    )
    studies.new_study(run, sealed, writer, server, *conditions, questions=["The mill?"])
    studies.succeed(run, "seal", sealed)
    whole = unharmed(work.command, "study", "run", shutil.copytree(sealed, tmp_path / "whole"))
    for number, kill in enumerate(kills(whole.disk_calls)):
        folder = shutil.copytree(sealed, tmp_path / f"killed-{number}")
        killed(kill, work.command, "study", "run", folder)
        assert_all_open(folder)
        kept = answers(folder)
        asked = Results(folder / "answers").times_asked()
        studies.succeed(run, "run", folder)
        assert answers(folder).items() >= kept.items() and len(answers(folder)) == 4
        asked_since = Results(folder / "answers").times_asked() - asked
        assert {f"{unit}.toml" for unit in asked_since} == answers(folder).keys() - kept.keys()


def test_a_kill_while_scoring_loses_no_score(make_persona, serve, run, tmp_path):
    answered, server = tmp_path / "answered", serve(studies.echo)
    studies.answered_study(run, answered, studies.writer(make_persona), server, questions=["Mill?"])
    files = [
        studies.score_file(answered, answers=[answer]).rename(tmp_path / f"{answer.id}.json")
        for answer in studies.standing_of(answered).scorable
    ]
    whole = unharmed(work.score, shutil.copytree(answered, tmp_path / "whole"), files)
    for number, kill in enumerate(kills(whole.disk_calls)):
        folder = shutil.copytree(answered, tmp_path / f"killed-{number}")
        finished = files[: len(killed(kill, work.score, folder, files).notes)]
        kept = {score.id for card in scorecards(Study(folder)) for score in card.scores}
        assert kept >= {path.stem for path in finished}


def test_a_killed_build_resumes_to_the_same_specification(make_persona, serve, run, home):
    def build(folder):
        return "spec", "build", folder, "--at", "1945", *server.options()

    def brief(folder):
        return json.loads(run(*build(folder), "--json").stdout)["brief"]

    server = serve(specs.reader_on_the_wire)
    reference = make_persona(*specs.LETTERS[:3], folder="whole").folder
    whole = unharmed(work.command, *build(reference))
    expected = brief(reference)
    for number, kill in enumerate(kills(whole.disk_calls)):
        shutil.rmtree(home / "cache")
        folder = make_persona(*specs.LETTERS[:3], folder=f"killed-{number}").folder
        killed(kill, work.command, *build(folder))
        assert_all_open(folder)
        assert brief(folder) == expected
