"""What the manual shows is what the product does."""

import json
import re
import shlex
from pathlib import Path

import click
import pytest

from companion_tui.cli.root import COMMANDS, companion
from companion_tui.encounter.encounter import Encounter
from scripts.write_reference import command_reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    text = page.read_text("utf-8").replace("\\\n", " ")
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)


def words(line):
    """The arguments of a `companion` command, up to any pipe or redirection."""
    arguments = shlex.split(line, comments=True)[1:]
    ends = [n for n, word in enumerate(arguments) if word in ("|", ">", ">>", "<", "&&")]
    return arguments[: ends[0]] if ends else arguments


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=page_name
    )


def test_the_command_reference_is_current():
    written = (ROOT / "docs/commands.md").read_text("utf-8")
    assert written == command_reference(), "run scripts/write_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_command_shown_has_the_options_shown(page):
    for block in blocks(page, r"\w+"):
        for line in re.findall(r"^[ $]*(companion \S(?:(?!  ).)*)", block, re.MULTILINE):
            arguments, command = words(line), companion
            if arguments and arguments[0] not in (*COMMANDS, "--help", "--version"):
                arguments.insert(0, "open")
            context = click.Context(command)
            while isinstance(command, click.Group) and arguments and arguments[0][0] != "-":
                command = command.get_command(context, arguments.pop(0))
                assert command, line
            command.make_parser(context).parse_args(arguments)


@pages_with("console")
def test_the_commands_that_a_page_walks_through_succeed(page, run, shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "console"):
        for line in re.findall(r"^ *\$ (.*)", block, re.MULTILINE):
            assert line.startswith("companion"), "other programs' commands belong in an sh block"
            result = run(*words(line))
            assert result.exit_code == 0, f"{line}\n{result.stderr}"


async def test_the_notebook_example_runs_inside_an_event_loop(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks(ROOT / "docs/reference/python.md", "python")[0], names)
    early, late = names["answers"]
    assert early["reply"] != late["reply"] and late["citations"][0]["status"] == "exact"
    assert "internet" in json.dumps(names["found"]["flags"])
    assert (tmp_path / "visit.toml").exists()


def test_the_transcript_that_the_formats_page_shows_opens(tmp_path):
    (path := tmp_path / "visit.toml").write_text(
        blocks(ROOT / "docs/reference/formats.md", "toml")[0]
    )
    (turn,) = Encounter.open(path).transcript.turns
    assert [turn.reply[flag.start : flag.end] for flag in turn.flags] == ["guilt trip"]


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_readmes_tables_lead_to_every_page():
    tables = (ROOT / "README.md").read_text("utf-8").partition("## The manual")[2]
    assert {ROOT / link for link in re.findall(r"\]\((docs/[^)#]*)", tables)} == set(PAGES[1:])
