//! Recordings in, documents out.

mod har;
mod postman;
mod privacy;
mod properties;

use apilens_recording::{Conversion, Format};
use serde_json::{Value, json};

const SITE: &str = "https://shop.example.com";

fn convert(recording: &Value) -> Conversion {
    let text = recording.to_string();
    apilens_recording::convert(&text, Format::of(&text).unwrap()).unwrap()
}

/// The entry of a HAR for a route such as `GET /api/orders`, with a JSON answer.
fn entry(route: &str, answer: Value) -> Value {
    let (method, url) = route.split_once(' ').unwrap();
    let url = if url.starts_with('/') { format!("{SITE}{url}") } else { url.into() };
    json!({
        "request": {"method": method, "url": url, "headers": [{"name": "Referer", "value": SITE}]},
        "response": {"status": 200, "content": {"mimeType": "application/json", "text": answer.to_string()}},
    })
}

/// `value` with a member set at a dot path.
fn with(mut value: Value, path: &str, member: Value) -> Value {
    *path.split('.').fold(&mut value, |place, key| &mut place[key]) = member;
    value
}

fn har(entries: impl IntoIterator<Item = Value>) -> Conversion {
    convert(&json!({"log": {"entries": Vec::from_iter(entries)}}))
}

fn routes(conversion: &Conversion) -> Vec<String> {
    let paths = conversion.document["paths"].as_object().unwrap().iter();
    let methods = |(path, item): (&String, &Value)| {
        item.as_object().unwrap().keys().map(|method| format!("{} {path}", method.to_uppercase())).collect::<Vec<_>>()
    };
    paths.flat_map(methods).collect()
}

/// The first operation.
fn operation(conversion: &Conversion) -> &Value {
    let first = |object| Value::as_object(object).unwrap().values().next().unwrap();
    first(first(&conversion.document["paths"]))
}

#[track_caller]
fn assert_hides(conversion: &Conversion, values: &[&str]) {
    let all = format!("{} {:?}", conversion.document, conversion.gaps).to_lowercase();
    let shown: Vec<_> = values.iter().filter(|value| all.contains(&value.to_lowercase())).collect();
    assert!(shown.is_empty(), "{shown:?} in {all}");
}
