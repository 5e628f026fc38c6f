"""Making a transcript of a log's answers, or adding them to one that was begun before."""

from collections import defaultdict
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import slug
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.elsewhere import add_turn_from_elsewhere
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.resume import start_or_resume
from companion_tui.encounter.review.answers import Answer, Log
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.persona import Persona


def usual_place(file: Path) -> Path:
    """The same each time, so that opening the file again goes on with its review."""
    return file.with_name(f"{slug(file.stem) or 'answers'}-review.toml")


def anchors_of(log: Log, persona: Persona, anchor: Anchor | None) -> list[Anchor]:
    """A row's own anchor stands before the one given for all."""

    def anchor_of(answer: Answer) -> Anchor:
        if not answer.when and anchor:
            return anchor
        if not answer.when:
            raise InputError(f"There is no date for {answer.row}.", "Give one, as in --at 1848.")
        try:
            return persona.anchor(answer.when)
        except InputError as error:
            cause = f"The anchor of {answer.row} cannot be read. {error.cause}"
            raise InputError(cause, error.next_step) from None

    return [anchor_of(answer) for answer in log.answers]


def bring_in(
    log: Log,
    file_name: str,
    persona: Persona,
    anchor: Anchor | None,
    out: Path,
    progress: Progress = no_progress,
) -> Encounter:
    """A saved transcript, not yet weighed. Answers that `out` has already are left as they are."""
    anchors = anchors_of(log, persona, anchor)
    if out.exists():
        encounter, _ = start_or_resume(persona, None, out)
        if not encounter.transcript.for_review:
            raise InputError(f"{out} is an encounter, and no review.", "Name another file.")
    else:
        encounter = Encounter.start(persona, anchor or anchors[0], out)
        encounter.transcript.title = f"Review of {file_name}"
        encounter.transcript.for_review = True
    held: defaultdict[tuple[object, ...], list[Turn]] = defaultdict(list)
    for turn in encounter.transcript.turns:
        held[turn.question, turn.reply, turn.as_anchor().day].append(turn)
    previous = 0
    for done, (answer, its_anchor) in enumerate(zip(log.answers, anchors, strict=True)):
        progress("Reading the answers", done, len(anchors))
        if twins := held[answer.question, answer.reply, its_anchor.day]:
            previous = twins.pop(0).number
            continue
        previous = add_turn_from_elsewhere(
            encounter,
            its_anchor,
            answer.question,
            answer.reply,
            origin=file_name,
            model=answer.model,
            row=answer.row,
            after=previous if answer.follows else 0,
        ).number
    encounter.save()
    return encounter


def unweighed(encounter: Encounter) -> list[Turn]:
    """Those never weighed, and those that lacked the evidence models if these have since come."""
    from companion_tui.search.models.evidence import evidence_ready

    has_models = evidence_ready()
    return [
        turn
        for turn in encounter.transcript.turns
        if turn.reply.strip()
        and (
            not turn.verdicts_sha256
            or (has_models and not turn.evidence_models and turn.voice != "excerpts")
        )
    ]
