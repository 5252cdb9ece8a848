"""Whether `enrich` improves search, when a capable model's recorded rewrites answer its requests."""

import json
import math
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from common import DATA, DOCUMENTS, connect, json_lines, parser, upstream
from search import routes

NOT_FOUND = 99


@contextmanager
def chat_endpoint(rewrites: list[Any]) -> Iterator[str]:
    """The address of a model on loopback that answers with these rewrites."""
    known = {
        operation: {part: rewrite[part] for part in ("name", "summary", "keywords")}
        for rewrite in rewrites
        for operation in rewrite["operations"]
    }

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            asked = json.loads(request["messages"][-1]["content"])["operations"]
            content = json.dumps({operation: known[operation] for operation in asked})
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def ranks(binary: str, spec: str, queries: list[Any], *flags: str) -> list[int]:
    with connect(binary, DOCUMENTS / spec, *flags) as agent:
        hits = [routes(agent, query["query"], limit=5)[0] for query in queries]
    return [
        next((n for n, hit in enumerate(found, 1) if hit in query["expect"]), NOT_FOUND)
        for query, found in zip(queries, hits, strict=True)
    ]


def sign_test(gained: int, lost: int) -> float:
    """How often chance alone would split the changed queries at least as unevenly."""
    changed = gained + lost
    return min(1, 2 * sum(math.comb(changed, n) for n in range(min(gained, lost) + 1)) / (1 << changed))


def report(label: str, pairs: list[tuple[int, int]]) -> None:
    for top, name in ((1, "first"), (5, "top 5")):
        before, after = (sum(rank <= top for rank in side) for side in zip(*pairs, strict=True))
        gained = sum(new <= top < old for old, new in pairs)
        lost = sum(old <= top < new for old, new in pairs)
        print(
            f"{label}, {name}: {before} -> {after} of {len(pairs)}"
            f" (gained {gained}, lost {lost}, p = {sign_test(gained, lost):.2g})"
        )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--queries", type=Path, default=DATA / "search-queries-held-out.jsonl")
    options.add_argument("--rewrites", type=Path, default=DATA / "model-written-rewrites.jsonl")
    args = options.parse_args()

    rewrites, everything = json_lines(args.rewrites), []
    for spec in dict.fromkeys(rewrite["spec"] for rewrite in rewrites):
        queries = [query for query in json_lines(args.queries) if query["spec"] == spec]
        with (
            upstream() as api,
            chat_endpoint([rewrite for rewrite in rewrites if rewrite["spec"] == spec]) as endpoint,
            tempfile.TemporaryDirectory() as home,
        ):
            plain = ["--base-url", f"http://{api.host}"]
            enriched = [*plain, "--ai-model", "recorded", "--ai-endpoint", endpoint, "--ai-cache", home]
            subprocess.run([args.binary, "enrich", DOCUMENTS / spec, *enriched], env={"HOME": home}, check=True)
            before, after = (ranks(args.binary, spec, queries, *flags) for flags in (plain, enriched))
        pairs = list(zip(before, after, strict=True))
        report(spec, pairs)
        everything += pairs
    report("all", everything)


if __name__ == "__main__":
    main()
