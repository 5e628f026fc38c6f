"""Putting a test's answers before its model judges."""

from collections.abc import Mapping, Sequence

from companion_tui.base.progress import Progress
from companion_tui.experiments import runner
from companion_tui.experiments.heldout import judging
from companion_tui.experiments.heldout.trial import Answer, Trial
from companion_tui.experiments.results import Results
from companion_tui.providers.model import Model
from companion_tui.providers.request import Origin
from companion_tui.providers.workload import Unit


def judge_unit(
    judge: Model, trial: Trial, answer: Answer, origins: tuple[Origin, ...], *, again: bool = False
) -> Unit:
    request = judging.judge_request(trial.question(answer), answer.reply, origins, again=again)
    return Unit(answer.id + "/again" * again, judge, request)


async def judge_answers(
    trial: Trial,
    judges: Sequence[Model],
    origins: Mapping[str, tuple[Origin, ...]],
    results: Results,
    pace: runner.Pace,
    progress: Progress,
) -> runner.Outcome:
    """A judge who gives no score is asked once more. After that the score is missing."""
    # Within a question the ids, which are random, give the order.
    sound = sorted((a for a in trial.answers if not a.problem), key=lambda a: (a.question, a.id))
    waiting = [(judge, answer) for judge in judges for answer in sound]
    outcomes = []
    for again in (False, True):
        units = [judge_unit(judge, trial, a, origins[a.id], again=again) for judge, a in waiting]
        outcomes.append(await runner.run_units(units, results, pace, progress, "Judging"))
        unreadable = []
        for (judge, answer), asked in zip(waiting, units, strict=True):
            if score := judging.score_in(result := results.get(asked.id)):
                answer.scores[judge.name] = score
            elif result:
                unreadable.append((judge, answer))
        waiting = unreadable
    return outcomes[0] if outcomes[0].missing else outcomes[1]
