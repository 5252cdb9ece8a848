//! What a 401 is said to be caused by.

use serde_json::{Value, json};

use super::{SECRET, bearer, hive, look, refused, secured};
use crate::support::{Sandbox, Upstream, assert_has, assert_lacks};

fn oauth(flow: &str, host: &str) -> Value {
    let endpoints = json!({"authorizationUrl": format!("{host}/authorize"), "tokenUrl": format!("{host}/token")});
    json!({"type": "oauth2", "flows": {flow: endpoints}})
}

#[test]
fn a_login_is_advised_only_where_one_can_succeed() {
    let (sandbox, api) = (Sandbox::new(), Upstream::new(|_| refused()));
    let cases = [
        (oauth("password", ""), "--oauth-user"),
        (oauth("clientCredentials", ""), "--oauth-client-secret"),
        (oauth("implicit", ""), "--bearer-token"),
        (oauth("authorizationCode", "http://provider.invalid"), "--bearer-token"),
        (bearer(), "--bearer-token"),
        (json!({"type": "http", "scheme": "digest"}), "--basic-auth"),
        (json!({"type": "apiKey", "in": "query", "name": "key"}), "--api-key"),
    ];
    for (scheme, option) in cases {
        hive(&sandbox, &api.url(), scheme);
        let answer = look(&sandbox, &[]).stdout;
        assert_has(&answer, &["no credentials are set", option]);
        assert_lacks(&answer, &["apilens login"]);
    }
    hive(&sandbox, &api.url(), oauth("authorizationCode", ""));
    assert_has(&look(&sandbox, &[]).stdout, &["apilens login", "It needs --oauth-client-id"]);
    for option in ["--bearer-token", "--api-key"] {
        let answer = look(&sandbox, &[option, SECRET]).stdout;
        assert_has(&answer, &["the API rejected the credentials"]);
        assert_lacks(&answer, &["apilens login"]);
    }
}

#[test]
fn a_credential_that_was_withheld_is_said_to_be() {
    let (sandbox, api) = (Sandbox::new(), Upstream::new(|_| refused()));
    let paths = json!({"/hive": {"get": {"operationId": "look", "security": []}}});
    sandbox.write("api.json", secured(&api.url(), paths, oauth("authorizationCode", "")).to_string());
    for options in [&["--bearer-token", SECRET][..], &["--bearer-token-file", "unread"], &["--oauth-user", "ann:word"]]
    {
        assert_has(
            &look(&sandbox, options).stdout,
            &["credentials were not sent, since the document says `security: []`"],
        );
    }
    assert_lacks(&look(&sandbox, &[]).stdout, &["apilens login"]);
    assert!(api.received().iter().all(|request| request.header("authorization").is_none()));
}

#[test]
fn a_missing_prefix_is_named() {
    let sandbox = Sandbox::new();
    let key = json!({"type": "apiKey", "in": "header", "name": "Authorization"});
    let asking = Upstream::new(|_| refused().header("WWW-Authenticate", "Token"));
    hive(&sandbox, &asking.url(), key.clone());
    let header = format!("Authorization: Bearer {SECRET}");
    assert_has(&look(&sandbox, &["--header", &header]).stdout, &["wants the prefix `Token`"]);
    assert_has(&look(&sandbox, &["--api-key", SECRET]).stdout, &["the API rejected the credentials"]);

    let silent = Upstream::new(|_| refused().status(403));
    hive(&sandbox, &silent.url(), key);
    assert_has(&look(&sandbox, &["--api-key", SECRET]).stdout, &["with no prefix"]);
    assert_lacks(&look(&sandbox, &["--api-key", &format!("Token {SECRET}")]).stdout, &["prefix", "credentials"]);
}
