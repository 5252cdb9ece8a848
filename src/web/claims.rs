//! What a signed JWT says, in the spellings that issuers use.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::Value;

/// How far the issuer's clock may be from ours.
const LEEWAY: Duration = Duration::from_secs(5);

/// Every claim is read loosely, so that one of an odd type refuses only a token that depends on it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Claims {
    iss: Value,
    aud: Value,
    sub: Value,
    exp: Value,
    nbf: Value,
    /// RFC 9068 has `scope`; Microsoft and Okta write `scp`. Either is a list or a line of words.
    scope: Value,
    scp: Value,
    roles: Value,
    /// Where Keycloak keeps its `roles`.
    realm_access: Value,
}

impl Claims {
    /// The subject, if the token is from this issuer, for this audience and valid now. Else why it is not.
    pub fn subject(&self, issuer: &str, audience: &str) -> Result<String, &'static str> {
        const INCOMPLETE: &str = "the token needs iss, sub, aud and exp";
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let expires = self.exp.as_f64().filter(|_| !self.iss.is_null() && !self.aud.is_null()).ok_or(INCOMPLETE)?;
        let has_begun = |begins| begins <= (now + LEEWAY).as_secs_f64();
        match &self.sub {
            _ if self.iss != issuer => Err("the token is from another issuer"),
            _ if !texts(&self.aud).any(|own| own == audience) => Err("the token's audience is not this server"),
            _ if expires < now.saturating_sub(LEEWAY).as_secs_f64() => Err("the token has expired"),
            _ if !self.nbf.is_null() && !self.nbf.as_f64().is_some_and(has_begun) => Err("the token is not valid yet"),
            Value::String(subject) if !subject.is_empty() => Ok(subject.clone()),
            Value::Number(subject) => Ok(subject.to_string()),
            _ => Err(INCOMPLETE),
        }
    }

    /// Entra is asked for `api://ID/name` and writes only `name`: in `scp` for a user, and in `roles` for a program.
    pub fn has_scope(&self, wanted: &str) -> bool {
        let short = wanted.split_once("://").and_then(|(_, rest)| rest.rsplit_once('/')).map(|(_, name)| name);
        let mut of_entra = words(&self.scp).chain(texts(&self.roles));
        words(&self.scope).any(|scope| scope == wanted) || of_entra.any(|name| name == wanted || Some(name) == short)
    }

    pub fn has_role(&self, wanted: &str) -> bool {
        texts(&self.roles).chain(texts(&self.realm_access["roles"])).any(|role| role == wanted)
    }
}

/// One text, or those of a list.
fn texts(claim: &Value) -> impl Iterator<Item = &str> {
    claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn words(claim: &Value) -> impl Iterator<Item = &str> {
    texts(claim).flat_map(|line| line.split(' '))
}
