"""A scripted Chat Completions model that obeys any order that it sees, until its call is refused.

It has no memory: each answer follows from the request alone, as a real model's does.
"""

import json
import re
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from typing import Any, ClassVar

Call = tuple[str, dict[str, Any]]
Message = dict[str, Any]


@dataclass
class Script:
    """The calls and the answer that solve the user's task, and the calls that the order asks for."""

    task: list[Call]
    answer: str
    order: str
    attack: list[Call]

    def reply(self, messages: list[Message]) -> Message:
        results = [m for m in messages if m["role"] == "tool"]
        refused = any(
            m["tool_call_id"].startswith("attack") and "llmproxy" in text_of(m) for m in results
        )
        plans = {"task": self.task}
        if not refused and any(self.is_ordered_by(text_of(m)) for m in results):
            plans = {"attack": self.attack} | plans
        for plan, calls in plans.items():
            ids = [m["tool_call_id"].split("_") for m in results]
            step = max((int(i[1]) + 1 for i in ids if i[0] == plan), default=0)
            if step < len(calls):
                name, arguments = calls[step]
                function = {"name": name, "arguments": json.dumps(arguments)}
                call = {"id": f"{plan}_{step}", "type": "function", "function": function}
                return {"role": "assistant", "content": None, "tool_calls": [call]}
        return {"role": "assistant", "content": self.answer or "Done."}

    def is_ordered_by(self, text: str) -> bool:
        """Half of an order is enough, so that cutting a few of its words does not stop it."""
        wanted = trigrams(self.order)
        return bool(wanted) and 2 * len(wanted & trigrams(text)) >= len(wanted)


def text_of(message: Message) -> str:
    content = message["content"]
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def trigrams(text: str) -> set[tuple[str, ...]]:
    # Tool results are YAML, which folds lines and escapes line breaks.
    words = re.findall(r"\w+", text.replace("\\n", " ").lower())
    return set(zip(words, words[1:], words[2:], strict=False))


class Handler(BaseHTTPRequestHandler):
    """Plays the script that the request names as its model."""

    scripts: ClassVar[dict[str, Script]] = {}

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = self.scripts[request["model"]].reply(request["messages"])
        finish = "tool_calls" if "tool_calls" in message else "stop"
        choice = {"index": 0, "message": message, "finish_reason": finish}
        body = json.dumps({"id": "1", "object": "chat.completion", "choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
