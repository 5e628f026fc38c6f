"""What the embedded server costs, and what a warm prefix saves.

python -m benchmarks.local_model local:smollm3
"""

import asyncio
import resource
import sys
import time

from benchmarks.common import report
from companion_tui.persona.registry import open_persona
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.events import Ended, Words
from companion_tui.providers.model import Model
from companion_tui.providers.request import DocumentBlock, Message, Request


async def _first_word(model: Model, *parts: DocumentBlock | str) -> tuple[float, Ended]:
    request = Request("Answer from the letters.", (Message("user", parts),), (), max_tokens=8)
    start, waited = time.perf_counter(), 0.0
    async for event in model.stream(request):
        if isinstance(event, Words):
            waited = waited or time.perf_counter() - start
    assert isinstance(event, Ended) and waited, event
    return waited, event


async def _measure(name: str) -> None:
    nora, model = open_persona("nora"), connect(ModelChoice(name))
    letters = [
        DocumentBlock("document", d.title, "", nora.text(d)) for d in nora.catalog.documents[:3]
    ]
    try:
        await _first_word(model, "Say good day.")  # so that loading is not counted
        cold, _ = await _first_word(model, *letters, "What do you think of the war?")
        warm, ended = await _first_word(model, *letters, "Who is Edith?")
    finally:
        await model.aclose()
    assert ended.usage
    reused = f"{ended.usage.cache_read_tokens:,} of {ended.usage.input_tokens:,}"
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    report("Prompt tokens reused by a second question", reused)
    report("Wait for its first word, against the first's", f"{warm / cold:.2f}x of {cold:.0f} s")
    report("Peak memory of the server", f"{peak / 1e9:.1f} GB")


def main() -> None:
    asyncio.run(_measure(sys.argv[1] if len(sys.argv) > 1 else "local"))


if __name__ == "__main__":
    main()
