//! The `auth` of a collection, a folder or a request.

use serde_json::Value;
use url::Url;

use super::variables::Variables;
use crate::call::{Auth, items, text};
use crate::credentials::{OAuth, Place, Scheme};
use crate::privacy::RecordedValues;
use crate::privacy::words::is_name;

/// The settings that say how to authenticate, and not as whom.
const OPEN_SETTINGS: [&str; 12] = [
    "key",
    "in",
    "grant_type",
    "scope",
    "authUrl",
    "accessTokenUrl",
    "addTokenTo",
    "headerPrefix",
    "tokenType",
    "client_authentication",
    "algorithm",
    "service",
];

/// The error is the name of a kind that has no scheme.
pub(super) fn auth(auth: &Value, variables: &Variables) -> Result<Auth, &'static str> {
    let settings = settings(auth);
    let setting = |name: &str| {
        settings.iter().find(|(key, _)| key == name).map(|(_, value)| variables.fill_openly(value)).unwrap_or_default()
    };
    Ok(Auth::Scheme(match auth["type"].as_str() {
        None => return Ok(Auth::Unstated),
        Some("noauth") => return Ok(Auth::None),
        Some("bearer" | "jwt" | "asap") => Scheme::Http("bearer"),
        Some("basic") => Scheme::Http("basic"),
        Some("digest") => Scheme::Http("digest"),
        Some("apikey") if is_name(&setting("key")) => {
            Scheme::Key(if setting("in") == "query" { Place::Query } else { Place::Header }, setting("key"))
        }
        Some("oauth2") if setting("addTokenTo") == "queryParams" => Scheme::Key(Place::Query, "access_token".into()),
        Some("oauth2") => oauth(&setting).map_or(Scheme::Http("bearer"), Scheme::OAuth),
        Some("apikey") => return Err("unnamed API key"),
        Some("awsv4") => return Err("AWS Signature"),
        Some("oauth1") => return Err("OAuth 1"),
        Some("hawk") => return Err("Hawk"),
        Some("ntlm") => return Err("NTLM"),
        Some(_) => return Err("another kind of"),
    }))
}

pub(super) fn learn(auth: &Value, variables: &Variables, values: &mut RecordedValues) {
    for (_, value) in settings(auth).iter().filter(|(key, _)| !OPEN_SETTINGS.contains(&key.as_str())) {
        values.learn_private(&variables.fill(value));
    }
}

/// They are an object in version 2.0, and a list in 2.1.
fn settings(auth: &Value) -> Vec<(String, String)> {
    let settings = &auth[auth["type"].as_str().unwrap_or("")];
    let members = settings.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), text(value)));
    members.chain(items(settings).iter().map(|one| (text(&one["key"]), text(&one["value"])))).collect()
}

fn oauth(setting: &dyn Fn(&str) -> String) -> Option<OAuth> {
    let url = |name| {
        let url = Url::parse(Some(&setting(name)).filter(|url| !url.contains("{{"))?).ok()?;
        Some(format!("{}{}", url.origin().ascii_serialization(), url.path()))
    };
    let (flow, authorization_url) = match setting("grant_type").as_str() {
        "client_credentials" => ("clientCredentials", None),
        "password_credentials" => ("password", None),
        "implicit" => return None,
        _ => ("authorizationCode", Some(url("authUrl")?)),
    };
    let scopes =
        setting("scope").split([' ', ',']).filter(|it| !it.is_empty() && !it.contains("{{")).map(Into::into).collect();
    Some(OAuth { flow, authorization_url, token_url: url("accessTokenUrl")?, scopes })
}
