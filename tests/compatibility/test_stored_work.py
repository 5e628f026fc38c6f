"""Work saved in every released format opens whole. The examples must never be edited."""

import json
import re
import shutil
from pathlib import Path

import pytest

import companion_tui
from companion_tui.archive.catalog import Catalog
from companion_tui.audit.rules import Rules
from companion_tui.base.bookmarks import Bookmark
from companion_tui.base.records import Record
from companion_tui.base.settings import Settings
from companion_tui.base.stored import StoredFile
from companion_tui.encounter.review.gold import GoldSet
from companion_tui.encounter.transcript import Transcript
from companion_tui.experiments.batches import Batch
from companion_tui.experiments.heldout.records import Trial
from companion_tui.experiments.heldout.scoring import RaterScores
from companion_tui.experiments.results import Result
from companion_tui.experiments.study.protocol import Protocol
from companion_tui.experiments.study.scores import Scorecard
from companion_tui.experiments.study.seal import Seal
from companion_tui.export.pack import Manifest
from companion_tui.persona.earlier_texts import EarlierBounds
from companion_tui.persona.people.corrections import PeopleFile
from companion_tui.persona.profile import Profile
from companion_tui.providers.consent import Consents
from companion_tui.providers.prices import Prices
from companion_tui.spec.records import Corrections, Specification
from companion_tui.tui.encounter.drafts import Draft

KINDS = {
    Settings: "settings.toml",
    Consents: "consent.toml",
    Prices: "prices.toml",
    Bookmark: "bookmarks/*.toml",
    Draft: "drafts/*.toml",
    Profile: "persona.toml",
    Catalog: "catalog.toml",
    Rules: "lexicon.toml",
    Manifest: "pack.toml",
    Transcript: "encounters/*.toml",
    Specification: "spec/at-*.toml",
    Corrections: "corrections.toml",
    Trial: "test.toml",
    RaterScores: "people.toml",
    Protocol: "study.toml",
    Seal: "seals/*.toml",
    Result: "answers/*.toml",
    Batch: "batches/*.toml",
    Scorecard: "scores/*.toml",
}
# Those that the first release did not have.
LATER_KINDS = {PeopleFile: "people.toml", GoldSet: "gold.toml", EarlierBounds: "earlier.toml"}


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)
def saved(request, tmp_path, monkeypatch):
    folder = shutil.copytree(request.param, tmp_path / "saved")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("COMPANION_HOME", str(folder / "home"))
    return folder


def test_every_kind_of_file_has_an_example():
    source = "".join(p.read_text("utf-8") for p in Path(companion_tui.__path__[0]).rglob("*.py"))
    versioned = re.findall(r"(?m)^class (\w+)\(Record.*\n(?:\n|    .*\n)*?    format: int", source)
    assert sorted(versioned) == sorted(kind.__name__ for kind in KINDS | LATER_KINDS)


def unknown_keys(value):
    if isinstance(value, Record):
        yield from value.unknown
        value = [getattr(value, name) for name in value.__struct_fields__]
    for item in value if isinstance(value, list) else []:
        yield from unknown_keys(item)


def test_every_example_is_understood_in_full_and_saved_unchanged(saved):
    for kind, pattern in KINDS.items():
        paths = list(saved.rglob(pattern))
        assert paths, kind
        for path in paths:
            content, file = path.read_bytes(), StoredFile(kind, path)
            record = file.load()
            assert not list(unknown_keys(record)), path
            file.save(record)
            assert path.read_bytes() == content, path


@pytest.mark.parametrize("kind", LATER_KINDS)
def test_an_example_of_each_later_kind_is_understood_in_full(kind):
    record = StoredFile(kind, Path(__file__).parent / "later-kinds" / LATER_KINDS[kind]).load()
    assert not list(unknown_keys(record))


def succeed(run, *arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("name", ["visit", "room"])
def test_a_transcript_still_verifies_and_exports(saved, run, name):
    succeed(run, "verify", f"writer/encounters/{name}.toml")
    page = succeed(run, "export", f"writer/encounters/{name}.toml", "--to", "md")
    assert "I value thrift in the kitchen" in page


def test_an_encounter_goes_on_with_its_specification(saved, run):
    visit = ["--save", "writer/encounters/visit.toml", "--json"]
    assert json.loads(succeed(run, "ask", "writer", "Thrift?", *visit))["turn"] == 3
    shown = succeed(run, "spec", "show", "writer", "--at", "1945")
    assert "She counts the cost first." in shown and "thrift" in shown


def test_a_study_keeps_its_seal_answers_and_scores(saved, run):
    succeed(run, "study", "score", "study", "scores.json")
    (study,) = json.loads(succeed(run, "study", "report", "study", "--json"))["studies"]
    assert (study["answered"], study["raters"][0]["scored"]) == (6, 6)
    succeed(run, "study", "gate", "study")


def test_a_packed_persona_unpacks(saved, run):
    succeed(run, "unpack", "writer.companion", "arrived")
    assert succeed(run, "docs", "arrived", "--json") == succeed(run, "docs", "writer", "--json")
