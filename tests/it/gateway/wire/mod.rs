//! What goes over the wire beyond plain JSON, and what of it a caller is shown.

mod headers;
mod media_types;
mod parameters;
mod resource_names;
mod streams;
mod uploads;
mod xml;

use serde_json::{Value, json};

use crate::support::{Client, Upstream};

/// A required body in these media types, each with its schema.
fn body_in(offers: Value) -> Value {
    let content: Value =
        offers.as_object().unwrap().iter().map(|(media, schema)| (media, json!({"schema": schema}))).collect();
    json!({"requestBody": {"required": true, "content": content}})
}

/// The media type and the body that a call of `it` sends, or why it is refused.
fn sent(client: &mut Client, upstream: &Upstream, arguments: &Value) -> String {
    match client.call("it", arguments.clone()) {
        Ok(_) => format!("{} {}", upstream.last().header("content-type").unwrap_or("-"), upstream.last().text()),
        Err(refusal) => refusal,
    }
}
