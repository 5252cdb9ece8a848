"""Real work on a real API: a Gitea server on loopback (Swagger 2, 467 operations, 120 seeded issues).

With --serve it only starts the server, prints its address and token, and stops when interrupted
or after an hour. Gitea is also an OAuth 2 provider: sign in as demo / demo-pass-1.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import BENCH, Agent, Verdict, connect, parser
from measure import tokens
from search import routes

ISSUES = 120
CLOSED = range(1, ISSUES + 1, 7)
REPO = {"owner": "demo", "repo": "shop"}
CONFIG = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
PATH = {home}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


@dataclass
class Gitea:
    url: str
    token: str

    def request(self, method: str, path: str, body: Any = None, user: str | None = None) -> Any:
        """Acts as `user`, or else as the administrator."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        if user:
            headers["Sudo"] = user
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/api/v1{path}", data, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
            return json.loads(response.read() or "null")

    def seed(self) -> None:
        self.request("POST", "/user/repos", {"name": "shop", "auto_init": True})
        self.request("POST", "/repos/demo/shop/contents/src/main.rs", {"content": "Zm4gbWFpbigpIHt9Cg=="})
        for n in range(1, ISSUES + 1):
            issue = {"title": f"Checkout fails at step {n}", "body": f"Seen on order {n * 37}.", "closed": n in CLOSED}
            self.request("POST", "/repos/demo/shop/issues", issue)


@contextmanager
def gitea() -> Iterator[Gitea]:
    with tempfile.TemporaryDirectory() as home:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        config = Path(home, "app.ini")
        config.write_text(CONFIG.format(port=port, home=home))
        command = [shutil.copy(BENCH / "gitea/bin/gitea", home), "-w", home, "-c", str(config)]
        how: dict[str, Any] = {"cwd": home, "env": {"PATH": os.environ["PATH"], "HOME": home, "USER": "nobody"}}
        if os.geteuid() == 0:  # Gitea refuses to run as root
            how["user"] = "nobody"
            for path in (home, config):
                shutil.chown(path, "nobody")

        subprocess.run([*command, "migrate"], check=True, capture_output=True, **how)
        user = "admin user create --admin --username demo --password demo-pass-1 --email demo@example.com"
        flags = ["--must-change-password=false", "--access-token"]
        created = subprocess.run([*command, *user.split(), *flags], check=True, capture_output=True, text=True, **how)
        server = Gitea(f"http://127.0.0.1:{port}", created.stdout.split()[-1])
        process = subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **how)
        try:
            for _ in range(150):
                with suppress(OSError):
                    server.request("GET", "/version")
                    break
                time.sleep(0.2)
            server.seed()
            yield server
        finally:
            process.kill()
            process.wait()


def everyday_work(agent: Agent, server: Gitea, verdict: Verdict) -> None:
    found, _ = routes(agent, "create an issue", limit=3)
    verdict.add("POST /repos/{owner}/{repo}/issues" in found, "finds issueCreateIssue")
    described = agent.use("describe_operation", operation="issueCreateIssue")
    verdict.add(all(name in described for name in ("title", "assignees", "due_date")), "describes its body")

    text = 'Line one\n"Line" two: 日本語'
    agent.use(
        "call_operation", operation="issueCreateIssue", arguments={**REPO, "title": "From an agent", "body": text}
    )
    verdict.add(server.request("GET", f"/repos/demo/shop/issues/{ISSUES + 1}")["body"] == text, "creates an issue")
    agent.use("call_operation", operation="issueEditIssue", arguments={**REPO, "index": "2", "title": "Renamed"})
    edited = server.request("GET", "/repos/demo/shop/issues/2")
    verdict.add((edited["title"], edited["body"]) == ("Renamed", "Seen on order 74."), "edits only the title")

    file = agent.use("call_read_operation", operation="repoGetRawFile", arguments={**REPO, "filepath": "src/main.rs"})
    verdict.add("fn main() {}" in file, "reads a file by a path with a slash")
    succeeded, _ = agent.attempt("call_read_operation", operation="repoDelete", arguments=REPO)
    verdict.add(not succeeded and server.request("GET", "/repos/demo/shop")["name"] == "shop", "read tool cannot write")
    succeeded, error = agent.attempt("call_operation", operation="issueGetIssue", arguments={**REPO, "index": 999})
    verdict.add(not succeeded and "404" in error, "reports a 404")


def long_lists(agent: Agent, verdict: Verdict) -> None:
    listing = {"operation": "issueListIssues", "arguments": {**REPO, "state": "all"}}
    page = agent.use("call_read_operation", **listing)
    verdict.at_most("tokens for a page of issues", tokens(page), 2000)
    verdict.add(all(f"at step {n}" in page for n in range(ISSUES - 18, ISSUES + 1)), "shows 20 titles")
    count = agent.use(
        "call_read_operation", **listing, pages=10, jq='"closed=\\(map(select(.state == "closed")) | length)"'
    )
    verdict.add(f"closed={len(CLOSED)}" in count, "counts across pages")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--serve", action="store_true")
    options.add_argument("--no-lists", action="store_true", help="leave out budgets, pages and jq")
    args = options.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that Gitea is stopped too
    with gitea() as server:
        if args.serve:
            print(f"document {server.url}/swagger.v1.json\ntoken {server.token}", flush=True)
            time.sleep(3600)
            return
        verdict = Verdict()
        with connect(args.binary, f"{server.url}/swagger.v1.json", "--bearer-token", server.token) as agent:
            everyday_work(agent, server, verdict)
            if not args.no_lists:
                long_lists(agent, verdict)
    verdict.finish()


if __name__ == "__main__":
    main()
