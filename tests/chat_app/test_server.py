"""A chat app, played by the SDK's own client, gets the admitted documents and nothing else."""

import asyncio
import json
import os
import re
import sys
from contextlib import asynccontextmanager
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from companion_tui.base.text import estimate_tokens
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter import library
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.verify import verify
from companion_tui.mcp.server import make_server
from companion_tui.mcp.tools import Tools
from companion_tui.persona.profile import EarlierName
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.handout import SERVICE, Handout
from companion_tui.providers import consent
from tests.support.personas import letter
from tests.support.tui import running, screen_text, until

ROOF = "The roof held through the gale, and we lost only the hen house."
ORCHARD = "We have sold the orchard to the council at a shameful price."
SECRET = "I have told nobody about the money under the stairs."
LETTERS = [
    letter("1941-03-02", ROOF, id="before-she-died-in-1988"),
    letter("1942-05-01", SECRET, private=True),
    letter("1950-07-09", ORCHARD),
]
REPLY = f'I wrote "{ROOF}" and "{ORCHARD}" and "{SECRET}" I saw it on the internet.'


@asynccontextmanager
async def chat_app(persona, log=None, **options):
    """Yields `call(tool, **arguments)`, which gives the result's text, after "!" for an error."""
    anchor = persona.anchor("1945")
    encounter = Encounter.start(persona, anchor, persona.folder / "visit.toml")
    options = {"allow_remote": True, **options}
    tools = Tools(encounter, anchor, ([] if log is None else log).append, **options)
    async with Client(make_server(tools)) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            (content,) = result.content
            assert not result.structured_content
            return "!" * result.is_error + content.text

        call.client = client
        yield call


def ids_in(text):
    return re.findall(r"; id ([\w-]+)\)", text)


def change(persona, number, **fields):
    """As another window would."""
    other = open_persona(str(persona.folder))
    documents = list(other.catalog.documents)
    documents[number] = documents[number].but(**fields)
    other.save_catalog(other.catalog.but(documents=documents))


def test_the_printed_lines_start_a_server_whose_replies_reach_the_library(make_persona, run):
    persona = make_persona(*LETTERS)
    printed = run("mcp", persona.folder, "--at", "1945", "--allow-remote", "--settings").stdout
    (entry,) = json.loads(printed)["mcpServers"].values()
    entry["env"]["PYTHONPATH"] = os.pathsep.join(sys.path)
    strays = []

    async def notice(message):
        strays.append(message)

    async def converse():
        async with Client(StdioServerParameters(**entry), message_handler=notice) as client:
            tools = (await client.list_tools()).tools
            opening = (await client.call_tool("begin")).content[0].text
            await client.call_tool("record_reply", {"question": "What news?", "reply": REPLY})
        return {tool.name: tool.input_schema.get("required", []) for tool in tools}, opening

    tools, opening = asyncio.run(converse())
    assert tools == {
        "begin": [],
        "search": ["query"],
        "read": ["document"],
        "record_reply": ["question", "reply"],
    }
    assert opening.startswith("You are A Writer. Today is 31 December 1945.") and ROOF in opening
    assert not strays, "only the protocol goes to stdout"
    (saved,) = library.everything()
    encounter = Encounter.open(saved.path)
    (turn,) = encounter.transcript.turns
    assert (turn.voice, turn.reply) == ("made elsewhere", REPLY) and turn.verdicts_sha256
    assert [citation.status for citation in turn.citations] == ["exact", "later", "exact"]
    assert "internet" in [flag.text for flag in turn.flags] and not verify(encounter)


async def test_it_searches_and_reads_by_ids_that_give_nothing_away(make_persona):
    async with chat_app(make_persona(*LETTERS)) as call:
        found = await call("search", query="Did the roof hold?")
        (handle,) = ids_in(found)
        assert ROOF in found and ROOF in await call("read", document=handle)
        assert "died" not in found + await call("begin")
        names = ("letter-2", "letter-3", "letter-9", "../catalog.toml", "")
        (error,) = {await call("read", document=name) for name in names}
        assert error.startswith("!") and "no such document" in error
        for query in ("orchard council", "money stairs", ""):
            assert "No passage" in await call("search", query=query)
        receipt = await call("record_reply", question="What news?", reply=REPLY)
        assert receipt.splitlines()[1:] == [f"“{ORCHARD}”", f"“{SECRET}”"]
        assert (await call("record_reply", question="Well?", reply=" ")).startswith("!")


@pytest.mark.parametrize(
    "fields", [{"private": True}, {"hold": "Doubtful."}, {"date": HistoricalDate("1946")}]
)
async def test_a_correction_in_another_window_holds_from_the_next_call(make_persona, fields):
    async with chat_app(persona := make_persona(*LETTERS)) as call:
        (handle,) = ids_in(await call("begin"))
        change(persona, 0, **fields)
        assert await call("read", document=handle) == await call("read", document="none")
        assert "roof" not in await call("begin") + await call("search", query="roof")


async def test_a_later_name_is_in_no_result_and_no_error(make_persona):
    maiden = EarlierName(name="Nora Bell", until=HistoricalDate("1947"))
    tom = letter("1944", "I danced with Tom Hartley.")
    persona, log = make_persona(*LETTERS, tom, name="Nora Hartley", earlier_names=[maiden]), []
    async with chat_app(persona, log) as call:
        assert "Nora Bell" in call.client.instructions
        assert "Nora Hartley" not in call.client.instructions + await call("begin")
        assert "danced" in await call("search", query="Hartley roof")
        other = open_persona(str(persona.folder))
        other.save_profile(other.profile.but(local_only=True))
        for refusal in (await call("begin"), await call("record_reply", question="?", reply="No")):
            assert "no longer allowed" in refusal and "Hartley" not in refusal
    assert "Nora Hartley is local-only" in log[0]


async def test_withdrawing_consent_stops_it(make_persona):
    persona = make_persona(*LETTERS)
    origins = Handout(persona, persona.anchor("1945")).origins
    consent.grant(consent.ConsentNeeded(SERVICE, origins))
    async with chat_app(persona, allow_remote=False) as call:
        assert ROOF in await call("begin")
        consent.withdraw(consent.agreements())
        assert "no longer allowed" in await call("search", query="roof")


def test_it_does_not_start_without_consent_or_for_a_local_only_persona(make_persona, run):
    unasked = run("mcp", make_persona(*LETTERS).folder, "--at", "1945")
    assert (unasked.exit_code, unasked.stdout) == (2, "") and "--allow-remote" in unasked.stderr
    kept = make_persona(*LETTERS, folder="kept", local_only=True)
    refused = run("mcp", kept.folder, "--at", "1945", "--allow-remote")
    assert (refused.exit_code, refused.stdout) == (2, "") and "local-only" in refused.stderr


async def test_every_result_keeps_to_the_limit_and_a_long_document_comes_whole(make_persona):
    long = " ".join(f"Die Hühner legten {n} Eier, und 東京 ist weit." for n in range(300))
    many = [letter(f"19{n}-05-01", f"The hens laid {n} eggs. " * 40) for n in range(10, 40)]
    async with chat_app(make_persona(letter("1900", long), *many), request_tokens=2000) as call:
        results = [await call("begin"), await call("search", query="hens")]
        assert "of 31 documents" in results[0] and all(map(ids_in, results))
        parts = []
        while (part := await call("read", document="letter-1", part=len(parts) + 1))[0] != "!":
            parts.append(part)
    assert "".join(re.search(r"\n\n(.*)\n</excerpt>", part)[1] for part in parts) == long
    assert len(parts) > 2 and max(map(estimate_tokens, results + parts)) <= 2000 * 0.75


async def test_a_reply_is_kept_even_if_a_withheld_paper_cannot_be_read(make_persona):
    persona = make_persona(*LETTERS)
    (persona.folder / "documents/3.txt").unlink()
    async with chat_app(persona) as call:
        receipt = await call("record_reply", question="The roof?", reply=f'"{ROOF}"')
    (turn,) = Encounter.open(persona.folder / "visit.toml").transcript.turns
    assert receipt.startswith("Recorded.") and "not checked" in turn.remarks[0]


TEXTS = [ROOF, ORCHARD, SECRET, "Edith married Mr Quill at Whitby.", "The gale took the orchard."]
_texts = st.lists(st.sampled_from(TEXTS), min_size=1, max_size=30).map(" ".join)
_titles = st.sampled_from(["To Edith", "To Mother"])
_given = st.builds(letter, st.sampled_from(["1941-03-02", "1944"]), _texts, title=_titles)
_GROUNDS = [
    {"date": HistoricalDate("1950")},
    {"date": HistoricalDate("194X")},
    {"date": None},
    {"private": True},
    {"hold": "Doubtful."},
    {"role": "biography"},
    {"role": "editorial"},
]
_kept_back = st.builds(
    lambda base, ground, pinned: base | ground | {"pinned": pinned},
    _given,
    st.sampled_from(_GROUNDS),
    st.booleans(),
)
_folders = count()


@settings(max_examples=settings().max_examples // 4)
@given(
    st.lists(_given, max_size=6),
    st.lists(st.tuples(st.integers(0, 6), _kept_back), min_size=1, max_size=4),
    st.sampled_from([1200, 50_000]),
)
def test_nothing_returned_depends_on_withheld_or_private_papers(make_persona, kept, others, limit):
    async def everything(letters):
        persona = make_persona(*letters, folder=f"writer-{next(_folders)}")
        async with chat_app(persona, request_tokens=limit) as call:
            said = [call.client.instructions, str(await call.client.list_tools())]
            said += [await call("begin")]
            for query in ("orchard gale", "Whom did Edith marry?", "What happened in 1950?"):
                said += [await call("search", query=query)]
            for name in [*ids_in("".join(said))[:3], "other-0"]:
                said += [await call("read", document=name)]
            reply = f"{REPLY} Edith married Mr Quill in 1950."
            return [*said, await call("record_reply", question="What news?", reply=reply)]

    mixed = list(kept)  # so the catalog's ids and file names shift too
    for number, (place, other) in enumerate(others):
        mixed.insert(place, other | {"id": f"other-{number}"})
    assert asyncio.run(everything(mixed)) == asyncio.run(everything(kept))


async def test_the_app_asks_consent_and_then_gives_the_lines(make_persona):
    persona = make_persona(*LETTERS)
    async with running(lambda app: app.go("chat_app", persona, persona.anchor("1945"))) as pilot:
        await until(pilot, "1 document of A Writer will go to a chat app")
        await pilot.click("#yes")
        await until(pilot, "mcpServers")
        assert "Copy the lines" in screen_text(pilot.app)
        await pilot.press("enter")
        await until(pilot, "Copied.")
        (entry,) = json.loads(pilot.app.clipboard)["mcpServers"].values()
    assert entry["args"][2:] == ["mcp", str(persona.folder), "--at", "1945-12-31"]
    assert [agreement.service for agreement in consent.agreements()] == [SERVICE]
