"""A turn's request: the earlier turns, specification and lexicon, handed to `prompt`."""

from collections.abc import Sequence
from functools import partial

from companion_tui.audit.auditor import question_warnings
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import Admission, admit
from companion_tui.prompt.compose import Composition, compose
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.contents import Attachment, attach
from companion_tui.spec.attachment import interpretation_for
from companion_tui.spec.brief import brief_tokens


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
        attachments=attachments,
        instruction=instruction,
        later_words=later_words,
        interpret=interpret if configuration.model.generates and not is_interpreted else None,
    )
