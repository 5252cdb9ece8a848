"""Compare `apilens extract SOURCE` with the OpenAPI document that a project itself publishes."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml
from common import Verdict, operations, parser, resolve


def shape(route: str) -> tuple[str, str]:
    method, path = route.split(" ", 1)
    return method, re.sub(r"{[^}]*}", "{}", path).rstrip("/")


def properties(document: Any, schema: Any, depth: int = 0) -> set[str]:
    schema = resolve(document, schema)
    if not isinstance(schema, dict) or depth > 6:
        return set()
    branches = [branch for key in ("allOf", "oneOf", "anyOf") for branch in schema.get(key, [])]
    return set(schema.get("properties", {})).union(*(properties(document, each, depth + 1) for each in branches))


def inputs(document: Any, operation: Any) -> set[str]:
    """The names of an operation's query parameters and top-level JSON body properties."""
    parameters = [resolve(document, each) for each in operation.get("parameters", [])]
    content = resolve(document, operation.get("requestBody", {})).get("content", {})
    body = properties(document, content.get("application/json", {}).get("schema", {}))
    body = body.union(*(properties(document, each["schema"]) for each in parameters if each["in"] == "body"))
    return {f"?{each['name']}" for each in parameters if each["in"] == "query"} | body


def main() -> None:
    options = parser(__doc__)
    options.add_argument("source", help="the project's folder or entry file")
    options.add_argument("truth", type=Path, help="its published document")
    options.add_argument(
        "--prefix", help="what the document leaves to `servers`, or / for nothing; paths must then be equal"
    )
    options.add_argument("--routes", type=float, default=98, help="target: percent of routes found")
    options.add_argument("--inputs", type=float, default=95, help="target: percent of inputs found")
    options.add_argument("--extra", type=float, default=30, help="most inputs that are not published, in percent")
    args = options.parse_args()

    run = subprocess.run([args.binary, "extract", args.source], capture_output=True, check=False, timeout=120)
    if run.returncode:
        sys.exit(f"extract exited with {run.returncode}: {run.stderr[-150:]!r}")
    read = json.loads if args.truth.suffix == ".json" else yaml.safe_load
    ours, truth = json.loads(run.stdout), read(args.truth.read_bytes())
    found = sorted(((shape(route), op) for route, op in operations(ours).items()), key=lambda pair: len(pair[0][1]))

    matched = wanted = got = extra = 0
    for route, operation in (published := operations(truth)).items():
        method, path = shape(route)  # a published path may leave its prefix to `servers`
        fits = str.endswith if args.prefix is None else str.__eq__
        path = (args.prefix or "").rstrip("/") + path
        match = next((op for (verb, full), op in found if verb == method and fits(full, path)), None)
        want, have = inputs(truth, operation), set() if match is None else inputs(ours, match)
        matched += match is not None
        wanted, got, extra = wanted + len(want), got + len(want & have), extra + len(have - want)
        if match is None or want - have:
            print(f"{route}: {'not found' if match is None else f'lacks {sorted(want - have)}'}")

    print(f"{len(found)} routes extracted, {len(published)} published")
    verdict = Verdict()
    verdict.at_least("routes found %", 100 * matched / len(published), args.routes)
    verdict.at_least("inputs found %", 100 * got / wanted, args.inputs)
    verdict.at_most("inputs that are not published %", 100 * extra / wanted, args.extra)
    verdict.finish()


if __name__ == "__main__":
    main()
