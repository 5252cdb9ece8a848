use serde_json::json;

use super::{TOKEN, Team, WITH_TOKEN};
use crate::support::server::Server;
use crate::support::{Sandbox, Sent, Upstream, assert_has, handle, shop};

#[test]
fn a_command_prints_through_the_server_what_it_prints_without_one() {
    let team = Team::start(&["--scripts"]);
    for machine in [&team.operator, &team.teammate] {
        machine.write("count.js", "return (await call('listOrders')).length");
    }
    for line in [
        "search orders --limit 1",
        "search staff --json",
        "describe getOrder",
        "describe getOrder --json",
        "describe nothing",
        "call getOrder id=7",
        "call getOrder",
        "call cancelOrder id=7 --dry-run",
        "call listOrders --raw",
        "call listOrders --format csv --fields id",
        "call listOrders --jq length --pages all",
        "call listOrders --jq .[0].note --raw",
        "run count.js",
        "run count.js --json",
    ] {
        let words: Vec<_> = line.split(' ').collect();
        let direct = team.operator.run(&[&[words[0], "api.json"], &words[1..]].concat());
        assert_eq!(team.run(words[0], &words[1..]).to_string(), direct.to_string(), "{line}");
    }
    assert_has(&team.run("search", &["--tag", "admin"]).ok(), &["listStaff"]);
}

#[test]
fn the_apis_error_is_printed_and_fails_the_command() {
    let (sandbox, api) = (Sandbox::new(), Upstream::new(|_| Sent::json(json!({"message": "Gone"})).status(410)));
    sandbox.api(&api, json!({"/it": {"get": {"operationId": "it"}}}));
    let server = Server::start(&sandbox, &["api.json"]);
    let run = sandbox.run(&["call", &server.url("/mcp"), "it"]);
    assert_has(&run.stdout, &["Gone"]);
    assert_has(&run.failed(1), &["the API answered 410"]);
}

#[test]
fn read_finds_the_servers_handles_and_files_are_saved_on_this_machine() {
    let team = Team::start(&[]);
    let result = handle(&team.run("call", &["listOrders", "--budget", "200"]).ok());
    let read = |words: &[&str]| team.teammate.run_with(&WITH_TOKEN, &[&["read"], words].concat());
    assert_has(&read(&[&result, "--offset", "399"]).ok(), &["order number 399"]);
    assert_eq!(read(&[&team.server.url(""), &result, "--jq", "length", "--raw"]).ok(), "400\n");
    read(&["r_0000000000000"]).failed(1);

    read(&[&result, "--jq", ".[1].note", "--files", ".", "--save", "note.json"]).ok();
    assert_eq!(team.teammate.read("note.json"), "order number 1");
    assert_has(
        &team.run("call", &["cancelOrder", "id=7", "--files", ".", "--save", "note.json"]).failed(1),
        &["exists"],
    );
    assert_eq!(team.api.received().len(), 1);
    assert_has(&team.run("call", &["getOrder", "id=7", "--files", ".", "--save", "7.json"]).ok(), &["saved 8 bytes"]);
    assert!(team.teammate.path().join("7.json").exists() && !team.operator.path().join("7.json").exists());
}

#[test]
fn an_option_that_cannot_take_effect_through_a_server_is_refused() {
    let team = Team::start(&[]);
    let options =
        "--read-only|--mock|--confirm|--base-url=http://127.0.0.1:1|--bearer-token=a|--deny=a|--tag=a|--files=.|-HA:b";
    for option in options.split('|') {
        assert_has(
            &team.run("call", &["cancelOrder", "id=7", option]).failed(2),
            &["cannot take effect", "openapi.json"],
        );
    }
    team.run("mcp", &["--read-only"]).failed(2);
    assert!(team.api.received().is_empty());

    let variables = [WITH_TOKEN[0], ("APILENS_BEARER_TOKEN", "for-another-api")];
    let run = team.teammate.run_with(&variables, &["call", &team.server.url(""), "getOrder", "id=7"]);
    assert_has(&run.stderr, &["APILENS_BEARER_TOKEN is not used"]);
    assert_eq!(team.api.last().header("authorization"), None);
    team.run("call", &["getOrder", "id=7", "-H", "X-Upstream-Authorization: Bearer my-own"]).ok();
    assert_eq!(team.api.last().header("authorization"), Some("Bearer my-own"));
}

#[test]
fn commands_obey_the_servers_settings_and_the_callers_limits() {
    let (sandbox, api) = shop();
    let caller = format!("[caller.reader]\ntoken = '{TOKEN}'\nread_only = true\ndeny = ['listStaff']");
    sandbox.write("apis.toml", format!("scripts = true\n[api.shop]\nsource = 'api.json'\n{caller}"));
    sandbox.write("cancel.js", "await call('cancelOrder', {id: '7'})");
    let server = Server::start(&sandbox, &["apis.toml"]);
    let run =
        |command: &str, words: &[&str]| sandbox.run_with(&WITH_TOKEN, &[&[command, &server.url("")], words].concat());
    run("call", &["cancelOrder", "id=7"]).failed(1);
    run("run", &["cancel.js"]).failed(1);
    run("describe", &["listStaff", "--json"]).failed(1);
    assert!(!run("search", &["staff", "--json"]).stdout.contains("listStaff"));
    assert!(api.received().is_empty());

    let team = Team::start(&["--scripts=false"]);
    team.teammate.write("one.js", "return 1");
    assert_has(&team.run("run", &["one.js"]).failed(1), &["runs no scripts"]);
}

#[test]
fn a_write_that_needs_confirming_waits_for_the_callers_answer() {
    let team = Team::start(&["--confirm"]);
    team.run("call", &["cancelOrder", "id=7"]).failed(1);
    let authorization = format!("Bearer {TOKEN}");
    let post = |message: serde_json::Value| {
        team.server.send("POST", "/apilens-commands", &[("Authorization", &authorization)], &message.to_string())
    };
    for (accepts, sent) in [(false, 0), (true, 1)] {
        let call = json!({"call": {"operation": "cancelOrder", "arguments": {"id": "7"}}});
        let mut events = post(json!({"command": {"command": call, "can_ask": true}}));
        let question = events.json_line()["question"].take();
        assert_has(question["request"].as_str().unwrap(), &["DELETE", "/orders/7"]);
        assert_eq!(post(json!({"answer": {"question": question["id"], "accepts": accepts}})).status, 202);
        assert_eq!(events.json_line()["ended"]["output"]["failure"].is_null(), accepts);
        assert_eq!(team.api.received().len(), sent);
    }
}

#[test]
fn no_web_page_can_send_a_command() {
    let (sandbox, api) = shop();
    let server = Server::start(&sandbox, &["api.json", "--public-docs"]);
    let message = json!({"command": {"command": {"call": {"operation": "listOrders"}}, "can_ask": false}});
    let answer = server.send("POST", "/apilens-commands", &[("Origin", "https://else.test")], &message.to_string());
    assert_eq!((answer.status, api.received().len()), (403, 0));
}

#[test]
fn a_server_is_not_bypassed_when_it_is_down_or_one_of_its_pages_is_named() {
    let (sandbox, api) = shop();
    let server = Server::start(&sandbox, &["api.json", "--mock"]);
    let (address, caller, lister) = (server.url(""), Sandbox::new(), Sandbox::new());
    caller.run(&["call", &address, "cancelOrder", "id=7"]).ok();
    assert_has(&caller.run(&["call", &server.url("/llms.txt"), "cancelOrder", "id=7"]).failed(2), &["is a page of"]);
    // This keeps copies of the server's catalog and document, which name the real API.
    for machine in [&caller, &lister] {
        machine.run(&["dump-operations", &address]).ok();
    }
    drop(server);
    for machine in [&caller, &lister] {
        machine.run(&["call", &address, "cancelOrder", "id=7"]).failed(1);
    }
    assert!(api.received().is_empty());
}
