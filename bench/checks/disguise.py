"""A proxy that gives Gitea another vocabulary. Like an in-house API, it cannot be called from a model's memory."""

import json
import re
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from lab import Reply, Request, listen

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
WORDS = dict(pair.split("=") for pair in RENAMED.split())
PROSE = {
    word: new
    for word, new in WORDS.items()
    if word not in ("get", "list", "create", "edit", "update", "base", "content", "limit")
}


def swap(text: str, words: dict[str, str] = WORDS) -> str:
    def one(match: re.Match[str]) -> str:
        new = words.get(match[0].lower())
        return match[0] if new is None else new.title() if match[0][0].isupper() else new

    return re.sub(r"[A-Z]?[a-z]+", one, re.sub(r"(?i)(pull) ?request", r"\1", text))


def prose(text: str) -> str:
    return swap(text, PROSE)


def rekey(value: Any, rename: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {rename(key): rekey(item, rename) for key, item in value.items()}
    return [rekey(item, rename) for item in value] if isinstance(value, list) else value


class Disguise:
    def __init__(self, upstream: str, cleanup: ExitStack) -> None:
        self.upstream = upstream
        self.names: dict[str, set[str]] = {}  # each new name's originals
        self.routes: list[tuple[re.Pattern[str], str]] = []
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        original = json.load(self.opener.open(f"{upstream}/swagger.v1.json"))
        self.document = self.rewrite(original)
        self.document["paths"] = {swap(path): item for path, item in self.document["paths"].items()}
        self.document["basePath"] = "/rest"
        for path in sorted(original["paths"], key=lambda path: (path.count("{"), -len(path))):
            pattern = re.sub(
                r"\\{(\w+)\\}", lambda m: "(.+)" if m[1] == "location" else "([^/]+)", re.escape(swap(path))
            )
            self.routes.append((re.compile(f"/rest{pattern}"), re.sub(r"{.+?}", "{}", path)))
        self.url = cleanup.enter_context(listen(self.answer))

    def name(self, original: str) -> str:
        self.names.setdefault(swap(original), set()).add(original)
        return swap(original)

    def rewrite(self, node: Any, key: str = "") -> Any:
        if isinstance(node, list):
            return [
                self.name(item) if key in ("required", "tags") and isinstance(item, str) else self.rewrite(item)
                for item in node
            ]
        if isinstance(node, str):
            if key in ("summary", "description", "title"):
                return prose(node)
            return swap(node) if key in ("operationId", "$ref") else node
        if not isinstance(node, dict):
            return node
        if key in ("properties", "definitions", "responses"):
            return {self.name(name): self.rewrite(item) for name, item in node.items()}
        out = {name: self.rewrite(item, name) for name, item in node.items() if not name.startswith("x-go")}
        if node.get("in") in ("path", "query", "formData"):
            out["name"] = self.name(node["name"])
        return out

    def real(self, name: str) -> str:
        """An original name that was given another one is unknown here."""
        if name in self.names:
            return min(self.names[name], key=lambda real: (real == name, len(real), real))
        return name if swap(name) == name else f"unknown_{name}"

    def renamed_body(self, body: bytes) -> bytes:
        """A JSON response with the new keys, and with links that lead here."""
        text = json.dumps(rekey(json.loads(body), swap), separators=(",", ":"))
        link = re.escape(self.upstream) + r'(/api/v1)?([^"]*)'
        return re.sub(link, lambda m: self.url + ("/rest" if m[1] else "") + swap(m[2]), text).encode()

    def renamed_links(self, header: str, path: str) -> str:
        def one(match: re.Match[str]) -> str:
            query = urllib.parse.urlencode([(swap(k), v) for k, v in urllib.parse.parse_qsl(match[1])])
            return f"<{self.url}{path}?{query}>"

        return re.sub(r"<[^?>]*\?([^>]*)>", one, header)

    def answer(self, request: Request) -> Reply:
        url = urllib.parse.urlsplit(request.target)
        if url.path == "/swagger.json":
            return Reply(self.document)
        paths = (real.format(*m.groups()) for pattern, real in self.routes if (m := pattern.fullmatch(url.path)))
        if (path := next(paths, None)) is None:
            return Reply(b'{"message":"no such route"}', 404)
        query = urllib.parse.urlencode([(self.real(k), v) for k, v in urllib.parse.parse_qsl(url.query)])
        data = json.dumps(rekey(request.json, self.real)).encode() if request.body else None
        headers = {"Authorization": request.headers.get("Authorization", ""), "Content-Type": "application/json"}
        onward = urllib.request.Request(f"{self.upstream}/api/v1{path}?{query}", data, headers, method=request.method)
        try:
            response = self.opener.open(onward)
        except urllib.error.HTTPError as error:
            response = error
        body = response.read()
        kept = {k: v for k, v in response.headers.items() if k in ("Content-Type", "X-Total-Count")}
        if body and "json" in response.headers.get("Content-Type", ""):
            body = self.renamed_body(body)
        if link := response.headers.get("Link"):
            kept["Link"] = self.renamed_links(link, url.path)
        return Reply(body, response.status, kept)
