"""A name, a received letter and a persona's opening day each keep to their own time."""

import asyncio
import json

import pytest

from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.committee import Committee
from companion_tui.persona import earlier_names
from companion_tui.persona.admission import admit
from companion_tui.persona.profile import EarlierName
from companion_tui.prompt.configuration import Configuration
from companion_tui.tui.dialogs.account import grounds_for_withholding
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.studies import echo, new_study, succeed, writer

MAIDEN = [EarlierName(name="Nora Hartley", until=HistoricalDate("1909"))]


def rename(persona):
    persona.save_profile(persona.profile.but(earlier_names=MAIDEN))


def test_a_prompt_has_the_name_of_the_day_and_old_transcripts_verify(run, make_persona, tmp_path):
    nora = writer(make_persona, name="Nora Whitlock")
    run("ask", nora.folder, "What of the mill?", "--at", "1905", "--save", tmp_path / "old.toml")
    rename(nora)
    early, late = (run("context", nora.folder, "--at", at).stdout for at in ("1909", "1910"))
    assert "Nora Hartley" in early and "Whitlock" not in early and "Nora Whitlock" in late
    assert run("verify", tmp_path / "old.toml").exit_code == 0


@pytest.mark.parametrize("sealed_before", [False, True])
def test_a_study_asks_under_the_names_that_it_sealed(
    run, make_persona, serve, tmp_path, sealed_before
):
    nora, asked = writer(make_persona, name="Nora Whitlock"), []
    server = serve(lambda body: asked.append(json.dumps(body)) or echo(body))
    if not sealed_before:
        rename(nora)
    study = new_study(run, tmp_path / "study", nora, server, questions=["What of the mill?"])
    succeed(run, "seal", study)
    rename(nora)
    succeed(run, "run", study)
    early = [request for request in asked if "December 1905" in request]
    assert early and all(("Whitlock" in request) == sealed_before for request in early)


def test_a_committee_hears_the_name_of_the_day(make_persona, tmp_path):
    rename(nora := writer(make_persona, name="Nora Whitlock"))
    models = [ScriptedModel("The river is low."), ScriptedModel("So it is.")]
    speakers = [Configuration(nora, nora.anchor("1905"), model) for model in models]
    room = Committee.convene(speakers, tmp_path / "room.toml")
    room.hearing = True

    async def ask():
        return [event async for event in room.ask("What of the river?")]

    asyncio.run(ask())
    assert [item.title for item in room.encounter.transcript.attachments] == [
        "Speaker 1, Nora Hartley"
    ]


def test_earlier_names_are_proposed_from_signatures(make_persona):
    nora = make_persona(
        letter("1938-05-01", "Rain.\n\nYours,\nNORA HARTLEY.\n\nP.S. Snow."),
        letter("1939-05-01", "Rain.\n\nNora"),
        letter("1939-06-01", "Rain.\n\nNora Reed", role="received"),
        letter("1940-03-01", "Rain.\n\nYours ever, Nora Whitlock"),
        letter("1941-05-01", "Rain.\n\nNora Hartley"),
        name="Nora Whitlock",
    )
    typed = earlier_names.as_typed(proposed := earlier_names.from_signatures(nora))
    assert typed == "Nora Hartley until 29 February 1940"
    assert earlier_names.from_typed(typed, nora.profile) == proposed


def test_an_earlier_name_lasts_until_the_later_is_seen_if_that_is_never_signed(make_persona):
    nora = make_persona(
        letter("1938-05-01", "Rain.\n\nNora Hartley"),
        letter("1941-05-02", "Dear Mrs Whitlock, it rains.", role="received"),
        name="Nora Whitlock",
    )
    assert str(earlier_names.from_signatures(nora)[0].until) == "1941-05-01"


@pytest.mark.parametrize(
    ("post_days", "anchor", "admitted"),
    [
        (0, "1943-05-01", ["usual", "own"]),
        (10, "1943-05-10", ["own"]),
        (10, "1943-05-11", ["own", "usual"]),
        (10, "1943-08-01", ["own", "usual", "slow"]),
        (200, "1943-08-01", ["own", "slow"]),
    ],
)
def test_a_received_letter_is_known_once_it_could_have_arrived(
    make_persona, post_days, anchor, admitted
):
    nora = make_persona(
        letter("1943-04-01", "A", id="slow", role="received", arrived=HistoricalDate("1943-07")),
        letter("1943-05-01", "B", id="usual", role="received"),
        letter("1943-05-01", "C", id="own"),
    )
    assert nora.chronology.dated
    nora.save_profile(nora.profile.but(post_days=post_days))
    admission = admit(nora, nora.anchor(anchor))
    assert [document.id for document in admission.documents] == admitted
    assert admission.admitted_count == len(admitted)
    assert grounds_for_withholding(admission)["in-post"] == 3 - len(admitted)
    assert all("in the post" in admission.verdict(d).reason for d in admission.withheld)


@pytest.mark.parametrize("life", [{"died": "1918"}, {"born": "1890"}])
def test_a_persona_opens_within_their_lifetime(make_persona, life):
    life = {key: HistoricalDate(year) for key, year in life.items()}
    soldier = make_persona(letter("1917-04-23", "A"), letter("2017-02-04", "B"), **life)
    assert [str(day) for day in (soldier.anchor(), *soldier.days_in_life())] == ["1917-04-23"] * 2
