//! Fills in missing endpoints from a provider's metadata (RFC 8414 and OpenID Connect Discovery).

use reqwest::Client;
use url::{Origin, Url};

use crate::provider::Answer;
use crate::{Error, Flow, Settings};

const WELL_KNOWN: [&str; 2] = ["/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"];

/// `settings` with the endpoints that its flow needs, as far as they can be found. Given ones are never replaced.
pub(crate) async fn complete(http: &Client, settings: &Settings, origin: Option<&Origin>) -> Result<Settings, Error> {
    let mut settings = settings.clone();
    let can_begin = match settings.implied_flow() {
        Some(Flow::Code) => settings.authorization_endpoint.is_some(),
        Some(Flow::Device) => settings.device_endpoint.is_some(),
        Some(Flow::ClientCredentials) => true,
        None => false,
    };
    if can_begin && settings.token_endpoint.is_some() {
        return Ok(settings);
    }
    let Some(metadata) = fetch(http, places(&settings, origin)).await? else { return Ok(settings) };

    settings.flow = settings.implied_flow();
    settings.authorization_endpoint =
        settings.authorization_endpoint.or_else(|| metadata.url("authorization_endpoint"));
    settings.device_endpoint = settings.device_endpoint.or_else(|| metadata.url("device_authorization_endpoint"));
    settings.token_endpoint = settings.token_endpoint.or_else(|| metadata.url("token_endpoint"));
    // A person sees these on the consent page. A client on its own gets the provider's defaults instead.
    if settings.scopes.is_empty() && settings.implied_flow() != Some(Flow::ClientCredentials) {
        settings.scopes = metadata.texts("scopes_supported");
    }
    Ok(settings)
}

/// A known endpoint shows who the provider is, and then the API has no say in where the other half of a flow goes.
fn places(settings: &Settings, origin: Option<&Origin>) -> Vec<Url> {
    if let Some(url) = &settings.metadata_url {
        return vec![url.clone()];
    }
    let known = [&settings.token_endpoint, &settings.authorization_endpoint, &settings.device_endpoint];
    let provider = known.into_iter().flatten().next().map(Url::origin);
    let Some(origin) = provider.as_ref().or(origin).map(Origin::ascii_serialization) else { return Vec::new() };
    WELL_KNOWN.iter().filter_map(|path| format!("{origin}{path}").parse().ok()).collect()
}

/// The first of `places` that holds metadata, or `None` if there is nowhere to look.
async fn fetch(http: &Client, places: Vec<Url>) -> Result<Option<Answer>, Error> {
    let mut failures = Vec::new();
    for url in places {
        match Answer::fetch(&url, http.get(url.clone()), &[]).await {
            Ok(metadata) if metadata.url("token_endpoint").is_some() => return Ok(Some(metadata)),
            Ok(other) => failures.push(other.lacks("token_endpoint").to_string()),
            Err(error @ Error::Insecure(_)) => return Err(error),
            Err(error) => failures.push(error.to_string()),
        }
    }
    if failures.is_empty() { Ok(None) } else { Err(Error::Discovery(failures.join("; "))) }
}
