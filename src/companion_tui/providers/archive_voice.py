"""The voice that needs no model: it answers with the record's own sentences."""

from collections.abc import AsyncGenerator

from companion_tui.archive.passage import Passage
from companion_tui.base.text import one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.day import DAWN
from companion_tui.persona.persona import Persona
from companion_tui.providers.events import Cited, Ended, Event, Words
from companion_tui.providers.model import Model
from companion_tui.providers.profile import Profile
from companion_tui.providers.request import Request
from companion_tui.search.prose import is_quoted_within

# It searches every admitted document. The size only bounds what `context` shows and a turn lists.
_NOMINAL_CONTEXT_TOKENS = 32_000


def _credit(persona: Persona, passage: Passage) -> str:
    document = passage.document
    if document.translation_of:
        whose = " (a translation)"
    elif not document.is_own_words:
        name = persona.name_at(Anchor(document.date.latest if document.date else DAWN))
        whose = f" (the words of {document.writer or 'another'}, not of {name})"
    elif is_quoted_within(persona.text(document), passage.start, passage.end):
        whose = " (a quotation within it)"
    else:
        whose = ""
    return one_line(f"— {document.label}{whose}")


def spoken(request: Request) -> str:
    """The whole reply."""
    excerpts = (
        f"“{one_line(passage.text)}”\n{_credit(request.origins[0].persona, passage)}"
        for passage in request.passages
    )
    return "\n\n".join([request.preface or "I found no passage that answers this.", *excerpts])


class ArchiveVoice(Model):
    name = "archive"
    generates = False

    def __init__(self, context_tokens: int = 0) -> None:
        self.profile = Profile(
            context_tokens or _NOMINAL_CONTEXT_TOKENS,
            context_is_given=bool(context_tokens),
            is_free=True,
        )

    async def _stream(self, request: Request) -> AsyncGenerator[Event, None]:
        yield Words(spoken(request))
        cited = [Cited(passage.document.id, one_line(passage.text)) for passage in request.passages]
        yield Ended("complete", cited=tuple(cited))
