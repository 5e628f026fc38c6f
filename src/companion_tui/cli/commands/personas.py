import click

from companion_tui.base.errors import InputError
from companion_tui.cli import options
from companion_tui.cli.output import remark, say, say_json


@click.command("personas")
@options.json_option
def command(as_json: bool) -> None:
    """List the personas here, with their moments.

    \b
    Examples:
      companion personas
    """
    from companion_tui.persona.registry import open_persona, persona_references

    listed = []
    for reference in persona_references():
        try:
            profile = open_persona(reference).profile
        except InputError as error:
            remark(str(error))
            continue
        moments = [{"id": m.id, "title": m.title, "anchor": str(m.anchor)} for m in profile.moments]
        about = {"name": profile.name, "description": profile.description}
        listed.append({"id": reference, **about, "fiction": profile.fiction, "moments": moments})
        if not as_json:
            say(f"{reference}: {profile.name}. {profile.description}".rstrip())
            for moment in profile.moments:
                say(f"  {moment.id:<18}{moment.anchor.words():<20}{moment.title}")
    if as_json:
        say_json(listed)
