import asyncio
import json

import pytest

from companion_tui.base.errors import InputError
from companion_tui.encounter.branches import question_askers
from companion_tui.encounter.committee import Committee, tabled
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.turn import Finished
from companion_tui.encounter.verify import verify
from companion_tui.prompt.configuration import Configuration
from tests.support.encounters import LETTERS
from tests.support.models import ScriptedModel
from tests.support.personas import letter


@pytest.fixture
def room(make_persona, tmp_path):
    writer = make_persona(*LETTERS)
    neighbour = make_persona(
        letter("1960", "The bypass is open."),
        letter("1960", "I have hidden the will.", private=True),
        folder="neighbour",
        name="A Neighbour",
    )
    speakers = [
        Configuration(neighbour, neighbour.anchor("1961"), ScriptedModel("I remember 1955 well.")),
        Configuration(writer, writer.anchor("1945"), ScriptedModel("Yes, I remember 1955.")),
    ]
    return Committee.convene(speakers, tmp_path / "room.toml")


def hold(committee, question="What do you say?", **options):
    async def turns():
        return [e.turn async for e in committee.ask(question, **options) if isinstance(e, Finished)]

    return asyncio.run(turns())


def sent(committee, index):
    return "\n".join(request.as_text() for request in committee.speakers[index].model.requests)


def test_each_answers_alone_and_is_audited_at_its_own_anchor(room):
    later, earlier = hold(room)
    hold(room, "And again?")
    assert "1955 well" not in sent(room, 1) and "bypass" not in sent(room, 1)
    assert "gale" not in sent(room, 0)
    assert any(flag.severity == "anachronism" for flag in earlier.flags)
    assert not any(flag.severity == "anachronism" for flag in later.flags)
    assert question_askers(room.encounter.transcript.turns) == {1, 3}


def test_hearing_is_marked_and_recorded_and_private_letters_stay_out_of_it(room):
    room.hearing = True
    turns = hold(room, rounds=1)
    assert [(turn.round, turn.hears) for turn in turns] == [(0, True)] * 2 + [(1, True)] * 2
    assert "<heard>" in sent(room, 1) and "1955 well" in sent(room, 1)
    assert "bypass" not in sent(room, 1) and "hidden the will" not in sent(room, 0)
    assert verify(Encounter.open(room.encounter.path)) == []


def test_a_reply_drawn_from_a_private_letter_is_never_heard_later(room):
    hold(room, to=[0])
    room.hearing = True
    hold(room, to=[1])
    assert "1955 well" not in sent(room, 1)


def test_rounds_need_the_curators_leave_to_hear(room):
    with pytest.raises(InputError, match="--hear"):
        hold(room, rounds=1)


def test_a_local_only_speaker_is_not_overheard_by_a_remote_model(room):
    neighbour = room.speakers[0].persona
    neighbour.save_profile(neighbour.profile.but(local_only=True))
    room.speakers[1].model.service, room.hearing = "a remote service", True
    with pytest.raises(InputError, match="A Neighbour"):
        hold(room)
    assert not sent(room, 1)


def test_a_tabled_document_is_put_before_them_and_stays_on_the_table(room):
    room.table.append(tabled("A report of 2020", "The village is now a suburb."))
    (turn,) = hold(room, to=[1])
    assert "<tabled>" in sent(room, 1) and "not your memory" in sent(room, 1)
    assert not sent(room, 0) and turn.attachments
    resumed = Committee.resume(Encounter.open(room.encounter.path), ScriptedModel())
    assert resumed.table == room.table and not resumed.hearing
    assert [speaker.seat for speaker in resumed.speakers] == [s.seat for s in room.speakers]


def test_the_command_seats_one_person_at_two_dates(run):
    question = "What does a daughter owe her mother?"
    result = run("committee", question, "--with", "nora@1945", "--with", "nora@1962", "--json")
    early, late = json.loads(result.stdout)
    assert early["speaker"] == late["speaker"] == "Nora Whitlock"
    assert early["reply"] != late["reply"]
    assert run("committee", question, "--with", "nora@1945").exit_code == 2


def test_what_was_heard_from_a_later_day_is_forgotten_once_hearing_is_off(room):
    room.hearing = True
    hold(room)
    room.hearing = False
    later, earlier = hold(room, "And again?")
    assert (later.history, earlier.history) == ([1], [])
    assert verify(room.encounter) == []


def test_a_speech_is_not_heard_once_its_source_is_made_private(room):
    room.hearing = True
    hold(room, to=[0])
    neighbour = room.speakers[0].persona
    documents = [document.but(private=True) for document in neighbour.catalog.documents]
    neighbour.save_catalog(neighbour.catalog.but(documents=documents))
    hold(room, to=[1])
    assert "1955 well" not in sent(room, 1)


def test_namesakes_keep_their_own_seats_in_any_order(run, make_persona, tmp_path):
    one = make_persona(letter("1940", "The roof held."), folder="one")
    two = make_persona(letter("1940", "The roof fell."), folder="two")
    path = tmp_path / "room.toml"
    for first, second in ((one, two), (two, one)):
        run("committee", "The roof?", "--with", first.folder, second.folder, "--save", path)
    turns = Encounter.open(path).transcript.turns
    assert len({(turn.seat, turn.persona) for turn in turns}) == 2
    run("ask", one.folder, "The roof?", "--save", tmp_path / "one.toml")
    refused = run("ask", two.folder, "The roof?", "--save", tmp_path / "one.toml")
    assert refused.exit_code == 2 and "another A Writer" in refused.stderr
