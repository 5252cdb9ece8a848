//! What a server's 401 asks for, and the answers that need nothing more from the user.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http_auth::{ChallengeParser, ChallengeRef, DigestClient, PasswordParams};
use reqwest::header::{HeaderMap, WWW_AUTHENTICATE};
use secrecy::{ExposeSecret, SecretString};
use url::{Origin, Position};

use crate::Request;

/// Another way to write `Authorization`.
pub(crate) enum Challenge {
    Digest(DigestClient),
    /// The word before a token, such as `Token`.
    Prefix(String),
}

/// What each origin has asked for, so that later requests are not refused first.
#[derive(Clone, Default)]
pub(super) struct Challenges(Arc<Mutex<HashMap<Origin, Challenge>>>);

impl Challenges {
    pub fn lock(&self) -> MutexGuard<'_, HashMap<Origin, Challenge>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn challenges(headers: &HeaderMap) -> impl Iterator<Item = ChallengeRef<'_>> {
    let lines = headers.get_all(WWW_AUTHENTICATE).iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| ChallengeParser::new(line).map_while(Result::ok))
}

/// The first Digest challenge that can be answered. Servers list the strongest first.
pub(super) fn digest(headers: &HeaderMap) -> Option<DigestClient> {
    challenges(headers).find_map(|challenge| DigestClient::try_from(&challenge).ok())
}

/// The word that a 401 wants before a token, unless it also takes the one that was `used`.
pub(super) fn prefix(headers: &HeaderMap, used: Option<&str>) -> Option<String> {
    let schemes: Vec<_> = challenges(headers).map(|challenge| challenge.scheme).collect();
    let takes_bare_token = |scheme: &&str| {
        ["bearer", "token", "key", "jwt"].iter().any(|ending| scheme.to_ascii_lowercase().ends_with(ending))
    };
    let is_used = |scheme: &&str| used.is_some_and(|used| used.eq_ignore_ascii_case(scheme));
    schemes.iter().copied().find(takes_bare_token).filter(|_| !schemes.iter().any(is_used)).map(Into::into)
}

/// `pair` is the user and password as Basic authentication writes them.
pub(super) fn answer_digest(digest: &mut DigestClient, pair: &SecretString, request: &Request) -> Option<String> {
    let pair = String::from_utf8(BASE64_STANDARD.decode(pair.expose_secret()).ok()?).ok()?;
    let (username, password) = pair.split_once(':')?;
    let (uri, method) = (&request.url[Position::BeforePath..Position::AfterQuery], request.method.as_str());
    // With a body the library chooses `auth-int`, which some servers offer and then cannot check.
    let body = (!(digest.qop() & http_auth::digest::Qop::Auth)).then(|| request.body.as_deref().unwrap_or_default());
    digest.respond(&PasswordParams { username, password, uri, method, body }).ok()
}
