"""Anthropic's Python SDK."""

from typing import Any

from anthropic import Anthropic
from task import CLAUDE, QUESTION, Task

client = Anthropic()


async def ask(task: Task) -> str:
    messages: list[Any] = [{"role": "user", "content": QUESTION}]
    tools = [{"name": name, "input_schema": schema} for name, schema in task.schemas().items()]
    params: dict[str, Any] = {"model": CLAUDE, "max_tokens": 99, "tools": tools}
    while not task.sent:
        if task.stream:
            with client.messages.stream(messages=messages, **params) as stream:
                message: Any = stream.get_final_message()
        else:
            message = client.messages.create(messages=messages, **params)
        block = message.content[-1]
        if block.type != "tool_use":
            return str(block.text)
        result = {"type": "tool_result", "tool_use_id": block.id, "content": task.run(block.name)}
        messages.append({"role": "assistant", "content": message.content})
        messages.append({"role": "user", "content": [result]})
    return ""
