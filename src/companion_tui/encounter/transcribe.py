"""Asks a model that can see to read handwriting. What it reads is marked unchecked."""

import asyncio

from companion_tui.archive.catalog import Document
from companion_tui.archive.pictures import PagePicture, pictures_of, source_pictures
from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.progress import Progress, no_progress
from companion_tui.persona.persona import Persona
from companion_tui.prompt.request import make_request
from companion_tui.prompt.templates import template
from companion_tui.providers.model import Model
from companion_tui.providers.request import Message, Origin, Picture

_LONGEST_SIDE = 2000
_BLANK = "[blank]"


def can_see(model: Model) -> bool:
    """Whether pictures can be put to it at all. Only its service knows if it understands them."""
    return model.generates and model.name.partition(":")[0] not in ("paste", "local")


def pages_of(persona: Persona, document: Document) -> list[PagePicture]:
    """The pictures of this document. A page that it shares with another is never sent."""
    source = persona.texts.sources[document.source]
    pages = source_pictures(source, persona.texts.originals(source))
    if not pages:
        raise InputError(f"“{document.title}” has no picture to read.", "Type its text instead.")
    others = [d for d in persona.catalog.documents if d.source == source.id and d.id != document.id]
    if not others:
        return pages
    own = pictures_of(document, source, pages)
    if any(set(own).intersection(pictures_of(other, source, pages)) for other in others):
        raise InputError(
            f"“{document.title}” shares a page with another document.", "Type its text instead."
        )
    return own


async def transcribe(
    persona: Persona, document: Document, model: Model, progress: Progress = no_progress
) -> str:
    """One request a page. Part of a reading is never passed off as the whole."""
    if not can_see(model):
        raise InputError(
            f"{model.name} cannot be shown pictures.",
            "Choose a model that can see, from Ollama, OpenAI or Anthropic.",
        )
    prompt = template("transcribe.md")
    origins = [Origin(persona, (document,))]
    pages, readings = await asyncio.to_thread(pages_of, persona, document), []
    for index, page in enumerate(pages):
        progress(f"Reading {document.title}", index, len(pages))
        sent = Picture("image/jpeg", await asyncio.to_thread(page.jpeg, _LONGEST_SIDE))
        message = Message("user", (sent, "Transcribe this page."))
        reply = await model.complete(
            make_request(prompt, [message], origins, 3000, exemption="transcription")
        )
        if reply.ended.status != "complete":
            raise ServiceError(
                f"Page {index + 1} of “{document.title}” was not read.", reply.ended.problem
            )
        readings.append(reply.text.strip())
    if text := "\n\n".join(reading for reading in readings if reading != _BLANK):
        return text
    raise ServiceError(f"The model saw no writing in “{document.title}”.", "Type it instead.")
