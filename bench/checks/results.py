"""Whether a call with no `fields` fits its budget and still shows what a reader needs.

Each case is a recorded response with the fields that a reader most likely wants (`needs`).
A list scores the share of its first 20 records whose needed values all show, on one line
unless all 20 share them; a single
record scores the share of its needed values that show.
"""

import base64
import html
import json
import re
import statistics
from contextlib import suppress
from pathlib import Path
from typing import Any

from common import DATA, GITHUB, Verdict, connect, json_lines, parser, upstream
from measure import compact, tokens

HANDLE = re.compile(r"\br_[0-9a-z]{12,}\b")
RECORD_BUDGET, LIST_BUDGET = 1000, 2000


def at(value: Any, path: str) -> Any:
    for key in filter(None, path.split(".")):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def start(text: str) -> str:
    """Up to the first character that a format may escape."""
    found = re.match(r"\d{4}-\d\d-\d\d(?=T)", text) or re.search(r'[^"\\\n\r\t|]{1,40}', text)
    return found[0].strip() if found else ""


def readable(text: str) -> str:
    """The start of HTML as text, or of Base64 decoded."""
    if text.startswith("<"):
        return next(iter(re.findall(r"\w{4,}", html.unescape(re.sub(r"<[^>]*>", " ", text)))), "")
    with suppress(ValueError):
        return start(base64.b64decode(text.replace("\n", ""), validate=True).decode()) if len(text) > 80 else ""
    return ""


def probes(record: Any, needs: list[str]) -> list[frozenset[str]]:
    """For each needed value, the texts of which one must show."""
    values = (at(record, path) for path in needs)
    texts = ("" if value is None else value.strip() if isinstance(value, str) else compact(value) for value in values)
    return [frozenset({start(text), readable(text)} - {""}) for text in texts if start(text)]


def shows(text: str, probe: frozenset[str]) -> bool:
    return any(spelling in text for spelling in probe)


def score(records: list[Any], is_list: bool, needs: list[str], text: str) -> float:
    if not is_list:
        return statistics.mean(shows(text, probe) for probe in probes(records[0], needs))
    rows = [set(probes(record, needs)) for record in records[:20]]
    shared = {probe for probe in set.intersection(*rows) if shows(text, probe)}
    lines = text.split("\n")
    return statistics.mean(any(all(shows(line, probe) for probe in row - shared) for line in lines) for row in rows)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--cases", type=Path, required=True, help="JSON Lines of {body, records, needs}")
    options.add_argument("--bodies", type=Path, required=True, help="the folder of the responses")
    options.add_argument("--shown", type=float, default=95, help="target: percent of needed values shown")
    options.add_argument("--show", action="store_true", help="print each result")
    args = options.parse_args()

    scores, over, unreadable, raw_total, shown_total = [], 0, 0, 0, 0
    with (
        upstream() as api,
        connect(args.binary, GITHUB, "--base-url", f"http://{api.host}") as github,
        connect(args.binary, DATA / "any-api.json", "--base-url", f"http://{api.host}") as any_api,
    ):
        for case in json_lines(args.cases):
            body = json.loads((args.bodies / case["body"]).read_bytes())
            is_list = case["records"] is not None
            records = at(body, case["records"]) if is_list else [body]
            budget = LIST_BUDGET if is_list else RECORD_BUDGET
            api.body = compact(body).encode()

            agent = github if "operation" in case else any_api
            text = agent.use(
                "call_operation", operation=case.get("operation", "get"), arguments=case.get("arguments", {})
            )
            raw, cost = tokens(compact(body)), tokens(text)
            scores.append(score(records, is_list, case["needs"], text))
            over += cost > budget
            raw_total, shown_total = raw_total + raw, shown_total + cost
            label = case.get("operation", case["body"])
            print(f"{label:52}{raw:8} ->{cost:7} tokens, needed values shown {scores[-1]:4.0%}")
            if args.show:
                print(text, end="\n\n")

            if raw > budget:  # the last record must be there to read, with no second request
                handle, requests = HANDLE.search(text), len(api.requests)
                window = {"offset": len(records) - 1} if is_list else {}
                rest = agent.use("read_result", result=handle[0], fields=case["needs"], **window) if handle else ""
                whole = all(shows(rest, probe) for probe in probes(records[-1], case["needs"]))
                unreadable += not whole or len(api.requests) != requests

    print(f"{raw_total / shown_total:.1f} times fewer tokens than the raw bodies")
    verdict = Verdict()
    verdict.at_most("results over budget", over, 0)
    verdict.at_least("needed values shown %", 100 * statistics.mean(scores), args.shown)
    verdict.at_most("results whose rest cannot be read", unreadable, 0)
    verdict.finish()


if __name__ == "__main__":
    main()
