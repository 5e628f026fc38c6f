"""What is sealed cannot change unnoticed, and what is asked is what was sealed."""

import asyncio
import json
import shutil

import pytest

from companion_tui.base.text import digest
from companion_tui.experiments.study.gate import judge
from companion_tui.experiments.study.protocol import StudyModel
from companion_tui.experiments.study.seal import seal_study
from companion_tui.experiments.study.study import Study
from companion_tui.experiments.study.units import SentSpan
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.servers import Fail, Say
from tests.support.studies import (
    answered_study,
    echo,
    edit,
    give_scores,
    new_study,
    standing_of,
    succeed,
)

CHANGES = [
    ("study/study.toml", "Whom do you trust?", "Whom do you fear?", "question trust-whom"),
    ("study/study.toml", "Nothing in it comes", "Little in it comes", "rubric anachronism"),
    ("study/study.toml", 'lower = "bare"', 'lower = "biography"', "prediction primary-over-bare"),
    ("study/study.toml", "openai:scripted", "openai:other", "model openai:other"),
    ("study/study.toml", "max_tokens = 700", "max_tokens = 90", "length limit"),
    ("study/study.toml", '"refused",', "", "exclusion rules"),
    ("study/study.toml", "least_total = 70", "least_total = 1", "gate thresholds"),
    ("study/study.toml", '1905-12-31"\n\n', '1906-12-31"\n\n', "moment 1905-12-31"),
    ("study/study.toml", "[gate]", "[gate", "study.toml is damaged"),
    ("study/study.toml", "about 150 words", "about 15 words", "bare prompt"),
    ("study/prompt.md", "A visitor", "A friend", "prompt"),
    ("writer/documents/1.txt", "my brother", "my sisters", "document letter-1"),
    ("writer/documents/3.txt", "famous", "obscure", "biography life"),
    ("writer/catalog.toml", "1910-05-01", "1904-05-01", "document letter-2"),
    (
        "study/seals/001.toml",
        "Whom do you trust?",
        "Whom do you fear?",
        "001.toml has been changed",
    ),
]


def test_any_change_after_sealing_stops_run_and_gate_and_is_named(run, draft, server, tmp_path):
    succeed(run, "seal", draft)
    for name, old, new, named in CHANGES:
        before = (tmp_path / name).read_bytes()
        edit(tmp_path / name, old, new)
        for command in ("run", "gate"):
            result = run("study", command, draft)
            assert (result.exit_code, named in result.output) == (1, True), result.output
        (tmp_path / name).write_bytes(before)
    edit(draft / "prompt.md", "A visitor", "A friend")
    assert run("study", "seal", draft).exit_code == 1  # sealing again is no way round it
    edit(draft / "prompt.md", "A friend", "A visitor")
    assert not server.requests
    edit(draft / "study.toml", "[gate]", "# A comment changes nothing.\n[gate]")
    succeed(run, "run", draft)


def test_nothing_is_asked_before_the_seal_or_of_another_model(run, draft, server):
    assert run("study", "run", draft).exit_code == 1
    deposit = succeed(run, "seal", draft).stdout
    assert (
        succeed(run, "seal", draft).stdout == deposit == (draft / "deposit.txt").read_text("utf-8")
    )
    seal = standing_of(draft).seal
    assert seal.sha256 in deposit and seal.secret not in deposit
    assert run("study", "run", draft, "--model", "openai:other").exit_code == 1
    assert json.loads(succeed(run, "run", draft, "--estimate", "--json").stdout)["requests"] == 18
    assert not server.requests
    succeed(run, "run", draft, *server.options())


def test_each_condition_has_its_own_sources_and_only_bare_has_another_prompt(answered, server):
    bodies = [request.body["messages"] for request in server.requests]
    early = [user["content"] for system, user in bodies if "1905" in system["content"]]
    assert len({system["content"] for system, _ in bodies}) == 4
    assert sum("all I have" in text for text in early) == 3
    assert sum("An account of your life" in text for text in early) == 3
    assert sum("<" not in text for text in early) == 3
    assert not any("sold the mill" in text or "Century" in text for text in early)


def test_an_answer_cannot_be_edited_or_rolled_again(run, answered, server):
    path = next((answered / "answers").glob("*.toml"))
    edit(path, "I have thought", "I have mused")
    for command in ("run", "gate", "report", "packet"):
        result = run("study", command, answered)
        assert result.exit_code == 1 and path.name in result.output
    path.unlink()
    assert run("study", "run", answered).exit_code == 1
    shutil.rmtree(answered / "seals")
    assert "a seal must come first" in run("study", "seal", answered).stderr
    assert len(server.requests) == 18


def test_refusals_cut_replies_and_shortened_prompts_are_recorded_and_left_out(
    run, persona, serve, tmp_path
):
    faults = Say("No.", end="refusal"), Say("I would never", end="length"), Say("Half", end=None)
    server = serve(*faults, Say("Hm.", prompt_tokens=2), Fail(429), echo)
    long = "Whom do you trust? " * 300
    folder = answered_study(run, tmp_path / "study", persona, server, questions=[long])
    standing = standing_of(folder)
    assert standing.outcome_words == "2 complete, 1 refused, 2 incomplete, 1 prompt cut"
    assert len(standing.scorable) == 2 and len(server.requests) == 7


def test_a_model_that_fails_exits_3_and_only_the_missing_are_asked_again(run, draft, server):
    server.replies = [echo] * 5 + [Fail(400)]
    succeed(run, "seal", draft)
    assert run("study", "run", draft, "--parallel", 1).exit_code == 3
    server.replies, asked = [echo], len(server.requests)
    succeed(run, "run", draft)
    assert len(server.requests) == asked + 13


def test_a_remote_model_needs_consent_and_can_run_as_a_batch(run, persona, serve, tmp_path):
    server = serve(echo, hosted=True)
    folder = new_study(run, tmp_path / "study", persona, server, "--allow-remote")
    succeed(run, "seal", folder)
    assert "--allow-remote" in run("study", "run", folder).stderr
    assert not any(request.method == "POST" for request in server.traffic)
    copy = shutil.copytree(folder, tmp_path / "from-a-stranger")
    assert "you have not chosen" in run("study", "run", copy, "--allow-remote").stderr
    result = succeed(run, "run", copy, "--batch", "--allow-remote", *server.options())
    assert "18 complete" in result.stdout and not server.requests


def test_vignettes_are_committed_by_salted_hash_and_revealed_after_scoring(run, draft, tmp_path):
    (vignettes := tmp_path / "mine.md").write_text("She will defend the mill.")
    deposit = succeed(run, "seal", draft, "--vignettes", vignettes).stdout
    assert digest((draft / "vignettes.md").read_bytes()) in deposit
    assert digest(vignettes.read_bytes()) not in deposit
    kept = (draft / "vignettes.md").rename(tmp_path / "with-the-expert.md")
    succeed(run, "run", draft)
    shutil.copy(kept, draft / "vignettes.md")
    for command in ("packet", "report"):
        succeed(run, command, draft)
    holding = {p.name for p in draft.rglob("*.*") if b"defend the mill" in p.read_bytes()}
    assert holding == {"vignettes.md"}
    give_scores(run, draft)
    succeed(run, "report", draft, "--out", tmp_path / "after")
    assert "defend the mill" in (tmp_path / "after/report.md").read_text("utf-8")
    edit(draft / "vignettes.md", "defend", "sell")
    assert "vignettes: changed" in run("study", "gate", draft).stdout
    succeed(run, "report", draft, "--out", tmp_path / "edited")
    assert "sell the mill" not in (tmp_path / "edited/report.md").read_text("utf-8")


def test_other_weights_in_the_same_file_are_another_model(run, draft, tmp_path):
    from companion_tui.experiments.study.fingerprints import change_words, changes_between, parts_of

    (weights := tmp_path / "model.gguf").write_bytes(b"one")
    study = Study(draft)
    study.save(study.protocol.but(models=[StudyModel(name=f"local:{weights}")]))
    before = parts_of(study)
    weights.write_bytes(b"two")
    (change,) = change_words(changes_between(before, parts_of(study, before)))
    assert change.startswith("model file")
    weights.unlink()  # as on a machine that only runs the gate
    assert not changes_between(before, parts_of(study, before))


def test_a_biography_of_ones_own_joins_the_persona_withheld(run, persona, server, tmp_path):
    (book := tmp_path / "book.txt").write_text("A newer scholar holds that she loved the mill.")
    answered_study(run, tmp_path / "study", persona, server, "--biography", book)
    assert sum(b"newer scholar" in request.content for request in server.requests) == 6
    assert "newer scholar" not in run("context", persona.folder, "--at", "2100").stdout


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--model", "gpt"], "not a model"),
        (["--at", "soon"], "soon"),
        (["--question", " "], "empty"),
        (["--biography", "nowhere.txt"], "not a biography"),
        (["--condition", "primry"], "one of: primary"),
        (["--repeats", 999], "the limit"),
    ],
)
def test_a_bad_design_is_refused_and_leaves_nothing(run, persona, tmp_path, options, said):
    result = run("study", "new", tmp_path / "study", "--persona", persona.folder, *options)
    assert result.exit_code == 2 and said in result.stderr
    assert not (tmp_path / "study").exists()


def test_a_saved_answer_names_its_exemption_from_the_boundary(answered):
    found = {(a.unit.condition, a.result.exemption) for a in standing_of(answered).answers}
    assert found == {("primary", ""), ("bare", ""), ("biography", "biography")}


def test_an_amendment_keeps_the_sealed_sources_although_others_would_be_chosen_now(
    run, answered, monkeypatch
):
    before = standing_of(answered).seal.units
    monkeypatch.setattr(
        "companion_tui.experiments.study.units._as_sent",
        lambda blocks: [SentSpan(document=blocks[0].document, end=10)],
    )
    edit(answered / "study.toml", "Whom do you trust?", "Whom do you fear?")
    succeed(run, "seal", answered, "--amend", "A better question")
    after = standing_of(answered).seal.units
    changed = {new.question for old, new in zip(before, after, strict=True) if old != new}
    assert changed == {"trust-whom"}


def test_reasoning_effort_is_sealed_with_the_model(run, tmp_path, persona, server):
    folder = new_study(run, tmp_path / "study", persona, server, "--reasoning", "high")
    succeed(run, "seal", folder)
    assert Study(folder).protocol.models[0].choice().reasoning == "high"
    assert run("study", "run", folder, "--reasoning", "low").exit_code == 1
    before = {unit.id for unit in standing_of(folder).seal.units}
    edit(folder / "study.toml", 'reasoning = "high"', 'reasoning = "low"')
    succeed(run, "seal", folder, "--amend", "Less effort")
    assert before.isdisjoint(unit.id for unit in standing_of(folder).seal.units)


def test_a_new_study_seals_its_request_limit_and_one_without_may_fill_the_context(
    run, tmp_path, make_persona, monkeypatch
):
    persona = make_persona(
        *(letter(f"{1880 + n}", f"I trust cousin {n} of all. " * 100) for n in range(12))
    )
    given = {}
    monkeypatch.setattr("companion_tui.prompt.limit.USUAL_REQUEST_TOKENS", 3000)
    for name in ("limited", "whole"):
        folder = new_study(run, tmp_path / name, persona, None, questions=["Whom do you trust?"])
        if name == "whole":
            edit(folder / "study.toml", "request_tokens = 3000\n", "")
        model = ScriptedModel(name="archive", context=100_000)
        [seal] = asyncio.run(seal_study(Study(folder), lambda named, model=model: model))
        given[name] = max(unit.source_tokens for unit in seal.units)
    assert 0 < given["limited"] < 3000 < given["whole"]
    edit(tmp_path / "limited/study.toml", "request_tokens = 3000", "request_tokens = 9000")
    assert "request limit: changed" in judge(Study(tmp_path / "limited")).changes
