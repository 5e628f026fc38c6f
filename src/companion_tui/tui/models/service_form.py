"""Setting up a model that lies behind an address: its key, its id, and a trial."""

import asyncio
import re
from collections.abc import Iterable
from dataclasses import replace

from textual import on, work
from textual.containers import HorizontalGroup
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, Label, Select, Static

from companion_tui.base.errors import CompanionError, InputError
from companion_tui.prompt.connection import try_out
from companion_tui.providers import keys
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.profile import REASONING_TOKENS
from companion_tui.providers.served.endpoint import KINDS
from companion_tui.providers.served.model import ServedModel
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.dialog import Dialog, buttons
from companion_tui.tui.widgets.text import MUTED, plain

_WHERE_KEYS_ARE_MADE = {"anthropic": "platform.claude.com", "openai": "platform.openai.com"}


class _Tick(Checkbox):
    """Textual's own shows an X even when it is off, and tells the two apart by colour alone."""

    BUTTON_INNER = property(lambda self: "✓" if self.value else "□")


class ServiceForm(Dialog[ModelChoice]):
    DEFAULT_CSS = """
    ServiceForm > #frame { width: 78; }
    ServiceForm .field { margin-top: 1; }
    ServiceForm .field Label { width: 14; }
    ServiceForm .field Input { width: 1fr; }
    ServiceForm .field Select { width: 18; margin-right: 2; }
    ServiceForm SelectCurrent, ServiceForm _Tick { background: $panel; }
    ServiceForm SelectCurrent #label { margin-left: 1; }
    ServiceForm _Tick > .toggle--button { color: $foreground; }
    ServiceForm #state { margin-top: 1; min-height: 2; }
    """

    def __init__(self, start: ModelChoice, *, has_address: bool, has_key: bool = False) -> None:
        title = "A server, by its address" if has_address else KINDS[start.kind].title
        super().__init__(title, "enter to test and use · esc to go back")
        self._start, self._has_address, self._has_key = start, has_address, has_key

    def body(self) -> Iterable[Widget]:
        def field(label: str, name: str, value: str, hint: str) -> Widget:
            box = Input(plain(value).plain, hint, password=name == "key", id=name)
            return HorizontalGroup(Label(label), box, classes="field")

        start = self._start
        if self._has_address:
            yield Static(plain("Any server with an OpenAI-compatible API, here or elsewhere."))
            yield field("Address", "address", start.base_url, "such as http://127.0.0.1:8000/v1")
            key_hint = "if it needs one; it goes to this address alone"
        else:
            site = _WHERE_KEYS_ARE_MADE[start.kind]
            yield Static(plain(f"Make an API key at {site}, and paste it here."))
            key_hint = (
                "already set; leave empty to keep it"
                if self._has_key
                else "it is never saved in a file"
            )
        yield field("Key", "key", "", key_hint)
        yield field("Model", "model", start.model_id, "its id, or list them below")
        size = str(start.context_tokens or "")
        yield field("Context size", "size", size, "in tokens; leave empty to find out")
        efforts = [
            ("usual" if self._has_address else "usual (low)", ""),
            *((effort, effort) for effort in REASONING_TOKENS),
        ]
        chosen = start.reasoning if start.reasoning in REASONING_TOKENS else ""
        row: list[Widget] = [
            Label("Reasoning"),
            Select(efforts, value=chosen, allow_blank=False, compact=True, id="reasoning"),
        ]
        if start.kind == "anthropic":
            label = "Cache for an hour (costs more)"
            row.append(_Tick(label, start.long_cache, compact=True, id="long-cache"))
        yield HorizontalGroup(*row, classes="field")
        yield Static(plain("The test sends a greeting, and no documents.", MUTED), id="state")
        yield buttons(use="Test and use", list="List its models", cancel="Back")

    def _typed(self, name: str) -> str:
        return next((box.value.strip() for box in self.query(Input) if box.id == name), "")

    def _say(self, text: str, style: str = MUTED) -> None:
        self.query_one("#state", Static).update(plain(text, style))

    def _fail(self, error: CompanionError) -> None:
        # The advice for a command line is no use to someone who has a field for the key.
        advice = re.sub(r"Set \w+, or run `companion models key .*", "Paste it above.", str(error))
        self._say(advice, "$error")

    def _read(self, model_id: str) -> tuple[ModelChoice, ServedModel]:
        size = self._typed("size").replace(",", "") or "0"
        if not size.isdecimal() or len(size) > 9:
            raise InputError("The context size is a number of tokens, such as 8192.")
        if self._has_address and not self._typed("address"):
            raise InputError("Give the server's address.")
        if not model_id:
            raise InputError("Give the model's id, or choose “List its models”.")
        choice = ModelChoice(f"{self._start.kind}:{model_id}", self._typed("address"), int(size))
        choice = replace(
            choice,
            reasoning=str(self.query_one("#reasoning", Select).value),
            long_cache=any(box.value for box in self.query(Checkbox)),
        )
        model = connect(choice)
        assert isinstance(model, ServedModel)
        if self._typed("key"):
            model.given_key = keys.checked(self._typed("key"))
        elif model.endpoint.is_official and not self._has_key:
            raise InputError("Paste your key first.")
        return choice, model

    @on(Input.Submitted)
    @on(Button.Pressed, "#use")
    @work(exclusive=True)
    async def _use(self) -> None:
        try:
            choice, model = self._read(self._typed("model"))
            self._say("Testing…")
            outcome = await try_out(model)
        except CompanionError as error:
            self._fail(error)
            return
        if model.given_key:
            outcome += " " + await asyncio.to_thread(
                _keep, model.endpoint.key_name, model.given_key
            )
        self.app.tell(outcome)
        self.dismiss(choice)

    @on(Button.Pressed, "#list")
    @work(exclusive=True)
    async def _list(self) -> None:
        try:
            _, model = self._read("any")
            self._say("Asking…")
            ids = await model.model_ids()
        except CompanionError as error:
            self._fail(error)
            return
        self._say("" if ids else "It lists no models. Type the id yourself.")
        dialog = ChoiceDialog("Its models", [(name, name) for name in ids], self._typed("model"))
        if ids and (chosen := await self.app.push_screen_wait(dialog)):
            self.query_one("#model", Input).value = plain(chosen).plain
            self.query_one("#use").focus()


def _keep(name: str, key: str) -> str:
    keys.use_for_now(name, key)
    try:
        keys.store(name, key)
    except CompanionError:
        return f"There is no keyring, so the key lasts until you quit. To keep it, set {name}."
    return "The key is in the system keyring."
