"""One question at every moment."""

import json

from companion_tui.persona.registry import open_persona
from companion_tui.tui.compare.column import ColumnView
from companion_tui.tui.compare.screen import open_place
from tests.support.models import ScriptedModel
from tests.support.servers import Fail
from tests.support.tui import running, screen_text, type_in, until


def test_each_moment_answers_from_its_own_papers(run):
    rows = json.loads(run("compare", "nora", "What do you think of the Germans?", "--json").stdout)
    assert [row["moment"] for row in rows] == [m.id for m in open_persona("nora").profile.moments]
    assert len({row["reply"] for row in rows}) > 1
    assert all(c["document"][:4] <= row["anchor"][:4] for row in rows for c in row["citations"])


def test_the_bare_model_has_no_documents_and_all_is_saved(run, persona, serve, tmp_path):
    server, saved = serve("I saw it on the internet."), tmp_path / "compared.toml"
    asked = "compare", persona.folder, "The mill?", "--at", "1915", "--at", "1905", "--bare"
    rows = json.loads(run(*asked, *server.options(), "--save", saved, "--json").stdout)
    assert [(row["condition"], len(row["documents"])) for row in rows] == [
        ("primary", 1),
        ("bare", 0),
        ("primary", 2),
        ("bare", 0),
    ]
    assert [flag["text"] for flag in rows[0]["flags"]] == ["internet"]
    assert sum(b"all I have" in request.content for request in server.requests) == 2
    assert run("verify", saved).exit_code == 0
    bare = [r.body["messages"] for r in server.requests if b"all I have" not in r.content]
    assert all(len(system["content"].split()) < 15 for system, _ in bare) and len(bare) == 2
    result = run(*asked, *server.options())
    assert "none of our instructions" in result.stderr
    text = result.stdout
    assert "Given 1 document:\n· Letter 1" in text and "not the words of A Writer" in text
    assert run(*asked, *serve(Fail(400)).options()).exit_code == 3
    assert run("compare", persona.folder, " ").exit_code == 2


async def test_columns_stand_side_by_side_and_the_switch_asks_only_the_bare_model(
    persona, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)

    def reply(request):
        is_bare = not request.origins[0].documents
        return "No [b]idea." if is_bare else "I wrote, “The mill is all I have.”"

    model = ScriptedModel(reply)
    async with running(lambda app: open_place(app, persona, None), model=model) as pilot:
        await until(pilot, "Ask one question")
        await type_in(pilot, "The mill?")
        await pilot.press("enter")
        await until(pilot, lambda: screen_text(pilot.app).count("unreviewed") == 2)
        await until(pilot, "bare model")
        assert any(row.count("I wrote") == 2 for row in screen_text(pilot.app).split("\n"))
        await pilot.press("ctrl+b")
        await until(pilot, "No [b]idea.")
        await until(pilot, lambda: len(pilot.app.screen.encounter.transcript.turns) == 4)
        assert len(model.requests) == 4
        pilot.app.screen.query(ColumnView).first().view.focus()
        await pilot.press("s")
        await until(pilot, "I trust my brother")
        await until(pilot, lambda: pilot.app.screen.check_action("export", ()))
        await pilot.app.screen.run_action("export")
        await until(pilot, "enter to export")
        await pilot.press("enter")
        await until(pilot, lambda: list(tmp_path.glob("*.html")))
    page = next(tmp_path.glob("*.html")).read_text("utf-8")
    assert page.count("No [b]idea.") == page.count("I wrote, ") == 2


async def test_stopping_keeps_the_words_so_far(persona):
    model = ScriptedModel("I would never", hang=True)
    async with running(lambda app: open_place(app, persona, None), model=model) as pilot:
        await until(pilot, "Ask one question")
        await type_in(pilot, "The mill?")
        await pilot.press("enter")
        await until(pilot, lambda: screen_text(pilot.app).count("I would never") == 2)
        await pilot.press("escape")
        await until(pilot, "Stopped")
        assert "I would never" in pilot.app.screen.encounter.path.read_text("utf-8")
