"""Making a past turn's request again, from its receipt and the persona's documents."""

from companion_tui.base.errors import InputError
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Excerpt, Turn
from companion_tui.persona.earlier_texts import text_as_it_was
from companion_tui.prompt.contents import Contents, reminder_in
from companion_tui.prompt.request import make_request
from companion_tui.providers.request import DocumentBlock, Request


def _was_small(turn: Turn) -> bool:
    """Until turns recorded it, only the embedded models were treated as small."""
    return turn.model.startswith("local:") if turn.small_model is None else turn.small_model


def rebuild_request(encounter: Encounter, turn: Turn) -> Request:
    """For reading and hashing. It is the same as what was sent if its `sha256()` is the turn's."""
    transcript, persona = encounter.transcript, encounter.persona(turn)
    if turn.elsewhere:
        raise InputError(f"This was made elsewhere ({turn.elsewhere}), so its prompt is not known.")
    prompt = next((p for p in transcript.prompts if p.sha256 == turn.prompt_sha256), None)
    if prompt is None:
        raise InputError("The transcript does not hold this turn's prompt.", "Restore the file.")
    receipts = transcript.receipts(turn)

    def block(document_id: str, part: Excerpt | None = None) -> DocumentBlock:
        receipt, document = receipts.get(document_id), persona.document(document_id)
        text = text_as_it_was(persona, document_id, receipt.sha256) if receipt else None
        if text is None and document:
            text = persona.text(document)
        if receipt is None or text is None:
            where = "the transcript's receipts" if document else "the persona's catalog"
            raise InputError(f"{document_id} is no longer in {where}.", "Restore it there.")
        if part is None:
            return DocumentBlock("document", receipt.title, receipt.about, text, document_id)
        excerpt = text[part.start : part.end]
        return DocumentBlock(
            "excerpt", receipt.title, receipt.about, excerpt, document_id, part.start
        )

    def excerpts(*, standing: bool) -> list[DocumentBlock]:
        return [block(part.document, part) for part in turn.excerpts if part.standing == standing]

    sent_before = set(turn.history)
    contents = Contents(
        question=turn.question,
        standing=[*map(block, turn.documents), *excerpts(standing=True)],
        history=[earlier for earlier in transcript.turns if earlier.number in sent_before],
        beside=[*map(block, turn.chosen), *excerpts(standing=False)],
        attachments=transcript.attached_to(turn),
        instruction=turn.instruction,
        for_small_model=_was_small(turn),
        reminder=reminder_in(prompt.text),
    )
    return make_request(prompt.text, contents.messages(), (), turn.max_tokens, exemption="rebuilt")
