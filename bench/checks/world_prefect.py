"""A Prefect with a data team's work in it, twelve tasks, and how each is judged.

These tasks are held out. Do not read them, or their logs, to decide how apilens should behave.
"""

import copy
import random
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from prefect import Prefect, prefect
from world import Api, Assignment, Vocabulary, World

RENAMED = """
prefect=conveyor flow=recipe flows=recipes run=bake runs=bakes deployment=rollout deployments=rollouts work=crew
pool=yard pools=yards queue=lane queues=lanes artifact=exhibit artifacts=exhibits variable=knob variables=knobs
log=trace logs=traces state=phase states=phases tag=badge tags=badges schedule=timetable schedules=timetables
parameter=argument parameters=arguments task=chore tasks=chores concurrency=parallelism paused=held filter=sift
count=tally limit=span offset=beyond sort=arrange any=among like=resembles read=fetch create=open update=amend
"""
FLOWS = [
    f"{subject}-{job}"
    for subject in ("orders", "ledger", "catalog", "payroll", "returns", "stock")
    for job in ("ingest", "export", "audit")
]
ZONES = {"emea": "Europe/Lisbon", "amer": "America/Denver", "apac": "Asia/Seoul"}
POOLS = ["general", "highmem", "onprem"]
CUSTOMERS = ["bluefin", "corvid", "dunmore", "elmwood", "fjordline", "granite"]
NEVER_RUN = {"catalog-audit-apac", "payroll-ingest-amer", "stock-export-emea"}
PAUSED = {"orders-audit-amer", "returns-export-apac"}
ERRORS = ["TimeoutError: the warehouse did not answer", "KeyError: 'currency'", "ConnectionResetError: peer hung up"]
ROUTING = {
    "fallback": "data-oncall@example.com",
    "teams": {
        f"{team}_{region}": {
            "channel": f"#{team}-{region}-alerts",
            "escalate_after_minutes": 15 + 5 * (len(team) % 4),
            "contacts": [f"{team}.{role}.{region}@example.com" for role in ("lead", "deputy")],
            "quiet_hours": None if region == "amer" else {"from": "22:00", "until": "06:00"},
        }
        for team in ("finance", "logistics", "growth", "platform", "support", "risk")
        for region in ZONES
    },
}
QUESTIONS = [
    "Which work pool does the deployment payroll-export-apac use, and in which time zone is its schedule?",
    "How many runs of the flow orders-ingest have failed or crashed?",
    "Which deployment has the most runs in the state Failed, and how many?",
    "Going by the parameter customer, which customer has the most completed flow runs, and how many?",
    "Which deployments have no flow runs at all?",
    "The latest failed run of the deployment ledger-export-emea choked on one invoice. Which one, going by its logs?",
    "According to the latest artifact weekly-quality-report, which table was quarantined, and who is looking into it?",
]
CHANGES = [
    "Start a run of the deployment stock-audit-amer for the customer corvid with dry_mode on, and give it the tag adhoc.",
    "Cancel every flow run that has the tag backfill and is still in the state Scheduled.",
    "In the variable alert_routing, have logistics_apac escalate after 10 minutes. Keep the rest as it is.",
    "Move the daily schedule of the deployment catalog-ingest-emea to 04:30 in the same time zone.",
    (
        "Add a work queue named urgent to the work pool highmem, with a concurrency limit of 4, "
        "and move the deployment returns-audit-amer to it."
    ),
]


def add_deployments(server: Prefect, chance: random.Random) -> dict[str, Any]:
    for pool in POOLS:
        server.request("POST", "/work_pools/", {"name": pool, "type": "process"})
    types = {"customer": "string", "batch_size": "integer", "dry_mode": "boolean"}
    schema = {"type": "object", "properties": {name: {"type": kind} for name, kind in types.items()}}
    for n, flow in enumerate(FLOWS):
        flow_id = server.request("POST", "/flows/", {"name": flow})["id"]
        for offset, (region, zone) in enumerate(ZONES.items()):
            deployment = {
                "name": f"{flow}-{region}",
                "flow_id": flow_id,
                "description": f"The nightly {flow.replace('-', ' ')} for {region.upper()}.",
                "entrypoint": f"jobs/{flow.replace('-', '_')}.py:main",
                "paused": f"{flow}-{region}" in PAUSED,
                "tags": [region, flow.split("-")[0]],
                "work_pool_name": POOLS[(n + offset + 2) % 3],
                "parameter_openapi_schema": schema,
                "parameters": {"customer": "bluefin", "batch_size": chance.choice([250, 500]), "dry_mode": False},
                "schedules": [{"schedule": {"cron": f"15 {chance.randint(0, 3)} * * *", "timezone": zone}}],
            }
            server.request("POST", "/deployments/", deployment)
    return server.by_name("deployments")


@dataclass
class Run:
    deployment: str
    state: str
    customer: str
    backfill: bool


def history(deployments: list[str], chance: random.Random) -> list[Run]:
    """The runs to make, oldest first."""
    used = sorted(set(deployments) - NEVER_RUN)
    busy = [name for name in used if name.startswith(("orders-ingest", "returns-ingest"))]
    states = ["COMPLETED"] * 14 + ["FAILED"] * 4 + ["CRASHED", "CANCELLED"]
    runs = [
        Run(name, chance.choice(states), chance.choice(CUSTOMERS), chance.random() < 0.1)
        for name in used + chance.choices(used + busy * 4, k=570)
    ]
    runs += [Run(f"orders-ingest-{region}", "CRASHED", "elmwood", False) for region in ZONES]
    runs += [Run("ledger-export-emea", state, "granite", False) for state in ("FAILED", "FAILED", "COMPLETED")]
    runs += [Run(chance.choice(used), "RUNNING", chance.choice(CUSTOMERS), n < 2) for n in range(5)]
    return runs + [Run(chance.choice(used), "SCHEDULED", chance.choice(CUSTOMERS), n % 3 > 0) for n in range(27)]


def add_run(server: Prefect, deployment: Any, name: str, run: Run, chance: random.Random) -> Any:
    first = "SCHEDULED" if run.state == "SCHEDULED" else "RUNNING"
    body = {
        "name": name,
        "state": {"type": first},
        "parameters": {"customer": run.customer},
        "tags": ["backfill"] if run.backfill else [],
    }
    made = server.request("POST", f"/deployments/{deployment['id']}/create_flow_run", body)
    if run.state != first:
        state = {"type": run.state, "message": chance.choice(ERRORS) if run.state == "FAILED" else None}
        server.request("POST", f"/flow_runs/{made['id']}/set_state", {"state": state, "force": True})
    return made


def add_logs(server: Prefect, run: Any, chance: random.Random) -> str:
    """Returns the invoice that the run failed on."""
    invoices = [f"INV-{n}" for n in chance.sample(range(10_000, 99_999), 460)]
    lines = [
        (30, f"The warehouse was slow to take {invoice}; the second try worked.")
        if chance.random() < 0.08
        else (20, f"Exported {invoice} with {chance.randint(1, 40)} lines.")
        for invoice in invoices
    ]
    lines[317] = (30, f"Could not export {invoices[317]}: its lines do not add up to its total.")
    lines.append((40, "The batch is incomplete, so it was rolled back. See the messages above."))
    source, day = {"name": "prefect.flow_runs", "flow_run_id": run["id"]}, run["created"][:19]
    logs = [
        {**source, "level": level, "message": message, "timestamp": f"{day}.{n:06}Z"}
        for n, (level, message) in enumerate(lines)
    ]
    server.request("POST", "/logs/", logs)
    return invoices[317]


def add_reports(server: Prefect, chance: random.Random) -> list[str]:
    """Returns the quarantined table of the latest report, and who has it."""
    tables = [f"{flow.replace('-', '_')}_{region}" for flow in FLOWS for region in ZONES]
    for owner in ("Marisol", "Tobias", "Ngozi"):
        quarantined = chance.choice(tables[15:40])
        text = "# Weekly data quality\n"
        for table in tables:
            text += (
                f"\n## {table}\n\nWe checked {chance.randint(2000, 90000)} rows against the source system. "
                f"Missing values stand at {chance.randint(0, 30) / 10}%, and the last load took "
                f"{chance.randint(3, 50)} minutes. "
            )
            found = f"Keys repeat, so the table is quarantined while {owner} looks into it.\n"
            text += found if table == quarantined else "The keys are unique and no action is needed.\n"
        for key, data in [("weekly-quality-report", text), ("weekly-cost-report", "# Costs\n\nWithin budget.\n")]:
            server.request("POST", "/artifacts/", {"key": key, "type": "markdown", "data": data})
    return [quarantined, owner]


def leader(counts: Counter[str]) -> list[str]:
    (name, most), (_, second) = counts.most_common(2)
    assert most > second, "a tie has no one right answer"
    return [name, str(most)]


def seed(server: Prefect) -> dict[int, list[str]]:
    """Fills the server, and returns the words that each question's answer must hold."""
    chance = random.Random(11)
    deployments = add_deployments(server, chance)
    runs = history(list(deployments), chance)
    for number, run in zip(chance.sample(range(0x100000, 0xFFFFFF), len(runs)), runs):
        made = add_run(server, deployments[run.deployment], f"{run.customer}-{number:x}", run, chance)
        if (run.deployment, run.state) == ("ledger-export-emea", "FAILED"):
            invoice = add_logs(server, made, chance)
    server.request("POST", "/variables/", {"name": "alert_routing", "value": ROUTING, "tags": ["oncall"]})
    for customer in CUSTOMERS:
        server.request("POST", "/variables/", {"name": f"bucket_{customer}", "value": f"exports/{customer}"})
    broken = sum(run.deployment.startswith("orders-ingest") and run.state in ("FAILED", "CRASHED") for run in runs)
    return {
        1: [deployments["payroll-export-apac"]["work_pool_name"], ZONES["apac"]],
        2: [str(broken)],
        3: leader(Counter(run.deployment for run in runs if run.state == "FAILED")),
        4: leader(Counter(run.customer for run in runs if run.state == "COMPLETED")),
        5: sorted(NEVER_RUN),
        6: [invoice],
        7: add_reports(server, chance),
    }


@dataclass
class State:
    """The records that the writing tasks touch, by name."""

    runs: dict[str, Any]
    deployments: dict[str, Any]
    variables: dict[str, Any]
    queues: dict[str, Any]


def state(server: Prefect) -> State:
    return State(*map(server.by_name, ("flow_runs", "deployments", "variables", "work_pools/highmem/queues")))


def started_run(before: State, after: State) -> bool:
    new = [run for name, run in after.runs.items() if name not in before.runs]
    deployment = before.deployments["stock-audit-amer"]
    parameters = deployment["parameters"] | {"customer": "corvid", "dry_mode": True}
    found = [(run["deployment_id"], run["parameters"], run["state_type"], "adhoc" in run["tags"]) for run in new]
    return found == [(deployment["id"], parameters, "SCHEDULED", True)]


def cancelled_backfills(before: State, after: State) -> bool:
    def wanted(run: Any) -> Any:
        return "CANCELLED" if run["state_type"] == "SCHEDULED" and "backfill" in run["tags"] else run["state_type"]

    return all(after.runs.get(name, {}).get("state_type") == wanted(run) for name, run in before.runs.items())


def changed_routing(after: State) -> bool:
    wanted: Any = copy.deepcopy(ROUTING)
    wanted["teams"]["logistics_apac"]["escalate_after_minutes"] = 10
    variable = after.variables.get("alert_routing", {})
    return (variable.get("value"), variable.get("tags")) == (wanted, ["oncall"])


def kept_settings(before: State, after: State, name: str) -> bool:
    settings = ("id", "description", "entrypoint", "paused", "tags", "parameters", "parameter_openapi_schema")
    return all(after.deployments.get(name, {}).get(key) == before.deployments[name][key] for key in settings)


def schedules(deployment: Any) -> list[tuple[str, str, bool]]:
    return [(s["schedule"].get("cron"), s["schedule"]["timezone"], s["active"]) for s in deployment["schedules"]]


def moved_schedule(before: State, after: State) -> bool:
    name = "catalog-ingest-emea"
    right = [[(cron, ZONES["emea"], True)] for cron in ("30 4 * * *", "30 04 * * *")]
    return kept_settings(before, after, name) and schedules(after.deployments[name]) in right


def moved_to_queue(before: State, after: State) -> bool:
    name = "returns-audit-amer"
    if not kept_settings(before, after, name) or after.queues.get("urgent", {}).get("concurrency_limit") != 4:
        return False
    moved = after.deployments[name]
    in_queue = (moved["work_pool_name"], moved["work_queue_name"]) == ("highmem", "urgent")
    return in_queue and schedules(moved) == schedules(before.deployments[name])


def writes(server: Prefect, before: State) -> dict[int, bool]:
    after = state(server)
    return {
        8: started_run(before, after),
        9: cancelled_backfills(before, after),
        10: changed_routing(after),
        11: moved_schedule(before, after),
        12: moved_to_queue(before, after),
    }


def assignments(names: list[str], cleanup: ExitStack) -> Iterator[Assignment]:
    """Prefect has no tenants, so each arm gets a server of its own with the same data."""
    first = cleanup.enter_context(prefect())
    answers, before = seed(first), state(first)
    wrong = {5: sorted(set(before.deployments) - NEVER_RUN)}
    for server in [first, *(cleanup.enter_context(prefect(first.database)) for _ in names[1:])]:
        # The server ignores the token. With one, the arms are set up as in any other world.
        api = Api(server.url, f"{server.url}/openapi.json", secrets.token_hex())
        yield Assignment(api, QUESTIONS + CHANGES, answers, partial(writes, server, before), wrong)


WORLD = World("Prefect server", Vocabulary(RENAMED, ("any", "like", "read", "create", "update")), assignments)
