"""Whatever a script could rely on in one release is there in the next."""

import inspect
import os
from pathlib import Path

import click

import companion_tui
from companion_tui.base import errors
from scripts.write_reference import every_command
from tests.compatibility.tour import take_tour

RECORD = Path(__file__).with_name("interface.txt")


def command_lines():
    for context in every_command():
        name, parameters = context.command_path, context.command.params
        yield name
        arguments = [p for p in parameters if isinstance(p, click.Argument)]
        for position, argument in enumerate(arguments, 1):
            yield f"{name}: argument {position}" + " repeats" * (argument.nargs == -1)
        yield f"{name}: needs {[p.opts[0] for p in parameters if p.required]}"
        for option in (p for p in parameters if isinstance(p, click.Option)):
            for flag in (*option.opts, *option.secondary_opts):
                values = getattr(option.type, "choices", [""] if option.is_flag else ["VALUE"])
                yield from (f"{name} {flag} {value}".strip() for value in values)


def python_lines():
    for name in companion_tui.__all__:
        yield f"python {name}"
        thing = getattr(companion_tui, name)
        methods = vars(thing).items() if inspect.isclass(thing) else []
        public = {f"{name}.{key}": method for key, method in methods if key[0] != "_"}
        for path, function in {name: thing, **public}.items():
            if callable(function):
                for position, p in enumerate(inspect.signature(function).parameters.values()):
                    place = "by name" if p.kind is p.KEYWORD_ONLY else f"at {position}"
                    default = "" if p.default is p.empty else f" = {p.default!r}"
                    yield f"python {path}: {p.name}{default}, {place}"
    for error in (errors.CheckFailed, errors.InputError, errors.ServiceError):
        yield f"exit {error.exit_code}: {error.__name__}"


def field_lines(path, value):
    if isinstance(value, list):
        for item in value:
            yield from field_lines(f"{path}[]", item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from field_lines(f"{path}.{key}", item)


def test_nothing_offered_is_taken_away_and_all_that_is_offered_is_recorded(
    run, serve, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    printed = list(take_tour(run, serve))
    offered = {*command_lines(), *python_lines()}
    with_json = {line[10:-7] for line in offered if line.endswith(" --json")}
    assert with_json <= {name for name, _ in printed}, "add the command to the tour"
    for name, value in printed:
        offered.update(field_lines(f"json of {name}: ", value))

    recorded = set(RECORD.read_text("utf-8").splitlines())
    assert not sorted(recorded - offered), "these were offered before, and must keep working"
    if os.environ.get("COMPANION_RECORD_INTERFACE"):
        RECORD.write_text("".join(f"{line}\n" for line in sorted(offered)), "utf-8")
    else:
        assert not sorted(offered - recorded), "set COMPANION_RECORD_INTERFACE=1 to record these"
