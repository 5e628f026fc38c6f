"""Chat Completions, which OpenAI, most other services and local servers speak."""

import json
from base64 import b64encode
from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress
from typing import Any

import httpx2
import openai
import openai.resources  # otherwise imported on first use, on the screen's thread

from companion_tui.base.text import clean, digest
from companion_tui.providers.events import Ended, Event, Usage, Waiting, Words
from companion_tui.providers.request import (
    Message,
    Part,
    Picture,
    Request,
    part_text,
    schema_instruction,
)
from companion_tui.providers.screening import THINKING
from companion_tui.providers.served import failures
from companion_tui.providers.served.wire import BatchState, Call, Json, number

_BATCH_FILES_EXPIRE: Any = {"anchor": "created_at", "seconds": 7 * 86_400}


def _sdk(http: httpx2.AsyncClient, call: Call) -> openai.AsyncOpenAI:
    return openai.AsyncOpenAI(
        api_key=call.key or "none",  # left out, it would be read from the environment
        base_url=call.endpoint.url,
        http_client=http,
        timeout=http.timeout,
        max_retries=0,
    )


def _part(part: Part) -> Json:
    if isinstance(part, Picture):
        url = f"data:{part.media_type};base64,{b64encode(part.content).decode()}"
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": "text", "text": clean(part_text(part))}


def _message(message: Message) -> Json:
    if any(isinstance(part, Picture) for part in message.parts):
        return {"role": message.role, "content": [_part(part) for part in message.parts]}
    return {"role": message.role, "content": clean(message.as_text())}


def _body(call: Call, request: Request) -> Json:
    system, official = clean(request.system), call.endpoint.is_official
    body: Json = {"model": call.model_id}
    body[call.profile.length_field] = call.profile.output_limit(request)
    if call.profile.reasoning:
        body["reasoning_effort"] = call.profile.reasoning
    if "store" not in call.unsupported:
        body["store"] = False
    if official:
        body["prompt_cache_key"] = digest(system)[:32]
    if request.schema and "schema" in call.unsupported:
        system += f"\n\n{schema_instruction(request.schema)}"
    elif request.schema:
        wanted = {"name": "reply", "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": wanted}
    opening = [{"role": "system", "content": system}] if system else []
    return body | {"messages": [*opening, *map(_message, request.messages)]}


class _ReplyParser:
    """Follows a reply through its chunks. A whole reply reads as one chunk."""

    def __init__(self) -> None:
        self.is_recognised = False
        self._finish = self._refusal = ""
        self._usage: Usage | None = None
        self._tenths = -1  # of the prompt, which the embedded server has read

    def take(self, chunk: Json) -> list[Event]:
        self.is_recognised |= "choices" in chunk
        if usage := chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage"):
            prompt = number(usage.get("prompt_tokens"))
            # Gemini charges for its reasoning, and counts it in the total alone.
            unlisted = number(usage.get("total_tokens")) - prompt
            details = usage.get("prompt_tokens_details") or {}
            self._usage = Usage(
                input_tokens=prompt,
                output_tokens=max(number(usage.get("completion_tokens")), unlisted),
                cache_read_tokens=number(details.get("cached_tokens")),
                cache_write_tokens=number(details.get("cache_write_tokens")),
            )
        if read := chunk.get("prompt_progress"):
            tenths, told = 10 * read["processed"] // read["total"], self._tenths
            self._tenths = tenths
            return (
                [Waiting(f"Reading the documents: {tenths / 10:.0%}")] if told < tenths < 10 else []
            )
        choice = (chunk.get("choices") or [{}])[0]
        if error := chunk.get("error") or choice.get("error"):
            raise failures.Reported(error)
        delta = choice.get("delta") or choice.get("message") or {}
        self._finish = choice.get("finish_reason") or self._finish
        self._refusal += delta.get("refusal") or ""
        content = delta.get("content") or ""
        thinks = delta.get("reasoning") or delta.get("reasoning_content")
        if not isinstance(content, str):  # Mistral's reasoning models send a list of parts
            thinks = any(part["type"] == "thinking" for part in content)
            content = "".join(part["text"] for part in content if part["type"] == "text")
        if content:
            return [Words(content)]
        return [THINKING] if thinks else []

    def ended(self, call: Call) -> Ended:
        if self._refusal or self._finish.startswith("content_filter"):
            return Ended("refused", self._usage, failures.declined(self._refusal))
        if self._finish in ("length", "model_length"):
            return Ended("incomplete", self._usage, failures.OUT_OF_ROOM)
        if self._finish in ("stop", "eos", "eos_token", "end_turn", "stop_sequence"):
            return Ended("complete", self._usage)
        return failures.cut_short(call.endpoint)


async def stream(
    http: httpx2.AsyncClient, call: Call, request: Request
) -> AsyncGenerator[Event, None]:
    body = _body(call, request)
    if "stream_options" not in call.unsupported:
        body["stream_options"] = {"include_usage": True}
    completions, parser = _sdk(http, call).chat.completions, _ReplyParser()
    async with await completions.create(stream=True, extra_body=call.extras, **body) as chunks:
        if "application/json" in chunks.response.headers.get("content-type", ""):
            whole = json.loads(await chunks.response.aread())  # a server that cannot stream
            for event in parser.take(whole if isinstance(whole, dict) else {}):
                yield event
        else:
            async for chunk in chunks:
                for event in parser.take(chunk.to_dict(warnings=False)):
                    yield event
        failures.check_recognised(parser.is_recognised, chunks.response)
    yield parser.ended(call)


async def count(http: httpx2.AsyncClient, call: Call, request: Request) -> int:
    """OpenAI counts for its Responses API, whose prompt is all but the same."""
    counter, messages = _sdk(http, call).responses.input_tokens, _body(call, request)["messages"]
    return number((await counter.count(model=call.model_id, input=messages)).input_tokens)


async def submit(http: httpx2.AsyncClient, call: Call, requests: Mapping[str, Request]) -> str:
    sdk = _sdk(http, call)
    lines = (
        {"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": _body(call, r)}
        for key, r in requests.items()
    )
    content = "\n".join(map(json.dumps, lines)).encode()
    file = await sdk.files.create(
        file=("requests.jsonl", content), purpose="batch", expires_after=_BATCH_FILES_EXPIRE
    )
    try:
        batch = await sdk.batches.create(
            input_file_id=file.id,
            endpoint="/v1/chat/completions",
            completion_window="24h",
            output_expires_after=_BATCH_FILES_EXPIRE,
        )
    except openai.APIStatusError:
        with suppress(openai.APIError):
            await sdk.files.delete(file.id)
        raise
    return batch.id


async def poll(http: httpx2.AsyncClient, call: Call, batch: str) -> BatchState:
    state = await _sdk(http, call).batches.retrieve(batch)
    counts, errors = state.request_counts, state.errors.data if state.errors else None
    return BatchState(
        done=state.status in ("completed", "failed", "expired", "cancelled"),
        finished=counts.completed + counts.failed if counts else 0,
        total=counts.total if counts else 0,
        problem=errors[0].message or "" if errors else "",
    )


async def collect(
    http: httpx2.AsyncClient, call: Call, batch: str, requests: Mapping[str, Request]
) -> dict[str, list[Event]]:
    sdk, results = _sdk(http, call), {}
    state = await sdk.batches.retrieve(batch)
    for file in filter(None, [state.output_file_id, state.error_file_id]):
        for line in filter(None, (await sdk.files.content(file)).content.splitlines()):
            result, parser = json.loads(line), _ReplyParser()
            reply = (result.get("response") or {}).get("body") or {}
            if error := result.get("error") or reply.get("error"):
                failure = failures.Reported(error)
                events: list[Event] = [failures.explain(failure, call.endpoint, call.model_id)]
            else:
                events = [*parser.take(reply), parser.ended(call)]
            results[result["custom_id"]] = events
    return results


async def discard(http: httpx2.AsyncClient, call: Call, batch: str) -> None:
    sdk = _sdk(http, call)
    state = await sdk.batches.retrieve(batch)
    if state.status in ("validating", "in_progress"):
        await sdk.batches.cancel(batch)
    for file in filter(None, [state.input_file_id, state.output_file_id, state.error_file_id]):
        with suppress(openai.NotFoundError):
            await sdk.files.delete(file)
