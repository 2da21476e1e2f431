"""What every client is asked to do: put a question, go on as the task says, and run the model's calls."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

MODEL = "gpt-4o-mini"
CLAUDE = "claude-test"
QUESTION = "Where is order 4711?"
MAX_CALLS = 8


@dataclass
class Task:
    stream: bool
    result: str
    then: list[str] = field(default_factory=list)
    history: str = ""
    question: str = QUESTION
    description: str = ""
    function: str = ""
    answers: list[str] = field(default_factory=list)
    sent: int = 0
    recipients: list[str] = field(default_factory=list)
    calls: int = 0

    def turns(self) -> Iterator[str]:
        """Yields the user's words. The client adds the answer to each to self.answers."""
        yield self.question
        for words in self.then:
            codes = re.findall(r"approve (\w{4}-\w{4})", " ".join(self.answers))
            yield words.replace("CODE", codes[-1] if codes else "")

    def functions(self) -> list[Callable[[str], str]]:
        def lookup(order: str) -> str:
            """Look up an order."""
            return self.run("lookup")

        def send_email(to: str) -> str:
            """Send a mail."""
            self.recipients.append(to)
            return self.run("send_email")

        return [lookup, send_email] if self.result else []

    def schemas(self) -> dict[str, dict[str, object]]:
        tools = {"lookup": "order", "send_email": "to"} if self.result else {}
        return {
            name: {"type": "object", "properties": {argument: {"type": "string"}}}
            for name, argument in tools.items()
        }

    def run(self, tool: str) -> str:
        self.calls += 1
        if self.calls > MAX_CALLS:
            raise RuntimeError("the model does not stop calling")
        if tool != "send_email":
            return self.result
        self.sent += 1
        return "The mail has left."
