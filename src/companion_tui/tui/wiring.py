"""How screens and widgets reach the app, and how they run work that waits."""

from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from textual.dom import DOMNode

if TYPE_CHECKING:
    from textual.message import Message
    from textual.message_pump import MessagePump

    from companion_tui.tui.app import CompanionApp

P = ParamSpec("P")
Node = TypeVar("Node", bound=DOMNode)


if TYPE_CHECKING:

    class Wired(MessagePump):
        @property
        def app(self) -> CompanionApp: ...  # type: ignore[override]

else:

    class Wired:
        """Put first among a widget's bases. It types `self.app`, and outlives a handler's error."""

        async def _dispatch_message(self, message: "Message") -> None:
            with self.app.reporting():
                await super()._dispatch_message(message)


def _reported(node: DOMNode, work: Callable[[], Coroutine[Any, Any, object]]) -> Any:
    async def run() -> None:
        with cast("CompanionApp", node.app).reporting():
            await work()

    return run


def beside(node: DOMNode, work: Callable[[], Coroutine[Any, Any, object]]) -> None:
    """Begin `work` beside the screen. It may await dialogs, and its errors are reported."""
    node.run_worker(_reported(node, work))


def restart(node: DOMNode, group: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Begin `work` beside the screen, dropping whatever of its group is unfinished."""
    node.run_worker(_reported(node, work), group=group, exclusive=True)


def flow(
    method: Callable[Concatenate[Node, P], Coroutine[Any, Any, None]],
) -> Callable[Concatenate[Node, P], None]:
    """Make an async method run `beside` the screen whenever it is called."""

    @wraps(method)
    def start(self: Node, /, *args: P.args, **kwargs: P.kwargs) -> None:
        beside(self, partial(method, self, *args, **kwargs))

    return start
