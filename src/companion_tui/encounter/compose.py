"""Choosing what goes into a request, within the model's budget."""

from collections.abc import Sequence
from dataclasses import dataclass

from companion_tui.archive.catalog import Document
from companion_tui.encounter.configuration import Configuration
from companion_tui.encounter.contents import Contents, describe
from companion_tui.encounter.history import safe_history
from companion_tui.encounter.transcript import Attachment, Turn
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.finding import find_passages
from companion_tui.providers.request import Origin, Request, Sheet


@dataclass(frozen=True)
class Composition:
    """A request, with the account of what went into it and what did not."""

    admission: Admission
    contents: Contents
    request: Request
    context_tokens: int
    left_out: Sequence[Document] = ()
    private: bool = False
    remarks: Sequence[str] = ()


def compose(
    configuration: Configuration,
    question: str,
    context_tokens: int,
    *,
    earlier: Sequence[Turn] = (),
    attachments: Sequence[Attachment] = (),
    instruction: str = "",
) -> Composition:
    persona, remote = configuration.persona, bool(configuration.model.service)
    admission = admit(persona, configuration.anchor)
    documents = [d for d in admission.documents if not (remote and d.private)]
    history = safe_history(earlier, admission, remote=remote)
    sheets = [Sheet("document", d.title, describe(d), persona.text(d), d.id) for d in documents]
    contents = Contents(question, sheets, history, (), attachments, instruction)
    private = any(item.private for item in (*documents, *history, *attachments))
    request = Request(
        configuration.framing(),
        contents.messages(),
        (Origin(persona, tuple(documents), private),),
        configuration.max_tokens,
        question=question,
        passages=tuple(find_passages(admission, question, among=documents)),
    )
    left_out = [d for d in admission.documents if remote and d.private]
    return Composition(admission, contents, request, context_tokens, left_out, private)
