//! JWTs from an OAuth issuer, checked against the keys that it publishes.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use apilens_http::Client;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::Header;
use jsonwebtoken::jwk::Jwk;
use serde::Deserialize;
use tokio::sync::Mutex;
use tokio::time::timeout;
use url::Url;

use super::claims::Claims;
use super::signing_key::SigningKey;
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
    by_id: Vec<(Option<String>, SigningKey)>,
    expires: Instant,
}

/// A valid token.
pub struct Grant {
    pub subject: String,
    pub claims: Claims,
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
        // The library's own checks of the claims cannot read a fraction beside serde_json's `arbitrary_precision`.
        const UNSIGNED: &str = "the token is not signed by this server's issuer";
        let (message, signature) = token.rsplit_once('.').ok_or(UNSIGNED)?;
        let keys = self.keys();
        if !keys.matching(&header).any(|key| key.has_signed(header.alg, message, signature)) {
            return Err(UNSIGNED);
        }
        let payload = message.split_once('.').and_then(|(_, payload)| BASE64_URL_SAFE_NO_PAD.decode(payload).ok());
        let claims: Claims = payload.and_then(|payload| serde_json::from_slice(&payload).ok()).unwrap_or_default();
        Ok(Grant { subject: claims.subject(self.name(), &self.audience)?, claims })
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
    async fn fetch(client: &Client, issuer: &apilens_oauth::Issuer) -> Result<Self> {
        let published =
            timeout(PATIENCE, issuer.keys(client)).await.context("the issuer's keys did not come in time")?;
        let published = published.context("cannot read the issuer's keys")?;
        let keys = published.iter().filter_map(|key| Jwk::deserialize(key).ok());
        let by_id: Vec<_> =
            keys.filter_map(|key| Some((key.common.key_id.clone(), SigningKey::from_jwk(&key)?))).collect();
        ensure!(!by_id.is_empty(), "{} publishes no public signing key", issuer.name);
        Ok(Self { by_id, expires: Instant::now() + KEY_LIFETIME })
    }

    fn matching(&self, header: &Header) -> impl Iterator<Item = &SigningKey> {
        let named = self.by_id.iter().filter(|(id, _)| header.kid.is_none() || *id == header.kid);
        named.map(|(_, key)| key).filter(|key| key.suits(header.alg))
    }
}
