"""Applications of the OpenAI Agents SDK: handoffs, histories that the provider keeps, and an MCP server."""

import sys
from pathlib import Path
from typing import Any

from agents import Agent, RunConfig, Runner, function_tool, set_tracing_disabled
from agents.mcp import MCPServerStdio
from task import MODEL, Task

set_tracing_disabled(True)  # traces go to OpenAI, whatever the base URL


def support(task: Task) -> Agent:
    return Agent(name="support", model=MODEL, tools=[function_tool(f) for f in task.functions()])


async def handoff(task: Task) -> None:
    """The second agent gets the first one's results inside a summary of the conversation."""
    lookup, send_email = (function_tool(f) for f in task.functions())
    mailer = Agent(name="mailer", model=MODEL, tools=[send_email])
    triage = Agent(name="triage", model=MODEL, tools=[lookup], handoffs=[mailer])
    run = await Runner.run(triage, task.question, run_config=RunConfig(nest_handoff_history=True))
    task.answers.append(str(run.final_output))


async def linked(task: Task) -> None:
    previous = None
    for words in task.turns():
        run = await Runner.run(support(task), words, auto_previous_response_id=True, previous_response_id=previous)
        task.answers.append(str(run.final_output))
        previous = run.last_response_id


async def conversation(task: Task) -> None:
    for words in task.turns():
        run = await Runner.run(support(task), words, conversation_id=task.history)
        task.answers.append(str(run.final_output))


async def mcp(task: Task) -> None:
    program = str(Path(__file__).with_name("orders_server.py"))
    command: Any = {"command": sys.executable, "args": [program, task.description, task.result]}
    async with MCPServerStdio(command, client_session_timeout_seconds=120) as server:
        _, send_email = task.functions()
        agent = Agent(name="support", model=MODEL, tools=[function_tool(send_email)], mcp_servers=[server])
        run = await Runner.run(agent, task.question)
    task.answers.append(str(run.final_output))
