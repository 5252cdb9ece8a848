//! JWTs from an OAuth issuer, checked against the keys that it publishes.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use reqwest::Client;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Mutex;
use url::Url;

use super::door::is_loopback;
use crate::app::usage;

const TIMEOUT: Duration = Duration::from_secs(5);
/// How long a key that the issuer has withdrawn may still be trusted.
const KEY_LIFETIME: Duration = Duration::from_secs(300);
/// Tokens with unknown keys make us ask the issuer at most this often.
const REFRESH_PAUSE: Duration = Duration::from_secs(5);

pub struct Issuer {
    /// As its tokens spell it.
    pub name: String,
    audience: String,
    client: Client,
    keys_url: Url,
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

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    jwks_uri: Url,
}

impl Issuer {
    /// Reads the issuer's metadata where RFC 8414 or OpenID Connect puts it, and then its keys.
    pub async fn discover(url: &Url, audience: String, client: &Client) -> Result<Self> {
        let is_safe = |url: &Url| url.scheme() == "https" || is_loopback(url);
        if !is_safe(url) {
            return Err(usage("--auth-issuer must be an https:// address"));
        }
        let path = url.path().trim_end_matches('/');
        let metadata: Result<Metadata> =
            match get(client, &url.join(&format!("/.well-known/oauth-authorization-server{path}"))?).await {
                Err(_) => get(client, &url.join(&format!("{path}/.well-known/openid-configuration"))?).await,
                found => found,
            };
        let Metadata { issuer: name, jwks_uri } =
            metadata.with_context(|| format!("cannot read the metadata of {url}"))?;
        let is_same = name.trim_end_matches('/') == url.as_str().trim_end_matches('/');
        ensure!(is_same, "the metadata of {url} is that of another issuer, {name}");
        ensure!(is_safe(&jwks_uri), "the keys of {url} are not at an https:// address");
        let keys = RwLock::new(Keys::fetch(client, &jwks_uri).await?.into());
        Ok(Self { name, audience, client: client.clone(), keys_url: jwks_uri, keys, last_refresh: Mutex::default() })
    }

    pub async fn verify(&self, token: &str) -> Result<Grant, &'static str> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| "the token is not a signed JWT")?;
        let keys = self.keys();
        let is_known = keys.matching(&header).next().is_some();
        if !is_known || keys.expires < Instant::now() {
            self.refresh(is_known).await;
        }
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.set_issuer(&[&self.name]);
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
            match Keys::fetch(&self.client, &self.keys_url).await {
                Ok(keys) => *self.keys.write().unwrap_or_else(PoisonError::into_inner) = keys.into(),
                Err(error) => tracing::warn!("{error:#}"),
            }
            *last = Some(Instant::now());
        }
    }
}

impl Keys {
    /// Keeps the public signing keys. A published secret would let anyone sign.
    async fn fetch(client: &Client, url: &Url) -> Result<Self> {
        let set: Value = get(client, url).await.context("cannot read the issuer's keys")?;
        let keys = set["keys"].as_array().into_iter().flatten().filter_map(|key| Jwk::deserialize(key).ok());
        let by_id: Vec<_> = (keys.filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption)))
            .filter_map(|key| Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?)))
            .filter(|(_, key)| key.family() != AlgorithmFamily::Hmac)
            .collect();
        ensure!(!by_id.is_empty(), "{url} holds no public signing key");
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

async fn get<T: DeserializeOwned>(client: &Client, url: &Url) -> Result<T> {
    let response = client.get(url.clone()).timeout(TIMEOUT).send().await?;
    ensure!(response.status().is_success(), "{url} answered {}", response.status());
    serde_json::from_slice(&response.bytes().await?).map_err(|error| anyhow!("{url}: {error}"))
}
