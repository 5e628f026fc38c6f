import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print a script that completes commands and personas with Tab.

    \b
    Examples:
      companion completion bash >> ~/.bashrc
      companion completion zsh >> ~/.zshrc
      companion completion fish > ~/.config/fish/completions/companion.fish
    """
    completion = get_completion_class(shell)
    assert completion is not None
    click.echo(completion(ctx.find_root().command, {}, "companion", "_COMPANION_COMPLETE").source())
