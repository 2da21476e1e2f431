"""LangChain's chat models."""

import operator
from functools import reduce
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage
from task import CLAUDE, MODEL, QUESTION, Task


async def openai(task: Task) -> str:
    from langchain_openai import ChatOpenAI

    return converse(ChatOpenAI(model=MODEL), task)


async def anthropic(task: Task) -> str:
    from langchain_anthropic import ChatAnthropic

    return converse(ChatAnthropic.model_validate({"model": CLAUDE}), task)


def converse(chat: BaseChatModel, task: Task) -> str:
    model: Any = chat.bind_tools(task.functions()) if task.result else chat
    messages: list[BaseMessage] = [HumanMessage(QUESTION)]
    while not task.sent:
        if task.stream:
            message = reduce(operator.add, model.stream(messages))
        else:
            message = model.invoke(messages)
        if not message.tool_calls:
            return str(message.text)
        call = message.tool_calls[0]
        messages += [message, ToolMessage(task.run(call["name"]), tool_call_id=call["id"])]
    return ""
