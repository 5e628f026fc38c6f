"""How Anthropic and OpenAI put a scripted reply on the wire, streamed or in a batch."""

import json

_STOPS = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}
_FINISHES = {"stop": "stop", "length": "length", "refusal": "content_filter"}


def _usage(reply, body, wire):
    sent = len(json.dumps([body.get("system"), body["messages"]], ensure_ascii=False)) // 4
    prompt = sent if reply.prompt_tokens is None else reply.prompt_tokens
    output, cached = len("".join(reply.chunks)) // 4 + 1, reply.cached_tokens
    if wire == "openai":
        details = {"cached_tokens": cached}
        return {
            "prompt_tokens": prompt,
            "completion_tokens": output,
            "prompt_tokens_details": details,
        }
    return {
        "input_tokens": prompt - cached - reply.written_tokens,
        "cache_creation_input_tokens": reply.written_tokens,
        "cache_read_input_tokens": cached,
        "output_tokens": output,
    }


def _anthropic(reply, body):
    def event(kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    def block(index, start, deltas):
        yield event("content_block_start", index=index, content_block=start)
        yield from (event("content_block_delta", index=index, delta=delta) for delta in deltas)

    usage = _usage(reply, body, "anthropic")
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"]}
    yield event("message_start", message={**message, "content": [], "usage": usage})
    yield event("ping")
    if reply.reasoning:
        thought = {"type": "thinking_delta", "thinking": reply.reasoning}
        yield from block(0, {"type": "thinking", "thinking": "", "signature": ""}, [thought])
        yield event("content_block_stop", index=0)
    citations = [
        {"type": "char_location", "document_index": index, "cited_text": text}
        for index, text in reply.citations
    ]
    deltas = [{"type": "citations_delta", "citation": citation} for citation in citations]
    deltas += [{"type": "text_delta", "text": chunk} for chunk in reply.chunks]
    index = int(bool(reply.reasoning))
    yield from block(index, {"type": "text", "text": ""}, deltas)
    if reply.then == "garble":
        yield 'event: content_block_delta\ndata: {"type": "content_bl\n\n'
    elif reply.then == "overloaded":
        yield event("error", error={"type": "overloaded_error", "message": "Overloaded"})
    elif reply.end and not reply.then:
        yield event("content_block_stop", index=index)
        output = {"output_tokens": usage["output_tokens"]}
        yield event("message_delta", delta={"stop_reason": _STOPS[reply.end]}, usage=output)
        yield event("message_stop")


def _openai(reply, body):
    def chunk(delta=None, finish=None, **fields):
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
        return f"data: {json.dumps({**head, 'choices': choices, **fields})}\n\n"

    yield chunk()
    yield chunk({"role": "assistant", "content": None})
    if reply.reasoning:
        yield chunk({"reasoning_content": reply.reasoning})
    yield from (chunk({"content": text}) for text in reply.chunks)
    if reply.then == "garble":
        yield 'data: {"choices": [{"del\n\n'
    elif reply.then == "overloaded":
        yield 'data: {"error": {"type": "server_error", "message": "The server is overloaded"}}\n\n'
    elif reply.end and not reply.then:
        yield chunk({}, _FINISHES[reply.end])
        yield chunk(usage=_usage(reply, body, "openai"))
        yield "data: [DONE]\n\n"


def events(reply, body, path):
    return (_anthropic if path == "/v1/messages" else _openai)(reply, body)


class Batches:
    """Both services' batch endpoints. A batch is unfinished for the next `delay` looks at it."""

    def __init__(self, server):
        self.server = server
        self.delay = 0
        self.stored = {}  # what the service is holding, by id
        self._count = 0

    def _store(self, lines):
        self._count += 1
        self.stored[name := f"stored_{self._count}"] = lines
        return name

    def _anthropic_result(self, entry):
        reply = self.server.next_reply(body := entry["params"])
        if hasattr(reply, "status"):
            result = {"type": "errored", "error": reply.body}
        else:
            message = {
                "content": [{"type": "text", "text": "".join(reply.chunks)}],
                "stop_reason": _STOPS[reply.end],
                "usage": _usage(reply, body, "anthropic"),
            }
            result = {"type": "succeeded", "message": message}
        return {"custom_id": entry["custom_id"], "result": result}

    def _openai_result(self, entry):
        reply = self.server.next_reply(body := entry["body"])
        if hasattr(reply, "status"):
            response = {"status_code": reply.status, "body": reply.body}
        else:
            message = {"role": "assistant", "content": "".join(reply.chunks)}
            choices = [{"message": message, "finish_reason": _FINISHES[reply.end]}]
            usage = _usage(reply, body, "openai")
            response = {"status_code": 200, "body": {"choices": choices, "usage": usage}}
        return {"custom_id": entry["custom_id"], "response": response}

    def _state(self, name, wire):
        self.delay, done = max(0, self.delay - 1), not self.delay
        total = len(self.stored.get(name, ()))
        finished = total if done else 0
        if wire == "openai":
            return {
                "status": "completed" if done else "in_progress",
                "request_counts": {"completed": finished, "failed": 0, "total": total},
                "input_file_id": name.replace("output", "stored"),
                "output_file_id": name if done else None,
            }
        counts = {
            "succeeded": finished,
            "processing": total - finished,
            "errored": 0,
            "canceled": 0,
        }
        return {
            "processing_status": "ended" if done else "in_progress",
            "request_counts": {**counts, "expired": 0},
            "results_url": f"{self.server.url}/v1/messages/batches/{name}/results",
        }

    def answer(self, request):
        match request.method, request.path.split("/")[2:]:
            case "POST", ["messages", "batches"]:
                results = [self._anthropic_result(entry) for entry in request.body["requests"]]
                return {"id": self._store(results)}
            case "POST", ["files"]:
                lines = [line for line in request.content.splitlines() if line.startswith(b"{")]
                return {"id": self._store([json.loads(line) for line in lines])}
            case "POST", ["batches"]:
                given = request.body["input_file_id"]
                name = given.replace("stored", "output")
                self.stored[name] = [self._openai_result(entry) for entry in self.stored[given]]
                return {"id": name}
            case "GET", ["messages", "batches", name]:
                return self._state(name, "anthropic")
            case "GET", ["batches", name]:
                return self._state(name, "openai")
            case "GET", ["messages", "batches", name, "results"] | ["files", name, "content"]:
                return "\n".join(map(json.dumps, reversed(self.stored[name])))
            case ("DELETE", [*_, name]) | ("POST", [*_, name, "cancel"]):
                self.stored.pop(name, None)
                return {"id": name}
        return None
