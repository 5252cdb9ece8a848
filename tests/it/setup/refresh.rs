//! Logins that stay fresh.

use std::process::Stdio;

use serde_json::json;

use super::provider::{Provider, SECRETS, log_in};
use crate::support::{Finished, Sandbox, assert_lacks, snapshot};

/// A life that is over before the next process starts.
const FLEETING: Option<f64> = Some(0.000_01);

#[test]
fn a_token_at_the_end_of_its_life_is_replaced_before_it_is_sent() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    provider.state().life = FLEETING;
    log_in(&sandbox, &["api.json"]).ok();
    for _ in 0..2 {
        sandbox.run(&["call", "api.json", "list"]).ok();
    }
    assert_eq!((provider.requests_for("/orders"), provider.state().refreshes), (2, 1));
}

#[test]
fn a_401_brings_one_refresh_and_no_more() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    log_in(&sandbox, &["api.json"]).ok();
    let mut client = sandbox.mcp(&["api.json"]);

    provider.state().is_access_revoked = true;
    assert_lacks(&client.tool("create", json!({})).unwrap(), SECRETS);
    assert_eq!((provider.requests_for("/orders"), provider.state().refreshes), (2, 1));

    provider.state().refuses_every_token = true;
    snapshot!(client.tool("list", json!({})).unwrap_err(), @r#"
    401 Unauthorized
    Ask the user to run: apilens login [SANDBOX]/api.json
    {"message":"who are you?"}
    "#);
    assert_eq!((provider.requests_for("/orders"), provider.state().refreshes), (4, 2));
}

#[test]
fn eight_processes_refresh_once_between_them() {
    let sandbox = Sandbox::new();
    let provider = Provider::new(&sandbox);
    provider.state().life = FLEETING;
    log_in(&sandbox, &["api.json"]).ok();
    // The first race is started by the token's age, and the others by a 401.
    for round in 1..=3 {
        let start = |_| {
            sandbox
                .command(&["call", "api.json", "list"])
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap()
        };
        for child in std::array::from_fn::<_, 8, _>(start) {
            Finished::from(child.wait_with_output().unwrap()).ok();
        }
        assert_eq!(provider.state().refreshes, round);
        provider.state().is_access_revoked = true;
    }
}
