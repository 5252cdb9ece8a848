//! `install` with the server as its source, always under a temporary home.

use serde_json::{Value, json};

use super::{TOKEN, Team, WITH_TOKEN};
use crate::support::server::Server;
use crate::support::{Client, assert_has, assert_lacks, shop};

fn entry(team: &Team, host: &str) -> Value {
    let run = team.run("install", &["--client", host, "--name", "shop", "--dry-run"]);
    assert_lacks(&format!("{run:?}"), &[TOKEN, "warning"]);
    let settings = run.json();
    settings.get("servers").unwrap_or(&settings["mcpServers"])["shop"].clone()
}

#[test]
fn each_host_gets_the_servers_address_and_the_tokens_place() {
    let team = Team::start(&[]);
    let url = team.server.url("/mcp");
    let headers = |prefix: &str| json!({"Authorization": format!("Bearer ${{{prefix}APILENS_AUTH_TOKEN}}")});
    assert_eq!(entry(&team, "claude-code"), json!({"type": "http", "url": url, "headers": headers("")}));
    assert_eq!(entry(&team, "vscode"), json!({"type": "http", "url": url, "headers": headers("env:")}));
    assert_eq!(entry(&team, "cursor"), json!({"url": url, "headers": headers("env:")}));
    assert_eq!(entry(&team, "gemini"), json!({"httpUrl": url, "headers": headers("")}));
    let codex = team.run("install", &["--client", "codex", "--name", "shop", "--dry-run"]).ok();
    assert_eq!(codex, format!("[mcp_servers.shop]\nurl = \"{url}\"\nbearer_token_env_var = \"APILENS_AUTH_TOKEN\"\n"));

    let desktop = entry(&team, "claude-desktop");
    assert_eq!(desktop["env"], json!({"APILENS_AUTH_TOKEN": ""}));
    let arguments: Vec<_> = desktop["args"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    let mut command = team.teammate.command(&arguments);
    command.envs(WITH_TOKEN);
    Client::legacy(command, json!({})).tool("getOrder", json!({"id": "7"})).unwrap();
}

#[test]
fn an_entry_is_repeated_but_never_turned_to_another_server() {
    let (team, (sandbox, _api)) = (Team::start(&[]), shop());
    let open = Server::start(&sandbox, &["api.json"]);
    for (host, file) in [("cursor", ".cursor/mcp.json"), ("codex", ".codex/config.toml")] {
        team.run("install", &["--client", host]).ok();
        let written = team.teammate.read(file);
        assert_has(&team.run("install", &["--client", host]).stderr, &["already"]);
        assert_has(&team.teammate.run(&["install", &open.url(""), "--client", host]).failed(1), &["another server's"]);
        team.run("install", &["--client", host, "--read-only"]).failed(2);
        assert_eq!(team.teammate.read(file), written);
        assert_lacks(&sandbox.run(&["install", &open.url("/mcp"), "--client", host, "--dry-run"]).ok(), &["TOKEN"]);
    }
}
