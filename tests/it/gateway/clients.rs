//! The official MCP clients list tools and make a confirmed call, in both generations of the protocol.

use std::process::Command;

use serde_json::json;

use super::shop;
use crate::support::{Finished, Upstream};

fn check(client: impl Fn(&str, &str) -> Command) {
    let installed = std::env::var("APILENS_TEST_CLIENTS").expect("source .ci/install first");
    for (generation, version) in [("modern", "2026-07-28"), ("legacy", "2025-11-25")] {
        let upstream = Upstream::answering(json!({"id": 1}));
        let sandbox = shop(&upstream);
        let mut command = client(&installed, concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients"));
        command.args([generation, env!("CARGO_BIN_EXE_apilens"), "mcp", "api.json", "--confirm"]);
        let output = command.current_dir(sandbox.path()).env("APILENS_HOME", sandbox.path()).output().unwrap();
        assert_eq!(Finished::from(output).json(), json!([version, 8, "200 OK\n{\"id\":1}"]));
        assert_eq!(upstream.received().len(), 1);
    }
}

#[test]
#[ignore = "needs Node"]
fn typescript() {
    check(|installed, scripts| {
        let mut command = Command::new("node");
        command.args([&format!("{scripts}/client.mjs"), installed]);
        command
    });
}

#[test]
#[ignore = "needs Python"]
fn python() {
    check(|installed, scripts| {
        let mut command = Command::new(format!("{installed}/python/bin/python"));
        command.arg(format!("{scripts}/client.py"));
        command
    });
}
