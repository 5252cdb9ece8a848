"""A proxy that gives an API another vocabulary. Like an in-house API, it cannot be called from a model's memory."""

import json
import re
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from lab import Reply, Request, listen
from world import Api, Vocabulary


def swap(text: str, words: dict[str, str]) -> str:
    def one(match: re.Match[str]) -> str:
        new = words.get(match[0].lower())
        return match[0] if new is None else new.title() if match[0][0].isupper() else new

    return re.sub(r"[A-Z]?[a-z]+", one, re.sub(r"(?i)(pull) ?request", r"\1", text))


def rekey(value: Any, rename: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {rename(key): rekey(item, rename) for key, item in value.items()}
    return [rekey(item, rename) for item in value] if isinstance(value, list) else value


class Disguise:
    def __init__(self, upstream: Api, vocabulary: Vocabulary, cleanup: ExitStack) -> None:
        self.upstream = upstream
        self.words = dict(pair.split("=") for pair in vocabulary.renamed.split())
        self.prose_words = {old: new for old, new in self.words.items() if old not in vocabulary.kept_in_prose}
        self.names: dict[str, set[str]] = {}  # each new name's originals
        self.routes: list[tuple[re.Pattern[str], str]] = []
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        original = json.load(self.opener.open(upstream.document))
        self.document = self.rewrite(original)
        self.document["paths"] = {self.swap(path): item for path, item in self.document["paths"].items()}
        self.document |= {"basePath": "/rest"} if "swagger" in original else {"servers": [{"url": "/rest"}]}
        for path in sorted(original["paths"], key=lambda path: (path.count("{"), -len(path))):
            pattern = re.sub(
                r"\\{(\w+)\\}",
                lambda m: "(.+)" if m[1] == vocabulary.slashed_parameter else "([^/]+)",
                re.escape(self.swap(path)),
            )
            self.routes.append((re.compile(f"/rest{pattern}"), re.sub(r"{.+?}", "{}", path)))
        self.url = cleanup.enter_context(listen(self.answer))
        self.api = Api(f"{self.url}/rest", f"{self.url}/swagger.json", upstream.token)

    def swap(self, text: str) -> str:
        return swap(text, self.words)

    def prose(self, text: str) -> str:
        return swap(text, self.prose_words)

    def name(self, original: str) -> str:
        self.names.setdefault(self.swap(original), set()).add(original)
        return self.swap(original)

    def rewrite(self, node: Any, key: str = "") -> Any:
        if isinstance(node, list):
            return [
                self.name(item) if key in ("required", "tags") and isinstance(item, str) else self.rewrite(item)
                for item in node
            ]
        if isinstance(node, str):
            if key in ("summary", "description", "title"):
                return self.prose(node)
            return self.swap(node) if key in ("operationId", "$ref") else node
        if not isinstance(node, dict):
            return node
        if key in ("properties", "definitions", "schemas", "responses"):
            return {self.name(name): self.rewrite(item) for name, item in node.items()}
        out = {name: self.rewrite(item, name) for name, item in node.items() if not name.startswith("x-go")}
        if node.get("in") in ("path", "query", "header", "formData"):
            out["name"] = self.name(node["name"])
        return out

    def real(self, name: str) -> str:
        """An original name that was given another one is unknown here."""
        if name in self.names:
            return min(self.names[name], key=lambda real: (real == name, len(real), real))
        return name if self.swap(name) == name else f"unknown_{name}"

    def renamed_body(self, body: bytes) -> bytes:
        """A JSON response with the new keys, and with links that lead here."""
        text = json.dumps(rekey(json.loads(body), self.swap), separators=(",", ":"))
        base = urllib.parse.urlsplit(self.upstream.url)
        link = re.escape(f"{base.scheme}://{base.netloc}") + f'({re.escape(base.path)})?([^"]*)'
        return re.sub(link, lambda m: self.url + ("/rest" if m[1] else "") + self.swap(m[2]), text).encode()

    def renamed_links(self, header: str, path: str) -> str:
        def one(match: re.Match[str]) -> str:
            query = urllib.parse.urlencode([(self.swap(k), v) for k, v in urllib.parse.parse_qsl(match[1])])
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
        onward = urllib.request.Request(f"{self.upstream.url}{path}?{query}", data, headers, method=request.method)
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
