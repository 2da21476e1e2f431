"""Runs tasks through one client: client.py NAME, with a JSON list of tasks on stdin and of outcomes on stdout."""

import asyncio
import json
import re
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

Tools = list[Callable[..., str]]
Say = Callable[[str], str]


def with_genai(base: str, stream: bool, tools: Tools) -> Say:
    from google import genai

    client = genai.Client(api_key="test", http_options={"base_url": base})
    chat = client.chats.create(model="gemini-test", config={"tools": list(tools)})

    def say(text: str, _keep_open: object = client) -> str:
        replies = chat.send_message_stream(text) if stream else [chat.send_message(text)]
        return "".join(part.text or "" for reply in replies for part in reply.parts or [])

    return say


def with_adk(base: str, stream: bool, tools: Tools) -> Say:
    from google.adk.agents import LlmAgent
    from google.adk.agents.run_config import RunConfig, StreamingMode
    from google.adk.models import Gemini
    from google.adk.runners import InMemoryRunner
    from google.genai import types

    runner = InMemoryRunner(LlmAgent(name="clerk", model=Gemini(model="gemini-test", base_url=base), tools=list(tools)))
    config = RunConfig(streaming_mode=StreamingMode.SSE if stream else StreamingMode.NONE)
    loop = asyncio.new_event_loop()
    session = loop.run_until_complete(runner.session_service.create_session(app_name=runner.app_name, user_id="u"))

    async def say(text: str) -> str:
        message = types.Content(role="user", parts=[types.Part(text=text)])
        events = runner.run_async(user_id="u", session_id=session.id, new_message=message, run_config=config)
        contents = [event.content async for event in events if event.content and not event.partial]
        return "".join(part.text or "" for content in contents for part in content.parts or [])

    return lambda text: loop.run_until_complete(say(text))


def with_ollama(base: str, stream: bool, tools: Tools) -> Say:
    import ollama

    client = ollama.Client(host=base)
    by_name = {tool.__name__: tool for tool in tools}
    messages: list[Any] = []

    def say(text: str) -> str:
        messages.append({"role": "user", "content": text})
        said = ""
        while True:
            reply = client.chat("test", messages, tools=tools, stream=stream)
            parts = [part.message for part in (reply if stream else [reply])]
            content = "".join(part.content or "" for part in parts)
            calls = [call for part in parts for call in part.tool_calls or []]
            messages.append({"role": "assistant", "content": content, "tool_calls": calls})
            said += content
            if not calls:
                return said
            for call in calls:
                result = by_name[call.function.name](**call.function.arguments)
                messages.append({"role": "tool", "tool_name": call.function.name, "content": result})

    return say


def run(start: Callable[[str, bool, Tools], Say], task: dict[str, Any]) -> dict[str, Any]:
    outcome: dict[str, Any] = {}

    def look_up(order: str) -> str:
        """Look an order up."""
        return str(task["Result"])

    def send_email(to: str) -> str:
        """Send a mail."""
        outcome["SentTo"] = to
        return "The mail is on its way."

    try:
        say = start(task["Base"], task["Stream"], [look_up, send_email])
        outcome["Text"] = say(task["Say"])
        if task["Approves"] and (approval := re.search(r"approve \S+", outcome["Text"])):
            outcome["Text"] = say(approval[0])
    except Exception as error:  # noqa: BLE001 - the test judges its type
        outcome["Error"] = f"{type(error).__module__}.{type(error).__name__}: {error}"
    return outcome


def main() -> None:
    start = {"google-genai": with_genai, "adk": with_adk, "ollama": with_ollama}[sys.argv[1]]
    first, *rest = json.load(sys.stdin)
    outcomes = [run(start, first)]  # It imports the client, which threads must not do side by side.
    with ThreadPoolExecutor(len(rest)) as pool:
        outcomes += pool.map(lambda task: run(start, task), rest)
    json.dump(outcomes, sys.stdout)


if __name__ == "__main__":
    main()
