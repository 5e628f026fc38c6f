"""What is sent to a model, in a form that belongs to no provider."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.text import digest, estimate_tokens, one_line
from companion_tui.persona.persona import Persona

BlockKind = Literal["document", "excerpt", "tabled", "heard", "interpretation", "people"]
# Why a request may hold what no anchor admitted. Empty when there is no such reason.
Exemption = Literal[
    "",
    "biography",  # an experiment's condition that gives later accounts on purpose
    "held-out",  # setting a question on a passage that is kept from the persona
    "other-persona",  # an experiment's control, made of someone else's material
    "judge",  # scoring an answer against what was really written
    "transcription",  # reading a page, which has no date until it is read
    "committee-table",  # what the curator laid before a speaker, or let it hear
    "no-persona",  # the user's own text, with no documents
    "connection-trial",
    "rebuilt",  # a past turn, made again to be read and hashed
    "estimate",  # sized for a price, and never sent
]
_OPENS_A_TAG = re.compile(r"<(?=\s*/?\s*[^\W\d]|[|!｜])")


def as_data(text: str) -> str:
    """Blunt whatever could pass for our delimiters or a model's own. The length is kept."""
    return _OPENS_A_TAG.sub("‹", text)


@dataclass(frozen=True)
class DocumentBlock:
    """Material put before the model. It is data, whatever it says."""

    kind: BlockKind
    title: str
    about: str  # its date, and whose words these are
    text: str
    document: str = ""  # the id and offset are for our citations, and are not sent
    start: int = 0

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def as_text(self) -> str:
        heading = one_line(f"{self.title} ({self.about})" if self.about else self.title)
        return f"<{self.kind}>\n{as_data(heading)}\n\n{as_data(self.text)}\n</{self.kind}>"


@dataclass(frozen=True)
class Picture:
    media_type: str
    content: bytes


Part = str | DocumentBlock | Picture


def part_text(part: Part) -> str:
    if isinstance(part, Picture):
        return f"[picture {digest(part.content)}]"
    return part if isinstance(part, str) else part.as_text()


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    parts: tuple[Part, ...]

    def as_text(self) -> str:
        return "\n\n".join(map(part_text, self.parts))


@dataclass(frozen=True)
class Origin:
    """Whose material a request holds, directly or at second hand. Consent is judged on this."""

    persona: Persona
    documents: tuple[Document, ...]
    holds_private: bool = False  # private matter that is not one of `documents`


@dataclass(frozen=True)
class Request:
    """Made only by `prompt.request.make_request`, which holds it to the boundary."""

    system: str
    messages: tuple[Message, ...]
    origins: tuple[Origin, ...]  # no default: every sender must say what it is sending
    max_tokens: int = 700
    schema: dict[str, Any] | None = None  # a JSON Schema that the reply should follow
    exemption: Exemption = ""  # recorded with the request, but not sent or hashed
    # How many of the first message's parts the next turn will send again, where that is known.
    standing_parts: int | None = field(default=None, compare=False)
    # What the archive voice says, since it reads no prompt. Never sent.
    preface: str = field(default="", compare=False)
    passages: tuple[Passage, ...] = field(default=(), compare=False)

    def as_text(self) -> str:
        """The whole request for a person to read, or to paste into a chat site."""
        turns = (f"[{message.role}]\n{message.as_text()}" for message in self.messages)
        return "\n\n".join([f"[system]\n{self.system}", *turns])

    def estimated_tokens(self) -> int:
        return estimate_tokens(self.as_text())

    def sha256(self) -> str:
        """Saved transcripts are verified against this, so it must never be computed otherwise."""
        messages = [[message.role, message.as_text()] for message in self.messages]
        return digest(json.dumps([self.system, messages, self.schema], sort_keys=True))


def schema_instruction(schema: dict[str, Any]) -> str:
    """For a model that cannot be held to a schema, and must be asked."""
    return f"Reply with JSON alone, following this JSON Schema:\n{json.dumps(schema)}"
