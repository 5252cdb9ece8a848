use serde_json::{Value, json};

use crate::support::{Sandbox, Upstream, assert_has};

fn get(id: &str, mut variable: Value) -> Value {
    (variable["in"], variable["required"]) = ("path".into(), true.into());
    json!({"get": {"operationId": id, "parameters": [variable]}})
}

/// The path that is sent, or the refusal.
fn path_of(sandbox: &Sandbox, upstream: &Upstream, call: &[&str]) -> String {
    let before = upstream.received().len();
    let called = sandbox.run(&[&["call", "api.json"], call].concat());
    if upstream.received().len() > before { upstream.last().target } else { called.stderr }
}

#[test]
fn slashes_stay_only_where_the_document_shows_them() {
    let (kept, escaped) = ("shelves/7%3A%25", "shelves%2F7%3A%25");
    let cases = [
        ("/v1/{name=shelves/*}", json!({"name": "name"}), kept),
        ("/v1/{name=**}", json!({"name": "name=**"}), kept),
        ("/x/{name}", json!({"name": "name", "x-multi-segment": true}), kept),
        ("/x/{name}", json!({"name": "name", "schema": {"pattern": "^shelves/[^/]+$"}}), kept),
        ("/x/{name}", json!({"name": "name", "description": "Format: `shelves/{shelf}`."}), kept),
        ("/v1/{name}", json!({"name": "name", "description": "The resource to get."}), kept),
        ("/v2beta/{parent}", json!({"name": "parent"}), kept),
        ("/v1/{name}", json!({"name": "name"}), escaped),
        ("/folders/{parent}", json!({"name": "parent"}), escaped),
        ("/x/{name}", json!({"name": "name", "schema": {"pattern": "^[a-z0-9/:%]+$"}}), escaped),
        ("/x/{name}", json!({"name": "name", "schema": {"pattern": "(arn:x:)?shelves/.+"}}), escaped),
        ("/x/{name}", json!({"name": "name", "description": "One of the users/groups."}), escaped),
        ("/x/{name}", json!({"name": "name", "description": "URL-encoded, such as groups/{group}."}), escaped),
    ];
    let (upstream, sandbox) = (Upstream::answering(json!({})), Sandbox::new());
    for (path, variable, expected) in cases {
        sandbox.api(&upstream, json!({path: get("it", variable.clone())}));
        let name = if path.contains("parent") { "parent" } else { "name" };
        let sent = path_of(&sandbox, &upstream, &["it", &format!("{name}=shelves/7:%")]);
        assert_eq!(sent, format!("{}{expected}", path.split('{').next().unwrap()), "{variable}");
    }
}

fn vaults(upstream: &Upstream) -> Sandbox {
    let sandbox = Sandbox::new();
    let named = |name: &str, form: &str| json!({"name": name, "description": format!("Format: {form}")});
    let paths = json!({
        "/v1/{name}": get("getAny", json!({"name": "name", "x-multi-segment": true})),
        "/v1/{name}:reveal": get("revealKey", named("name", "vaults/*/keys/*")),
        "/v1/{parent}/keys": get("listKeys", named("parent", "vaults/*")),
        "/v1/{parent}/purge": get("purgeVault", named("parent", "vaults/*")),
        "/v2/{key}": get("getKey", named("key", "vaults/*/keys/*")),
        "/v2/{note}": get("getNote", named("note", "vaults/*/notes/*")),
        "/v3/{name=vaults/*}": get("getVault", json!({"name": "name"})),
        "/v3/{name=safes/*}": get("getSafe", json!({"name": "name"})),
        "/users/{id}": {"get": {"operationId": "getUser"}},
        "/users/{id}/keys": {"get": {"operationId": "listUserKeys"}},
    });
    sandbox.api(upstream, paths);
    sandbox
}

#[test]
fn a_resource_name_cannot_reach_what_is_left_out() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = vaults(&upstream);
    let call = |words: &str| path_of(&sandbox, &upstream, &Vec::from_iter(words.split(' ')));
    let refused = [
        "getAny name=vaults/1/keys --deny listKeys",
        "getAny name=vaults/1/KEYS/ --deny listKeys",
        "getAny name=vaults/1//keys;x --deny listKeys",
        "getAny name=vaults/1/keys/2:reveal --allow getAny",
        "getAny name=vaults/1/purge --read-only",
        "getNote note=vaults/1/keys/2 --deny getKey",
        "getNote note=unknown/1 --deny getKey",
        "getUser id=7/keys --deny listUserKeys",
    ];
    refused.iter().for_each(|words| assert_has(&call(words), &["these values address"]));
    for name in ["vaults/1/../2", "vaults/./1", "vaults/..;/1"] {
        assert_has(&call(&format!("getAny name={name}")), &["would address another resource"]);
    }
    assert_has(&call("getVault name=safes/1 --no-validate"), &["must have the form vaults/*"]);
    let mut client = sandbox.mcp(&["api.json", "--mode", "meta"]);
    let as_read = json!({"operation": "getAny", "arguments": {"name": "vaults/1/purge"}});
    assert_has(&client.tool("call_read_operation", as_read).unwrap_err(), &["GET /v1/{parent}/purge instead"]);
    assert!(upstream.received().is_empty());

    assert_eq!(call("listKeys parent=vaults/1 --allow listKeys"), "/v1/vaults/1/keys");
    assert_eq!(call("getNote note=vaults/1/notes/2 --allow getNote"), "/v2/vaults/1/notes/2");
    assert_eq!(call("getVault name=vaults/1 --allow getVault"), "/v3/vaults/1");
    assert_eq!(call("getAny name=vaults/1/keys/2 --allow getAny"), "/v1/vaults/1/keys/2");
}

#[test]
fn a_route_with_a_resource_name_finds_its_operation() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = vaults(&upstream);
    let routes = [
        ("/v1/vaults/1", "getAny"),
        ("/v1/vaults/1/keys", "listKeys"),
        ("/v1/vaults/1/keys/2:reveal", "revealKey"),
        ("/v2/vaults/1/notes/2", "getNote"),
        ("/v3/safes/1", "getSafe"),
    ];
    for (path, operation) in routes {
        assert_eq!(path_of(&sandbox, &upstream, &[&format!("GET {path}"), "--allow", operation]), path);
    }
    assert_has(
        &sandbox.run(&["search", "api.json", "list keys", "--allow", "listKeys"]).ok(),
        &["(parent (vaults/*))"],
    );
}

#[test]
fn a_files_path_may_be_written_anywhere_in_a_route_and_may_be_the_root() {
    let (upstream, sandbox) = (Upstream::answering(json!({})), Sandbox::new());
    let paths = json!({"/files/{path}": {"get": {}, "post": {}, "delete": {}}, "/files/{path}/copies": {"post": {}}});
    sandbox.api(&upstream, paths);
    let call = |route| path_of(&sandbox, &upstream, &[route]);
    assert_eq!(call("POST /files/a/b.txt/copies"), "/files/a%2Fb.txt/copies");
    assert_eq!([call("GET /files/"), call("POST /files/")], ["/files/"; 2]);
    assert_has(&call("DELETE /files/"), &["would address another resource"]);
}
