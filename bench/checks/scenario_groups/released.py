"""What 0.1.0 promised: what it stored opens whole, and its documented commands give programs what they expect."""

import base64
import csv
import errno
import io
import json
import re
import shutil
import socket
import subprocess
import time
import tomllib
import urllib.parse
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection
from typing import Any

from common import DATA
from lab import Api, Lab, Reply, Request, operation

STORED_PORT = 61417  # A login is bound to its origin.
NOTES = [
    {"id": n, "title": f"Note {n}", "state": "open" if n % 2 else "done", "text": "Water the ferns"}
    for n in range(1, 7)
]
RESULT_KEYS = "status data truncated _omitted total result notes"
CALL_ARGUMENTS = "operation arguments fields jq pages budget"
TOOLS = {
    "search_operations": "query tag limit",
    "describe_operation": "operation field",
    "call_operation": CALL_ARGUMENTS,
    "call_read_operation": CALL_ARGUMENTS,
    "read_result": "result fields jq offset budget",
}


def notes(request: Request) -> Any:
    """The API of `notes.yaml`, two notes to a page, with its OAuth provider and an embedding model."""
    spot = int(request.query.get("spot", 0))
    match request.method, request.path.split("/")[1:]:
        case "POST", ["oauth", "token"]:
            return {
                "access_token": "made-up-access-2",
                "refresh_token": "made-up-refresh-2",
                "token_type": "Bearer",
                "expires_in": 3600,
            }
        case "POST", ["v1", "embeddings"]:
            return {"data": [{"index": n, "embedding": [1.0, 0.0]} for n in range(len(request.json["input"]))]}
        case "POST", ["notes"]:
            return Reply({"id": 7, "state": "open", **request.json}, 201)
        case "GET", ["notes"]:
            rows = [note for note in NOTES if request.query.get("state") in (None, note["state"])]
            end = spot + int(request.query.get("batch", 2))
            return {"items": rows[spot:end], "meta": {"onward": str(end) if end < len(rows) else None}}
        case "GET", ["notes", number] if int(number) <= len(NOTES):
            return NOTES[int(number) - 1]
        case "GET", ["by", "link"]:
            onward = f"http://{request.headers['Host']}/by/link?spot={spot + 2}" if spot + 2 < len(NOTES) else None
            return {"items": NOTES[spot : spot + 2], "meta": {"onward": onward}}
        case "GET", ["by", style]:
            first = 2 * max(spot - 1, 0) if style == "page" else spot
            return {"items": NOTES[first : first + 2]}
        case "POST", ["lookups"]:
            return {"items": NOTES}
    return Reply({"error": "no such thing"}, 404)


def restore(lab: Lab) -> None:
    """Copy the stored files into the lab, for their owner only, as 0.1.0 left them."""
    shutil.copytree(DATA / "stored-0.1.0", lab.folder, dirs_exist_ok=True)
    for path in (lab.folder, *lab.folder.rglob("*")):
        path.chmod(0o700 if path.is_dir() else 0o600)


def on_stored_port(lab: Lab, answer: Callable[[Request], Any]) -> Api:
    """Waits while another run of these scenarios has the port."""
    deadline = time.monotonic() + 30
    while True:
        try:
            return lab.api(answer, port=STORED_PORT)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def configured(lab: Lab) -> Api:
    """The stub and the variables that `apis.toml` needs."""
    restore(lab)
    (lab.folder / "files").mkdir()
    api = lab.api(notes)
    lab.env |= {"NOTES_URL": api.url, "NOTES_TOKEN": "made-up-bearer-token"}
    return api


def run(lab: Lab, *words: str, code: int = 0, stdin: str = "") -> str:
    """The stdout of a command that must exit with `code`."""
    done = lab.run(*words, stdin=stdin)
    assert done.code == code, f"{' '.join(words)} exited {done.code}, not {code}: {done.text!r}"
    return done.stdout.decode()


def report(lab: Lab, *words: str) -> Any:
    return json.loads(run(lab, *words, "--json"))


def has(value: dict[str, Any], keys: str) -> None:
    missing = [key for key in keys.split() if key not in value]
    assert not missing, f"{missing} are not among {list(value)}"


def same(got: Any, expected: Any) -> None:
    assert got == expected, f"got {got!r}, not {expected!r}"


def shows(text: str, *parts: str) -> None:
    assert all(part in text for part in parts), f"not all of {parts} are in {text!r}"


def shop(lab: Lab) -> None:
    run(lab, "demo", "--write", ".")


def background(lab: Lab, *words: str) -> subprocess.Popen[str]:
    """A command that runs until the scenario ends."""
    process = subprocess.Popen(
        [lab.binary, *words], env=lab.env, cwd=lab.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    lab.cleanup.enter_context(process)
    lab.cleanup.callback(process.kill)
    return process


def fetch(address: str, path: str, method: str = "GET", **headers: str) -> tuple[int, bytes]:
    with closing(HTTPConnection(address, timeout=10)) as connection:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def check_stored_login_is_used(lab: Lab) -> None:
    """The stored login signs calls in: its refresh token is spent once, and `logout` forgets it."""
    restore(lab)

    def answer(request: Request) -> Any:
        admitted = request.path == "/oauth/token" or request.headers["Authorization"] == "Bearer made-up-access-2"
        return notes(request) if admitted else Reply({"error": "expired"}, 401)

    api = on_stored_port(lab, answer)
    for _ in range(2):
        same(report(lab, "call", "notes.yaml", "notes_get", "id=3")["data"], NOTES[2])
    forms = [
        dict(urllib.parse.parse_qsl(request.body.decode())) for request in api.seen if request.path == "/oauth/token"
    ]
    same([(form.get("refresh_token"), form.get("client_id")) for form in forms], [("made-up-refresh-1", "notes-app")])
    run(lab, "logout", "notes.yaml")
    run(lab, "call", "notes.yaml", "notes_get", "id=3", code=1)


def check_stored_history_is_whole(lab: Lab) -> None:
    """The stored history keeps every count, run and named field, and takes new calls."""
    restore(lab)
    stats = report(lab, "stats")
    totals = {
        "calls": 7,
        "shown_tokens": 161,
        "raw_bytes": 694,
        "duration_us": 21576,
        "bad_arguments": 1,
        "api_errors": 1,
        "failed": 0,
    }
    same({key: stats["total"].get(key) for key in totals}, totals)
    calls = {row["operation"]: row["usage"]["calls"] for row in stats["operations"]}
    same(calls, {"notes_list": 3, "notes_get": 3, "notes_create": 1})
    same({row["run"]: row["usage"]["calls"] for row in stats["runs"]}, {"monday": 4, "tuesday": 3})
    monday = report(lab, "stats", "--run", "monday")["calls"]
    same([(call["status"], call["fields"]) for call in monday], [(200, ["id", "title"])] * 3 + [(201, [])])
    suggested = tomllib.loads(run(lab, "stats", "--suggest", "notes.yaml"))
    same(suggested["api"]["notes"]["operation"]["notes_list"]["fields"], ["id", "title"])
    run(lab, "call", "notes.yaml", "notes_get", "id=3", "--mock")
    same(report(lab, "stats")["total"]["calls"], 8)


def check_stored_rewrites_are_served(lab: Lab) -> None:
    """Stored names, summaries, argument descriptions and search words are served, and none is asked for again."""
    restore(lab)
    model = lab.api(lambda _: Reply({"error": "nothing should be asked"}, 400))
    flags = ("--ai-model", "stub-writer", "--ai-endpoint", f"{model.url}/v1")
    summaries = [row["summary"] for row in report(lab, "dump-operations", "notes.yaml", *flags)]
    assert len(summaries) == 12 and all("reworded" in summary for summary in summaries), f"got {summaries}"
    same(report(lab, "search", "notes.yaml", "quokka", *flags)[0]["operation_id"], "notes_get")
    shows(run(lab, "describe", "notes.yaml", "notes_list", *flags), "Reworded state")
    for name in ("fetch_jotting", "notes_get"):
        same(report(lab, "call", "notes.yaml", name, "id=3", "--mock", *flags)["data"]["id"], 3)
    run(lab, "enrich", "notes.yaml", *flags, "--output", "reviewed.yaml")
    shows(run(lab, "dump-operations", "notes.yaml", "--overlay", "reviewed.yaml"), "reworded")
    same(len(model.seen), 0)


def check_toml_selects_and_describes(lab: Lab) -> None:
    """Every API of the .toml loads, with its selection, overlay, descriptions, pins and views."""
    configured(lab)
    rows = {row["name"]: row for row in report(lab, "dump-operations", "apis.toml")}
    same({row["api"] for row in rows.values()}, {"main", "writer", "basic", "keyed", "machine", "mocked"})
    same(
        {name for name in rows if name.startswith(("writer_", "basic_"))},
        {"writer_jot", "basic_notes_list", "basic_notes_delete"},
    )
    has(rows, "main_notes_lookup main_count main_first_titles keyed_bell_ring")
    same(rows.keys() & {"main_bell_ring", "main_notes_create", "keyed_internal_status"}, set())
    same(rows["main_count"]["tags"], ["reports"])
    shows(rows["main_notes_lookup"]["summary"], "Rummage")
    same(report(lab, "search", "apis.toml", "jotter")[0]["name"], "main_notes_list")
    tools = report(lab, "dump-tools", "apis.toml")
    same(tools["mode"], "meta")
    has(dict.fromkeys(tools["tools"]), "main_notes_get run_script")


def check_toml_credentials(lab: Lab) -> None:
    """Each API of the .toml sends its own credential and headers, and the mocked one sends nothing."""
    api = configured(lab)
    for name, header, value in (
        ("main", "Authorization", "Bearer made-up-bearer-token"),
        ("main", "X-Tenant", "north"),
        ("main", "X-Template", "${plain}"),
        ("basic", "Authorization", "Basic " + base64.b64encode(b"reader:made-up-password").decode()),
        ("keyed", "X-Notes-Key", "made-up-scheme-key"),
        ("keyed", "Authorization", None),
        ("machine", "Authorization", "Bearer made-up-access-2"),
    ):
        run(lab, "call", "apis.toml", f"{name}_notes_list")
        same((name, api.seen[-1].headers[header]), (name, value))
    api.seen.clear()
    same(report(lab, "call", "apis.toml", "mocked_notes_get", "id=3")["data"]["id"], 3)
    same(len(api.seen), 0)


def check_toml_operation_settings(lab: Lab) -> None:
    """Default and required fields, the page size's cap, `no_validate`, `confirm`, `files` and `no_history` hold."""
    api = configured(lab)
    same(
        report(lab, "call", "apis.toml", "main_notes_list", "batch=5")["data"],
        [{"id": n, "title": f"Note {n}"} for n in (1, 2)],
    )
    run(lab, "call", "apis.toml", "main_notes_get", "id=3", code=1)
    same(report(lab, "call", "apis.toml", "main_notes_get", "id=3", "--fields", "state")["data"], {"state": "open"})
    run(lab, "call", "apis.toml", "basic_notes_list", "state=lost")
    same(api.seen[-1].query, {"state": "lost"})
    run(lab, "call", "apis.toml", "basic_notes_delete", "id=3", code=1)
    same(api.seen[-1].method, "GET")
    run(lab, "call", "apis.toml", "keyed_notes_get", "id=3", "--save", "note.json")
    same(json.loads((lab.folder / "files/note.json").read_text()), NOTES[2])
    same(report(lab, "stats")["total"]["calls"], 7)


def check_toml_paging_rules(lab: Lab) -> None:
    """Each style of paging rule follows its list."""
    configured(lab)
    for name, rows in {
        "notes_list": 6,
        "by_link": 6,
        "by_last_id": 6,
        "by_page": 6,
        "by_offset": 6,
        "by_none": 2,
    }.items():
        ids = json.loads(
            run(lab, "call", "apis.toml", f"main_{name}", "--pages", "9", "--jq", "[.items[].id]", "--raw")
        )
        same((name, ids), (name, list(range(1, rows + 1))))


def check_toml_views(lab: Lab) -> None:
    """Views by filter, by fields and by script answer, and check their parameters."""
    api = configured(lab)
    same(report(lab, "call", "apis.toml", "main_count", "least=1")["data"], 3)
    same(report(lab, "call", "apis.toml", "main_count", "least=5", "wanted=done")["data"], 1)
    run(lab, "call", "apis.toml", "main_count", "least=10", code=1)
    same(report(lab, "call", "apis.toml", "main_first_titles")["data"], [{"title": "Note 1"}, {"title": "Note 2"}])
    same(report(lab, "call", "apis.toml", "writer_jot", "word=tulips")["data"], "tulips 2026-03-01")
    same((api.seen[-1].method, api.seen[-1].headers["X-Other-Key"]), ("POST", "made-up-api-key"))
    run(lab, "call", "apis.toml", "writer_jot", "word=TULIPS", code=1)


def check_task_file(lab: Lab) -> None:
    """The task file passes `eval --check`, scores search with no model, and fails when an answer is wrong."""
    restore(lab)
    live = ("--check", "--live", "--base-url", lab.api(notes).url)
    tasks = report(lab, "eval", "notes.yaml", "tasks.yaml", *live)["runs"][0]["tasks"]
    same([(task["success"], task["held_out"]) for task in tasks], [(True, False), (True, False), (True, True)])
    tasks = report(lab, "eval", "notes.yaml", "tasks.yaml", "--only", "note-text,new-note")["runs"][0]["tasks"]
    same({task["id"]: bool(task["top5"]) for task in tasks}, {"note-text": True, "new-note": True})
    lab.write("wrong.yaml", (lab.folder / "tasks.yaml").read_text().replace("the ferns", "the roses"))
    run(lab, "eval", "notes.yaml", "wrong.yaml", *live, code=1)


def check_readme_commands(lab: Lab) -> None:
    """The README's first steps work as written."""
    run(lab, "demo")
    for step in report(lab, "demo"):
        has(step, "tool arguments text tokens")
    shop(lab)
    shows(run(lab, "search", "shop.yaml", "paid orders"), "orders_list")
    shows(run(lab, "describe", "shop.yaml", "orders_list"), "status", "paid")
    shows(
        run(lab, "call", "shop.yaml", "orders_list", "status=paid", "--fields", "id,total,customer.name", "--mock"),
        "ord_",
    )
    run(lab, "install", "shop.yaml", "--client", "claude-code", "--mock")
    same(
        json.loads((lab.folder / ".mcp.json").read_text())["mcpServers"]["shop"]["args"][-3:],
        ["mcp", "shop.yaml", "--mock"],
    )


def check_exit_codes(lab: Lab) -> None:
    """Failed work exits 1 and wrong usage 2, with the message on stderr."""
    shop(lab)
    for code, command in (
        (1, "call missing.yaml orders_list"),
        (1, "call shop.yaml no_such_operation --mock"),
        (1, "call shop.yaml orders_list status=lost --mock"),
        (1, "call shop.yaml products_delete product_id=pro_1001 --read-only --mock"),
        (1, "read r_0000000000000"),
        (2, "call shop.yaml orders_list --no-such-flag"),
        (2, "call"),
        (2, "no-such-command"),
    ):
        done = lab.run(*command.split())
        assert (done.code, done.stdout) == (code, b"") and done.text, (
            f"{command} exited {done.code}, stdout {done.stdout!r}"
        )
    shows(
        json.loads(run(lab, "call", "shop.yaml", "orders_list", "cursor=x", "--mock", "--json", code=1))["status"],
        "400",
    )


def check_json_result(lab: Lab) -> None:
    """--json has its documented keys, cuts nothing without a budget, and with one gives a handle to the whole."""
    shop(lab)
    call = ("call", "shop.yaml", "orders_list", "--mock")
    whole = report(lab, *call)
    has(whole, RESULT_KEYS)
    same([whole[key] for key in ("status", "truncated", "total", "result")], ["200 OK", False, 50, None])
    same(whole["data"], json.loads(run(lab, *call, "--raw")))
    named = json.loads(run(lab, *call, "--fields", "id,customer.name,$.total", "--format", "json"))
    same(
        named["data"],
        [{"id": order["id"], "customer.name": order["customer"]["name"]} for order in whole["data"]["data"]],
    )
    same(list(named["envelope"].values()), [50])
    cut = report(lab, *call, "--budget", "1000")
    same(cut["truncated"], True)
    same(report(lab, "read", cut["result"])["data"], whole["data"])
    same(
        report(lab, "read", cut["result"], "--fields", "id", "--offset", "19")["data"],
        [{"id": named["data"][19]["id"]}],
    )


def check_exports_are_unaltered(lab: Lab) -> None:
    """--raw gives the API's bytes, and --json and CSV every value whole: links, Base64, HTML and long text too."""
    record = {
        "id": 9007199254740993,
        "owner": {"name": "Aoi, Sato"},
        "tags": ["a", "b"],
        "formula": "=1+1",
        "events_url": "https://api.example.com/v1/things/1/events",
        "encoding": "base64",
        "content": base64.b64encode(b"Close the north valve before you start the pump.").decode(),
        "page": "<p>Close the <b>north</b> valve.</p>",
        "log": "a line of the log\n" * 2000 + "end",
    }
    body = json.dumps([record, record], indent=3).encode()
    call = (
        "call",
        lab.document(lab.api(lambda _: body), {"/things": {"get": operation("things_list")}}),
        "things_list",
    )
    same(run(lab, *call, "--raw"), body.decode())
    same(run(lab, *call, "--raw", "--jq", ".[] | .content"), f"{record['content']}\n" * 2)
    same(report(lab, *call)["data"], [record, record])
    same(report(lab, *call, "--jq", ".[0]")["data"], record)
    first, _ = csv.DictReader(io.StringIO(run(lab, *call, "--format", "csv")))
    same(json.loads(first.pop("tags")), record["tags"])
    texts = {key: value for key, value in record.items() if isinstance(value, str)}
    same(first, texts | {"id": "9007199254740993", "owner.name": "Aoi, Sato", "formula": "'=1+1"})


def check_pages_and_csv(lab: Lab) -> None:
    """--pages joins a mocked list, and CSV holds only its header and rows, with notes apart."""
    shop(lab)
    call = (
        "call",
        "shop.yaml",
        "orders_list",
        "limit=50",
        "--mock",
        "--mock-size",
        "500",
        "--fields",
        "id,total",
        "--format",
        "csv",
    )
    for pages, count in (("5", 250), ("10", 500)):
        header, *rows = csv.reader(io.StringIO(run(lab, *call, "--pages", pages)))
        same((header, len(rows), len({name for name, _ in rows})), (["id", "total"], count, count))


def check_arguments_and_dry_run(lab: Lab) -> None:
    """Arguments come as name=value, name:=JSON or an object, and --dry-run prints the request without its secret."""
    shop(lab)
    api = lab.api(lambda _: {"id": "ord_1"})
    order = {"customer_id": "cus_1", "items": [{"product_id": "pro_1"}]}
    call = ("call", "shop.yaml", "orders_create", "--base-url", api.url)
    lab.env["APILENS_BEARER_TOKEN"] = "made-up-bearer-token"
    text = run(lab, *call, "--dry-run", json.dumps(order))
    shows(text, f"POST {api.url}/orders", "pro_1")
    assert "made-up-bearer-token" not in text and not api.seen, f"sent {len(api.seen)} and printed {text!r}"
    run(lab, *call, json.dumps(order))
    run(lab, *call, "customer_id=cus_1", f"items:={json.dumps(order['items'])}")
    same(
        [(sent.json, sent.headers["Authorization"]) for sent in api.seen], [(order, "Bearer made-up-bearer-token")] * 2
    )
    run(lab, "call", "shop.yaml", "GET /orders/ord_7", "--base-url", api.url)
    same(api.seen[-1].target, "/orders/ord_7")


def check_tools_and_their_arguments(lab: Lab) -> None:
    """The five tools keep their names, arguments and read-only hints, and take one task from search to read."""
    shop(lab)
    with lab.mcp("shop.yaml", "--mock") as agent:
        tools = {tool["name"]: tool for tool in agent.tools}
        has(tools, " ".join(TOOLS))
        for name, arguments in TOOLS.items():
            has(tools[name]["inputSchema"]["properties"], arguments)
            same((name, bool(tools[name].get("annotations", {}).get("readOnlyHint"))), (name, name != "call_operation"))
        shows(agent.use("search_operations", query="list", tag="orders", limit=3), "orders_list")
        shows(agent.use("describe_operation", operation="orders_create", field="items"), "product_id")
        text = agent.use("call_read_operation", operation="orders_list", arguments={"limit": 25}, pages=2, budget=300)
        handle = re.search(r"\br_[a-z0-9]{4,}", text)
        assert handle, f"no handle in {text!r}"
        shows(agent.use("read_result", result=handle[0], fields=["id"], offset=49, budget=200), "ord_1050")
        delete = {"operation": "products_delete", "arguments": {"product_id": "pro_1001"}}
        same([agent.attempt(tool, **delete)[0] for tool in ("call_operation", "call_read_operation")], [True, False])
    with lab.mcp("shop.yaml", "--mock", "--mode", "direct") as agent:
        has({tool["name"]: tool for tool in agent.tools}, "orders_list orders_create read_result")
        shows(agent.use("orders_list", limit=25, pages=2, jq=".data[-1].id", budget=200), "ord_1050")


def check_scripts_flag_and_run(lab: Lab) -> None:
    """A bare --scripts works before and after SOURCE, and the manual's script runs as a tool and from a file."""
    shop(lab)
    code = """const orders = (await call("orders_list", { status: "paid" }, { pages: 10 })).data;
const customers = await Promise.all(orders.map((order) => call("customers_get", { customer_id: order.customer.id })));
return { orders: orders.length, gold: customers.filter((customer) => customer.tier === "gold").length };"""
    answer = report(lab, "run", "shop.yaml", lab.write("gold.js", code), "--mock")["data"]
    paid = report(lab, "call", "shop.yaml", "orders_list", "status=paid", "--mock")["total"]
    assert answer["orders"] == paid and 0 <= answer["gold"] <= paid, f"got {answer} for {paid} orders"
    for words in (("--scripts", "shop.yaml"), ("shop.yaml", "--scripts")):
        with lab.mcp(*words, "--mock") as agent:
            shows(agent.use("run_script", code=code), "gold", str(paid))
    run(lab, "run", "shop.yaml", "-", "--mock", stdin='await call("orders_list", {cursor: "x"})', code=1)


def check_mcpsense_flags(lab: Lab) -> None:
    """McpSense's flags are taken, and those for the upstream, credentials and selection take effect."""
    shop(lab)
    api = lab.api(lambda _: {"id": "ord_1"})
    selection = "--tag orders --mode auto --threshold 10 --allow orders_* --deny *cancel"
    common = f"shop.yaml --base-url {api.url}/v2 {selection}".split()
    for flags, header, value in (
        ("--bearer-token made-up-token", "Authorization", "Bearer made-up-token"),
        ("--api-key made-up-key --api-key-header X-Shop-Key", "X-Shop-Key", "made-up-key"),
        ("--basic-auth reader:made-up", "Authorization", "Basic " + base64.b64encode(b"reader:made-up").decode()),
    ):
        with lab.mcp(*common, "--header", "X-Tenant: north", *flags.split()) as agent:
            listed = {tool["name"] for tool in agent.tools if tool["name"].startswith(("orders_", "customers_"))}
            same(listed, {"orders_list", "orders_create", "orders_get", "orders_update"})
            agent.use("orders_get", order_id="ord_1")
        sent = api.seen[-1]
        same((sent.path, sent.headers["X-Tenant"], sent.headers[header]), ("/v2/orders/ord_1", "north", value))
    rest = f"""--oauth-client-id app --oauth-client-secret made-up --oauth-scope read --oauth-flow code
        --oauth-redirect-port 61418 --oauth-authorization-endpoint {api.url}/authorize
        --oauth-token-endpoint {api.url}/token --no-browser --token-dir tokens
        --ai-endpoint {api.url}/v1 --ai-model stub-writer --ai-api-key made-up --ai-cache rewrites --ai-batch-size 5"""
    same(report(lab, "dump-tools", *common, *rest.split())["operations"], 4)


def check_json_of_listings_and_reports(lab: Lab) -> None:
    """The listings and reports keep the keys of their --json, and `lint` its exit codes."""
    restore(lab)
    shop(lab)
    head = "name api operation_id method path summary tags read deprecated"
    has(report(lab, "search", "shop.yaml", "paid orders")[0], head)
    has(report(lab, "dump-operations", "shop.yaml")[0], head)
    has(report(lab, "describe", "shop.yaml", "orders_list"), f"{head} description signature input_schema")
    has(report(lab, "dump-tools", "shop.yaml"), "mode operations writes tokens instructions groups tools")
    has(
        report(lab, "cost", "shop.yaml", "--window", "128000"),
        "operations window document direct catalog meta recommendation tools",
    )
    measured = report(lab, "cost", "shop.yaml", "--mock", "--responses", "--call", "GET /orders/ord_1002")
    has(measured["responses"][0], "operation bytes tokens shown_tokens")
    lint = report(lab, "lint", "notes.yaml")
    has(lint, "errors warnings notes rules findings")
    has(lint["findings"][0], "rule severity place message fix")
    run(lab, "lint", "notes.yaml", "--fail-on", "warning", "--disable", "vague-name", code=1)
    run(lab, "lint", "-", stdin=run(lab, "dump-tools", "shop.yaml", "--format", "mcp"))
    has(report(lab, "stats", "--since", "7d"), "total operations runs timeline")
    run(lab, "stats", "--html", "usage.html")
    shows((lab.folder / "usage.html").read_text(), "<html")
    shows(run(lab, "completions", "bash"), "dump-tools")


def check_tools_for_vendors(lab: Lab) -> None:
    """`dump-tools --format` gives each vendor's shape, with the names that `mcp` lists."""
    shop(lab)

    def dump(*words: str) -> Any:
        return json.loads(run(lab, "dump-tools", "shop.yaml", "--format", *words))

    names = [tool["name"] for tool in dump("mcp")["tools"]]
    strict = [tool["function"] for tool in dump("openai", "--strict")]
    for tools, schema in (
        (dump("anthropic"), "input_schema"),
        (dump("openai-responses"), "parameters"),
        (dump("gemini")[0]["functionDeclarations"], "parametersJsonSchema"),
        (strict, "parameters"),
    ):
        same([(tool["name"], tool[schema]["type"]) for tool in tools], [(name, "object") for name in names])
    same({tool["name"]: tool["strict"] for tool in strict if tool["name"] in TOOLS}, dict.fromkeys(TOOLS, True))


def check_install_for_each_host(lab: Lab) -> None:
    """`install` writes each host's documented file, carries options over, and names a secret by its variable."""
    shop(lab)
    for host, file in {
        "claude-code": ".mcp.json",
        "claude-desktop": ".config/Claude/claude_desktop_config.json",
        "cursor": ".cursor/mcp.json",
        "vscode": ".vscode/mcp.json",
        "codex": ".codex/config.toml",
        "gemini": ".gemini/settings.json",
    }.items():
        run(lab, "install", "shop.yaml", "--client", host, "--read-only", "--bearer-token", "made-up-token")
        text = (lab.folder / file).read_text()
        shows(text, "shop.yaml", "--read-only", "APILENS_BEARER_TOKEN")
        assert "made-up-token" not in text, f"{file} holds the secret: {text!r}"


def check_publish_discover_and_skill(lab: Lab) -> None:
    """`publish` writes the documented files, `discover` accepts them, and `skill --check` tells fresh from stale."""
    shop(lab)
    urls = ("--public-url", "https://docs.example.com", "--mcp-url", "https://tools.example.com/mcp")
    run(lab, "publish", "shop.yaml", "-o", "site", *urls)
    has(report(lab, "discover", "site/.well-known/api-catalog", "--no-links"), "catalogs apis errors warnings")
    skill = ("skill", "shop.yaml", "--tag", "orders", "--name", "shop")
    run(lab, *skill, "--check", code=1)
    run(lab, *skill, "--pointer", "docs/runbook.md")
    run(lab, *skill, "--check")
    files = """site/.well-known/ai-catalog.json site/.well-known/ard.json site/.well-known/mcp/server-card.json
        site/mcp/server-card site/llms.txt site/openapi.json site/_headers site/index.html
        site/operations/orders_list.html site/operations/orders_list.md
        .agents/skills/shop/SKILL.md .claude/skills/shop/SKILL.md AGENTS.md CLAUDE.md docs/runbook.md"""
    same([file for file in files.split() if not (lab.folder / file).is_file()], [])


def check_extract_and_its_check(lab: Lab) -> None:
    """`extract` writes OpenAPI 3.1 with the documented ids, and --check exits 1 once the source has changed."""
    source = (
        'import { Hono } from "hono";\nconst app = new Hono();\n'
        'app.get("/api/projects/:id", (c) => c.json({}));\n%s\nexport default app;\n'
    )
    lab.write("server/index.ts", source % "")
    extract = ("extract", "./server", "-o", "openapi.json")
    run(lab, *extract)
    document = json.loads((lab.folder / "openapi.json").read_text())
    same(
        (document["openapi"][:3], document["paths"]["/api/projects/{id}"]["get"]["operationId"]),
        ("3.1", "get_projects_by_id"),
    )
    run(lab, *extract, "--check")
    shows(run(lab, "dump-operations", "./server"), "get_projects_by_id")
    lab.write("server/index.ts", source % 'app.post("/api/projects", (c) => c.json({}, 201));')
    shows(run(lab, *extract, "--check", code=1), "/api/projects")


def check_mock_over_http(lab: Lab) -> None:
    """`mock --port 0` prints its address, and answers as --mock does, with 404 and 405 for the rest."""
    shop(lab)
    output = background(lab, "mock", "shop.yaml", "--port", "0").stdout
    line = output.readline() if output else ""
    assert line.startswith("http://127.0.0.1:"), f"printed {line!r}"
    address = urllib.parse.urlsplit(line.strip()).netloc
    order = report(lab, "call", "shop.yaml", "orders_get", "order_id=ord_1002", "--mock")["data"]
    same([json.loads(fetch(address, path)[1]) for path in ("/orders/ord_1002", "/v1/orders/ord_1002")], [order, order])
    same([fetch(address, "/nothing")[0], fetch(address, "/orders", "DELETE")[0]], [404, 405])


def check_serve_paths(lab: Lab) -> None:
    """`serve` has its documented paths, asks for APILENS_AUTH_TOKEN on the private ones, and exits 0 on SIGTERM."""
    shop(lab)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    lab.env["APILENS_AUTH_TOKEN"] = token = "made-up-token-of-a-caller"
    server = background(lab, "serve", "shop.yaml", "--mock", "--listen", address)
    for _ in range(200):
        with suppress(ConnectionError):
            fetch(address, "/healthz")
            break
        time.sleep(0.05)
    same(json.loads(fetch(address, "/healthz")[1])["status"], "ok")
    for path in ("/.well-known/api-catalog", "/.well-known/ai-catalog.json", "/mcp/server-card"):
        same((path, fetch(address, path)[0]), (path, 200))
    for path in ("/", "/?q=orders", "/operations/orders_list", "/llms.txt", "/openapi.json"):
        same(
            (path, fetch(address, path)[0], fetch(address, path, Authorization=f"Bearer {token}")[0]), (path, 401, 200)
        )
    same(fetch(address, "/mcp", "POST")[0], 401)
    server.terminate()
    same(server.wait(10), 0)
