from contextlib import asynccontextmanager

from companion_tui.experiments.heldout import scoring
from companion_tui.experiments.heldout.records import trial_folder
from companion_tui.providers.choice import ModelChoice
from companion_tui.spec import corrections, store
from companion_tui.tui.dialogs.progress import ProgressDialog
from companion_tui.tui.spec.screen import SpecScreen, open_place
from companion_tui.tui.widgets.source_view import SourceView
from tests.support.desk import ask, at_desk
from tests.support.models import ScriptedModel
from tests.support.specs import build, reader, reply_to
from tests.support.tui import running, screen_text, type_in, until

TALL = (120, 48)


@asynccontextmanager
async def opened(persona, model=None, when="1945", size=(80, 24)):
    def start(app):
        open_place(app, persona, persona.anchor(when))

    choice = model and ModelChoice(model.name)
    async with running(start, model=model, choice=choice, size=size) as pilot:
        await until(pilot, "Specification")
        yield pilot


def lit(pilot):
    view = pilot.app.screen.query_one(SourceView)
    return view.lit and view.text[slice(*view.lit)]


async def test_with_no_model_it_says_that_it_needs_one(persona):
    async with opened(persona) as pilot:
        await until(pilot, "Press b to build it")
        await pilot.press("b")
        await until(pilot, "This needs a model")


async def test_a_build_is_estimated_stopped_and_resumed(persona):
    def reply(request):
        model.hang = len(model.requests) == 2
        return reply_to(request.as_text())

    async with opened(persona, model := ScriptedModel(reply, context=8000)) as pilot:
        await pilot.press("b")
        await until(pilot, "3 documents in 3 passages")
        assert model.requests == []
        await pilot.press("enter")
        await until(pilot, lambda: model.hang and isinstance(pilot.app.screen, ProgressDialog))
        await until(pilot, "Reading for facts")
        await pilot.press("escape")
        await until(pilot, lambda: isinstance(pilot.app.screen, SpecScreen))
        await pilot.press("b")
        await until(pilot, "Resume")
        await pilot.press("enter")
        await until(pilot, "Interpretation, not their words")
        assert sum("Dear Tom" in request.as_text() for request in model.requests) == 1


async def test_a_statement_opens_its_facts_and_a_fact_its_sentence(persona):
    await build(persona, "1945")
    async with opened(persona, when="1949") as pilot:
        await until(pilot, "older than the anchor")
        await pilot.press("down", "enter", "down")
        await until(pilot, "Letter 2, 1 June 1942")
        assert lit(pilot) == "I value thrift in the kitchen."
        await pilot.press("escape", "down")
        await until(pilot, lambda: lit(pilot) == "I enjoy walking on the moor alone.")
        assert "○ thin: 1 fact in 1 document" in screen_text(pilot.app)


async def test_the_curator_strikes_restores_rewords_adds_and_exports(persona, tmp_path):
    await build(persona, "1945")
    async with opened(persona, size=TALL) as pilot:
        await pilot.press("down", "x")
        await until(pilot, "struck by the curator")
        await pilot.press("u")
        await until(pilot, lambda: "struck by" not in screen_text(pilot.app))
        await pilot.press("r")
        await until(pilot, "Reword the statement")
        await type_in(pilot, " [/b] [sic]")
        await pilot.press("enter")
        await until(pilot, "reworded by the curator")
        assert "kitchen. [/b] [sic]" in screen_text(pilot.app)
        await pilot.press("a")
        await until(pilot, "Add a statement to")
        await pilot.press("enter")
        await until(pilot, "exact words")
        await pilot.press("enter")
        await until(pilot, "The statement is empty")
        await type_in(pilot, "Dreads water.")
        await pilot.press("tab")
        await type_in(pilot, "I fear the open sea")
        await pilot.press("enter")
        await until(pilot, "added by the curator")
        await until(pilot, lambda: lit(pilot) == "I fear the open sea at night.")
        await pilot.press("e")
        await until(pilot, "Export as Markdown")
        pilot.app.focused.value = str(out := tmp_path / "out.md")
        await pilot.press("enter")
        await until(pilot, out.exists)
    assert [each.action for each in store.load_corrections(persona)] == ["reword", "add"]
    assert "Dreads water." in out.read_text("utf-8")


async def test_two_anchors_are_compared_with_the_sentence_at_the_turning_point(persona):
    await build(persona, "1943")
    await build(persona, "1949")
    async with opened(persona, when="1949", size=TALL) as pilot:
        await pilot.press("c")
        await until(pilot, "31 December 1943")
        await pilot.press("enter")
        await until(pilot, "Documents at the turning point")
        assert lit(pilot) == "I admire the quiet German gardener."


async def test_a_test_is_run_and_scored_blind(persona):
    spec = await build(persona, "1945")
    async with opened(persona, reader(), size=TALL) as pilot:
        await pilot.press("t")
        await until(pilot, "Short test")
        await pilot.press("enter")
        await until(pilot, "Run the test?")
        await pilot.press("enter")
        await until(pilot, "+2.0000")
        await pilot.press("escape")
        await until(pilot, "Anchors:")
        await pilot.press("t")
        await until(pilot, "yourself, blind")
        await pilot.press("down", "enter")
        await until(pilot, "Your name")
        await pilot.press("m", "e", "enter")
        await until(pilot, "Answer 1 of")
        await pilot.press("4")
        await until(pilot, "Answer 2 of")
    assert list(scoring.scores_of(trial_folder(persona, spec.anchor))["me"].values()) == [4]


async def test_a_damaged_file_is_named_and_left_alone(persona):
    spec = await build(persona, "1945")
    corrections.strike(persona, spec, spec.entries[0])
    (path := persona.folder / store.CORRECTIONS).write_text("format = ")
    async with opened(persona, size=(200, 30)) as pilot:
        await until(pilot, "is damaged")
    assert path.read_text() == "format = "


async def test_it_is_switched_on_from_an_encounters_menu(persona):
    await build(persona, "1945")
    async with at_desk(persona, model := ScriptedModel()) as pilot:
        await pilot.press("ctrl+p")
        await type_in(pilot, "use the specification")
        await until(pilot, lambda: "Light or dark" not in screen_text(pilot.app))
        await until(pilot, "Off, on or auto")
        await pilot.press("enter")
        await until(pilot, "send it with every question")
        await pilot.press("down", "enter")
        await until(pilot, lambda: "every question" not in screen_text(pilot.app))
        await ask(pilot, "When did it snow?")
    assert "The writer values thrift" in model.requests[-1].as_text()


async def test_after_a_bad_answer_a_statement_that_was_in_play_can_be_struck(persona):
    await build(persona, "1945")
    async with at_desk(persona, ScriptedModel("I should enjoy walking on the moor.")) as pilot:
        pilot.app.screen.spec = "on"
        await ask(pilot, "Would you go out?")
        pilot.app.screen.panes.review.action_in_play()
        await until(pilot, "Statements in play")
        await pilot.press("enter")
        await until(pilot, "Strike it")
        await pilot.press("down", "enter")
        await until(pilot, lambda: store.load_corrections(persona))
    assert "moor" in store.load_corrections(persona)[0].was.text
