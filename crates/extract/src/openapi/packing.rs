//! Keeps operations as text until the evaluator's memory is freed. As values they take ten times as much.

use serde_json::Value as Json;

/// `serde_json` reads nothing that nests more than 128 deep.
const MAX_DEPTH: usize = 100;

pub(super) fn pack(operation: Json) -> Json {
    if depth(&operation) < MAX_DEPTH { operation.to_string().into() } else { operation }
}

/// Turns each packed operation of `document` back into a value.
pub fn unpack(document: &mut Json) {
    let items = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    for operation in items.filter_map(Json::as_object_mut).flat_map(|item| item.values_mut()) {
        if let Some(unpacked) = operation.as_str().and_then(|text| serde_json::from_str(text).ok()) {
            *operation = unpacked;
        }
    }
}

fn depth(json: &Json) -> usize {
    let deepest = match json {
        Json::Array(items) => items.iter().map(depth).max(),
        Json::Object(map) => map.values().map(depth).max(),
        _ => None,
    };
    deepest.map_or(0, |depth| depth + 1)
}
