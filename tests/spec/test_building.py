import asyncio
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.progress import Cancelled
from companion_tui.base.text import estimate_tokens
from companion_tui.persona.profile import Profile
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.consent import ConsentNeeded, MustStayHere
from companion_tui.spec import brief, store
from companion_tui.spec.build import Build
from companion_tui.spec.cost import estimate
from companion_tui.spec.extract import predicates
from companion_tui.spec.mask import Mask
from tests.support.models import ScriptedModel
from tests.support.personas import build_persona, letter
from tests.support.specs import LETTERS, build, reader, reply_to


def sent(model):
    return [request.as_text() for request in model.requests]


def passages_read(model):
    return [text for text in sent(model) if '"predicate"' in text]


def misreader(marker, reply, **options):
    """The reader, but for requests that hold `marker`."""
    model = ScriptedModel(
        lambda r: reply if marker in r.as_text() else reply_to(r.as_text()), **options
    )
    model.traits = {"is_small": True}
    return model


async def test_every_statement_leads_to_words_that_are_in_a_document(persona):
    spec = await build(persona, "1945")
    assert {s.layer for s in spec.standing} == {"overview", "anchors", "core", "predictions"}
    for statement in spec.standing:
        assert spec.evidence(statement)
        for fact in spec.evidence(statement):
            assert (
                persona.text(persona.document(fact.document))[fact.start : fact.end] == fact.quote
            )
    assert store.load(persona, spec.anchor).stored == spec.stored
    assert len(predicates()) == 52


async def test_a_fact_adds_repeats_or_retires_and_only_from_its_own_date(persona):
    later = await build(persona, "1949")
    actions = {(fact.words, fact.document): fact.action for fact in later.stored.facts}
    assert actions["values thrift in the kitchen", "letter-1"] == "adds"
    assert actions["values thrift in the kitchen", "letter-2"] == "repeats"
    assert actions["trusts strangers from abroad", "letter-4"] == "retires"
    earlier = await build(persona, "1945")
    for spec, holds in ((earlier, True), (later, False)):
        standing = [fact.words for fact in spec.ledger.standing]
        assert ("distrusts strangers from abroad" in standing) == holds


async def test_one_document_is_thin_evidence(persona):
    spec = await build(persona, "1945")
    thrift, moor = (s for s in spec.standing if s.layer == "anchors")
    assert spec.support_words(thrift) == "2 facts in 2 documents"
    assert spec.support_words(moor) == "thin: 1 fact in 1 document"
    assert "moor alone. (thin evidence)" in brief.brief(spec)


_SENTENCES = st.builds(
    "I {} {}.".format,
    st.sampled_from(["value", "fear", "trust", "distrust"]),
    st.sampled_from(["strangers from abroad", "thrift in the kitchen", "the new atomic age"]),
)
_TEXTS = st.lists(_SENTENCES | st.text("abc .\n", min_size=1), min_size=1, max_size=4).map(" ".join)
_WITHHOLDINGS = [
    {"date": "1945-06-02"},
    {"date": "1958"},
    {"date": "1945"},
    {"date": "194X"},
    {"date": None},
    {"date": "1941", "role": "biography"},
    {"date": "1941", "role": "editorial"},
    {"date": "1941", "hold": "doubtful"},
]
_WITHHELD = st.builds(
    lambda why, text, title: letter(text=text, title=title, **why),
    st.sampled_from(_WITHHOLDINGS),
    _TEXTS,
    st.text("XYZ", min_size=1),
)


@settings(max_examples=25)
@given(withheld=st.lists(_WITHHELD, min_size=1, max_size=3), small=st.booleans())
def test_no_withheld_document_changes_any_request(tmp_path_factory, withheld, small):
    """Not even after a later specification has been built from it, and is in the cache."""

    async def requests_and_result(letters):
        persona = build_persona(tmp_path_factory.mktemp("p") / "p", letters)
        await build(persona, "1960", reader(small=small))
        model = reader(small=small)
        asked = await build(persona, "1945-06-01", model, fresh=True)
        cached = await build(persona, "1945-06-01", reader(small=small))
        assert cached.stored == asked.stored
        return [(r.sha256(), r.max_tokens) for r in model.requests], asked.stored

    without = asyncio.run(requests_and_result(LETTERS[:3]))
    assert asyncio.run(requests_and_result([*LETTERS[:3], *withheld])) == without
    assert len(without[0]) >= 4


async def test_only_their_own_writing_is_read(make_persona):
    theirs = letter("1941", "I value gossip above everything.", role="received")
    await build(make_persona(*LETTERS[:2], theirs), "1945", model := reader())
    assert "gossip" not in "".join(sent(model))


async def test_the_author_never_sees_the_name(make_persona):
    signed = letter("1941", "I value being called Ada Quill by Tom. I fear for the QUILL family.")
    persona = make_persona(*LETTERS[:2], signed, name="Ada Quill")
    author, composer = reader(name="openai:author"), reader(name="openai:composer")
    spec = await build(persona, "1945", author=author, compose=composer)
    assert (len(author.requests), len(composer.requests)) == (3, 1)
    written = "".join(sent(author) + sent(composer))
    assert "Tom" in written
    assert "Ada" not in written
    assert "quill" not in written.lower()
    assert spec.stored.models["compose"] == "openai:composer"


@pytest.mark.parametrize(
    ("name", "text", "masked"),
    [
        ("Abraham Lincoln", "A. LINCOLN, or Lincoln's son", "A. [name], or [name]'s son"),
        ("Rose Hill", "Rose saw a rose on the hill", "[name] saw a rose on the hill"),
        ("Émile Zola", "Emile wrote", "[name] wrote"),
    ],
)
def test_a_name_is_hidden_however_it_is_written(name, text, masked):
    assert Mask(Profile(name=name))(text) == masked


async def test_the_same_build_costs_nothing_and_a_later_one_only_the_new_letters(persona):
    await build(persona, "1945")
    path = persona.folder / "spec/at-1945-12-31.toml"
    before = path.read_bytes()
    await build(persona, "1945", again := reader())
    assert (again.requests, path.read_bytes()) == ([], before)
    await build(persona, "1949", later := reader())
    assert ["German gardener" in text for text in passages_read(later)] == [True]
    await build(persona, "1945", other := reader(name="openai:other"))
    assert len(passages_read(other)) == 3


async def test_a_damaged_or_deleted_cache_only_costs_time(persona, home):
    first = await build(persona, "1945")
    for entry in (home / "cache/spec").iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"thrift", b"shrift"))
    assert (await build(persona, "1945")).stored == first.stored
    shutil.rmtree(home / "cache")
    assert (await build(persona, "1945")).stored == first.stored


async def test_a_stopped_build_resumes_and_the_estimate_says_what_is_left(persona):
    def stop(label, done, total):
        if done == 2:
            raise Cancelled

    plan = await Build.plan(persona, persona.anchor("1945"), model := reader())
    guessed = await estimate(plan)
    assert (guessed.unread, model.requests) == (3, [])
    with pytest.raises(Cancelled):
        await plan.run(stop)
    assert not store.built_anchors(persona)
    assert "of which 2 already read" in (await estimate(plan)).words()
    await plan.run()
    assert len(passages_read(model)) == 3
    assert len(model.requests) <= len(guessed.units) <= 2 * len(model.requests)
    assert (await estimate(plan)).units == []


async def test_a_long_record_fits_a_small_model_and_gives_a_small_brief(make_persona):
    def text(n):
        things = (f"{a}{b}{'klmnopqrst'[n]}ery and its kind" for a in "abcde" for b in "fgh")
        return " ".join(f"I value the {thing}. " + "It rained again. " * 30 for thing in things)

    persona = make_persona(*(letter(f"19{30 + n}", text(n)) for n in range(10)))
    spec = await build(persona, "1945", model := reader(context=2048))
    assert len(spec.stored.facts) == 150
    assert max(r.estimated_tokens() + r.max_tokens for r in model.requests) <= 2048
    assert 0 < estimate_tokens(brief.brief(spec)) <= 512


async def test_a_fact_that_does_not_stand_up_is_dropped_and_counted(persona):
    facts = [
        ("I enjoy walking on the moor", "enjoys", "the moor"),
        ("I hate walking on the moor", "dislikes", "the moor"),
        ("I trust strangers from abroad", "trusts", "what a later letter says"),
        ("It", "values", "a word that is everywhere"),
        ("It snowed all week. I enjoy", "worships", "snow"),
        ("It snowed all week. I enjoy", "enjoys", ""),
    ]
    reply = [dict(zip(("quote", "predicate", "object"), fact, strict=True)) for fact in facts]
    model = misreader("It snowed", f"Certainly!\n```json\n{json.dumps({'facts': reply})}\n```")
    spec = await build(persona, "1945", model)
    assert [f.words for f in spec.stored.facts if f.document == "letter-3"] == ["enjoys the moor"]
    assert (spec.stored.tally.unverified, spec.stored.tally.malformed) == (3, 2)


@pytest.mark.parametrize(
    ("shows", "what", "words"),
    [
        ("The writer enjoys solitude.", "", "enjoys solitude"),
        ("", "The writer walks alone.", "enjoys this: walks alone"),
    ],
)
async def test_a_whole_sentence_or_none_still_makes_a_fact(persona, shows, what, words):
    fact = {"quote": "walking on the moor", "shows": shows, "predicate": "enjoys", "object": what}
    spec = await build(persona, "1945", misreader("It snowed", json.dumps({"facts": [fact]})))
    assert spec.stored.facts[-1].words == words


async def test_an_unreadable_passage_is_tried_twice_counted_and_asked_again_next_time(persona):
    spec = await build(persona, "1945", model := misreader("It snowed", "{"))
    assert sum("It snowed" in text for text in sent(model)) == 2
    assert spec.stored.tally.unread == 1
    assert (await build(persona, "1945", again := reader())).stored.tally.unread == 0
    assert len(passages_read(again)) == 1


async def test_scattered_unreadable_passages_do_not_add_up_on_a_rebuild(make_persona):
    texts = [text for n in range(4) for text in (f"Smudge {n}.", f"I value garden number {n}.")]
    persona = make_persona(*(letter(f"193{n}", text) for n, text in enumerate(texts)))
    for _ in range(2):
        assert (await build(persona, "1945", misreader("Smudge", "?"))).stored.tally.unread == 4


@pytest.mark.parametrize(
    ("marker", "reply"),
    [
        ("", "Lorem ipsum."),
        ("", "[1, 2]"),
        ("", '{"facts": [{"quote": 3}]}'),
        ("", '{"facts": []}'),
        ("", '{"facts": [{"quote": "never written by anyone", "predicate": "fears"}]}'),
        ('"statements"', '{"statements": [{"notes": [99, -1], "text": "Is kind."}]}'),
        ('"statements"', '{"statements": null}'),
    ],
)
async def test_nonsense_saves_nothing_and_does_not_spoil_the_next_build(persona, marker, reply):
    with pytest.raises(ServiceError):
        await build(persona, "1949", model := misreader(marker, reply))
    assert len(model.requests) <= 10
    assert not store.built_anchors(persona)
    assert (await build(persona, "1949")).standing


async def test_a_failed_build_leaves_the_earlier_one(persona):
    first = await build(persona, "1945")
    with pytest.raises(ServiceError):
        await build(persona, "1945", ScriptedModel("?"), fresh=True)
    assert store.load(persona, first.anchor).stored == first.stored


async def test_it_says_that_it_needs_a_model_and_some_writing(persona):
    with pytest.raises(InputError, match="needs a model"):
        await build(persona, "1945", connect(ModelChoice()))
    with pytest.raises(InputError, match="own words is admitted"):
        await build(persona, "1930")


async def test_nothing_is_sent_anywhere_until_every_step_has_consent(persona):
    local, remote = reader(), reader(name="openai:far", service="Far")
    remote.allow_remote = False
    with pytest.raises(ConsentNeeded):
        await build(persona, "1945", local, compose=remote)
    assert local.requests == remote.requests == []


async def test_a_private_letter_does_not_reach_a_remote_model_at_second_hand(make_persona):
    secret = letter("1941", "I fear the bailiff at the door.", private=True)
    persona = make_persona(*LETTERS[:2], secret)
    assert store.is_private(await build(persona, "1945"), persona)
    spec = await build(persona, "1945", author=(remote := reader(name="openai:far", service="Far")))
    assert remote.requests
    assert "bailiff" not in "".join(sent(remote))
    assert spec.stored.tally.private == 1


async def test_a_local_only_persona_stays_here(make_persona):
    with pytest.raises(MustStayHere):
        await build(make_persona(*LETTERS, local_only=True), "1945", reader(service="Far"))
