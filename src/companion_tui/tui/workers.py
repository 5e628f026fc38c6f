"""Work that waits, run in Textual workers so that keys still answer."""

from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from textual.dom import DOMNode

from companion_tui.tui.base_app import BaseApp

P = ParamSpec("P")
Node = TypeVar("Node", bound=DOMNode)


def _reported(node: DOMNode, work: Callable[[], Coroutine[Any, Any, object]]) -> Any:
    async def run() -> None:
        with cast(BaseApp, node.app).reporting(node):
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
