import json

import pytest

from companion_tui.base.errors import InputError
from companion_tui.spec import brief, corrections, store
from companion_tui.spec.compare import Comparison
from tests.support.models import ScriptedModel
from tests.support.specs import build, reader, reply_to


def entry(spec, layer, words=""):
    return next(e for e in spec.entries if e.statement.layer == layer and words in e.statement.text)


def anchors(spec):
    return [statement.text for statement in spec.standing if statement.layer == "anchors"]


async def test_corrections_survive_a_rebuild_which_rewrites_only_what_depends_on_them(persona):
    spec = await build(persona, "1945")
    corrections.strike(persona, spec, entry(spec, "anchors", "moor"))
    corrections.reword(persona, spec, entry(spec, "anchors", "thrift"), "Wastes nothing.")
    corrections.add(persona, spec, "anchors", "Dreads water.", quotes=["I fear the open sea"])
    corrected = store.load(persona, spec.anchor)
    assert [entry(corrected, layer).state for layer in ("core", "overview")] == ["stale"] * 2
    assert "Weighs" not in brief.brief(corrected)

    rebuilt = await build(persona, "1945", model := reader())
    core, overview = (request.as_text() for request in model.requests)
    assert "Wastes nothing" in core
    assert "Dreads water" in overview
    assert "moor" not in core
    assert anchors(rebuilt) == ["Wastes nothing.", "Dreads water."]
    assert entry(rebuilt, "core").state == "written"
    added = entry(rebuilt, "anchors", "Dreads").statement
    assert [fact.quote for fact in rebuilt.evidence(added)] == ["I fear the open sea"]


async def test_a_struck_statement_stays_struck_when_the_model_rewords_it(persona):
    def rewording(request):
        reply = json.loads(reply_to(request.as_text()))
        for statement in reply.get("statements", []):
            statement["text"] = statement.get("text", "").replace("enjoys walking", "loves to walk")
        return json.dumps(reply)

    spec = await build(persona, "1945")
    corrections.strike(persona, spec, entry(spec, "anchors", "moor"))
    rebuilt = await build(persona, "1945", ScriptedModel(rewording, context=8000), fresh=True)
    assert entry(rebuilt, "anchors", "loves to walk").state == "struck"


async def test_a_correction_holds_later_and_never_earlier(persona):
    spec = await build(persona, "1945")
    corrections.add(persona, spec, "anchors", "Mourns the war.")
    assert "Mourns the war." in anchors(await build(persona, "1949"))
    earlier = await build(persona, "1943", model := reader(), fresh=True)
    assert "Mourns" not in brief.brief(earlier) + "".join(r.as_text() for r in model.requests)


async def test_a_correction_can_be_taken_back(persona):
    spec = await build(persona, "1945")
    corrections.strike(persona, spec, entry(spec, "anchors"))
    corrections.restore(persona, entry(store.load(persona, spec.anchor), "anchors"))
    assert store.load(persona, spec.anchor).standing == spec.standing


async def test_words_changed_in_a_text_editor_are_kept(persona):
    await build(persona, "1945")
    path = persona.folder / "spec/at-1945-12-31.toml"
    path.write_text(
        path.read_text().replace("The writer enjoys walking on the moor alone.", "Roams.")
    )
    assert "Roams." in anchors(await build(persona, "1945"))


@pytest.mark.parametrize(
    ("text", "quote", "cause"),
    [
        (" ", [], "empty"),
        ("x" * 2501, [], "too long"),
        ("Kind.", ["the quiet German"], "is not in"),
    ],
    ids=["empty", "long", "later evidence"],
)
async def test_a_bad_addition_changes_nothing(persona, text, quote, cause):
    spec = await build(persona, "1945")
    with pytest.raises(InputError, match=cause):
        corrections.add(persona, spec, "anchors", text, quotes=quote)
    assert store.load_corrections(persona) == []


async def test_two_anchors_show_what_came_what_went_and_the_letter_between(persona):
    comparison = Comparison(await build(persona, "1949"), await build(persona, "1943"))
    changes = {(change.kind, change.text) for change in comparison.changes}
    assert ("gained", "The writer admires the quiet German gardener.") in changes
    assert any(kind == "dropped" and "distrusts strangers" in text for kind, text in changes)
    turned = "Earlier: distrusts strangers from abroad. Later: trusts strangers from abroad."
    assert ("turned", turned) in changes
    assert ("gained", "The writer values thrift in the kitchen.") not in changes
    assert max(comparison.turning_points(), key=lambda point: point[1])[0].id == "letter-4"
