//! Where `APILENS_AUTH_TOKEN` may go.

use serde_json::json;

use super::{Team, WITH_TOKEN};
use crate::support::{Sandbox, Sent, Upstream, assert_has};

/// Answers as a team's server that has no result, and no operation.
fn greeting(admits: &'static str) -> Upstream {
    Upstream::new(move |request| match &*request.method {
        "GET" => Sent::json(json!({"apilens": "0.1.0", "admits": admits})),
        _ => Sent::json(json!({"ended": {"output": {"remarks": [], "failure": "none", "lacks_result": true}}})),
    })
}

fn tokens(server: &Upstream) -> Vec<String> {
    server.received().iter().filter_map(|request| Some(request.header("authorization")?.into())).collect()
}

#[test]
fn the_token_goes_only_to_the_given_server_when_it_is_apilens_and_asks() {
    let call = |address: &str| Sandbox::new().run_with(&WITH_TOKEN, &["call", address, "it"]);
    let other =
        Upstream::new(|_| Sent::json(json!({})).status(401).header("WWW-Authenticate", "Bearer realm=\"apilens\""));
    let (open, asking) = (greeting("anyone"), greeting("token"));
    let target = asking.url() + "/apilens-commands";
    let moving = Upstream::new(move |_| Sent::json(json!({})).status(307).header("Location", &target));
    call(&other.url()).failed(1);
    call(&open.url()).failed(1);
    assert_has(&call(&moving.url()).failed(2), &["redirects"]);
    assert!([&other, &open, &asking, &moving].iter().all(|server| tokens(server).is_empty()));
    call(&asking.url()).failed(1);
    assert_eq!(tokens(&asking), ["Bearer made-up-team-token"]);
}

#[test]
fn the_token_is_not_sent_over_plain_http_to_another_machine() {
    // As a proxy, it stands in for that machine.
    let proxy = greeting("token");
    let variables = [WITH_TOKEN[0], ("HTTP_PROXY", &proxy.url())];
    assert_has(
        &Sandbox::new().run_with(&variables, &["call", "http://team.test", "it"]).failed(1),
        &["only over HTTPS"],
    );
    assert_eq!((proxy.received().len(), tokens(&proxy).len()), (1, 0));
}

#[test]
fn read_sends_a_server_only_the_token_that_it_was_sent_before() {
    let (sandbox, server) = (Sandbox::new(), greeting("token"));
    sandbox.run_with(&WITH_TOKEN, &["call", &server.url(), "it"]).failed(1);
    sandbox.run_with(&[("APILENS_AUTH_TOKEN", "for-another-server")], &["read", "r_0000000000000"]).failed(1);
    assert_eq!(tokens(&server), ["Bearer made-up-team-token"]);
}

#[test]
fn a_missing_or_wrong_token_is_named() {
    let team = Team::start(&[]);
    for token in ["", "${APILENS_AUTH_TOKEN}", "wrong"] {
        let run =
            team.teammate.run_with(&[("APILENS_AUTH_TOKEN", token)], &["call", &team.server.url(""), "listOrders"]);
        assert_has(&run.failed(1), &["APILENS_AUTH_TOKEN"]);
    }
    assert!(team.api.received().is_empty());
}
