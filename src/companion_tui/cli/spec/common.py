"""What the `spec` commands share."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from companion_tui.base.errors import InputError
from companion_tui.cli.model_options import further_choice, with_several
from companion_tui.cli.options import ready_persona
from companion_tui.cli.output import remark

if TYPE_CHECKING:
    from companion_tui.persona.persona import Persona
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.model import Model
    from companion_tui.spec.overlay import CorrectedSpec

T = TypeVar("T")


def open_spec(reference: str, when: str | None) -> "tuple[Persona, CorrectedSpec]":
    """The specification for an anchor. Any warning about it goes to stderr."""
    from companion_tui.persona.admission import admit
    from companion_tui.spec import store

    persona = ready_persona(reference)
    choice = store.to_read(admit(persona, persona.anchor(when)))
    if choice.spec is None:
        built = ", ".join(dict.fromkeys(map(str, store.built_anchors(persona))))
        elsewhere = f" Those already built are at {built}." if built else ""
        raise InputError(choice.remark, f"Build one with `companion spec build`.{elsewhere}")
    if choice.remark:
        remark(choice.remark)
    return persona, choice.spec


def with_models(
    choice: "ModelChoice",
    others: Iterable[str],
    work: "Callable[[dict[str, Model]], Awaitable[T]]",
) -> T:
    """As `with_model`. `work` is given every model, by the name that was typed."""
    names = [name for name in dict.fromkeys(others) if name != choice.name]
    return with_several([choice, *(further_choice(choice, name) for name in names)], work)
