import asyncio
from collections import Counter
from itertools import product

import pytest

from companion_tui.base.errors import ServiceError
from companion_tui.base.progress import Cancelled
from companion_tui.experiments import runner
from companion_tui.experiments.blinding import balanced_order
from companion_tui.experiments.results import Results
from companion_tui.experiments.runner import Pace, run_units
from companion_tui.providers.choice import connect
from companion_tui.providers.consent import ConsentNeeded
from companion_tui.providers.events import Ended, Words
from companion_tui.providers.prices import Price
from companion_tui.providers.request import Message, Request
from companion_tui.providers.workload import Unit, estimate
from tests.support.models import ScriptedModel

QUICK = Pace(parallel=1, pause=0, poll=0)


def units(model, n=4):
    return [
        Unit(f"unit/{i}", model, Request("Be brief.", (Message("user", (f"Q{i}",)),), ()))
        for i in range(n)
    ]


def stop_at(limit):
    def progress(label, done, total):
        if done >= limit:
            raise Cancelled

    return progress


async def test_a_stopped_run_resumes_without_asking_twice(tmp_path):
    model, results = ScriptedModel(), Results(tmp_path)
    with pytest.raises(Cancelled):
        await run_units(units(model), results, QUICK, stop_at(2))
    outcome = await run_units(units(model), results, QUICK)
    assert (outcome.already, outcome.answered, len(model.requests)) == (2, 2, 4)


async def test_two_runs_at_once_ask_each_unit_once(tmp_path):
    model = ScriptedModel()
    await asyncio.gather(*(run_units(units(model, 9), Results(tmp_path)) for _ in range(2)))
    assert len(model.requests) == 9


async def test_refusals_and_cut_replies_are_kept_and_not_rolled_again(tmp_path):
    model = ScriptedModel(
        [Ended("refused")],
        [Words("Half"), Ended("incomplete", retryable=True)],
        [Words("Whole."), Ended("complete", prompt_cut=True)],
        [Ended("failed", retryable=True)],
        "Whole.",
    )
    results = Results(tmp_path)
    for _ in range(2):
        await run_units(units(model), results, QUICK)
    kept = [results.get(unit.id) for unit in units(model)]
    assert [r.status for r in kept] == ["refused", "incomplete", "complete", "complete"]
    assert [r.is_sound for r in kept] == [False, False, False, True]
    assert sorted(results.times_asked().values()) == [1, 1, 1, 2]


async def test_a_broken_service_is_not_hammered(tmp_path):
    model = ScriptedModel([Ended("failed", problem="The key is wrong.")])
    outcome = await run_units(units(model, 30), Results(tmp_path), QUICK)
    assert len(model.requests) == 3
    with pytest.raises(ServiceError, match=r"30 of 30 .* The key is wrong"):
        outcome.check()


async def test_the_rate_limit_and_the_services_pause_are_kept(tmp_path, monkeypatch):
    clock, sent = [0.0], []

    async def sleep(seconds):
        clock[0] += seconds

    def reply(request):
        sent.append(clock[0])
        return [Ended("failed", retryable=True, retry_after=30)] if len(sent) == 2 else "Yes."

    monkeypatch.setattr(runner, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    monkeypatch.setattr(asyncio, "sleep", sleep)
    await run_units(units(ScriptedModel(reply), 3), Results(tmp_path), Pace(per_minute=12))
    assert sent == [0, 5, 35, 40]


async def test_nothing_is_sent_without_consent(tmp_path):
    here, away = ScriptedModel(name="openai:here"), ScriptedModel(service="Elsewhere")
    away.allow_remote = False
    with pytest.raises(ConsentNeeded):
        await run_units(units(here) + units(away), Results(tmp_path))
    assert not here.requests
    assert "not known" in estimate(units(away)).words()


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
async def test_a_batch_is_found_again_after_a_stop(tmp_path, serve, kind):
    server, results = serve("Yes."), Results(tmp_path)
    server.batches.delay = 2
    work = units(connect(server.choice(kind)))
    with pytest.raises(Cancelled):
        await run_units(work, results, Pace(batch=True, poll=0), stop_at(0))
    outcome = await run_units(work, results, QUICK)
    assert (outcome.answered, server.requests) == (4, [])
    assert set(results.times_asked().values()) == {1}
    assert results.get(work[0].id).batch
    assert not list(tmp_path.glob("batches/*"))


async def test_an_edited_or_deleted_answer_is_noticed(tmp_path):
    work, results = units(ScriptedModel("First.")), Results(tmp_path)
    await run_units(work, results)
    (tmp_path / f"{work[0].id}.toml").unlink()
    edited = tmp_path / f"{work[1].id}.toml"
    edited.write_text(edited.read_text().replace("First.", "Better."))
    assert results.tampered({unit.id for unit in work}) == [work[0].id, work[1].id]


def test_the_order_is_balanced_wherever_the_rater_stops():
    items = list(product("pbn", range(4), range(5)))
    orders = [balanced_order(items, str(n), str, lambda item: item) for n in range(20)]
    assert len({tuple(order) for order in orders}) == 20
    for order in orders:
        assert sorted(order) == sorted(items)
        for stop in range(1, 61):
            for place, kinds, most in [(0, "pbn", 2), (1, range(4), 3)]:
                seen = Counter(item[place] for item in order[:stop])
                assert max(seen.values()) - min(seen[kind] for kind in kinds) <= most
    assert any(len({item[0] for item in order[:3]}) < 3 for order in orders)


def test_an_estimate_counts_reasoning_and_gives_a_ceiling_only_for_exact_requests():
    away = ScriptedModel(service="Elsewhere")
    away.traits = {"price": Price(input=100, output=1000), "reasoning_tokens": 500}
    work = units(away)
    rough, exact = estimate(work), estimate(work, exact=True)
    assert exact.output_tokens == sum(unit.request.max_tokens + 500 for unit in work)
    assert exact.most_dollars > exact.output_tokens / 1000 > exact.dollars > 0
    assert "at most $" in exact.words() and "at most $" not in rough.words()
