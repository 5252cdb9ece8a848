use serde_json::json;

use super::{shop, single};
use crate::support::{Sent, Upstream, assert_has, assert_lacks, handle, snapshot};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

#[test]
fn bytes_are_stored_and_named_but_never_shown_as_text() {
    let upstream = Upstream::new(|_| Sent::bytes("image/png", PNG));
    let sandbox = shop(&upstream);
    let mut client = sandbox.mcp(&["api.json", "--files", "."]);
    let content = client.request("tools/call", json!({"name": "orders_list"}))["result"]["content"].take();
    snapshot!(format!("{content:#}"), @r#"
    [
      {
        "type": "text",
        "text": "200 OK · image/png, 16 bytes, not text · result [HANDLE] · read_result shows it · read_result save=PATH keeps it"
      },
      {
        "type": "resource_link",
        "uri": "apilens://result/[HANDLE]",
        "name": "[HANDLE]",
        "mimeType": "image/png",
        "size": 16
      }
    ]
    "#);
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
    snapshot!(save("api.json").unwrap_err(), @"api.json exists already; choose another name");
    snapshot!(save("out/../../badge.png").unwrap_err(), @"out/../../badge.png is outside the --files folder");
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

    snapshot!(upload("shared/cat.png", &[]), @"
    exit 1
    --- stderr
    error: it was not called:
    - photo: files are off; give {name, text|base64}, or have the user add --files DIR
    ");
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
    let call = |media_type: &'static str, body: &[u8], flags: &[&str]| {
        let body = body.to_vec();
        let upstream = Upstream::new(move |_| Sent::bytes(media_type, body.clone()));
        single(&upstream, "get", json!({})).run(&[&["call", "api.json", "it"], flags].concat()).ok()
    };
    snapshot!(call("text/html", page.as_bytes(), &[]), @"
    200 OK · read_result [HANDLE]

    …[from html]# Back soon
    ");
    snapshot!(call("text/plain; charset=Shift_JIS", b"\x93\x56\x8b\x43", &[]), @"
    200 OK

    天気
    ");
    snapshot!(call("text/html", br#"{"a": {"b": 7}}"#, &["--jq", ".a.b + 1"]), @"
    200 OK
    8
    ");
    snapshot!(call("application/x-ndjson", lines.as_bytes(), &["--jq", "length"]), @"
    200 OK
    900
    ");
    snapshot!(call("text/csv", b"a,b\n1,x\n2,y\n", &["--fields", "b"]), @"
    200 OK · rows 1-2 of 2
    b
    x
    y
    ");
    snapshot!(call("application/octet-stream", b"fn main() {}", &[]), @"
    200 OK

    fn main() {}
    ");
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
    snapshot!(sandbox.run(&["read", &result, "--offset", "14995"]), @"
    exit 0
    --- stdout
    200 OK · characters 14996-15000 of 15000 · read_result [HANDLE]

    café
    ");
    sandbox.run(&["read", &result, "--files", ".", "--save", "menu.txt"]).ok();
    assert_eq!(std::fs::read(sandbox.path().join("menu.txt")).unwrap(), sent);
}
