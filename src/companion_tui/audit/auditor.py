"""The audit of one text at one anchor."""

from collections.abc import Sequence

from companion_tui.audit.findings import Findings, Flag
from companion_tui.audit.quotations import check_quotations
from companion_tui.audit.record import index_of
from companion_tui.audit.words import Words
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.providers.events import Cited


def audit(
    text: str,
    anchor: Anchor,
    persona: Persona | None = None,
    *,
    question: str = "",
    shown: Sequence[str] = (),
    cited: Sequence[Cited] = (),
    generated: bool = True,
) -> Findings:
    if persona is None:
        return Findings()
    heard = Words("\n\n".join([question, *shown]))
    return check_quotations(Words(text), admit(persona, anchor), heard, cited, generated)


def question_warnings(question: str, anchor: Anchor, persona: Persona | None) -> list[Flag]:
    return [f for f in audit(question, anchor, persona).flags if f.severity == "anachronism"]


def warm(persona: Persona) -> None:
    index_of(persona)
