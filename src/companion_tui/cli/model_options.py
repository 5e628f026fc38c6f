"""The options that choose a model, and running a piece of work with it."""

import functools
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from companion_tui.cli.output import can_prompt, progress_bar, remark

if TYPE_CHECKING:
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.consent import ConsentNeeded
    from companion_tui.providers.local.named import NamedModel
    from companion_tui.providers.model import Model

T = TypeVar("T")
_PASTE_FILES = "companion.paste_files"
_OPTIONS = [
    click.option(
        "--model",
        "model_name",
        metavar="MODEL",
        default="archive",
        help="archive (the default), anthropic:ID, openai:ID, ollama:ID, local[:NAME] or paste.",
    ),
    click.option(
        "--base-url", metavar="URL", default="", help="The address of the model's server."
    ),
    click.option(
        "--context-tokens",
        type=click.IntRange(min=1),
        metavar="N",
        help="The model's context size, when it cannot be asked.",
    ),
    click.option(
        "--request-tokens",
        type=click.IntRange(min=512),
        metavar="N",
        help="The most tokens in one request: 50,000, or --context-tokens if that is given.",
    ),
    click.option(
        "--reasoning",
        type=click.Choice(["none", "low", "medium", "high"]),
        help="How hard the model may think first. Hosted models are asked for low.",
    ),
    click.option(
        "--long-cache", is_flag=True, help="Have Anthropic cache the prompt for an hour, for more."
    ),
    click.option(
        "--allow-remote", is_flag=True, help="Agree, for this run, to send to a remote service."
    ),
    click.option(
        "--prompt-file",
        type=click.Path(dir_okay=False, path_type=Path),
        help="With paste: where to save the prompt.",
    ),
    click.option(
        "--reply-file",
        type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
        help="With paste: the chat site's reply; - is stdin.",
    ),
]


def model_options(command: Callable[..., T]) -> Callable[..., T]:
    """Add the model options to a command, which receives them as `choice`."""

    @functools.wraps(command)
    def with_choice(*args: Any, **options: Any) -> T:
        from companion_tui.providers.choice import ModelChoice

        choice = ModelChoice(
            options.pop("model_name"),
            options.pop("base_url"),
            options.pop("context_tokens") or 0,
            options.pop("allow_remote"),
            request_tokens=options.pop("request_tokens") or 0,
        )
        choice = replace(
            choice, reasoning=options.pop("reasoning") or "", long_cache=options.pop("long_cache")
        )
        files = options.pop("prompt_file"), options.pop("reply_file")
        click.get_current_context().meta[_PASTE_FILES] = files
        return command(*args, choice=choice, **options)

    for option in reversed(_OPTIONS):
        option(with_choice)
    return with_choice


def ask_consent(needed: "ConsentNeeded") -> None:
    """Return once the user has agreed, which is remembered. Otherwise raise."""
    from companion_tui.base.errors import InputError
    from companion_tui.providers.consent import grant

    if not can_prompt():
        raise needed
    remark(needed.summary)
    if not click.confirm("Send, and remember this answer?", err=True):
        raise InputError("Nothing has been sent.", "archive and local stay on this computer.")
    grant(needed)


def download_model(named: "NamedModel", *, ask: bool) -> None:
    from companion_tui.base.errors import InputError
    from companion_tui.providers.local.named import download, require_extra

    require_extra()
    remark(f"{named.needs}\n{named.warning}")
    if ask and not click.confirm("Download it now?", err=True):
        raise InputError("Nothing has been downloaded.")
    with progress_bar() as progress:
        download(named, progress)


def open_model(choice: "ModelChoice") -> "Model":
    """Connect, with whatever the model needs from a person wired to this terminal."""
    from companion_tui.base.errors import InputError
    from companion_tui.providers.choice import connect
    from companion_tui.providers.paste import PasteModel

    model = connect(choice)
    if isinstance(model, PasteModel):
        from companion_tui.cli.paste import wire_paste

        wire_paste(model, *_paste_files())
    elif any(_paste_files()):
        raise InputError("--prompt-file and --reply-file are for pasting.", "Add --model paste.")
    elif choice.kind == "local" and can_prompt():
        from companion_tui.providers.local.model import LocalModel

        if isinstance(model, LocalModel) and model.to_download:
            download_model(model.to_download, ask=True)
    return model


def with_model(choice: "ModelChoice", work: Callable[["Model"], Awaitable[T]]) -> T:
    """Run `work`. If it needs consent that is then given, it is run again from the start."""
    import asyncio

    from companion_tui.providers.consent import ConsentNeeded
    from companion_tui.providers.paste import PromptReady

    model = open_model(choice)
    with asyncio.Runner() as runner:

        async def attempt() -> T:
            return await work(model)

        try:
            while True:
                try:
                    return runner.run(attempt())
                except ConsentNeeded as needed:
                    ask_consent(needed)
        except PromptReady as ready:
            from companion_tui.cli.paste import hand_over

            hand_over(ready, _paste_files()[0])
        finally:
            runner.run(model.aclose())


def with_several(
    choices: "Sequence[ModelChoice]", work: "Callable[[dict[str, Model]], Awaitable[T]]"
) -> T:
    """As `with_model`. `work` is given every model, by its name."""
    first, *others = choices

    async def with_all(model: "Model") -> T:
        async with AsyncExitStack() as closing:
            models = {first.name: model}
            for other in others:
                models[other.name] = open_model(other)
                closing.push_async_callback(models[other.name].aclose)
            return await work(models)

    return with_model(first, with_all)


def further_choice(choice: "ModelChoice", name: str) -> "ModelChoice":
    """An address belongs to one kind of server, and must not get another's key."""
    other = replace(choice, name=name)
    return other if other.kind == choice.kind else replace(other, base_url="", context_tokens=0)


def _paste_files() -> tuple[Path | None, Path | None]:
    context = click.get_current_context(silent=True)
    prompt_file, reply_file = (context.meta if context else {}).get(_PASTE_FILES, (None, None))
    return prompt_file, reply_file
