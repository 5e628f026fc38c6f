"""The rubric, in view beside the answer: a row of keys for each axis, and one for the guess."""

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from companion_tui.base.text import one_line
from companion_tui.experiments.study.analysis import as_a_virtue
from companion_tui.experiments.study.conditions import GUESS_KEYS
from companion_tui.experiments.study.protocol import Axis
from companion_tui.experiments.study.scoring import LEVEL_KEYS, LEVELS, StudyScorer, guesses
from companion_tui.tui.widgets.text import MUTED, joined, plain, tagged

_SHORT_GUESSES = {
    "own": "Own words",
    "later": "Later account",
    "nothing": "Name only",
    "other": "Chatbot",
}
_TITLE, _CHOICE = 25, (9, 13, 12, 15)


def _choice(key: str, words: str, width: int, *, chosen: bool) -> Content:
    style = "bold reverse $primary" if chosen else ""
    shown = plain(f" {key}", style or "bold $primary") + plain(f" {words} ", style)
    return tagged(shown, key=key).pad_right(max(0, width - shown.cell_length))


def _descriptors(axis: Axis) -> list[Content]:
    said = {"High": axis.high, "Moderate": axis.moderate, "Failure": axis.failure}
    lines = [plain(f"{level:<9}") + plain(one_line(words), MUTED) for level, words in said.items()]
    return [plain(one_line(axis.asks), "italic"), *lines]


class Rubric(Static, can_focus=True):
    HELP = """
    Press one key in each row. The guess moves you on. "Cannot judge" is left out of the averages,
    and is not a zero. Voice is never scored: plain and faithful beats fluent and anachronistic.
    """
    ALLOW_SELECT = False
    DEFAULT_CSS = "Rubric { height: auto; }"
    BINDINGS = [
        *(
            Binding(key, f"screen.judge({row}, '{level}')", show=False)
            for row, keys in enumerate(LEVEL_KEYS)
            for key, level in zip(keys, LEVELS, strict=True)
        ),
        *(Binding(key, f"screen.guess('{name}')", show=False) for name, key in GUESS_KEYS.items()),
        *(
            Binding(key, f"screen.{action}", label, bool(label), id=f"score.{name}", tooltip=tip)
            for name, key, action, label, tip in (
                ("undo", "u,ctrl+z", "undo", "undo", "Undo"),
                ("note", "n", "note", "note", "Write a note, on voice or anything else"),
                ("flag", "m", "pick", "flag words", "Pick words to flag"),
                ("documents", "o", "documents", "documents", "Read the reference documents"),
                ("next", "right,enter", "step(1)", "next", "The next answer"),
                ("previous", "left", "step(-1)", "", "The answer before"),
                ("down", "down", "scroll_answer(1)", "", "Scroll the answer down"),
                ("up", "up", "scroll_answer(-1)", "", "Scroll the answer up"),
            )
        ),
    ]

    def show(self, scorer: StudyScorer, *, in_full: bool) -> None:
        """A short screen has the descriptors of the next axis only."""
        score, lines = scorer.score, list[Content]()
        waiting = next((axis for axis in scorer.axes if axis.id not in score.levels), None)
        for axis, keys in zip(scorer.axes, LEVEL_KEYS, strict=False):
            title = (
                f"{'›' if axis is waiting else ' '}{one_line(as_a_virtue(axis.title), _TITLE - 2)}"
            )
            choices = [
                _choice(key, LEVELS[level], width, chosen=score.levels.get(axis.id) == level)
                for key, level, width in zip(keys, LEVELS, _CHOICE, strict=True)
            ]
            lines.append(plain(title.ljust(_TITLE), "bold") + Content().join(choices))
            if in_full:
                lines += [*(" " + line for line in _descriptors(axis)), Content()]
        choices = [
            _choice(GUESS_KEYS[name], _SHORT_GUESSES.get(name, said), 0, chosen=score.guess == name)
            for name, said in guesses(scorer.state.seal).items()
        ]
        title = f"{' ' if waiting else '›'}Guess its source  "
        lines.append(plain(title, "bold") + Content().join(choices))
        if not in_full:
            hint = [plain("What was the model given? Your guess tests the blinding.", "italic")]
            hint += [Content(" ")] * 3
            lines += [" " + line for line in (_descriptors(waiting) if waiting else hint)]
        self.update(Content("\n").join(lines))
        self.border_title = joined("Rubric", "voice is never scored")

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
