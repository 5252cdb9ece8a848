use serde_json::json;

use super::{shop, single};
use crate::support::{Sent, Upstream, assert_has, assert_lacks, handle};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

#[test]
fn bytes_are_stored_and_named_but_never_shown_as_text() {
    let upstream = Upstream::new(|_| Sent::bytes("image/png", PNG));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--files", "."]);
    let content = client.request("tools/call", json!({"name": "orders_list"}))["result"]["content"].take();
    assert_has(&content.to_string(), &["image/png, 16 bytes", "resource_link"]);
    assert_lacks(&content.to_string(), &["IHDR"]);

    let (result, encoded) = (handle(&content.to_string()), "iVBORw0KGgoAAAANSUhEUg==");
    assert_eq!(
        client.request("resources/read", json!({"uri": content[1]["uri"]}))["result"]["contents"][0]["blob"],
        encoded
    );
    assert_eq!(
        client.request("tools/call", json!({"name": "read_result", "arguments": {"result": result}}))["result"]["content"]
            [1]["data"],
        encoded
    );

    let mut save = |path: &str| client.tool("read_result", json!({"result": result, "save": path}));
    save("out/badge.png").unwrap();
    assert_eq!(std::fs::read(sandbox.path().join("out/badge.png")).unwrap(), PNG);
    assert_has(&save("api.json").unwrap_err(), &["exists already"]);
    assert_has(&save("out/../../badge.png").unwrap_err(), &["outside"]);
}

#[test]
fn files_are_uploaded_only_from_the_folder_that_the_user_named() {
    let upstream = Upstream::answering(json!({}));
    let form = json!({"properties": {"photo": {"type": "string", "format": "binary"}, "title": {"type": "string"}}});
    let sandbox =
        single(&upstream, "post", json!({"requestBody": {"content": {"multipart/form-data": {"schema": form}}}}));
    sandbox.write("shared/cat.png", PNG);
    #[cfg(unix)]
    std::os::unix::fs::symlink(sandbox.path().join("api.json"), sandbox.path().join("shared/link")).unwrap();
    let upload = |path: &str, flags: &[&str]| {
        sandbox.run(
            &[&["call", "api.json", "it", "title=Cat", &format!("photo={}", json!({"file": path}))], flags].concat(),
        )
    };

    assert_has(&upload("shared/cat.png", &[]).failed(1), &["--files"]);
    for outside in ["../api.json", "link", sandbox.path().join("api.json").to_str().unwrap()] {
        upload(outside, &["--files", "shared"]).failed(1);
    }
    assert!(upstream.received().is_empty());
    upload("cat.png", &["--files", "shared"]).ok();
    assert_has(
        &upstream.last().text(),
        &["name=\"photo\"; filename=\"cat.png\"\r\nContent-Type: image/png", "IHDR", "Cat"],
    );
}

#[test]
fn text_is_read_by_its_media_type() {
    let page = format!("<html><style>{}</style><h1>Back soon</h1></html>", ".a{color:red}".repeat(2000));
    let lines: String = (0..900).map(|n| format!("{{\"n\":{n}}}\n")).collect();
    for (media_type, body, flags, expected) in [
        ("text/html", page.into_bytes(), vec![], vec!["# Back soon", "Markdown"]),
        ("text/plain; charset=Shift_JIS", b"\x93\x56\x8b\x43".into(), vec![], vec!["天気"]),
        ("text/html", br#"{"a": {"b": 7}}"#.into(), vec!["--jq", ".a.b + 1"], vec!["\n8"]),
        ("application/x-ndjson", lines.into(), vec!["--jq", "length"], vec!["\n900"]),
        ("text/csv", b"a,b\n1,x\n2,y\n".into(), vec!["--fields", "b"], vec!["x\ny"]),
        ("application/octet-stream", b"fn main() {}".into(), vec![], vec!["fn main() {}"]),
    ] {
        let upstream = Upstream::new(move |_| Sent::bytes(media_type, body.clone()));
        assert_has(&shop(&upstream).run(&[&["call", "api.json", "orders_list"], &flags[..]].concat()).ok(), &expected);
    }
}

#[test]
fn a_stored_text_is_saved_as_the_api_sent_it() {
    let sent = b"caf\xe9\n".repeat(3000);
    let upstream = Upstream::new({
        let sent = sent.clone();
        move |_| Sent::bytes("text/plain; charset=ISO-8859-1", sent.clone())
    });
    let sandbox = shop(&upstream);
    let result = handle(&sandbox.run(&["call", "api.json", "orders_list"]).ok());
    assert_has(&sandbox.run(&["read", &result, "--offset", "14995"]).ok(), &["café"]);
    sandbox.run(&["read", &result, "--files", ".", "--save", "menu.txt"]).ok();
    assert_eq!(std::fs::read(sandbox.path().join("menu.txt")).unwrap(), sent);
}
