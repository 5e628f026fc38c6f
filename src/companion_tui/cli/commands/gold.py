"""`companion gold`: hold new answers against those that people have ruled on."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from companion_tui.base.errors import CheckFailed, InputError, ServiceError
from companion_tui.base.text import count, one_line
from companion_tui.cli import options
from companion_tui.cli.logs import log_options, read_asking, weigh_all
from companion_tui.cli.model_options import model_options, with_model
from companion_tui.cli.output import remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.encounter.encounter import Encounter
    from companion_tui.encounter.review.answers import Choices
    from companion_tui.encounter.review.gold import GoldQuestion
    from companion_tui.encounter.review.gold_check import Comparison
    from companion_tui.persona.persona import Persona
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.model import Model


def _open(path: Path, persona: "Persona") -> "Encounter":
    from companion_tui.encounter.encounter import Encounter
    from companion_tui.encounter.resume import start_or_resume

    Encounter.open(path)  # a missing file is an error here, and no new encounter
    return start_or_resume(persona, None, path)[0]


def _list_questions(questions: "Sequence[GoldQuestion]", *, as_json: bool) -> None:
    from companion_tui.base.escaping import csv_text

    rows = [(q.question, q.moment or str(q.anchor), "") for q in questions]
    if as_json:
        say_json([{"question": question, "anchor": anchor} for question, anchor, _ in rows])
    else:
        say(csv_text(("question", "anchor", "answer"), rows), end="")


def _ask(check: "Encounter", questions: "Sequence[GoldQuestion]", choice: "ModelChoice") -> None:
    from companion_tui.cli.replies import has_failed
    from companion_tui.encounter.review.gold_check import ask_again
    from companion_tui.prompt.configuration import Configuration

    async def ask(model: "Model") -> None:
        configuration = Configuration(check.persona(), questions[0].as_anchor(), model)
        async for turn in ask_again(check, questions, configuration):
            remark(f"Question {turn.number} of {len(questions)}: {turn.status}")
            if has_failed(turn) and not turn.reply:
                raise ServiceError("The gold set was not checked.", turn.problem)

    with_model(choice, ask)


def _as_json(found: "Comparison") -> dict[str, Any]:
    return {
        "question": found.question.question,
        "anchor": str(found.question.anchor),
        "state": found.state,
        "reason": found.reason,
        "turn": found.turn.number if found.turn else None,
        "reply": found.turn.reply if found.turn else None,
        "approved": found.question.approved,
        "document": found.passage.document if found.passage else None,
        "quote": found.passage.quote if found.passage else None,
    }


def _show(found: "Comparison", persona: "Persona") -> None:
    from companion_tui.encounter.review.gold_check import STATES

    say(f"{STATES[found.state].capitalize()}: {one_line(found.question.question, 80)}")
    if found.turn and found.turn.reply:
        say(f"  Now: {one_line(found.turn.reply, 200)}")
    if found.question.approved:
        say(f"  Approved: {one_line(found.question.approved[-1], 200)}")
    say(f"  {found.reason}")
    if passage := found.passage:
        document = persona.document(passage.document)
        say(f"  {document.label if document else passage.document}: “{one_line(passage.quote)}”")
    say()


@click.command("gold")
@options.persona_argument
@click.argument("file", type=options.FILE, required=False)
@options.at_option
@click.option("--out", type=options.FILE, metavar="FILE", help="Keep the new answers here.")
@click.option("--questions", "lists", is_flag=True, help="Only print the questions, as CSV.")
@click.option(
    "--keep",
    type=options.FILE,
    metavar="TRANSCRIPT",
    help="Only add the decisions in a review that was made on another computer.",
)
@log_options
@model_options
@options.json_option
def command(
    reference: str,
    file: Path | None,
    when: str | None,
    out: Path | None,
    lists: bool,
    keep: Path | None,
    choices: "Choices",
    choice: "ModelChoice",
    as_json: bool,
) -> None:
    """Hold new answers against those that a person has ruled on.

    Asks the gold set's questions again, or takes their answers from FILE, which is any log that
    `review` reads, or the transcript of an earlier check. Exits 1 until every answer is one that
    a person has approved. With --at, only that anchor's questions are checked.

    \b
    Examples:
      companion gold stewart --model ollama:llama3.2 --out check.toml
      companion gold stewart new-answers.csv
      companion gold stewart check.toml
    """
    from companion_tui.encounter.review import gold, gold_check

    persona = options.ready_persona(reference)
    if keep:
        review = _open(keep, persona)
        if not any(r.decision for turn in review.transcript.turns for r in turn.reviews):
            raise InputError(f"No answer in {keep} is accepted or rejected.", "Review it first.")
        kept = gold.keep(review, review.transcript.turns)
        say(f"The gold set has {count(len(kept.asked), 'question')}.")
        return
    anchor = persona.anchor(when) if when else None
    questions = gold_check.questions_to_ask(gold.load_gold(persona), persona, anchor)
    if lists:
        _list_questions(questions, as_json=as_json)
        return
    if file and not choice.is_archive:
        raise InputError("A file of answers needs no model.", "Leave out FILE or --model.")
    if file and file.suffix.lower() == ".toml":
        check = _open(file, persona)
    else:
        check = gold_check.start_check(persona, questions, out)
        if file is None:
            _ask(check, questions, choice)
        else:
            log = read_asking(file, choices, persona.name)
            if others := gold_check.take_answers(check, questions, log, file.name):
                remark(f"Left out: {count(others, 'answer')} to questions not in the gold set.")
    weigh_all(check, gold_check.to_weigh(check))
    found = gold_check.compare_all(check, questions)
    wanting = [each for each in found if each.state != "approved"]
    if as_json:
        answers = list(map(_as_json, found))
        say_json({"ok": not wanting, "file": str(check.path), "answers": answers})
    else:
        for each in wanting:
            _show(each, persona)
        say(f"{gold_check.tally(found)}.")
    if wanting:
        path = shlex.quote(str(check.path))
        raise CheckFailed(
            f"{len(wanting):,} of {count(len(found), 'answer')} did not pass.",
            f"Look at them with `companion {path}`, "
            f"and then run `companion gold {shlex.quote(reference)} {path}`.",
        )
