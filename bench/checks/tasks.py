"""Stands in for an MCP host, so that a model with a shell can do a world's tasks through one server.

An ARM is `apilens`, `fastmcp` (its code mode) or `shell` (curl and jq), with any -suffix.
One that ends in -x sees the API renamed by disguise.py. Each arm is good for one run: give a model the text of
FOLDER/ARM.txt and nothing else. Then `FOLDER/ARM score` judges it, and FOLDER/ARM.log has all that it saw.
The host stops when interrupted, or after two hours.
"""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import world_gitea
import world_prefect
from common import BENCH, Agent, parser
from disguise import Disguise
from lab import Reply, Request, listen
from measure import Server, ServerError, compact, result_text, tokens
from world import Api, Assignment, World

WORLDS = {"gitea": world_gitea.WORLD, "prefect": world_prefect.WORLD}
KINDS = ("apilens", "fastmcp", "shell")
HOST_CAP = 25_000  # Claude Code refuses a larger result.
FASTMCP = """
import json, sys, httpx2
from fastmcp import FastMCP
from fastmcp.experimental.transforms.code_mode import CodeMode, GetSchemas, Search
client = httpx2.AsyncClient(base_url=sys.argv[2], headers={"Authorization": "Bearer " + sys.argv[3]})
server = FastMCP.from_openapi(json.load(open(sys.argv[1])), client, validate_output=False, allow_path_slashes=True)
server.add_transform(CodeMode(discovery_tools=[Search(default_limit=5), GetSchemas()]))
server.run()
"""
PROMPT = """You are an assistant working for a user on their {system}. \
Your only way to reach it is the tools behind one command:

    {command} tools               the tools you have (run this first)
    {command} next                the current task
    {command} call TOOL 'JSON'    call a tool (write - for JSON to read it from a quoted here-document)
    {command} sh 'COMMAND'        only if your tools say so
    {command} answer 'TEXT'       your final answer to the task (or "done", or "failed: why"); prints the next task

Do all {count} tasks in order, correctly first and economically second, as you naturally would. \
Run nothing but that command, do not
pipe or redirect its output, do not compute its arguments with other programs, and read no files. \
Give up on a task after 20 calls.
Then say briefly where the tools made you spend calls or tokens needlessly, and what misled you.
"""
CLIENT = """#!/usr/bin/env python3
import json, sys, urllib.request
words = [sys.stdin.read() if word == "-" else word for word in sys.argv[1:]]
request = urllib.request.Request({url!r}, json.dumps([{arm!r}, *words]).encode())
print(urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open(request).read().decode())
"""
SHELL_TOOL = (
    "sh COMMAND: runs bash in a folder of your own, with curl, jq and python3. "
    "$API is the API's base URL, $TOKEN a bearer token, $SPEC the URL of its Swagger document."
)


@dataclass
class Cost:
    """One call, with the tokens that the model wrote and read."""

    task: int
    failed: bool
    written: int
    read: int


def totals(costs: list[Cost]) -> str:
    errors, written, read = sum(c.failed for c in costs), sum(c.written for c in costs), sum(c.read for c in costs)
    return f"{len(costs)} {errors} {written} {read}"


def save_as_openapi_3(document: str, file: Path) -> None:
    """FastMCP does not read Swagger 2."""
    file.write_bytes(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(document).read())
    if "swagger" in json.loads(file.read_bytes()):
        converter = BENCH / "swagger2openapi/node_modules/.bin/swagger2openapi"
        subprocess.run([converter, "--patch", "--warnOnly", "-o", file, document], check=True)


def server_command(name: str, binary: str, api: Api, folder: Path) -> list[str] | None:
    """The MCP server of an arm. `shell` has none."""
    kind = name.split("-")[0]
    if kind == "fastmcp":
        file = folder / f"{name}.json"
        save_as_openapi_3(api.document, file)
        return [f"{BENCH}/fastmcp/bin/python", "-c", FASTMCP, str(file), api.url, api.token]
    return [binary, "mcp", api.document, "--bearer-token", api.token] if kind == "apilens" else None


def disguised(assignment: Assignment, world: World, cleanup: ExitStack) -> Assignment:
    proxy = Disguise(assignment.api, world.vocabulary, cleanup)
    return replace(assignment, api=proxy.api, tasks=[proxy.prose(task) for task in assignment.tasks])


@dataclass
class Arm:
    """One model's way through the tasks."""

    system: str
    agent: Agent | None
    assignment: Assignment
    home: str
    log: Path
    task: int = 1
    costs: list[Cost] = field(default_factory=list)
    given: dict[int, str] = field(default_factory=dict)

    def tools(self) -> str:
        return f"{self.agent.instructions}\n{compact(self.agent.tools)}" if self.agent else SHELL_TOOL

    def next(self) -> str:
        tasks = self.assignment.tasks
        return f"Task {self.task}: {tasks[self.task - 1]}" if self.task <= len(tasks) else "No more tasks."

    def answer(self, text: str) -> str:
        self.given[self.task] = text
        self.task += 1
        return self.next()

    def call(self, tool: str, arguments: str) -> str:
        if not self.agent:
            raise ValueError("the only tool is sh")
        try:
            result = self.agent.server.call(tool, json.loads(arguments))
            return self.spend(f"{tool} {arguments}", result_text(result), bool(result.get("isError")))
        except ServerError as error:
            return self.spend(f"{tool} {arguments}", str(error), True)

    def sh(self, command: str) -> str:
        api = self.assignment.api
        env = {"PATH": os.environ["PATH"], "API": api.url, "TOKEN": api.token, "SPEC": api.document}
        done = subprocess.run(
            ["bash", "-c", command], env=env, cwd=self.home, capture_output=True, check=False, text=True, timeout=120
        )
        return self.spend(command, done.stdout + done.stderr, done.returncode != 0)

    def spend(self, asked: str, text: str, failed: bool) -> str:
        if tokens(text) > HOST_CAP:
            text, failed = f"The result has {tokens(text)} tokens, more than this host allows ({HOST_CAP}).", True
        self.costs.append(Cost(self.task, failed, tokens(asked), tokens(text)))
        with self.log.open("a") as log:
            print(f"### task {self.task}\n>>> {asked}\n{text}\n", file=log)
        return ("ERROR\n" if failed else "") + text

    def mentions(self, task: int, words: list[str]) -> list[bool]:
        return [bool(re.search(rf"(?<![\w.]){re.escape(word)}(?!\w)", self.given.get(task, ""))) for word in words]

    def score(self) -> str:
        right = {
            n: all(self.mentions(n, words)) and not any(self.mentions(n, self.assignment.wrong.get(n, [])))
            for n, words in self.assignment.answers.items()
        }
        right |= self.assignment.writes()
        lines = [f"resident {tokens(self.tools())}", "task right calls errors written read"]
        lines += [f"{n} {holds} {totals([c for c in self.costs if c.task == n])}" for n, holds in right.items()]
        return "\n".join([*lines, f"all {sum(right.values())} {totals(self.costs)}"])

    def obey(self, verb: str = "", *words: str) -> str:
        verbs: tuple[Callable[..., str], ...] = (self.tools, self.next, self.call, self.sh, self.answer, self.score)
        try:
            return {method.__name__: method for method in verbs}[verb](*words)
        except (KeyError, TypeError, ValueError) as error:
            return f"usage: tools | next | call TOOL JSON | sh COMMAND | answer TEXT ({error})"


def host(arms: dict[str, Arm], folder: Path) -> None:
    """Writes each arm's command and prompt, and answers those commands."""
    secret_path = f"/{secrets.token_urlsafe()}"  # `sh` runs any command, and a web page can reach loopback.

    def answer(request: Request) -> Reply:
        if request.path != secret_path:
            return Reply(status=404)
        name, *words = request.json
        return Reply(arms[name].obey(*words).encode(), headers={"Content-Type": "text/plain"})

    with listen(answer) as url:
        for name, arm in arms.items():
            command = folder / name
            command.write_text(CLIENT.format(url=url + secret_path, arm=name))
            command.chmod(0o700)
            prompt = PROMPT.format(system=arm.system, command=command, count=len(arm.assignment.tasks))
            (folder / f"{name}.txt").write_text(prompt)
        print("ready", flush=True)
        time.sleep(7200)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("arms", nargs="+", metavar="ARM")
    options.add_argument("--world", choices=WORLDS, default="gitea", help="the server and its tasks (default: gitea)")
    args = options.parse_args()
    if len(set(args.arms)) < len(args.arms) or any(name.split("-")[0] not in KINDS for name in args.arms):
        options.error(f"each ARM must differ from the others and be one of {', '.join(KINDS)}, with any -suffix")
    world = WORLDS[args.world]
    folder = args.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the servers are stopped too
    with ExitStack() as cleanup:
        arms = {}
        for name, assignment in zip(args.arms, world.assignments(args.arms, cleanup)):
            system = world.system
            if name.endswith("-x"):
                system, assignment = "company's in-house system", disguised(assignment, world, cleanup)
            home, agent = cleanup.enter_context(tempfile.TemporaryDirectory()), None
            if command := server_command(name, args.binary, assignment.api, folder):
                agent = Agent(cleanup.enter_context(closing(Server(command, home, 120))))
            log = folder / f"{name}.log"
            log.write_text("")
            arms[name] = Arm(system, agent, assignment, home, log)
        host(arms, folder)


if __name__ == "__main__":
    main()
