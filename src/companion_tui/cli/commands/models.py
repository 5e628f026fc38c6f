import sys

import click

from companion_tui.base.errors import InputError
from companion_tui.cli import options
from companion_tui.cli.output import can_prompt, progress_bar, remark, say, say_json
from companion_tui.search.models import store
from companion_tui.search.models.pinned import DOWNLOADS, Download


@click.group("models", invoke_without_command=True)
@click.option("--servers", is_flag=True, help="Look for Ollama, LM Studio and llama.cpp too.")
@options.json_option
@click.pass_context
def command(context: click.Context, servers: bool, as_json: bool) -> None:
    """List the models, download one, keep a key, or withdraw consent.

    \b
    Examples:
      companion models --servers
      companion models download evidence
      companion models key anthropic
      companion models withdraw lincoln
    """
    if context.invoked_subcommand is None:
        context.invoke(list_models, servers=servers, as_json=as_json)


@command.command("list")
@click.argument("service", required=False)
@click.option("--servers", is_flag=True, help="Look for Ollama, LM Studio and llama.cpp too.")
@options.json_option
def list_models(service: str | None, servers: bool, as_json: bool) -> None:
    """List the ways to a model, or ask one SERVICE for its models.

    \b
    Examples:
      companion models list anthropic
      companion models list http://127.0.0.1:8000/v1
    """
    import asyncio
    from dataclasses import asdict

    from companion_tui.providers import discovery
    from companion_tui.providers.served.endpoint import Endpoint
    from companion_tui.providers.served.model import ServedModel

    if service:
        endpoint = Endpoint.named(service)
        ids = asyncio.run(ServedModel(endpoint, "").model_ids())
        names, listed = [f"{endpoint.kind}:{model_id}" for model_id in ids], []
    else:
        found = asyncio.run(discovery.find_servers()) if servers else []
        names, listed = [choice.name for choice in found], discovery.model_options()
    listed += [discovery.ModelOption(name, "", True, "", "") for name in names]
    if as_json:
        say_json([asdict(option) for option in listed])
        return
    for option in listed:
        say(f"{option.model:<20}  {option.title:<32}  {option.state}".rstrip())
    if not service and not names:
        look = "For ollama:ID, lmstudio:ID and llamacpp on this computer, add --servers."
        remark(f"No server answered. {discovery.START_A_SERVER}" if servers else look)


def _download_pinned(wanted: Download, *, ask: bool) -> None:
    if not store.is_downloaded(wanted.models):
        size = store.size_words(wanted.models)
        remark(f"This downloads {wanted.title} from Hugging Face: {size}.\n{wanted.purpose}")
        if ask and not click.confirm("Download now?", err=True):
            raise InputError("Nothing has been downloaded.")
    with progress_bar() as progress:
        store.download(wanted.models, progress)
    say(f"Companion has {wanted.title}, in {store.models_dir()}")


@command.command("download")
@click.argument("name", default="smollm3")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def download(name: str, yes: bool) -> None:
    """Download a model to run on this computer. An interrupted download resumes.

    NAME is `evidence`, for the models that check sentences and search by meaning; `multilingual`,
    to search across languages; or a model to converse with, such as `smollm3`.

    \b
    Examples:
      companion models download evidence
      companion models download smollm3
    """
    from companion_tui.cli.model_options import download_model
    from companion_tui.providers.local.named import named_model

    if name in DOWNLOADS:
        _download_pinned(DOWNLOADS[name], ask=can_prompt() and not yes)
        return
    model = named_model(name)
    if not model.path.exists():
        download_model(model, ask=can_prompt() and not yes)
    say(f"{model.title} is in {model.path}. Use it with --model local:{model.name}")


@command.command("remove")
@click.argument("name")
def remove(name: str) -> None:
    """Delete a downloaded model, to free its disk space.

    \b
    Example:
      companion models remove smollm2-135m
    """
    from companion_tui.base.files import explained
    from companion_tui.providers.local.named import named_model

    if name in DOWNLOADS:
        store.remove(DOWNLOADS[name].models)
        say(f"Deleted {DOWNLOADS[name].title}.")
        return
    model = named_model(name)
    with explained("delete", model.path):
        model.path.unlink()
    say(f"{model.title} has been deleted.")


@command.command("key")
@click.argument("service")
@click.option("--forget", is_flag=True, help="Take the key out of the keyring.")
def key(service: str, forget: bool) -> None:
    """Keep a key in the system keyring. It is typed unseen, or read from stdin.

    SERVICE is anthropic, openai, or the address of another service. The key goes there alone.

    \b
    Examples:
      companion models key anthropic
      companion models key https://models.example.org/v1
    """
    from companion_tui.providers import keys
    from companion_tui.providers.served.endpoint import Endpoint

    name = Endpoint.named(service).key_name
    if forget:
        say("The key has been forgotten." if keys.forget(name) else "No such key was kept.")
    elif not keys.has_keyring():
        raise InputError(
            "This computer has no keyring, and Companion never writes a key to a file.",
            f"Set the environment variable {name} instead.",
        )
    else:
        typed = click.prompt("Key", hide_input=True, err=True) if can_prompt() else None
        keys.store(name, typed or sys.stdin.readline())
        say("The key is in the system keyring.")
    if keys.source(name) == "environment":
        remark(f"{name} is set in the environment, and that key is the one used.")


@command.command("consent")
@options.json_option
def consent(as_json: bool) -> None:
    """List the remote services that you have agreed to send to.

    \b
    Example:
      companion models consent
    """
    from companion_tui.providers.consent import agreements

    found = agreements()
    if as_json:
        fields = ("service", "persona", "folder", "agreed_on")
        say_json([{field: getattr(each, field) for field in fields} for each in found])
        return
    for agreement in found:
        say(f"{agreement.agreed_on}  {agreement.words}  {agreement.folder}".rstrip())
    if not found:
        remark("You have not agreed to send anything to a remote service.")


@command.command("withdraw")
@click.argument("reference", metavar="[PERSONA]", required=False)
@click.option("--service", default="", help="Only from services with this in their name.")
@click.option("--all", "everything", is_flag=True, help="For every persona.")
def withdraw(reference: str | None, service: str, everything: bool) -> None:
    """Withdraw consent, so that you are asked again before anything is sent.

    \b
    Examples:
      companion models withdraw lincoln --service anthropic
      companion models withdraw --all
    """
    from companion_tui.persona.registry import open_persona
    from companion_tui.providers import consent

    if not (reference or service or everything):
        raise InputError("Whose consent is to be withdrawn?", "Name a persona, --service or --all.")
    folder = str(open_persona(reference).folder.resolve()) if reference else None
    withdrawn = [
        agreement
        for agreement in consent.agreements()
        if folder in (None, agreement.folder) and service.lower() in agreement.service.lower()
    ]
    consent.withdraw(withdrawn)
    for agreement in withdrawn:
        say(f"Withdrawn: {agreement.words}")
    if not withdrawn:
        remark("There was no such consent. `companion models consent` lists what there is.")


@command.command("local-only")
@options.persona_argument
@click.option("--off", is_flag=True, help="Allow remote models again, with your consent.")
def local_only(reference: str, off: bool) -> None:
    """Keep everything about a persona from remote models.

    \b
    Example:
      companion models local-only nora
    """
    from companion_tui.persona.registry import open_persona

    persona = open_persona(reference)
    persona.save_profile(persona.profile.but(local_only=not off))
    say(f"{persona.name} is {'no longer' if off else 'now'} local-only.")


@command.command("prices")
@click.argument("names", metavar="[MODEL]...", nargs=-1)
@click.option("--base-url", metavar="URL", default="", help="The service, if not the maker's own.")
def prices(names: tuple[str, ...], base_url: str) -> None:
    """Show the prices behind cost estimates, and where to add your own.

    \b
    Examples:
      companion models prices
      companion models prices openai:mistral-large-latest --base-url https://api.mistral.ai
    """
    from companion_tui.providers.choice import ModelChoice, connect
    from companion_tui.providers.discovery import SUGGESTED_MODELS
    from companion_tui.providers.prices import list_version, price_of, start_own_table, table

    services = {
        name: connect(ModelChoice(name, base_url)).service for name in names or SUGGESTED_MODELS
    }
    own = table()
    listed = {name: price_of(name, service) for name, service in services.items()}
    say(f"{'US dollars a million tokens':<34}{'input':>8}{'output':>8}{'cached':>8}")
    for name, price in (listed if names else listed | own).items():
        if price is None:
            say(f"{name:<34}  price unknown")
            continue
        cached = "" if price.cache_read is None else f"{price.cache_read:.3f}"
        tier = f"  up to {price.up_to:,}" if price.up_to else ""
        say(f"{name:<34}{price.input:>8.2f}{price.output:>8.2f}{cached:>8}{tier}".rstrip())
    remark(f"List prices are from genai-prices {list_version()}.")
    remark(f"Prices change. Add or correct them in {start_own_table()}")
