"""A turn's request: the earlier turns, specification and lexicon, handed to `prompt`."""

from collections.abc import Sequence
from functools import partial

from companion_tui.audit.auditor import question_warnings
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.people import briefing, understand
from companion_tui.persona.people.corrections import load_corrections
from companion_tui.prompt.compose import Composition, compose
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.contents import Attachment, attach
from companion_tui.prompt.limit import request_limit
from companion_tui.spec.attachment import interpretation_for
from companion_tui.spec.brief import brief_tokens
from companion_tui.spec.life import whos_who_with_life

_PEOPLE_TOKENS, _SLOW_PEOPLE_TOKENS = 400, 120


def _interpretation(
    configuration: Configuration,
    admission: Admission,
    question: str,
    context_tokens: int,
    room: int,
) -> tuple[Attachment | None, str]:
    budget = min(
        room, brief_tokens(context_tokens, runs_on_cpu=configuration.model.profile.runs_on_cpu)
    )
    private = not configuration.keeps_private_back
    brief = interpretation_for(admission, question, configuration.spec, budget, private=private)
    if brief is None or not brief.text:
        return None, brief.remark if brief else ""
    block = attach("interpretation", brief.title, brief.about, brief.text, private=brief.private)
    return block, brief.remark


def _whos_who(
    configuration: Configuration, admission: Admission, question: str, context_tokens: int
) -> list[Attachment]:
    """Sent when it says what the documents will not: they are too many, or it has been added to."""
    model = configuration.model
    if not (model.generates and configuration.people):
        return []
    limit = request_limit(model, context_tokens, configuration.request_tokens)
    size = sum(document.end - document.start for document in admission.documents)
    is_cut = size / model.profile.chars_per_token > limit
    if not (is_cut or configuration.visitor or load_corrections(admission.persona).entries):
        return []
    who = whos_who_with_life(admission, private=not configuration.keeps_private_back)
    asked = understand(who, question, configuration.visitor)
    tokens = min(_SLOW_PEOPLE_TOKENS if model.profile.runs_on_cpu else _PEOPLE_TOKENS, limit // 30)
    text = briefing.briefing(who, asked, tokens)
    if not text:
        return []
    return [attach("people", briefing.TITLE, briefing.ABOUT, text, private=who.private)]


def compose_turn(
    configuration: Configuration,
    question: str,
    context_tokens: int,
    *,
    earlier: Sequence[Turn] = (),
    attachments: Sequence[Attachment] = (),
    instruction: str = "",
) -> Composition:
    """`earlier` comes from `history.recall`, which says what may be sent again."""
    admission = admit(configuration.persona, configuration.anchor)
    # No persona is given, so that withheld documents have no say in this.
    later_words = [flag.text for flag in question_warnings(question, admission.anchor, None)]
    is_interpreted = any(attachment.kind == "interpretation" for attachment in attachments)
    interpret = partial(_interpretation, configuration, admission, question, context_tokens)
    return compose(
        configuration,
        question,
        context_tokens,
        earlier=earlier,
        attachments=[*_whos_who(configuration, admission, question, context_tokens), *attachments],
        instruction=instruction,
        later_words=later_words,
        interpret=interpret if configuration.model.generates and not is_interpreted else None,
    )
