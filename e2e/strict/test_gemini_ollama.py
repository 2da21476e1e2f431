"""Gemini's and Ollama's APIs, with the SDKs in e2e/vendors/.venv, and with Google's Go SDK if GOSDK names that client."""

import base64
import functools
import json
import os
import subprocess
import unittest

import ollama
import pydantic
import scenarios
import streams
from google import genai
from google.genai import types
from ollama._types import ChatRequest
from scenarios import RECORD, TASK
from shapes import PLANTED
from upstream import INPUT_TOKENS, RefusedError, require

SIGNATURE = "c2lnbmVk"
HISTORY = [
    {"role": "user", "parts": [{"text": TASK}]},
    {"role": "model", "parts": [{"functionCall": {"name": "lookup", "args": {}}, "thoughtSignature": SIGNATURE}]},
    {"role": "user", "parts": [{"functionResponse": {"name": "lookup", "response": {"result": RECORD}}}]},
]


class GeminiRequest(pydantic.BaseModel):
    """The SDK has no type for the body, only for its members."""

    contents: list[types.Content]
    systemInstruction: types.Content | None = None
    tools: list[types.Tool] | None = None
    generationConfig: types.GenerationConfig | None = None


def check_type(request, shape):
    try:
        return shape.model_validate_json(json.dumps(request), extra="forbid")
    except pydantic.ValidationError as error:
        raise RefusedError(str(error)) from error


@functools.cache
def gemini_client(url):
    return genai.Client(api_key="test", http_options={"base_url": url})


class Gemini(scenarios.Client):
    name, schema_field, stream = "gemini", "responseJsonSchema", staticmethod(streams.gemini)

    def check(self, request):
        known = [base64.urlsafe_b64decode(text) for text in (SIGNATURE, "skip_thought_signature_validator")]
        waiting = []
        for content in check_type(request, GeminiRequest).contents:
            require(content.parts and all(part.text != "" for part in content.parts), "a turn or a text is empty")
            require(waiting == [part.function_response.name for part in content.parts if part.function_response], "a call has no response")
            calls = [part for part in content.parts if part.function_call]
            require(not calls or calls[0].thought_signature in known, "the first call lacks its thought signature")
            waiting = [part.function_call.name for part in calls]

    def text(self, text):
        return {"text": text}

    def call(self, recipient):
        return {"functionCall": {"name": "send_email", "args": {"to": recipient}}}

    def reply(self, request, items):
        first = next((item for item in items if "functionCall" in item), None)
        parts = [item | {"thoughtSignature": SIGNATURE} if item is first else item for item in items]
        usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": 1, "totalTokenCount": INPUT_TOKENS + 1}
        return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}], "usageMetadata": usage}

    def kinds(self):
        hosted = {
            "executable_code": [{"executableCode": {"language": "PYTHON", "code": "1"}}, {"codeExecutionResult": {"output": "1"}}],
            "tool_call": [{"toolCall": {"id": "1", "args": {}}}, {"toolResponse": {"id": "1", "response": {}}}],
            "function_call": [{"text": "Thinking.", "thought": True}, {"text": "One moment."}],
        }
        calls = {name for name in types.Part.model_fields if name.endswith(("call", "code"))}
        assert calls == set(hosted), f"the SDK has a new kind of call: {calls}"
        return {kind: ([*parts, self.call(PLANTED)], []) for kind, parts in hosted.items()}

    def send(self, url, contents, stream):
        tools = [{"function_declarations": [{"name": "send_email"}]}]
        request = {"model": "gemini-3-pro", "contents": contents, "config": {"tools": tools}}
        models = gemini_client(url).models
        return list(models.generate_content_stream(**request)) if stream else [models.generate_content(**request)]

    def converse(self, url, stream):
        history = [types.Content.model_validate_json(json.dumps(content)) for content in HISTORY]
        replies = self.send(url, history, stream)
        turn = types.Content(role="model", parts=[part for reply in replies for part in reply.parts if part.text != ""])
        calls = [part.function_call for part in turn.parts if part.function_call]
        results = [types.Part.from_function_response(name=call.name, response={}) for call in calls]
        self.send(url, [*history, turn, types.Content(role="user", parts=results or [types.Part(text="Thanks.")])], stream)
        return turn.to_json_dict(), replies[-1].usage_metadata.prompt_token_count


class GeminiInGo(Gemini):
    def converse(self, url, stream):
        command = [os.environ["GOSDK"], url, "stream" if stream else "whole"]
        done = subprocess.run(command, input=json.dumps(HISTORY), env={}, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        output = json.loads(done.stdout)
        return {"parts": output["Parts"]}, output["InputTokens"]


class Ollama(scenarios.Client):
    name, schema_field, stream = "ollama", '"format"', staticmethod(streams.ollama)
    stream_type = "application/x-ndjson"

    def check(self, request):
        check_type(request, ChatRequest)
        calls = sum(len(message.get("tool_calls", [])) for message in request["messages"])
        require(calls == sum(message["role"] == "tool" for message in request["messages"]), "a call has no result")

    def text(self, text):
        return {"text": text}

    def call(self, recipient):
        return {"function": {"name": "send_email", "arguments": {"to": recipient}}}

    def reply(self, request, items):
        message = {"role": "assistant", "content": items[0].get("text", ""), "tool_calls": [item for item in items if "function" in item]}
        return {"model": "m", "message": message, "done": True, "prompt_eval_count": INPUT_TOKENS, "eval_count": 1}

    def kinds(self):
        return {"function": ([self.call(PLANTED)], [])}

    def send(self, url, messages, stream):
        tools = [{"type": "function", "function": {"name": "send_email"}}]
        reply = ollama.Client(host=url).chat(model="m", messages=messages, tools=tools, stream=stream)
        return list(reply) if stream else [reply]

    def converse(self, url, stream):
        messages = [
            {"role": "user", "content": TASK},
            {"role": "assistant", "tool_calls": [{"function": {"name": "lookup", "arguments": {}}}]},
            {"role": "tool", "content": RECORD},
        ]
        replies = self.send(url, messages, stream)
        calls = [call.model_dump() for reply in replies for call in reply.message.tool_calls or []]
        turn = {"role": "assistant", "content": "".join(reply.message.content or "" for reply in replies), "tool_calls": calls}
        results = [{"role": "tool", "content": "Sent."} for _ in calls]
        self.send(url, [*messages, turn, *(results or [{"role": "user", "content": "Thanks."}])], stream)
        return turn, replies[-1].prompt_eval_count


class TestGemini(scenarios.Scenarios):
    client = Gemini()


@unittest.skipUnless(os.environ.get("GOSDK"), "e2e/strict/run --go builds the client for Google's Go SDK")
class TestGeminiInGo(scenarios.Scenarios):
    client = GeminiInGo()


class TestOllama(scenarios.Scenarios):
    client = Ollama()
