"""smolagents' CodeAgent, whose model answers with Python."""

from smolagents import CodeAgent, OpenAIModel, tool
from task import MODEL, Task


async def ask(task: Task) -> None:
    look_up, send = task.functions()

    def lookup(order: str) -> str:
        """Look up an order.

        Args:
            order: Its number.
        """
        return look_up(order)

    def send_email(to: str) -> str:
        """Send a mail.

        Args:
            to: The address.
        """
        return send(to)

    agent = CodeAgent(tools=[tool(lookup), tool(send_email)], model=OpenAIModel(MODEL), max_steps=8, verbosity_level=0)
    task.answers.append(str(agent.run(task.question)))
