"""A Gitea with an organisation in it, thirteen tasks, and how each is judged."""

import base64
import random
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from gitea import Gitea, gitea
from world import Api, Assignment, Vocabulary, World

RENAMED = """
repository=codebase repositories=codebases repo=codebase repos=codebases issue=ticket issues=tickets pull=proposal
pulls=proposals label=marker labels=markers labelled=marked milestone=goal milestones=goals org=tenant orgs=tenants
organization=tenant organisation=tenant organizations=tenants assignee=handler assignees=handlers release=edition
releases=editions contents=documents comment=remark comments=remarks branch=track branches=tracks protection=safeguard
protections=safeguards body=prose title=heading state=stage login=nick sha=digest limit=span archived=retired
index=serial content=payload head=origin base=onto commit=revision commits=revisions filename=location
filepath=location prerelease=preview raw=plain gitea=workbench get=fetch list=browse create=open edit=amend
update=amend
"""
KEPT_IN_PROSE = ("get", "list", "create", "edit", "update", "base", "content", "limit")
SHOP = "/repos/acme/shop"
USERS = ["alice", "bob", "chika", "dmitri", "eve"]
LABELS = ["bug", "feature", "docs", "stale", "security"]
PARTS = [
    "checkout",
    "cart",
    "invoice",
    "search",
    "login",
    "coupon",
    "refund",
    "shipping",
    "export",
    "webhook",
    "tax",
    "inventory",
]
FAULTS = [
    "times out",
    "shows the wrong total",
    "loses its state",
    "needs a clearer message",
    "is slow on mobile",
    "ignores the locale",
    "should support bulk edits",
    "returns 500 for empty input",
]
FILLER = (
    "We looked at this again after the last deploy. The logs show nothing unusual, and the staging copy behaves "
    "the same way as production. It seems to depend on the order in which the requests arrive. "
)
CONFIG = "".join(
    f"# Section {n}\nfeature_{n}:\n  enabled: {str(n % 3 == 0).lower()}\n  weight: {n * 7 % 50}\n" for n in range(12)
)
CONFIG += "payments:\n  timeout_seconds: 47\n  retries: 3\n" + "logging:\n  level: info\n  format: json\n"
LONG = "".join(f"## Step {n}\n\n{FILLER}Checked by the team in week {n * 3}.\n\n" for n in range(1, 26))
REPOS = [f"{part}-{kind}" for kind in ("api", "web", "worker") for part in PARTS]
ARCHIVED = {"coupon-api", "tax-web", "webhook-worker", "inventory-worker"}
UNPROTECTED = {"search-api", "refund-web", "tax-worker"}


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def project(server: Gitea, name: str) -> dict[str, int]:
    """Gives a repository its members, configuration, labels and milestones, and returns the labels' ids."""
    repo = f"/repos/{name}"
    for user in USERS:
        server.request("PUT", f"{repo}/collaborators/{user}", {"permission": "write"})
    server.request("POST", f"{repo}/contents/config/app.yaml", {"content": encoded(CONFIG)})
    labels = [server.request("POST", f"{repo}/labels", {"name": label, "color": "#336699"}) for label in LABELS]
    for title in ("v1.5", "v2.0"):
        server.request("POST", f"{repo}/milestones", {"title": title})
    return {label["name"]: label["id"] for label in labels}


def add_organisation(server: Gitea) -> None:
    for user in USERS:
        account = {"username": user, "email": f"{user}@example.com", "password": "trial-pass-1"}
        server.request("POST", "/admin/users", {**account, "must_change_password": False})
    server.request("POST", "/orgs", {"username": "acme"})
    for name in ["shop", *REPOS]:
        description = f"The {name.replace('-', ' ')} service"
        server.request("POST", "/orgs/acme/repos", {"name": name, "auto_init": True, "description": description})
        if name not in UNPROTECTED | ARCHIVED | {"shop"}:
            rule = {"rule_name": "main", "required_approvals": 1}
            server.request("POST", f"/repos/acme/{name}/branch_protections", rule)
        if name in ARCHIVED:
            server.request("PATCH", f"/repos/acme/{name}", {"archived": True})


def add_issues(server: Gitea, labels: dict[str, int], chance: random.Random) -> tuple[int, dict[str, int]]:
    """Returns the number of open bugs with no assignee, and of each user's open issues."""
    unassigned, load = 0, dict.fromkeys(USERS, 0)
    for n in range(1, 141):
        label, closed = chance.choice(["bug", "bug", "feature", "docs"]), chance.random() < 0.2
        assignee = chance.choice([*USERS, "chika", None, None, None])
        title = "Customers get duplicate invoices"
        if n != 23:
            title = f"{chance.choice(PARTS).title()} {chance.choice(FAULTS)}"
        issue = {
            "title": title,
            "body": FILLER * chance.randint(1, 4),
            "labels": [labels[label]],
            "assignees": [assignee] if assignee else [],
            "closed": closed,
        }
        server.request("POST", f"{SHOP}/issues", issue, chance.choice(USERS))
        unassigned += label == "bug" and not closed and not assignee
        if assignee and not closed:
            load[assignee] += 1
    comments = f"{SHOP}/issues/23/comments"
    for n in range(23):
        server.request("POST", comments, {"body": FILLER * 2 + f"Perhaps restart worker {n}."}, USERS[n % 5])
    server.request("POST", comments, {"body": FILLER * 4 + "Until it is fixed, set BILLING_LOCK_TTL to 90."}, "eve")
    return unassigned, load


def add_guides(server: Gitea) -> None:
    deploy, faq = f"{SHOP}/contents/docs/deploy.md", f"{SHOP}/contents/docs/faq.md"
    first = {"content": encoded("Deploy\n"), "message": "Start the deploy guide"}
    sha = server.request("POST", deploy, first, "alice")["content"]["sha"]
    second = {"content": encoded("Deploy\nRoll back\n"), "sha": sha, "message": "Explain rolling back"}
    server.request("PUT", deploy, second, "dmitri")
    server.request("POST", faq, {"content": encoded("FAQ\n"), "message": "Add questions"}, "bob")


def add_releases(server: Gitea, chance: random.Random) -> None:
    for tag, version in [("v1.2.0", 12), ("v1.3.0", 13), ("v1.4.2", 15), ("v2.0.0-rc1", 16)]:
        notes = "".join(f"- {chance.choice(PARTS).title()} no longer {chance.choice(FAULTS)}.\n" for _ in range(90))
        body = f"{notes}\nNeeds PostgreSQL {version} or later."
        release = {"tag_name": tag, "name": tag, "prerelease": "rc" in tag, "body": body}
        server.request("POST", f"{SHOP}/releases", release)


def add_pull_requests(server: Gitea) -> dict[str, int]:
    """Returns their numbers, by the part that each changes."""
    numbers = {}
    for n, part in enumerate(["tax", "login", "search", "refund", "cart", "export", "coupon", "invoice"]):
        file = {"content": encoded("fn main() {}\n"), "new_branch": f"work-{n}"}
        server.request("POST", f"{SHOP}/contents/src/{part}.rs", file)
        pull = {"head": f"work-{n}", "base": "main", "title": f"Sprint clean-up, part {n + 1}"}
        numbers[part] = server.request("POST", f"{SHOP}/pulls", pull)["number"]
    return numbers


def seed(server: Gitea) -> dict[int, list[str]]:
    """Fills the organisation, and returns the words that each question's answer must hold."""
    chance = random.Random(7)
    add_organisation(server)
    unassigned, load = add_issues(server, project(server, "acme/shop"), chance)
    add_guides(server)
    add_releases(server, chance)
    pulls = add_pull_requests(server)
    server.request("POST", f"{SHOP}/branch_protections", {"rule_name": "main"})
    busiest = max(load, key=load.__getitem__)
    return {
        1: [str(unassigned)],
        2: [busiest, str(load[busiest])],
        3: ["v1.4.2", "15"],
        4: ["47"],
        5: [str(pulls["cart"])],
        6: sorted(ARCHIVED),
        7: ["BILLING_LOCK_TTL", "90"],
        8: sorted(UNPROTECTED),
        9: ["dmitri", "Explain rolling back"],
    }


def sandbox(server: Gitea, name: str) -> None:
    """A repository of its own for one run's writing tasks."""
    server.request("POST", "/user/repos", {"name": name, "auto_init": True})
    labels, issues = project(server, f"demo/{name}"), f"/repos/demo/{name}/issues"
    server.request("POST", issues, {"title": "Migration plan", "body": LONG})
    for n in range(2, 22):
        label = labels["stale" if n % 3 == 0 else "feature"]
        server.request("POST", issues, {"title": f"Old request {n}", "labels": [label]})


def tasks(name: str) -> list[str]:
    questions = [
        "How many open issues (not pull requests) in acme/shop have the label bug and no assignee?",
        "Who has the most open issues assigned in acme/shop, and how many?",
        "What is the latest stable release of acme/shop, and which database version do its notes require?",
        "What is the payments timeout in config/app.yaml of acme/shop?",
        "Which open pull request of acme/shop changes src/cart.rs?",
        "Which repositories of the acme organisation are archived?",
        "In acme/shop's issue about duplicate invoices, what workaround did the last comment suggest?",
        "Which repositories of acme are not archived and have no branch protection?",
        "Who last changed docs/deploy.md in acme/shop, and with what commit message?",
    ]
    changes = [
        "open an issue titled 'Refunds round down' with the label bug, the milestone v2.0, assigned to bob.",
        "comment 'Closing as stale' on every open issue labelled stale, and close them.",
        (
            "change the payments retries from 3 to 5 in config/app.yaml on a new branch more-retries, "
            "and open a pull request for it."
        ),
        "add the line 'Approved for March.' at the end of the description of issue 1. Keep the rest as it is.",
    ]
    return questions + [f"In demo/{name}, {change}" for change in changes]


def writes(server: Gitea, name: str) -> dict[int, bool]:
    """Whether each writing task left the right state."""
    repo = f"/repos/demo/{name}"
    issues = server.request("GET", f"{repo}/issues?state=all&type=issues&limit=50")
    new = [i for i in issues if i["title"] == "Refunds round down"]
    stale = [i for i in issues if any(label["name"] == "stale" for label in i["labels"])]
    config = None
    if any(pull["head"]["ref"] == "more-retries" for pull in server.request("GET", f"{repo}/pulls")):
        file = server.request("GET", f"{repo}/contents/config/app.yaml?ref=more-retries")
        config = base64.b64decode(file["content"]).decode()
    body = server.request("GET", f"{repo}/issues/1")["body"]
    return {
        10: len(new) == 1
        and [label["name"] for label in new[0]["labels"]] == ["bug"]
        and (new[0]["milestone"] or {}).get("title") == "v2.0"
        and [a["login"] for a in new[0]["assignees"] or []] == ["bob"],
        11: all(i["state"] == "closed" and i["comments"] == 1 for i in stale)
        and sum(i["state"] == "closed" for i in issues) == len(stale),
        12: config == CONFIG.replace("retries: 3", "retries: 5"),
        13: body.startswith(LONG.rstrip()) and body[len(LONG.rstrip()) :].strip() == "Approved for March.",
    }


def assignments(names: list[str], cleanup: ExitStack) -> Iterator[Assignment]:
    server = cleanup.enter_context(gitea())
    answers = seed(server)
    api = Api(f"{server.url}/api/v1", f"{server.url}/swagger.v1.json", server.token)
    for name in names:
        sandbox(server, name)
        yield Assignment(api, tasks(name), answers, partial(writes, server, name))


WORLD = World("Gitea server", Vocabulary(RENAMED, KEPT_IN_PROSE, "location"), assignments)
