"""Choosing who writes the replies, with what each way needs and what it gives away."""

import asyncio
from collections.abc import Iterable

from textual import work
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList, Static

from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.paths import typed_path
from companion_tui.base.progress import Cancelled
from companion_tui.base.text import count
from companion_tui.persona.persona import Persona
from companion_tui.prompt.connection import try_out
from companion_tui.providers import consent, discovery
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.discovery import ModelOption
from companion_tui.providers.local import named
from companion_tui.providers.served.endpoint import KINDS
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.models.consent import review_consent
from companion_tui.tui.models.service_form import ServiceForm
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.text import MUTED, model_words, plain

_SERVERS = ModelOption(
    "servers",
    "Ollama, LM Studio or llama.cpp",
    False,
    "enter to look for them",
    "A server that you run on this computer: private, free, and as good as the model in it. "
    "Companion looks for one only when you ask.",
)
_FILE = ModelOption(
    "file",
    "A model file of your own (.gguf)",
    False,
    "needs the file",
    "Private and free. Companion runs it, and it needs somewhat more memory than its own size.",
)
_ADDRESS = ModelOption(
    "address",
    "Another server, by its address",
    False,
    "needs the address",
    "Your institution's server, or any service with an OpenAI-compatible API. If it is not on "
    "this computer, you are asked before any document goes to it.",
)


def _all_options(persona: Persona | None) -> list[ModelOption]:
    archive, *others = discovery.model_options()
    local = next(way for way in others if way.model == f"local:{named.DEFAULT_NAME}")
    remote = [way for way in others if not way.model.startswith("local:")]
    ways = [archive, local, _SERVERS, _FILE, *remote, _ADDRESS]
    if persona:
        state = "on" if persona.profile.local_only else "off"
        about = (
            f"When this is on, nothing about {persona.name} can go to a remote service or a chat "
            "site, whatever has been agreed. Enter switches it."
        )
        ways.append(ModelOption("local-only", "Keep this persona local-only", False, state, about))
    if agreed := len(consent.agreements()):
        about = "See which personas may be sent to which services, and withdraw your consent."
        ways.append(
            ModelOption("consent", "Your consent…", False, count(agreed, "agreement"), about)
        )
    return ways


def _way_of(choice: ModelChoice) -> str:
    if choice.base_url:
        return "address"
    if choice.kind in KINDS:
        return "servers" if choice.kind in discovery.LOCAL_SERVERS else f"{choice.kind}:ID"
    if choice.kind == "local":
        usual = choice.model_id in ("", named.DEFAULT_NAME)
        return f"local:{named.DEFAULT_NAME}" if usual else "file"
    return choice.kind


class ModelPicker(Dialog[ModelChoice]):
    """The choice is tested and remembered before it is answered."""

    DEFAULT_CSS = """
    ModelPicker > #frame { width: 78; }
    ModelPicker OptionList { text-wrap: nowrap; text-overflow: ellipsis; }
    ModelPicker OptionList > .option-list--separator { color: $foreground 15%; }
    ModelPicker #about { margin-top: 1; min-height: 4; }
    """

    def __init__(self, current: ModelChoice) -> None:
        super().__init__("Who writes the replies?", "enter to choose · esc to cancel")
        self._current = current
        self._ways: list[ModelOption] = []

    def body(self) -> Iterable[Widget]:
        yield OptionList()
        yield Static(id="about")

    def on_mount(self) -> None:
        self._fill()

    def on_screen_suspend(self) -> None:
        self.query("#frame").set(visible=False)  # its edges would show round the next dialog

    def on_screen_resume(self) -> None:
        self.query("#frame").set(visible=True)
        self.query(OptionList).focus()

    def _persona(self) -> Persona | None:
        beneath = (s for s in reversed(self.app.screen_stack) if isinstance(s, CompanionScreen))
        return next((screen.subject()[0] for screen in beneath), None)

    @work
    async def _fill(self, highlight: str = "") -> None:
        try:
            self._ways = await asyncio.to_thread(_all_options, self._persona())
        except CompanionError as error:
            self._say(str(error), "$error")
            return
        options = self.query_one(OptionList).clear_options()
        # Rules part the ways that keep the papers here, those that may not, and the settings.
        for way in self._ways:
            options.add_option(self._row(way))
            if way is _FILE or (way is _ADDRESS and way is not self._ways[-1]):
                options.add_option(None)
        wanted = highlight or _way_of(self._current)
        rows = (row for row, way in enumerate(self._ways) if way.model == wanted)
        options.highlighted = next(rows, 0)

    def _row(self, way: ModelOption) -> Content:
        title = f"{way.title}, on this computer" if way.model.startswith("local:") else way.title
        if way.model == _way_of(self._current):
            return plain(f"● {title:<36}", "bold") + plain(model_words(self._current.name))
        return plain(f"  {title:<36}") + plain(way.state, "" if way.ready else MUTED)

    def _say(self, text: str, style: str = MUTED) -> None:
        self.query_one("#about", Static).update(plain(text, style))

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._say(self._ways[event.option_index].about, "")

    @work(exclusive=True, group="choosing")
    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        try:
            choice = await self._set_up(self._ways[event.option_index])
        except CompanionError as error:
            self._say(str(error), "$error")
        except Cancelled:
            self._say("Stopped. The download will go on from there next time.")
        else:
            if choice:
                self.app.remember(**choice.as_settings())
                self.dismiss(choice)

    async def _set_up(self, way: ModelOption) -> ModelChoice | None:
        kind, ask = way.model.partition(":")[0], self.app.push_screen_wait
        again = self._current if way.model == _way_of(self._current) else None
        match kind:
            case "anthropic" | "openai":
                start = again or ModelChoice(KINDS[kind].example)
                return await ask(ServiceForm(start, has_address=False, has_key=way.ready))
            case "address":
                return await ask(ServiceForm(again or ModelChoice("openai"), has_address=True))
            case "servers":
                return await self._tested(await self._server_model())
            case "file":
                return await self._tested(await self._model_file(again))
            case "local":
                return await self._tested(await self._downloaded(named.named_model(way.model)))
            case "consent":
                await review_consent(self.app)
            case "local-only" if persona := self._persona():
                persona.save_profile(persona.profile.but(local_only=not persona.profile.local_only))
            case _:
                return ModelChoice(way.model)
        self._fill(way.model)
        return None

    async def _tested(self, choice: ModelChoice | None) -> ModelChoice | None:
        if choice:
            self._say(f"Testing {model_words(choice.name)}…")
            model = connect(choice)
            try:
                self.app.tell(await try_out(model))
            finally:
                await model.aclose()
        return choice

    async def _server_model(self) -> ModelChoice | None:
        self._say("Looking…")
        found = await discovery.find_servers()
        if not found:
            raise InputError(
                f"No server answered. {discovery.START_A_SERVER}",
                f"If yours is on another port, choose “{_ADDRESS.title}”.",
            )
        self._say(_SERVERS.about, "")
        choices = [(choice.name, choice) for choice in found]
        return await self.app.push_screen_wait(ChoiceDialog("Found", choices, self._current))

    async def _model_file(self, again: ModelChoice | None) -> ModelChoice | None:
        def choice_of(typed: str) -> ModelChoice:
            return ModelChoice(f"local:{typed_path(typed).absolute()}")

        named.require_extra()
        hint = "Type its path, or drag the file into this window."
        value = again.model_id if again else ""
        dialog = LineDialog("A model file", value, hint, lambda typed: connect(choice_of(typed)))
        typed = await self.app.push_screen_wait(dialog)
        return choice_of(typed) if typed else None

    async def _downloaded(self, model: named.NamedModel) -> ModelChoice | None:
        named.require_extra()
        if not model.path.exists():
            text = f"{model.needs}\n\n{model.warning}"
            question = ConfirmDialog(f"Download {model.title}?", text, "Download")
            if not await self.app.push_screen_wait(question):
                return None
            await self.app.run_job(model.title, lambda progress: named.download(model, progress))
        return ModelChoice(f"local:{model.name}")
