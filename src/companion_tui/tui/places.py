"""The other screens, by name. Each is imported only when someone goes there."""

from typing import NamedTuple


class Place(NamedTuple):
    """`tui/<name>/screen.py` has `open_place(app, persona, anchor)`."""

    name: str
    title: str
    help: str
    needs_persona: bool = True


PLACES = {
    place.name: place
    for place in (
        Place("importing", "Add documents", "Bring in letters from a file or a folder"),
        Place("catalog", "Catalog", "Correct dates, roles and titles; name moments"),
        Place("people", "Who's who", "People and places; correct them, or bring a family tree"),
        Place("check", "Check a text", "Look for anachronisms in any pasted text", False),
        Place("review", "Review answers", "Judge a chatbot's answers; check the gold set", False),
        Place("compare", "Compare moments", "Ask one question at every moment"),
        Place("committee", "Committee", "Several personas in one room", False),
        Place("chat_app", "Use your chat app", "The lines to add to its settings (MCP)"),
        Place("library", "Library", "Find, rename and compare saved encounters", False),
        Place("spec", "Specification", "A reading of how this person reasons"),
        Place("study", "Study", "Run and score a blind study"),
    )
}
