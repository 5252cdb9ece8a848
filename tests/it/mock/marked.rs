//! A made-up answer never passes for a real one.

use serde_json::json;

use crate::support::server::Server;
use crate::support::{SAMPLE, Sandbox, assert_has, snapshot};

#[test]
fn every_form_of_a_result_says_that_it_is_mocked() {
    let sandbox = Sandbox::new();
    for flags in ["--fields=id", "--jq=.total", "--json", "--raw", "--format=csv", "--budget=100", "--pages=all"] {
        let called = sandbox.run(&["call", SAMPLE, "orders_list", "--mock", flags]);
        assert_has(&called.to_string(), &["exit 0", "mocked"]);
    }
    let mut client = sandbox.mcp(&[SAMPLE, "--mock"]);
    let result = crate::support::handle(&client.call("orders_list", json!({})).unwrap());
    assert_has(&client.tool("read_result", json!({"result": result, "jq": ".total"})).unwrap(), &["mocked"]);
    let code = "await call('orders_cancel', {order_id: 'ord_1001', reason: 'fraud'}); return 'cancelled'";
    snapshot!(client.tool("run_script", json!({"code": code})).unwrap(), @"
    OK
    mocked: nothing was sent · writes: orders_cancel 204

    cancelled
    ");
}

#[test]
fn the_instructions_and_the_pages_say_which_apis_are_mocked() {
    let sandbox = Sandbox::new();
    let tables = format!("[api.draft]\nsource = '{SAMPLE}'\nmock = true\n[api.live]\nsource = '{SAMPLE}'");
    sandbox.write("apis.toml", tables);
    snapshot!(sandbox.mcp(&["apis.toml"]).greeting["instructions"].as_str().unwrap(), @"Tools for the APIs draft, live. Answers of draft are mocked: they are made up, and nothing is sent or changed.");
    let server = Server::start(&sandbox, &["apis.toml"]);
    for page in ["/", "/llms.txt", "/operations/draft_orders_list"] {
        assert_has(&server.get(page, &[]).text(), &["mocked"]);
    }
}

#[test]
fn a_made_up_error_field_does_not_fail_a_mocked_success() {
    let sandbox = Sandbox::new();
    let schema = json!({"required": ["success"], "properties": {"success": {"enum": [false]}}});
    let responses = json!({"200": {"content": {"application/json": {"schema": schema}}}});
    let paths = json!({"/checks": {"post": {"responses": responses}}});
    sandbox.write("api.json", crate::support::document("http://127.0.0.1", paths).to_string());
    assert_has(&sandbox.run(&["call", "api.json", "POST /checks", "--mock"]).ok(), &[r#""success":false"#]);
}
