//! Which inputs are credentials, and the security schemes that describe them.

use apilens_words::paging::Purpose;
use apilens_words::secrets::is_name_of_credential;
use apilens_words::{Vocabulary, folded, words};
use serde_json::{Map, Value, json};

use crate::call::{Auth, Call, Field};
use crate::privacy::RecordedValues;

/// The last words of the other headers that carry a credential.
const HEADER_ENDINGS: Vocabulary = Vocabulary::new("key auth authorization authentication jwt session");
/// What makes such a header or parameter an ordinary input.
const ORDINARY: [&str; 8] = ["csrf", "xsrf", "idempot", "page", "next", "sync", "partition", "websocket"];
/// What is in the name of a cookie that holds a session.
const SESSION_MARKS: [&str; 5] = ["sess", "sid", "auth", "token", "jwt"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Scheme {
    /// By its name in the `Authorization` header.
    Http(&'static str),
    /// The `Authorization` header, with a word of the API's own before the credential.
    Prefixed(String),
    Key(Place, String),
    OAuth(OAuth),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Query,
    Header,
    Cookie,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct OAuth {
    pub flow: &'static str,
    pub authorization_url: Option<String>,
    pub token_url: String,
    pub scopes: Vec<String>,
}

impl Place {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Query => "query",
            Self::Header => "header",
            Self::Cookie => "cookie",
        }
    }
}

impl Scheme {
    /// Its name in the document, unless that is taken.
    pub fn name(&self) -> String {
        match self {
            Self::Http(scheme) => (*scheme).into(),
            Self::Prefixed(_) => "authorization".into(),
            Self::Key(_, name) => words(name).join("_"),
            Self::OAuth(_) => "oauth".into(),
        }
    }

    pub fn is_at(&self, place: Place, name: &str) -> bool {
        matches!(self, Self::Key(own, key) if *own == place && key.eq_ignore_ascii_case(name))
    }

    pub fn to_json(&self, values: &RecordedValues) -> Value {
        match self {
            Self::Http(scheme) => json!({"type": "http", "scheme": scheme}),
            Self::Prefixed(word) => {
                let description = format!("`{word} `, and then the credential.");
                json!({"type": "apiKey", "in": "header", "name": "Authorization", "description": description})
            }
            Self::Key(place, name) => json!({"type": "apiKey", "in": place.as_str(), "name": name}),
            Self::OAuth(OAuth { flow, authorization_url, token_url, scopes }) => {
                let is_open = |text: &&String| values.scrub_word(text) == **text;
                if !authorization_url.iter().chain([token_url]).all(|url| is_open(&url)) {
                    return Self::Http("bearer").to_json(values);
                }
                let scopes: Map<_, _> = scopes.iter().filter(is_open).map(|it| (it.clone(), "".into())).collect();
                let mut settings = json!({"tokenUrl": token_url, "scopes": scopes});
                if let Some(url) = authorization_url {
                    settings["authorizationUrl"] = url.as_str().into();
                }
                json!({"type": "oauth2", "flows": {*flow: settings}})
            }
        }
    }
}

/// The schemes that a call used together.
pub(crate) fn of_call(call: &Call, values: &RecordedValues) -> Vec<Scheme> {
    let Some(inputs) = call.inputs.first() else { return vec![] };
    let is_sent = |field: &&Field| !field.is_disabled && values.admits_name(&field.name);
    let headers = || inputs.headers.iter().filter(is_sent);
    let is_named = |field: &&Field, name: &str| field.name.eq_ignore_ascii_case(name);

    let mut schemes = match &call.auth {
        Auth::Scheme(scheme) => vec![scheme.clone()],
        Auth::None | Auth::Unstated => vec![],
    };
    // The `auth` of a collection replaces a header of the same name.
    if schemes.iter().all(|one| matches!(one, Scheme::Key(..)) && !one.is_at(Place::Header, "authorization")) {
        schemes.extend(headers().find(|one| is_named(one, "authorization")).map(|one| authorization(&one.value)));
    }
    let in_query = inputs.query.iter().filter(is_sent).map(|field| (Place::Query, field));
    for (place, field) in headers().map(|field| (Place::Header, field)).chain(in_query) {
        if is_key(place, field) && !schemes.iter().any(|known| known.is_at(place, &field.name)) {
            schemes.push(Scheme::Key(place, field.name.clone()));
        }
    }
    if schemes.is_empty() {
        let cookies = headers().filter(|one| is_named(one, "cookie")).flat_map(|one| one.value.split(';'));
        let mut names = cookies.filter_map(|cookie| Some(cookie.split_once('=')?.0.trim()));
        let session = names.find(|name| values.admits_name(name) && is_session(name));
        schemes.extend(session.map(|name| Scheme::Key(Place::Cookie, name.into())));
    }
    schemes
}

fn authorization(value: &str) -> Scheme {
    let word = value.trim().split_once(' ').map_or("", |(word, _)| word);
    match word.to_ascii_lowercase().as_str() {
        "bearer" => Scheme::Http("bearer"),
        "basic" => Scheme::Http("basic"),
        "digest" => Scheme::Http("digest"),
        _ if crate::privacy::words::is_common(word) => Scheme::Prefixed(word.into()),
        _ => Scheme::Key(Place::Header, "Authorization".into()),
    }
}

fn is_key(place: Place, Field { name, value, .. }: &Field) -> bool {
    let folded = folded(name);
    let is_credential = is_name_of_credential(name)
        || match place {
            Place::Header => words(name).last().is_some_and(|word| HEADER_ENDINGS.has(word)),
            _ => matches!(&*folded, "key" | "appid") && value.len() >= 16,
        };
    is_credential
        && !folded.ends_with("authorization")
        && !ORDINARY.iter().any(|mark| folded.contains(mark))
        && Purpose::of_name(name).is_none()
}

fn is_session(cookie: &str) -> bool {
    let cookie = cookie.to_ascii_lowercase();
    SESSION_MARKS.iter().any(|mark| cookie.contains(mark)) && !ORDINARY.iter().any(|mark| cookie.contains(mark))
}
