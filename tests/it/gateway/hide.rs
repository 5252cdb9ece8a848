//! `hide`: fields that no caller can read, by any way.

use serde_json::{Value, json};

use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks, everything_in, handle};

const VALUE: &str = "plum-orchard";

fn vaults(schema: Option<Value>, answer: impl Fn() -> Sent + Send + Sync + 'static) -> (Sandbox, Upstream) {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new(move |_| answer()));
    let responses = schema.map_or(
        json!({}),
        |schema| json!({"200": {"description": "Done", "content": {"application/json": {"schema": schema}}}}),
    );
    let kind = json!({"name": "kind", "in": "path", "required": true, "schema": {"type": "string"}});
    sandbox.api(&upstream, json!({
        "/vaults": {"get": {"operationId": "listVaults", "responses": responses}, "put": {"operationId": "putVault", "requestBody": {"content": {"application/json": {}}}}},
        "/{kind}": {"get": {"operationId": "listAny", "parameters": [kind]}},
    }));
    (sandbox, upstream)
}

/// What a call shows of this body.
fn shown(schema: Option<Value>, status: u16, media_type: &'static str, body: String) -> String {
    let (sandbox, _upstream) = vaults(schema, move || Sent::bytes(media_type, body.clone()).status(status));
    sandbox.run(&["call", "api.json", "listVaults", "--hide", "data.phrase"]).to_string()
}

#[test]
fn a_hidden_field_is_masked_for_filters_scripts_views_and_the_store() {
    let record = |n| json!({"name": format!("vault-{n}"), "data": {"tls.key": VALUE}});
    let (sandbox, upstream) =
        vaults(None, move || Sent::json(json!({"items": (0..300).map(record).collect::<Value>()})));
    let view = "[api.bank.view.all]\nversion = 1\noperation = 'listVaults'\npartial = true\njq = '.items[1] | tojson | ascii_upcase'";
    sandbox.write(
        "apis.toml",
        format!("[api.bank]\nsource = 'api.json'\n[api.bank.operation.listVaults]\nhide = ['data.*']\n{view}"),
    );
    sandbox.write("peek.js", "return JSON.stringify((await call('listVaults')).items[1]).toUpperCase()");
    let call = ["call", "apis.toml", "listVaults"];
    let first = sandbox.run(&[&call[..], &["--budget", "200"]].concat()).ok();
    for words in [
        &[&call[..], &["--raw"]].concat()[..],
        &[&call[..], &["--jq", ".items[1] | tojson | ascii_upcase"]].concat(),
        &["call", "apis.toml", "all"],
        &["run", "apis.toml", "peek.js"],
        &["read", &handle(&first), "--raw"],
    ] {
        let text = sandbox.run(words).ok().to_lowercase();
        assert_has(&text, &["vault-1", "tls.key", "[apilens:redacted]"]);
        assert_lacks(&text, &[VALUE]);
    }
    assert_lacks(&everything_in(&sandbox.path().join("state")), &[VALUE]);

    let sent = upstream.received().len();
    assert_has(
        &sandbox.run(&["call", "apis.toml", "listAny", "kind=vaults"]).to_string(),
        &["address GET /vaults instead"],
    );
    let written_back = json!({"body": {"data": {"tls.key": "[apilens:redacted]"}}}).to_string();
    sandbox.run(&["call", "apis.toml", "putVault", &written_back]).failed(1);
    assert_eq!(upstream.received().len(), sent);
}

#[test]
fn it_is_masked_in_every_format_that_has_fields() {
    let record = json!({"name": "north", "data": {"phrase": VALUE}});
    for (status, media_type, body) in [
        (200, "application/json", json!({"type": "ADDED", "object": record}).to_string()),
        (200, "application/json", json!({"name": "north", "notes": {"last-applied": record.to_string()}}).to_string()),
        (200, "application/x-ndjson", format!("{record}\n{record}\n")),
        (200, "text/event-stream", format!("data: {record}\n\n")),
        (200, "text/csv", format!("name,data.phrase\nnorth,{VALUE}\n")),
        (200, "application/xml", format!("<vault><name>north</name><data phrase='{VALUE}'/></vault>")),
        (
            200,
            "application/xml",
            format!(
                "<n:Vault xmlns:n='u'><n:Name>north</n:Name><n:Data><n:Phrase>{VALUE}</n:Phrase></n:Data></n:Vault>"
            ),
        ),
        (200, "text/event-stream", format!("data: north\n\ndata: vault {record}\n\n")),
        (422, "application/json", json!({"message": "north is taken", "given": record}).to_string()),
    ] {
        let text = shown(None, status, media_type, body);
        assert_has(&text, &["north"]);
        assert_lacks(&text, &[VALUE]);
    }
}

#[test]
fn a_body_that_cannot_be_masked_is_withheld_unless_it_has_no_fields() {
    let record = || Some(json!({"type": "object"}));
    for (schema, status, media_type, body) in [
        (None, 200, "application/yaml", format!("data:\n  phrase: {VALUE}\n")),
        (None, 200, "application/json", format!(r#"{{"data": {{"phrase": "{VALUE}"#)),
        (None, 200, "text/csv", format!("Vaults\nname,data.phrase\nnorth,{VALUE}\n")),
        (None, 200, "application/vnd.ms-excel", format!("name,data.phrase\nnorth,{VALUE}\n")),
        (None, 200, "text/html", format!("<pre>&quot;data&quot;: {{&quot;phrase&quot;: {VALUE}}}</pre>")),
        (None, 200, "application/xml", format!("<o><field name='data.phrase'>{VALUE}</field></o>")),
        (Some(json!({"type": "string"})), 200, "application/octet-stream", format!("data.phrase\n{VALUE}\n")),
        (None, 206, "application/json", format!("\"{VALUE}\"")),
        (record(), 200, "application/x-protobuf", format!("\u{1}\u{2}{VALUE}")),
        (record(), 500, "text/plain", format!("cannot save data.phrase={VALUE}")),
    ] {
        let text = shown(schema, status, media_type, body);
        assert_has(&text, &["cannot be masked"]);
        assert_lacks(&text, &[VALUE]);
    }
    assert_has(&shown(Some(json!({"type": "string"})), 200, "text/plain", "data: loaded".into()), &["data: loaded"]);
    assert_has(&shown(record(), 502, "text/plain", "The database is away".into()), &["The database is away"]);
}

#[test]
fn hiding_in_an_operation_that_does_not_exist_is_an_error() {
    let (sandbox, _upstream) = vaults(None, || Sent::json(json!({})));
    sandbox.write("apis.toml", "[api.bank]\nsource = 'api.json'\n[api.bank.operation.listVault]\nhide = ['data']");
    assert_has(&sandbox.run(&["call", "apis.toml", "listVaults"]).failed(2), &["names no operation", "listVaults"]);
}
