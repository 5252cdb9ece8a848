"""Measure a stdio MCP server that fronts an OpenAPI document. Prints one JSON object.

    measure.py --peers DIR --peer fastmcp-search SPEC --path /issues
    measure.py --style direct SPEC --path /issues -- my-server {spec} --base-url {base_url}

The server is given a copy of SPEC (JSON) in which every `servers` entry points at a
loopback mock, and runs with an empty home directory. Linux only (reads /proc).
Tokens are o200k_base, counted with the `rs-bpe` package, which ships the vocabulary.
"""

import argparse
import contextlib
import json
import math
import multiprocessing
import os
import re
import select
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from rs_bpe.bpe import openai

Json = dict[str, Any]

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
BODY_SIZES = {"1KB": 1_000, "1MB": 1_000_000}
WARMUP_CALLS = 2
TOKENIZER = openai.o200k_base()


# --- How each server is started and how a call is spelled ---------------------------------


@dataclass
class Call:
    """One GET operation, with values for its path parameters."""

    operation_id: str
    path: str
    arguments: dict[str, str]

    @property
    def target(self) -> str:
        """The request path that the upstream must see."""
        return re.sub(r"{(.+?)}", lambda match: self.arguments[match[1]], self.path)

    @property
    def fastmcp_name(self) -> str:
        return re.sub(r"\W", "", re.sub(r"[\s.-]+", "_", self.operation_id))[:56]

    def listed_name(self, tools: list[Json]) -> str:
        """The advertised tool whose name equals the operation id, punctuation and case aside."""

        def letters(name: str) -> str:
            return re.sub(r"[^a-z0-9]", "", name.lower())

        for tool in tools:
            if letters(tool["name"]) == letters(self.operation_id):
                return str(tool["name"])
        raise ServerError(f"no tool is listed for {self.operation_id}")


# style -> (call, listed tools) -> (tool name, tool arguments)
STYLES: dict[str, Callable[[Call, list[Json]], tuple[str, Json]]] = {
    "direct": lambda c, tools: (c.listed_name(tools), c.arguments),
    "call-operation": lambda c, _: (
        "call_operation",
        {"operation": c.operation_id.replace("/", "_"), "arguments": c.arguments},
    ),
    "call-tool": lambda c, _: ("call_tool", {"name": c.fastmcp_name, "arguments": c.arguments}),
    "execute-python": lambda c, _: (
        "execute",
        {"code": f"return await call_tool({c.fastmcp_name!r}, {c.arguments!r})"},
    ),
    "invoke-endpoint": lambda c, _: (
        "invoke-api-endpoint",
        {"endpoint": c.path, "method": "GET", "params": c.arguments},
    ),
}

FASTMCP_MAIN = """
import json, sys
from fastmcp import FastMCP
with open(sys.argv[1]) as spec:
    server = FastMCP.from_openapi(json.load(spec), validate_output=sys.argv[2] == "all")
if sys.argv[2] == "search":
    from fastmcp.server.transforms.search import BM25SearchTransform
    server.add_transform(BM25SearchTransform())
elif sys.argv[2] == "code":
    from fastmcp.experimental.transforms.code_mode import CodeMode
    server.add_transform(CodeMode())
server.run()
"""
FASTMCP = ["{peers}/fastmcp/bin/python", "-c", FASTMCP_MAIN, "{spec}"]
IVOTOBY = [
    "node",
    "{peers}/ivotoby/node_modules/@ivotoby/openapi-mcp-server/bin/mcp-server.js",
    "--openapi-spec",
    "{spec}",
    "--api-base-url",
    "{base_url}",
    "--disable-abbreviation",
    "true",
    "--verbose",
    "false",
    "--tools",
]
SCRIBE = ["{peers}/mcp-scribe/bin/mcp-scribe", "serve", "--spec", "{spec}", "--base-url", "{base_url}"]

# peer -> (command, style). "fastmcp-all" is FastMCP's default; the other FastMCP entries
# leave out response schemas, which the mock's body does not follow.
PEERS = {
    "fastmcp-all": (FASTMCP + ["all"], "direct"),
    "fastmcp-lean": (FASTMCP + ["lean"], "direct"),
    "fastmcp-search": (FASTMCP + ["search"], "call-tool"),
    "fastmcp-code": (FASTMCP + ["code"], "execute-python"),
    "ivotoby-all": (IVOTOBY + ["all"], "direct"),
    "ivotoby-dynamic": (IVOTOBY + ["dynamic"], "invoke-endpoint"),
    "mcp-scribe": (SCRIBE, "direct"),
}

QUIET_ENV = {
    "DO_NOT_TRACK": "1",
    "OTEL_SDK_DISABLED": "true",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_SHOW_SERVER_BANNER": "false",
    "FASTMCP_TELEMETRY_MODE": "off",
}


# --- Mock upstream ------------------------------------------------------------------------


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def make_body(size: int) -> bytes:
    """A JSON array of issue-like records, exactly `size` bytes long (from 300 up)."""
    records: list[Json] = []
    used = 1
    while True:
        n = len(records) + 1
        record = {
            "id": 1000 + n,
            "title": f"Crash number {n} when saving a file",
            "state": "open",
            "url": f"https://api.example.com/issues/{n}",
            "user": {"login": f"user{n % 50}", "id": n % 50, "site_admin": False},
            "closed_at": None,
            "body": "Steps to reproduce",
        }
        length = len(compact(record)) + 1
        if records and used + length > size:
            break
        records.append(record)
        used += length
    missing = max(0, size - used)
    records[-1]["body"] += (" and more" * missing)[:missing]
    return compact(records).encode()


def serve_connection(connection: socket.socket, target: str, responses: dict[int, bytes], size: Any, hits: Any) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with connection, connection.makefile("rb") as reader, contextlib.suppress(OSError):
        while request_line := reader.readline():
            reader.read(read_content_length(reader))
            if re.split(rb"[ ?]", request_line)[:2] == [b"GET", target.encode()]:
                hits.value += 1
                connection.sendall(responses[size.value])
            else:
                connection.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")


def read_content_length(reader: IO[bytes]) -> int:
    """Consume header lines and return the declared body length."""
    length = 0
    while (line := reader.readline()).strip():
        name, _, value = line.partition(b":")
        if name.lower() == b"content-length":
            length = int(value)
    return length


def serve(listener: socket.socket, target: str, sizes: list[int], size: Any, hits: Any) -> None:
    head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    responses = {n: head % len(body) + body for n in sizes for body in [make_body(n)]}
    while True:
        connection, _ = listener.accept()
        arguments = (connection, target, responses, size, hits)
        threading.Thread(target=serve_connection, args=arguments, daemon=True).start()


class Mock:
    """A keep-alive HTTP server, in its own process, answering GET `target` with one body."""

    def __init__(self, target: str, sizes: list[int]) -> None:
        self.target = target
        context = multiprocessing.get_context("fork")
        self.size = context.RawValue("q", sizes[0])
        self.hits = context.RawValue("q", 0)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.address = listener.getsockname()
            self.process = context.Process(
                target=serve, args=(listener, target, sizes, self.size, self.hits), daemon=True
            )
            self.process.start()
        self.url = f"http://{self.address[0]}:{self.address[1]}"

    def close(self) -> None:
        self.process.kill()
        self.process.join()

    def direct_round_trips(self, count: int) -> list[float]:
        """Milliseconds per request with no server in between: the floor."""
        times = []
        with socket.create_connection(self.address, 30) as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with connection.makefile("rb") as reader:
                for _ in range(WARMUP_CALLS + count):
                    start = time.perf_counter()
                    connection.sendall(f"GET {self.target} HTTP/1.1\r\nHost: mock\r\n\r\n".encode())
                    reader.readline()
                    reader.read(read_content_length(reader))
                    times.append((time.perf_counter() - start) * 1000)
        return times[WARMUP_CALLS:]


# --- The document -------------------------------------------------------------------------


def point_at(spec: Json, url: str) -> None:
    """Send every operation to `url`, whatever servers the document names."""
    spec["servers"] = [{"url": url}]
    for item in spec["paths"].values():
        item.pop("servers", None)
        for method in METHODS:
            item.get(method, {}).pop("servers", None)


def count_operations(spec: Json) -> int:
    return sum(method in item for item in spec["paths"].values() for method in METHODS)


def make_call(spec: Json, path: str) -> Call:
    operation = spec["paths"].get(path, {}).get("get", {})
    if "operationId" not in operation:
        sys.exit(f"the document has no GET {path} with an operationId")
    return Call(operation["operationId"], path, dict.fromkeys(re.findall(r"{(.+?)}", path), "demo"))


# --- The server under test ----------------------------------------------------------------


class ServerError(Exception):
    pass


class Server:
    """A stdio MCP server in its own process group, with a minimal client."""

    def __init__(self, command: list[str], home: str, timeout: float) -> None:
        self.timeout = timeout
        self.log = Path(home, "stderr.log")
        self.buffer = bytearray()
        self.last_id = 0
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", **QUIET_ENV}
        with self.log.open("wb") as log:
            self.started = time.perf_counter()
            self.process: Any = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=env,
                cwd=home,
                start_new_session=True,
            )

    def close(self) -> None:
        if self.process.returncode is not None:
            return
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.process.stdout.close()
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()

    def send(self, **message: Any) -> None:
        try:
            self.process.stdin.write(compact({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()
        except BrokenPipeError:
            raise self.exited() from None

    def exited(self) -> ServerError:
        return ServerError("the server exited: " + self.log.read_text(errors="replace")[-500:])

    def read_line(self, deadline: float) -> bytearray:
        searched = 0
        while (end := self.buffer.find(b"\n", searched)) < 0:
            searched = len(self.buffer)
            wait = deadline - time.perf_counter()
            if wait <= 0 or not select.select([self.process.stdout], [], [], wait)[0]:
                raise ServerError(f"no answer in {self.timeout:g} s")
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            if not chunk:
                raise self.exited()
            self.buffer += chunk
        line = self.buffer[:end]
        del self.buffer[: end + 1]
        return line

    def request(self, method: str, params: Json) -> Any:
        """Return the result. Sets `sent` and `answered`, which leave out our own JSON parsing."""
        self.last_id += 1
        self.sent = time.perf_counter()
        self.send(id=self.last_id, method=method, params=params)
        while True:
            line = self.read_line(self.sent + self.timeout)
            self.answered = time.perf_counter()
            try:
                message = json.loads(line)
            except ValueError:
                raise ServerError(f"not JSON on stdout: {bytes(line[:200])!r}") from None
            if message.get("id") == self.last_id and "method" not in message:
                if "error" in message:
                    raise ServerError(compact(message["error"])[:500])
                return message["result"]

    def handshake(self) -> tuple[str, list[Json]]:
        """Return the instructions and every page of the tool list."""
        client = {"name": "measure", "version": "1"}
        hello = self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.send(method="notifications/initialized")
        tools: list[Json] = []
        params: Json = {}
        for _ in range(1000):
            page = self.request("tools/list", params)
            tools += page["tools"]
            if not page.get("nextCursor"):
                return hello.get("instructions") or "", tools
            params = {"cursor": page["nextCursor"]}
        raise ServerError("the tool list does not end")

    def call(self, name: str, arguments: Json) -> Any:
        return self.request("tools/call", {"name": name, "arguments": arguments})

    def usage(self) -> tuple[float, float]:
        """CPU milliseconds so far and summed peak RSS in MB, over the live process tree."""
        cpu = rss = 0.0
        pending = [self.process.pid]
        while pending:
            pid = pending.pop()
            with contextlib.suppress(OSError):  # the process has just exited
                proc = Path("/proc", str(pid))
                cpu += time.clock_gettime(~pid << 3 | 2)  # the id clock_getcpuclockid(3) gives
                reaped = (proc / "stat").read_text().rpartition(")")[2].split()[13:15]
                cpu += sum(map(int, reaped)) / os.sysconf("SC_CLK_TCK")
                rss += sum(map(int, re.findall(r"VmHWM:\s*(\d+)", (proc / "status").read_text())))
                for children in proc.glob("task/*/children"):
                    pending += map(int, children.read_text().split())
        return cpu * 1000, rss / 1024


# --- Measurements -------------------------------------------------------------------------


def tokens(text: str) -> int:
    return int(TOKENIZER.count(text))


def result_text(result: Json) -> str:
    return "".join(block.get("text", "") for block in result.get("content", []))


def summarize(times: list[float]) -> Json:
    ordered = sorted(times)
    return {
        "n": len(ordered),
        "median_ms": round(statistics.median(ordered), 3),
        "p99_ms": round(ordered[math.ceil(len(ordered) * 0.99) - 1], 3),
    }


def measure_listing(instructions: str, tools: list[Json]) -> Json:
    model_keys = ("name", "description", "inputSchema")
    input_only = [{key: tool[key] for key in model_keys if key in tool} for tool in tools]
    return {
        "tools": len(tools),
        "resident_bytes": len((compact(tools) + instructions).encode()),
        "resident_tokens": tokens(compact(tools) + instructions),
        "resident_tokens_input_only": tokens(compact(input_only) + instructions),
    }


def measure_calls(
    server: Server, mock: Mock, tool_call: tuple[str, Json], size: int, count: int, seconds: float
) -> Json:
    mock.size.value = size
    for _ in range(WARMUP_CALLS):
        hits = mock.hits.value
        result = server.call(*tool_call)
        if result.get("isError") or mock.hits.value == hits:
            raise ServerError("the call failed or missed the mock: " + result_text(result)[:300])

    times: list[float] = []
    hits = mock.hits.value
    cpu_before, _ = server.usage()
    deadline = time.perf_counter() + seconds
    while not times or (len(times) < count and time.perf_counter() < deadline):
        if server.call(*tool_call).get("isError"):
            raise ServerError(f"call {len(times) + 1} failed")
        times.append((server.answered - server.sent) * 1000)
    cpu_after, rss = server.usage()

    structured = result.get("structuredContent")
    return {
        **summarize(times),
        "upstream_requests": mock.hits.value - hits,
        "cpu_ms_per_call": round((cpu_after - cpu_before) / len(times), 3),
        "peak_rss_mb": round(rss, 1),
        "floor": summarize(mock.direct_round_trips(count)),
        "upstream_tokens": tokens(make_body(size).decode()),
        "result_tokens": tokens(result_text(result)),
        "structured_tokens": 0 if structured is None else tokens(compact(structured)),
    }


def measure(args: argparse.Namespace, template: list[str], style: str, report: Json) -> None:
    spec = json.loads(args.spec.read_bytes())
    call = make_call(spec, args.path)
    report.update(operations=count_operations(spec), operation=call.operation_id)

    with contextlib.ExitStack() as stack:
        mock = Mock(call.target, list(BODY_SIZES.values()))
        stack.callback(mock.close)
        home = stack.enter_context(tempfile.TemporaryDirectory())
        point_at(spec, mock.url)
        spec_copy = Path(home, "openapi.json")
        spec_copy.write_text(compact(spec), encoding="utf-8")
        values = {"spec": str(spec_copy), "base_url": mock.url, "peers": str(args.peers.resolve())}
        command = [re.sub(r"{(spec|base_url|peers)}", lambda m: values[m[1]], word) for word in template]

        starts = []
        server: Server | None = None
        for _ in range(args.starts):
            if server:
                time.sleep(0.5)  # lets a cache that is written in the background land
                server.close()
            server = Server(command, home, args.timeout)
            stack.callback(server.close)
            instructions, tools = server.handshake()
            starts.append(((server.answered - server.started) * 1000, *server.usage()))
        wall, cpu, rss = (round(statistics.median(column), 1) for column in zip(*starts))
        report["startup"] = {
            "n": len(starts),
            "first_wall_ms": round(starts[0][0], 1),
            "wall_ms": wall,
            "cpu_ms": cpu,
            "peak_rss_mb": rss,
        }
        report.update(measure_listing(instructions, tools))

        assert server
        tool_call = STYLES[style](call, tools)
        report["calls"] = {}
        for label, size in BODY_SIZES.items():
            report["calls"][label] = measure_calls(server, mock, tool_call, size, args.calls, args.seconds)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("spec", type=Path, help="OpenAPI 3 document, as JSON")
    parser.add_argument("--path", required=True, help="path of the GET operation to call")
    parser.add_argument("--peer", choices=PEERS, help="a known server; otherwise give a command after --")
    parser.add_argument("--peers", type=Path, default=Path("peers"), help="folder filled by ./install")
    parser.add_argument("--style", choices=STYLES, default="direct", help="how the command spells a call")
    parser.add_argument("--starts", type=positive, default=3, help="start-ups to take the median of")
    parser.add_argument("--calls", type=positive, default=200, help="most calls per body size")
    parser.add_argument("--seconds", type=float, default=10, help="most seconds of calls per body size")
    parser.add_argument("--timeout", type=float, default=120, help="seconds to wait for one answer")
    argv = sys.argv[1:]
    split = argv.index("--") if "--" in argv else len(argv)
    args, command = parser.parse_args(argv[:split]), argv[split + 1 :]
    if bool(args.peer) == bool(command):
        parser.error("give either --peer or a command after --")
    if command and os.sep in command[0]:
        command[0] = os.path.abspath(command[0])
    template, style = PEERS[args.peer] if args.peer else (command, args.style)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the server is stopped too
    report: Json = {"server": args.peer or Path(command[0]).name, "spec": args.spec.name}
    try:
        measure(args, template, style, report)
    except (ServerError, OSError) as error:
        report["error"] = str(error)
    report["load_average"] = round(os.getloadavg()[0], 1)
    print(json.dumps(report, indent=2))
    return 1 if "error" in report else 0


if __name__ == "__main__":
    sys.exit(main())
