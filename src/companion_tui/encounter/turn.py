"""One turn, as a stream of events that either front end consumes. Nothing is saved here."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from datetime import UTC, datetime

from companion_tui.audit.auditor import audit
from companion_tui.base.text import clean, digest, one_line
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.transcript import Excerpt, Turn
from companion_tui.prompt.compose import Composition
from companion_tui.prompt.configuration import Configuration, prompt_source
from companion_tui.providers.events import Ended, Event, TooLarge, Waiting, Words
from companion_tui.version import __version__

_MOST_IDS_LISTED = 100


@dataclass(frozen=True)
class Composed:
    composition: Composition
    forecast: str = ""  # its size and cost, where it will be billed


@dataclass(frozen=True)
class Finished:
    turn: Turn


TurnEvent = Composed | Waiting | Words | Finished


def open_turn(configuration: Configuration, composition: Composition) -> Turn:
    """The receipt of a request. It stays `stopped` unless the model says otherwise."""
    anchor, contents, request = configuration.anchor, composition.contents, composition.request
    left_out = composition.left_out
    return Turn(
        speaker=configuration.persona.name,
        seat=configuration.seat,
        hears=configuration.overheard,
        anchor=HistoricalDate(str(anchor.day)),
        since=HistoricalDate(str(anchor.since)) if anchor.since else None,
        moment=anchor.moment,
        visitor=one_line(clean(configuration.visitor)),
        question=contents.question,
        status="stopped",
        answered=composition.answered,
        model=configuration.model.name,
        service=configuration.model.service,
        asked_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        version=__version__,
        small_model=contents.for_small_model,
        context_tokens=composition.context_tokens,
        request_tokens=composition.limit if composition.is_limited else 0,
        standing_tokens=composition.standing_tokens,
        max_tokens=request.max_tokens,
        instruction=contents.instruction,
        prompt_sha256=digest(request.system),
        prompt_source="given" if configuration.template else prompt_source(configuration.persona),
        documents=[block.document for block in contents.standing if block.kind == "document"],
        chosen=[block.document for block in contents.beside if block.kind == "document"],
        excerpts=[
            Excerpt(document=block.document, start=block.start, end=block.end, standing=standing)
            for standing, blocks in ((True, contents.standing), (False, contents.beside))
            for block in blocks
            if block.kind == "excerpt"
        ],
        left_out_count=len(left_out),
        left_out=[d.id for d in left_out] if len(left_out) <= _MOST_IDS_LISTED else [],
        history=[turn.number for turn in contents.history],
        turns_left_out=composition.turns_left_out,
        attachments=[attachment.sha256 for attachment in contents.attachments],
        private=composition.private,
        exemption=request.exemption,
        request_sha256=request.sha256(),
        remarks=list(composition.remarks),
    )


async def _until(
    stop: asyncio.Event, events: AsyncGenerator[Event, None]
) -> AsyncGenerator[Event, None]:
    """Pass events on until `stop` is set, even if the model is silent at the time."""
    queue: asyncio.Queue[Event | None] = asyncio.Queue()

    async def pump() -> None:
        async with aclosing(events):
            async for event in events:
                queue.put_nowait(event)

    tasks = [asyncio.create_task(pump()), asyncio.create_task(stop.wait())]
    for task in tasks:
        task.add_done_callback(lambda _: queue.put_nowait(None))
    try:
        while (event := await queue.get()) is not None:
            yield event
        if tasks[0].done():
            tasks[0].result()
    finally:
        for task in tasks:
            task.cancel()


async def answer(
    turn: Turn,
    configuration: Configuration,
    composition: Composition,
    stop: asyncio.Event | None = None,
    refused: Callable[[TooLarge], object] | None = None,
) -> AsyncGenerator[Waiting | Words, None]:
    """Stream the reply into `turn`, then audit it. If cut short, `turn` holds what had come.

    `refused` is called if the server turned the request away for its size.
    """
    ended = Ended("stopped")
    stream = _until(stop or asyncio.Event(), configuration.model.stream(composition.request))
    try:
        async with aclosing(stream):
            async for event in stream:
                if isinstance(event, Ended):
                    ended = event
                    continue
                if isinstance(event, Words):
                    turn.reply += event.text
                yield event
    finally:
        lines = turn.reply[ended.retracted :].split("\r")  # even its line ends are kept as sent
        turn.reply = "\r".join(map(clean, lines))
    turn.status, turn.problem = ended.status, clean(ended.problem)
    turn.usage, turn.prompt_cut = ended.usage, ended.prompt_cut
    profile = configuration.model.profile
    turn.cost = None if profile.is_free else profile.cost(ended.usage)
    if ended.too_large and not turn.reply and refused:
        refused(ended.too_large)
    contents = composition.contents
    findings = await asyncio.to_thread(
        audit,
        turn.reply,
        configuration.anchor,
        configuration.persona,
        question=turn.question,
        shown=[*(a.text for a in contents.attachments), *(t.question for t in contents.history)],
        cited=ended.cited,
        generated=configuration.model.generates,
    )
    turn.citations, turn.flags = findings.citations, findings.flags
    turn.remarks += findings.remarks
