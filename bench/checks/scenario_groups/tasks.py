"""Whole tasks in few tokens: scripts by default, hits that are ready to call, lean results and loud wrong guesses."""

import base64
import json
import re
import time
from typing import Any

from common import Agent
from lab import Api, Lab, Reply, Request, operation, parameter

SCRIPT_TOOLS = {"run_script", "run_read_script"}
TEXT = {"type": "string"}
SENTENCE = "the pump stalls when water is cold and nobody has seen why it does so only on some mornings"
WORDS = SENTENCE.split()
THINGS = {
    "/things": {"get": operation("things_read"), "post": operation("things_create", body={"type": "object"})},
    "/things/{id}": {
        "put": operation("things_replace", parameter("id", "path"), body={"type": "object"}),
        "delete": operation("things_delete", parameter("id", "path")),
    },
}


def start(lab: Lab, source: str, *flags: str) -> Agent:
    return lab.cleanup.enter_context(lab.mcp(source, "--mode", "meta", *flags))


def things(lab: Lab, body: Any) -> tuple[Agent, Api]:
    """A server for an API whose one read gives `body`."""
    api = lab.api(lambda request: body if request.method == "GET" else {"id": 7})
    return start(lab, lab.document(api, THINGS), "--scripts"), api


def read(agent: Agent, **options: Any) -> str:
    return agent.use("call_operation", operation="things_read", **options)


def script(agent: Agent, code: str) -> str:
    return agent.use("run_script", code=f'const body = await call("things_read", {{}}); {code}')


def writes(api: Api) -> list[Request]:
    return [request for request in api.seen if request.method != "GET"]


def handle(text: str) -> str:
    found = re.search(r"\br_[a-z0-9]{4,}", text)
    assert found, f"no handle in {text!r}"
    return found[0]


def prose(words: int, seed: int = 0) -> str:
    return " ".join(WORDS[(seed + n * (seed % 7 + 1)) % len(WORDS)] for n in range(words))


def build_log() -> Reply:
    lines = [f"\x1b[32mstep {n}\x1b[0m {prose(8, n)}" for n in range(3000)]
    lines[0], lines[1700], lines[-1] = (
        "runner alpaca started",
        "checksum mismatch in part QX-4471",
        "finished with status walrus",
    )
    return Reply("\n".join(lines).encode(), headers={"Content-Type": "text/plain"})


def ticket(number: int) -> dict[str, Any]:
    home = f"https://api.example.com/v1/tickets/{number}"
    return {
        "id": number,
        "title": f"Leak in hall {number}",
        "assignee": "mori" if number % 2 else "okafor",
        **({"due_date": "2026-03-01"} if number == 4103 else {}),
        "reporter": {"id": number + 50, "address": {"city": f"Town{number}"}},
        **{f"{name}_url": f"{home}/{name}" for name in ("comments", "events", "labels")},
    }


TICKETS = [ticket(number) for number in range(4101, 4106)]


def help_desk(lab: Lab) -> Agent:
    record = {"type": "object", "properties": {name: TEXT for name in ("id", "heading", "urgency", "due_date")}}
    returns = {
        "200": {"description": "Done", "content": {"application/json": {"schema": {"type": "array", "items": record}}}}
    }
    filters = parameter("stage", enum=["waiting", "settled"]), parameter("handled_by")
    refund = {
        "type": "object",
        "required": ["amount"],
        "properties": {"amount": {"type": "integer"}, "memo_line": TEXT},
    }
    paths = {
        "/desks/{desk}/tickets": {
            "get": operation(
                "tickets_list", parameter("desk", "path"), *filters, summary="List tickets", responses=returns
            )
        },
        "/refunds": {"post": operation("refunds_create", body=refund, summary="Refund a payment")},
        **{
            f"/{noun}": {"get": operation(f"{noun}_list", summary=f"List {noun}")}
            for noun in ("desks", "agents", "macros")
        },
    }
    return start(lab, lab.document(lab.api(lambda _: []), paths))


def best_hits(text: str) -> set[str]:
    return set(re.findall(r"^\w+", text, re.MULTILINE))


def check_scripts_are_listed_by_default(lab: Lab) -> None:
    """Both script tools are listed in every mode, and run."""
    source = lab.document(lab.api(lambda _: {"count": 3571}), THINGS)
    for mode in ("auto", "direct", "meta", "catalog"):
        with lab.mcp(source, "--mode", mode) as agent:
            names = {tool["name"] for tool in agent.tools}
            assert names >= SCRIPT_TOOLS, f"{mode} lists {sorted(names)}"
            for tool in SCRIPT_TOOLS:
                text = agent.use(tool, code='return (await call("things_read", {})).count * 2')
                assert "7142" in text, f"{tool} in {mode} gave {text!r}"


def check_scripts_can_be_turned_off(lab: Lab) -> None:
    """With --scripts=false neither script tool is listed, and calls go on."""
    agent = start(lab, lab.document(lab.api(lambda _: {"count": 3571}), THINGS), "--scripts=false")
    names = {tool["name"] for tool in agent.tools}
    assert not names & SCRIPT_TOOLS, f"listed {sorted(names)}"
    assert "3571" in (text := read(agent)), f"a call gave {text!r}"


def check_read_script_refuses_a_write(lab: Lab) -> None:
    """run_read_script is annotated as read-only, reads, and sends no write by `call` or `request`."""
    agent, api = things(lab, {"count": 3571})
    hints = {tool["name"]: tool.get("annotations", {}).get("readOnlyHint") for tool in agent.tools}
    assert hints.get("run_read_script") is True and not hints.get("run_script"), f"read-only hints: {hints}"
    text = agent.use("run_read_script", code='return await call("things_read", {})')
    assert "3571" in text, f"a read gave {text!r}"
    for function in ("call", "request"):
        code = f'return await {function}("things_delete", {{id: "7"}})'
        succeeded, text = agent.attempt("run_read_script", code=code)
        assert not succeeded and not writes(api), f"a write by {function} sent {len(writes(api))} and gave {text!r}"
    agent.use("run_script", code=code)
    assert len(writes(api)) == 1, f"the same code in run_script sent {len(writes(api))} writes"


def check_sleep_waits(lab: Lab) -> None:
    """`await sleep(ms)` separates two calls by that long."""
    times: list[float] = []

    def answer(_: Request) -> Any:
        times.append(time.monotonic())
        return {"state": "running"}

    agent = start(lab, lab.document(lab.api(answer), THINGS), "--scripts")
    script(agent, 'await sleep(400); return await call("things_read", {})')
    assert len(times) == 2 and 0.39 <= times[1] - times[0] < 5, f"calls came at {[at - times[0] for at in times]} s"


def check_request_gives_status_and_headers(lab: Lab) -> None:
    """`request` gives the status, the headers and the body."""
    agent, _ = things(lab, Reply({"name": "Kettle"}, 202, {"X-Job": "job-77"}))
    code = """const {status, headers, body} = await request("things_read", {});
              return [status, JSON.stringify(headers).includes("job-77"), body.name].join("/")"""
    text = agent.use("run_script", code=code)
    assert re.search(r"202[^/]*/true/Kettle", text), f"got {text!r}"


def check_script_lists_its_writes(lab: Lab) -> None:
    """A script that succeeds names each write that it made, by operation or by method."""
    agent, api = things(lab, {"count": 1})
    text = script(
        agent, 'await call("things_create", {body: {name: "a"}}); await call("things_delete", {id: "7"}); return 1'
    )
    assert len(writes(api)) == 2, f"{len(writes(api))} writes were sent"
    assert re.search("things_create|POST", text) and re.search("things_delete|DELETE", text), f"got {text!r}"


def check_scripts_see_whole_undecoded_data(lab: Lab) -> None:
    """What a script reads and writes back is what the API sent: nothing cut, decoded or left out."""
    record = {
        **ticket(4101),
        "log": f"\x1b[31mred\x1b[0m {prose(4000)}",
        "encoding": "base64",
        "content": base64.b64encode(prose(40).encode()).decode(),
        "body_html": "<p>Close the <b>north</b> valve &amp; wait.</p>",
    }
    agent, api = things(lab, record)
    script(agent, 'await call("things_replace", {id: "7", body: {copy: body}}); return 1')
    sent = writes(api)[0].json["copy"]
    assert sent == record, (
        f"changed: {[(key, str(sent.get(key))[:40]) for key in record if sent.get(key) != record[key]]}"
    )


def check_best_hit_is_ready_to_call(lab: Lab) -> None:
    """The best hit has its optional arguments, their allowed values and the response's field names."""
    text = help_desk(lab).use("search_operations", query="list tickets")
    assert "tickets_list" in best_hits(text), f"got {text!r}"
    missing = [
        word
        for word in ("desk", "stage", "settled", "handled_by", "heading", "urgency", "due_date")
        if word not in text
    ]
    assert not missing, f"{missing} are not in {text!r}"


def check_search_takes_a_list_of_queries(lab: Lab) -> None:
    """Each query of a list gets its own best hit, ready to call."""
    text = help_desk(lab).use("search_operations", query=["list tickets", "refund a payment"])
    assert best_hits(text) >= {"tickets_list", "refunds_create"}, f"got {text!r}"
    assert "handled_by" in text and "memo_line" in text, f"not both have their arguments: {text!r}"


def check_long_text_keeps_its_end(lab: Lab) -> None:
    """A long log shows its first and last lines, without terminal codes, and has a handle."""
    text = read(things(lab, build_log())[0])
    assert "alpaca" in text, f"the start is lost: {text[:200]!r}"
    assert "walrus" in text, f"the end is lost: {text[-200:]!r}"
    assert "[32m" not in text, f"terminal codes show: {text[:200]!r}"
    handle(text)


def check_long_value_keeps_its_end(lab: Lab) -> None:
    """A long value in a record shows its start and its end, and its handle gives the middle with no new request."""
    notes = f"Alpaca release. {prose(1200)} QX-4471 {prose(1200)} Needs walrus."
    agent, api = things(lab, {"id": 7, "name": "v2", "notes": notes})
    text = read(agent)
    assert "Alpaca" in text and "walrus" in text, f"got {text[:120]!r} to {text[-120:]!r}"
    rest = agent.use("read_result", result=handle(text), fields=["notes"], budget=8000)
    assert "QX-4471" in rest and len(api.seen) == 1, f"{len(api.seen)} requests, and read_result gave {rest!r}"


def check_long_cells_give_way_before_rows(lab: Lab) -> None:
    """Forty short rows all show, although each has a long text beside it."""
    rows = [{"id": 4100 + n, "title": f"Leak in hall {n}", "body": f"Report {n}: {prose(300, n)}."} for n in range(40)]
    text = read(things(lab, rows)[0])
    shown = sum(str(row["id"]) in text for row in rows)
    assert shown == len(rows), f"{shown} of {len(rows)} rows show: {text!r}"
    handle(text)


def write_back_as_shown(lab: Lab, record: dict[str, str], field: str, words: str, encoding: str) -> None:
    """`field` shows as `words`, with its encoding named. Only the original may be written back, not what is shown."""
    agent, api = things(lab, record)
    text = read(agent)
    assert words in text, f"not shown as text: {text!r}"
    assert re.search(f"{encoding}|decoded", text.replace('"encoding":"base64"', ""), re.IGNORECASE), (
        f"it does not say so: {text!r}"
    )
    shown = next(json.JSONDecoder().raw_decode(line)[0] for line in text.splitlines() if line.startswith("{"))
    agent.attempt("call_operation", operation="things_replace", arguments={"id": "7", "body": shown})
    assert all(sent.json.get(field) == record[field] for sent in writes(api)), (
        f"sent {[sent.json for sent in writes(api)]}"
    )
    api.seen.clear()
    agent.use("call_operation", operation="things_replace", arguments={"id": "7", "body": record})
    assert [sent.json for sent in api.seen] == [record], f"the original went as {[sent.body for sent in api.seen]}"


def check_base64_is_shown_decoded(lab: Lab) -> None:
    """Base64 text is shown decoded, says so, and is not written back as if it were the original."""
    words = "Close the north valve before you start the pump, and open it again once the water runs warm."
    record = {"name": "README.txt", "encoding": "base64", "content": base64.b64encode(words.encode()).decode()}
    write_back_as_shown(lab, record, "content", words, "base64")


def check_html_value_is_shown_as_text(lab: Lab) -> None:
    """An HTML value is shown as text, says so, and is not written back as if it were the original."""
    page = (
        '<div class="note">'
        + '<p style="margin:0">Close the <span class="term">north</span> valve &amp; wait.</p>' * 4
        + "</div>"
    )
    write_back_as_shown(lab, {"name": "Start-up", "content": page}, "content", "Close the north valve & wait.", "html")


def check_find_in_long_text(lab: Lab) -> None:
    """`find` gives the place in a stored text that holds some words, with no new request."""
    agent, api = things(lab, build_log())
    text = agent.use("read_result", result=handle(read(agent)), find="checksum mismatch")
    assert "QX-4471" in text and len(api.seen) == 1, f"{len(api.seen)} requests, and got {text!r}"


def check_fields_by_unique_last_name(lab: Lab) -> None:
    """`city` selects `reporter.address.city`, and `id` is still the record's own."""
    text = read(things(lab, TICKETS)[0], fields=["id", "city"])
    assert all(f"Town{row['id']}" in text and re.search(rf"\b{row['id']}\b", text) for row in TICKETS), f"got {text!r}"
    assert "Leak" not in text, f"other fields show too: {text!r}"


def check_unknown_field_still_shows_the_known(lab: Lab) -> None:
    """An unknown field is an error that names it, and the fields that do exist are shown."""
    succeeded, text = things(lab, TICKETS)[0].attempt(
        "call_operation", operation="things_read", fields=["title", "colour"]
    )
    assert not succeeded and "colour" in text, f"no error names the field: {text!r}"
    assert all(row["title"] in text for row in TICKETS), f"the titles do not show: {text!r}"


def check_jq_key_that_no_record_has(lab: Lab) -> None:
    """A filter that reads a misspelt key is told the nearest, and one that reads a rare key is left alone."""
    agent, _ = things(lab, TICKETS)
    _, text = agent.attempt("call_operation", operation="things_read", jq='map(select(.asignee == "mori")) | length')
    assert "asignee" in text and "assignee" in text, f"got {text!r}"
    assert "due_date" not in (text := read(agent, jq="map(select(.due_date)) | length")), f"a false alarm: {text!r}"


def check_script_key_that_no_record_has(lab: Lab) -> None:
    """A script that reads a misspelt key is told the nearest, and one that reads a rare key is left alone."""
    agent, _ = things(lab, TICKETS)
    _, text = agent.attempt(
        "run_script", code='return (await call("things_read", {})).filter(t => t.asignee == "mori").length'
    )
    assert "asignee" in text and "assignee" in text, f"got {text!r}"
    assert "due_date" not in (text := script(agent, "return body.filter(t => t.due_date).length")), (
        f"a false alarm: {text!r}"
    )


def check_link_asked_for_by_name_shows(lab: Lab) -> None:
    """A machine link shows when `fields`, a filter or a script names it."""
    agent, _ = things(lab, TICKETS)
    for way, text in {
        "fields": read(agent, fields=["id", "events_url"]),
        "jq, alone": read(agent, jq=".[0].events_url"),
        "jq, in records": read(agent, jq="map({id, title, events_url})"),
        "a script": script(agent, "return body.map(t => ({id: t.id, title: t.title, events_url: t.events_url}))"),
    }.items():
        assert TICKETS[0]["events_url"] in text, f"by {way}: {text!r}"


def check_machine_links_are_left_out(lab: Lab) -> None:
    """A record that would fit loses its machine links, also through `jq` and a script, and a handle gives them."""
    agent, _ = things(lab, TICKETS[0])
    link = TICKETS[0]["events_url"]
    for way, text in {
        "a call": read(agent),
        "jq": read(agent, jq="select(.id)"),
        "a script": script(agent, "return body"),
    }.items():
        assert TICKETS[0]["title"] in text and link not in text, f"by {way}: {text!r}"
        rest = agent.use("read_result", result=handle(text), fields=["events_url"])
        assert link in rest, f"the handle from {way} gave {rest!r}"
