"""Does the tasks of ../app_test.go with the client that the argument names."""

import asyncio
import importlib
import json
import sys

from task import Task


async def main() -> None:
    # Some frameworks print as they work.
    outcomes, sys.stdout = sys.stdout, sys.stderr
    # "openai-chat" is chat() in with_openai.py. Only that is imported: each takes seconds.
    package, _, function = sys.argv[1].partition("-")
    module = importlib.import_module(f"with_{package}")
    for line in sys.stdin:
        task = Task(**json.loads(line))
        outcome: dict[str, object] = {}
        try:
            await getattr(module, task.function or function or "ask")(task)
        except Exception as error:  # noqa: BLE001 - the test judges it
            types = " ".join(f"{t.__module__}.{t.__name__}" for t in type(error).__mro__)
            outcome = {"error": f"{error} {getattr(error, 'code', '')}", "error_type": types}
        outcome |= {"answers": task.answers, "sent": task.sent, "recipients": task.recipients}
        print(json.dumps(outcome), file=outcomes, flush=True)


if __name__ == "__main__":
    asyncio.run(main())
