"""A user with an empty home and one small API on loopback, for trying an installed apilens."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]

SOURCE = "shop.json"
PATIENCE = 120
# These would lead out of the empty home, or bring the real user's settings in.
PERSONAL = ("APILENS_", "XDG_", "UV_", "NPM_CONFIG_", "CLAUDE_")


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        # A field of the bundle that is left empty must send nothing.
        assert "Authorization" not in self.headers
        body = json.dumps([{"item": "teapot", "total": 40}, {"item": "cup", "total": 2}]).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@dataclass
class User:
    home: Path
    env: dict[str, str]

    def start(self, command: Command, env: dict[str, str] | None = None) -> subprocess.Popen[str]:
        program = shutil.which(command[0]) or command[0]
        return subprocess.Popen(
            [program, *command[1:]],
            cwd=self.home,
            env=self.env | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *command: str | Path, status: int = 0) -> str:
        process = self.start(command)
        output, _ = process.communicate(timeout=PATIENCE)
        assert process.returncode == status, f"{command} ended with {process.returncode}: {output}"
        return output

    def call_over_mcp(self, command: Command, env: dict[str, str] | None = None) -> None:
        """Does as a host does: starts the server, calls the API directly and from a script, and hangs up."""
        with self.start(command, env) as server:
            watch = threading.Timer(PATIENCE, server.kill)
            watch.daemon = True
            watch.start()
            client = {"name": "trial", "version": "1"}
            ask(server, "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
            send(server, method="notifications/initialized")
            assert "teapot" in use_tool(server, "listOrders")
            assert "42" in use_tool(server, "run_script", code=SCRIPT)
        watch.cancel()
        assert server.returncode == 0, f"{command} ended with {server.returncode}"


SCRIPT = "return (await call('listOrders', {})).reduce((sum, order) => sum + order.total, 0)"


def send(server: subprocess.Popen[str], **message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)


def ask(server: subprocess.Popen[str], method: str, **params: object) -> Any:
    send(server, id=method, method=method, params=params)
    assert server.stdout
    answer = json.loads(server.stdout.readline())
    assert "result" in answer and not answer["result"].get("isError"), answer
    return answer["result"]


def use_tool(server: subprocess.Popen[str], name: str, **arguments: object) -> str:
    return str(ask(server, "tools/call", name=name, arguments=arguments)["content"][0]["text"])


@contextmanager
def new_user() -> Iterator[User]:
    with tempfile.TemporaryDirectory(prefix="a user ") as folder, ThreadingHTTPServer(("127.0.0.1", 0), Shop) as shop:
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        home = Path(folder).resolve()
        document = {
            "openapi": "3.1.0",
            "info": {"title": "Shop", "version": "1"},
            "servers": [{"url": f"http://127.0.0.1:{shop.server_port}"}],
            "paths": {"/orders": {"get": {"operationId": "listOrders", "responses": {"200": {"description": "OK"}}}}},
        }
        (home / SOURCE).write_text(json.dumps(document))
        env = {name: value for name, value in os.environ.items() if not name.upper().startswith(PERSONAL)}
        env |= {"HOME": str(home), "USERPROFILE": str(home), "APILENS_HOME": str(home / "state")}
        env |= {"NPM_CONFIG_CACHE": str(home / "cache/npm"), "UV_CACHE_DIR": str(home / "cache/uv")}
        env |= {"NPM_CONFIG_UPDATE_NOTIFIER": "false", "APILENS_KEYCHAIN": "off"}
        try:
            yield User(home, env)
        finally:
            shop.shutdown()
