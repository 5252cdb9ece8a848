//! The password flow, further parameters, issuers with a path, and logins that might be lost.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use super::{SECRET, admitting, form, hive, look, refused, requests_for, secured};
use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks, everything_in};

const USER: &str = "ann:a:made-up-5521-abcdef";

fn password_scheme(token_url: &str) -> Value {
    json!({"type": "oauth2", "flows": {"password": {"tokenUrl": token_url, "scopes": {}}}})
}

/// An API like FastAPI's, and the number of its only valid token.
fn provider() -> (Upstream, Arc<AtomicUsize>) {
    let valid = Arc::new(AtomicUsize::new(0));
    let shared = Arc::clone(&valid);
    let api = Upstream::new(move |request| match form(request).get("password") {
        Some(password) if format!("ann:{password}") == USER => {
            Sent::json(json!({"access_token": format!("granted-{}", shared.fetch_add(1, SeqCst) + 1)}))
        }
        Some(password) => Sent::json(json!({"detail": format!("{password} is wrong")})).status(401),
        None => admitting(request, &format!("Bearer granted-{}", shared.load(SeqCst))),
    });
    (api, valid)
}

#[test]
fn the_password_flow_needs_no_login_and_renews_its_token() {
    let (sandbox, (api, valid)) = (Sandbox::new(), provider());
    hive(&sandbox, &(api.url() + "/v1"), password_scheme("token"));
    let mut client = sandbox.mcp(&["api.json", "--oauth-user", USER]);
    for logins in [1, 2] {
        for name in ["feed", "look"] {
            assert_lacks(&client.tool(name, json!({})).unwrap(), &["granted-"]);
        }
        assert_eq!(requests_for(&api, "POST", "/v1/token"), logins);
        valid.fetch_add(1, SeqCst);
    }
    assert_eq!(api.received()[0].text(), format!("grant_type=password&username=ann&password=a%3A{SECRET}"));
    assert_lacks(&everything_in(&sandbox.path().join("state")), &[SECRET]);
}

#[test]
fn a_refused_password_is_not_tried_again_by_the_next_command() {
    let (sandbox, (api, _)) = (Sandbox::new(), provider());
    hive(&sandbox, &api.url(), password_scheme("/token"));
    let wrong = || look(&sandbox, &["--oauth-user", "ann:mistyped-7731"]).failed(1);
    assert_has(&wrong(), &["401 Unauthorized ([apilens:redacted] is wrong)"]);
    for _ in 0..3 {
        assert_has(&wrong(), &["so that the account is not locked"]);
    }
    assert_eq!(api.received().len(), 1);

    // Once the wait is over there is one more try, and a longer wait.
    let file = sandbox.path().join("state/cache/refused").read_dir().unwrap().next().unwrap().unwrap().path();
    let end_of_wait = || {
        let pause: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        pause["until"]["secs_since_epoch"].as_u64().unwrap()
    };
    let first = end_of_wait();
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace(&first.to_string(), "0")).unwrap();
    assert_has(&wrong(), &["401 Unauthorized"]);
    assert!(end_of_wait() >= first + 90);
    look(&sandbox, &["--oauth-user", USER]).ok();
    assert_has(&look(&sandbox, &["--oauth-flow", "password"]).failed(1), &["--oauth-user"]);
    assert_has(&look(&sandbox, &["--oauth-user", SECRET]).failed(1), &["must be USER:PASSWORD"]);
}

#[test]
fn a_document_that_was_found_cannot_send_the_password_elsewhere() {
    let (sandbox, (elsewhere, _)) = (Sandbox::new(), provider());
    let paths = json!({"/hive": {"get": {"operationId": "look"}}});
    let document = secured("/", paths, password_scheme(&(elsewhere.url() + "/token")));
    let app = Upstream::new(move |request| match request.path() {
        "/openapi.json" => Sent::json(document.clone()),
        _ => Sent::json(json!({})).status(404),
    });
    assert_has(
        &sandbox.run(&["call", &app.url(), "look", "--oauth-user", USER]).failed(1),
        &["--oauth-token-endpoint"],
    );
    assert!(elsewhere.received().is_empty());
}

#[test]
fn a_login_keeps_its_parameters_and_warns_when_it_cannot_be_refreshed() {
    let sandbox = Sandbox::new();
    let api = Upstream::new(|request| match (request.path(), form(request).get("grant_type").map(String::as_str)) {
        ("/brief", _) => Sent::json(json!({"access_token": "old", "expires_in": 300})),
        (_, Some("password")) => Sent::json(json!({"access_token": "old", "refresh_token": "again"})),
        (_, Some(_)) => Sent::json(json!({"access_token": "new"})),
        _ => admitting(request, "Bearer new"),
    });
    let login = ["login", "api.json", "--oauth-user", USER, "--oauth-param", "audience=urn:hives?zone=1"];
    hive(&sandbox, &api.url(), password_scheme("/brief"));
    assert_has(&sandbox.run(&login).stderr, &["warning: no refresh token came, so this login ends in 5 minutes"]);
    hive(&sandbox, &api.url(), password_scheme("/token"));
    assert_lacks(&sandbox.run(&login).stderr, &["warning"]);

    look(&sandbox, &[]).ok();
    let asked = api.received().into_iter().filter(|request| request.path() == "/token");
    assert_eq!(asked.map(|request| form(&request)["audience"].clone()).collect::<Vec<_>>(), ["urn:hives?zone=1"; 2]);
    assert_has(&look(&sandbox, &["--oauth-param", "grant_type=other"]).failed(2), &["a field of the flow itself"]);
}

#[test]
fn an_issuer_with_a_path_is_found_before_that_of_its_host() {
    let sandbox = Sandbox::new();
    let api = Upstream::new(|request| match request.path() {
        "/realms/bees/.well-known/openid-configuration" | "/.well-known/oauth-authorization-server/wasps" => {
            Sent::json(json!({"token_endpoint": "/tenant/token"}))
        }
        "/.well-known/openid-configuration" => Sent::json(json!({"token_endpoint": "/root/token"})),
        "/tenant/token" => Sent::json(json!({"access_token": "granted"})),
        path if path.ends_with("/hive") => admitting(request, "Bearer granted"),
        _ => refused().status(404),
    });
    hive(&sandbox, &api.url(), Value::Null);
    let cases = [
        ("--oauth-issuer", "/realms/bees/"),
        ("--oauth-issuer", "/wasps"),
        ("--oauth-authorization-endpoint", "/realms/bees/protocol/openid-connect/auth"),
        ("--base-url", "/realms/bees/api"),
    ];
    for (option, path) in cases {
        look(&sandbox, &["--oauth-user", USER, option, &(api.url() + path)]).ok();
    }
}

#[test]
fn install_and_skill_write_no_password_and_no_secret_parameter() {
    let sandbox = Sandbox::new();
    hive(&sandbox, "http://127.0.0.1:1", password_scheme("/token"));
    let assertion = format!("client_assertion={SECRET}:x");
    let options = ["--oauth-user", USER, "--oauth-param", &assertion, "--oauth-param", "audience=hives"];
    for command in [&["install", "api.json", "--client", "cursor"][..], &["skill", "api.json"]] {
        let finished = sandbox.run(&[command, &options].concat());
        assert_lacks(&finished.to_string(), &[SECRET]);
        finished.ok();
    }
    assert_has(&sandbox.read(".cursor/mcp.json"), &["APILENS_OAUTH_USER", "APILENS_OAUTH_PARAM", "audience=hives"]);
    assert_lacks(&everything_in(sandbox.path()), &[SECRET]);
}

#[test]
#[cfg(unix)]
fn a_rotation_survives_ctrl_c() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    use std::sync::Barrier;

    let sandbox = Sandbox::new();
    let meeting = Arc::new(Barrier::new(2));
    let shared = Arc::clone(&meeting);
    let api = Upstream::new(move |request| match form(request).get("grant_type").map(String::as_str) {
        Some("password") => Sent::json(json!({"access_token": "old", "refresh_token": "one", "expires_in": 0.00001})),
        Some(_) => {
            // The first says that the refresh has come, and the second that the signal has.
            shared.wait();
            shared.wait();
            Sent::json(json!({"access_token": "new", "refresh_token": "two"}))
        }
        None => admitting(request, "Bearer new"),
    });
    hive(&sandbox, &api.url(), password_scheme("/token"));
    sandbox.run(&["login", "api.json", "--oauth-user", USER]).ok();

    let mut call = sandbox.command(&["call", "api.json", "feed"]).stderr(Stdio::piped()).spawn().unwrap();
    meeting.wait();
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", call.id())]).status().unwrap().success());
    let mut said = BufReader::new(call.stderr.take().unwrap()).lines();
    assert_has(&said.next().unwrap().unwrap(), &["Saving the refreshed login"]);
    meeting.wait();
    assert_eq!(call.wait().unwrap().code(), Some(130));
    assert_eq!(requests_for(&api, "POST", "/hive"), 0, "the write was sent after Ctrl-C");

    look(&sandbox, &[]).ok();
    assert_eq!(requests_for(&api, "POST", "/token"), 2);
}
