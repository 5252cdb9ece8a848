//! Which scripts may write, how often, and what they report of it.

use serde_json::json;

use super::{outcome, shop};
use crate::support::{Sent, Upstream, assert_has, snapshot};

const IN_TURN: &str = "for (let id = 1; id <= 40; id++) await call('orders_delete', {id})";
const AT_ONCE: &str = "await Promise.all(Array.from({length: 40}, (_, id) => call('orders_delete', {id})))";

#[test]
fn both_script_tools_are_listed_unless_the_user_says_otherwise() {
    let sandbox = shop(&Upstream::answering(json!({})));
    let listed = |flags: &[&str]| {
        let tools = sandbox.mcp(&[&["api.json"], flags].concat()).tools();
        let scripts = tools.iter().filter(|tool| tool["inputSchema"]["required"] == json!(["code"]));
        scripts.map(|tool| json!([tool["name"], tool["annotations"]["readOnlyHint"]])).collect::<Vec<_>>()
    };
    let (reading, writing) = (json!(["run_read_script", true]), json!(["run_script", false]));
    for mode in ["direct", "meta", "catalog"] {
        assert_eq!(listed(&["--mode", mode]), [reading.clone(), writing.clone()]);
    }
    assert_eq!(listed(&["--read-only"]), [reading]);
    assert!(listed(&["--scripts=false"]).is_empty());
}

#[test]
fn the_reading_tool_makes_no_write_by_any_way() {
    let upstream = Upstream::answering(json!({"id": 7}));
    let sandbox = shop(&upstream);
    let view = "view.tidy = { version = 1, safe = false, script = \"await call('purgeOrders')\" }";
    sandbox.write("apis.toml", format!("[api.shop]\nsource = 'api.json'\n{view}"));
    let mut client = sandbox.mcp(&["apis.toml"]);
    let mut run = |code: &str| client.tool("run_read_script", json!({"code": code}));
    snapshot!(run("await call('orders_delete', {id: 7})").unwrap_err(), @"the script failed at line 1: orders_delete can change data, so it was not called. Use run_script.");
    for code in ["await request('DELETE /orders/7')", "await call('purgeOrders')", "await call('tidy')"] {
        assert_has(&run(code).unwrap_err(), &["can change data"]);
    }
    assert!(upstream.received().is_empty());
    assert_eq!(run("return (await call('orders_get', {id: 7})).id").unwrap(), "OK\n7");
}

#[test]
fn a_models_script_stops_at_25_writes_and_lists_them() {
    let caught = "for (let id = 1; id <= 40; id++) await call('orders_delete', {id}).catch(() => {}); return 'done'";
    for code in [IN_TURN, AT_ONCE, caught] {
        let upstream = Upstream::answering(json!({}));
        let sandbox = shop(&upstream);
        let result = outcome(sandbox.mcp(&["api.json"]).tool("run_script", json!({"code": code})));
        assert_eq!(upstream.received().len(), 25, "{code}");
        assert_has(&result, &["--script-writes"]);
        if code == caught {
            snapshot!(result, @"
            OK
            writes: orders_delete 200 ×25 · writes not made: 15, since one script may make 25 (--script-writes)

            done
            ");
        } else {
            upstream.received().iter().for_each(|write| assert_has(&result, &[&format!("{}): 200", write.target)]));
        }
    }
}

#[test]
fn the_cap_is_the_users_to_set_and_each_script_has_its_own() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--script-writes", "2"]);
    for total in [2, 4] {
        snapshot!(client.tool("run_script", json!({"code": IN_TURN})).unwrap_err(), @"
        These writes had already been sent:
        - orders_delete (DELETE /orders/1): 200
        - orders_delete (DELETE /orders/2): 200
        the script failed at line 1: orders_delete was not called: one script may make 2 writes (--script-writes). Make the rest in another.
        ");
        assert_eq!(upstream.received().len(), total);
    }
}

#[test]
fn the_users_own_scripts_and_views_have_no_cap() {
    let upstream = Upstream::answering(json!({}));
    let sandbox = shop(&upstream);
    sandbox.write("tidy.js", AT_ONCE);
    snapshot!(sandbox.run(&["run", "api.json", "tidy.js"]).ok(), @"
    OK
    writes: orders_delete 200 ×40
    ");
    let view = format!("view.tidy = {{ version = 1, safe = false, script = \"{IN_TURN}\" }}");
    sandbox.write("apis.toml", format!("[api.shop]\nsource = 'api.json'\n{view}"));
    sandbox.mcp(&["apis.toml"]).tool("tidy", json!({})).unwrap();
    assert_eq!(upstream.received().len(), 80);
}

#[test]
fn the_result_lists_writes_whose_failure_the_script_passed_over() {
    let upstream = Upstream::new(|request| match request.path() {
        "/orders/3" => Sent::json(json!({"message": "shipped"})).status(409),
        "/orders/4" => Sent::json(json!({"ok": false, "error": "locked"})),
        _ => Sent::json(json!({})),
    });
    let sandbox = shop(&upstream);
    let code = "for (const id of [1, 2, 3, 4]) await request('orders_delete', {id}); return 'all gone'";
    snapshot!(sandbox.mcp(&["api.json"]).tool("run_script", json!({"code": code})).unwrap(), @"
    OK
    writes: orders_delete 200 ×2, orders_delete 409, orders_delete 200 with an error

    all gone
    ");
}
