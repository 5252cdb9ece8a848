//! Documents on the web, with a copy kept for when they cannot be reached.

use std::time::Duration;

use apilens_oauth::{Logins, Session, Settings};
use apilens_store::Home;
use reqwest::header::{ACCEPT, ETAG, HeaderValue, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use reqwest::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use url::{Origin, Url};

use super::local::into_text;
use super::{Cache, hash_of};
use crate::Http;
use crate::config::{ApiConfig, Source};
use crate::wire::{Credentials, Exchange, Proof, Request, Response, without_secrets};

/// Hosts give a server about ten seconds to start, so a kept copy is used well before that.
const PATIENCE_WITH_COPY: Duration = Duration::from_secs(5);

pub(super) struct Remote<'a> {
    pub api: &'a ApiConfig,
    pub home: &'a Home,
    pub http: &'a Http,
}

pub(super) struct Page {
    pub text: String,
    /// After redirects.
    pub url: Url,
    pub warning: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Copy {
    text: String,
    url: Url,
    etag: Option<String>,
    modified: Option<String>,
}

impl Remote<'_> {
    /// With `confined_to`, redirects must stay on that origin.
    pub async fn get(&self, url: &Url, confined_to: Option<&Origin>) -> Result<Page, String> {
        let (cache, key) = (Cache::new(self.home), hash_of(url));
        let copy: Option<Copy> = cache.get("copy", key);
        let reason = match self.request(url, confined_to, copy.as_ref()).await {
            Ok(response) if response.status.is_success() => {
                let (etag, modified) =
                    (response.header(ETAG).map(Into::into), response.header(LAST_MODIFIED).map(Into::into));
                let fresh =
                    Copy { url: without_secrets(&response.url), text: into_text(response.body.into()), etag, modified };
                if copy.is_none_or(|copy| (&copy.text, &copy.url, &copy.etag) != (&fresh.text, &fresh.url, &fresh.etag))
                {
                    cache.put("copy", key, &fresh);
                }
                return Ok(Page { text: fresh.text, url: fresh.url, warning: None });
            }
            Ok(response) => match response.status {
                StatusCode::NOT_MODIFIED => None,
                StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                    return Err(format!(
                        "the server answered {}. Credentials go with this request only on the origin of --base-url or of a login, or with --document-credentials",
                        response.status
                    ));
                }
                status if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                    Some(format!("the server answered {status}"))
                }
                status => return Err(format!("the server answered {status}")),
            },
            Err(reason) => Some(reason),
        };
        let copy = copy.ok_or_else(|| reason.clone().unwrap_or_else(|| "the server sent no document".into()))?;
        let warning =
            reason.map(|reason| format!("using the copy of {} that was kept earlier: {reason}", without_secrets(url)));
        Ok(Page { text: copy.text, url: copy.url, warning })
    }

    async fn request(&self, url: &Url, confined_to: Option<&Origin>, copy: Option<&Copy>) -> Result<Response, String> {
        let options = &self.api.options;
        let mut request = Request::new(Method::GET, url.clone());
        let accept = "application/openapi+json, application/json, application/yaml;q=0.9, */*;q=0.5";
        request.headers.insert(ACCEPT, HeaderValue::from_static(accept));
        let validators =
            copy.into_iter().flat_map(|copy| [(IF_NONE_MATCH, &copy.etag), (IF_MODIFIED_SINCE, &copy.modified)]);
        // A date is too coarse for a document that changed within the second, so it only backs an ETag up.
        let validators = validators.filter(|_| copy.is_some_and(|copy| copy.etag.is_some()));
        request.headers.extend(validators.filter_map(|(name, value)| Some((name, value.as_ref()?.parse().ok()?))));

        let proof = self.proof(url).await?;
        let patience =
            if copy.is_some() { PATIENCE_WITH_COPY.min(options.call_timeout()) } else { options.call_timeout() };
        let exchange = Exchange {
            http: self.http,
            proof: &proof,
            confined_to,
            deadline: Instant::now() + patience,
            max_bytes: options.document_limits().bytes,
            limit_setting: "--max-document",
        };
        exchange.send(&request).await.map_err(|failure| proof.redactor.text(&failure.to_string()).into_owned())
    }

    async fn proof(&self, url: &Url) -> Result<Proof, String> {
        let options = &self.api.options;
        let origin = url.origin();
        let login =
            Session::new(Logins::new(self.home, options.token_dir.as_deref()), Settings::default(), origin.clone());
        // A login that has lapsed must not keep a public document from loading.
        let token = login.token(self.http.client()?).await.ok().flatten();
        let is_named = matches!(&self.api.source, Source::Url(source) if source.origin() == origin)
            && self.api.site.as_ref().is_none_or(|site| *site == origin);
        let is_trusted = options.document_credentials && is_named
            || token.is_some()
            || options.base_url.as_ref().is_some_and(|base| base.origin() == origin);
        if is_trusted { Credentials::new(options, &[])?.prove(None, token, origin) } else { Ok(Proof::none(origin)) }
    }
}
