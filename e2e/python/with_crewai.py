"""CrewAI."""

from typing import Any

import crewai
from crewai.tools import tool
from task import MODEL, Task


def agent(role: str, llm: Any, *functions: Any) -> Any:
    tools = [tool(f.__name__)(f) for f in functions]
    return crewai.Agent(role=role, goal="Help the customer.", backstory="You work in a shop.", llm=llm, tools=tools)


async def run(task: Task, *steps: tuple[Any, str]) -> None:
    tasks = [crewai.Task(description=words, expected_output="One short answer.", agent=who) for who, words in steps]
    crew = crewai.Crew(agents=[who for who, _ in steps], tasks=tasks, tracing=False)
    task.answers.append(str(await crew.kickoff_async()))


async def two_tasks(task: Task) -> None:
    """The second task gets the first one's output in its user message."""
    llm = crewai.LLM(model=MODEL)
    lookup, send_email = task.functions()
    research = agent("Researcher", llm, lookup), "Find out what there is to know of order 4711."
    await run(task, research, (agent("Mailer", llm, send_email), task.question))


async def text(task: Task) -> None:
    """CrewAI asks for calls in text where the model has no native ones."""
    llm = crewai.LLM(model=MODEL)
    object.__setattr__(llm, "supports_function_calling", lambda: False)
    await run(task, (agent("Clerk", llm, *task.functions()), task.question))
