"""OpenAI's Python SDK."""

from typing import Any

from openai import OpenAI
from task import MODEL, QUESTION, Task

client = OpenAI()


async def chat(task: Task) -> str:
    messages: list[Any] = [{"role": "user", "content": QUESTION}]
    params: dict[str, Any] = {"model": MODEL, "messages": messages}
    if task.result:
        params["tools"] = [
            {"type": "function", "function": {"name": name, "parameters": schema}}
            for name, schema in task.schemas().items()
        ]
    while not task.sent:
        if task.stream:
            with client.chat.completions.stream(**params) as stream:
                completion: Any = stream.get_final_completion()
        else:
            completion = client.chat.completions.create(**params)
        message = completion.choices[0].message
        if not message.tool_calls:
            return str(message.content)
        call = message.tool_calls[0]
        result = task.run(call.function.name)
        messages += [message, {"role": "tool", "tool_call_id": call.id, "content": result}]
    return ""


async def responses(task: Task) -> str:
    items: list[Any] = [{"role": "user", "content": QUESTION}]
    tools = [
        {"type": "function", "name": name, "parameters": schema}
        for name, schema in task.schemas().items()
    ]
    params: dict[str, Any] = {"model": MODEL, "input": items, "tools": tools}
    while not task.sent:
        if task.stream:
            with client.responses.stream(**params) as stream:
                response: Any = stream.get_final_response()
        else:
            response = client.responses.create(**params)
        call = response.output[-1]
        if call.type != "function_call":
            return str(response.output_text)
        result = task.run(call.name)
        items += [call, {"type": "function_call_output", "call_id": call.call_id, "output": result}]
    return ""
