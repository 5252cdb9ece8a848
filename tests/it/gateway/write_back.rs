//! A record that is written back as it was shown is either refused or loses nothing.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex};

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::json_body;
use crate::support::{Client, Sandbox, Sent, Upstream, assert_has, seeded};

const TOKEN: &str = "tk_9fQ2xWv7Lm";

/// An API with one record, which `get` gives and `put` replaces, and a server for it.
struct Keeper {
    record: Arc<Mutex<Value>>,
    client: RefCell<Client>,
    _sandbox: Sandbox,
}

impl Keeper {
    fn new() -> Self {
        let record = Arc::new(Mutex::new(Value::Null));
        let kept = Arc::clone(&record);
        let upstream = Upstream::new(move |request| {
            let mut record = kept.lock().unwrap();
            if request.method == "PUT" {
                *record = request.json();
            }
            Sent::json(record.clone())
        });
        let sandbox = Sandbox::new();
        let put = json!({"operationId": "put", "requestBody": json_body(json!({"type": "object"}))});
        sandbox.api(&upstream, json!({"/record": {"get": {"operationId": "get"}, "put": put}}));
        let client = sandbox.mcp(&["api.json", "--bearer-token", TOKEN, "--rate-limit", "0"]).into();
        Self { record, client, _sandbox: sandbox }
    }

    fn tool(&self, name: &str, arguments: Value) -> Result<String, String> {
        self.client.borrow_mut().tool(name, arguments)
    }

    /// The object in the result for `record`. A record that is shown as a table may have none.
    fn shown(&self, record: &Value, budget: usize) -> Option<Value> {
        *self.record.lock().unwrap() = record.clone();
        let result = self.tool("get", json!({"budget": budget})).unwrap();
        let mut lines = result.lines().map(|line| line.strip_prefix("envelope: ").unwrap_or(line));
        lines.find_map(|line| serde_json::from_str(line).ok().filter(Value::is_object))
    }
}

/// Values of the kinds that a view drops, cuts, decodes or hides.
fn value() -> impl Strategy<Value = Value> {
    let notable = [
        json!(null),
        json!(""),
        json!({}),
        json!([{}]),
        json!(false),
        json!(u64::MAX),
        json!("https://api.shop.test/v1/orders/7/events{/id}"),
        json!("<p>Hello <b>Ann</b></p><ul><li>One</li><li>Two</li></ul>".repeat(8)),
        json!("\u{1b}[32mpassed\u{1b}[0m\n".repeat(30)),
        json!({"encoding": "base64", "content": "bGlzdGVuID0gODAK".repeat(6)}),
        json!(format!("https://ci.test/?token={TOKEN}")),
    ];
    let text = "[a-z ]{1,30}".prop_flat_map(|words| (1..25usize).prop_map(move |times| json!(words.repeat(times))));
    prop_oneof![3 => select(notable.to_vec()), 1 => text, 2 => (0..999u32).prop_map(Value::from)].prop_recursive(
        3,
        30,
        6,
        |inner| prop_oneof![vec(inner.clone(), 0..6).prop_map(Value::from), object(inner)],
    )
}

fn object(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let keys = prop_oneof!["id|name|url|events_url|_links|etag|labels|managedFields|description", "[a-z]{3,8}"];
    btree_map(keys, values, 1..8).prop_map(|members| json!(members))
}

#[test]
fn a_record_written_back_as_shown_is_refused_or_loses_nothing() {
    let (keeper, written, refused) = (Keeper::new(), Cell::new(0), Cell::new(0));
    let check = |(record, budget): (Value, usize)| {
        let Some(shown) = keeper.shown(&record, budget) else { return Ok(()) };
        let count = if keeper.tool("put", json!({"body": shown})).is_ok() { &written } else { &refused };
        count.set(count.get() + 1);
        prop_assert_eq!(&*keeper.record.lock().unwrap(), &record, "shown as {}", shown);
        Ok(())
    };
    TestRunner::new(seeded(200)).run(&(object(value()), 100..1200usize), check).unwrap();
    assert!(written.get() >= 20 && refused.get() >= 20, "{written:?} written, {refused:?} refused");
}

#[test]
fn the_script_that_a_refusal_advises_keeps_every_member() {
    let keeper = Keeper::new();
    let hosts: Value = (0..300).map(|n| (format!("host-{n}.shop.test"), json!(format!("10.0.{n}.1")))).collect();
    let mut record = json!({"name": "zone", "allow": [{}], "hosts": hosts});
    let shown = keeper.shown(&record, 1000).unwrap();
    assert_eq!(shown["allow"], json!([{}]));
    for arguments in [json!({"body": shown}), shown] {
        assert_has(&keeper.tool("put", arguments).unwrap_err(), &["one script"]);
    }
    keeper.tool("run_script", json!({"code": "await call('put', {...await call('get'), name: 'new'})"})).unwrap();
    record["name"] = "new".into();
    assert_eq!(*keeper.record.lock().unwrap(), record);
}
