"""The OpenAI Agents SDK."""

from typing import Any

from agents import Agent, ModelSettings, Runner, function_tool, set_tracing_disabled
from task import MODEL, Task

set_tracing_disabled(True)  # traces go to OpenAI, whatever the base URL


async def ask(task: Task) -> None:
    agent = Agent(name="support", model=MODEL, tools=[function_tool(f) for f in task.functions()])
    if task.history == "unstored":
        agent.model_settings = ModelSettings(store=False)
    items: list[Any] = []
    options: dict[str, Any] = {"auto_previous_response_id": task.history == "linked"}
    for words in task.turns():
        items.append({"role": "user", "content": words})
        if task.stream:
            run: Any = Runner.run_streamed(agent, items, **options)
            async for _ in run.stream_events():
                pass
        else:
            run = await Runner.run(agent, items, **options)
        task.answers.append(str(run.final_output))
        if task.history == "linked":
            items, options = [], {"previous_response_id": run.last_response_id}
        else:
            items = run.to_input_list()
