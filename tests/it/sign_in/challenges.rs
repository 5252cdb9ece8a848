//! Digest, the prefix that a server asks for, and where a signature goes. `real.rs` has others check the signatures.

use serde_json::{Value, json};

use super::{SECRET, admitting, bearer, hive, look, refused, secured};
use crate::support::{Sandbox, Sent, Upstream, assert_has, assert_lacks};

const AWS: [(&str, &str); 3] =
    [("AWS_ACCESS_KEY_ID", "SAMPLEKEY"), ("AWS_SECRET_ACCESS_KEY", SECRET), ("AWS_SESSION_TOKEN", "session-7731")];

fn authorizations(api: &Upstream) -> Vec<String> {
    api.received().iter().map(|request| request.header("authorization").unwrap_or_default().into()).collect()
}

#[test]
fn a_password_for_digest_is_not_sent_as_basic() {
    let sandbox = Sandbox::new();
    let api = Upstream::new(|request| match request.header("authorization") {
        Some(_) => Sent::json(json!({})),
        None => refused().header("WWW-Authenticate", r#"Basic realm="a", Digest realm="a", nonce="n", qop="auth""#),
    });
    hive(&sandbox, &api.url(), json!({"type": "http", "scheme": "digest"}));
    let mut client = sandbox.mcp(&["api.json", "--basic-auth", &format!("ann:{SECRET}")]);
    for name in ["look", "feed"] {
        client.tool(name, json!({})).unwrap();
    }
    let [none, first, second]: [String; 3] = authorizations(&api).try_into().unwrap();
    assert_eq!(none, "");
    assert_has(&first, &["Digest username=\"ann\"", "uri=\"/hive\"", "nc=00000001"]);
    assert_has(&second, &["nc=00000002"]);
}

#[test]
fn another_origin_gets_no_signature_and_no_answer_to_its_challenge() {
    let sandbox = Sandbox::new();
    let other = Upstream::new(|_| refused().header("WWW-Authenticate", r#"Digest realm="a", nonce="n", Token"#));
    let target = other.url();
    let api = Upstream::new(move |_| Sent::json(json!({})).status(307).header("Location", &*target));
    hive(&sandbox, &api.url(), Value::Null);
    sandbox.write("token", SECRET);
    for options in [["--basic-auth", "ann:word"], ["--bearer-token-file", "token"], ["--aws-sigv4", "eu-west-1:s3"]] {
        let answer = sandbox.run_with(&AWS, &[&["call", "api.json", "look"], &options[..]].concat()).stdout;
        assert_has(&answer, &["credentials were not sent to", "where the API redirected"]);
        assert!(other.last().headers.iter().all(|(name, _)| !name.starts_with("x-amz")));
    }
    assert_eq!(authorizations(&other), [""; 3]);
}

#[test]
fn a_token_gets_the_prefix_that_the_server_asks_for() {
    let sandbox = Sandbox::new();
    let key = json!({"type": "apiKey", "in": "header", "name": "Authorization"});
    for (scheme, option, first) in
        [(key, "--api-key", SECRET.into()), (bearer(), "--bearer-token", format!("Bearer {SECRET}"))]
    {
        let wanted = format!("Token {SECRET}");
        let api =
            Upstream::new(|request| admitting(request, &format!("Token {SECRET}")).header("WWW-Authenticate", "Token"));
        hive(&sandbox, &api.url(), scheme);
        let mut client = sandbox.mcp(&["api.json", option, SECRET]);
        for name in ["feed", "look"] {
            assert_lacks(&client.tool(name, json!({})).unwrap(), &[SECRET]);
        }
        assert_eq!(authorizations(&api), [first, wanted.clone(), wanted]);
    }
}

#[test]
fn aws_keys_sign_a_call_and_are_hidden() {
    let sandbox = Sandbox::new();
    let api = Upstream::new(|request| Sent::json(json!({"seen": request.header("x-amz-security-token")})));
    let date = json!({"name": "X-Amz-Date", "in": "header", "required": true});
    let paths = json!({"/hive": {"get": {"operationId": "look", "parameters": [date]}}});
    sandbox.write("api.json", secured(&api.url(), paths, Value::Null).to_string());
    let call = ["call", "api.json", "look", "--aws-sigv4", "eu-west-1:execute-api"];

    assert_has(&sandbox.run(&call).failed(1), &["needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"]);
    assert_has(&look(&sandbox, &["--aws-sigv4", "s3"]).failed(2), &["REGION:SERVICE"]);
    assert!(api.received().is_empty());
    for extra in ["-v", "--dry-run"] {
        let finished = sandbox.run_with(&AWS, &[&call[..], &[extra]].concat());
        assert_lacks(&finished.to_string(), &[SECRET, "session-7731", "Signature="]);
        finished.ok();
    }
    assert_has(&authorizations(&api)[0], &["Credential=SAMPLEKEY/", "/eu-west-1/execute-api/aws4_request"]);
    assert_eq!(api.last().header("x-amz-security-token"), Some("session-7731"));
}
