//! JWTs from an OAuth issuer, checked against the keys that it publishes.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use reqwest::Client;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::timeout;
use url::Url;

use crate::app::usage;

/// Callers may be waiting while the keys are read.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long a key that the issuer has withdrawn may still be trusted.
const KEY_LIFETIME: Duration = Duration::from_secs(300);
/// Tokens with unknown keys make us ask the issuer at most this often.
const REFRESH_PAUSE: Duration = Duration::from_secs(5);

pub struct Issuer {
    published: apilens_oauth::Issuer,
    audience: String,
    client: Client,
    keys: RwLock<Arc<Keys>>,
    last_refresh: Mutex<Option<Instant>>,
}

struct Keys {
    by_id: Vec<(Option<String>, DecodingKey)>,
    expires: Instant,
}

/// The claims of a valid token.
#[derive(Deserialize)]
pub struct Grant {
    pub sub: String,
    /// RFC 9068 has `scope`; Microsoft and Okta write `scp`. Either is a list or a line of words.
    #[serde(default)]
    scope: Value,
    #[serde(default)]
    scp: Value,
}

impl Issuer {
    /// Reads the issuer's metadata, and then its keys.
    pub async fn discover(url: &Url, audience: String, client: &Client) -> Result<Self> {
        let published = apilens_oauth::Issuer::discover(client, url).await.map_err(|error| match error {
            apilens_oauth::Error::Insecure(_) => usage("--auth-issuer must be an https:// address"),
            error => anyhow!(error).context("cannot use --auth-issuer"),
        })?;
        let keys = RwLock::new(Keys::fetch(client, &published).await?.into());
        Ok(Self { published, audience, client: client.clone(), keys, last_refresh: Mutex::default() })
    }

    /// Its address, as its tokens spell it.
    pub fn name(&self) -> &str {
        &self.published.name
    }

    /// The token's claims, or the reason to tell its bearer.
    pub async fn verify(&self, token: &str) -> Result<Grant, &'static str> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| "the token is not a signed JWT")?;
        let keys = self.keys();
        let is_known = keys.matching(&header).next().is_some();
        if !is_known || keys.expires < Instant::now() {
            self.refresh(is_known).await;
        }
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.set_issuer(&[self.name()]);
        validation.set_audience(&[&self.audience]);
        (validation.validate_nbf, validation.leeway) = (true, 5);

        let mut reason = "the token is not signed by this server's issuer";
        for key in self.keys().matching(&header) {
            reason = match jsonwebtoken::decode(token, key, &validation).map_err(|error| error.into_kind()) {
                Ok(valid) => return Ok(valid.claims),
                Err(ErrorKind::ExpiredSignature) => "the token has expired",
                Err(ErrorKind::ImmatureSignature) => "the token is not valid yet",
                Err(ErrorKind::InvalidAudience) => "the token's audience is not this server",
                Err(ErrorKind::InvalidIssuer) => "the token is from another issuer",
                Err(ErrorKind::MissingRequiredClaim(_) | ErrorKind::Json(_)) => "the token needs iss, sub, aud and exp",
                Err(_) => reason,
            };
        }
        Err(reason)
    }

    fn keys(&self) -> Arc<Keys> {
        Arc::clone(&self.keys.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// While the issuer is down the earlier keys stay, and a caller who has one does not wait behind others.
    async fn refresh(&self, has_key: bool) {
        let mut last = match self.last_refresh.try_lock() {
            Ok(last) => last,
            Err(_) if has_key => return,
            Err(_) => self.last_refresh.lock().await,
        };
        if last.is_none_or(|last| last.elapsed() > REFRESH_PAUSE) {
            match Keys::fetch(&self.client, &self.published).await {
                Ok(keys) => *self.keys.write().unwrap_or_else(PoisonError::into_inner) = keys.into(),
                Err(error) => tracing::warn!("{error:#}"),
            }
            *last = Some(Instant::now());
        }
    }
}

impl Keys {
    /// Keeps the public signing keys. A published secret would let anyone sign.
    async fn fetch(client: &Client, issuer: &apilens_oauth::Issuer) -> Result<Self> {
        let published =
            timeout(PATIENCE, issuer.keys(client)).await.context("the issuer's keys did not come in time")?;
        let published = published.context("cannot read the issuer's keys")?;
        let keys = published.iter().filter_map(|key| Jwk::deserialize(key).ok());
        let by_id: Vec<_> = (keys.filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption)))
            .filter_map(|key| Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?)))
            .filter(|(_, key)| key.family() != AlgorithmFamily::Hmac)
            .collect();
        ensure!(!by_id.is_empty(), "{} publishes no public signing key", issuer.name);
        Ok(Self { by_id, expires: Instant::now() + KEY_LIFETIME })
    }

    fn matching(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let named = self.by_id.iter().filter(|(id, _)| header.kid.is_none() || *id == header.kid);
        named.map(|(_, key)| key).filter(|key| key.family() == header.alg.family())
    }
}

impl Grant {
    pub fn has_scope(&self, wanted: &str) -> bool {
        [&self.scope, &self.scp].into_iter().any(|scopes| match scopes {
            Value::String(words) => words.split(' ').any(|scope| scope == wanted),
            list => list.as_array().is_some_and(|list| list.iter().any(|scope| scope == wanted)),
        })
    }
}
