"""Whether lists are followed to their end under the paging rules that AWS publishes with botocore.

Each distinct combination of input token, output token and "more results" flag becomes one GET operation that serves
three pages. Only the names are AWS's. Tokens are opaque strings, and the last page has none.
"""

import base64
import hashlib
import json
import re
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from common import BENCH, Verdict, parser
from lab import Lab, Reply, Request, operation, parameter

ROWS, SIZE = 14, 5
TOKENS = [base64.b64encode(hashlib.sha256(b"at %d" % n).digest()).decode() for n in range(ROWS)]
PLAIN = re.compile(r"\w+(\.\w+)*")
ENDED, FALSE_END, NOT_FOLLOWED, FAILED = "ended", "false end", "not followed", "failed"


@dataclass(frozen=True, order=True)
class Rule:
    argument: str
    token: str
    flag: str
    rows: str = field(compare=False)
    limit: str = field(compare=False)

    def __str__(self) -> str:
        return f"{self.argument} <- {self.token}" + (f" with {self.flag}" if self.flag else "")

    def answer(self, request: Request) -> Any:
        given, limit = request.query.get(self.argument, TOKENS[0]), request.query.get(self.limit, str(SIZE))
        if given not in TOKENS or not limit.isdecimal() or not int(limit):
            return Reply({"message": "Invalid parameter"}, 400)
        start = TOKENS.index(given)
        stop = min(ROWS, start + min(SIZE, int(limit)))
        body: dict[str, Any] = {}
        put(body, self.rows, [{"Id": f"id-{n * 7919:06}", "Serial": n} for n in range(start, stop)])
        if stop < ROWS:
            put(body, self.token, TOKENS[stop])
        if self.flag:
            put(body, self.flag, stop < ROWS)
        return body


def put(body: dict[str, Any], path: str, value: Any) -> None:
    *parents, last = path.split(".")
    for key in parents:
        body = body.setdefault(key, {})
    body[last] = value


def listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def published() -> tuple[list[Rule], int]:
    """The distinct rules, with the other names of their first use, and how many have expressions or several tokens."""
    rules, skipped = set(), set()
    for file in sorted(BENCH.glob("botocore/lib/*/site-packages/botocore/data/*/*/paginators-1.json")):
        for rule in json.loads(file.read_text())["pagination"].values():
            names = (*listed(rule["input_token"]), *listed(rule["output_token"]))
            if len(names) == 2 and all(map(PLAIN.fullmatch, names)):
                rules.add(
                    Rule(
                        names[0],
                        names[1],
                        rule.get("more_results", ""),
                        listed(rule["result_key"])[0],
                        rule.get("limit_key", ""),
                    )
                )
            else:
                skipped.add(names)
    return sorted(rules), len(skipped)


def play(binary: str, rule: Rule) -> tuple[str, str]:
    """The outcome, and what was printed."""
    with ExitStack() as cleanup:
        lab = Lab(binary, Path(cleanup.enter_context(tempfile.TemporaryDirectory())), cleanup)
        takes = [parameter(rule.argument), *([parameter(rule.limit, type="integer")] if rule.limit else [])]
        document = lab.document(lab.api(rule.answer), {"/things": {"get": operation("list", *takes)}})
        output = lab.run(
            "call",
            document,
            "list",
            "--pages",
            "9",
            "--jq",
            f'[.{rule.rows}[].Serial | tostring] | "<" + join(" ") + ">"',
        )
    shown = re.search(r"<([\d ]+)>", output.text)
    if output.code or not shown:
        return FAILED, output.text
    if "reached the end" not in output.text:
        return NOT_FOLLOWED, output.text
    return ENDED if sorted(map(int, shown[1].split())) == list(range(ROWS)) else FALSE_END, output.text


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--followed", type=float, default=95, help="target: percent followed to the end")
    args = options.parse_args()

    rules, skipped = published()
    if not rules:
        sys.exit(f"no paging rules under {BENCH / 'botocore'}")
    print(f"{len(rules)} distinct rules; {skipped} more skipped, for an expression or several tokens")
    outcomes = []
    for rule in rules:
        outcome, text = play(args.binary, rule)
        outcomes.append(outcome)
        if outcome != ENDED:
            print(f"{outcome}: {rule}: {' '.join(text.split())[:160]}", flush=True)

    verdict = Verdict()
    verdict.at_most("false ends", outcomes.count(FALSE_END), 0)
    verdict.at_most("failed calls", outcomes.count(FAILED), 0)
    verdict.at_least("% followed to the end", 100 * outcomes.count(ENDED) / len(rules), args.followed)
    verdict.finish()


if __name__ == "__main__":
    main()
