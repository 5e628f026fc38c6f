"""A model that says what it is told to, and remembers what it was sent."""

import asyncio

from companion_tui.encounter.turn import Finished
from companion_tui.providers.events import Ended, Words
from companion_tui.providers.model import Model
from companion_tui.providers.profile import Profile


class ScriptedModel(Model):
    """Each reply is text, a list of events, or a function of the request. The last repeats."""

    allow_remote = True
    runs_on_cpu = False

    def __init__(self, *replies, name="openai:scripted", service="", context=200_000, hang=False):
        self.replies = list(replies) or ["I have not written of it."]
        self.name, self.service, self.context, self.hang = name, service, context, hang
        self.requests, self.traits = [], {}

    @property
    def profile(self):
        """Small if it is named `local:...`. Set `model.traits = {...}` for any other field."""
        usual = {"is_small": self.name.startswith("local:"), "runs_on_cpu": self.runs_on_cpu}
        return Profile(self.context, **usual | self.traits)

    async def _stream(self, request):
        reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
        self.requests.append(request)
        reply = reply(request) if callable(reply) else reply
        for event in [Words(reply), Ended("complete")] if isinstance(reply, str) else reply:
            if self.hang and isinstance(event, Ended):
                await asyncio.Event().wait()
            yield event


async def take_turn(encounter, configuration, question, **options):
    events = [event async for event in encounter.ask(configuration, question, **options)]
    assert isinstance(events[-1], Finished)
    return events[-1].turn
