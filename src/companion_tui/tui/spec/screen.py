"""A specification: its statements, their evidence, and the curator's corrections."""

import asyncio
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList, Static

from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.files import unused_path, write_atomic
from companion_tui.base.paths import typed_path
from companion_tui.base.text import count, one_line, slug
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.spec import corrections, render, store
from companion_tui.spec.brief import HEADINGS
from companion_tui.spec.compare import Comparison
from companion_tui.spec.overlay import CorrectedSpec, CorrectedStatement
from companion_tui.spec.records import LAYERS, Layer, Statement
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.anchor import AnchorDialog
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import agreed
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.keys import key_for
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.spec import building
from companion_tui.tui.spec.changes import ChangesScreen
from companion_tui.tui.spec.claims import Claim, Claims
from companion_tui.tui.spec.wording import Wording, WordingDialog
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.workers import flow

_ABOUT = (
    "A specification is a model's reading of how this person weighs things, drawn only from what "
    "they had written by the anchor. Every statement rests on their own sentences, and you can "
    "strike, reword or add to it. In an encounter it helps with questions that no letter covers."
)


def open_place(app: BaseApp, persona: Persona, anchor: Anchor | None) -> None:
    app.push_screen(SpecScreen(persona, anchor or persona.anchor()))


def _claim(spec: CorrectedSpec, entry: CorrectedStatement) -> Claim:
    statement, is_thin = entry.statement, spec.is_thin(entry.statement)
    style = "" if entry.stands else f"strike {MUTED}" if entry.state == "struck" else MUTED
    support = f"{'○' if is_thin else '●'} {spec.support_words(statement)}"
    label = joined(
        plain(one_line(statement.name), f"bold {style}".strip()),
        plain(one_line(statement.body), style),
        plain(render.state_words(entry), "$secondary"),
        plain(render.later_remark(spec, entry), "$warning"),
        plain(support, "$warning" if is_thin else MUTED),
        between="\n",
    )
    return Claim(HEADINGS[statement.layer], label, spec.evidence(statement))


def _every_fact(persona: Persona, spec: CorrectedSpec) -> Claim:
    about = " ".join([render.notice(persona, spec), *render.losses(spec)])
    label = joined("Every fact, in date order", plain(about, MUTED), between="\n")
    return Claim("How it was made", label, spec.stored.facts)


class SpecScreen(CompanionScreen):
    HELP = (
        f"{_ABOUT} Enter leads from a statement to its facts, and from a fact to its sentence. "
        "To use it, choose “Use the specification” from an encounter's menu."
    )
    AUTO_FOCUS = "OptionList"
    DEFAULT_CSS = """
    SpecScreen {
        #warning { padding: 0 1; color: $warning; }
        #empty { height: 1fr; padding: 1 2; }
    }
    """
    BINDINGS = [
        Binding("b", "build", "build", id="spec.build", tooltip="Build it, or bring it up to date"),
        Binding("u", "restore", "undo", id="spec.restore", tooltip="Take back this correction"),
        Binding("x,delete", "strike", "strike", id="spec.strike", tooltip="Strike the statement"),
        Binding("r", "reword", "reword", id="spec.reword", tooltip="Reword the statement"),
        Binding("a", "add", "add", id="spec.add", tooltip="Add a statement"),
        Binding("c", "compare", "compare", id="spec.compare", tooltip="Compare two anchors"),
        Binding("t", "test", "test", id="spec.test", tooltip="Test it on what they wrote next"),
        Binding("ctrl+t", "anchor", "anchor", id="spec.anchor", tooltip="Set the anchor"),
        Binding("e", "export", "export", id="spec.export", tooltip="Export it as Markdown"),
        Binding("ctrl+l", "app.choose_model", "model", id="spec.model", tooltip="Choose a model"),
    ]  # fmt: skip

    def __init__(self, persona: Persona, anchor: Anchor) -> None:
        super().__init__()
        self.persona, self.at = persona, anchor
        self.spec: CorrectedSpec | None = None
        self._claims = Claims(persona, "Interpretation, not their words")

    def subject(self) -> tuple[Persona, Anchor]:
        return self.persona, self.at

    def compose(self) -> ComposeResult:
        yield Static(classes="heading")
        yield Static(id="warning")
        yield Static(id="empty", classes="panel")
        yield self._claims

    def on_screen_resume(self) -> None:
        self._load()

    def _load(self, wanted: Statement | None = None) -> None:
        try:
            choice = store.to_read(admit(self.persona, self.at))
        except CompanionError as error:
            choice = store.SpecChoice(None, str(error))
        self.spec = spec = choice.spec
        title = plain("Specification", "bold"), one_line(self.persona.name), self.at.words()
        self.query_one(".heading", Static).update(joined(*title, between="   "))
        build = f"Press {key_for(self, 'spec.build')} to build it."
        remarks = f"{choice.remark} {render.stale_remark(spec) if spec else ''}".strip()
        warning, empty = self.query_one("#warning", Static), self.query_one("#empty", Static)
        warning.update(plain(f"! {remarks} {build}"))
        empty.update(joined(plain(remarks, "bold"), _ABOUT, build, between="\n\n"))
        warning.display, empty.display = bool(spec and remarks), not spec
        was_shown, self._claims.display = self._claims.display, bool(spec)
        if spec:
            claims = [_claim(spec, entry) for entry in spec.entries]
            ids = [entry.statement.id for entry in spec.entries]
            place = ids.index(wanted.id) if wanted and wanted.id in ids else self._claims.current
            self._claims.show([*claims, _every_fact(self.persona, spec)], place or 0)
            self._claims.listing.border_subtitle = plain(count(len(spec.standing), "statement"))
            if not was_shown:
                self._claims.listing.focus()
        self.refresh_bindings()

    @on(OptionList.OptionHighlighted)
    def _moved(self) -> None:
        self.refresh_bindings()

    @property
    def _entry(self) -> CorrectedStatement | None:
        place, entries = self._claims.current, self.spec.entries if self.spec else []
        return entries[place] if place is not None and place < len(entries) else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        entry = self._entry
        if action in ("strike", "reword"):
            return entry is not None and entry.state != "struck"
        if action == "restore":
            return entry is not None and entry.correction is not None
        return self.spec is not None or action not in ("add", "compare", "test", "export")

    def action_back(self) -> None:
        if not self._claims.step_back():
            super().action_back()

    @flow
    async def action_anchor(self) -> None:
        if anchor := await self.app.push_screen_wait(AnchorDialog(self.persona, self.at)):
            self.at = anchor
            self._load()

    @flow
    async def action_build(self) -> None:
        await building.build(self.app, self.persona, self.at)
        self._load()

    @flow
    async def action_test(self) -> None:
        from companion_tui.tui.spec.heldout import offer_test

        await offer_test(self.app, self.persona, self.at)

    @flow
    async def action_strike(self) -> None:
        if self.spec and (entry := self._entry):
            corrections.strike(self.persona, self.spec, entry)
            self._load(entry.statement)

    @flow
    async def action_restore(self) -> None:
        if entry := self._entry:
            corrections.restore(self.persona, entry)
            self._load(entry.correction.was if entry.correction else None)

    @flow
    async def action_reword(self) -> None:
        if not ((spec := self.spec) and (entry := self._entry)):
            return

        def save(new: Wording) -> Statement:
            return corrections.reword(
                self.persona, spec, entry, new.text, new.unless, new.name, new.when
            )

        was = entry.statement
        dialog = WordingDialog(save, was, prediction=was.layer == "predictions")
        self._load(await self.app.push_screen_wait(dialog))

    @flow
    async def action_add(self) -> None:
        layers: list[tuple[str, Layer]] = [(HEADINGS[layer], layer) for layer in LAYERS[1:]]
        layer = await self.app.push_screen_wait(ChoiceDialog("Add a statement to", layers))
        if not (layer and (spec := self.spec)):
            return

        def save(new: Wording) -> Statement:
            quotes = [new.quote] if new.quote.strip() else []
            return corrections.add(self.persona, spec, layer, new.text, new.unless, quotes)

        dialog = WordingDialog(save, None, prediction=layer == "predictions")
        self._load(await self.app.push_screen_wait(dialog))

    @flow
    async def action_compare(self) -> None:
        if not (spec := self.spec):
            return
        others = [
            (each.words() + (f", since {each.since.words()}" if each.since else ""), each)
            for each in store.built_anchors(self.persona)
            if each != spec.anchor
        ]
        if not others:
            keys = key_for(self, "spec.anchor"), key_for(self, "spec.build")
            self.app.tell(
                "There is only this one. Move the anchor ({}) and build ({}).".format(*keys)
            )
        elif anchor := await self.app.push_screen_wait(ChoiceDialog("Compare it with", others)):
            other = await asyncio.to_thread(store.load, self.persona, anchor)
            self.app.push_screen(ChangesScreen(self.persona, Comparison(spec, other)))

    @flow
    async def action_export(self) -> None:
        if not (spec := self.spec):
            return
        offered = unused_path(
            Path(f"{slug(self.persona.name) or 'specification'}-{spec.anchor}.md")
        )
        dialog = LineDialog("Export as Markdown", str(offered), "For other tools to read.")
        if (name := await self.app.push_screen_wait(dialog)) is None:
            return
        if not name:
            raise InputError("Nothing has been exported.", "Name a file.")
        path = typed_path(name).absolute()
        if store.is_private(spec, self.persona):
            text = "This specification draws on private documents."
            await agreed(self.app, "Export it all the same?", text, "Export")
        if path.exists():
            await agreed(self.app, "Replace the file?", f"{path} exists.", "Replace")
        write_atomic(path, render.as_markdown(self.persona, spec))
        self.app.tell(f"Wrote {path}")
