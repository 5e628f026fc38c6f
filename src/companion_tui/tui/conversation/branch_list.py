"""Every branch of an encounter, each known by its last question."""

from companion_tui.base.text import count, one_line
from companion_tui.encounter.branches import tip
from companion_tui.encounter.encounter import Encounter
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.widgets.text import MUTED, joined, model_words, plain


def branch_dialog(encounter: Encounter) -> ChoiceDialog[int]:
    """It answers with the number of the chosen branch's last turn."""
    transcript, choices = encounter.transcript, []
    followed = {turn.parent for turn in transcript.turns}
    for last in (turn for turn in transcript.turns if turn.number not in followed):
        length = count(len(transcript.thread(last.number)), "turn")
        facts = joined(last.as_anchor().words(), model_words(last.model), length).stylize(MUTED)
        choices.append((plain(f"{one_line(last.question, 60)}\n  ") + facts, last.number))
    return ChoiceDialog("Branches", choices, tip(transcript, encounter.head))
