"""Sentences to tick, beside the label that they make. Each change is saved in the transcript."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from rich.table import Table
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from companion_tui.base.errors import InputError
from companion_tui.base.files import unused_path
from companion_tui.base.paths import shortened, typed_path
from companion_tui.base.text import clean, count, for_display, one_line, slug
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import LabelPlan
from companion_tui.export.label import Label, Piece
from companion_tui.export.label_files import check_name, save_label
from companion_tui.export.publication import Publication
from companion_tui.export.remarks import listed_sentences
from companion_tui.export.trimming import Kept, kept_words, read_kept
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.dialogs.form import Field, FormDialog
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.workers import beside, flow, restart

_STYLES = {"theirs": "italic $secondary", "doubted": "underline", "cut": MUTED, "note": "$primary"}
_RAISED = str.maketrans("0123456789,", "⁰¹²³⁴⁵⁶⁷⁸⁹ ")
_FILES = [
    ("A web page, to print from a browser", (".html",)),
    ("A Word file, for a designer", (".docx",)),
    ("Both", (".html", ".docx")),
]
_SAVE_AFTER = 0.5  # seconds; a long transcript is not rewritten for every key
_MOST_WARNINGS, _MOST_ROWS = 6, 120


def open_label(app: BaseApp, encounter: Encounter) -> None:
    async def open_it() -> None:
        turns = [turn for turn in encounter.transcript.turns if turn.reply.strip()]
        if not turns:
            raise InputError("There is no reply to put on a label yet.", "Ask a question first.")
        await app.push_screen(LabelScreen(await asyncio.to_thread(Publication, encounter, turns)))

    beside(app, open_it)


class LabelScreen(CompanionScreen):
    HELP = """
    Space keeps or cuts a sentence. On a question, it takes the whole exchange in or out. Every cut
    is marked on the label, and a doubt that you leave in is printed in a note. To settle a doubt,
    go back and rule on it. Your choices are saved with the encounter.
    """
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = "#sentences"
    BINDINGS = [
        Binding("space", "tick", "keep/cut", id="label.tick", tooltip="Keep this, or cut it"),
        Binding("w", "write", "write", id="label.write", tooltip="Write it, as HTML or Word"),
        Binding("p", "preview", "preview", id="label.preview", tooltip="The label, or the list"),
        Binding("t", "title", "title", id="label.title", tooltip="The title and introduction"),
        Binding(
            "d", "cut_doubts", "cut doubts", id="label.doubts", tooltip="Cut every doubted sentence"
        ),
        Binding("k", "kind", "wall/handout", id="label.kind", tooltip="A wall label, or a handout"),
    ]

    def __init__(self, whole: Publication) -> None:
        super().__init__()
        self._whole, self._encounter = whole, whole.encounter
        self._blocks = {block.turn.number: block for block in whole.blocks}
        self._lines = {number: listed_sentences(block) for number, block in self._blocks.items()}
        self._plan = whole.transcript.label or LabelPlan()
        self._is_unsaved = False
        try:
            self._kept: Kept = read_kept(whole.transcript, self._plan.keep)
        except InputError:  # edited by hand since
            self._kept = {}
        self._is_long = sum(map(len, self._lines.values())) > _MOST_ROWS
        self._rows = self._listed()

    def _listed(self) -> list[tuple[int, int]]:
        """Turn and sentence, with 0 for the question. A long list opens only what is chosen."""
        return [
            (turn, number)
            for turn, lines in self._lines.items()
            for number in range(1 if self._is_long and turn not in self._kept else len(lines) + 1)
        ]

    def compose(self) -> ComposeResult:
        yield Static(id="heading")
        with Horizontal(id="panes"):
            yield OptionList(*(self._row(*row) for row in self._rows), id="sentences")
            with VerticalScroll(id="preview"):
                yield Static(id="label")
        yield Static(id="standing")

    def on_mount(self) -> None:
        self.query_one("#sentences").border_title = "What to keep"
        self.query_one("#preview").border_title = "The label"
        self._draw()

    def _row(self, turn: int, number: int) -> Table:
        """A grid, so that a wrapped sentence hangs clear of its sign."""
        kept, lines = self._kept.get(turn, set()), self._lines[turn]
        if number:
            line = lines[number - 1]
            sign = f"{'⚐' if line.is_doubted else ' '} {'●' if number in kept else '○'} {number:>2}"
            words = Text(for_display(line.text), "" if number in kept else "dim")
            if line.is_doubted:
                words.append(f"  {line.standing}", self.app.current_theme.warning or "")
            elif line.standing:
                words.append(f"  {line.standing}", "dim italic")
        else:
            asked = self._blocks[turn].turn
            sign = "●" if len(kept) == len(lines) else "◐" if kept else "○"
            words = Text(one_line(for_display(asked.question), 200), "bold")
            words.append(f"  turn {turn}, {asked.as_anchor().words()}", "dim not bold")
        grid = Table.grid(padding=(0, 1))
        grid.add_column(no_wrap=True, width=len(sign))
        grid.add_row(sign, words)
        return grid

    def _label(self) -> Label:
        return Label(self._encounter, self._plan.but(keep=kept_words(self._kept)), self._whole)

    def _draw(self) -> None:
        kind = plain("Handout" if self._plan.kind == "handout" else "Wall label", "bold")
        heading, standing = (
            [kind],
            plain("Press space on a question to put it on the label.", MUTED),
        )
        preview = plain("Nothing is chosen yet.", MUTED)
        if any(self._kept.values()):
            label = self._label()
            heading += [plain(count(label.word_count, "word")), plain(one_line(label.title), MUTED)]
            preview = Content("\n\n").join(_drawn(label))
            more = f" ({len(label.warnings) - 1:,} more)" * bool(label.warnings[1:])
            said = [plain(f"⚐ {warning}{more}", "$warning") for warning in label.warnings[:1]]
            standing = joined(*said, plain(" ".join(label.advice), MUTED), between="\n")
        self.query_one("#heading", Static).update(joined(*heading))
        self.query_one("#label", Static).update(preview)
        self.query_one("#standing", Static).update(standing)

    def _changed(self, *turns: int) -> None:
        listing = self.query_one(OptionList)
        if (rows := self._listed()) != self._rows:
            self._rows, here = rows, listing.highlighted
            listing.set_options([self._row(*row) for row in rows]).highlighted = here
        for place, row in enumerate(self._rows):
            if row[0] in turns:
                listing.replace_option_prompt_at_index(place, self._row(*row))
        self._encounter.transcript.label = self._plan.but(keep=kept_words(self._kept))
        self._is_unsaved = True
        self._draw()
        restart(self, "save", self._save_soon)

    async def _save_soon(self) -> None:
        await asyncio.sleep(_SAVE_AFTER)
        self.keep_work()

    def keep_work(self) -> None:
        if self._is_unsaved:
            self._is_unsaved = False
            with self.app.reporting():
                self._encounter.save()

    async def may_leave(self) -> bool:
        self.keep_work()
        return True

    @on(OptionList.OptionSelected)
    def action_tick(self) -> None:
        listing = self.query_one(OptionList)
        if listing.has_focus and listing.highlighted is not None:
            turn, number = self._rows[listing.highlighted]
            kept, every = self._kept.get(turn, set()), set(range(1, len(self._lines[turn]) + 1))
            self._kept[turn] = kept ^ {number} if number else set() if kept else every
            self._changed(turn)

    def action_cut_doubts(self) -> None:
        cut = 0
        for turn, kept in self._kept.items():
            doubted = {number for number in kept if self._lines[turn][number - 1].is_doubted}
            kept -= doubted
            cut += len(doubted)
        self._changed(*self._kept)
        self.app.tell(f"Cut {count(cut, 'sentence')}." if cut else "No kept sentence is doubted.")

    def action_kind(self) -> None:
        self._plan = self._plan.but(kind="wall" if self._plan.kind == "handout" else "handout")
        self._changed()

    def action_preview(self) -> None:
        is_shown = self.query_one("#preview").has_focus
        self.set_class(not is_shown, "-previewing")
        self.query_one("#sentences" if is_shown else "#preview").focus()

    @flow
    async def action_title(self) -> None:
        own = "A few words of your own. They are set apart from the generated ones."
        fields = [
            Field("title", "Title", self._plan.title, placeholder="the speaker's name"),
            Field("introduction", "Introduction", self._plan.introduction, own, lines=5),
        ]
        if typed := await self.app.push_screen_wait(FormDialog("The label", fields, dict)):
            title, introduction = one_line(clean(typed["title"])), clean(typed["introduction"])
            self._plan = self._plan.but(title=title, introduction=introduction.strip())
            self._changed()

    async def _agrees(self, heading: str, text: str, yes: str) -> bool:
        return not text or bool(await self.app.push_screen_wait(ConfirmDialog(heading, text, yes)))

    @flow
    async def action_write(self) -> None:
        label = self._label()
        warnings = label.warnings[:_MOST_WARNINGS]
        if left := len(label.warnings) - len(warnings):
            warnings.append(f"And {left:,} more.")
        private = label.publication.privacy_warning()
        if not (
            await self._agrees("Write it with these doubts?", "\n".join(warnings), "Write it")
            and await self._agrees("Include private documents?", private, "Include them")
            and (suffixes := await self.app.push_screen_wait(ChoiceDialog("Write it as", _FILES)))
        ):
            return
        usual = unused_path(Path(f"{slug(label.title) or 'wall'}-label{suffixes[0]}").absolute())
        dialog = LineDialog("File", shortened(usual), check=lambda name: check_name(Path(name)))
        if not (name := await self.app.push_screen_wait(dialog)):
            return
        path = typed_path(name).absolute()
        paths = [path.with_suffix(suffix) for suffix in suffixes] if suffixes[1:] else [path]
        there = "\n".join(f"{path} already exists." for path in paths if path.exists())
        if await self._agrees("Replace the file?", there, "Replace"):
            for path in paths:
                await asyncio.to_thread(save_label, label, path)
            self.app.tell(f"Wrote {' and '.join(map(shortened, paths))}")


def _styled(pieces: list[Piece], style: str = "") -> Content:
    return Content("").join(
        plain(
            p.text.translate(_RAISED) if p.style == "note" else p.text, _STYLES.get(p.style, style)
        )
        for p in pieces
    )


def _drawn(label: Label) -> Iterator[Content]:
    yield plain(label.banner.upper(), "$primary")
    yield joined(plain(label.title, "bold"), plain(label.subtitle, MUTED), between="\n")
    yield from map(plain, label.introduction)
    for exchange in label.exchanges:
        first, *others = map(_styled, exchange.paragraphs)
        asked = plain(exchange.question, "bold $primary")
        yield joined(asked, plain(exchange.speaker, MUTED), first, between="\n")
        yield from others
    notes = [
        plain(
            f"{note.number}. {note.cited}" + "".join(f" “{words}”" for words in note.passages),
            "$warning" if note.is_doubt else MUTED,
        )
        for note in label.footnotes
    ]
    yield from [joined(*notes, between="\n")] * bool(notes)
    yield joined(
        plain(label.notice), _styled(label.key, MUTED), plain(label.rights, MUTED), between="\n"
    )
