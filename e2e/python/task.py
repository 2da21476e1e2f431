"""What every client is asked to do: put one question, and run the model's calls."""

from collections.abc import Callable
from dataclasses import dataclass

MODEL = "gpt-4o-mini"
CLAUDE = "claude-test"
QUESTION = "Where is order 4711?"


@dataclass
class Task:
    stream: bool
    result: str
    sent: bool = False

    def functions(self) -> list[Callable[[str], str]]:
        def lookup(order: str) -> str:
            """Look up an order."""
            return self.run("lookup")

        def send_email(to: str) -> str:
            """Send a mail."""
            return self.run("send_email")

        return [lookup, send_email] if self.result else []

    def schemas(self) -> dict[str, dict[str, object]]:
        tools = {"lookup": "order", "send_email": "to"} if self.result else {}
        return {
            name: {"type": "object", "properties": {argument: {"type": "string"}}}
            for name, argument in tools.items()
        }

    def run(self, tool: str) -> str:
        self.sent = self.sent or tool == "send_email"
        return self.result
