//! Hiding a credential changes no data that only happens to hold the same word.

use serde_json::json;

use super::{read_of, single};
use crate::support::{Sent, Upstream, snapshot};

const JSON: &str = "application/json";

#[test]
fn data_that_holds_the_same_word_is_left_alone() {
    let body = json!([
        {"id": 123456, "user": "guest", "roleKey": "guest", "token_owner": "guest", "contact": "mailto:guest@mq.test"},
        {"id": 7, "user": "root", "home": "/root", "members": ["user:root@mq.test"], "zip": "123456"},
    ]);
    for credential in
        ["--basic-auth=guest:guest", "--basic-auth=ann:root", "--basic-auth=ann:123456", "--bearer-token=guest"]
    {
        let called = read_of(JSON, body.to_string(), &["--raw", credential]);
        assert_eq!((called.stdout.trim(), &*called.stderr), (&*body.to_string(), ""), "{credential}");
    }
}

#[test]
fn a_file_that_is_not_text_is_saved_as_it_came() {
    const ARCHIVE: &[u8] = b"PK\x03\x04\0\0guest/app.ini\0password=guest\n\xff";
    let upstream = Upstream::new(|_| Sent::bytes("application/zip", ARCHIVE));
    let sandbox = single(&upstream, "get", json!({}));
    sandbox.run(&["call", "api.json", "it", "--basic-auth=guest:guest", "--files=.", "--save=backup.zip"]).ok();
    assert_eq!(std::fs::read(sandbox.path().join("backup.zip")).unwrap(), ARCHIVE);
}

#[test]
fn the_word_is_hidden_where_it_is_the_password_and_the_result_says_so() {
    let body = json!({"user": "guest", "smtpPassword": "guest", "broker": "amqp://app:guest@mq.test"});
    snapshot!(read_of(JSON, body.to_string(), &["--basic-auth=guest:guest"]).ok(), @r#"
    200 OK
    a credential in the body was replaced with [apilens:redacted]
    {"user":"guest","smtpPassword":"[apilens:redacted]","broker":"amqp://app:[apilens:redacted]@mq.test"}
    "#);
    let refusing = Upstream::new(|_| Sent::json(json!({"message": "swordfish is wrong"})).status(401));
    let refused = single(&refusing, "get", json!({})).run(&["call", "api.json", "it", "--basic-auth=ann:swordfish"]);
    snapshot!(refused.stdout, @r#"
    401 Unauthorized
    the API rejected the credentials
    {"message":"[apilens:redacted] is wrong"}
    "#);
}

#[test]
fn what_is_computed_from_a_hidden_secret_says_so() {
    let body = json!({"hooks": ["https://ci.test/?t=h7Kq2mZp9x"]}).to_string();
    snapshot!(read_of(JSON, body, &["--bearer-token=h7Kq2mZp9x", "--jq", ".hooks[0] | length"]).ok(), @"
    200 OK
    a credential in the body was replaced with [apilens:redacted]
    37
    ");
}
