"""The boundary holds while the catalog changes under an open encounter."""

import asyncio
import itertools
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from companion_tui import Conversation
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.committee import Committee, tabled
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.rebuild import rebuild_request
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import Configuration
from tests.support.models import ScriptedModel, take_turn
from tests.support.personas import letter

folders = (f"writer-{number}" for number in itertools.count())
TEXT = "mark{0}a was the harvest. " + "The rain held off. " * 40 + "mark{0}b"
# Each edit, and the marks of that letter that may never be sent afterwards.
EDITS = {
    "redate": (lambda d: d.but(date=HistoricalDate("1950")), "abt"),
    "undate": (lambda d: d.but(date=None), "abt"),
    "private": (lambda d: d.but(private=True), "abt"),
    "editorial": (lambda d: d.but(role="editorial"), "abt"),
    "hold": (lambda d: d.but(hold="in doubt"), "abt"),
    "remove": (lambda d: None, "abt"),
    "cut": (lambda d: d.but(cuts=[(0, 6)]), "a"),
    "shorten": (lambda d: d.but(end=len(TEXT.format(0)) - 6), "b"),
    "retitle": (lambda d: d.but(title="A letter"), "t"),
    "pin": (lambda d: d.but(pinned=True), ""),
}


def marked_persona(make_persona):
    letters = (letter("1942", TEXT.format(n), title=f"mark{n}t") for n in range(3))
    return make_persona(*letters, folder=next(folders))


def parrot(**options):
    """It repeats every mark that it is shown, so a leak through history would be seen too."""
    return ScriptedModel(
        lambda r: " ".join(["Yes", *re.findall(r"mark\w+", r.as_text())]), **options
    )


def edit(persona, number, kind, by="this window"):
    other = persona if by == "this window" else open_persona(str(persona.folder))
    other.refresh()
    change = EDITS[kind][0]
    documents = [
        change(d) if d.id == f"letter-{number + 1}" else d for d in other.catalog.documents
    ]
    catalog = other.catalog.but(documents=list(filter(None, documents)))
    if by == "hand":  # no earlier text is kept
        other.save_catalog(catalog)
    else:
        Editor(other).apply(kind, catalog)


def ask(encounter, persona, model, when="1945"):
    configuration = Configuration(persona, persona.anchor(when), model, max_tokens=100)
    return asyncio.run(take_turn(encounter, configuration, "How was the harvest?"))


@settings(max_examples=30)
@given(
    edits=st.lists(
        st.tuples(
            st.integers(0, 2),
            st.sampled_from(list(EDITS)),
            st.sampled_from(["this window", "another window", "hand"]),
        ),
        min_size=1,
        max_size=4,
    ),
    context=st.sampled_from([1_400, 100_000]),
)
def test_nothing_withdrawn_between_turns_is_sent_again(make_persona, edits, context):
    persona, model = marked_persona(make_persona), parrot(service="A Service", context=context)
    encounter, barred = Encounter.start(persona, persona.anchor("1945")), set()
    assert "mark" in ask(encounter, persona, model).reply
    for number, kind, by in edits:
        edit(persona, number, kind, by)
        barred |= {f"mark{number}{part}" for part in EDITS[kind][1]}
        earlier = len(encounter.thread())
        turn = ask(encounter, persona, model)
        assert barred.isdisjoint(re.findall(r"mark\w+", model.requests[-1].as_text()))
        assert turn.turns_left_out == earlier - len(turn.history)
        assert bool(turn.turns_left_out) == any("turn" in remark for remark in turn.remarks)


def test_a_conversation_sees_what_another_process_has_saved(make_persona):
    persona = make_persona(letter("1942", "The harvest was poor, and the barn stood empty."))
    script = (
        "import sys; from companion_tui.persona.registry import open_persona;"
        "p = open_persona(sys.argv[1]); c = p.catalog;"
        "p.save_catalog(c.but(documents=[d.but(hold='in doubt') for d in c.documents]))"
    )
    with Conversation(persona.folder, "1945") as conversation:
        assert "barn" in conversation.ask("How was the harvest?")["reply"]
        subprocess.run([sys.executable, "-c", script, persona.folder], check=True)
        assert "barn" not in conversation.ask("How was the harvest?")["reply"]


@pytest.mark.parametrize(
    ("kind", "when", "said"),
    [
        ("cut", "1945", "that saw words since cut"),
        ("private", "1945", "that drew on something private"),
        ("redate", "1945", "that drew on a document now withheld"),
        ("pin", "1944", "spoken at a later anchor"),
    ],
)
def test_a_turn_that_is_left_out_is_accounted_for(make_persona, tmp_path, kind, when, said):
    persona, model = marked_persona(make_persona), parrot(service="A Service")
    encounter = Encounter.start(persona, persona.anchor("1945"), tmp_path / "visit.toml")
    ask(encounter, persona, model)
    edit(persona, 0, kind)
    ask(encounter, persona, model, when)
    saved = Encounter.open(encounter.path).transcript.turns[-1]
    assert saved.turns_left_out == 1 and f"Not sent: 1 earlier turn {said}" in " ".join(
        saved.remarks
    )


def test_an_edit_that_takes_no_word_away_costs_no_turn(make_persona):
    persona, model = marked_persona(make_persona), parrot()
    edit(persona, 0, "cut")
    encounter = Encounter.start(persona, persona.anchor("1945"))
    ask(encounter, persona, model)
    restored = [d.but(cuts=[], date=HistoricalDate("1943")) for d in persona.catalog.documents]
    Editor(persona).apply("restore", persona.catalog.but(documents=restored))
    assert ask(encounter, persona, model).history == [1]


def test_a_cut_made_during_the_reply_still_bars_that_turn(make_persona):
    persona = marked_persona(make_persona)
    model = ScriptedModel(lambda _: edit(persona, 0, "cut") or "mark0a", "Nothing more.")
    encounter = Encounter.start(persona, persona.anchor("1945"))
    turn = ask(encounter, persona, model)
    assert rebuild_request(encounter, turn).sha256() == turn.request_sha256
    ask(encounter, persona, model)
    assert "mark0a" not in model.requests[-1].as_text()


@pytest.mark.parametrize("kind", ["cut", "redate", "private"])
async def test_a_committee_stops_hearing_what_was_withdrawn(make_persona, kind):
    speaker = marked_persona(make_persona)
    listener = make_persona(letter("1942", "A dry year."), folder="listener", name="A Listener")
    model = parrot(service="A Service")
    room = Committee.convene(
        [Configuration(p, p.anchor("1945"), model) for p in (speaker, listener)]
    )
    room.hearing = True
    _ = [event async for event in room.ask("The harvest?")]
    assert "mark0a" in model.requests[-1].as_text()
    edit(speaker, 0, kind, "another window")
    _ = [event async for event in room.ask("And now?", to=[1])]
    assert "mark0a" not in model.requests[-1].as_text()


async def test_a_tabled_document_that_is_made_private_is_taken_from_remote_speakers(make_persona):
    owner = marked_persona(make_persona)
    other = make_persona(letter("1942", "A dry year."), folder="listener", name="A Listener")
    model = parrot(service="A Service")
    room = Committee.convene([Configuration(p, p.anchor("1945"), model) for p in (owner, other)])
    room.table.append(tabled("A letter", TEXT.format(0)))
    _ = [event async for event in room.ask("The harvest?", to=[1])]
    assert "mark0a" in model.requests[-1].as_text()
    edit(owner, 0, "private", "another window")
    _ = [event async for event in room.ask("And now?", to=[1])]
    assert "mark0a" not in model.requests[-1].as_text()
