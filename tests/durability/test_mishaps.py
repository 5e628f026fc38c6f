"""A full disk, a read-only folder, a damaged cache and a moved file each lose nothing."""

import json
import random
import shutil
import signal
import subprocess
import sys

import pytest

from companion_tui.encounter import library
from companion_tui.encounter.encounter import Encounter
from companion_tui.persona.registry import open_persona
from tests.durability import work
from tests.support.encounters import LETTERS, converse
from tests.support.faults import LONG, FullDisk, ReadOnly, needs_posix, suffer
from tests.support.personas import letter
from tests.support.servers import Say

SIZES = random.Random(1848).sample(range(1, 2500), 200 if LONG else 6)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@needs_posix
def test_a_full_disk_is_explained_and_leaves_the_transcript_whole(make_persona, tmp_path):
    persona = make_persona(*LETTERS)
    path = converse(persona, persona.folder / "encounters/visit.toml", ("1945", "The roof?")).path
    before = files(persona.folder)
    for size in SIZES:
        outcome = suffer(FullDisk(size), work.converse, persona.folder, path, size)
        assert outcome.exit_code == 2 and "Free some disk space" in outcome.error
        assert files(persona.folder) == before


@needs_posix
def test_an_import_that_fills_the_disk_goes_on_once_there_is_room(make_persona, box, run):
    for size in SIZES:
        folder = make_persona(*LETTERS, folder=f"writer-{size}").folder
        outcome = suffer(FullDisk(size), work.add, folder, box)
        assert outcome.notes == ["exit 2"], outcome.error
        persona = open_persona(str(folder))
        assert all(persona.text(document) for document in persona.catalog.documents)
        assert run("add", folder, box).exit_code == 0
        assert len(open_persona(str(folder)).catalog.documents) == 8


@needs_posix
def test_an_encounter_in_a_read_only_folder_goes_on_in_the_data_folder(make_persona, home):
    persona = make_persona(*LETTERS)
    path = converse(persona, persona.folder / "encounters/visit.toml", ("1945", "The roof?")).path
    before = files(persona.folder)
    outcome = suffer(ReadOnly(persona.folder), work.converse, persona.folder, path, "kept")
    assert outcome.exit_code == 0, outcome.error
    assert files(persona.folder) == before
    copy = Encounter.open(home / "data/encounters/visit.toml")
    assert len(copy.transcript.turns) == 3 and copy.persona().folder == persona.folder


@needs_posix
def test_a_read_only_home_does_not_stop_work_elsewhere(make_persona, tmp_path, home):
    persona = make_persona(*LETTERS)
    outcome = suffer(ReadOnly(home), work.converse, persona.folder, tmp_path / "visit.toml", "a")
    assert outcome.exit_code == 0, outcome.error
    assert len(Encounter.open(tmp_path / "visit.toml").transcript.turns) == 2


@needs_posix
@pytest.mark.parametrize("ending", ["SIGHUP", "SIGTERM"])
def test_a_closed_terminal_keeps_the_question_and_the_words_so_far(serve, tmp_path, ending):
    server, path = serve(Say("I would never vote to raise the rates", then="hang")), tmp_path / "a"
    ask = ["ask", "nora", "Would you?", "--save", path, *server.options()]
    with subprocess.Popen(
        [sys.executable, "-m", "companion_tui", *ask],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # even under nohup
    ) as process:
        assert process.stdout.read(7) == b"I would"
        process.stdout.close()
        process.send_signal(getattr(signal, ending))
    (turn,) = Encounter.open(path).transcript.turns
    assert (turn.question, turn.status, turn.reply[:7]) == ("Would you?", "stopped", "I would")


def flip_a_bit(path, chance):
    content = bytearray(path.read_bytes() or b"\0")
    content[chance.randrange(len(content))] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "deleted": lambda path, chance: path.unlink(),
    "emptied": lambda path, chance: path.write_bytes(b""),
    "cut short": lambda path, chance: path.write_bytes(path.read_bytes()[:-9]),
    "overwritten": lambda path, chance: path.write_bytes(chance.randbytes(500)),
    "one bit wrong": flip_a_bit,
    "made a folder": lambda path, chance: (path.unlink(), path.mkdir()),
}


def test_no_damage_to_the_cache_changes_a_result(make_persona, run, home, tmp_path):
    many = [letter(f"{1900 + n % 40}-05-01", f"The hens laid {n} eggs.") for n in range(500)]
    folder = make_persona(*LETTERS, *many).folder
    run("ask", folder, "The roof?", "--save", tmp_path / "visit.toml")

    def results():
        asked = json.loads(run("ask", folder, "Did the roof hold?", "--json").stdout)
        listed = run("docs", folder, "--at", "1920", "--json").stdout
        return asked["reply"], asked["citations"], listed, library.everything()

    expected, chance = results(), random.Random(1848)
    for name, damage in DAMAGE.items():
        cached = list(files(home / "cache"))
        assert {"parsed", "library"} <= {path.parent.name for path in cached}
        for path in cached:
            damage(path, chance)
        assert results() == expected, name
    shutil.rmtree(home / "cache")
    (home / "cache").write_text("not a folder")
    assert results() == expected
    assert run("ask", folder, "And then?", "--save", tmp_path / "visit.toml").exit_code == 0


def test_the_files_that_were_imported_may_move_or_go(box, run, tmp_path):
    run("new", tmp_path / "writer", "--name", "A Writer", box)
    shutil.rmtree(box)
    moved = shutil.move(tmp_path / "writer", tmp_path / "elsewhere")
    assert "The hens laid" in run("ask", moved, "Did the hens lay eggs?").stdout


@pytest.mark.parametrize("mishap", ["moved", "edited"])
def test_a_lost_source_is_named_and_the_transcript_still_reads(make_persona, run, tmp_path, mishap):
    persona = make_persona(*LETTERS)
    path = converse(persona, tmp_path / "visit.toml", ("1945", "The roof?")).path
    before, source = path.read_bytes(), persona.folder / "documents/1.txt"
    source.rename(tmp_path / "aside.txt")
    if mishap == "edited":
        source.write_text("In 1977 the roof fell in.")
    asked = run("ask", persona.folder, "The roof?", "--save", path)
    assert asked.exit_code == 2 and "1.txt" in asked.stderr and path.read_bytes() == before
    assert run("verify", path).exit_code == 1
    assert "The roof held" in run("export", path, "--to", "md").stdout
    (tmp_path / "aside.txt").replace(source)
    assert run("verify", path).exit_code == 0
