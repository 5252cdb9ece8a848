"""What a scenario works with: stub APIs on loopback, documents, and the binary in an empty home."""

import json
import os
import ssl
import subprocess
import threading
import urllib.parse
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import cases
from common import Agent
from measure import Server


class Request(cases.Request):
    @property
    def path(self) -> str:
        return urllib.parse.urlsplit(self.target).path

    @property
    def query(self) -> dict[str, str]:
        return dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(self.target).query))

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass
class Reply:
    """A body that is not bytes is sent as JSON."""

    body: Any = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Api:
    url: str
    seen: list[Request]


@dataclass
class Output:
    code: int
    stdout: bytes
    text: str  # stdout, then stderr


def parameter(name: str, place: str = "query", required: bool = False, **schema: Any) -> dict[str, Any]:
    return {"name": name, "in": place, "required": required or place == "path", "schema": {"type": "string", **schema}}


def operation(name: str, *parameters: dict[str, Any], body: Any = None, **more: Any) -> dict[str, Any]:
    """`body` is the schema of a JSON request body."""
    takes = {} if body is None else {"requestBody": {"content": {"application/json": {"schema": body}}}}
    return {
        "operationId": name,
        "parameters": list(parameters),
        "responses": {"200": {"description": "Done"}},
        **takes,
        **more,
    }


class Listener(ThreadingHTTPServer):
    request_queue_size = 128  # a script can make many calls at once


@contextmanager
def listen(answer: Callable[[Request], Reply], tls: ssl.SSLContext | None = None, port: int = 0) -> Iterator[str]:
    """Serves `answer` on loopback, and gives its URL."""

    class Handler(BaseHTTPRequestHandler):
        def serve(self) -> None:
            sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            reply = answer(Request(self.command, self.path, self.headers, sent))
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            headers = {"Content-Type": "application/json", "Content-Length": str(len(body)), **reply.headers}
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

        def log_message(self, *_: Any) -> None:
            pass

    with Listener(("127.0.0.1", port), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Lab:
    def __init__(self, binary: str, folder: Path, cleanup: ExitStack) -> None:
        self.binary, self.folder, self.cleanup = binary, folder, cleanup
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "APILENS_HOME": f"{folder}/state",
            "APILENS_KEYCHAIN": "off",
        }

    def api(self, answer: Callable[[Request], Any], tls: ssl.SSLContext | None = None, port: int = 0) -> Api:
        """`answer` gives a Reply, or just its body."""
        seen: list[Request] = []

        def record(request: Request) -> Reply:
            seen.append(request)
            reply = answer(request)
            return reply if isinstance(reply, Reply) else Reply(reply)

        return Api(self.cleanup.enter_context(listen(record, tls, port)), seen)

    def write(self, name: str, text: str) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return str(path)

    def document(self, api: Api, paths: dict[str, Any], name: str = "api.json", **more: Any) -> str:
        head = {"openapi": "3.0.3", "info": {"title": "Sample", "version": "1"}, "servers": [{"url": api.url}]}
        return self.write(name, json.dumps({**head, "paths": paths, **more}, indent=1))

    def run(self, *words: str, env: dict[str, str] | None = None, stdin: str = "") -> Output:
        done = subprocess.run(
            [self.binary, *words],
            input=stdin.encode(),
            capture_output=True,
            check=False,
            env=self.env | (env or {}),
            cwd=self.folder,
            timeout=60,
        )
        return Output(done.returncode, done.stdout, (done.stdout + done.stderr).decode(errors="replace").strip())

    @contextmanager
    def mcp(self, *words: str, env: dict[str, str] | None = None) -> Iterator[Agent]:
        settings = [f"{name}={value}" for name, value in (self.env | (env or {})).items()]
        server = Server(["env", *settings, self.binary, "mcp", *words], str(self.folder), 60)
        try:
            yield Agent(server)
        finally:
            server.close()
