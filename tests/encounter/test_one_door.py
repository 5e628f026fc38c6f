"""Every request is made by `prompt.request`, which holds it to the boundary."""

import ast
from dataclasses import fields
from pathlib import Path

import pytest

import companion_tui
from companion_tui.base.errors import CheckFailed
from companion_tui.encounter.committee import tabled
from companion_tui.encounter.encounter import Encounter
from companion_tui.persona.admission import admit
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.request import make_request
from companion_tui.providers.request import DocumentBlock, Message, Request
from tests.support.models import ScriptedModel, take_turn
from tests.support.personas import letter

SOURCE = Path(companion_tui.__file__).parent
# Other records have these too, so they alone do not show that a request is being changed.
SHARED_NAMES = {"max_tokens", "passages"}
ITS_OWN_FIELDS = {field.name for field in fields(Request)} - SHARED_NAMES
COPIERS = {"replace", "copy", "deepcopy", "__setattr__", "setattr"}


def last_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", "")


def requests_made(source):
    """The lines that build a `Request`, subclass it or change one."""
    nodes = list(ast.walk(ast.parse(source)))
    names = {"Request"} | {
        n.asname for n in nodes if isinstance(n, ast.alias) and n.name == "Request"
    }
    typed = {
        node.arg
        for node in nodes
        if isinstance(node, ast.arg) and node.annotation and last_name(node.annotation) in names
    }
    lines = []
    for node in nodes:
        if isinstance(node, ast.ClassDef) and names & set(map(last_name, node.bases)):
            lines.append(node.lineno)
        if not isinstance(node, ast.Call):
            continue
        called, first = last_name(node.func), last_name(node.args[0]) if node.args else ""
        is_a_request = (
            first in typed
            or first.endswith("request")
            or any(keyword.arg in ITS_OWN_FIELDS for keyword in node.keywords)
        )
        is_http = ast.unparse(node.func).startswith(("httpx", "urllib"))
        if (called in names and not is_http) or (called in COPIERS and is_a_request):
            lines.append(node.lineno)
    return lines


def test_only_the_door_builds_or_changes_a_request():
    makers = {
        path.relative_to(SOURCE).as_posix()
        for path in SOURCE.rglob("*.py")
        if ("Request" in (text := path.read_text("utf-8")) or "replace" in text)
        and requests_made(text)
    }
    assert makers == {"prompt/request.py"}


@pytest.mark.parametrize(
    "source",
    [
        "Request('', (), ())",
        "request.Request('', (), ())",
        "from x import Request as R\nR('', (), ())",
        "class Mine(Request): pass",
        "replace(unit.request, max_tokens=1)",
        "dataclasses.replace(made, messages=())",
        "def f(asked: Request): return replace(asked, max_tokens=1)",
    ],
)
def test_each_way_round_the_door_is_seen(source):
    assert requests_made(source)


def test_a_request_needs_an_admission_or_an_exemption():
    with pytest.raises(TypeError):
        make_request("", [], [])


@pytest.mark.parametrize(
    ("kind", "document", "why"),
    [
        ("document", "letter-2", "written after the anchor"),
        ("excerpt", "letter-2", "written after the anchor"),
        ("document", "", "not in the persona's catalog"),
        ("tabled", "", "not one of the persona's documents"),
    ],
)
def test_what_is_not_admitted_needs_an_exemption(make_persona, kind, document, why):
    persona = make_persona(letter("1940", "Early."), letter("1960", "Late."))
    messages = [Message("user", (DocumentBlock(kind, "A paper", "", "Late.", document),))]
    with pytest.raises(CheckFailed, match=why):
        make_request("", messages, [], admission=admit(persona, persona.anchor("1950")))
    exempt = make_request("", messages, [], exemption="biography")
    assert exempt.exemption == "biography"
    assert exempt.sha256() == Request("", tuple(messages), ()).sha256()


async def test_a_turn_records_its_exemption(make_persona):
    persona = make_persona(letter("1940", "Early."))
    configuration = Configuration(persona, persona.anchor("1950"), ScriptedModel())
    encounter = Encounter.start(persona, configuration.anchor)
    for table, exemption in (([], ""), ([tabled("A plan", "Of 1990.")], "committee-table")):
        turn = await take_turn(encounter, configuration, "Well?", attachments=table)
        assert turn.exemption == exemption
