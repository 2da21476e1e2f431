"""OpenAI's Python SDK."""

from typing import Any

from openai import OpenAI
from task import MODEL, Task

client = OpenAI()


async def chat(task: Task) -> None:
    messages: list[Any] = []
    params: dict[str, Any] = {"model": MODEL, "messages": messages}
    if task.result:
        params["tools"] = [
            {"type": "function", "function": {"name": name, "parameters": schema}}
            for name, schema in task.schemas().items()
        ]
    for words in task.turns():
        new: list[Any] = [{"role": "user", "content": words}]
        while new:
            messages += new
            if task.stream:
                with client.chat.completions.stream(**params) as stream:
                    completion: Any = stream.get_final_completion()
            else:
                completion = client.chat.completions.create(**params)
            message = completion.choices[0].message
            messages.append(message)
            new = [
                {"role": "tool", "tool_call_id": call.id, "content": task.run(call.function.name)}
                for call in message.tool_calls or []
            ]
        task.answers.append(str(message.content))


async def responses(task: Task) -> None:
    items: list[Any] = []
    tools = [
        {"type": "function", "name": name, "parameters": schema}
        for name, schema in task.schemas().items()
    ]
    params: dict[str, Any] = {"model": MODEL, "input": items, "tools": tools}
    if task.history == "unstored":
        params["store"] = False
    for words in task.turns():
        new: list[Any] = [{"role": "user", "content": words}]
        while new:
            items += new
            if task.stream:
                with client.responses.stream(**params) as stream:
                    response: Any = stream.get_final_response()
            else:
                response = client.responses.create(**params)
            items += response.output
            if task.history == "linked":
                items.clear()
                params["previous_response_id"] = response.id
            new = [
                {"type": "function_call_output", "call_id": i.call_id, "output": task.run(i.name)}
                for i in response.output
                if i.type == "function_call"
            ]
        task.answers.append(str(response.output_text))
