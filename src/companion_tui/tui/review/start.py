"""The questions that lead to the desk: which file, whose, when, and how it is to be read."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from textual.content import Content

from companion_tui.base.files import write_atomic
from companion_tui.base.home import data_dir
from companion_tui.base.progress import Cancelled, Progress, in_thread
from companion_tui.base.text import clean, count, digest, one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.review import gold_check
from companion_tui.encounter.review.answers import Ambiguous, Choices, Log
from companion_tui.encounter.review.gold import GoldQuestion, load_gold
from companion_tui.encounter.review.intake import bring_in, usual_place
from companion_tui.encounter.review.logs import read_log, summary
from companion_tui.encounter.verdicts import keep_verdicts, weigh_turn
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona, persona_references
from companion_tui.prompt.configuration import Configuration
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.anchor import AnchorDialog
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.dialogs.form import Field, FormDialog
from companion_tui.tui.dialogs.persona import choose_persona
from companion_tui.tui.encounter.view import encounter_screens
from companion_tui.tui.importing.one_file import choose_file
from companion_tui.tui.widgets.text import MUTED, joined, model_words, plain

T = TypeVar("T")
_KINDS = "A spreadsheet, a Q:/A: log, or an export from ChatGPT, Claude or SillyTavern."


async def _ask(app: BaseApp, dialog: Dialog[T]) -> T:
    if (answer := await app.push_screen_wait(dialog)) is None:
        raise Cancelled
    return answer


async def _which_persona(app: BaseApp, likely: Persona | None = None) -> Persona:
    if likely and likely.reference not in persona_references():  # opened by its folder
        await app.fetch_sources(likely)
        return likely
    current = likely.reference if likely else ""
    if not (reference := await choose_persona(app, "Whom does the chatbot play?", current=current)):
        raise Cancelled
    persona = open_persona(reference)
    await app.fetch_sources(persona)
    return persona


async def _which_file(app: BaseApp) -> Path:
    return await choose_file(app, "Which file of answers?", _KINDS)


async def _weigh_first(app: BaseApp, review: Encounter) -> None:
    """Until all are weighed, the most doubtful is not known. Escape leaves the rest to the desk."""
    waiting = gold_check.to_weigh(review)

    async def weigh(progress: Progress) -> None:
        for done, turn in enumerate(waiting):
            progress("Press esc to begin now, while the rest are weighed.", done, len(waiting))
            check = await in_thread(partial(weigh_turn, review, turn), progress)
            keep_verdicts(review, turn, check)
            review.save()

    if waiting[1:]:
        with suppress(Cancelled):
            await app.run_async_job("Finding the most doubtful answers", weigh)


async def _read(app: BaseApp, file: Path, name: str) -> Log:
    """Ask whatever is in doubt, and then show the guess, which may be corrected."""
    choices = Choices()
    while True:
        try:
            log = await asyncio.to_thread(read_log, file, choices, name)
        except Ambiguous as doubt:
            options: list[tuple[Content, str]] = [
                (joined(value, plain(about, MUTED)), value) for value, about in doubt.options
            ]
            value = await _ask(app, ChoiceDialog(file.name, options, text=doubt.question))
            choices = replace(choices, **{doubt.choice: value})
            continue
        first = next((answer for answer in log.answers if answer.question), log.answers[0])
        shown = (
            f"{summary(log, file.name)}\n\nQuestion: {one_line(first.question, 110) or '(none)'}"
            f"\nAnswer: {one_line(first.reply, 110)}"
        )
        ways = [("That is right", True), ("Read it another way…", False)]
        if await _ask(app, ChoiceDialog("Is this right?", ways, text=shown)):
            return log
        choices = await _ask(app, _corrections(choices))


def _corrections(choices: Choices) -> FormDialog[Choices]:
    column = "A column's heading or number, or none. Leave it empty for the guess."
    fields = [
        Field("question_column", "Questions", choices.question_column, column),
        Field("answer_column", "Answers", choices.answer_column, "A column's heading or number."),
        Field("anchor_column", "Anchors", choices.anchor_column, column),
        Field("speaker", "Chatbot", choices.speaker, "Its label, in a log of speakers."),
    ]
    return FormDialog(
        "How to read it", fields, lambda typed: replace(choices, **typed), verb="Read"
    )


async def review_file(
    app: BaseApp,
    file: Path,
    persona: Persona | None,
    anchor: Anchor | None,
    when: str | None = None,
) -> None:
    out = usual_place(file)
    if out.exists():
        ways = [("Go on with that review", True), ("Add this file's new answers to it", False)]
        if await _ask(app, ChoiceDialog(file.name, ways, text=f"{out.name} is already there.")):
            app.open_encounter(out)
            return
    persona = persona or await _which_persona(app)
    log = await _read(app, file, persona.name)
    if when:
        anchor = persona.anchor(when)
    elif not all(answer.when for answer in log.answers):
        anchor = await _ask(app, AnchorDialog(persona, anchor))
    for screen in encounter_screens(app):  # one of them may hold `out`
        if not await screen.may_leave():
            return
    job = partial(bring_in, log, file.name, persona, anchor, out)
    review = await app.run_job("Bringing in the answers", job)
    await _weigh_first(app, review)
    app.open_encounter(review)


async def review_pasted(
    app: BaseApp, text: str, persona: Persona | None, anchor: Anchor | None
) -> None:
    """It is kept as a file, named by its words, so that pasting it again finds the same review."""
    file = data_dir() / "encounters" / f"pasted-{digest(clean(text))[:8]}.txt"
    write_atomic(file, clean(text))
    await review_file(app, file, persona, anchor)


async def open_file(app: BaseApp, file: Path, when: str | None) -> None:
    """An interview among a person's papers looks just like a chatbot's log."""
    ways = [("A chatbot's answers, to review", True), ("Papers, to make a persona from", False)]
    if usual_place(file).exists() or await _ask(app, ChoiceDialog(f"What is {file.name}?", ways)):
        await review_file(app, file, None, None, when)
    else:
        from companion_tui.tui.importing.screen import open_place

        open_place(app, None, None, paths=[file])


async def _ask_again(app: BaseApp, check: Encounter, questions: Sequence[GoldQuestion]) -> None:
    configuration = Configuration(check.persona(), questions[0].as_anchor(), app.model())

    async def ask(progress: Progress) -> None:
        progress("Asking", len(check.transcript.turns), len(questions))
        async for turn in gold_check.ask_again(check, questions, configuration):
            progress("Asking", turn.number, len(questions))

    await app.with_consent(lambda: app.run_async_job("Asking the gold set's questions", ask))


async def choose_work(app: BaseApp, persona: Persona | None, anchor: Anchor | None) -> None:
    likely, persona = persona, await _which_persona(app, persona)
    anchor = anchor if likely and likely.folder == persona.folder else None
    work, questions = "file", load_gold(persona).asked
    if questions:
        ways = [
            ("Review a file of answers…", "file"),
            ("Check a file of answers against the gold set…", "gold"),
            (f"Ask the gold set's questions again ({model_words(app.choice.name)})", "ask"),
        ]
        held = f"The gold set of {persona.name} has {count(len(questions), 'question')}."
        work = await _ask(app, ChoiceDialog("Review answers", ways, text=held))
    if work == "file":
        await review_file(app, await _which_file(app), persona, anchor)
        return
    check = gold_check.start_check(persona, questions, None)
    if work == "ask":
        await _ask_again(app, check, questions)
    else:
        file = await _which_file(app)
        log = await _read(app, file, persona.name)
        await asyncio.to_thread(gold_check.take_answers, check, questions, log, file.name)
    await _weigh_first(app, check)
    app.tell(f"{gold_check.tally(gold_check.compare_all(check, questions))}.")
    app.open_encounter(check)
