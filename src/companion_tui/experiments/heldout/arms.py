"""Each question under each condition, as a request, and what came back."""

from collections.abc import Iterator, Sequence

from companion_tui.base.text import estimate_tokens
from companion_tui.experiments import blinding
from companion_tui.experiments.heldout.battery import Question
from companion_tui.experiments.heldout.conditions import Condition, Materials, Unavailable
from companion_tui.experiments.heldout.trial import Answer, Arm
from companion_tui.experiments.results import Result
from companion_tui.persona.persona import Persona
from companion_tui.prompt.request import make_request
from companion_tui.prompt.templates import filled
from companion_tui.providers.request import Message, Origin, as_data
from companion_tui.providers.workload import Unit
from companion_tui.spec.model_cache import Asker

_REPLY_TOKENS = 300
_USABLE = 0.95  # of the context, since tokens are only estimated


def origin_of(persona: Persona, question: Question) -> Origin:
    return Origin(persona, tuple(filter(None, [persona.document(question.document)])))


def _unit(asker: Asker, condition: Condition, question: Question, materials: Materials) -> Unit:
    persona, anchor = materials.admission.persona, materials.admission.anchor
    request = make_request(
        filled(
            "heldout/answer.md",
            name=persona.name,
            date=anchor.words(),
            words=40 if asker.is_small else 100,
        ).strip(),
        (Message("user", (*materials.blocks(condition, question), as_data(question.text))),),
        (*materials.origins(condition), origin_of(persona, question)),
        _REPLY_TOKENS,
        admission=materials.admission,
        exemption="other-persona" if "other" in condition.parts else "",
    )
    return Unit(f"{condition.name}/{question.id}", asker.model, request)


def arms_of(
    asker: Asker,
    conditions: Sequence[Condition],
    questions: Sequence[Question],
    materials: Materials,
) -> Iterator[tuple[Arm, list[Unit]]]:
    """A condition is never cut down to fit, since it would then be another condition."""
    room = int(asker.context_tokens * _USABLE) - _REPLY_TOKENS
    for condition in conditions:
        arm, units = Arm(name=condition.name, title=condition.title), []
        try:
            for question in questions:
                units.append(_unit(asker, condition, question, materials))
                if (needed := units[-1].request.estimated_tokens()) > room:
                    raise Unavailable(
                        f"it takes about {needed:,} tokens, and there is room for {room:,}"
                    )
        except Unavailable as reason:
            arm, units = arm.but(excluded=str(reason)), []
        yield arm, units


def _why_unscored(result: Result | None) -> str:
    if result is None:
        return "no answer came"
    return "" if result.is_sound else result.problem or f"the answer is {result.status} or empty"


def answer_to(
    unit: Unit, result: Result | None, arm: Arm, question: Question, secret: str
) -> Answer:
    reply, sheets = result.reply.strip() if result else "", unit.request.messages[0].parts[:-1]
    return Answer(
        id=blinding.opaque_id(secret, unit.id, question.passage, reply),
        question=question.id,
        condition=arm.name,
        tokens=estimate_tokens(Message("user", sheets).as_text()) if sheets else 0,
        reply=reply,
        problem=_why_unscored(result),
    )
