import asyncio
import json
import shutil

import pytest

from companion_tui.base.errors import InputError
from companion_tui.base.settings import changing_settings
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter import flagging, library
from companion_tui.encounter.branches import siblings, tip
from companion_tui.encounter.encounter import Encounter
from companion_tui.persona.editing.editor import Editor
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.events import Ended, Words
from tests.support.encounters import LETTERS, changed_lines, converse
from tests.support.models import ScriptedModel
from tests.support.personas import letter

WAR_POWER = "May a President make war without Congress?"


@pytest.fixture
def persona(make_persona):
    return make_persona(*LETTERS)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "visit.toml"


def test_lincoln_answers_from_the_letter_to_herndon_only_once_it_is_written(shared, run):
    answer = json.loads(run("ask", "lincoln", WAR_POWER, "--at", "1848-03-01", "--json").stdout)
    assert ("1848-02-15-herndon", "exact") in [
        (c["document"], c["status"]) for c in answer["citations"]
    ]
    phrase = "Kings had always been involving"
    for day, is_there in (("1848-02-15", True), ("1848-02-14", False)):
        context = run("context", "lincoln", "--at", day, "--question", WAR_POWER).stdout
        assert (phrase.lower() in " ".join(context.lower().split())) is is_there


def test_a_new_turn_only_adds_lines_and_a_verdict_touches_only_its_flag(persona, path):
    with changing_settings() as settings:
        settings.curator = "The curator"
    converse(persona, path, ("1945", "The roof?"))
    first = path.read_text()
    encounter = converse(persona, path, ("1951", "The orchard?"))
    second = path.read_text()
    assert changed_lines(first, second)[0] == []

    flagging.decide(encounter.transcript.turns[0].flags[0], "confirmed")
    encounter.save()
    assert changed_lines(second, path.read_text()) == [
        ['status = "suggested"'],
        ['status = "confirmed"', 'decided_by = "The curator"'],
    ]


def test_moving_the_anchor_back_starts_a_branch(persona, path):
    model = ScriptedModel("Early words.", "Late words.", "Third.")
    steps = ("1945", "First?"), ("1951", "Second?"), ("1946", "Third?")
    transcript = converse(persona, path, *steps, model=model).transcript
    assert [turn.parent for turn in transcript.turns] == [0, 1, 1]
    sent = model.requests[-1].as_text()
    assert "Early words." in sent and "Late words." not in sent and "Second?" not in sent
    assert [turn.number for turn in siblings(transcript, transcript.turns[1])] == [2, 3]
    assert (tip(transcript, 1), tip(transcript, 2)) == (3, 2)


def test_redating_a_letter_keeps_replies_drawn_from_it_out_of_later_requests(persona, path):
    converse(persona, path, ("1945", "The roof?"), ("1945", "And then?"))
    early, late = persona.catalog.documents
    persona.save_catalog(
        persona.catalog.but(documents=[early.but(date=HistoricalDate("1961")), late])
    )
    model = ScriptedModel()
    converse(persona, path, ("1945", "Again?"), model=model)
    assert "gale" not in model.requests[0].as_text()


def test_a_reply_drawn_from_a_private_letter_never_follows_to_a_remote_model(make_persona, path):
    persona = make_persona(letter("1941", "The roof held through the gale.", private=True))
    converse(persona, path, ("1945", "The roof?"))
    remote = ScriptedModel(service="a remote service")
    converse(persona, path, ("1945", "Again?"), model=remote)
    assert "gale" not in remote.requests[0].as_text()


@pytest.mark.parametrize("how", ["stop", "quit"])
async def test_an_interrupted_reply_is_kept_and_marked(persona, path, how):
    model = ScriptedModel(
        [Words("I would never vote to raise the rates"), Ended("complete")], hang=True
    )
    encounter, stop = Encounter.start(persona, persona.anchor("1945"), path), asyncio.Event()

    async def listen():
        configuration = Configuration(persona, persona.anchor("1945"), model)
        async for event in encounter.ask(configuration, "Would you?", stop=stop):
            if isinstance(event, Words):
                stop.set() if how == "stop" else task.cancel()

    task = asyncio.create_task(listen())
    await asyncio.wait([task], timeout=30)
    (turn,) = Encounter.open(path).transcript.turns
    assert (turn.question, turn.status) == ("Would you?", "stopped")
    assert turn.reply.startswith("I would never")


def test_two_windows_on_one_transcript_both_keep_their_work(persona, path):
    first = converse(persona, path, ("1945", "The roof?"))
    converse(persona, path, ("1945", "From the second window?"))
    flagging.add_flag(first.transcript.turns[0], 0, 7, "word", "From the first window")
    first.save()
    assert "another window" in first.save_notice
    assert "second window" in path.read_text() and "first window" in first.path.read_text()


def test_a_flag_stays_on_its_words_whatever_comes_before_them(persona, path):
    model = ScriptedModel("東京 🕊️\r\nMu\u0308ller sent a telegram")
    encounter = converse(persona, path, ("1945", "Well?"), model=model)
    turn = encounter.transcript.turns[0]
    flagging.add_flag(turn, turn.reply.index(" telegram"), len(turn.reply), "word")
    encounter.save()
    turn = Encounter.open(path).transcript.turns[0]
    assert turn.reply[turn.flags[-1].start : turn.flags[-1].end] == "telegram"


def test_a_transcript_moves_with_its_persona(persona, tmp_path):
    converse(persona, persona.folder / "encounters/visit.toml", ("1945", "The roof?"))
    moved = shutil.move(persona.folder, tmp_path / "elsewhere")
    assert Encounter.open(moved / "encounters/visit.toml").persona().folder == moved


def test_ask_continues_a_file_at_its_anchor_and_refuses_another_persona(run, persona, path):
    run("ask", persona.folder, "The roof?", "--at", "1945", "--save", path)
    answer = json.loads(run("ask", persona.folder, "The orchard?", "--save", path, "--json").stdout)
    assert (answer["turn"], answer["anchor"], answer["citations"]) == (2, "1945-12-31", [])
    refused = run("ask", "nora", "The roof?", "--save", path)
    assert refused.exit_code == 2 and "A Writer" in refused.stderr


def test_the_library_searches_renames_and_returns_from_the_bin(persona, path):
    converse(persona, path, ("1945", "The roof?"))
    (persona.folder / "encounters").mkdir()
    (persona.folder / "encounters/broken.toml").write_text('title = "')
    library.describe(path, title="For the hall", notes="Check the weather")
    entry, broken = library.everything()
    assert "damaged" in broken.problem
    assert (entry.title, entry.turns) == ("For the hall", 1) and entry.open_flags
    assert entry.matches("writer 1945 GALE weather") and not entry.matches("orchard")

    content = path.read_bytes()
    binned = library.move_to_bin(path)
    assert [e.path for e in library.everything(binned=True)] == [binned]
    assert library.everything() == [broken]
    assert library.restore(binned).read_bytes() == content and path.exists()


def test_the_plain_conversation_asks_moves_flags_and_saves(run, persona, path):
    lines = "Did the roof hold?\n/source 1\n/flag the gale | word | doubtful\n"
    lines += "/at 31 June 1950\n/at 1951\n"
    result = run("chat", persona.folder, "--at", "1945", "--save", path, stdin=lines)
    assert result.exit_code == 0 and "\x1b" not in result.stdout
    assert "End of document." in result.stdout and "2 admitted, 0 withheld" in result.stdout
    assert "June" in result.stderr
    assert Encounter.open(path).transcript.turns[0].flags[-1].reason == "doubtful"


def test_a_strangers_transcript_cannot_lead_to_a_folder_elsewhere(persona, tmp_path, run):
    path = converse(persona, tmp_path / "inbox/from/visit.toml", ("1945", "The roof?")).path
    assert run("verify", path).exit_code == 0
    shutil.copytree(persona.folder, tmp_path / "unopened")
    for reference in ("../../unopened/", str(tmp_path / "unopened")):
        path.with_stem("sent").write_text(path.read_text().replace("../../writer/", reference))
        assert Encounter.open(path.with_stem("sent")).persona().folder == persona.folder
    shutil.rmtree(persona.folder)
    with pytest.raises(InputError, match="--persona"):
        Encounter.open(path.with_stem("sent")).persona()
    assert run("verify", path.with_stem("sent"), "--persona", tmp_path / "unopened").exit_code == 0


def test_a_turn_that_saw_a_passage_since_cut_out_is_not_sent_again(make_persona, path):
    own = "The roof held through the gale."
    persona = make_persona(
        letter("1941", f"{own} [She was to lose the house in the fire of 1950.]")
    )
    converse(persona, path, ("1945", "The roof?"), ("1945", "And then?"))
    editor = Editor(persona)
    editor.apply(
        "cut", editor.catalog.but(documents=[editor.catalog.documents[0].but(end=len(own))])
    )
    turns = converse(persona, path, ("1945", "And now?"), ("1945", "Truly?")).transcript.turns
    assert [turn.history for turn in turns] == [[], [1], [], [3]]
