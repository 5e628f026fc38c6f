import asyncio
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion_tui.audit.findings import Claim, Findings
from companion_tui.audit.verdicts import VERDICTS, sentences_of
from companion_tui.dates.day import Day
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.verify import verify
from companion_tui.providers.choice import ModelChoice
from companion_tui.tui.widgets.reply_layout import lay_out
from companion_tui.tui.widgets.source_line import Pin, SourceLine, draw
from companion_tui.tui.widgets.text import plain
from companion_tui.tui.widgets.verdict_marks import Card, PassedOver, sums
from tests.support.desk import ask, at_desk, cell_of, last_reply, lit_words, on_disk, turn_after
from tests.support.encounters import converse
from tests.support.models import ScriptedModel
from tests.support.tui import running, screen_text, settled, type_in, until, words_in
from tests.support.verdicts import LETTERS, REPLY, ScriptedVerdicts

SUM = "1 supported, 1 contradicted, 1 from 1950, 1 unrecorded"


@pytest.fixture
def judge(monkeypatch):
    return ScriptedVerdicts(monkeypatch)


@pytest.fixture
def writer(make_persona):
    return make_persona(*LETTERS)


async def weighed(pilot):
    await until(pilot, lambda: not pilot.app.screen.panes.weigher.is_busy)
    await settled(pilot)


def card(pilot):
    return words_in(pilot.app.screen.query_one(Card))


async def test_the_reply_comes_first_and_no_key_waits_for_its_verdicts(writer, judge):
    judge.gate.clear()
    async with at_desk(writer, ScriptedModel(REPLY), size=(160, 48)) as pilot:
        try:
            await ask(pilot, "The farm?")
            await until(pilot, "weighing the sentences")
            [turn] = (await on_disk(pilot)).turns
            assert (turn.reply, turn.claims) == (REPLY, [])
            await ask(pilot, "And then?")
            await type_in(pilot, "Half a quest")
        finally:
            judge.gate.set()
        await weighed(pilot)
        panes = pilot.app.screen.panes
        assert (pilot.app.focused, panes.box.text) == (panes.box, "Half a quest")
        assert [len(turn.claims) for turn in (await on_disk(pilot)).turns] == [5, 5]
        line = pilot.app.screen.query_one(SourceLine).render().plain
        assert SUM in line
        assert [c for c in line if c in "✓✗┴»"] == list("✓✗┴»")
        assert verify(Encounter.open(panes.encounter.path)) == []


async def test_stepping_lights_each_passage_and_a_click_in_the_margin_does_too(writer, judge):
    async with at_desk(writer, ScriptedModel(REPLY)) as pilot:
        await ask(pilot, "The farm?")
        await weighed(pilot)
        seen = []
        for key in ("ctrl+e", *"jjjjj"):
            await pilot.press(key)
            await settled(pilot)
            seen.append((card(pilot), lit_words(pilot)))
        expected = [
            ("no claim", None),
            ("✓ supported", "The roof held through the gale."),
            ("✗ contradicted", "I will never keep bees."),
            ("» later", "We have sold the orchard to the Zetland council."),
            ("○ unrecorded", None),
            ("Also in the record", "The orchard is a sore trial."),
        ]
        for (shown, lit), (heading, words) in zip(seen, expected, strict=True):
            assert heading in shown
            assert lit == words
        await pilot.click(last_reply(pilot), offset=cell_of(last_reply(pilot), "✓"))
        await until(pilot, lambda: "✓ supported" in card(pilot))


async def test_the_curator_overrules_points_to_a_passage_and_takes_it_back(writer, judge):
    async with at_desk(writer, ScriptedModel(REPLY)) as pilot:
        await ask(pilot, "The farm?")
        await weighed(pilot)
        await pilot.press("ctrl+e", "u", "u", "d")
        await until(pilot, "A better passage")
        await type_in(pilot, "lost the hen house")
        await until(pilot, "We lost the hen house.")
        await pilot.press("enter")
        await until(pilot, "Your verdict")
        await pilot.press("enter")
        await until(pilot, lambda: "Your verdict" not in screen_text(pilot.app))
        await until(pilot, lambda: lit_words(pilot) == "We lost the hen house.")
        [turn] = (await on_disk(pilot)).turns
        [ruling] = turn.rulings
        assert (ruling.text, ruling.verdict) == ("I once met a bishop.", "supported")
        assert (turn.claims[4].verdict, turn.flags[-1].status) == ("unrecorded", "dismissed")
        await pilot.press("v")
        await until(pilot, "Take my verdict back")
        await pilot.press("up", "enter")
        await until(pilot, lambda: "Your verdict" not in screen_text(pilot.app))
        await until(pilot, lambda: "○ unrecorded" in card(pilot))
        assert (await on_disk(pilot)).turns[0].rulings == []


async def test_one_key_asks_again_without_what_is_still_doubted(writer, judge):
    model = ScriptedModel(REPLY, "The roof stood.")
    async with at_desk(writer, model) as pilot:
        await ask(pilot, "The farm?")
        await weighed(pilot)
        await pilot.press("ctrl+e", "j", "j", "x")
        await until(pilot, "dismissed")
        await turn_after(pilot, "escape", "f7")
    sent = model.requests[1].as_text()
    assert "“The trees are sold.”; “I once met a bishop.”" in sent
    assert not any(words in sent for words in ("I love my bees", "Zetland", "1950"))


async def test_an_old_private_reply_is_weighed_on_request_and_not_repeated_to_a_service(
    make_persona, tmp_path, judge
):
    writer = make_persona(LETTERS[0] | {"private": True}, *LETTERS[1:])
    path = tmp_path / "a.toml"
    await asyncio.to_thread(converse, writer, path, ("1945", "Well?"), model=ScriptedModel(REPLY))
    remote = ScriptedModel("Good day.", service="A Service")
    async with at_desk(path, remote) as pilot:
        await pilot.press("f6")
        await until(pilot, "Download")
        await pilot.press("escape")
        await until(pilot, "1 contradicted")
        await turn_after(pilot, "up", "a")
    assert "bishop" not in remote.requests[0].as_text()


async def test_careful_mode_asks_once_more_by_itself(writer, judge):
    model = ScriptedModel(REPLY)
    async with at_desk(writer, model) as pilot:
        await pilot.app.screen.run_action("careful")
        await type_in(pilot, "The farm?")
        await pilot.press("enter")
        turns = pilot.app.screen.encounter.transcript.turns
        await until(pilot, lambda: len(turns) == 2 and turns[1].claims)
        await settled(pilot)
        assert [(turn.parent, bool(turn.instruction)) for turn in turns] == [(0, False), (0, True)]
    assert len(model.requests) == 2


async def test_without_the_models_the_screen_says_so_and_one_key_gets_them(writer, monkeypatch):
    async with at_desk(writer, ScriptedModel(REPLY)) as pilot:
        await ask(pilot, "The farm?")
        await until(pilot, "Press F6 to download")
        assert "sentences not weighed" in screen_text(pilot.app)
        monkeypatch.setattr(
            "companion_tui.search.models.store.download", lambda *_: ScriptedVerdicts(monkeypatch)
        )
        await pilot.press("f6")
        await until(pilot, "✗ 1 contradicted")


@pytest.mark.parametrize("place", ["check", "compare"])
async def test_the_other_screens_show_the_same(writer, judge, place):
    def start(app):
        app.go(place, writer, writer.anchor("1945"))

    model = ScriptedModel(REPLY)
    async with running(start, model=model, choice=ModelChoice(model.name), size=(160, 48)) as pilot:
        await until(pilot, lambda: place in type(pilot.app.screen).__name__.lower())
        await settled(pilot)
        pilot.app.focused.insert(REPLY)
        await pilot.press("ctrl+s" if place == "check" else "enter")
        await until(pilot, "1 supported, 1 contradicted")
        last_reply(pilot).focus()
        await pilot.press("j", "j", "j")
        await until(pilot, "I will never keep bees.")
        assert "✗ contradicted" in card(pilot)


@given(
    st.lists(st.tuples(st.integers(5, 72), st.sampled_from("✓✗»")), max_size=6), st.integers(12, 65)
)
def test_every_sign_is_drawn_on_its_own_side_of_the_anchor(wanted, today):
    pins = [
        (
            cell,
            Pin(
                Day(1900, 1, 1),
                plain(sign, "bold"),
                PassedOver(None),
                sign == VERDICTS["later"].sign,
            ),
        )
        for cell, sign in dict.fromkeys(wanted)
    ]
    line = draw(pins, today, [plain("a sum of some length"), plain("sum")], 78).plain
    assert len(line) == 78
    assert "sum" in line
    for sign, side in (("✓", line[:today]), ("✗", line[:today]), ("»", line[today + 1 :])):
        assert (
            side.count(sign) == line.count(sign) == sum(pin.sign.plain == sign for _, pin in pins)
        )


async def test_a_long_first_reading_shows_its_progress_and_ends_with_the_app(writer, monkeypatch):
    ended = threading.Event()

    def read(*given, progress, **options):
        try:
            while not ended.wait(0.05):
                progress("Reading", 2, 5)
        finally:
            ended.set()

    monkeypatch.setattr("companion_tui.audit.claims.check_claims", read)
    try:
        async with at_desk(writer, ScriptedModel(REPLY), size=(160, 48)) as pilot:
            await ask(pilot, "The farm?")
            await until(pilot, "first verdicts: 40%")
        assert await asyncio.to_thread(ended.wait, 20)
    finally:
        ended.set()


def test_a_doubted_sentence_has_rows_of_its_own_and_the_sum_has_one_style():
    said = {"I wore my new pompadour shoes.": "supported", "I am no spinner.": "contradicted"}
    said["We dined."] = "supported"
    text = " ".join(said)
    claims = [
        Claim(text=words, start=(at := text.index(words)), end=at + len(words), verdict=verdict)
        for words, verdict in said.items()
    ]
    findings = Findings([], [], claims=claims)
    rows = lay_out(text, sentences_of(findings), str, None, 28, 2)
    assert [([s.meaning.sign for s in row.signs], row.content.plain.strip()) for row in rows] == [
        (["✓"], "I wore my new pompadour"),
        ([], "shoes."),
        (["✗"], "I am no spinner."),
        (["✓"], "We dined."),
    ]
    assert all(row.content.plain == "".join(text[at] for at in row.offsets) for row in rows)
    assert [s.plain for s in sums(findings)] == ["2 supported, 1 contradicted", "2✓, 1✗", "2✓ 1✗"]
