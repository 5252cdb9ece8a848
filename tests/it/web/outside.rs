//! Other people's checkers and clients, which `.ci/install` installs.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::browser::published;
use crate::support::server::Server;
use crate::support::{Finished, MARKUP, Sandbox, assert_has, shop};

/// The first two need a tool that exists only to demand a capability, and the last needs prompts.
const BASELINE: &str = "server:
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - caching:sep-2549-prompts-list-caching-hints
";

fn tool(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("APILENS_WEB_TOOLS").expect("source .ci/install first")).join(path)
}

pub fn node(sandbox: &Sandbox, script: PathBuf, arguments: &[&str]) -> Finished {
    let mut command = Command::new(tool("node/bin/node"));
    command.arg(script).args(arguments).current_dir(sandbox.path()).env("HOME", sandbox.path());
    command.env("NODE_PATH", tool("node_modules")).output().unwrap().into()
}

pub fn client(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    node(sandbox, PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/it/web/clients.cjs"), arguments).json()
}

#[test]
#[ignore = "needs Node and the MCP conformance suite"]
fn the_conformance_scenarios_pass() {
    let (sandbox, upstream) = shop();
    // The suite calls tools of these names. The second is a write, and so asks for a confirmation.
    let probes =
        json!({"get": {"operationId": "test_logging_tool"}, "post": {"operationId": "test_streaming_elicitation"}});
    sandbox.api(&upstream, json!({"/probe": probes}));
    sandbox.write("baseline.yml", BASELINE);
    let server = Server::start(&sandbox, &["api.json", "--confirm"]);
    let modern = "server-stateless tools-list resources-list caching http-header-validation dns-rebinding-protection \
                  sep-2164-resource-not-found server-sse-multiple-streams";
    let legacy = "server-initialize ping tools-list resources-list dns-rebinding-protection";
    for (version, scenarios) in [("2026-07-28", modern), ("2025-11-25", legacy)] {
        for scenario in scenarios.split(' ') {
            let url = server.url("/mcp");
            let arguments = [
                "server",
                "--url",
                &url,
                "--spec-version",
                version,
                "--scenario",
                scenario,
                "--expected-failures",
                "baseline.yml",
            ];
            let said = node(&sandbox, tool("node_modules/.bin/conformance"), &arguments).ok();
            assert_has(&said, &["Baseline check passed"]);
        }
    }
}

#[test]
#[ignore = "needs Node and the MCP client"]
fn the_official_client_confirms_a_write_in_both_generations() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json", "--confirm"]);
    for generation in ["legacy", "modern"] {
        let seen = client(&sandbox, &["confirm", &server.url("/mcp"), generation]);
        assert_has(seen["question"].as_str().unwrap(), &["DELETE"]);
        assert_has(seen["text"].as_str().unwrap(), &["200 OK"]);
    }
    assert_eq!(upstream.received().len(), 2);
}

#[test]
#[ignore = "needs Node and @drupal/linkset"]
fn an_independent_parser_reads_the_catalog() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json"]);
    let links = client(&sandbox, &["linkset", &server.url("/.well-known/api-catalog")]);
    assert_eq!(links["item"], json!([upstream.url(), server.url("/mcp")]));
    assert_eq!(links["service-desc"], json!([server.url("/openapi.json"), server.url("/mcp/server-card")]));
}

#[test]
#[ignore = "needs the agentskills validator"]
fn the_validator_accepts_a_skill_whatever_the_title() {
    let (sandbox, _upstream) = shop();
    for (title, name) in [("Shop --- <\"v2\"> #1: it's new", "shop-v2-1-it-s-new-api"), ("注文", "api")] {
        let mut api: Value = serde_json::from_str(&sandbox.read("api.json")).unwrap();
        api["info"]["title"] = title.into();
        sandbox.write("api.json", api.to_string());
        sandbox.run(&["skill", "api.json", "--pointer", "run---book.md"]).ok();
        let folder = sandbox.path().join(".claude/skills").join(name);
        let said = Command::new(tool("python/bin/agentskills")).arg("validate").arg(folder).output().unwrap();
        assert_has(&Finished::from(said).ok(), &["Valid skill"]);
    }
}

#[test]
#[ignore = "needs Node and Chromium"]
fn pages_and_webmcp_work_in_chromium() {
    let (sandbox, upstream) = shop();
    let server = Server::start(&sandbox, &["api.json", "--auth-token", "token-of-ann", "--confirm"]);
    let (_host, files) = published(&sandbox);

    for (site, is_live) in [(server.url("/"), true), (files, false)] {
        let seen = client(&sandbox, &["browse", &site, "token-of-ann"]);
        assert_eq!((&seen["faults"], &seen["hit"]), (&json!([]), &json!(false)), "{seen:#}");
        assert_has(seen["page"].as_str().unwrap(), &["Get an order", MARKUP]);
        assert_has(seen["results"]["search_operations"].as_str().unwrap(), &["cancelOrder"]);
        assert_has(seen["results"]["describe_operation"].as_str().unwrap(), &["id: string"]);
        assert_eq!(seen["results"]["cancelOrder"].as_str().is_some_and(|text| text.contains("200 OK")), is_live);
    }
    assert_eq!(upstream.received().iter().map(|request| &*request.method).collect::<Vec<_>>(), ["DELETE"]);
}
