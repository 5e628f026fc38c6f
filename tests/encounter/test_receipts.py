import asyncio
import json
import shutil
import tomllib
from pathlib import Path

import jsonschema
import pytest

from companion_tui.audit.findings import flag_at
from companion_tui.audit.review import avoiding
from companion_tui.base.settings import changing_settings
from companion_tui.base.text import digest
from companion_tui.encounter import flagging
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.schema import transcript_schema
from companion_tui.prompt.configuration import Configuration
from tests.support.encounters import LETTERS, converse
from tests.support.models import ScriptedModel, take_turn
from tests.support.personas import letter

PUBLISHED_SCHEMA = json.loads(
    (Path(__file__).parents[2] / "docs/transcript.schema.json").read_text()
)


@pytest.fixture
def persona(make_persona):
    return make_persona(*LETTERS)


@pytest.fixture
def path(persona, tmp_path):
    return converse(
        persona, tmp_path / "a.toml", ("1945", "The roof?"), ("1951", "The orchard?")
    ).path


def test_an_untouched_transcript_verifies_and_says_what_is_not_proved(run, path):
    result = run("verify", path)
    assert result.exit_code == 0 and "cannot prove" in result.stderr


def test_a_turn_with_excerpts_and_a_shortened_history_verifies(run, make_persona, tmp_path):
    long = " ".join(f"On day {n} the river rose by the mill." for n in range(600))
    persona = make_persona(letter("1941", long), *LETTERS)
    model = ScriptedModel("The river rose. " * 90, context=2_500)
    encounter = converse(persona, tmp_path / "a.toml", *[("1945", "The river?")] * 5, model=model)
    last = encounter.transcript.turns[-1]
    assert last.excerpts and len(last.history) < 4
    assert run("verify", encounter.path).exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('question = "The orchard?"', 'question = "The plums?"', "Turn 2: the request does not"),
        ("You are A Writer", "You are Napoleon", "Turn 1: the prompt has changed"),
        ("a dry year", "a wet year", "Turn 1: the reply has changed"),
        ('quote = "The roof held', 'quote = "The roof fell', "Turn 1: the quotation"),
        ('\ntext = "', '\ntext = "x', "Turn 1: the flag"),
        ('anchor = "1951-12-31"', 'anchor = "1949-12-31"', "letter-2 was sent, but is withheld"),
        ('anchor = "1945-12-31"', 'anchor = "1945-12-01"', "Turn 1: its record has changed"),
        ('speaker = "A Writer"', 'speaker = "Napoleon"', "Turn 1: its record has changed"),
        ('\nmodel = "', '\nmodel = "another-', "Turn 2: its record has changed"),
        ('status = "complete"', 'status = "stopped"', "Turn 1: its record has changed"),
        ('status = "exact"', 'status = "exact"\npage = 9', "Turn 1: its record has changed"),
        ('edition = "1.txt"', 'edition = "Oxford"', "Turn 1: its record has changed"),
        ("reply_sha256 =", "was =", "Turn 1: it has no full receipt"),
        ("record_sha256 =", "was =", "Turn 1: it has no full receipt"),
    ],
)
def test_verify_names_the_turn_and_what_was_edited(run, path, old, new, cause):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new).replace('text = "x""', 'text = """'))
    result = run("verify", path)
    assert result.exit_code == 1 and cause in result.stdout


def test_a_later_quotation_relabelled_as_exact_fails_and_is_not_exported_as_theirs(
    run, persona, tmp_path
):
    model = ScriptedModel('I wrote "We have sold the orchard to the council".')
    path = converse(persona, tmp_path / "a.toml", ("1945", "The orchard?"), model=model).path
    path.write_text(path.read_text().replace('status = "later"', 'status = "exact"'))
    assert "marked exact, but letter-2 is withheld" in run("verify", path).stdout
    exported = run("export", path, "--to", "md").stdout
    assert "Verified quotation" not in exported and "edited by hand" in exported


def test_a_transcript_moved_away_from_its_persona_still_verifies(run, path, tmp_path):
    (tmp_path / "outbox").mkdir()
    assert run("verify", shutil.copy(path, tmp_path / "outbox")).exit_code == 0


@pytest.mark.parametrize("reply", ["\nDear Ada", "a\r\nb\rc", 'he wrote """no"""', "ends in \\"])
def test_a_reply_is_saved_exactly_as_it_came(run, persona, tmp_path, reply):
    path = converse(
        persona, tmp_path / "a.toml", ("1945", "Well?"), model=ScriptedModel(reply)
    ).path
    assert tomllib.loads(path.read_bytes().decode())["turn"][0]["reply"] == reply
    assert run("verify", path).exit_code == 0


def test_replay_at_an_earlier_day_drops_words_to_avoid(run, persona, serve, tmp_path):
    anchor, server = persona.anchor("1951"), serve("Well.")
    encounter = Encounter.start(persona, anchor, tmp_path / "a.toml")
    instruction = avoiding([flag_at("shameful price", (0, 14), "phrase", "me")])
    speaker = Configuration(persona, anchor, ScriptedModel("Well."))
    asyncio.run(take_turn(encounter, speaker, "The trees?", instruction=instruction))
    for when in ("1951", "1945"):
        run("replay", encounter.path, "--at", when, *server.options())
    same_day, earlier = (request.content.decode() for request in server.requests)
    assert "Do not use these" in same_day and "shameful" not in earlier


def test_verify_notices_changes_to_the_persona(run, persona, path):
    (persona.folder / "prompt.md").write_text("You are $name.")
    assert "framing prompt has changed" in run("verify", path).stdout
    (persona.folder / "prompt.md").unlink()

    changed = "We have sold the orchard to the council at a handsome price."
    (persona.folder / "documents/2.txt").write_text(changed)
    assert "2.txt has changed" in run("verify", path).stdout
    first, second = persona.catalog.sources
    persona.save_catalog(persona.catalog.but(sources=[first, second.but(sha256=digest(changed))]))
    faults = json.loads(run("verify", path, "--json").stdout)["faults"]
    assert faults == [{"turn": 2, "cause": "the text of document letter-2 has changed"}]


def test_replay_writes_a_new_file_and_diff_shows_what_changed(run, path, tmp_path):
    before, out = path.read_bytes(), tmp_path / "b.toml"
    assert run("replay", path, "--at", "1946", "--out", out).exit_code == 0
    assert path.read_bytes() == before and run("verify", out).exit_code == 0
    assert run("replay", path, "--out", out).exit_code == 2

    found = json.loads(run("diff", path, out, "--json").stdout)
    changes = {change["what"]: change["b"] for change in found["configuration"]}
    assert (changes["model"], changes["anchor"]) == ("archive", "1946-12-31")
    assert "prompt lines" not in changes
    assert found["turns"][1]["a"]["own_sources"] == ["Letter 2, 9 July 1950"]
    assert "⟦" in run("diff", path, out).stdout
    assert "The same words" in run("diff", path, path).stdout


def test_merged_flags_keep_their_authors_and_both_sides_of_a_disagreement(run, path, tmp_path):
    copy = shutil.copy(path, tmp_path / "copy.toml")
    for file, name, verdict in ((path, "Curator", "confirmed"), (copy, "Historian", "dismissed")):
        with changing_settings() as settings:
            settings.curator = name
        encounter = Encounter.open(file)
        turn = encounter.transcript.turns[0]
        flagging.decide(turn.flags[0], verdict)
        flagging.add_flag(turn, 0, 7, "idea", f"Says the {name}")
        encounter.save()

    merged = run("merge", path, copy, copy).stdout.strip()
    flags = Encounter.open(Path(merged)).transcript.turns[0].flags
    assert [flag.by for flag in flags if flag.judge == "human"] == ["Curator", "Historian"]
    verdicts = [(flag.decided_by, flag.status) for flag in flags if flag.decided_by]
    assert verdicts == [("Curator", "confirmed"), ("Historian", "dismissed")]


def test_real_transcripts_follow_the_published_schema(run, path, tmp_path):
    assert transcript_schema() == PUBLISHED_SCHEMA, "run scripts/write_reference.py"
    room = tmp_path / "room.toml"
    run("committee", "The war?", "--with", "nora@1939", "nora@1962", "--hear", "--save", room)
    for file in (path, room):
        table = tomllib.loads(file.read_text())
        jsonschema.validate(table, PUBLISHED_SCHEMA)
    table["turn"][0]["status"] = "splendid"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(table, PUBLISHED_SCHEMA)
