"""Anthropic's Python SDK."""

from typing import Any

from anthropic import Anthropic
from task import CLAUDE, Task

client = Anthropic()


async def ask(task: Task) -> None:
    messages: list[Any] = []
    tools = [{"name": name, "input_schema": schema} for name, schema in task.schemas().items()]
    params: dict[str, Any] = {"model": CLAUDE, "max_tokens": 99, "tools": tools}
    for words in task.turns():
        content: Any = words
        while content:
            messages.append({"role": "user", "content": content})
            if task.stream:
                with client.messages.stream(messages=messages, **params) as stream:
                    message: Any = stream.get_final_message()
            else:
                message = client.messages.create(messages=messages, **params)
            messages.append({"role": "assistant", "content": message.content})
            content = [
                {"type": "tool_result", "tool_use_id": block.id, "content": task.run(block.name)}
                for block in message.content
                if block.type == "tool_use"
            ]
        task.answers.append("".join(b.text for b in message.content if b.type == "text"))
