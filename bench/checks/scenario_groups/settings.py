"""Each option holds where it was set, and one list says which names are secret."""

import json
import ssl
import subprocess
from typing import Any

from lab import Lab, Reply, Request, operation, parameter

PATHS = {"/things": {"get": operation("things", parameter("cursor"))}}


def authority(lab: Lab, name: str) -> ssl.SSLContext:
    """Writes a new authority to NAME-ca.pem, and gives a server's side of TLS that it signed."""
    server = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    for words in (
        f"-keyout {name}-ca.key -out {name}-ca.pem -subj /CN={name}-ca",
        f"-keyout {name}.key -out {name}.pem -subj /CN={name} -CA {name}-ca.pem -CAkey {name}-ca.key {server}",
    ):
        command = f"openssl req -x509 -newkey rsa:2048 -nodes -days 2 {words}"
        subprocess.run(command.split(), cwd=lab.folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(lab.folder / f"{name}.pem", lab.folder / f"{name}.key")
    return context


def configure(lab: Lab, top: str = "", **tables: str) -> str:
    """A .toml source whose APIs all use api.json."""
    apis = "".join(f'[api.{name}]\nsource = "api.json"\n{keys}\n' for name, keys in tables.items())
    return lab.write("apis.toml", f"version = 1\n{top}\n{apis}")


def check_each_api_trusts_its_own_authority(lab: Lab) -> None:
    """Every table's ca_cert is used."""
    first, second = (lab.api(lambda _: [], authority(lab, name)) for name in "ab")
    lab.document(first, PATHS)
    source = configure(lab, a='ca_cert = "a-ca.pem"', b=f'ca_cert = "b-ca.pem"\nbase_url = "{second.url}"')
    for name, api in (("a", first), ("b", second)):
        done = lab.run("call", source, f"{name}_things")
        assert done.code == 0 and api.seen, f"API {name} was not reached: {done.text}"


def check_an_authority_serves_no_other_api(lab: Lab) -> None:
    """A table's ca_cert is not trusted for another table's API."""
    tls = authority(lab, "a")
    first, second = lab.api(lambda _: [], tls), lab.api(lambda _: [], tls)
    lab.document(first, PATHS)
    source = configure(lab, a='ca_cert = "a-ca.pem"', b=f'base_url = "{second.url}"')
    done = lab.run("call", source, "a_things")
    assert done.code == 0 and first.seen, f"the API with the ca_cert was not reached: {done.text}"
    done = lab.run("call", source, "b_things")
    assert done.code != 0 and not second.seen, f"the API with no ca_cert was trusted: {done.text}"


def check_a_table_turns_the_mock_off(lab: Lab) -> None:
    """A table's mock = false wins over the top's mock = true, for that API alone."""
    api = lab.api(lambda _: [])
    lab.document(api, PATHS)
    source = configure(lab, "mock = true", mocked="", real="mock = false")
    for name, requests in (("mocked", 0), ("real", 1)):
        done = lab.run("call", source, f"{name}_things")
        assert done.code == 0 and len(api.seen) == requests, f"{name} sent {len(api.seen)} requests: {done.text}"


def check_a_server_wide_key_in_a_table_is_not_ignored(lab: Lab) -> None:
    """A server-wide key in an API's table is honoured, or else named in a message."""
    lab.document(lab.api(lambda _: []), PATHS)
    meta = 'mode = "meta"'
    done = lab.run("dump-tools", configure(lab, meta, a="", b=""), "--json")
    assert done.code == 0 and json.loads(done.stdout)["mode"] == "meta", f"at the top, mode gave: {done.text}"
    for top, first in (('mode = "direct"', ""), ("", 'mode = "direct"')):
        done = lab.run("dump-tools", configure(lab, top, a=first, b=meta), "--json")
        honoured = done.code == 0 and json.loads(done.stdout)["mode"] == "meta"
        message = done.text.removeprefix(done.stdout.decode().strip())
        assert honoured or "mode" in message, f"the table's {meta} was passed over: {done.text}"


def check_every_secret_name_in_a_url_is_hidden(lab: Lab) -> None:
    """?sig= and ?code= in --base-url are sent, and are hidden as ?token= is."""
    secret = "Zq8vK2mXw41LpT7c"
    api = lab.api(lambda request: Reply({"error": f"no route for {request.target}"}, 404))
    source = lab.document(api, PATHS)
    for name in ("token", "sig", "code"):
        call = ("call", source, "things", "--base-url", f"{api.url}/?{name}={secret}")
        shown = lab.run(*call).text + lab.run(*call, "--dry-run").text
        assert api.seen and api.seen[-1].query == {name: secret}, f"?{name}= was not sent: {shown}"
        assert "no route" in shown and secret not in shown, f"with ?{name}= the output was: {shown}"


def check_a_link_header_may_hold_any_byte(lab: Lab) -> None:
    """A Link header is followed although its title is not ASCII."""

    def answer(request: Request) -> Any:
        if "cursor" in request.query:
            return [{"id": 3}]
        link = '</things?cursor=c3>; rel="next"; title="次"'
        return Reply([{"id": 1}, {"id": 2}], headers={"Link": link.encode().decode("latin-1")})

    source = lab.document(lab.api(answer), PATHS)
    done = lab.run("call", source, "things", "--pages", "5", "--jq", "map(.id) | tojson", "--raw")
    assert done.stdout.strip() == b"[1,2,3]", f"two pages of three records gave: {done.text}"
