"""How much of each request after the first has been sent before."""

import asyncio
from itertools import pairwise

from benchmarks.common import report, scratch_home
from companion_tui.encounter.encounter import Encounter
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import Moment
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import Configuration
from tests.support.models import ScriptedModel, take_turn

REPLY = "I have written of that, and I hold to it. " * 12  # 120 words, new to every request


def shared_prefix(before: str, after: str) -> int:
    pairs = enumerate(zip(before, after, strict=False))
    return next((place for place, (old, new) in pairs if old != new), len(before))


async def _least_share(persona: Persona, moment: Moment, limit: int) -> float:
    model = ScriptedModel(REPLY, context=1_000_000)
    model.request_tokens = limit
    configuration = Configuration(persona, moment.as_anchor(), model)
    encounter = Encounter.start(persona, configuration.anchor)
    for question in [*moment.questions, "Why?", "Go on."]:
        await take_turn(encounter, configuration, question)
    texts = [request.as_text() for request in model.requests]
    return min(shared_prefix(before, after) / len(after) for before, after in pairwise(texts))


def main() -> None:
    with scratch_home():
        for name in ("nora", "lincoln"):
            persona = open_persona(name)
            persona.texts.fetch()
            moments = persona.profile.moments
            for limit, target in ((1_000_000, "90%"), (50_000, "50%"), (8_000, "50%")):
                shares = [asyncio.run(_least_share(persona, m, limit)) for m in moments]
                what = f"Least share already sent, by moment: {name}, within {limit:,} tokens"
                report(what, f"{min(shares):.1%} to {max(shares):.1%}", target)


if __name__ == "__main__":
    main()
