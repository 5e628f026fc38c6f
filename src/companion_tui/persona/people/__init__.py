"""The who's who: the people and places of a persona's papers, as they stood at an anchor."""

from companion_tui.persona.people.assemble import everything, whos_who
from companion_tui.persona.people.facts import Evidence, Fact, Person, WhosWho
from companion_tui.persona.people.questions import Understanding, understand

__all__ = [
    "Evidence",
    "Fact",
    "Person",
    "Understanding",
    "WhosWho",
    "everything",
    "understand",
    "whos_who",
]
