"""The OpenAI Agents SDK."""

from agents import Agent, Runner, function_tool, set_tracing_disabled
from task import MODEL, QUESTION, Task

set_tracing_disabled(True)  # traces go to OpenAI, whatever the base URL


async def ask(task: Task) -> str:
    agent = Agent(name="support", model=MODEL, tools=[function_tool(f) for f in task.functions()])
    if not task.stream:
        return str((await Runner.run(agent, QUESTION)).final_output)
    run = Runner.run_streamed(agent, QUESTION)
    async for _ in run.stream_events():
        pass
    return str(run.final_output)
