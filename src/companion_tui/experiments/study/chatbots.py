"""Another chatbot's answers, read from a file, as one condition of a study."""

import re
from collections.abc import Sequence
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.text import count, one_line, slug, unused_id
from companion_tui.experiments.study.conditions import CONDITIONS
from companion_tui.experiments.study.protocol import Chatbot, ChatbotAnswer, Protocol
from companion_tui.persona.moments import in_order, moment_at
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import Moment


def read_chatbot(path: Path, persona: Persona, taken: Sequence[str] = ()) -> Chatbot:
    """Its condition is named after the file, unless that name is `taken`."""
    from companion_tui.encounter.review.answers import Ambiguous
    from companion_tui.encounter.review.logs import read_log

    if not path.is_file():
        raise InputError(
            f"{path} is not a condition, nor a file of another chatbot's answers.",
            f"Name such a file, or one of: {', '.join(CONDITIONS)}.",
        )
    try:
        log = read_log(path, name=persona.name)
    except Ambiguous as doubt:
        raise InputError(
            f"{path.name} could be read in more than one way. {doubt.question}",
            "Save it as one table, with columns headed question, answer and anchor.",
        ) from None
    answers = []
    for row in log.answers:
        try:
            moment = moment_at(persona, persona.anchor(row.when)) if row.when else None
        except InputError as error:
            cause = f"The anchor of {row.row} in {path.name} cannot be read. {error.cause}"
            raise InputError(cause, error.next_step) from None
        day = moment.anchor if moment else None
        answers.append(ChatbotAnswer(anchor=day, question=row.question, reply=row.reply))
    name = unused_id(slug(path.stem, 30) or "chatbot", {*CONDITIONS, *taken})
    return Chatbot(name=name, file=path.name, answers=answers)


def questions_in(chatbots: Sequence[Chatbot]) -> list[str]:
    asked = (answer.question for chatbot in chatbots for answer in chatbot.answers)
    return list({_wording(text): text for text in asked if text.strip()}.values())


def moments_in(chatbots: Sequence[Chatbot], persona: Persona) -> list[Moment]:
    days = {a.anchor.latest: a.anchor for c in chatbots for a in c.answers if a.anchor}
    own = {moment.anchor.latest: moment for moment in persona.profile.moments}
    return in_order([own.get(day) or moment_at(persona, persona.anchor(str(day))) for day in days])


def _wording(question: str) -> str:
    return re.sub(r"[\W_]+", "", question.casefold())


def replies_of(chatbot: Chatbot, protocol: Protocol) -> dict[tuple[str, str], str]:
    """The first reply to each question at each moment, by their ids.

    An answer with no anchor counts only if there is one moment, or a rater would meet it twice.
    """
    replies: dict[tuple[str, str], str] = {}
    questions = {_wording(question.text): question.id for question in protocol.questions}
    for answer in chatbot.answers:
        for moment in protocol.moments:
            day, is_only = moment.anchor.latest, len(protocol.moments) == 1
            is_then = answer.anchor.latest == day if answer.anchor else is_only
            if is_then and (question := questions.get(_wording(answer.question))):
                replies.setdefault((moment.id, question), answer.reply)
    return replies


def check_matched(protocol: Protocol) -> None:
    """Raises if a chatbot has no answer that the study can use."""
    for chatbot in protocol.chatbots:
        if replies_of(chatbot, protocol):
            continue
        if len(protocol.moments) > 1 and not any(answer.anchor for answer in chatbot.answers):
            raise InputError(
                f"{chatbot.file} does not say at which of {len(protocol.moments)} moments each "
                "answer was given.",
                "Give the file a column headed anchor, or give the study one moment, with --at.",
            )
        raise InputError(
            f"No answer in {chatbot.file} is to one of the study's questions at one of its moments."
            f" The first is to “{one_line(chatbot.answers[0].question, 80)}”."
            if chatbot.answers
            else f"The condition {chatbot.name} has no answers.",
            "Use the same wording and dates. Without --question and --at, the file's are used.",
        )


def match_words(chatbot: Chatbot, protocol: Protocol) -> str:
    used, cells = (
        len(replies_of(chatbot, protocol)),
        len(protocol.moments) * len(protocol.questions),
    )
    spare = len(chatbot.answers) - used
    return (
        f"{chatbot.file} answers {used:,} of the {count(cells, 'unit')} of {chatbot.name}."
        + " The rest count as empty." * (used < cells)
        + f" Not used, as repeats or for their wording or date: {count(spare, 'answer')}."
        * bool(spare)
    )
