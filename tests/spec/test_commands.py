import json

import pytest

from tests.support.personas import letter
from tests.support.servers import Fail, Raw, Say
from tests.support.specs import LETTERS, reader_on_the_wire


@pytest.fixture
def server(serve):
    return serve(reader_on_the_wire)


@pytest.fixture
def spec(run, persona):
    return lambda verb, *more, at="1945": run("spec", verb, persona.folder, *more, "--at", at)


def test_build_show_correct_export_and_compare(run, spec, persona, server):
    assert "3 documents in 3 passages" in spec("build", "--estimate", *server.options()).stdout
    assert server.requests == []
    built = spec("build", *server.options(), "--json")
    assert built.stderr.index("Roughly") < built.stderr.index("Reading for facts")
    thrift, moor = (s for s in json.loads(built.stdout)["statements"] if s["layer"] == "anchors")
    assert (thrift["thin"], moor["thin"]) == (False, True)
    shown = spec("show", "--evidence", *server.options()).stdout
    assert "not the words of Ada Quill" in " ".join(shown.split())
    assert "“I enjoy walking on the" in " ".join(shown.split())

    assert "Set aside by a correction" in spec("strike", moor["id"]).stderr
    new_id = spec("reword", thrift["id"], "Wastes <b>nothing</b>.").stdout.strip()
    spec("add", "Dreads water.", "--quote", "I fear the open sea")
    exported = spec("export", "--evidence").stdout
    assert "- Wastes &lt;b&gt;nothing&lt;/b&gt;. *(reworded by the curator; 2 facts" in exported
    assert "  - “I fear the open sea” (Letter 1, 1 March 1940)" in exported
    assert "- The writer enjoys walking" not in exported
    spec("restore", new_id)
    assert "- The writer values thrift" in spec("show", "--brief").stdout

    assert "older than the anchor" in spec("show", at="1949").stderr
    assert "Build one at each" in run("spec", "compare", persona.folder, "1945", "1949").stderr
    spec("build", *server.options(), at="1949")
    compared = run("spec", "compare", persona.folder, "1945", "1949")
    assert "Letter 4, 11 April 1948" in compared.stdout.partition("turning point")[2]


def test_a_test_builds_what_it_needs_and_its_judgments_can_be_reported(run, spec, server):
    options = [*server.options(), "--questions", "2", "--condition", "C2a,C4"]
    assert "3 conditions" in spec("test", *options, "--estimate").stdout
    assert server.requests == []
    figures = json.loads(spec("test", *options, "--json").stdout)
    assert figures["conditions"]["C2a"]["delta"] == 2
    again = run("spec", "report", f"{figures['folder']}/judgments.csv", "--json")
    assert json.loads(again.stdout)["conditions"] == figures["conditions"]
    asked = len(server.requests)
    assert "judged its own answers" in spec("test", *options).stdout
    assert len(server.requests) == asked


def test_a_person_can_be_the_only_judge(spec, server, tmp_path):
    tested = spec("test", *server.options(), "--condition", "C2a", "--judge", "person")
    assert tested.exit_code == 0
    assert "No answer has a score yet" in " ".join(tested.stdout.split())
    assert "no terminal" in spec("score", "--rater", "me").stderr
    spec("packet", "--out", sheet := tmp_path / "sheet.csv")
    sheet.write_text(sheet.read_text("utf-8").replace("thrift.,,", "thrift.,4,"), "utf-8")
    assert spec("packet", "--out", sheet).exit_code == 2
    scored = json.loads(spec("score", sheet, "--rater", "me", "--json").stdout)
    assert scored["people"]["conditions"]["C2a"]["mean"] == 4


@pytest.mark.parametrize("verb", ["build", "test"])
@pytest.mark.parametrize(
    "reply",
    [
        "Lorem \x1b[2J ipsum",
        "",
        Say('{"facts": [', end=None),
        Fail(401),
        Raw("<html>", "text/html"),
    ],
    ids=["prose", "nothing", "cut", "refused", "a web page"],
)
def test_a_server_that_talks_nonsense_ends_with_code_3(spec, persona, serve, verb, reply):
    server = serve(reply)
    result = spec(verb, *server.options())
    assert (result.exit_code, result.stdout) == (3, "")
    assert "\x1b" not in result.stderr
    assert len(server.requests) <= 6
    assert not list(persona.folder.glob("spec/*.toml"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["build"], "needs a model"),
        (["test"], "needs a model"),
        (["show"], "No specification has been built"),
        (["test", "--memory", "mem"], "NAME=FILE"),
        (["packet", "--out", "x.csv"], "No held-out test"),
    ],
)
def test_what_is_missing_is_named(spec, arguments, cause):
    result = spec(*arguments)
    assert (result.exit_code, cause in result.stderr) == (2, True)


@pytest.mark.parametrize("option", [("--condition", "C7"), ("--battery", "absent.json")])
def test_a_bad_option_is_refused_before_anything_is_built(spec, server, option):
    assert spec("test", *server.options(), *option).exit_code == 2
    assert server.requests == []


def test_a_hosted_model_needs_consent(spec, serve):
    hosted = serve(reader_on_the_wire, hosted=True)
    for verb in ("build", "test"):
        assert "--allow-remote" in spec(verb, *hosted.options()).stderr
    assert hosted.requests == []
    assert spec("build", *hosted.options(), "--allow-remote").exit_code == 0


def test_what_draws_on_a_private_letter_is_not_written_out_unasked(run, make_persona, server):
    persona = make_persona(*LETTERS, letter("1943", "I fear the bailiff calling.", private=True))
    subject = [persona.folder, "--at", "1945"]
    run("spec", "test", *subject, *server.options(), "--condition", "C2a")
    for command in (["export"], ["packet", "--out", persona.folder / "sheet.csv"]):
        assert run("spec", *command, *subject).exit_code == 2
        assert run("spec", *command, *subject, "--include-private").exit_code == 0


def test_a_statement_in_later_words_is_flagged_for_the_curator(spec, server):
    spec("build", *server.options())
    assert "⚐" not in spec("show").stdout
    spec("add", "The writer distrusts the internet.")
    shown = spec("show")
    assert "⚐ perhaps later than the anchor:" in shown.stdout
    assert "words later than the anchor: 1." in shown.stderr
