"""Tool calls a second over HTTP, for apilens and for FastMCP in the same run. Linux only (it reads /proc).

    python3 bench/http_calls.py target/release/apilens --fastmcp VENV/bin/python

VENV holds fastmcp 4.2.12. Both servers get the same one-operation document, and call the same API on loopback, which
answers with a 1 KB record. Each round ends after --calls calls or --seconds, whichever is first, and every answer is
checked. FastMCP is tried with 8 and with 32 connections, and its better rate counts. Exits 1 when a target is missed.
"""

import argparse
import asyncio
import contextlib
import json
import os
import re
import socket
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

LEAST_RATIO = 10
MANY_CONNECTIONS = 256
MOST_GROWTH = 1.1
PROTOCOL = "2026-07-28"
MARK = "ord_8f2k"
RECORD = json.dumps({"id": MARK, **{f"field_{n}": f"value number {n} of the order" for n in range(23)}}).encode()
LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)

# Its fastest set-up: no sessions, plain JSON, no access log and no checking of results.
FASTMCP = """
import json, sys
from fastmcp import FastMCP
server = FastMCP.from_openapi(json.load(open(sys.argv[1])), validate_output=False)
server.run(transport="http", host="127.0.0.1", port=int(sys.argv[2]), stateless_http=True, json_response=True,
           log_level="error", show_banner=False)
"""


def document(port: int) -> str:
    parameter = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
    operation = {"operationId": "get_order", "parameters": [parameter], "responses": {"200": {"description": "OK"}}}
    return json.dumps(
        {
            "openapi": "3.1.0",
            "info": {"title": "Shop", "version": "1"},
            "servers": [{"url": f"http://127.0.0.1:{port}"}],
            "paths": {"/orders/{id}": {"get": operation}},
        }
    )


def call(port: int) -> bytes:
    meta = {"io.modelcontextprotocol/protocolVersion": PROTOCOL, "io.modelcontextprotocol/clientCapabilities": {}}
    params = {"name": "get_order", "arguments": {"id": "7"}, "_meta": meta}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    return (
        f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nContent-Type: application/json\r\n"
        f"Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: {PROTOCOL}\r\n"
        f"Mcp-Method: tools/call\r\nMcp-Name: get_order\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    ).encode()


class Api(asyncio.Protocol):
    """Answers every request with the record."""

    ANSWER = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (
        len(RECORD),
        RECORD,
    )

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.pending = b""

    def data_received(self, data: bytes) -> None:
        *requests, self.pending = (self.pending + data).split(b"\r\n\r\n")
        self.transport.write(self.ANSWER * len(requests))


@dataclass
class Round:
    left: int
    deadline: float
    errors: int = 0
    seconds: float = 0
    waits: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return len(self.waits) / self.seconds


class Caller(asyncio.Protocol):
    """One connection that makes a call as soon as the last is answered."""

    def __init__(self, request: bytes, tally: Round) -> None:
        self.request, self.tally = request, tally
        self.pending = b""
        self.sent: float | None = None
        self.closed = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def next_call(self) -> None:
        self.pending, self.sent = b"", time.monotonic()
        if self.tally.left > 0 and self.sent < self.tally.deadline:
            self.tally.left -= 1
            self.transport.write(self.request)
        else:
            self.sent = None
            self.transport.close()

    def data_received(self, data: bytes) -> None:
        self.pending += data
        head, _, body = self.pending.partition(b"\r\n\r\n")
        length = LENGTH.search(head)
        if length and len(body) >= int(length[1]) and self.sent:
            if head.startswith(b"HTTP/1.1 200") and MARK.encode() in body and b'"isError":true' not in body:
                self.tally.waits.append(time.monotonic() - self.sent)
            else:
                self.tally.errors += 1
            self.next_call()

    def connection_lost(self, exc: Exception | None) -> None:
        self.tally.errors += self.sent is not None
        self.closed.set()


@dataclass
class Server:
    name: str
    pid: int
    port: int

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    async def load(self, connections: int, calls: int, seconds: float, label: str = "") -> Round:
        loop, tally = asyncio.get_running_loop(), Round(calls, 0)
        callers = []
        for _ in range(connections):
            _, caller = await loop.create_connection(lambda: Caller(call(self.port), tally), "127.0.0.1", self.port)
            callers.append(caller)
        started = time.monotonic()
        tally.deadline = started + seconds
        for caller in callers:
            caller.next_call()
        await asyncio.wait_for(asyncio.gather(*(caller.closed.wait() for caller in callers)), seconds + 30)
        tally.seconds = time.monotonic() - started
        if not tally.waits:
            sys.exit(f"{self.name} answered no call correctly")
        slow = sorted(tally.waits)[len(tally.waits) * 99 // 100] * 1000
        print(
            f"{self.name:8}{connections:4} connections {len(tally.waits):7} calls {tally.rate:7.0f}/s"
            f"  p99 {slow:6.1f} ms  {tally.errors} errors  {self.megabytes():5.1f} MB  {label}"
        )
        return tally


@contextlib.asynccontextmanager
async def running(name: str, command: list[str], home: Path) -> AsyncIterator[Server]:
    """Starts a server with an empty home and its log in a file. `PORT` in the command stands for a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    quiet = {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_TELEMETRY_MODE": "off", "OTEL_SDK_DISABLED": "true"}
    words = [re.sub(r"PORT$", str(port), word) for word in command]
    log = home / f"{name}.log"
    with log.open("wb") as output:
        process = await asyncio.create_subprocess_exec(
            *words, env={"HOME": str(home), **quiet}, stdout=output, stderr=output
        )
    try:
        for _ in range(600):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            if process.returncode is not None:
                sys.exit(f"{name} did not start:\n{log.read_text()}")
            await asyncio.sleep(0.1)
        yield Server(name, process.pid, port)
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def measure(binary: str, python: str, calls: int, seconds: float, home: Path) -> bool:
    api = await asyncio.get_running_loop().create_server(Api, "127.0.0.1", 0, backlog=1024)
    spec = home / "api.json"
    spec.write_text(document(api.sockets[0].getsockname()[1]))

    async with running("FastMCP", [python, "-c", FASTMCP, str(spec), "PORT"], home) as peer:
        await peer.load(8, calls, 1, "warm-up")
        theirs = max([(await peer.load(connections, calls, seconds)).rate for connections in (8, 32)])
    command = [binary, "serve", str(spec), "--rate-limit", "0", "--listen", "127.0.0.1:PORT"]
    async with running("apilens", command, home) as own:
        rounds = [await own.load(8, calls, 1, "warm-up"), await own.load(32, calls, seconds)]
        memory = []
        for _ in range(4):
            rounds.append(await own.load(MANY_CONNECTIONS, calls, seconds))
            memory.append(own.megabytes())

    ratio, errors, growth = rounds[1].rate / theirs, sum(one.errors for one in rounds), memory[-1] / max(memory[:2])
    verdicts = {
        f"{ratio:.1f} times FastMCP's calls a second (at least {LEAST_RATIO})": ratio >= LEAST_RATIO,
        f"{errors} errors (none)": errors == 0,
        f"memory {growth:.2f} times that of the first half (at most {MOST_GROWTH})": growth <= MOST_GROWTH,
    }
    for figure, is_met in verdicts.items():
        print("ok  " if is_met else "MISS", figure)
    return all(verdicts.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", help="a release build of apilens")
    parser.add_argument("--fastmcp", required=True, metavar="PYTHON", help="a Python that has fastmcp")
    parser.add_argument("--calls", type=int, default=40_000, help="the most calls in a round")
    parser.add_argument("--seconds", type=float, default=5, help="the longest that a round takes")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        is_met = asyncio.run(measure(args.binary, args.fastmcp, args.calls, args.seconds, Path(home)))
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
