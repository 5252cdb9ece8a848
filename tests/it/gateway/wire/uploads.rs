use serde_json::json;

use super::{body_in, sent};
use crate::gateway::single;
use crate::support::{Upstream, assert_has};

const META: [&str; 3] = ["api.json", "--mode", "meta"];

#[test]
fn a_file_is_uploaded_inline_under_its_name() {
    let upstream = Upstream::answering(json!({}));
    let file = json!({"type": "string", "format": "binary"});
    let fields =
        json!({"properties": {"photo": file, "more": {"type": "array", "items": file}, "note": {"type": "object"}}});
    let sandbox = single(&upstream, "post", body_in(json!({"multipart/form-data": fields})));
    let mut client = sandbox.mcp(&META);
    let mut upload = |arguments| sent(&mut client, &upstream, &arguments);

    let as_png = "name=\"photo\"; filename=\"a.png\"\r\nContent-Type: image/png\r\n\r\nhi?>\r\n";
    for base64 in ["aGk/Pg==", "aGk_Pg", "aGk/\r\nPg==\n", "data:image/png;base64,aGk/Pg=="] {
        assert_has(&upload(json!({"photo": {"base64": base64, "name": "a.png", "text": null}})), &[as_png]);
    }
    let long = json!({"text": "x".repeat(9000), "name": "a.txt"});
    assert_has(
        &upload(json!({"photo": long.to_string()})),
        &["filename=\"a.txt\"\r\nContent-Type: text/plain\r\n\r\nxxx"],
    );
    let several = json!([{"text": "1", "name": "a\"\r\nX: 1"}, {"text": "2"}]);
    assert_has(&upload(json!({"more": several})), &["filename=\"a%22%0D%0AX: 1\"", "filename=\"more\""]);
    assert_has(&upload(json!({"note": {"text": "an object"}})), &["application/json\r\n\r\n{\"text\":\"an object\"}"]);
    assert_has(
        &upload(json!({"photo": {"base64": "not Base64!", "name": "a.png"}})),
        &["photo: `base64` is not Base64"],
    );
    assert_has(&sandbox.run(&["search", "api.json", "it"]).ok(), &["file = {name, text|base64}"]);
}

#[test]
fn an_upload_takes_the_form_that_the_body_can_carry() {
    let upstream = Upstream::answering(json!({}));
    let upload =
        |offers, arguments| sent(&mut single(&upstream, "post", body_in(offers)).mcp(&META), &upstream, &arguments);
    let (file, text) = (json!({"text": "hi", "name": "a.gif"}), json!({"type": "string"}));
    assert_eq!(upload(json!({"image/*": {}}), json!({"body": file})), "image/gif hi");

    let fields = json!({"properties": {
        "blob": {"type": "string", "format": "byte"}, "told": {"type": "string", "description": "In Base64."},
        "plain": text, "encoding": text,
    }});
    let in_json = |arguments| upload(json!({"application/json": fields}), arguments);
    assert_eq!(in_json(json!({"blob": file, "told": file})), r#"application/json {"blob":"aGk=","told":"aGk="}"#);
    assert_has(&in_json(json!({"plain": file, "encoding": "base64"})), &[r#""plain":"aGk=""#]);
    assert_has(&in_json(json!({"plain": file})), &["is not string"]);
    let both = json!({"application/json": fields, "multipart/form-data": fields});
    assert_has(&upload(both, json!({"plain": file})), &["multipart/form-data; boundary=", "filename=\"a.gif\""]);
}
