//! What a server answered with, told quickly enough to be asked at every start.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::Value;

const VERSION_KEYS: [&str; 2] = ["openapi", "swagger"];
/// Anything larger is no index, and is not parsed to find out what it is.
const MAX_PARSED_BYTES: usize = 1 << 20;

pub(super) enum Content {
    Document,
    Page,
    /// The addresses of documents.
    Index(Vec<String>),
    Other,
}

impl Content {
    pub fn of(text: &str) -> Self {
        match () {
            () if text.trim_start().starts_with('<') => Self::Page,
            () if is_document(text) => Self::Document,
            () => index(text).map_or(Self::Other, Self::Index),
        }
    }
}

/// Whether JSON or YAML says that it is an OpenAPI document.
pub(super) fn is_document(text: &str) -> bool {
    let opening = text.trim_start_matches(['{', '"', ' ', '\t', '\r', '\n']);
    // Most say so at once, and then a large one need not be searched.
    if VERSION_KEYS.iter().any(|key| opening.strip_prefix(key).is_some_and(starts_with_version)) {
        return true;
    }
    let is_json = text.trim_start().starts_with('{');
    VERSION_KEYS.into_iter().any(|key| {
        let mut places = text.match_indices(key).filter(|(at, _)| starts_with_version(&text[at + key.len()..]));
        if !is_json {
            return places.any(|(at, _)| text[..at].trim_end_matches(['"', '\'']).ends_with('\n'));
        }
        // The key may be that of a document within a viewer's settings. JSON with comments gets the benefit of the doubt.
        let members = || serde_json::from_str::<HashMap<String, IgnoredAny>>(text);
        places.next().is_some() && members().map_or(true, |members| members.contains_key(key))
    })
}

fn starts_with_version(after_key: &str) -> bool {
    let value = after_key.trim_start_matches(['"', '\'', ' ']).strip_prefix(':');
    value.is_some_and(|value| value.trim_start().trim_start_matches(['"', '\'']).starts_with(['2', '3']))
}

/// The documents that Kubernetes' `/openapi/v3`, Swagger UI's settings or Springfox's resources list.
fn index(text: &str) -> Option<Vec<String>> {
    let root: Value = serde_json::from_str(Some(text).filter(|text| text.len() <= MAX_PARSED_BYTES)?).ok()?;
    let (entries, key): (Vec<_>, _) = match (&root["paths"], &root["urls"], &root) {
        (Value::Object(groups), ..) => (groups.values().collect(), "serverRelativeURL"),
        (_, Value::Array(urls), _) => (urls.iter().collect(), "url"),
        (.., Value::Array(all)) => (all.iter().filter(|one| one.get("swaggerVersion").is_some()).collect(), "location"),
        _ if root.get("configUrl").is_some() => (vec![&root], "url"),
        _ => return None,
    };
    let addresses: Vec<_> = entries.into_iter().filter_map(|entry| Some(entry[key].as_str()?.into())).collect();
    Some(addresses).filter(|addresses| !addresses.is_empty())
}
