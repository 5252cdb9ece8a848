//! Documents on the web, with a copy kept for when they cannot be reached.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use apilens_http::header::{ACCEPT, CACHE_CONTROL, ETAG, HeaderValue, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use apilens_http::{BodyError, Exchange, Failure, Interruption, Method, Request, Response, Signer, StatusCode, urls};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use url::{Origin, Url};

use crate::local::Text;
use crate::{Access, Cache, LoadError, hash_of};

/// Hosts give a server about ten seconds to start, so a kept copy is used well before that.
const PATIENCE_WITH_COPY: Duration = Duration::from_secs(5);
/// More tries with a wrong password could lock its account.
const MAX_REJECTED_PASSWORDS: usize = 3;

/// Fetches the documents of one source.
#[derive(Clone)]
pub(crate) struct Remote<'a> {
    pub access: &'a Access<'a>,
    pub max_bytes: usize,
    /// The address that the user gave as the app's.
    app: Option<&'a Url>,
    origins: Arc<Mutex<HashMap<Origin, Learnt>>>,
}

/// What an origin's answers so far have shown.
#[derive(Clone, Default)]
struct Learnt {
    /// The 401 or 403 with which it asked for credentials.
    refusal: Option<StatusCode>,
    rejected_passwords: usize,
    /// Why it gave no answer at all.
    silence: Option<String>,
}

/// Why an address is asked for, which decides when credentials go with the request.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// The user or a catalog named it. They go at once to the origin of `--base-url` or of a login, and to the app once
    /// it has asked for them.
    Named,
    /// The same, for an app whose document is kept, and which is therefore not waited for long.
    KnownApp,
    /// A site's catalog may be there. They go only to the origin of `--base-url` or of a login.
    Catalog,
    /// A page or an index named it. They go only to the app, once it has asked for them.
    Found,
    /// A document may be there. None go.
    Probe,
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
    is_immutable: bool,
}

impl<'a> Remote<'a> {
    pub fn new(access: &'a Access<'a>, max_bytes: usize) -> Self {
        Self { access, max_bytes, app: None, origins: Arc::default() }
    }

    /// Takes `address` for the app's, unless `--base-url` says that the app is elsewhere.
    pub fn with_app(&self, address: &'a Url) -> Self {
        let is_elsewhere = self.access.base_url.is_some_and(|base| base.origin() != address.origin());
        Self { app: (!is_elsewhere).then_some(address), ..self.clone() }
    }

    /// Whether the user named this origin as the app's.
    pub fn is_app(&self, url: &Url) -> bool {
        self.app.into_iter().chain(self.access.base_url).any(|app| Signer::none(app.origin()).covers(url))
    }

    pub fn refusal(&self, url: &Url) -> Option<StatusCode> {
        self.learnt(url, |learnt| learnt.refusal)
    }

    pub fn is_silent(&self, url: &Url) -> bool {
        self.learnt(url, |learnt| learnt.silence.is_some())
    }

    /// Whether this is the app, and it has asked for credentials.
    pub fn may_sign(&self, url: &Url) -> bool {
        let is_asking =
            |learnt: &mut Learnt| learnt.refusal.is_some() && learnt.rejected_passwords < MAX_REJECTED_PASSWORDS;
        self.is_app(url) && self.learnt(url, is_asking)
    }

    fn learnt<T>(&self, url: &Url, visit: impl FnOnce(&mut Learnt) -> T) -> T {
        visit(self.origins.lock().unwrap_or_else(PoisonError::into_inner).entry(url.origin()).or_default())
    }

    /// `message` with its secrets hidden.
    pub fn hidden(&self, message: &str) -> String {
        self.access.sign_in.credentials.redactor().message(message).into()
    }

    /// The failure of an address that a page or an index named.
    pub fn failure_at(&self, url: &Url, cause: LoadError) -> LoadError {
        let (place, is_elsewhere) = (self.hidden(urls::bare(url).as_str()), !self.is_app(url));
        let cause = match cause {
            LoadError::Unauthorized(status) if !is_elsewhere => LoadError::Closed(status),
            cause => cause,
        };
        LoadError::Named { place, is_elsewhere, cause: cause.into() }
    }

    /// With `confined_to`, redirects must stay on that origin.
    pub async fn get(&self, url: &Url, purpose: Purpose, confined_to: Option<&Origin>) -> Result<Fetched, LoadError> {
        let (cache, key) = (Cache::new(self.access.home), hash_of(url));
        let copy: Option<Copy> = cache.get("download", key);
        let silence = self.learnt(url, |learnt| learnt.silence.clone());
        let answer = match (&copy, silence) {
            // An index that puts each document's hash in its query says by itself which have changed.
            (Some(copy), _) if copy.is_immutable && purpose == Purpose::Found && url.query().is_some() => {
                Ok(Response::new(StatusCode::NOT_MODIFIED, url.clone()))
            }
            (copy, Some(cause)) if copy.is_some() || purpose != Purpose::Found => Err(LoadError::Unreachable(cause)),
            _ => self.request(url, purpose, confined_to, copy.as_ref()).await,
        };
        let outage = match answer {
            Ok(response) if response.status.is_success() => {
                let fresh = Copy {
                    url: urls::bare(&response.url),
                    etag: response.header(ETAG).map(Into::into),
                    modified: response.header(LAST_MODIFIED).map(Into::into),
                    is_immutable: response.header(CACHE_CONTROL).is_some_and(|terms| terms.contains("immutable")),
                    text: Text::decode(response.body.into()),
                };
                // A recording holds credentials, so only the document that is made of it is kept.
                if copy.as_ref() != Some(&fresh) && apilens_recording::Format::of(&fresh.text.content).is_none() {
                    cache.put("download", key, &fresh);
                }
                return Ok(Fetched { text: fresh.text, url: fresh.url, stale_because: None });
            }
            Ok(Response { status, .. }) => match status {
                StatusCode::NOT_MODIFIED => None,
                _ if is_refusal(status) => return Err(LoadError::Unauthorized(status)),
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
        purpose: Purpose,
        confined_to: Option<&Origin>,
        copy: Option<&Copy>,
    ) -> Result<Response, LoadError> {
        let mut request = Request::new(Method::GET, url.clone());
        let accept = "application/openapi+json, application/json, application/yaml;q=0.9, */*;q=0.5";
        request.headers.insert(ACCEPT, HeaderValue::from_static(accept));
        // A date is too coarse for a document that changed within the second, so it only backs an ETag up.
        let validated = copy.into_iter().filter(|copy| copy.etag.is_some());
        let validators = validated.flat_map(|copy| [(IF_NONE_MATCH, &copy.etag), (IF_MODIFIED_SINCE, &copy.modified)]);
        request.headers.extend(validators.filter_map(|(name, value)| Some((name, value.as_ref()?.parse().ok()?))));

        let is_kept = copy.is_some() || purpose == Purpose::KnownApp;
        let patience = if is_kept { PATIENCE_WITH_COPY.min(self.access.timeout) } else { self.access.timeout };
        let is_owed = || !matches!(purpose, Purpose::Probe | Purpose::Catalog) && self.may_sign(url);
        if !is_owed() && !self.signs_at_once(url, purpose) {
            let outcome = self.exchange(&Signer::none(url.origin()), confined_to, patience).send(&request).await;
            let response = self.judge(&request, outcome).map_err(LoadError::Unreachable)?;
            if !is_refusal(response.status) || !is_owed() {
                return Ok(response);
            }
        }
        self.send_signed(request, confined_to, patience).await
    }

    fn signs_at_once(&self, url: &Url, purpose: Purpose) -> bool {
        let origin = url.origin();
        let is_trusted = self.access.base_url.is_some_and(|base| base.origin() == origin);
        match purpose {
            _ if self.learnt(url, |learnt| learnt.rejected_passwords) >= MAX_REJECTED_PASSWORDS => false,
            _ if self.access.always_signed.as_ref() == Some(&origin) => true,
            Purpose::Found | Purpose::Probe => false,
            Purpose::Named | Purpose::KnownApp | Purpose::Catalog => {
                is_trusted || self.access.sign_in.is_logged_in(origin)
            }
        }
    }

    /// The one place where credentials join a request.
    async fn send_signed(
        &self,
        mut request: Request,
        confined_to: Option<&Origin>,
        patience: Duration,
    ) -> Result<Response, LoadError> {
        if let Some(app) = self.app.filter(|app| app.origin() == request.url.origin() && !app.username().is_empty()) {
            let _ = (request.url.set_username(app.username()), request.url.set_password(app.password()));
        }
        let (sign_in, unsigned) = (&self.access.sign_in, Signer::none(request.url.origin()));
        let outcome = sign_in.send(&request, self.exchange(&unsigned, confined_to, patience)).await?;
        let response = self.judge(&request, outcome).map_err(LoadError::Unreachable)?;
        let has_password = sign_in.credentials.basic_auth.is_some() || request.url.password().is_some();
        if has_password && response.status == StatusCode::UNAUTHORIZED {
            self.learnt(&request.url, |learnt| learnt.rejected_passwords += 1);
        }
        Ok(response)
    }

    fn exchange<'e>(&'e self, signer: &'e Signer, confined_to: Option<&'e Origin>, patience: Duration) -> Exchange<'e> {
        let (client, deadline) = (self.access.client, Instant::now() + patience);
        Exchange { client, signer, confined_to, deadline, max_bytes: self.max_bytes }
    }

    /// Learns from an outcome, and words the cause of a failure.
    fn judge(&self, request: &Request, outcome: Result<Response, Failure>) -> Result<Response, String> {
        match outcome {
            Ok(Response { status, interruption: Some(cause), .. }) => {
                let is_too_large = matches!(cause, Interruption::Body(BodyError::TooLarge { .. }));
                let advice = if is_too_large { "; see --max-document" } else { "" };
                Err(self.hidden(&format!("the server answered {status}, but {cause}{advice}")))
            }
            Ok(response) => {
                // The refusal of another origin, after a redirect, asks nothing of this one.
                if is_refusal(response.status) && Signer::none(request.url.origin()).covers(&response.url) {
                    self.learnt(&request.url, |learnt| learnt.refusal = Some(response.status));
                }
                Ok(response)
            }
            Err(failure) => {
                let cause = self.hidden(&failure.to_string());
                if failure.is_unsent() || matches!(failure, Failure::TimedOut) {
                    self.learnt(&request.url, |learnt| learnt.silence = Some(cause.clone()));
                }
                Err(cause)
            }
        }
    }
}

fn is_refusal(status: StatusCode) -> bool {
    matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
}
