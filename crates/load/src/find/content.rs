//! What a server answered with, told quickly enough to be asked at every start.

use serde_json::Value;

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
    let starts_with_version = |rest: &str| {
        let value = rest.trim_start_matches(['"', '\'', ' ']).strip_prefix(':');
        value.is_some_and(|value| value.trim_start().trim_start_matches(['"', '\'']).starts_with(['2', '3']))
    };
    let is_json = text.trim_start().starts_with(['{', '[']);
    let states_version = |key: &str| {
        text.match_indices(key).any(|(at, _)| {
            let before = text[..at].trim_end_matches(['"', '\'']);
            starts_with_version(&text[at + key.len()..]) && (is_json || before.is_empty() || before.ends_with('\n'))
        })
    };
    // In JSON, the key may be that of a document within a viewer's settings.
    let is_at_top = |key: &str| {
        let members = serde_json::from_str::<std::collections::HashMap<String, serde::de::IgnoredAny>>(text);
        members.map_or(text.trim_start().starts_with('{'), |members| members.contains_key(key))
    };
    let is_stated_at_once = |key: &str| text.trim_start_matches(['{', '"', ' ', '\t', '\r', '\n']).starts_with(key);
    ["openapi", "swagger"]
        .into_iter()
        .any(|key| states_version(key) && (!is_json || is_stated_at_once(key) || is_at_top(key)))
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
