"""LangChain's own chains and its ReAct agent, with the prompts that they come with."""

from typing import Any

from langchain_classic.agents import AgentExecutor, create_react_agent
from langchain_classic.agents.mrkl import prompt as react_prompt
from langchain_classic.chains.combine_documents import create_stuff_documents_chain
from langchain_classic.chains.qa_with_sources import stuff_prompt as with_sources
from langchain_classic.chains.question_answering import (
    map_reduce_prompt,
    refine_prompts,
    stuff_prompt,
)
from langchain_classic.chains.summarize import stuff_prompt as summarize
from langchain_core.documents import Document
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from task import MODEL, Task


def answer(task: Task, prompt: Any, variable: str = "context", **more: Any) -> None:
    chain = create_stuff_documents_chain(ChatOpenAI(model=MODEL), prompt, document_variable_name=variable, **more)
    documents = [Document(task.result, metadata={"source": "orders"})]
    task.answers.append(chain.invoke({variable: documents, "question": task.question}))


async def stuff(task: Task) -> None:
    answer(task, stuff_prompt.PROMPT)


async def stuff_chat(task: Task) -> None:
    answer(task, stuff_prompt.CHAT_PROMPT)


async def map_step(task: Task) -> None:
    answer(task, map_reduce_prompt.QUESTION_PROMPT)


async def refine(task: Task) -> None:
    answer(task, refine_prompts.DEFAULT_TEXT_QA_PROMPT, "context_str")


async def sources(task: Task) -> None:
    answer(task, with_sources.PROMPT, "summaries", document_prompt=with_sources.EXAMPLE_PROMPT)


async def summary(task: Task) -> None:
    answer(task, summarize.PROMPT, "text")


async def react(task: Task) -> None:
    tools = [tool(f) for f in task.functions()]
    parts = [react_prompt.PREFIX, "{tools}", react_prompt.FORMAT_INSTRUCTIONS, react_prompt.SUFFIX]
    agent = create_react_agent(ChatOpenAI(model=MODEL), tools, PromptTemplate.from_template("\n\n".join(parts)))
    run = AgentExecutor(agent=agent, tools=tools).invoke({"input": task.question})
    task.answers.append(run["output"])
