"""Anthropic's Messages API. Other servers imitate it, and silently drop its document blocks."""

from base64 import b64encode
from collections.abc import AsyncGenerator, Mapping
from itertools import takewhile
from typing import Any, TypeGuard

import anthropic
import anthropic.resources  # otherwise imported on first use, on the screen's thread
import httpx2

from companion_tui.base.text import clean, one_line
from companion_tui.providers.events import Cited, Ended, Event, Usage, Words
from companion_tui.providers.request import (
    DocumentBlock,
    Part,
    Picture,
    Request,
    part_text,
    schema_instruction,
)
from companion_tui.providers.screening import THINKING
from companion_tui.providers.served import failures
from companion_tui.providers.served.wire import BatchState, Call, Json, number


def _cache(call: Call) -> Json:
    return {"type": "ephemeral"} | ({"ttl": "1h"} if call.profile.long_cache else {})


def _sdk(http: httpx2.AsyncClient, call: Call) -> anthropic.AsyncAnthropic:
    return anthropic.AsyncAnthropic(
        api_key=call.key or "none",  # left out, it would be sought in the environment and on disk
        base_url=call.endpoint.url,
        http_client=http,
        timeout=http.timeout,
        max_retries=0,
        open_telemetry=False,
    )


def _is_citable(part: Part) -> TypeGuard[DocumentBlock]:
    return isinstance(part, DocumentBlock) and bool(part.document and part.text.strip())


def _block(part: Part, *, cite: bool) -> Json:
    if isinstance(part, Picture):
        data = b64encode(part.content).decode()
        source = {"type": "base64", "media_type": part.media_type, "data": data}
        return {"type": "image", "source": source}
    if cite and _is_citable(part):
        return {
            "type": "document",
            "source": {"type": "text", "media_type": "text/plain", "data": clean(part.text)},
            "title": one_line(clean(part.title), 400) or part.kind,
            "context": clean(f"{part.kind}: {part.about}"),
            "citations": {"enabled": True},
        }
    return {"type": "text", "text": clean(part_text(part))}


def _messages(call: Call, request: Request) -> list[Json]:
    # Citations together with a schema are refused.
    cite = call.endpoint.is_official and not request.schema and "citations" not in call.unsupported
    messages: list[Json] = []
    for message in request.messages:
        blocks = [_block(part, cite=cite) for part in message.parts if part_text(part).strip()]
        if not call.endpoint.is_official:
            for block in blocks[:-1]:  # imitators run the blocks together
                if "text" in block:
                    block["text"] += "\n\n"
        messages.append({"role": message.role, "content": blocks})
    # What the next turn will send again: the standing documents, and the conversation so far.
    opening = request.messages[0].parts[: request.standing_parts]
    if standing := len(list(takewhile(_is_citable, opening))):
        messages[0]["content"][standing - 1]["cache_control"] = _cache(call)
    if len(messages) > 1 and messages[-2]["content"]:
        messages[-2]["content"][-1]["cache_control"] = _cache(call)
    return messages


def _body(call: Call, request: Request) -> Json:
    system = clean(request.system)
    body: Json = {"model": call.model_id, "max_tokens": call.profile.output_limit(request)}
    if request.schema and call.endpoint.is_official and "schema" not in call.unsupported:
        schema = anthropic.transform_schema(request.schema)
        body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    elif request.schema:
        system += f"\n\n{schema_instruction(request.schema)}"
    if call.profile.reasoning == "none":
        body["thinking"] = {"type": "disabled"}
    elif call.profile.reasoning:
        body.setdefault("output_config", {})["effort"] = call.profile.reasoning
    if system:
        body["system"] = [{"type": "text", "text": system, "cache_control": _cache(call)}]
    return body | {"messages": _messages(call, request)}


class _ReplyParser:
    def __init__(self, request: Request) -> None:
        self.is_recognised = False
        self._documents = [
            p for message in request.messages for p in message.parts if _is_citable(p)
        ]
        self._cited: dict[Cited, None] = {}
        self._counts: dict[str, int] = {}
        self._stop = self._explanation = ""

    def take(self, event: Json) -> list[Event]:
        self.is_recognised = True
        piece = event.get("message") or event.get("content_block") or event.get("delta") or event
        usage = event.get("usage") or piece.get("usage") or {}
        self._counts |= {name: number(count) for name, count in usage.items() if number(count)}
        self._stop = piece.get("stop_reason") or self._stop
        if details := piece.get("stop_details"):
            self._explanation = details.get("explanation") or ""
        for citation in filter(None, [piece.get("citation"), *(piece.get("citations") or [])]):
            if citation.get("document_index") in range(len(self._documents)):
                document = self._documents[citation["document_index"]].document
                self._cited[Cited(document, citation["cited_text"].strip())] = None
        if piece.get("type") in ("text", "text_delta") and piece["text"]:
            return [Words("".join(piece["text"]))]
        return [THINKING] if "thinking" in piece.get("type", "") else []

    def ended(self, call: Call) -> Ended:
        counts = self._counts
        read = counts.get("cache_read_input_tokens", 0)
        written = counts.get("cache_creation_input_tokens", 0)
        usage = Usage(
            input_tokens=counts.get("input_tokens", 0) + read + written,
            output_tokens=counts.get("output_tokens", 0),
            cache_read_tokens=read,
            cache_write_tokens=written,
            long_cache_write_tokens=written if call.profile.long_cache else 0,
        )
        cited = tuple(self._cited)
        if self._stop in ("end_turn", "stop_sequence"):
            return Ended("complete", usage, cited=cited)
        if self._stop == "refusal":
            return Ended("refused", usage, failures.declined(self._explanation))
        if self._stop in ("max_tokens", "model_context_window_exceeded"):
            return Ended("incomplete", usage, failures.OUT_OF_ROOM, cited=cited)
        if self._stop == "schema_enforcement_failed":
            return Ended("refused", usage, "The model could not answer in the form asked for.")
        return failures.cut_short(call.endpoint)


async def stream(
    http: httpx2.AsyncClient, call: Call, request: Request
) -> AsyncGenerator[Event, None]:
    parser = _ReplyParser(request)
    messages, body = _sdk(http, call).messages, _body(call, request)
    async with await messages.create(stream=True, extra_body=call.extras, **body) as events:
        async for raw in events:
            for event in parser.take(raw.to_dict(warnings=False)):
                yield event
        failures.check_recognised(parser.is_recognised, events.response)
    yield parser.ended(call)


async def count(http: httpx2.AsyncClient, call: Call, request: Request) -> int:
    body = _body(call, request)
    del body["max_tokens"]
    return number((await _sdk(http, call).messages.count_tokens(**body)).input_tokens)


async def submit(http: httpx2.AsyncClient, call: Call, requests: Mapping[str, Request]) -> str:
    entries: Any = [{"custom_id": key, "params": _body(call, r)} for key, r in requests.items()]
    return (await _sdk(http, call).messages.batches.create(requests=entries)).id


async def poll(http: httpx2.AsyncClient, call: Call, batch: str) -> BatchState:
    state = await _sdk(http, call).messages.batches.retrieve(batch)
    counts = state.request_counts
    finished = counts.succeeded + counts.errored + counts.canceled + counts.expired
    return BatchState(state.processing_status == "ended", finished, finished + counts.processing)


async def collect(
    http: httpx2.AsyncClient, call: Call, batch: str, requests: Mapping[str, Request]
) -> dict[str, list[Event]]:
    results: dict[str, list[Event]] = {}
    async for entry in await _sdk(http, call).messages.batches.results(batch):
        result: Json = entry.result.to_dict(warnings=False)
        if result["type"] == "errored":
            failure = failures.Reported(result["error"])
            results[entry.custom_id] = [failures.explain(failure, call.endpoint, call.model_id)]
        elif result["type"] == "succeeded" and entry.custom_id in requests:
            parser = _ReplyParser(requests[entry.custom_id])
            pieces = [result, *result["message"]["content"]]
            events = [event for piece in pieces for event in parser.take(piece)]
            results[entry.custom_id] = [*events, parser.ended(call)]
    return results


async def discard(http: httpx2.AsyncClient, call: Call, batch: str) -> None:
    batches = _sdk(http, call).messages.batches
    if (await batches.retrieve(batch)).processing_status == "ended":
        await batches.delete(batch)
    else:
        await batches.cancel(batch)
