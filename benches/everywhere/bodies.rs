//! Responses: the usual list, and others that are awkward in some way.

use serde_json::{Value, json};

pub fn record(id: usize) -> Value {
    json!({
        "id": id, "title": format!("Crash number {id} when saving a file"), "state": (["open", "closed"][id % 2]),
        "url": format!("https://api.example.com/widgets/{id}"), "owner": {"login": format!("user{}", id % 50), "admin": false},
        "created_at": format!("2026-08-{:02}T09:14:02Z", 1 + id % 28), "closed_at": null, "body": "Steps to reproduce. ".repeat(1 + id % 9),
    })
}

pub fn list(records: usize) -> String {
    Value::from_iter((0..records).map(record)).to_string()
}

/// The name, media type and text of each. Most are about as large as a [`list`] of as many `records`.
pub fn awkward(records: usize) -> [(&'static str, &'static str, String); 11] {
    const JSON: &str = "application/json";
    let array = |item: fn(usize) -> Value| Value::from_iter((0..records).map(item)).to_string();
    let text = |part: fn(usize) -> String| (0..records).map(part).collect::<String>();
    let prose = |id| json!({"id": id, "text": "保存すると\"落ちる\"。\n".repeat(10)});
    let xml =
        |id| format!("<widget id=\"{id}\"><title>Crash {id}</title><body>{}</body></widget>", "Steps. ".repeat(35));
    let html = |id| format!("<h2>Crash {id}</h2><p><a href=\"/{id}\">Steps</a> {}</p>", "to reproduce. ".repeat(18));
    [
        ("sparse", JSON, array(|id| json!({format!("k{}", id % 1000): id}))),
        ("one letter", JSON, json!({"text": "a".repeat(300 * records)}).to_string()),
        ("one object", JSON, Value::from_iter((0..records).map(|id| (format!("w{id}"), record(id)))).to_string()),
        ("floats", JSON, array(|id| (0..16).map(|n| (id * 16 + n) as f64 / 7.0).collect())),
        ("nested", JSON, array(|id| (0..30).fold(json!(id), |inner, _| json!({"in": [inner]})))),
        ("Japanese", JSON, array(prose)),
        ("lines", "application/x-ndjson", text(|id| format!("{}\n", record(id)))),
        ("events", "text/event-stream", text(|id| format!("data: {}\n\n", record(id)))),
        ("CSV", "text/csv", format!("id,title\n{}", text(|id| format!("{id},\"{}\"\n", "Steps, ".repeat(40))))),
        ("XML", "application/xml", format!("<widgets>{}</widgets>", text(xml))),
        ("HTML", "text/html", format!("<html><body>{}</body></html>", text(html))),
    ]
}
