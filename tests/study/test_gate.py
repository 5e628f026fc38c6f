"""The gate opens only on people's scores for this very configuration."""

import json
import shutil

from tests.support.studies import (
    answered_study,
    by_condition,
    edit,
    give_scores,
    score_file,
    standing_of,
    succeed,
)


def gate(run, folder, *options):
    result = run("study", "gate", folder, "--json", *options)
    verdict = json.loads(result.stdout)
    assert result.exit_code == (0 if verdict["status"] == "passed" else 1)
    return verdict


def missed(verdict):
    return [check["what"] for check in verdict["checks"] if not check["met"]]


def test_unscored_never_passes(run, draft):
    assert gate(run, draft)["status"] == "unscored"
    succeed(run, "seal", draft)
    assert gate(run, draft)["status"] == "unscored"
    succeed(run, "run", draft)
    succeed(run, "score", draft, score_file(draft), "--by-model", "some-model")
    assert "A model's scores do not count" in gate(run, draft)["reason"]
    give_scores(run, draft, answers=standing_of(draft).answers[:-1])
    assert len(gate(run, draft)["queue"]) == 1
    give_scores(run, draft)
    assert gate(run, draft)["passed"]


def test_each_threshold_can_fail_it(run, answered):
    give_scores(run, answered, by_condition(primary="moderate", biography="high", bare="high"))
    assert missed(gate(run, answered)) == ["Total"]

    def once(level):
        def given(unit, axis):
            place = unit.moment[:4], unit.question, axis
            is_it = place[0] == "1905" and place[1] != "worth-what" and axis == "plausibility"
            return level if is_it else "high"

        return given

    give_scores(run, answered, once("failure"))
    assert missed(gate(run, answered)) == ["Contextual plausibility failures, %"]
    give_scores(run, answered, once("cannot-judge"))
    assert missed(gate(run, answered)) == ["Units judged, %"]
    give_scores(run, answered, lambda unit, axis: "cannot-judge")
    assert len(missed(gate(run, answered))) == 8


def test_two_raters_means_two_people(run, draft):
    edit(draft / "study.toml", "raters = 1", "raters = 2")
    succeed(run, "seal", draft)
    succeed(run, "run", draft)
    give_scores(run, draft)
    give_scores(run, draft, rater="rater  a")
    shutil.copy(next((draft / "scores").glob("*.toml")), draft / "scores/copy.toml")
    assert gate(run, draft)["status"] == "unscored"
    give_scores(run, draft, rater="Rater B")
    assert gate(run, draft)["passed"]


def test_a_change_needs_review_of_just_the_answers_that_it_touches(run, answered, server, tmp_path):
    give_scores(run, answered)
    assert gate(run, answered, *server.options())["passed"]
    assert len(gate(run, answered, "--model", "openai:newer")["queue"]) == 18
    edit(tmp_path / "writer/catalog.toml", "Letter 2", "On selling")
    verdict = gate(run, answered)
    assert (verdict["status"], verdict["changes"]) == (
        "needs-review",
        ["document letter-2: changed"],
    )
    assert len(verdict["queue"]) == 9 and all(key[:4] == "1915" for key in verdict["queue"])

    amended = succeed(run, "seal", answered, "--amend", "A better title").stdout
    assert "after 18 answers and 18 scores: A better title" in amended
    assert gate(run, answered)["status"] == "needs-review"
    succeed(run, "run", answered)
    assert len(server.requests) == 18 + 3  # the others stand, and are judged against it anew
    assert sorted(gate(run, answered)["queue"]) == sorted(verdict["queue"])
    assert json.loads(succeed(run, "packet", answered, "--queued", "--json").stdout)["answers"] == 9
    give_scores(run, answered, answers=standing_of(answered).queue)
    verdict = gate(run, answered)
    assert verdict["passed"] and "A better title" in verdict["amendments"][0]
    (answered / "seals/001.toml").unlink()
    assert gate(run, answered)["status"] == "broken-seal"


def test_every_model_must_pass(run, persona, server, tmp_path):
    options = "--also-model", "openai:second"
    folder = answered_study(run, tmp_path / "s", persona, server, *options, questions=["The mill?"])
    assert {request.body["model"] for request in server.requests} == {"scripted", "second"}
    give_scores(run, folder, lambda unit, axis: "failure" if "second" in unit.model else "high")
    checks = gate(run, folder)["checks"]
    assert {check["model"] for check in checks if not check["met"]} == {"openai:second"}


def test_a_rehearsal_is_labelled_and_never_passes(run, persona, tmp_path):
    folder = answered_study(run, tmp_path / "study", persona, None)
    give_scores(run, folder, by_condition(primary="high", biography="moderate", bare="failure"))
    assert gate(run, folder)["status"] == "rehearsal"
    (summary,) = json.loads(succeed(run, "report", folder, "--json").stdout)["studies"]
    assert set(summary["predictions"].values()) == {"unclear"}
    succeed(run, "packet", folder)
    for pattern in ("deposit.txt", "packet.html", "report.html", "report.md", "report.csv"):
        assert "rehearsal" in next(folder.rglob(pattern)).read_text("utf-8")


def test_a_new_prompt_for_the_persona_needs_new_answers(run, answered, persona, server):
    give_scores(run, answered)
    (persona.folder / "prompt.md").write_text("You are $name, on $date. Be brief.")
    assert "persona's prompt: changed" in gate(run, answered)["changes"]
    succeed(run, "seal", answered, "--amend", "A prompt of her own")
    succeed(run, "run", answered)
    assert sum(b"Be brief" in request.content for request in server.requests) == 12  # not bare
    assert json.loads(succeed(run, "score", answered, "--json").stdout)["queued"] == 12
