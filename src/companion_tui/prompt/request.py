"""The one door to every model. Nothing else builds or alters a `Request`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from companion_tui.archive.passage import Passage
from companion_tui.base.errors import CheckFailed
from companion_tui.persona.admission import Admission
from companion_tui.providers.request import DocumentBlock, Exemption, Message, Origin, Request


def make_request(
    system: str,
    messages: Sequence[Message],
    origins: Sequence[Origin],
    max_tokens: int = 700,
    schema: dict[str, Any] | None = None,
    *,
    admission: Admission | None = None,
    exemption: Exemption = "",
    standing_parts: int | None = None,
    preface: str = "",
    passages: Sequence[Passage] = (),
) -> Request:
    """A request that keeps to `admission`, or that names its `exemption` from the boundary.

    Given both, the persona's documents are still checked: the exemption covers only what is laid
    beside them. Raises `CheckFailed` if anything else would be sent.
    """
    if admission is None and not exemption:
        raise TypeError("A request needs an admission, or a named exemption.")
    request = Request(
        system,
        tuple(messages),
        tuple(origins),
        max_tokens,
        schema,
        exemption=exemption,
        standing_parts=standing_parts,
        preface=preface,
        passages=tuple(passages),
    )
    if admission:
        _check(request, admission)
    return request


def asking_for(request: Request, schema: dict[str, Any], note: str = "") -> Request:
    """The same request, held to `schema`, with any `note` of ours after its last words."""
    *earlier, last = request.messages
    if note:
        last = Message(last.role, (*last.parts, note))
    return replace(request, schema=schema, messages=(*earlier, last))


def _check(request: Request, admission: Admission) -> None:
    named = [(passage.document.id, passage.document.title) for passage in request.passages]
    for part in (part for message in request.messages for part in message.parts):
        if not isinstance(part, DocumentBlock):
            continue
        if part.kind in ("document", "excerpt"):
            named.append((part.document, part.title))
        elif part.kind not in ("interpretation", "people") and not request.exemption:
            raise _refusal(part.title, "it is not one of the persona's documents")
    for document_id, title in named:
        document = admission.persona.document(document_id)
        if document is None:
            raise _refusal(title, "it is not in the persona's catalog")
        if not admission.admits(document):
            raise _refusal(title, f"it is withheld ({admission.verdict(document).reason})")


def _refusal(title: str, why: str) -> CheckFailed:
    return CheckFailed(
        f"Nothing has been sent. The request held “{title}”, but {why}.",
        "If the catalog has just changed, try again.",
    )
