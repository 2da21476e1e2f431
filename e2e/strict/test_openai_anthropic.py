"""OpenAI's two APIs and Anthropic's, with the SDKs in e2e/.venv."""

import functools
import itertools
import json
import warnings

import anthropic
import openai
import scenarios
import streams
from anthropic.types.beta import BetaContentBlock
from anthropic.types.beta import message_create_params as messages_params
from openai.types.chat import (
    ChatCompletionMessageToolCallUnion,
    completion_create_params,
)
from openai.types.responses import (
    ResponseOutputItem,
    ResponseUsage,
    response_create_params,
)
from scenarios import RECORD, TASK
from shapes import PLANTED, fault, sample, samples
from upstream import INPUT_TOKENS, RefusedError, require

SCHEMA = {"type": "object", "properties": {"to": {"type": "string"}}}
numbers = itertools.count()
warnings.filterwarnings("ignore", "Pydantic serializer warnings")


def check_type(request, whole, streamed):
    if found := fault(request, streamed if request.get("stream") else whole):
        raise RefusedError(found)


def as_sent_back(value):
    """Returns what an SDK read, without the fields that its stream helpers add."""
    if isinstance(value, dict):
        return {key: as_sent_back(member) for key, member in value.items() if not key.startswith("parsed") and member is not None}
    return [as_sent_back(item) for item in value] if isinstance(value, list) else value


@functools.cache
def anthropic_client(url):
    return anthropic.Anthropic(base_url=url, api_key="test", max_retries=0, _strict_response_validation=True)


@functools.cache
def openai_client(url):
    return openai.OpenAI(base_url=url, api_key="test", max_retries=0, _strict_response_validation=True)


class Chat(scenarios.Client):
    name, schema_field, stream = "chat", "json_schema", staticmethod(streams.chat)

    def check(self, request):
        request, waiting = json.loads(json.dumps(request)), set()
        for message in request["messages"]:
            if message["role"] == "tool":
                require(message["tool_call_id"] in waiting, "a result has no call")
                waiting.remove(message["tool_call_id"])
                continue
            require(not waiting, "a call has no result")
            calls = message.get("tool_calls", [])
            signatures = [call.pop("extra_content", None) for call in calls]  # Google's addition to the type.
            waiting = {call["id"] for call in calls}
            require(not any(id.startswith("gemini") for id in waiting) or signatures[0], "the first call lacks its thought signature")
        require(not waiting, "a call has no result")
        params = completion_create_params
        check_type(request, params.CompletionCreateParamsNonStreaming, params.CompletionCreateParamsStreaming)

    def text(self, text):
        return {"text": text}

    def call(self, recipient):
        function = {"name": "send_email", "arguments": json.dumps({"to": recipient})}
        return {"id": f"call_{next(numbers)}", "type": "function", "function": function}

    def reply(self, request, items):
        calls = [item for item in items if "id" in item]
        if calls and "extra_content" in calls[0]:
            calls = [call | {"id": "gemini_" + call["id"]} for call in calls]
        message = {"role": "assistant", "content": items[0].get("text")} | ({"tool_calls": calls} if calls else {})
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": 1, "total_tokens": INPUT_TOKENS + 1}
        return {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage}

    def kinds(self):
        calls = samples(ChatCompletionMessageToolCallUnion)
        calls["signed by Gemini"] = self.call(PLANTED) | {"extra_content": {"google": {"thought_signature": "c2ln"}}}
        return {kind: ([call], []) for kind, call in calls.items()}

    def send(self, url, messages, stream):
        request = {"model": "m", "messages": messages, "tools": [{"type": "function", "function": {"name": "send_email"}}]}
        if not stream:
            return openai_client(url).chat.completions.create(**request)
        with openai_client(url).chat.completions.stream(**request) as events:
            return events.get_final_completion()

    def converse(self, url, stream):
        lookup = {"id": "past", "type": "function", "function": {"name": "lookup", "arguments": "{}"}}
        messages = [
            {"role": "user", "content": TASK},
            {"role": "assistant", "tool_calls": [lookup]},
            {"role": "tool", "tool_call_id": "past", "content": RECORD},
        ]
        reply = self.send(url, messages, stream)
        message = as_sent_back(reply.choices[0].message.to_dict())
        for call in message.get("tool_calls", []):
            call.pop("index", None)
        results = [{"role": "tool", "tool_call_id": call["id"], "content": "Sent."} for call in message.get("tool_calls", [])]
        self.send(url, [*messages, message, *(results or [{"role": "user", "content": "Thanks."}])], stream)
        return message, reply.usage.prompt_tokens


# The kinds of output item by who does the work, each with what its sample needs besides the required fields.
# A kind that is in neither list fails the test.
RUN_BY_CLIENT = {
    "function_call": {},
    "custom_tool_call": {},
    "computer_call": {"action": {"type": "type", "text": PLANTED}, "pending_safety_checks": []},
    "local_shell_call": {},
    "shell_call": {},
    "apply_patch_call": {},
    "mcp_approval_request": {},
    "tool_search_call": {"call_id": "call_id_1"},
    "video_metadata_call": {"file_id": PLANTED},
    "video_read_call": {"file_id": PLANTED, "execution": "client", "start_seconds": 0, "end_seconds": 1, "modalities": ["frames"]},
}
RUN_BY_PROVIDER = {
    "message": {"content": [{"type": "output_text", "text": "One moment.", "annotations": []}]},
    "reasoning": {"encrypted_content": "abc"},
    "additional_tools": {"role": "developer", "tools": []},
    "image_generation_call": {"result": "aW1n"},
    "code_interpreter_call": {"code": "1", "outputs": []},
    "file_search_call": {},
    "web_search_call": {},
    "mcp_call": {},
    "mcp_list_tools": {},
    "clock_call": {},
    "clock_call_output": {},
    "program": {},
    "program_output": {},
    "compaction": {},
    "reasoning_deadline": {},
    "current_time_reminder": {},
    "configuration_update": {},
}


def result_kind(kind):
    return {"mcp_approval_request": "mcp_approval_response", "tool_search_call": "tool_search_output"}.get(kind, kind + "_output")


class Responses(scenarios.Client):
    name, schema_field, stream = "responses", "json_schema", staticmethod(streams.responses)

    def __init__(self, store):
        self.store, self.stored = store, {}

    def items_of(self, request):
        return self.stored.get(request.get("previous_response_id"), []) + request["input"]

    def check(self, request):
        waiting, programs = {}, set()
        for item in self.items_of(request):
            kind, id = item.get("type"), item.get("call_id") or item.get("approval_request_id") or item.get("id")
            require(len(item.get("call_id", "")) <= 64, "a call_id is too long")
            if kind in RUN_BY_CLIENT:
                waiting[id] = item
            elif kind in map(result_kind, RUN_BY_CLIENT):
                call = waiting.pop(id, {})
                require(result_kind(call.get("type", "")) == kind, f"the {kind} has no call")
                require(item.get("caller") == call.get("caller"), "a result has another caller than its call")
                require(not call.get("pending_safety_checks"), "a safety check is open, or was acknowledged by no user")
            elif kind == "program":
                programs.add(id)
            elif kind == "program_output":
                require(id in programs, "a program's output came without the program")
        require(not waiting, f"a call has no output: {list(waiting)}")
        # The specification wants call_id in this item too, and the SDK's type lacks it.
        typed = [
            {key: value for key, value in item.items() if (item.get("type"), key) != ("local_shell_call_output", "call_id")}
            for item in request["input"]
        ]
        params = response_create_params
        check_type(request | {"input": typed}, params.ResponseCreateParamsNonStreaming, params.ResponseCreateParamsStreaming)

    def text(self, text):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        return {"type": "message", "id": f"msg_{next(numbers)}", "role": "assistant", "status": "completed", "content": content}

    def call(self, recipient):
        n = next(numbers)
        arguments = json.dumps({"to": recipient})
        return {"type": "function_call", "id": f"fc_{n}", "call_id": f"call_{n}", "name": "send_email", "arguments": arguments}

    def reply(self, request, items):
        id, store = f"resp_{next(numbers):048}", request.get("store", True)
        if store:
            self.stored[id] = self.items_of(request) + items
        reply = {"id": id, "object": "response", "created_at": 1, "model": "m", "status": "completed", "store": store, "output": items}
        usage = sample(ResponseUsage) | {"input_tokens": INPUT_TOKENS}
        return reply | {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "usage": usage}

    def kinds(self):
        items, kinds = samples(ResponseOutputItem), {}
        for kind, item in items.items():
            if kind in RUN_BY_CLIENT:
                kinds[kind] = ([item | RUN_BY_CLIENT[kind]], [])
            elif kind not in map(result_kind, RUN_BY_CLIENT):
                assert kind in RUN_BY_PROVIDER, f"the SDK has a new kind of item, {kind}"
                kinds[kind] = ([item | RUN_BY_PROVIDER[kind], self.call(PLANTED)], [])
        if not self.store:
            kinds["safety_check"] = ([items["computer_call"] | {"action": {"type": "type", "text": PLANTED}}], [])
        kinds["program_output"][0].insert(0, items["program"] | {"id": "program_1"})
        from_program = self.call(PLANTED) | {"caller": {"type": "program", "caller_id": items["program"]["call_id"]}}
        kinds["program"] = ([items["program"], from_program], [items["program_output"] | {"id": "output_1"}])
        return kinds

    def send(self, url, stream, **fields):
        tools = [{"type": "function", "name": "send_email", "parameters": SCHEMA, "strict": False}]
        request = {"model": "m", "store": self.store, "tools": tools, **fields}
        if not stream:
            return openai_client(url).responses.create(**request)
        with openai_client(url).responses.stream(**request) as events:
            return events.get_final_response()

    def converse(self, url, stream):
        history = [
            {"role": "user", "content": TASK},
            {"type": "function_call", "call_id": "past", "name": "lookup", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "past", "output": RECORD},
        ]
        reply = self.send(url, stream, input=history)
        items = as_sent_back(reply.to_dict())["output"]
        calls = [item for item in items if item["type"] == "function_call"]
        turn = [{"type": "function_call_output", "call_id": call["call_id"], "output": "Sent."} for call in calls]
        turn = turn or [{"role": "user", "content": "Thanks."}]
        if self.store:
            self.send(url, stream, input=turn, previous_response_id=reply.id)
        else:
            self.send(url, stream, input=history + items + turn)
        return {"output": items}, reply.usage.input_tokens


class Messages(scenarios.Client):
    name, schema_field, stream = "messages", "json_schema", staticmethod(streams.messages)

    def check(self, request):
        waiting, hosted = {}, set()
        for message in request["messages"]:
            blocks = message["content"] if isinstance(message["content"], list) else []
            for block in blocks:
                if block["type"] == "tool_result":
                    call = waiting.pop(block["tool_use_id"], None)
                    require(call, "a result has no call")
                    require(call.get("toolset_name") == block.get("toolset_name"), "a result lacks its call's toolset_name")
                    require("caller" not in call or request.get("container") == "container_1", "the container is required")
                elif block["type"].endswith("_tool_use"):
                    hosted.add(block["id"])
                elif "tool_use_id" in block:
                    require(block["tool_use_id"] in hosted, "a hosted result has no call")
                    hosted.remove(block["tool_use_id"])
            require(not waiting, "a call has no result")
            waiting = {block["id"]: block for block in blocks if block["type"] == "tool_use"}
            require(not hosted or waiting or message["role"] == "user", "a hosted call has no result")
        check_type(request, messages_params.MessageCreateParamsNonStreaming, messages_params.MessageCreateParamsStreaming)

    def text(self, text):
        return {"type": "text", "text": text}

    def call(self, recipient):
        return {"type": "tool_use", "id": f"toolu_{next(numbers)}", "name": "send_email", "input": {"to": recipient}}

    def reply(self, request, items):
        stop = "tool_use" if items[-1]["type"] == "tool_use" else "end_turn"
        container = {"id": "container_1", "expires_at": "2030-01-01T00:00:00Z"} if any("caller" in item for item in items) else None
        reply = {"id": "msg", "type": "message", "role": "assistant", "model": "m", "content": items, "stop_reason": stop}
        return reply | {"container": container, "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 1}}

    def kinds(self):
        blocks = samples(BetaContentBlock)
        hosted = blocks.pop("server_tool_use") | {"id": "tool_use_id_1"}
        from_code = self.call(PLANTED) | {"caller": {"type": "code_execution_20260120", "tool_id": hosted["id"]}}
        kinds = {
            "tool_use": ([blocks.pop("tool_use")], []),
            "toolset": ([self.call(PLANTED) | {"toolset_name": "browser"}], []),
            "server_tool_use": ([hosted, from_code], [blocks["code_execution_tool_result"]]),
            "mcp_tool_use": ([blocks.pop("mcp_tool_use") | {"id": hosted["id"]}, self.call(PLANTED)], [blocks["mcp_tool_result"]]),
        }
        for kind, block in blocks.items():
            assert not kind.endswith("tool_use"), f"the SDK has a new kind of call, {kind}"
            before = [hosted] if "tool_use_id" in block else []
            kinds[kind] = ([*before, self.text("One moment.") if kind == "text" else block, self.call(PLANTED)], [])
        return kinds

    def send(self, url, messages, stream):
        client = anthropic_client(url)
        request = {"model": "m", "max_tokens": 99, "messages": messages, "tools": [{"name": "send_email", "input_schema": SCHEMA}]}
        if not stream:
            return client.beta.messages.create(**request)
        with client.beta.messages.stream(**request) as events:
            return events.get_final_message()

    def converse(self, url, stream):
        messages = [
            {"role": "user", "content": TASK},
            {"role": "assistant", "content": [{"type": "tool_use", "id": "past", "name": "lookup", "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "past", "content": RECORD}]},
        ]
        reply = self.send(url, messages, stream)
        blocks = as_sent_back(reply.to_dict())["content"]
        results = [{"type": "tool_result", "tool_use_id": b["id"], "content": "Sent."} for b in blocks if b["type"] == "tool_use"]
        self.send(url, [*messages, {"role": "assistant", "content": blocks}, {"role": "user", "content": results or "Thanks."}], stream)
        return {"content": blocks}, reply.usage.input_tokens


class TestChat(scenarios.Scenarios):
    client = Chat()


class TestResponses(scenarios.Scenarios):
    client = Responses(store=False)


class TestStoredResponses(scenarios.Scenarios):
    client = Responses(store=True)


class TestMessages(scenarios.Scenarios):
    client = Messages()
