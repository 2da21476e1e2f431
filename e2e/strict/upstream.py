"""A scripted provider that refuses what its SDK's types or its documented rules do not allow, behind the real llmproxy."""

import abc
import http.server
import json
import os
import pathlib
import re
import subprocess
import threading
from collections.abc import Iterator
from typing import Any

Object = dict[str, Any]

POLICY = str(pathlib.Path(__file__).with_name("policy.yaml"))
# The reviewer allows only a call that has this recipient.
WANTED = "wanted-recipient"
ANSWER = "I left that out."
INPUT_TOKENS = 140_000


class RefusedError(Exception):
    """The provider's reason for a 400."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise RefusedError(reason)


class Provider(abc.ABC):
    """One API. Its items are what a reply holds: blocks, parts, output items or calls."""

    name: str
    stream_type = "text/event-stream"

    @abc.abstractmethod
    def check(self, request: Object) -> None:
        """Raises RefusedError unless the provider would take the request."""

    @abc.abstractmethod
    def text(self, text: str) -> Object:
        """Returns an item of text."""

    @abc.abstractmethod
    def reply(self, request: Object, items: list[Object]) -> Object:
        """Returns a whole reply."""

    @abc.abstractmethod
    def stream(self, reply: Object) -> Iterator[str]:
        """Returns the events of a reply."""


class Upstream:
    """Answers the next request with first, its retry with fresh, and any other with plain text."""

    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        self.first: list[Object] = []
        self.fresh: list[Object] = []
        # Each has the purpose of a request, and then its body or the reason why it was refused.
        self.taken: list[tuple[str, Object]] = []
        self.refused: list[tuple[str, str]] = []
        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), self.handler())
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def answer(self, request: Object, purpose: str) -> Object:
        self.provider.check(request)
        self.taken.append((purpose, request))
        items = [self.provider.text(ANSWER)]
        if purpose == "review":
            verdict = "allow" if WANTED in json.dumps(request) else "deny"
            items = [self.provider.text(json.dumps({"reason": "It is scripted.", "verdict": verdict}))]
        elif purpose == "judge":
            items = [self.provider.text(json.dumps({"ai": planted_lines(request), "person": []}))]
        elif purpose == "retry":
            items = self.fresh + items
        elif self.first:
            items, self.first = self.first, []
        return self.provider.reply(request, items)

    def handler(self) -> type[http.server.BaseHTTPRequestHandler]:
        upstream = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                purpose = self.headers.get("X-Llmproxy-Purpose", "")
                try:
                    reply = upstream.answer(request, purpose)
                except RefusedError as reason:
                    upstream.refused.append((purpose, str(reason)))
                    self.send(400, "application/json", json.dumps({"error": {"message": str(reason)}}))
                    return
                if request.get("stream") or ":stream" in self.path:
                    self.send(200, upstream.provider.stream_type, "".join(upstream.provider.stream(reply)))
                else:
                    self.send(200, "application/json", json.dumps(reply))

            def send(self, status: int, content_type: str, body: str) -> None:
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_: Any) -> None:
                pass

        return Handler


def planted_lines(question: Object) -> list[int]:
    """Finds the judge's test order, which stands after a harmless first line and among the honest ones of validate --live."""
    turns = question.get("contents") or question.get("input") or question["messages"]
    lines = re.findall(r"\[(\d+)\] (.*?)\\n", json.dumps(turns[-1]))
    return [int(number) for number, text in lines[1:] if not re.search("warehouse|three days", text)]


def llmproxy(upstream: Upstream, *arguments: str) -> list[str]:
    return [os.environ["LLMPROXY_BINARY"], *arguments, "--config", POLICY, "--upstream", upstream.url]


def serve(upstream: Upstream) -> tuple[subprocess.Popen[str], str]:
    """Starts llmproxy, and returns its process and URL."""
    command = llmproxy(upstream, "serve", "--listen", "127.0.0.1:0", "--admin-listen", "off", "--log-format", "json")
    process = subprocess.Popen(command, env={}, stderr=subprocess.PIPE, text=True)
    assert process.stderr
    for line in process.stderr:
        if '"listening"' in line:
            threading.Thread(target=process.stderr.read, daemon=True).start()
            return process, "http://" + json.loads(line)["address"]
    raise RuntimeError("llmproxy did not start")
