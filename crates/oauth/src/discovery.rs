//! A provider's metadata (RFC 8414 and OpenID Connect Discovery): the endpoints for a login, and the keys of its tokens.

use apilens_http::{Client, urls};
use serde_json::Value;
use url::{Origin, Url};

use crate::provider::{Answer, printable, unavailable};
use crate::{Error, Flow, Settings};

const FAILURES_SHOWN: usize = 2;

/// An authorization server, as one who checks its tokens needs to know it.
#[derive(Clone, Debug)]
pub struct Issuer {
    /// Its address, as its tokens spell it.
    pub name: String,
    keys_url: Url,
}

impl Issuer {
    /// Reads the metadata of the issuer at `url`, which must not be that of another.
    pub async fn discover(http: &Client, url: &Url) -> Result<Issuer, Error> {
        let metadata = fetch(http, well_known(url), "jwks_uri").await?.ok_or(Error::Missing("issuer"))?;
        let name = metadata.required("issuer")?;
        if name.trim_end_matches('/') != url.as_str().trim_end_matches('/') {
            return Err(unavailable(
                url,
                format_args!("its metadata is that of another issuer, {}", printable(name, &[])),
            ));
        }
        Ok(Issuer { name: name.into(), keys_url: metadata.url("jwks_uri").ok_or_else(|| metadata.lacks("jwks_uri"))? })
    }

    /// The keys that it publishes now, each a JWK (RFC 7517).
    pub async fn keys(&self, http: &Client) -> Result<Vec<Value>, Error> {
        Ok(Answer::get(http, &self.keys_url).await?.list("keys").to_vec())
    }
}

/// `settings` with the endpoints that its flow needs, as far as they can be found. Given ones are never replaced.
pub(crate) async fn complete(http: &Client, settings: &Settings, origin: Option<&Origin>) -> Result<Settings, Error> {
    let mut settings = settings.clone();
    let can_begin = match settings.implied_flow() {
        Some(Flow::Code) => settings.authorization_endpoint.is_some(),
        Some(Flow::Device) => settings.device_endpoint.is_some(),
        Some(Flow::ClientCredentials | Flow::Password) => true,
        None => false,
    };
    if can_begin && settings.token_endpoint.is_some() {
        return Ok(settings);
    }
    let Some(metadata) = fetch(http, places(&settings, origin), "token_endpoint").await? else { return Ok(settings) };

    settings.flow = settings.implied_flow();
    settings.authorization_endpoint =
        settings.authorization_endpoint.or_else(|| metadata.url("authorization_endpoint"));
    settings.device_endpoint = settings.device_endpoint.or_else(|| metadata.url("device_authorization_endpoint"));
    settings.token_endpoint = settings.token_endpoint.or_else(|| metadata.url("token_endpoint"));
    Ok(settings)
}

/// A known endpoint shows who the provider is, and then the API has no say in where the other half of a flow goes.
fn places(settings: &Settings, origin: Option<&Origin>) -> Vec<Url> {
    if let Some(issuer) = &settings.issuer {
        return well_known(issuer);
    }
    if let Some(url) = &settings.metadata_url {
        // Some documents give the issuer's address in the place of its metadata's.
        let below = if url.path().contains("/.well-known/") { vec![] } else { well_known(url) };
        return [url.clone()].into_iter().chain(below).collect();
    }
    let known = [&settings.token_endpoint, &settings.authorization_endpoint, &settings.device_endpoint];
    let below = match known.into_iter().flatten().next() {
        Some(endpoint) => endpoint.join(".").ok(),
        None => settings.api_url.clone().or_else(|| origin?.ascii_serialization().parse().ok()),
    };
    // The deepest first: on a host of many tenants, the root's metadata is that of another.
    std::iter::successors(below, parent).flat_map(|issuer| well_known(&issuer)).collect()
}

fn parent(url: &Url) -> Option<Url> {
    let mut parent = url.clone();
    parent.set_path(url.path().trim_end_matches('/').rsplit_once('/')?.0);
    Some(parent)
}

/// RFC 8414 puts the issuer's path last, and OpenID Connect puts it first.
fn well_known(issuer: &Url) -> Vec<Url> {
    let path = issuer.path().trim_end_matches('/');
    let at = |place: String| {
        let mut url = urls::bare(issuer);
        url.set_path(&place);
        url
    };
    [format!("/.well-known/oauth-authorization-server{path}"), format!("{path}/.well-known/openid-configuration")]
        .map(at)
        .into()
}

/// The first of `places` whose metadata has the address `wanted`, or `None` if there is nowhere to look.
async fn fetch(http: &Client, places: Vec<Url>, wanted: &str) -> Result<Option<Answer>, Error> {
    let mut failures = Vec::new();
    for url in places {
        match Answer::get(http, &url).await {
            Ok(metadata) if metadata.url(wanted).is_some() => return Ok(Some(metadata)),
            Ok(other) => failures.push(other.lacks(wanted).to_string()),
            Err(error @ Error::Insecure(_)) => return Err(error),
            Err(error) => failures.push(error.to_string()),
        }
    }
    failures.truncate(FAILURES_SHOWN);
    if failures.is_empty() { Ok(None) } else { Err(Error::Discovery(failures.join("; "))) }
}
