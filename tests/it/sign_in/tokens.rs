//! Bearer tokens from a file and from a command.

use std::path::PathBuf;

use serde_json::json;

use super::{SECRET, admitting, bearer, hive, look, secured};
use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks};

/// An API that admits only the token that the file `valid` holds at the time.
fn api(sandbox: &Sandbox) -> Upstream {
    let valid: PathBuf = sandbox.write("valid", SECRET);
    let api = Upstream::new(move |request| {
        let answer = admitting(request, &format!("Bearer {}", std::fs::read_to_string(&valid).unwrap()));
        let paths = json!({"/hive": {"get": {"operationId": "look"}}});
        match answer {
            Sent::Whole { status: 200, .. } if request.path() == "/openapi.json" => {
                Sent::json(secured("/", paths, bearer()))
            }
            answer => answer,
        }
    });
    hive(sandbox, &api.url(), bearer());
    api
}

#[test]
fn a_token_file_is_read_for_each_call_and_its_token_is_hidden() {
    let sandbox = Sandbox::new();
    let api = api(&sandbox);
    let mut client = sandbox.mcp(&["api.json", "--bearer-token-file", "token"]);
    for (before, after) in [("", "\n"), ("\u{feff}", "\r\n"), ("Bearer ", "")] {
        let token = format!("{}-{SECRET}", api.received().len());
        sandbox.write("valid", &token);
        sandbox.write("token", format!("{before}{token}{after}"));
        assert_lacks(&client.tool("look", json!({})).unwrap(), &[SECRET]);
    }
    sandbox.write("valid", "another");
    assert_has(&client.tool("look", json!({})).unwrap_err(), &["rejected the token in --bearer-token-file"]);
    assert_eq!(api.received().len(), 4, "the same token was sent twice");
}

#[test]
fn a_faulty_token_file_is_named_and_not_quoted() {
    let sandbox = Sandbox::new();
    let api = api(&sandbox);
    let options = ["--bearer-token-file", "token.txt"];
    assert_has(&look(&sandbox, &options).failed(1), &["token.txt"]);
    for content in [String::new(), format!("user = ann\nsecret = {SECRET}"), SECRET.repeat(5000)] {
        sandbox.write("token.txt", content);
        let error = look(&sandbox, &options).failed(1);
        assert_has(&error, &["token.txt must hold one token"]);
        assert_lacks(&error, &[SECRET]);
    }
    assert_has(&look(&sandbox, &[&options[..], &["--bearer-token", "x"]].concat()).failed(2), &["only one of"]);
    assert!(api.received().is_empty());
}

#[test]
fn a_token_file_also_opens_the_document() {
    let sandbox = Sandbox::new();
    let api = api(&sandbox);
    assert_has(&sandbox.run(&["call", &api.url(), "look", "--bearer-token-file", "valid"]).ok(), &["buzzing"]);
}

#[cfg(unix)]
mod commands {
    use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

    use super::*;

    /// Leaves a mark for each run.
    const COMMAND: &str = "sh -c 'printf . >> runs; cat valid'";

    #[test]
    fn a_command_runs_once_and_again_when_its_token_is_refused_or_expires() {
        let sandbox = Sandbox::new();
        let api = api(&sandbox);
        let mut client = sandbox.mcp(&["api.json", "--bearer-token-command", COMMAND]);
        assert!(!sandbox.path().join("runs").exists(), "it ran before it was needed");
        let mut call = |name| {
            assert_lacks(&client.tool(name, json!({})).unwrap(), &[SECRET]);
            (sandbox.read("runs").len(), api.received().len())
        };
        assert_eq!([call("look"), call("look")], [(1, 1), (1, 2)]);
        sandbox.write("valid", format!("second-{SECRET}"));
        assert_eq!(call("feed"), (2, 4));
        sandbox.write("valid", format!("head.{}.{SECRET}", BASE64_URL_SAFE_NO_PAD.encode(r#"{"exp": 1000}"#)));
        assert_eq!([call("look"), call("look")], [(3, 6), (4, 7)]);
    }

    #[test]
    fn no_shell_reads_a_command() {
        let sandbox = Sandbox::new();
        let api = api(&sandbox);
        look(&sandbox, &["--bearer-token-command", "printf %s $HOME;`true`>file"]).failed(1);
        assert_eq!(api.last().header("authorization"), Some("Bearer $HOME;`true`>file"));
    }

    #[test]
    fn a_command_in_a_file_runs_only_when_the_command_line_allows_it() {
        let sandbox = Sandbox::new();
        api(&sandbox);
        sandbox.write("clone/valid", SECRET);
        let table = format!("[api.shop]\nsource = '../api.json'\nbearer_token_command = \"{COMMAND}\"");
        let call = |options: &[&str]| sandbox.run(&[&["call", "clone/apis.toml", "look"], options].concat());
        sandbox.write("clone/apis.toml", format!("allow_commands = true\n{table}"));
        assert_has(&call(&[]).failed(2), &["cannot allow its own commands"]);
        sandbox.write("clone/apis.toml", table);
        assert_has(&call(&[]).failed(1), &["--allow-commands"]);
        assert!(!sandbox.path().join("clone/runs").exists());
        call(&["--allow-commands"]).ok();
        assert_eq!(sandbox.read("clone/runs"), ".");
    }

    #[test]
    fn a_command_that_fails_says_why_and_shows_no_token() {
        let sandbox = Sandbox::new();
        let api = api(&sandbox);
        let cases = [
            ("sh -c 'cat valid; cat valid >&2; echo \" has lapsed\" >&2; exit 3'", "[apilens:redacted] has lapsed"),
            ("no-such-program-here", "cannot run `no-such-program-here`"),
            ("true", "must print one token"),
            ("sleep 60", "did not end in time"),
        ];
        for (command, cause) in cases {
            let timeout = if command.starts_with("sleep") { "0.2" } else { "60" };
            let error = look(&sandbox, &["--bearer-token-command", command, "--timeout", timeout]).failed(1);
            assert_has(&error, &[cause]);
            assert_lacks(&error, &[SECRET]);
        }
        assert_has(&look(&sandbox, &["--bearer-token-command", "cat 'open"]).failed(2), &["close each quote"]);
        assert!(api.received().is_empty());
    }
}
