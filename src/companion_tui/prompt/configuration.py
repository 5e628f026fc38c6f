"""A persona as a configuration: documents, an anchor, a model and a framing prompt."""

import re
from dataclasses import dataclass
from string import Template
from typing import Literal

from companion_tui.base.files import read_text
from companion_tui.base.text import clean, digest
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.persona import Persona
from companion_tui.prompt.contents import reminder_in
from companion_tui.prompt.templates import template
from companion_tui.providers.model import Model

SpecMode = Literal["off", "on", "auto"]
_SPECIFICATION = "spec/framing.md"


def framing_template(persona: Persona) -> str:
    """The persona's own `prompt.md`, or ours."""
    own = persona.path_to_read("prompt.md")
    if own.exists():
        return read_text(own)
    return template("framing.md")


def with_specification(framing: str) -> str:
    """With the paragraph that lets the persona reason from one. A reminder stays last."""
    reminder = reminder_in(framing := framing.strip())
    return "\n\n".join([framing.removesuffix(reminder), template(_SPECIFICATION), reminder])


def prompt_source(persona: Persona) -> str:
    own = persona.path_to_read("prompt.md")
    return digest(framing_template(persona)) if own.exists() else "built-in"


def framing(persona: Persona, anchor: Anchor, given: str = "", name: str = "") -> str:
    """The framing prompt, or the one `given` in its place, filled in for the day."""
    moment = persona.profile.moment(anchor.moment)
    # A setting describes its own day, so it never goes with an earlier one.
    setting = moment.setting if moment and moment.anchor.latest <= anchor.day else ""
    text = Template(given or framing_template(persona)).safe_substitute(
        name=name or persona.name_at(anchor), date=anchor.words(), setting=setting
    )
    return re.sub(r"\n{3,}", "\n\n", clean(text)).strip()


@dataclass(frozen=True)
class Configuration:
    persona: Persona
    anchor: Anchor
    model: Model
    template: str = ""  # in place of the persona's framing prompt
    spec: SpecMode = "off"
    max_tokens: int = 700
    seat: str = ""
    overheard: bool = False  # other personas will hear the reply
    request_tokens: int = 0  # in place of the user's limit on a request's size
    visitor: str = ""  # who is asking, in their own words; never sent as it stands
    people: bool = True  # whether the who's who may be sent
    name: str = ""  # in place of the persona's name on the day

    @property
    def keeps_private_back(self) -> bool:
        return bool(self.model.service) or self.overheard

    def framing(self) -> str:
        own = self.template
        if self.spec != "off" and not own:
            own = with_specification(framing_template(self.persona))
        return framing(self.persona, self.anchor, own, self.name)
