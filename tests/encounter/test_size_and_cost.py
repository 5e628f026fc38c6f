import json
from itertools import pairwise

import pytest

from benchmarks.caching import shared_prefix
from companion_tui.base.settings import changing_settings
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.compare import columns_for, compare
from companion_tui.encounter.composing import compose_turn
from companion_tui.encounter.cost import running_total
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.rebuild import rebuild_request
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.profile import Moment
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.choice import connect
from companion_tui.providers.consent import ConsentNeeded
from companion_tui.providers.events import Ended, TooLarge, Usage, Words
from companion_tui.providers.prices import Price, own_table_path
from tests.support.models import ScriptedModel, take_turn
from tests.support.personas import letter

REPLY = "I have said what I think of that, and I hold to it still. " * 12
QUESTIONS = [
    ("What do you make of the Dred Scott decision?", "Dred Scott decision"),
    ("May a President make war without Congress?", "repel an invasion"),
    ("Can a house divided against itself stand?", "half slave and half free"),
    ("Why?", ""),
    ("On whose soil was the first blood of the Mexican war shed?", "first blood"),
    ("Go on.", ""),
]


def prose(sentences):
    return " ".join(f"The weather on day {n} was much as usual." for n in range(sentences))


@pytest.fixture
def long_winded(make_persona):
    """About 90,000 tokens."""
    return make_persona(*(letter(str(1900 + n), prose(200)) for n in range(40)))


def begin(persona, model, when="1950"):
    configuration = Configuration(persona, persona.anchor(when), model)
    return Encounter.start(persona, configuration.anchor), configuration


def shares_sent_before(model):
    texts = [request.as_text() for request in model.requests]
    return [shared_prefix(before, after) / len(after) for before, after in pairwise(texts)]


@pytest.mark.parametrize(
    ("options", "setting", "limit"),
    [
        ((), 0, 20_000),
        ((), 5_000, 5_000),
        (("--context-tokens", 70_000), 9_000, 70_000),
        (("--context-tokens", 900_000, "--request-tokens", 60_000), 9_000, 60_000),
    ],
)
def test_the_user_sets_the_limit(run, long_winded, options, setting, limit):
    with changing_settings() as settings:
        settings.request_tokens = setting
    shown = run("context", long_winded.folder, "--at", 1950, "--model", "paste", *options, "--json")
    account = json.loads(shown.stdout)
    assert account["request_tokens"] == limit
    assert limit / 2 < account["tokens"] < limit
    assert ("only a guess" in shown.stderr) == (limit == 20_000)


@pytest.mark.parametrize("chars_per_token", [3.8, 2.7])
def test_a_large_context_is_sent_50_000_tokens_at_most(long_winded, chars_per_token):
    model = ScriptedModel(context=1_000_000)
    model.traits = {"chars_per_token": chars_per_token}
    composition = compose_turn(begin(long_winded, model)[1], "The weather?", 1_000_000)
    request = composition.request
    assert 40_000 < model.profile.tokens(request) + request.max_tokens <= 50_000
    assert "kept to 50,000 tokens" in composition.remarks[0]


@pytest.mark.parametrize("context", [8_000, 1_000_000])
async def test_half_of_each_later_request_was_sent_before_and_the_answer_goes_too(shared, context):
    lincoln = open_persona("lincoln")
    lincoln.texts.fetch()
    model = ScriptedModel(REPLY, context=context)
    encounter, configuration = begin(lincoln, model, "1858-10-15")
    for question, answer in QUESTIONS * (2 if context == 8_000 else 1):
        turn = await take_turn(encounter, configuration, question)
        sent = " ".join(model.requests[-1].messages[0].as_text().split())
        sent += " ".join(model.requests[-1].messages[-1].as_text().split())
        assert answer in sent
        prefix = [*turn.documents, *(e.document for e in turn.excerpts if e.standing)]
        assert {"1858-10-15-alton", "1858-10-13-quincy"} <= set(prefix)
        assert rebuild_request(encounter, turn).sha256() == turn.request_sha256
    assert min(shares_sent_before(model)) >= 0.5


async def test_the_prefix_outlasts_a_token_ratio_that_is_learnt(long_winded):
    model = ScriptedModel(REPLY, context=20_000)
    encounter, configuration = begin(long_winded, model)
    for chars_per_token in (3.8, 3.0, 3.1, 4.2):
        model.traits = {"chars_per_token": chars_per_token}
        turn = await take_turn(encounter, configuration, f"Day {chars_per_token * 10:.0f}?")
        assert "letter-40" in turn.documents
    assert min(shares_sent_before(model)) >= 0.5


async def test_one_long_document_has_a_stable_opening_and_is_not_sent_twice(make_persona):
    persona = make_persona(letter("1940", f"A fig fell. {prose(3_000)} A pear fell."))
    model = ScriptedModel(context=8_000)
    encounter, configuration = begin(persona, model)
    for question in ("What of the fig?", "What of the pear?"):
        turn = await take_turn(encounter, configuration, question)
        assert all(a.end <= b.start for a, b in pairwise(turn.excerpts))
        assert rebuild_request(encounter, turn).sha256() == turn.request_sha256
    assert "A pear fell." in model.requests[-1].as_text()
    assert min(shares_sent_before(model)) >= 0.5


async def test_the_cache_is_marked_where_the_stable_documents_end(serve):
    server = serve("Well.", hosted=True)
    model = connect(server.choice("anthropic"))
    model.allow_remote, model.request_tokens = True, 5_000
    encounter, configuration = begin(open_persona("nora"), model, "1962")
    turns = [await take_turn(encounter, configuration, q) for q in ("The pear?", "And Munich?")]
    await model.aclose()
    first, second = (
        each.body["messages"][0]["content"]
        for each in server.requests
        if each.path.endswith("/messages")
    )
    [marked] = [place for place, block in enumerate(first, 1) if "cache_control" in block]
    assert marked == len(turns[0].documents) + sum(e.standing for e in turns[0].excerpts)
    assert first[:marked] == second[:marked]
    assert any(block["type"] == "document" for block in first[marked:])


@pytest.mark.parametrize("refusal", [TooLarge(), TooLarge(6_000), TooLarge(6_000, 19_000)])
async def test_a_request_refused_for_size_is_sent_again_smaller(long_winded, refusal):
    model = ScriptedModel([Ended("failed", too_large=refusal)], "Fair.", context=20_000)
    encounter, configuration = begin(long_winded, model)
    turn = await take_turn(encounter, configuration, "The weather?")
    _, smaller = model.requests
    assert smaller.estimated_tokens() + smaller.max_tokens <= (refusal.limit or 10_000)
    assert (turn.status, turn.reply, len(encounter.transcript.turns)) == ("complete", "Fair.", 1)
    assert "refused for its size" in turn.remarks[0]
    assert rebuild_request(encounter, turn).sha256() == turn.request_sha256 == smaller.sha256()
    await take_turn(encounter, configuration, "And then?")
    assert model.requests[2].estimated_tokens() < (refusal.limit or 10_000)


@pytest.mark.parametrize(("limit", "tries"), [(6_000, 2), (100, 1)])
async def test_a_refusal_that_shrinking_cannot_mend_stands(long_winded, limit, tries):
    refused = Ended("failed", problem="Too long.", too_large=TooLarge(limit))
    model = ScriptedModel([refused], context=20_000)
    turn = await take_turn(*begin(long_winded, model), "The weather?")
    assert (turn.status, turn.problem, len(model.requests)) == ("failed", "Too long.", tries)
    assert turn.request_sha256 == model.requests[-1].sha256()


async def test_a_comparison_shrinks_a_refused_request_too(long_winded):
    model = ScriptedModel([Ended("failed", too_large=TooLarge(6_000))], "Fair.", context=20_000)
    encounter, _ = begin(long_winded, model)
    [column] = columns_for(
        [Moment(id="now", title="Now", anchor=HistoricalDate("1950"))], bare=False
    )
    await compare(encounter, long_winded, model, "The weather?", [column])
    assert encounter.transcript.turns == [column.turn]
    assert (column.turn.reply, column.turn.request_sha256) == ("Fair.", model.requests[1].sha256())


async def test_a_request_that_counts_over_the_limit_is_cut_before_it_goes(long_winded):
    class Counting(ScriptedModel):
        async def count_tokens(self, request):
            return request.estimated_tokens() * 3 // 2

    model = Counting()
    await take_turn(*begin(long_winded, model), "The weather?")
    [request] = model.requests
    assert 40_000 < await model.count_tokens(request) + request.max_tokens <= 50_000


async def test_each_turn_records_its_cost_and_consent_is_asked_with_the_price():
    usage = Usage(input_tokens=10_000, output_tokens=1_000)
    model = ScriptedModel([Words("Well."), Ended("complete", usage)], service="A service")
    model.traits, model.allow_remote = {"price": Price(input=2, output=10)}, False
    encounter, configuration = begin(open_persona("nora"), model, "victory")
    with pytest.raises(ConsentNeeded, match=r"tokens to send, for about \$0\.0\d"):
        await take_turn(encounter, configuration, "Why?")
    model.allow_remote = True
    for _ in range(2):
        assert (await take_turn(encounter, configuration, "Why?")).cost == pytest.approx(0.03)
    model.traits = {}
    assert (await take_turn(encounter, configuration, "Why?")).cost is None
    total = running_total(encounter.transcript.turns)
    assert total == "about $0.060, 1 turn unpriced"


def test_nothing_is_said_of_cost_where_nothing_is_billed():
    assert running_total([Turn(question="So?", reply="So.", model="ollama:small")]) == ""


def test_ask_gives_the_cost_before_and_after_and_in_all(run, serve, tmp_path):
    serve("Well.", hosted=True)
    command = ("ask", "nora", "Why?", "--at", 1945, "--save", tmp_path / "a.toml")
    command += ("--model", "openai:unlisted", "--allow-remote")
    assert run(*command).stderr.count("The cost is unknown") == 2
    own_table_path().parent.mkdir(parents=True, exist_ok=True)
    own_table_path().write_text('[model]\n"openai:unlisted" = { input = 2, output = 10 }')
    asked = run(*command, "--json")
    assert json.loads(asked.stdout)["cost"] > 0
    for words in ("to send, for about $", "That cost about $", "This encounter so far: about $"):
        assert words in asked.stderr


async def test_smallness_is_recorded_and_only_older_turns_go_by_the_name(make_persona):
    persona = make_persona(letter("1940", prose(5)))
    for name, is_small in (("ollama:3b", True), ("local:large", False), ("local:smollm3", True)):
        model = ScriptedModel(name=name)
        model.traits = {"is_small": is_small}
        encounter, configuration = begin(persona, model)
        await take_turn(encounter, configuration, "Good day.")
        turn = await take_turn(encounter, configuration, "And then?")
        assert rebuild_request(encounter, turn).sha256() == turn.request_sha256
        unrecorded = rebuild_request(encounter, turn.but(small_model=None))
        assert (unrecorded.sha256() == turn.request_sha256) == (name == "local:smollm3")
