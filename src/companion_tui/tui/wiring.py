"""How screens and widgets reach the app, and how they run work that waits."""

from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from textual.dom import DOMNode

if TYPE_CHECKING:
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
        """Put first among a widget's bases, it gives `self.app` its real type."""


def restart(node: DOMNode, group: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Begin `work` beside the screen, dropping whatever of its group is unfinished."""
    node.run_worker(cast("Any", work), group=group, exclusive=True)


def flow(
    method: Callable[Concatenate[Node, P], Coroutine[Any, Any, None]],
) -> Callable[Concatenate[Node, P], None]:
    """Run an async method beside the screen. It may await dialogs; our errors are reported."""

    async def reported(self: Node, /, *args: P.args, **kwargs: P.kwargs) -> None:
        with cast("CompanionApp", self.app).reporting():
            await method(self, *args, **kwargs)

    @wraps(method)
    def start(self: Node, /, *args: P.args, **kwargs: P.kwargs) -> None:
        work: Any = partial(reported, self, *args, **kwargs)
        self.run_worker(work, name=method.__name__)

    return start
