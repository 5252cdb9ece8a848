//! Documents on the web, with a copy kept for when they cannot be reached.

use std::time::Duration;

use apilens_http::header::{ACCEPT, ETAG, HeaderValue, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use apilens_http::{
    BodyError, Credentials, Exchange, Interruption, Method, Request, Response, Signer, StatusCode, urls,
};
use apilens_oauth::{Logins, Session, Settings};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use url::{Origin, Url};

use crate::local::Text;
use crate::{Access, Cache, LoadError, hash_of};

/// Hosts give a server about ten seconds to start, so a kept copy is used well before that.
const PATIENCE_WITH_COPY: Duration = Duration::from_secs(5);

pub(crate) struct Remote<'a> {
    pub access: &'a Access<'a>,
    pub max_bytes: usize,
}

pub(crate) struct Fetched {
    pub text: Text,
    /// After redirects.
    pub url: Url,
    /// Why this is the copy that was kept earlier.
    pub stale_because: Option<LoadError>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Copy {
    text: Text,
    url: Url,
    etag: Option<String>,
    modified: Option<String>,
}

impl Remote<'_> {
    /// With `confined_to`, redirects must stay on that origin.
    pub async fn get(&self, url: &Url, confined_to: Option<&Origin>) -> Result<Fetched, LoadError> {
        let (cache, key) = (Cache::new(self.access.home), hash_of(url));
        let copy: Option<Copy> = cache.get("download", key);
        let outage = match self.request(url, confined_to, copy.as_ref()).await {
            Ok(response) if response.status.is_success() => {
                let (etag, modified) =
                    (response.header(ETAG).map(Into::into), response.header(LAST_MODIFIED).map(Into::into));
                let fresh =
                    Copy { url: urls::bare(&response.url), text: Text::decode(response.body.into()), etag, modified };
                if copy.as_ref() != Some(&fresh) {
                    cache.put("download", key, &fresh);
                }
                return Ok(Fetched { text: fresh.text, url: fresh.url, stale_because: None });
            }
            Ok(Response { status, .. }) => match status {
                StatusCode::NOT_MODIFIED => None,
                StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => return Err(LoadError::Unauthorized(status)),
                _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                    Some(LoadError::Status(status))
                }
                _ => return Err(LoadError::Status(status)),
            },
            Err(error) => Some(error),
        };
        match copy {
            Some(Copy { text, url, .. }) => Ok(Fetched { text, url, stale_because: outage }),
            None => Err(outage.unwrap_or(LoadError::NoDocument)),
        }
    }

    async fn request(
        &self,
        url: &Url,
        confined_to: Option<&Origin>,
        copy: Option<&Copy>,
    ) -> Result<Response, LoadError> {
        let Access { client, timeout, .. } = *self.access;
        let mut request = Request::new(Method::GET, url.clone());
        let accept = "application/openapi+json, application/json, application/yaml;q=0.9, */*;q=0.5";
        request.headers.insert(ACCEPT, HeaderValue::from_static(accept));
        // A date is too coarse for a document that changed within the second, so it only backs an ETag up.
        let validated = copy.into_iter().filter(|copy| copy.etag.is_some());
        let validators = validated.flat_map(|copy| [(IF_NONE_MATCH, &copy.etag), (IF_MODIFIED_SINCE, &copy.modified)]);
        request.headers.extend(validators.filter_map(|(name, value)| Some((name, value.as_ref()?.parse().ok()?))));

        let signer = &self.signer(url.origin()).await?;
        let deadline = Instant::now() + if copy.is_some() { PATIENCE_WITH_COPY.min(timeout) } else { timeout };
        let cause = match (Exchange { client, signer, confined_to, deadline, max_bytes: self.max_bytes })
            .send(&request)
            .await
        {
            Ok(Response { status, interruption: Some(cause), .. }) => {
                let is_too_large = matches!(cause, Interruption::Body(BodyError::TooLarge { .. }));
                format!(
                    "the server answered {status}, but {cause}{}",
                    if is_too_large { "; see --max-document" } else { "" }
                )
            }
            Ok(response) => return Ok(response),
            Err(failure) => failure.to_string(),
        };
        Err(LoadError::Unreachable(signer.redactor.message(&cause).into()))
    }

    async fn signer(&self, origin: Origin) -> Result<Signer, LoadError> {
        let Access { home, client, credentials, trusted, token_dir, .. } = self.access;
        let login = Session::new(Logins::new(home, *token_dir), Settings::default(), origin.clone());
        // A login that has lapsed must not keep a public document from loading.
        let token = login.token(client.get()?).await.ok().flatten();
        if token.is_none() && !trusted.contains(&origin) {
            return Ok(Signer::none(origin));
        }
        Ok(Credentials::new(credentials, &[])?.signer(None, token, origin)?)
    }
}
