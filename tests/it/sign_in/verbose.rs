//! `-v`

use serde_json::json;

use super::{SECRET, secured};
use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks};

#[test]
fn each_exchange_is_logged_with_its_secrets_hidden() {
    let sandbox = Sandbox::new();
    let api = Upstream::new(|request| match request.path() {
        "/openapi.json" => {
            let scheme = json!({"type": "oauth2", "flows": {"password": {"tokenUrl": "/token"}}});
            Sent::json(secured("/", json!({"/hive": {"get": {"operationId": "look"}}}), scheme))
        }
        "/token" => Sent::json(json!({"access_token": "granted-7731"})).header("Set-Cookie", "sid=cookie-7731; Path=/"),
        "/hive" => Sent::json(json!({})).status(307).header("Location", "/moved?page=2&signature=signed-7731"),
        _ => Sent::json(json!({"hive": "buzzing"})).header("X-Echo", request.header("authorization").unwrap()),
    });
    let (source, user) = (api.url() + "/openapi.json?key=query-7731", format!("ann:{SECRET}"));
    let call = ["call", &source, "look", "--oauth-user", &user, "--header", "X-Secret: header-7731"];
    assert_eq!(sandbox.run(&call).stderr, "");
    let finished = sandbox.run(&[&call[..], &["-v"]].concat());

    let is_start = |line: &&str| line.contains(" http://") && line.starts_with('>') || line.ends_with(" ms)");
    let starts =
        finished.stderr.lines().filter(is_start).map(|line| line.split(" (").next().unwrap().replace(&api.url(), ""));
    let expected = [
        "> GET /openapi.json?key=[apilens:redacted]",
        "< 200 OK",
        "> POST /token",
        "< 200 OK",
        "> GET /hive",
        "< 307 Temporary Redirect",
        "> GET /moved?page=2&signature=[apilens:redacted]",
        "< 200 OK",
    ];
    assert_eq!(starts.collect::<Vec<_>>(), expected);
    assert_has(
        &finished.stderr,
        &["username=ann&password=[apilens:redacted]", "authorization: Bearer [apilens:redacted]"],
    );
    assert_lacks(&finished.stderr, &["-7731", SECRET]);
    assert_lacks(&finished.ok(), &["GET"]);
}
