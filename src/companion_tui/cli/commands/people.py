from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from companion_tui.base.errors import InputError
from companion_tui.cli import options
from companion_tui.cli.output import remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.persona.people import Fact, Person, WhosWho
    from companion_tui.persona.people.editing import PeopleEditor


def _fact_json(who: "WhosWho", fact: "Fact") -> dict[str, Any]:
    return {
        "kind": fact.kind,
        "value": fact.value,
        "known_from": str(fact.known_from) if fact.known_from else None,
        "source": fact.source,
        "evidence": [
            {"document": each.document.id, "quote": who.passage(each).text}
            for each in fact.evidence[:3]
        ],
    }


def _person_json(who: "WhosWho", person: "Person") -> dict[str, Any]:
    return {
        "name": person.name,
        "names": person.names,
        "relation": person.relation,
        "documents": person.documents,
        "facts": [_fact_json(who, fact) for fact in person.facts],
    }


def _print_person(who: "WhosWho", person: "Person") -> None:
    from companion_tui.base.text import one_line

    say(person.name)
    for fact in person.facts:
        say(f"  {fact.kind}: {one_line(fact.value)} ({fact.since}; {fact.source})")
        for passage in who.passages(fact.evidence[:1]):
            say(f"    “{one_line(passage.text, 160)}” {one_line(passage.document.label)}")


def _print_all(who: "WhosWho") -> None:
    from companion_tui.base.text import one_line
    from companion_tui.persona.people.questions import describe

    for person in who.people:
        say(" · ".join(filter(None, [describe(person), person.tally])))
    if places := who.own.facts_of("place"):
        say("\nWritten from:")
        for fact in places:
            say(f"  {one_line(fact.value)} ({fact.span})")
    if not (who.people or places):
        remark("No people or places were found. Add some with --add or --gedcom.")


def _change(editor: "PeopleEditor", name: str, asked: dict[str, Any]) -> None:
    since, private = asked["known_from"], asked["private"]
    if asked["add"]:
        editor.add_person(name, asked["relation"], since, private=private)
    elif asked["relation"]:
        editor.add_fact(editor.person(name), "relation", asked["relation"], since, private=private)
    for kind, value in asked["facts"]:
        editor.add_fact(editor.person(name), kind, value, since, private=private)
    for kind, value in asked["struck"]:
        person = editor.person(name)
        fact = next((f for f in person.facts if (f.kind, f.value) == (kind, value)), None)
        if fact is None:
            raise InputError(f"{person.name} has no {kind} “{value}”.", "Give it as it is listed.")
        editor.remove(person, fact)
    if asked["rename"]:
        editor.rename(editor.person(name), asked["rename"], since)
    if asked["into"]:
        editor.merge(editor.person(name), editor.person(asked["into"]), since)
    if asked["remove"]:
        editor.remove(editor.person(name))


@click.command("people")
@options.persona_argument
@click.argument("name", required=False, default="")
@options.at_option
@click.option("--add", is_flag=True, help="Add NAME as a new person.")
@click.option("--relation", default="", help="What NAME is to the persona, such as sister.")
@click.option(
    "--fact",
    "facts",
    nargs=2,
    multiple=True,
    metavar="KIND VALUE",
    help="Add a name, nickname, relation, place, born, married, died, work or home.",
)
@click.option(
    "--strike", "struck", nargs=2, multiple=True, metavar="KIND VALUE", help="Remove one."
)
@click.option("--rename", default="", metavar="NEW", help="List NAME under another name.")
@click.option("--merge-into", "into", default="", metavar="OTHER", help="They are one person.")
@click.option("--remove", is_flag=True, help="Take NAME out of the who's who.")
@click.option("--from", "known_from", default="", metavar="WHEN", help="When the persona knew it.")
@click.option(
    "--gedcom",
    type=options.FILE,
    metavar="FILE",
    help="Bring in a family tree. NAME, if given, is the persona's name or id in it.",
)
@click.option("--private", is_flag=True, help="Never send what is added to a remote service.")
@options.json_option
def command(
    reference: str, name: str, when: str | None, gedcom: Path | None, as_json: bool, **asked: Any
) -> None:
    """List or correct the who's who: people, and places written from.

    With --at, only what was known by then. With NAME, each fact and its evidence.

    \b
    Examples:
      companion people nora --at victory
      companion people nora Edith
      companion people nora Jean --relation daughter --from 1940-04-21
      companion people ./hedwig --gedcom tree.ged
    """
    from companion_tui.persona.admission import admit
    from companion_tui.persona.people.editing import PeopleEditor
    from companion_tui.spec.life import everything_with_life, whos_who_with_life

    persona = options.ready_persona(reference)
    anchor, editor = persona.anchor(when) if when else None, PeopleEditor(persona)
    is_changing = any(value for key, value in asked.items() if key not in ("known_from", "private"))
    if is_changing and (gedcom or not name):
        raise InputError("A change needs a NAME, and no --gedcom.", "See `companion people -h`.")
    if not (is_changing or gedcom) and any(asked.values()):
        raise InputError("--from and --private describe a change.", "To look at a date, use --at.")
    if gedcom:
        remark(editor.bring_tree(gedcom, name, private=asked["private"]))
        name = ""
    elif is_changing:
        _change(editor, name, asked)
        remark(f"Saved in {persona.path_to_write('people.toml')}.")
        if asked["remove"]:
            return
        name = asked["into"] or asked["rename"] or name
    who = whos_who_with_life(admit(persona, anchor)) if anchor else everything_with_life(persona)
    is_own = name.casefold() == persona.name.casefold()
    people = [who.own] if is_own else who.find(name) if name else who.people
    if name and not people and not is_changing:
        then = f" at {anchor.words()}" if anchor else ""
        raise InputError(f"Nobody called “{name}” is known{then}.", "Leave out NAME for the list.")
    if as_json:
        listed = [_person_json(who, person) for person in people]
        say_json({"persona": _person_json(who, who.own), "people": listed})
    elif name:
        for person in people:
            _print_person(who, person)
    else:
        _print_all(who)
