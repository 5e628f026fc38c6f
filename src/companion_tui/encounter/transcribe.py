"""Asks a model that can see to read handwriting. What it reads is marked unchecked."""

import asyncio
import io
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from companion_tui.archive.catalog import Document
from companion_tui.archive.readers import formats
from companion_tui.base.errors import CompanionError, InputError, ServiceError
from companion_tui.base.files import read_bytes
from companion_tui.base.progress import Progress, no_progress
from companion_tui.persona.persona import Persona
from companion_tui.prompt.request import make_request
from companion_tui.prompt.templates import template
from companion_tui.providers.model import Model
from companion_tui.providers.request import Message, Origin, Picture

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")
_LONGEST_SIDE = 2000
_BLANK = "[blank]"


def can_see(model: Model) -> bool:
    """Whether pictures can be put to it at all. Only its service knows if it understands them."""
    return model.generates and model.name.partition(":")[0] not in ("paste", "local")


def pages_of(persona: Persona, document: Document) -> "list[Callable[[], Image]]":
    """The pictures of this document. A page that it shares with another is never sent."""
    from companion_tui.archive.readers import pdf, picture

    source = persona.texts.sources[document.source]
    pages: list[Callable[[], Image]] = []
    for path in persona.texts.originals(source):
        reader = {"picture": picture, "pdf": pdf}.get(
            formats.READERS.get(formats.suffix_of(path.name), "")
        )
        if reader:
            content = read_bytes(path)
            total = _explained(partial(reader.page_count, content), path.name)
            pages += [partial(reader.page_picture, content, index) for index in range(total)]
    if not pages:
        raise InputError(f"“{document.title}” has no picture to read.", "Type its text instead.")
    others = [d for d in persona.catalog.documents if d.source == source.id and d.id != document.id]
    if not others:
        return pages

    def covered(each: Document) -> set[int]:
        first, last = (bisect_right(source.pages, at) - 1 for at in (each.start, each.end - 1))
        return set(range(first, last + 1))

    own = covered(document)
    if len(source.pages) != len(pages) or any(own & covered(other) for other in others):
        raise InputError(
            f"“{document.title}” shares a page with another document.", "Type its text instead."
        )
    return [pages[index] for index in sorted(own)]


def _explained(work: Callable[[], T], name: str) -> T:
    try:
        return work()
    except CompanionError:
        raise
    except Exception as error:  # each library has its own ways to fail on a broken file
        raise InputError(
            f"{name} is damaged or locked, so its pictures cannot be read.",
            "Type its text instead.",
        ) from error


def _as_sent(page: "Callable[[], Image]") -> Picture:
    """Drawn afresh, so that a camera's record of time and place stays behind."""
    image, buffer = page(), io.BytesIO()
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.info.clear()
    image.save(buffer, "JPEG", quality=88)
    return Picture("image/jpeg", buffer.getvalue())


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
        sent = await asyncio.to_thread(_explained, partial(_as_sent, page), document.title)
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
