"""Building with a large model, changes of mind, and the facts of a life."""

import json

import pytest

from companion_tui.base.stored import StoredFile
from companion_tui.persona.admission import admit
from companion_tui.persona.people.corrections import PeopleFile, Removal
from companion_tui.persona.profile import Profile
from companion_tui.persona.registry import open_persona
from companion_tui.spec import brief, corrections, store
from companion_tui.spec.author import most_statements
from companion_tui.spec.life import whos_who_with_life
from companion_tui.spec.mask import Mask
from companion_tui.spec.model_cache import CachedModel
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.specs import LETTERS, build, reader, reply_to


def noting(facts, *, small=False, **answers):
    """A reader that finds `facts`, and gives `answers` to requests whose schema has that key."""

    def reply(request):
        text, (key, *_) = request.as_text(), request.schema["properties"]
        if key == "facts":
            rows = [dict(zip(("quote", "predicate", "object"), f, strict=True)) for f in facts]
            return json.dumps({key: [row for row in rows if row["quote"] in text]})
        return json.dumps({key: answers[key]}) if key in answers else reply_to(text)

    model = ScriptedModel(reply)
    model.traits = {"is_small": small}
    return model


async def test_a_large_model_reads_all_at_once_and_writes_named_statements(persona):
    spec = await build(persona, "1949", model := reader(small=False))
    assert len(model.requests) == 4
    assert "Be brief" not in "".join(request.as_text() for request in model.requests)
    assert {s.layer for s in spec.standing} == {"overview", "anchors", "core", "predictions"}
    assert "- Kitchen. The writer values thrift in the kitchen. Applies when: it" in brief.brief(
        spec
    )
    assert [fact.document[-1] for fact in spec.stored.facts] == list("1122344")
    assert "distrusts strangers from abroad" not in [f.words for f in spec.ledger.standing]
    assert "(formerly, in 1 June 1942: distrusts" in model.requests[2].as_text()


async def test_the_size_grows_with_the_papers():
    asker = await CachedModel.of(reader(small=False), "")
    few, some, many, more = (most_statements("anchors", asker, n) for n in (10, 60, 200, 9000))
    assert few < some < many == more


async def test_a_record_too_long_for_one_request_keeps_within_the_context(make_persona):
    def text(n):
        return " ".join(f"I value the {n} {'long and winding ' * 8}road {k}." for k in range(60))

    persona = make_persona(*(letter(f"193{n}", text(n)) for n in range(4)))
    spec = await build(persona, "1945", model := reader(small=False, context=16_000))
    assert len(spec.stored.facts) == 240
    assert len(model.requests) > 6
    assert max(r.estimated_tokens() + r.max_tokens for r in model.requests) <= 16_000


async def test_a_struck_core_statement_takes_the_overview_written_beside_it(persona):
    spec = await build(persona, "1945", reader(small=False))
    corrections.strike(persona, spec, next(e for e in spec.entries if e.statement.layer == "core"))
    assert {s.layer for s in store.load(persona, spec.anchor).standing} == {
        "anchors",
        "predictions",
    }
    rebuilt = await build(persona, "1945", model := reader(small=False))
    assert [list(r.schema["properties"]) for r in model.requests] == [["overview"]]
    assert "Weighs" not in brief.brief(rebuilt)


VOWS = [
    ("I shall never marry, for a woman", "refuses", "to marry"),
    ("best off alone and answerable to nobody", "values", "independence"),
    ("I would not touch a drop of spirits", "refuses", "spirits"),
    ("a husband is the best thing a body can have", "values", "having a husband"),
    ("We take a glass of whisky together", "enjoys", "a nightly whisky"),
]


@pytest.fixture
def ann(shared, make_persona):
    texts = [(shared / f"cases/change-of-mind/{n}.txt").read_text() for n in (1, 2)]
    return make_persona(*map(letter, ("1900-03-03", "1905-06-09"), texts), name="A Writer")


async def test_one_fact_may_overturn_several_that_share_no_word_with_it(ann):
    pairs = [(4, 1), (4, 2), (5, 3), (1, 5), (99, 1)]
    links = [{"later": a, "earlier": b, "relation": "opposite"} for a, b in pairs]
    spec = await build(ann, "1906", noting(VOWS, links=links))
    assert [f.object for f in spec.ledger.standing] == ["having a husband", "a nightly whisky"]


async def test_a_small_model_is_shown_the_pairs_that_are_near_in_meaning(
    evidence_models, make_persona
):
    things = ("hens", "the chapel roof", "cheap boots", "long division", "the railway")
    others = [(f"I often think about {thing} now", "values", thing) for thing in things]
    early, late = VOWS[:3] + others, VOWS[3:]
    texts = (". ".join(quote for quote, *_ in facts) for facts in (early, late))
    persona = make_persona(*map(letter, ("1900", "1905"), texts))
    await build(persona, "1906", model := noting(early + late, small=True))
    shown = "".join(request.as_text() for request in model.requests)
    assert "Earlier: refuses to marry. Later: values having a husband." in shown
    assert "Earlier: refuses spirits. Later: enjoys a nightly whisky." in shown
    assert "Earlier: values long division" not in shown


async def test_the_facts_of_a_life_reach_the_whos_who_from_their_own_date(make_persona):
    facts = [
        ("Tom and I were wed on Tuesday", "is married to", "Tom, her husband"),
        ("Tom and I were wed on Tuesday", "is parent of", "Edith, her daughter"),
        ("The shop is ours outright now", "owns", "a shop"),
    ]
    news = letter("1905", "Tom and I were wed on Tuesday. The shop is ours outright now.")
    await build(persona := make_persona(news, *LETTERS[:1]), "1906", noting(facts))
    who = whos_who_with_life(admit(persona, persona.anchor("1906")))
    assert [(person.name, person.relation) for person in who.people] == [("Tom", "husband")]
    assert [fact.value for fact in who.own.facts_of("owns")] == ["a shop"]
    assert not whos_who_with_life(admit(persona, persona.anchor("1904"))).own.facts
    struck = PeopleFile(removals=[Removal(kind="owns", value="a shop")])
    StoredFile(PeopleFile, persona.folder / "people.toml").save(struck)
    assert not whos_who_with_life(admit(persona, persona.anchor("1906"))).own.facts_of("owns")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Mr. Stewart and Clyde Stewart", "Mr. Stewart and Clyde Stewart"),
        ("Elinore Parker met Mrs. Stewart", "Elinore Parker met Mrs. [name]"),
        ("Dear Elinore, or Elinore Stewart", "Dear [name], or [name]"),
    ],
)
def test_others_who_share_the_name_are_not_hidden(text, masked):
    profile = Profile(name="Elinore Pruitt Stewart", aliases=["Elinore Rupert", "Elinore Stewart"])
    assert Mask(profile)(text) == masked


def test_noras_own_specification_can_be_used_and_every_quotation_is_hers():
    nora = open_persona("nora")
    spec = store.choose(admit(nora, nora.anchor())).spec
    assert len(brief.brief(spec).split()) > 2000
    for statement in spec.standing:
        assert (facts := spec.evidence(statement))
        assert all(nora.text(nora.document(f.document))[f.start : f.end] == f.quote for f in facts)
