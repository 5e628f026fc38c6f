"""Two anchors compared."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.widgets import Static

from companion_tui.base.text import count, one_line
from companion_tui.persona.persona import Persona
from companion_tui.spec.compare import HEADINGS, Comparison
from companion_tui.spec.render import source_words
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.spec.claims import Claim, Claims
from companion_tui.tui.widgets.text import MUTED, joined, plain


def _claims(comparison: Comparison) -> Iterator[Claim]:
    for change in comparison.changes:
        first = source_words(comparison.later, change.after[0]) if change.after else ""
        label = joined(one_line(change.text), plain(first and f"from {first}", MUTED), between="\n")
        yield Claim(HEADINGS[change.kind], label, [*change.after, *change.before])
    for reading, changes in comparison.turning_points():
        firsts = [change.after[0] for change in comparison.changes if change.after]
        facts = list({fact.id: fact for fact in firsts if fact.document == reading.id}.values())
        label = joined(
            source_words(comparison.later, facts[0]), plain(count(changes, "change"), MUTED)
        )
        yield Claim("Documents at the turning point", label, facts)


class ChangesScreen(CompanionScreen):
    HELP = (
        "What they came to believe, and what they dropped. A change is listed with the sentence "
        "in which it first shows."
    )
    AUTO_FOCUS = "OptionList"
    DEFAULT_CSS = "ChangesScreen #summary { padding: 0 1; }"

    def __init__(self, persona: Persona, comparison: Comparison) -> None:
        super().__init__()
        self._persona, self._comparison = persona, comparison
        self._claims = Claims(persona, "Changes (interpretation)")

    def compose(self) -> ComposeResult:
        title = joined(plain("Two anchors", "bold"), one_line(self._persona.name), between="   ")
        yield Static(title, classes="heading")
        yield Static(plain(self._comparison.summary(), MUTED), id="summary")
        yield self._claims

    def on_mount(self) -> None:
        nothing = Claim("", plain("The evidence shows no change.", MUTED), ())
        self._claims.show(list(_claims(self._comparison)) or [nothing])

    def action_back(self) -> None:
        if not self._claims.step_back():
            super().action_back()
