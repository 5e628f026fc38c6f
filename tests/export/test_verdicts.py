import asyncio
import csv
import io

import pytest

from companion_tui.encounter import flagging
from companion_tui.encounter.verdicts import weigh
from companion_tui.export.formats import FORMATS
from companion_tui.export.publication import Publication
from tests.support.encounters import converse
from tests.support.models import ScriptedModel
from tests.support.verdicts import LETTERS, REPLY, ScriptedVerdicts

SUM = "1 supported, 1 contradicted, 1 from 1950, 1 unrecorded"


@pytest.fixture
def encounter(make_persona, tmp_path, monkeypatch):
    ScriptedVerdicts(monkeypatch)
    later = LETTERS[2] | {"text": LETTERS[2]["text"] + " The rest is secret.", "private": True}
    writer = make_persona(*LETTERS[:2], later)
    made = converse(writer, tmp_path / "a.toml", ("1945", "Well?"), model=ScriptedModel(REPLY))
    asyncio.run(weigh(made, made.transcript.turns[0]))
    return made


def exported(encounter, to):
    text = FORMATS[to].write(Publication(encounter, encounter.transcript.turns))
    return text.replace("\\", "")


@pytest.mark.parametrize("to", ["html", "md"])
def test_a_page_gives_each_verdict_and_no_more_of_a_later_letter_than_its_passage(encounter, to):
    page = exported(encounter, to)
    assert SUM in page
    assert "Withheld at this anchor: “We have sold" in page
    assert "The orchard is a sore trial." in page.partition("Also in the record")[2]
    assert "scripted models" in page
    assert "secret" not in page
    flagging.decide(encounter.transcript.turns[0].flags[1], "dismissed")
    assert "Zetland" not in exported(encounter, to)


def test_a_private_passage_is_warned_of_though_it_was_never_sent(encounter):
    assert "Sale" in Publication(encounter, encounter.transcript.turns).privacy_warning()


def test_the_spreadsheets_keep_a_persons_verdict_apart_from_the_machines(encounter):
    assert SUM in exported(encounter, "csv")
    [turn] = encounter.transcript.turns
    flagging.overrule(turn, turn.claims[2].but(verdict="supported"))
    rows = csv.DictReader(io.StringIO(exported(encounter, "claims-csv")))
    assert [(r["verdict"], r["judge"], r["stands"]) for r in rows if "bees" in r["text"]] == [
        ("supported", "human", "yes"),
        ("contradicted", "audit", "no"),
    ]


@pytest.mark.parametrize("to", ["html", "md", "csv"])
def test_verdicts_edited_by_hand_are_left_out_and_that_is_said(encounter, to):
    encounter.transcript.turns[0].claims[4].verdict = "supported"
    page = exported(encounter, to)
    assert "Sentences not weighed" in page
    assert "edited by hand" in page


def test_a_passage_since_given_to_an_editor_supports_nothing(encounter):
    writer = encounter.persona()
    first, *rest = writer.catalog.documents
    writer.save_catalog(writer.catalog.but(documents=[first.but(role="editorial"), *rest]))
    assert "1 contradicted, 1 from 1950, 1 unrecorded, 1 unsure." in exported(encounter, "md")
    assert "1 supported" not in exported(encounter, "md")
