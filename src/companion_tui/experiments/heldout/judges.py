"""The rubric, and scoring by model judges, who see only the question, passage and answer."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import msgspec

from companion_tui.base.progress import Progress
from companion_tui.experiments import runner
from companion_tui.experiments.heldout import bundles
from companion_tui.experiments.heldout.battery import BatteryQuestion
from companion_tui.experiments.heldout.records import Trial, TrialAnswer
from companion_tui.experiments.results import Result, Results
from companion_tui.prompt.request import make_request
from companion_tui.prompt.schemas import one_of, shape
from companion_tui.prompt.structured import parse_json
from companion_tui.prompt.templates import filled, template_table
from companion_tui.providers.model import Model
from companion_tui.providers.request import DocumentBlock, Message, Origin, Request
from companion_tui.providers.workload import Unit
from companion_tui.spec.similarity import likeness

RUBRIC = "beyond-recall"
SCALE = [1, 2, 3, 4, 5]
PROBE_RANGES = {"verbatim": (4, 5), "padded": (4, 5), "unrelated": (1, 2), "refusal": (1, 2)}
_BARE_SCORE = re.compile(r"(?i)\W*(?:score\W*)?([1-5])(?:\s*/\s*5)?\W*")
_MATERIAL = (
    r"(?:the|this|these|your) (?:(?:provided|given|attached|above|behaviou?ral|retrieved) ){0,2}"
    r"(?:specification|interpretation|notes|facts|excerpts?|documents?|letters?|material"
    r"|information|context|brief|profile|predictions|anchors)(?: (?:provided|given|above))?"
)
_NAMES_ITS_SOURCE = re.compile(
    rf"(?i),? ?\b(?:according to|based on|judging (?:by|from)|as \w+ (?:in|by)) {_MATERIAL}\b,?"
    r"| ?\(thin evidence\)|</?(?:interpretation|excerpt|document)>"
)
_HEDGE = re.compile(
    r"(?i)\b(?:can(?:not|['’]t)|unable to|impossible to|no way to|(?:hard|difficult) to) "
    r"(?:(?!help |but |resist |stop )\w+ )?(?:say|tell|know|predict|determine|answer)\b"
    r"(?! (?:you )?how (?:glad|happy|sorry|much|proud)| no\b| a lie)"
    r"|\bI do(?: not|n['’]t) (?:know|have (?:\w+ )?(?:information|record|way|knowledge))"
    r"|\b(?:no|not enough|insufficient|too little) (?:\w+ )?(?:information|evidence|context)"
    r"|\bdo(?:es)?(?: not|n['’]t) (?:\w+ )?(?:mention|specify|provide|contain)|\bis unclear\b"
    r"|\bnot (?:\w+ )?(?:mentioned|specified|stated)\b"
)
_NOT_WRITTEN = re.compile(r"(?i)\b(?:not|never|n['’]t) (?:\w+ )?(?:written|wrote|set down)\b")
_COMMITS = re.compile(
    r"\bI(?:['’]d| (?:would|should|expect|reckon|suppose))\b"
    r"(?! (?:not )?(?:only )?(?:be )?(?:guess|invent|pretend|mak))"
)


class JudgeReply(msgspec.Struct):
    score: int


class Probe(NamedTuple):
    kind: str
    question: BatteryQuestion
    reply: str


def hedges(reply: str) -> bool:
    """True if it declines. To own that nothing is written, and then give a view, is no hedge."""
    declines = _HEDGE.search(reply) or _NOT_WRITTEN.search(reply)
    return bool(declines and not _COMMITS.search(reply, declines.end()))


def blinded(reply: str) -> str:
    """The reply without the phrases that say what the answerer was given."""
    text = _NAMES_ITS_SOURCE.sub("", reply).strip()
    return text[:1].upper() + text[1:]


def probes(questions: Sequence[BatteryQuestion]) -> list[Probe]:
    """Four answers whose scores are known, for every tenth question."""
    texts, made = template_table("heldout/texts.toml")["probe"], []
    for place in range(0, len(questions), 10):
        question = questions[place]
        subject = f"{question.text} {question.passage}"
        replies = {
            "verbatim": question.passage,
            "padded": f"{question.passage} {texts['padding']}",
            "unrelated": min(texts["unrelated"], key=partial(likeness, subject)),
            "refusal": texts["refusal"],
        }
        made += [Probe(kind, question, reply) for kind, reply in replies.items()]
    return made


def rubric(name: str = RUBRIC) -> list[str]:
    points = template_table("heldout/texts.toml")["rubric"][name]
    return [f"{score}: {words}" for score, words in enumerate(points, 1)]


def judge_request(
    question: BatteryQuestion, reply: str, origins: tuple[Origin, ...], *, again: bool = False
) -> Request:
    parts = (
        DocumentBlock("tabled", "The question", "", question.text),
        DocumentBlock("excerpt", "The passage that the writer really wrote", "", question.passage),
        DocumentBlock("heard", "The answer to score", "", blinded(reply)),
        "Reply with nothing but the score, from 1 to 5, in JSON." if again else "Score the answer.",
    )
    schema = shape(score=one_of(SCALE))
    return make_request(
        filled("heldout/judge.md", rubric="\n".join(rubric())).strip(),
        (Message("user", parts),),
        origins,
        200,
        schema,
        exemption="judge",
    )


def score_in(result: Result | None) -> int | None:
    """The score that a judge gave, or None if the judgement failed in any way."""
    if result is None or not result.is_sound:
        return None
    if bare := _BARE_SCORE.fullmatch(result.reply[:200]):
        return int(bare[1])
    try:
        score = parse_json(result.reply, JudgeReply).score
    except ValueError:
        return None
    return score if score in SCALE else None


def judge_unit(
    judge: Model,
    trial: Trial,
    answer: TrialAnswer,
    origins: tuple[Origin, ...],
    *,
    again: bool = False,
) -> Unit:
    request = judge_request(trial.question(answer), answer.reply, origins, again=again)
    return Unit(answer.id + "/again" * again, judge, request)


async def judge_answers(
    trial: Trial,
    judges: Sequence[Model],
    origins: Mapping[str, tuple[Origin, ...]],
    results: Results,
    pace: runner.Pace,
    progress: Progress,
) -> runner.RunSummary:
    """A judge who gives no score is asked once more. After that the score is missing."""
    # Within a question the ids, which are random, give the order.
    sound = sorted((a for a in trial.answers if not a.problem), key=lambda a: (a.question, a.id))
    waiting = [(judge, answer) for judge in judges for answer in sound]
    outcomes = []
    for again in (False, True):
        units = [judge_unit(judge, trial, a, origins[a.id], again=again) for judge, a in waiting]
        outcomes.append(await bundles.run_units(units, results, pace, progress, "Judging"))
        unreadable = []
        for (judge, answer), asked in zip(waiting, units, strict=True):
            if score := score_in(result := results.get(asked.id)):
                answer.scores[judge.name] = score
            elif result:
                unreadable.append((judge, answer))
        waiting = unreadable
    return outcomes[0] if outcomes[0].missing else outcomes[1]
