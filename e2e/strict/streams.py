"""Writes a whole reply as each provider streams it."""

import json
from collections.abc import Iterator
from typing import Any

Object = dict[str, Any]


def data(event: Object) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def chat(reply: Object) -> Iterator[str]:
    def chunk(delta: Object, finish: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return data(reply | {"object": "chat.completion.chunk", "choices": [choice], "usage": None})

    message = reply["choices"][0]["message"]
    yield chunk({"role": "assistant", "content": message["content"]})
    for index, call in enumerate(message.get("tool_calls", [])):
        yield chunk({"tool_calls": [call | {"index": index}]})
    yield chunk({}, reply["choices"][0]["finish_reason"])
    yield data(reply | {"object": "chat.completion.chunk", "choices": []})
    yield "data: [DONE]\n\n"


def responses(reply: Object) -> Iterator[str]:
    events: list[Object] = [{"type": "response.created", "response": reply | {"output": [], "status": "in_progress"}}]
    for index, item in enumerate(reply["output"]):
        events += [{"type": f"response.output_item.{end}", "output_index": index, "item": item} for end in ("added", "done")]
    events.append({"type": "response.completed", "response": reply})
    return (data(event | {"sequence_number": number}) for number, event in enumerate(events))


def messages(reply: Object) -> Iterator[str]:
    yield data({"type": "message_start", "message": reply | {"content": [], "stop_reason": None, "container": None}})
    for index, block in enumerate(reply["content"]):
        yield data({"type": "content_block_start", "index": index, "content_block": block})
        yield data({"type": "content_block_stop", "index": index})
    end = {key: reply.get(key) for key in ("stop_reason", "container", "safeguard_results")}
    yield data({"type": "message_delta", "delta": end, "usage": reply["usage"]})
    yield data({"type": "message_stop"})


def gemini(reply: Object) -> Iterator[str]:
    *first, last = reply["candidates"][0]["content"]["parts"]
    for part in first:
        yield data({"candidates": [{"content": {"role": "model", "parts": [part]}}]})
    yield data(reply | {"candidates": [{"content": {"role": "model", "parts": [last]}, "finishReason": "STOP"}]})


def ollama(reply: Object) -> Iterator[str]:
    yield json.dumps({"model": "m", "message": reply["message"], "done": False}) + "\n"
    yield json.dumps(reply | {"message": {"role": "assistant", "content": ""}}) + "\n"
