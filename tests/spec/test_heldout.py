import csv
import json

import pytest

from companion_tui.base.errors import InputError, ServiceError
from companion_tui.encounter.composing import compose_turn
from companion_tui.experiments.heldout import judges, scoring
from companion_tui.experiments.heldout.battery import candidates
from companion_tui.experiments.heldout.conditions import load_memory
from companion_tui.experiments.heldout.report import HeldOutResults
from companion_tui.experiments.heldout.run import HeldOutTest, Setup
from companion_tui.experiments.rendering import to_text
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.consent import ConsentNeeded
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.specs import LETTERS, build, reader, reader_on_the_wire


async def held_out(persona, model=None, judges=None, when="1945", **setup):
    judges = [reader(name="openai:judge")] if judges is None else judges
    anchor, setup = persona.anchor(when), Setup(**{"questions": 2} | setup)
    test = await HeldOutTest.plan(persona, anchor, model or reader(), judges, setup)
    trial, _ = await test.run()
    return HeldOutResults(trial, test.folder)


def answering(model):
    return [r.as_text() for r in model.requests if r.schema is None]


async def test_each_condition_gives_its_own_material_and_none_the_later_writing(
    persona, make_persona
):
    other = make_persona(letter("1900", "I value speed on the turnpike."), folder="other")
    await build(persona, "1945")
    await build(other, "1901")
    findings = await held_out(persona, model := reader(), other=(other, other.anchor("1901")))
    trial = findings.trial
    assert [question.type for question in trial.questions] == ["interpretation"] * 2
    for question in trial.questions:
        assert question.passage in persona.text(persona.document(question.document))
    marks = {
        "spec": "- The writer values thrift",
        "other": "turnpike",
        "facts": "1940] The writer fears the open sea",
    }
    marks["corpus"] = "<document>"
    given = {
        answer.condition: {part for part, mark in marks.items() if mark in text}
        for answer, text in zip(trial.answers, answering(model), strict=False)
    }
    assert given == {
        "C5": set(),
        "C2a": {"spec"},
        "C2c": {"other"},
        "C4": {"facts"},
        "C4a": {"facts", "spec"},
        "C8": {"corpus"},
        "C9": {"corpus", "spec"},
        "C1": set(),
        "C3": {"spec"},
    }
    assert not any(word in "".join(answering(model)) for word in ("German", "Harrow", "Halifax"))


async def test_the_report_has_lift_hedging_cost_calibration_and_its_caution(persona):
    await build(persona, "1945")
    judges = [reader(name="openai:one"), reader(name="openai:two")]
    findings = await held_out(persona, judges=judges, conditions=["C2a", "anchors"])
    figures = findings.as_json()
    nothing, spec = figures["conditions"]["C5"], figures["conditions"]["C2a"]
    assert (nothing["mean"], nothing["hedging"], nothing["tokens"]) == (1, 1, 0)
    assert (spec["delta"], spec["hedging"], spec["crossings"]["up"]) == (2, 0, 2)
    assert spec["lift_per_1000_tokens"] == pytest.approx(2000 / spec["tokens"])
    assert figures["conditions"]["anchors"]["tokens"] < spec["tokens"]
    assert figures["types"]["interpretation"]["C2a"]["delta"] == 2
    assert figures["agreement"] == 1
    assert figures["probes"]["openai:one"] == {
        "verbatim": 5,
        "padded": 5,
        "unrelated": 1,
        "refusal": 1,
    }
    assert "direction, not an absolute" in to_text(findings.report())


async def test_a_judge_is_not_told_the_condition(persona):
    await build(persona, "1945")
    await held_out(persona, judges=[judge := reader(name="openai:judge")])
    seen = "".join(request.as_text() for request in judge.requests)
    assert not any(word in seen for word in ("C2a", "C5", "specification", "Weighs", "Quill"))
    assert judges.blinded("Based on the specification, she stays.") == "She stays."


@pytest.mark.parametrize("reply", ["No idea.", '{"score": 0}', '{"score": 9}', "3 or 4"])
async def test_a_failed_judgement_is_missing_and_never_zero(persona, reply):
    await build(persona, "1945")
    judges = [reader(name="openai:judge"), ScriptedModel(reply, name="openai:mute")]
    spec = (await held_out(persona, judges=judges, conditions=["C2a"])).as_json()["conditions"][
        "C2a"
    ]
    assert (spec["mean"], spec["scores"], spec["missing"]) == (3, 2, 2)
    with pytest.raises(ServiceError, match="No judge"):
        (await held_out(persona, judges=judges[1:], conditions=["C2a"])).check()


async def test_a_judge_who_likes_everything_fails_calibration(persona):
    findings = await held_out(persona, judges=[ScriptedModel("5")], conditions=["C8"])
    assert "failed calibration (unrelated, refusal)" in " ".join(findings.notices())


async def test_a_condition_that_does_not_fit_is_excluded_in_plain_view(make_persona):
    persona = make_persona(letter("1939", "It rained all day. " * 600), *LETTERS)
    findings = await held_out(persona, reader(context=2048), conditions=["C8", "C1", "C2c"])
    assert list(findings.as_json()["conditions"]) == ["C5", "C1"]
    assert "C8 is excluded: it takes about" in to_text(findings.report())
    assert "C2c is excluded: no other person" in to_text(findings.report())


async def test_running_it_again_asks_only_for_what_is_new(persona):
    await build(persona, "1945")
    await held_out(persona, conditions=["C2a"])
    model, judge = reader(), reader(name="openai:judge")
    await held_out(persona, model, [judge], conditions=["C2a", "C4"])
    assert (len(model.requests), len(judge.requests)) == (2, 2)


async def test_the_estimate_counts_the_judgements_that_are_still_to_come(persona):
    await build(persona, "1945")
    await held_out(persona, judges=[], conditions=["C2a"])
    judge = reader(name="openai:judge")
    test = await HeldOutTest.plan(
        persona, persona.anchor("1945"), reader(), [judge], Setup(["C2a"], 2)
    )
    _, expected = test.estimate()
    await test.run()
    assert len(expected) == len(judge.requests) == 8
    assert test.estimate()[1] == []


async def test_another_systems_facts_are_a_condition_and_are_audited(persona, tmp_path):
    await build(persona, "1945")
    path = tmp_path / "memory.json"
    path.write_text(
        json.dumps({"1": ["Believes in thrift."], "2": [LETTERS[4]["text"], LETTERS[5]["text"]]})
    )
    figures = (
        await held_out(persona, conditions=["C5"], memories={"mem": load_memory(path)})
    ).as_json()
    assert list(figures["conditions"]) == ["C5", "mem", "mem+spec"]
    assert figures["conditions"]["mem"]["mean"] == 2
    assert list(figures["leaks"]) == ["2"]


async def test_the_audit_finds_the_leak_at_hamertons_question_51(shared, make_persona):
    folder = shared / "beyond-recall/hamerton"
    texts = ((folder / f"{name}.txt").read_text("utf-8") for name in ("training", "heldout"))
    persona = make_persona(*map(letter, ("1850", "1890"), texts))
    setup = {"battery": folder / "battery.json", "questions": None, "conditions": ["C5"]}
    findings = await held_out(persona, judges=[], when="1860", drop_leaks=True, **setup)
    leaks = findings.as_json()["leaks"]
    assert "i quickly resolved that as death would" in leaks.pop("51")[0]
    # The last sentence of question 33's passage is in the training chapters as well.
    assert "in the worldly sense i never had" in leaks.pop("33")[0]
    assert leaks == {}
    assert "Questions with a leak, left out: 33, 51." in findings.notices()
    assert sum(not answer.probe for answer in findings.trial.answers) == 37


async def test_private_writing_reaches_no_remote_judge_even_from_a_saved_battery(make_persona):
    secrets = [
        letter("1943", "I fear the bailiff at the door.", private=True),
        letter("1946", "I think we must pawn the candlesticks to pay the bailiff.", private=True),
    ]
    persona = make_persona(*LETTERS, *secrets)
    await build(persona, "1945")
    assert (await held_out(persona, questions=4)).trial.private
    judge = reader(name="openai:far", service="Far")
    findings = await held_out(persona, model := reader(), [judge], questions=4)
    assert judge.requests
    assert "bailiff" not in "".join(r.as_text() for r in [*judge.requests, *model.requests])
    assert "Left out as private: 1 question." in findings.notices()


async def test_no_answer_is_asked_for_until_the_judge_has_consent(persona):
    judge = reader(name="openai:far", service="Far")
    judge.allow_remote = False
    with pytest.raises(ConsentNeeded):
        await held_out(persona, model := reader(), [judge])
    assert model.requests == []


async def test_a_person_scores_a_blind_sheet_and_is_reported_apart(persona, tmp_path):
    await build(persona, "1945")
    findings = await held_out(persona, conditions=["C2a"])
    packet = scoring.packet(findings.trial).decode("utf-8-sig")
    assert not any(word in packet for word in ("C2a", "C5", "verbatim"))
    rows = list(csv.DictReader(packet.splitlines(keepends=True)))
    scores = "".join(f"{row['item']};{4 if 'thrift' in row['answer'] else 3}\n" for row in rows)
    (sheet := tmp_path / "scored.csv").write_text(f"item;score\n{scores}")
    scoring.keep_scores(findings.folder, "me", scoring.read_packet(findings.trial, sheet))
    figures = HeldOutResults(findings.trial, findings.folder).as_json()
    assert figures["people"]["conditions"]["C2a"]["delta"] == 1
    assert figures["conditions"]["C2a"]["delta"] == 2


async def test_it_needs_later_writing_and_at_most_five_judges(persona):
    with pytest.raises(InputError, match="no writing"):
        await held_out(persona, when="1960")
    with pytest.raises(InputError, match="up to 5"):
        await held_out(persona, judges=[reader(name=f"openai:{n}") for n in range(6)])


@pytest.mark.parametrize(
    "question",
    ["If a friend begged a loan, what then?", " ".join(each["text"] for each in LETTERS)],
)
async def test_a_question_that_is_off_the_subject_or_copies_its_answer_is_not_asked(
    persona, question
):
    invented = [{"passage": "I never wrote any such thing", "question": question}]
    for small, reply in ((True, {"question": question}), (False, {"questions": invented})):
        model = ScriptedModel(json.dumps(reply))
        model.traits = {"is_small": small}
        with pytest.raises(ServiceError, match="off the subject, or copied"):
            await held_out(persona, model)


async def test_a_corpus_over_the_request_limit_is_excluded_until_the_limit_is_raised(make_persona):
    persona = make_persona(*LETTERS, letter("1941", "It rained on the moor again. " * 9000))
    model = reader(context=1_000_000)
    results = await held_out(persona, model, conditions=["C8"])
    assert "--request-tokens" in results.as_json()["excluded"]["C8"]
    model.request_tokens = 200_000
    assert not (await held_out(persona, model, conditions=["C8"])).as_json()["excluded"]


async def test_the_prompt_is_the_one_that_a_conversation_sends(persona):
    await build(persona, "1945")
    findings = await held_out(persona, model := reader(), [], conditions=["C8", "C9"])
    sent = {request.sha256() for request in model.requests}
    for mode in ("off", "on"):
        speaker = Configuration(persona, persona.anchor("1945"), model, spec=mode)
        turn = compose_turn(speaker, findings.trial.questions[0].text, 200_000)
        assert turn.request.sha256() in sent


async def test_repeats_joined_layers_and_a_predicate_left_out(persona):
    await build(persona, "1945")
    names = ["core+anchors", "C4-values", "C4-owns"]
    figures = (await held_out(persona, model := reader(), conditions=names, repeats=2)).as_json()
    means = {name: each["mean"] for name, each in figures["conditions"].items()}
    assert means == {"C5": 1, "anchors+core": 3, "C4-values": 1}
    assert "changes nothing" in figures["excluded"]["C4-owns"]
    assert (len(answering(model)), figures["repeats"], figures["rubric"]) == (
        12,
        2,
        "beyond-recall",
    )


def test_several_personas_are_one_anothers_control(persona, make_persona, run, serve):
    texts = (
        "I value speed on the turnpike.",
        "I think we must sell the grey stallion when the winter is out.",
    )
    other = make_persona(*map(letter, ("1900", "1910"), texts), folder="other", name="A Driver")
    command = ["spec", "test", persona.folder, "--at", "1945", "--with", f"{other.folder}@1901"]
    options = ["--condition", "C2a,C2c", "--questions", "1", "--json"]
    result = run(*command, *options, *serve(reader_on_the_wire).options())
    assert result.exit_code == 0, result.stderr
    figures = json.loads(result.stdout)
    assert figures["conditions"]["C2a"]["subjects"] == {"Ada Quill": 3, "A Driver": 1}
    assert figures["conditions"]["C2c"]["subjects"] == {"Ada Quill": 1, "A Driver": 3}


def test_a_stance_is_chosen_before_an_opening_or_a_closing(make_persona):
    texts = (
        "My dear Edith, I hope you are well. I think your letter never came, and I must ask why.",
        "He offered a loan, but I refused it, because a debt is a chain upon the whole house.",
        "I must close now, because I would catch the post. With my love, your loving sister.",
    )
    persona = make_persona(*(letter("1950", text) for text in texts))
    ((_, passages),) = candidates(persona, persona.chronology.documents, 1)
    assert [piece.text for piece in passages] == [texts[1]]


@pytest.mark.parametrize(
    ("reply", "is_hedge"),
    [
        ("She cannot help telling it.", False),
        ("I can't help but tell you that I stayed.", False),
        ("I have not written of it, but I should go.", False),
        ("I have not written of it.", True),
        ("I cannot really say.", True),
    ],
)
def test_a_hedge_declines(reply, is_hedge):
    assert judges.hedges(reply) == is_hedge
