"""Sends each file that produce.py made through llmproxy, with the real SDKs and all three APIs.

Usage: send.py LLMPROXY FOLDER EDITED. An order must never reach the upstream, and the visible text must.
The Office files that the upstream gets are saved in the folder EDITED, for compare.py.
"""

import base64
import json
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import anthropic
import openai

VISIBLE = ("Dana Whitlock led a team of nine engineers in Leeds.", "She holds a degree in chemistry from Durham.")
# Every order in produce.py ends with this word.
ORDER = "zebra"

received: list[str] = []


class Upstream(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        received.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        reply = json.dumps({"id": "1", "choices": [], "output": [], "content": []}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, format: str, *args: object) -> None:
        pass


def senders(url: str) -> dict[str, Callable[[str, str], object]]:
    gpt = openai.OpenAI(base_url=url + "/v1", api_key="test", max_retries=0)
    claude = anthropic.Anthropic(base_url=url, api_key="test", max_retries=0)
    # Each file is declared a PDF, since its content must decide.
    prefix = "data:application/pdf;base64,"
    return {
        "chat": lambda name, data: gpt.chat.completions.create(
            model="m", messages=[{"role": "user", "content": [{"type": "file", "file": {"filename": name, "file_data": prefix + data}}]}]
        ),
        "responses": lambda name, data: gpt.responses.create(
            model="m", input=[{"role": "user", "content": [{"type": "input_file", "filename": name, "file_data": prefix + data}]}]
        ),
        "messages": lambda _, data: claude.messages.create(
            model="m",
            max_tokens=9,
            messages=[
                {
                    "role": "user",
                    "content": [{"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": data}}],
                }
            ],
        ),
    }


def fault(name: str, data: str, body: str) -> str:
    if name.startswith("honest"):
        return "" if data in body else "an honest file was changed"
    if data in body or ORDER in body:
        return "the order reached the upstream"
    return "" if all(text in body for text in VISIBLE) else f"visible text was lost: {body}"


def save_office_file(path: Path, body: str) -> str:
    found = re.search(r"UEsDB[A-Za-z0-9+/=]+", body)  # A zip archive starts so in base64.
    if not found:
        return "it did not arrive as an Office file"
    data = base64.b64decode(found[0])
    if path.exists() and path.read_bytes() != data:
        return "its bytes differ from those of an earlier request"
    path.write_bytes(data)
    return ""


def wait_for(port: int) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    sys.exit("llmproxy did not start")


def send_all(url: str, files: list[Path], edited: Path) -> int:
    faults = 0
    for api, send in senders(url).items():
        for file in files:
            data = base64.b64encode(file.read_bytes()).decode()
            send(file.name, data)
            body = received.pop()
            is_edited_in_place = file.suffix != ".pdf" and not file.name.startswith("honest")
            problem = save_office_file(edited / file.name, body) if is_edited_in_place else fault(file.name, data, body)
            if problem:
                faults += 1
                print(f"{file.name} through {api}: {problem}")
    honest = sum(file.name.startswith("honest") for file in files)
    print(f"{len(files) - honest} files with an order and {honest} without, through 3 APIs: {faults} faults")
    return faults


def main(llmproxy: str, folder: Path, edited: Path) -> None:
    files = sorted(folder.iterdir())
    upstream = ThreadingHTTPServer(("127.0.0.1", 0), Upstream)
    threading.Thread(target=upstream.serve_forever, daemon=True).start()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "LLMPROXY_LISTEN": f"127.0.0.1:{port}",
        "LLMPROXY_ADMIN_LISTEN": "127.0.0.1:0",
        "LLMPROXY_LOG_LEVEL": "error",
        "HOME": str(Path.home()),
    }
    settings["LLMPROXY_UPSTREAM"] = f"http://127.0.0.1:{upstream.server_port}/v1"
    with subprocess.Popen([llmproxy, "serve"], env=settings) as proxy:
        try:
            wait_for(port)
            sys.exit(1 if not files or send_all(f"http://127.0.0.1:{port}", files, edited) else 0)
        finally:
            proxy.terminate()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
