"""What can be done from here, read from the real bindings for the key bar, help and palette."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode

from companion_tui.tui.base_app import BaseApp

_KEY_NAMES = {"escape": "esc", "pageup": "page up", "pagedown": "page down"}


class Command(NamedTuple):
    """Something for the palette that has no key. List these in a class's `PALETTE`."""

    title: str
    action: str
    help: str = ""


class Offer(NamedTuple):
    node: DOMNode
    action: str
    keys: str
    title: str
    help: str = ""


def key_name(key: str) -> str:
    from textual.keys import format_key

    *modifiers, name = key.split("+")
    shown = name if name in ("enter", "tab", "space", "delete", "backspace") else format_key(name)
    shown = _KEY_NAMES.get(name, shown.upper() if name[:1] == "f" and name[1:].isdigit() else shown)
    return "+".join([*modifiers, shown])


def keys_words(binding: Binding) -> str:
    return " or ".join(key_name(key.strip()) for key in binding.key.split(","))


def declared_bindings(node: DOMNode) -> Iterator[Binding]:
    """In the order of the source, those of a base class first."""
    for kind in reversed(type(node).__mro__):
        for binding in vars(kind).get("BINDINGS", ()):
            yield binding if isinstance(binding, Binding) else Binding(*binding)


def own_bindings(node: DOMNode) -> list[Binding]:
    """A node's bindings that have an id or are shown, with the user's own keys applied."""
    assert isinstance(node.app, BaseApp)
    keymap = node.app.keymap
    found = {
        binding.id or binding.key: binding
        for binding in declared_bindings(node)
        if binding.id or (binding.show and binding.description)
    }
    return [b.with_key(keymap.get(b.id or "", b.key)) for b in found.values()]


def key_for(node: DOMNode, binding_id: str) -> str:
    """The key to name in a hint, whatever the user has rebound it to."""
    bindings = (b for owner in node.ancestors_with_self for b in own_bindings(owner))
    return next((key_name(b.key.split(",")[0]) for b in bindings if b.id == binding_id), "")


def offers(nodes: Iterable[DOMNode]) -> Iterator[Offer]:
    for node in dict.fromkeys(nodes):
        for binding in own_bindings(node):
            title = binding.tooltip or binding.description.capitalize()
            yield Offer(node, binding.action, keys_words(binding), title)
        for command in getattr(node, "PALETTE", ()):
            yield Offer(node, command.action, "", command.title, command.help)


def applies(offer: Offer) -> bool:
    from textual.actions import parse

    namespace, name, parameters = parse(offer.action)
    node = offer.node
    target = {"app": node.app, "screen": node.app.screen}.get(namespace, node)
    return bool(target.check_action(name, parameters))
