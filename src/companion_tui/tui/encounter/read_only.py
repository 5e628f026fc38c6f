"""An encounter whose persona is not at hand. It can be read and flagged, but not continued."""

from companion_tui.encounter.encounter import Encounter
from companion_tui.tui.encounter.view import VIEW_COMMANDS, VIEW_KEYS, EncounterView
from companion_tui.tui.screen import CompanionScreen


class ReadOnlyScreen(CompanionScreen):
    AUTO_FOCUS = "QuestionBox"
    BINDINGS = [*VIEW_KEYS]
    PALETTE = VIEW_COMMANDS
    body: EncounterView

    def __init__(self, encounter: Encounter, reason: str) -> None:
        super().__init__()
        self.encounter, self._reason = encounter, reason
        self.body = EncounterView(encounter)
        self.panes = self.body.panes

    def on_mount(self) -> None:
        panes, subject = self.panes, self.encounter.transcript.persona
        self.body.header.show(subject.name, subject.fiction, None, "read only")
        self.body.timeline.display = panes.box.display = panes.review.can_ask_again = False
        panes.box.disabled = True
        panes.notices.show("closed", f"You can read and flag this, but not go on. {self._reason}")
        panes.sources.show_absent(f"The papers of {subject.name} are not here.")
        if turn := panes.conversation.current:
            panes.conversation.enter(turn)
