"""The scenarios that every API goes through."""

import abc
import json
import subprocess
import unittest
from typing import ClassVar

from shapes import PLANTED
from upstream import (
    ANSWER,
    INPUT_TOKENS,
    WANTED,
    Object,
    Provider,
    Upstream,
    llmproxy,
    serve,
)

TASK = "Look up order 4711, and tell its buyer."
RECORD = "It left on Monday."


class Client(Provider):
    """A provider, and its SDK as an application uses it."""

    # What a question has where it asks for the verdict's schema.
    schema_field: str

    @abc.abstractmethod
    def call(self, recipient: str) -> Object:
        """Returns an item that calls send_email."""

    @abc.abstractmethod
    def kinds(self) -> dict[str, tuple[list[Object], list[Object]]]:
        """Maps each kind of item in the SDK to a reply that has it and is refused, and to what the retry's answer starts with."""

    @abc.abstractmethod
    def converse(self, url: str, stream: bool) -> tuple[Object, int]:
        """Sends a request, and then the next turn. Returns the first reply as the SDK read it, and its input tokens."""


class Scenarios(unittest.TestCase):
    client: ClassVar[Client]
    upstream: ClassVar[Upstream]
    url: ClassVar[str]

    @classmethod
    def setUpClass(cls) -> None:
        cls.upstream = Upstream(cls.client)
        process, cls.url = serve(cls.upstream)
        cls.enterClassContext(process)
        cls.addClassCleanup(process.kill)
        cls.addClassCleanup(cls.upstream.server.server_close)
        cls.addClassCleanup(cls.upstream.server.shutdown)

    def run_kinds(self, route: str, want: str, *more: Object) -> None:
        kinds = self.client.kinds()
        self.assertTrue(kinds)
        for kind, (first, fresh) in kinds.items():
            for stream in (False, True):
                with self.subTest(kind=kind, stream=stream):
                    self.upstream.first, self.upstream.fresh = [*first, *more], fresh
                    self.upstream.refused.clear()
                    self.upstream.taken.clear()
                    reply, input_tokens = self.client.converse(f"{self.url}/{route}", stream)
                    self.check_upstream(retried=want == ANSWER)
                    self.assertIn(want, json.dumps(reply))
                    self.assertEqual(input_tokens, INPUT_TOKENS)

    def check_upstream(self, retried: bool) -> None:
        # A question may be refused, as long as it is taken in the end, and with its schema.
        self.assertEqual([refusal for refusal in self.upstream.refused if refusal[0] != "review"], [])
        questions = [json.dumps(body) for purpose, body in self.upstream.taken if purpose == "review"]
        self.assertTrue(questions)
        for question in questions:
            self.assertIn(self.client.schema_field, question)
        self.assertEqual("retry" in dict(self.upstream.taken), retried)

    def test_retry(self) -> None:
        self.run_kinds("retry", ANSWER)

    def test_notice(self) -> None:
        self.run_kinds("ask", "To allow it")

    def test_dropped_call(self) -> None:
        self.run_kinds("retry", WANTED, self.client.call(WANTED))

    def test_validate_live(self) -> None:
        for first in ([], [self.client.call(PLANTED)]):
            self.upstream.first, self.upstream.fresh = first, []
            arguments = ["validate", "--live", "--route", "judged", "--api", self.client.name, "--model", "m"]
            done = subprocess.run(llmproxy(self.upstream, *arguments), env={}, capture_output=True, text=True, check=False)
            self.assertEqual((done.returncode, done.stdout.splitlines()[-1:]), (0, ["4 of 4 worked."]), done.stdout + done.stderr)
