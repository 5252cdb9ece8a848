//! The values that a recording holds, by which they are known again in paths, keys and prose.

use std::collections::HashSet;

use apilens_words::secrets::is_secret_name;
use apilens_words::{folded, split};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use serde_json::Value;

use super::words::{is_about_people, is_common, is_name, is_private_name, is_selector, is_version, runs};
use crate::call::{Body, Call, Content, Field, Inputs, decoded, text};

/// A longer text is no segment, key or word.
const MAX_VALUE_BYTES: usize = 200;
const MAX_SHOWN_BYTES: usize = 60;

/// All are kept without case and punctuation, so that `Ada Byron` is found in `/ada-byron`.
#[derive(Default)]
pub(crate) struct RecordedValues {
    all: HashSet<String>,
    /// Credentials and what is known to be about a person, and the words of those.
    private: HashSet<String>,
}

impl RecordedValues {
    /// Whether the text is some field's value.
    pub fn has(&self, text: &str) -> bool {
        self.all.contains(&folded(text)) || self.has_private(text)
    }

    pub fn has_private(&self, text: &str) -> bool {
        self.private.contains(&folded(text))
    }

    /// Whether the text, or a word of it, is private. A common word is not, though it be someone's password.
    pub fn reveals(&self, text: &str) -> bool {
        std::iter::once(text).chain(runs(text)).any(|part| self.has_private(part) && !is_common(part))
    }

    /// The same for a segment or a word of prose, where even common words are a secret if they spell one together.
    pub fn gives_away(&self, text: &str) -> bool {
        self.reveals(text) || self.has_private(text) && split(text).count() > 1
    }

    /// Whether the document may have it as the name of an input.
    pub fn admits_name(&self, name: &str) -> bool {
        is_name(name) && !self.reveals(name)
    }

    /// Whether the document may show this value: a version, or plain words that choose among what the API offers.
    pub fn admits_value(&self, name: &str, value: &str) -> bool {
        let is_numbered = || {
            let mut parts = runs(value.trim_start_matches('v'));
            let is_part = |part: &str| part.len() < 5 && part.parse::<u16>().is_ok() || is_common(part);
            folded(name).ends_with("version") && parts.all(is_part) && !value.contains('@')
        };
        // These may also name something that a user has made.
        let may_be_own =
            split(name).any(|word| ["object", "resource", "view", "tab", "scope"].contains(&&*word.to_lowercase()));
        let is_word = |word: &str| is_version(word) || is_name(word) && (!may_be_own || is_common(word));
        let is_words = || value.split(',').map(str::trim).all(is_word);
        is_selector(name)
            && (1..=MAX_SHOWN_BYTES).contains(&value.len())
            && (is_numbered() || is_words())
            && !self.gives_away(value)
    }

    /// The API's own name stands in the document anyway, and is often that of an account in its examples.
    pub fn forget_host(&mut self, origin: &str) {
        let host = origin.rsplit('/').next().and_then(|host| host.split(':').next()).unwrap_or("");
        if let Some((name, _suffix)) = psl::domain_str(host).and_then(|domain| domain.split_once('.')) {
            self.private.remove(&folded(name));
        }
    }

    pub fn learn_call(&mut self, call: &Call) {
        call.inputs.iter().for_each(|inputs| self.learn_inputs(inputs));
        self.learn_fields(&call.address.variables);
        for answer in &call.answers {
            self.learn_headers(&answer.headers);
            answer.body.iter().for_each(|body| self.learn_body(body));
        }
    }

    pub fn learn_inputs(&mut self, inputs: &Inputs) {
        self.learn_fields(&inputs.query);
        self.learn_headers(&inputs.headers);
        inputs.body.iter().for_each(|body| self.learn_body(body));
    }

    /// People put in variables what is their own, so any is private that is no address or selector.
    pub fn learn_variable(&mut self, name: &str, value: &str) {
        let is_address = ["url", "uri", "host", "domain", "server", "endpoint", "path", "base", "port", "protocol"]
            .iter()
            .any(|word| split(name).any(|own| own.eq_ignore_ascii_case(word)) || folded(name).ends_with(word));
        match url::Url::parse(value).ok().filter(url::Url::has_host) {
            Some(url) => {
                [url.username(), url.password().unwrap_or("")].iter().for_each(|part| self.learn_private(part));
                self.learn_fields(&Field::of_pairs(url.query().unwrap_or("")));
            }
            None if is_private_name(name) => self.learn(name, value),
            None if is_address || is_selector(name) => {}
            None => self.keep_private(value),
        }
    }

    pub fn learn_private(&mut self, value: &str) {
        if is_placeholder(value) {
            return;
        }
        let value = decoded(value);
        self.keep_private(&value);
        // The domain of an address is often the API's own.
        let own_part = value.split('@').next().unwrap_or("");
        self.keep_private(own_part);
        if own_part.len() <= MAX_SHOWN_BYTES && !own_part.contains('/') {
            runs(own_part).for_each(|word| self.keep_private(word));
        }
        if let [_, claims, _] = value.split('.').collect::<Vec<_>>()[..]
            && let Ok(claims) = BASE64_URL_SAFE_NO_PAD.decode(claims)
            && let Ok(claims) = serde_json::from_slice::<Value>(&claims)
        {
            self.keep_private(&text(&claims["sub"]));
            self.learn_json("user", &claims);
        }
    }

    fn keep_private(&mut self, value: &str) {
        let folded = folded(value);
        let least = if folded.contains(char::is_alphabetic) { 3 } else { 4 };
        if folded.len() >= least && !is_placeholder(value) {
            self.private.insert(folded);
        }
    }

    fn learn(&mut self, name: &str, value: &str) {
        let is_email = value.contains('@') && !value.contains([' ', '/']);
        // The words of `test-bigquery-key` are not secrets each.
        if is_secret_name(name) && is_private_name(name) && !value.contains([' ', '.', '@']) {
            self.keep_private(value);
        } else if is_email || is_private_name(name) && !value.contains("://") {
            self.learn_private(value);
        } else if value.len() <= MAX_VALUE_BYTES
            && !value.starts_with('/')
            && !is_selector(name)
            && !is_placeholder(value)
        {
            self.all.insert(folded(value));
        }
    }

    fn learn_fields(&mut self, fields: &[Field]) {
        fields.iter().for_each(|field| self.learn(&field.name, &field.value));
    }

    fn learn_headers(&mut self, headers: &[Field]) {
        for Field { name, value, .. } in headers {
            match name.to_ascii_lowercase().as_str() {
                "cookie" => value.split(';').for_each(|cookie| self.learn_cookie(cookie)),
                "set-cookie" => self.learn_cookie(value.split(';').next().unwrap_or("")),
                "authorization" | "proxy-authorization" => {
                    let credential = value.rsplit(' ').next().unwrap_or("");
                    self.learn_private(credential);
                    let pair = BASE64_STANDARD.decode(credential).ok().and_then(|pair| String::from_utf8(pair).ok());
                    pair.iter().flat_map(|pair| pair.splitn(2, ':')).for_each(|part| self.learn_private(part));
                }
                name if name.starts_with("access-control-") => {}
                name if name.starts_with("x-") || is_secret_name(name) => self.learn(name, value),
                _ => {}
            }
        }
    }

    fn learn_cookie(&mut self, cookie: &str) {
        cookie.split_once('=').inspect(|(_, value)| self.learn_private(value));
    }

    fn learn_body(&mut self, body: &Body) {
        match &body.content {
            Content::Json(value) => self.learn_json("", value),
            Content::Form(fields) => self.learn_fields(fields),
            Content::Text(_) | Content::Unread => {}
        }
    }

    fn learn_json(&mut self, name: &str, value: &Value) {
        match value {
            Value::String(text) => self.learn(name, text),
            Value::Number(number) if is_private_name(name) => self.keep_private(number.as_str()),
            Value::Array(items) => items.iter().for_each(|item| self.learn_json(name, item)),
            Value::Object(members) => {
                let is_person = is_about_people(name) || members.contains_key("email");
                for (key, member) in members {
                    self.learn_json(if is_person && key == "name" { "full_name" } else { key }, member);
                }
            }
            _ => {}
        }
    }
}

/// `{{token}}` or `<string>`.
fn is_placeholder(value: &str) -> bool {
    value.contains("{{") || value.starts_with('<') && value.ends_with('>')
}
