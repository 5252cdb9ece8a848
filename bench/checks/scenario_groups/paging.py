"""Paging: "reached the end" is said of a list that came whole, each row once, and of no other.

Every stub holds the same 47 rows and serves at most 10 at a time.
"""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from lab import Api, Lab, Output, Reply, Request, operation, parameter

Json = dict[str, Any]
Rows = list[Json]
Values = Mapping[str, Any]

END, SIZE = "reached the end", 10
ROWS: Rows = [{"id": hashlib.sha256(b"row %d" % n).hexdigest()[:12], "name": f"n{n:02}"} for n in range(47)]
TOKENS = [base64.b64encode(hashlib.sha256(b"at %d" % n).digest()[:14]).decode() for n in range(len(ROWS) + 1)]
NAMES = '[.. | objects | .name | strings | select(startswith("n"))]'
TEXT, INTEGER = {"type": "string"}, {"type": "integer"}


class Refused(Exception):
    """A value that the stub answers with 400."""


def number(values: Values, name: str, default: int = 0, least: int = 0) -> int:
    """One that is too small is raised to `least`."""
    given = str(values.get(name, default))
    if not re.fullmatch(r"-?\d+", given):
        raise Refused(f"{name} must be a number")
    return max(least, int(given))


def size(values: Values, name: str = "limit") -> int:
    return min(SIZE, number(values, name, SIZE, 1))


def index(values: Values, name: str, known: Sequence[Any]) -> int:
    if values[name] not in known:
        raise Refused(f"{name} is not valid")
    return known.index(values[name])


def by_offset(values: Values, name: str = "offset", limit: str = "limit", first: int = 0) -> Rows:
    return ROWS[number(values, name, first, first) - first :][: size(values, limit)]


def by_page(values: Values, first: int, limit: str = "limit") -> Rows:
    return ROWS[(number(values, "page", first, first) - first) * size(values, limit) :][: size(values, limit)]


def by_cursor(values: Values, name: str = "cursor", limit: str = "limit") -> tuple[Rows, str | None]:
    """A page, and the cursor of the next one if there is one."""
    start = index(values, name, TOKENS) if values.get(name) else 0
    stop = start + size(values, limit)
    return ROWS[start:stop], TOKENS[stop] if stop < len(ROWS) else None


def by_id(values: Values, after: str, before: str, limit: str = "limit") -> tuple[Rows, bool]:
    """The rows next to a given one, and whether more lie beyond them."""
    ids, count = [row["id"] for row in ROWS], size(values, limit)
    if after in values and before in values:
        raise Refused(f"give {after} or {before}, not both")
    if before in values:
        rest = ROWS[: index(values, before, ids)]
        return rest[-count:], len(rest) > count
    rest = ROWS[index(values, after, ids) + 1 :] if after in values else ROWS
    return rest[:count], len(rest) > count


def present(name: str, value: Any) -> Json:
    return {name: value} if value else {}


def link(request: Request, changes: Values, origin: str = "") -> str:
    return f"{origin or 'http://' + request.headers['Host']}{request.path}?{urlencode({**request.query, **changes})}"


def string(name: str, description: str = "", place: str = "query") -> Json:
    return parameter(name, place) | present("description", description)


def integer(name: str, description: str = "") -> Json:
    return parameter(name, type="integer") | present("description", description)


def record(**properties: Any) -> Json:
    return {"type": "object", "properties": properties}


def answers(schema: Json, **more: Any) -> Json:
    return {
        "responses": {"200": {"description": "A page", "content": {"application/json": {"schema": schema}}, **more}}
    }


@dataclass
class Pager:
    """One list operation.

    `fewest` is the number of requests that a client who knew the API would need to be sure of the end. With it, the
    end must be reached. Without it, the end cannot be had or cannot be known, and only must not be claimed falsely.
    """

    answer: Callable[[Request], Any]
    takes: Sequence[Json] = ()
    fewest: int | None = None
    words: Sequence[str] = ()
    body: Json | None = None  # the schema of a POST's body
    more: Json = field(default_factory=dict)  # further keys of the operation
    path: str = "/orders"
    names: str = NAMES  # a filter that gives the rows' names
    rows: Sequence[Json] = tuple(ROWS)

    def serve(self, request: Request) -> Any:
        if (request.method, request.path) != ("POST" if self.body else "GET", self.path):
            return Reply({"error": "no such route"}, 404)
        try:
            return self.answer(request)
        except Refused as error:
            return Reply({"error": str(error)}, 400)

    def start(self, lab: Lab) -> tuple[Api, str]:
        api = lab.api(self.serve)
        described = operation("list", *self.takes, body=self.body, **self.more)
        return api, lab.document(api, {self.path: {"post" if self.body else "get": described}})

    @property
    def jq(self) -> str:
        return f'{self.names} | "<" + join(" ") + ">"'

    def judge(self, text: str) -> None:
        shown = re.search(r"<(n\d\d(?: n\d\d)*)>", text)
        assert shown, f"no rows came: {text}"
        names, wanted = shown[1].split(), [row["name"] for row in self.rows]
        found = f"{len(names)} rows, {len(set(names))} distinct, of {len(wanted)}: {text.replace(shown[0], '')}"
        assert END not in text or sorted(names) == wanted, f"false end: {found}"
        assert END in text or self.fewest is None, f"not followed to the end: {found}"

    def play(self, lab: Lab) -> None:
        api, document = self.start(lab)
        self.judge(succeed(lab, "call", document, "list", *self.words, "--pages", "30", "--jq", self.jq).text)
        assert self.fewest is None or len(api.seen) <= self.fewest + 2, (
            f"{len(api.seen)} requests where {self.fewest} would do"
        )


def succeed(lab: Lab, *words: str) -> Output:
    output = lab.run(*words)
    assert output.code == 0, f"exit {output.code}: {output.text}"
    return output


def scenarios(pagers: Mapping[str, Pager]) -> dict[str, Callable[[Lab], None]]:
    def scenario(pager: Pager) -> Callable[[Lab], None]:
        return lambda lab: pager.play(lab)

    return {f"check_{name}": scenario(pager) for name, pager in pagers.items()}


def cursored(rows: str, cursor: str, argument: str, **beside: Any) -> Callable[[Request], Json]:
    """An envelope whose cursor is left out of the last page."""

    def answer(request: Request) -> Json:
        page, onward = by_cursor(request.json if request.body else request.query, argument)
        return {**beside, rows: page, **present(cursor, onward)}

    return answer


def link_header(request: Request, counted: bool = False) -> Reply:
    rows, onward = by_cursor(request.query)
    headers = present("Link", onward and f'<{link(request, {"cursor": onward})}>; rel="next"')
    return Reply(rows, headers=headers | present("X-Total-Count", counted and str(len(rows))))


def last_id(request: Request) -> Json:
    rows, more = by_id(request.query, "starting_after", "ending_before")
    return {"object": "list", "data": rows, "has_more": more}


def page_zero_refused(request: Request) -> Rows:
    if number(request.query, "page", 1) < 1:
        raise Refused("page must be at least 1")
    return by_page(request.query, 1)


def scim(request: Request) -> Json:
    rows, start = by_offset(request.query, "startIndex", "count", 1), number(request.query, "startIndex", 1, 1)
    return {"totalResults": len(ROWS), "itemsPerPage": len(rows), "startIndex": start, "Resources": rows}


def empty_page_with_cursor(request: Request) -> Json:
    rows, onward = by_cursor(request.query)
    return {"items": [row for row in rows if row not in ROWS[10:20]], "next_cursor": onward}


def failed_shards(request: Request) -> Json:
    """The total counts only what the other shards hold."""
    rows = [row for row in by_offset(request.query, "from", "size") if row in ROWS[:27]]
    return {
        "_shards": {"total": 5, "successful": 3, "failed": 2},
        "hits": {"total": {"value": 27, "relation": "eq"}, "hits": rows},
    }


def unstable_order(request: Request) -> Json:
    """Two rows tie, and change places after the first page."""
    start = number(request.query, "offset")
    rows = [*ROWS[:9], ROWS[10], ROWS[9], *ROWS[11:]] if start else ROWS
    return {"total": len(ROWS), "items": rows[start:][: size(request.query)]}


def longer_list_beside(request: Request) -> Json:
    rows = by_offset(request.query)
    return {
        "products": [{"id": f"{row['id']}-{n}", "title": f"Part {n}"} for row in rows for n in range(3)],
        "orders": rows,
    }


def cursor_beside_page(request: Request) -> Json:
    rows, onward = by_cursor(request.query, "starting_after")
    page = ROWS.index(rows[0]) // size(request.query) + 1
    pages = {"page": page, **present("next", onward and {"page": page + 1, "starting_after": onward})}
    return {
        "orders": rows,
        "total_count": len(ROWS),
        "pages": pages | {"total_pages": -(-len(ROWS) // size(request.query))},
    }


def cursor_in_header(request: Request) -> Reply:
    rows, onward = by_cursor(request.query, "resume_at")
    return Reply(rows, headers=present("X-Resume-At", onward))


def named_link(request: Request) -> Json:
    rows, onward = by_cursor(request.query, "k")
    return {
        "entries": rows,
        "help": link(request, {"k": TOKENS[0]}),
        **present("rest", onward and link(request, {"k": onward})),
    }


def pageable(request: Request) -> Json:
    page, count = number(request.query, "page"), size(request.query, "size")
    counts = {"number": page, "size": count, "totalElements": len(ROWS), "totalPages": -(-len(ROWS) // count)}
    return {"content": by_page(request.query, 0, "size"), "last": (page + 1) * count >= len(ROWS), **counts}


def graphql(request: Request) -> Json:
    rows, onward = by_cursor(request.json.get("variables") or {}, "after", "first")
    return {
        "data": {
            "orders": {"nodes": rows, "pageInfo": {"hasNextPage": bool(onward), "endCursor": onward or TOKENS[-1]}}
        }
    }


LIMIT = integer("limit")
CURSOR, OFFSET, PAGE = (string("cursor"), LIMIT), (integer("offset"), LIMIT), (integer("page"), LIMIT)
IDS = (string("starting_after"), string("ending_before"), LIMIT)
UNTELLING = (string("ref"), string("view"), LIMIT)
QUERY = (
    "query($first: Int, $after: String) "
    "{ orders(first: $first, after: $after) { nodes { id name } pageInfo { hasNextPage endCursor } } }"
)
SPEAKEASY = {
    "type": "cursor",
    "inputs": [{"name": "ref", "in": "parameters", "type": "cursor"}],
    "outputs": {"nextCursor": "$.stub", "results": "$.entries"},
}
FERN = {"cursor": "$request.ref", "next_cursor": "$response.stub", "results": "$response.entries"}

PAGERS = {
    # The common styles.
    "link_header": Pager(link_header, CURSOR, 5),
    "cursor": Pager(cursored("items", "next_cursor", "cursor"), CURSOR, 5),
    "last_id": Pager(last_id, IDS, 5),
    "offset_and_total": Pager(lambda r: {"items": by_offset(r.query), "total": len(ROWS)}, OFFSET, 5),
    "pages_from_one": Pager(lambda r: by_page(r.query, 1), PAGE, 6),
    "page_zero_refused": Pager(page_zero_refused, PAGE, 6),
    "whole_list": Pager(lambda _: ROWS, (string("status"),), 1),
    # What is evidence of the end, and what outweighs what.
    "capped_size": Pager(lambda r: by_offset(r.query)[:8], OFFSET, 7, ["limit=100"]),
    "filtered_after_paging": Pager(
        lambda r: [row for row in by_page(r.query, 1) if row != ROWS[13]], PAGE, 6, rows=ROWS[:13] + ROWS[14:]
    ),
    "cursor_outweighs_empty_page": Pager(empty_page_with_cursor, CURSOR, 5, rows=ROWS[:10] + ROWS[20:]),
    "cursor_outweighs_flag": Pager(
        cursored("items", "next_cursor", "cursor", job={"id": "j1", "done": True}), CURSOR, 5
    ),
    "link_outweighs_total": Pager(lambda r: link_header(r, counted=True), CURSOR, 5),
    "no_sign_either_way": Pager(
        lambda r: by_id(r.query, "before", "after")[0], (string("before"), string("after"), LIMIT)
    ),
    # The API says that it left rows out.
    "truncated": Pager(lambda _: {"has_more": False, "truncated": True, "data": ROWS[:7]}, CURSOR),
    "incomplete_search": Pager(lambda _: {"incompleteSearch": True, "files": ROWS[:7]}, (string("pageToken"),)),
    "exceeded_limit": Pager(lambda _: {"items": ROWS[:10], "resultLimitExceeded": True}),
    "failed_shards": Pager(failed_shards, (integer("from"), integer("size"))),
    # Each step is checked.
    "pages_from_zero": Pager(lambda r: by_page(r.query, 0), PAGE, 6),
    "offsets_from_one": Pager(scim, (integer("startIndex"), integer("count")), 5),
    "row_repeated_and_row_skipped": Pager(unstable_order, OFFSET),
    "longer_list_beside": Pager(longer_list_beside, OFFSET, 6),
    "backwards": Pager(last_id, IDS, 4, [f"ending_before={ROWS[35]['id']}"], rows=ROWS[:35]),
    "cursor_beside_page_number": Pager(cursor_beside_page, (string("starting_after"), LIMIT), 5),
    # The document tells.
    "offset_by_description": Pager(
        lambda r: by_offset(r.query, "first", "max"),
        (integer("first", "Pagination offset"), integer("max", "Largest page size")),
        6,
    ),
    "cursor_by_name": Pager(
        cursored("entries", "resumeAt", "resume_at", region="eu"), (string("resume_at"), *UNTELLING), 5
    ),
    "cursor_by_description": Pager(
        cursored("entries", "stub", "ref", region="eu"),
        (string("view"), string("ref", "To get the next page, pass the `stub` of the previous response."), LIMIT),
        5,
        more=answers(record(region=TEXT, entries={"type": "array", "items": record(id=TEXT, name=TEXT)}, stub=TEXT)),
    ),
    "cursor_in_header": Pager(cursor_in_header, (string("resume_at"), *UNTELLING), 5),
    "ms_pageable": Pager(named_link, (), 5, more={"x-ms-pageable": {"nextLinkName": "rest", "itemName": "entries"}}),
    "speakeasy": Pager(
        cursored("entries", "stub", "ref", region="eu"), UNTELLING, 5, more={"x-speakeasy-pagination": SPEAKEASY}
    ),
    "fern": Pager(cursored("entries", "stub", "ref", region="eu"), UNTELLING, 5, more={"x-fern-pagination": FERN}),
    # Within an object, or a body.
    "counter_in_object": Pager(
        pageable,
        (parameter("pageable", required=True, **record(page=INTEGER, size=INTEGER)),),
        5,
        ['pageable:={"size":10}'],
    ),
    "graphql_variables": Pager(
        graphql,
        fewest=5,
        words=[json.dumps({"query": QUERY, "variables": {"first": 10, "after": None}})],
        body=record(query=TEXT, variables={"type": "object", "additionalProperties": True}),
        path="/graphql",
    ),
    "cursor_by_post": Pager(
        cursored("items", "next_cursor", "cursor"),
        (),
        5,
        ["status=paid"],
        record(status=TEXT, cursor=TEXT),
        path="/orders/search",
    ),
}
globals().update(scenarios(PAGERS))

# The same ten rows: all that there is, or perhaps the first of many.
WHOLE, UNKNOWN = Pager(lambda _: ROWS[:SIZE]), PAGERS["no_sign_either_way"]


def assert_noted(lab: Lab, command: str, *words: str) -> None:
    """A list of unknown length carries a short note that a whole one does not."""
    whole, unknown = (succeed(lab, command, pager.start(lab)[1], *words).text for pager in (WHOLE, UNKNOWN))
    assert "n09" in whole and "n09" in unknown, f"no rows came: {whole} / {unknown}"
    assert not re.search("partial|unknown|incomplete", whole, re.IGNORECASE), f"a whole list is doubted: {whole}"
    assert END not in unknown, f"false end: {unknown}"
    assert len(unknown) > len(whole), f"no sign that there may be more: {unknown}"
    assert len(unknown) - len(whole) <= 160, f"the note is long: {unknown}"


def check_unknown_reaches_jq(lab: Lab) -> None:
    assert_noted(lab, "call", "list", "--jq", ".[-1].name")


def check_unknown_reaches_csv(lab: Lab) -> None:
    assert_noted(lab, "call", "list", "--format", "csv")


def check_unknown_reaches_scripts(lab: Lab) -> None:
    assert_noted(lab, "run", lab.write("last.js", 'return (await call("list", {})).pop().name;'))


def check_partial_reaches_views(lab: Lab) -> None:
    """The view may fail or say so, but not answer as it does for a whole list."""
    view = (
        '[api.shop.view.count]\nversion = 1\ndescription = "How many orders"\n'
        'operation = "list"\njq = ".files | length"\n'
    )
    source = lab.write("shop.toml", f'version = 1\n[api.shop]\nsource = "api.json"\n{view}')
    Pager(lambda _: {"incompleteSearch": False, "files": ROWS[:7]}).start(lab)
    whole = succeed(lab, "call", source, "count").text
    api, _ = PAGERS["incomplete_search"].start(lab)
    partial = lab.run("call", source, "count").text
    assert whole.endswith("7") and api.seen, f"the view did not run: {whole} / {partial}"
    assert partial != whole and END not in partial, f"counted as if whole: {partial}"


def check_complete_in_json(lab: Lab) -> None:
    for label, pager, words, wanted in [
        ("a whole list", WHOLE, [], True),
        ("every page", PAGERS["cursor"], ["--pages", "9"], True),
        ("the first page", PAGERS["cursor"], [], False),
        ("two pages, with jq", PAGERS["cursor"], ["--pages", "2", "--jq", ".items | length"], False),
        ("a truncated answer", PAGERS["truncated"], [], False),
        ("no sign either way", UNKNOWN, [], None),
    ]:
        got = json.loads(succeed(lab, "call", pager.start(lab)[1], "list", "--json", *words).stdout).get(
            "complete", "missing"
        )
        assert got is wanted, f"complete is {got} for {label}, not {wanted}"


def check_link_to_another_origin(lab: Lab) -> None:
    """Both origins reach one API, which shows fewer rows to a stranger. The credential stays with the first."""

    def answer(request: Request) -> Json:
        rows, onward = by_cursor(request.query)
        known = request.headers["Authorization"] == "Bearer sample-secret"
        return {
            "results": rows if known else rows[::2],
            "next": onward and link(request, {"cursor": onward}, inner.url),
        }

    pager = Pager(answer, CURSOR, 5, ["--bearer-token", "sample-secret"])
    inner: Api = lab.api(pager.serve)
    pager.play(lab)
    assert not any(request.headers["Authorization"] for request in inner.seen), (
        "the credential went to the other origin"
    )


def check_safe_marks_reads(lab: Lab) -> None:
    api = lab.api(lambda r: {"items": by_offset(r.json), "total": len(ROWS)})
    body = record(status=TEXT, offset=INTEGER, limit=INTEGER)
    document = lab.document(
        api, {f"/{name}": {"post": operation(f"orders_{name}", body=body)} for name in ("sift", "purge")}
    )
    pager, words = PAGERS["offset_and_total"], ("status=paid", "--read-only", "--safe", "*_sift")
    pager.judge(succeed(lab, "call", document, "orders_sift", *words, "--pages", "9", "--jq", pager.jq).text)
    assert lab.run("call", document, "orders_purge", *words).code, (
        "an operation that the pattern does not name became a read"
    )
    assert all(r.path == "/sift" and r.json["status"] == "paid" for r in api.seen), (
        "a later page lost the caller's filter"
    )


def check_write_is_sent_once(lab: Lab) -> None:
    """Its answer is a list, and it takes a `page`, but no cursor came."""
    api, document = Pager(lambda _: ROWS[:SIZE], body=record(text=TEXT, page=INTEGER), path="/annotations").start(lab)
    lab.run("call", document, "list", "text=Check this", "page=1", "--pages", "9")
    assert len(api.seen) == 1, f"sent {len(api.seen)} times"


def check_rule_names_a_real_argument(lab: Lab) -> None:
    pager = Pager(cursored("entries", "stub", "ref", region="eu"), UNTELLING, 5)
    api, _ = pager.start(lab)

    def call(argument: str) -> Output:
        rule = f'[api.shop.operation.list]\npaging = {{ style = "cursor", argument = "{argument}", from = "stub" }}\n'
        source = lab.write("shop.toml", f'version = 1\n[api.shop]\nsource = "api.json"\n{rule}')
        return lab.run("call", source, "list", "--pages", "9", "--jq", pager.jq)

    pager.judge(call("ref").text)
    api.seen.clear()
    output = call("refx")
    assert output.code and "refx" in output.text and not api.seen, (
        f"exit {output.code} after {len(api.seen)} requests: {output.text}"
    )


def check_pages_all(lab: Lab) -> None:
    pager = PAGERS["cursor"]
    with lab.mcp(pager.start(lab)[1], "--mode", "meta") as agent:
        pager.judge(agent.use("call_operation", operation="list", arguments={"limit": 1}, pages="all", jq=pager.jq))
