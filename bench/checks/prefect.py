"""A Prefect server on loopback (OpenAPI 3.1, 188 operations). It takes no credential."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import BENCH

PAGE = 200  # the most records that the server gives at once
SETTINGS = {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false", "PREFECT_SERVER_UI_ENABLED": "false"}


@dataclass
class Prefect:
    url: str
    database: Path

    def request(self, method: str, path: str, body: Any = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json"}, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
            return json.loads(response.read() or "null")

    def by_name(self, collection: str) -> dict[str, Any]:
        """Every record of a collection."""
        records: list[Any] = []
        while page := self.request("POST", f"/{collection}/filter", {"limit": PAGE, "offset": len(records)}):
            records += page
        return {record["name"]: record for record in records}


@contextmanager
def prefect(copy_of: Path | None = None) -> Iterator[Prefect]:
    """Starts empty, or with a copy of another server's database."""
    with tempfile.TemporaryDirectory() as home:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        server = Prefect(f"http://127.0.0.1:{port}/api", Path(home, "prefect.db"))
        if copy_of:
            with closing(sqlite3.connect(copy_of)) as source, closing(sqlite3.connect(server.database)) as copy:
                source.backup(copy)
        # Without its services, such as the scheduler, only requests change the data.
        command = [
            f"{BENCH}/prefect/bin/prefect",
            *f"server start --no-services --host 127.0.0.1 --port {port}".split(),
        ]
        env = {"PATH": os.environ["PATH"], "HOME": home, "PREFECT_HOME": home, **SETTINGS}
        log = Path(home, "server.log")
        with log.open("wb") as output:
            process = subprocess.Popen(command, cwd=home, env=env, stdout=output, stderr=output)
        try:
            for _ in range(600):
                with suppress(OSError):
                    server.request("GET", "/health")
                    break
                time.sleep(0.2)
            else:
                sys.exit(f"Prefect did not start: {log.read_text()[-500:]}")
            yield server
        finally:
            process.kill()
            process.wait()
