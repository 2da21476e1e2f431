"""LangChain's chat models."""

import operator
from functools import reduce
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage
from task import CLAUDE, MODEL, Task


async def openai(task: Task) -> None:
    from langchain_openai import ChatOpenAI

    converse(ChatOpenAI(model=MODEL), task)


async def anthropic(task: Task) -> None:
    from langchain_anthropic import ChatAnthropic

    converse(ChatAnthropic.model_validate({"model": CLAUDE}), task)


def converse(chat: BaseChatModel, task: Task) -> None:
    model: Any = chat.bind_tools(task.functions()) if task.result else chat
    messages: list[BaseMessage] = []
    for words in task.turns():
        messages.append(HumanMessage(words))
        while True:
            if task.stream:
                message = reduce(operator.add, model.stream(messages))
            else:
                message = model.invoke(messages)
            messages.append(message)
            if not message.tool_calls:
                break
            for call in message.tool_calls:
                messages.append(ToolMessage(task.run(call["name"]), tool_call_id=call["id"]))
        task.answers.append(str(message.text))
