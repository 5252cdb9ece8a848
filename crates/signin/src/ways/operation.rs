//! A token or a session from one of the API's own operations.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use apilens_http::header::{ACCEPT, CONTENT_TYPE, HeaderValue, LOCATION};
use apilens_http::{CookieJar, CredentialError, Csrf, Exchange, Method, Request, Response, Signer};
use apilens_spec::scalar;
use apilens_store::Home;
use futures_util::future::BoxFuture;
use indexmap::IndexMap;
use secrecy::SecretString;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::{Asking, Placement, Proof, Way, token};
use crate::backoff::Backoff;
use crate::{CsrfSettings, Error, LoginOperation, Refusal};

const MAX_ANSWER_BYTES: usize = 4 << 20;
/// Beyond this many callers, the one who has been idle longest signs in again.
const MAX_SESSIONS: usize = 1000;
/// Laravel's status for a CSRF token that is missing or stale.
const PAGE_EXPIRED: u16 = 419;

pub(crate) struct OperationWay {
    settings: LoginOperation,
    request: Request,
    csrf: Option<Csrf>,
    /// The page that sets the CSRF cookie, if the user named one.
    csrf_page: Option<Url>,
    /// By caller, the latest used last.
    sessions: Mutex<IndexMap<String, Proof>>,
    /// One for all callers, who share the account.
    backoff: Backoff,
}

impl LoginOperation {
    /// The request for a `METHOD /path` that no document describes. The path follows `base`, as an operation's does.
    pub fn undeclared_request(&self, base: &Url) -> Result<Request, Error> {
        let (method, target) = self.operation.trim().split_once(' ').ok_or(Error::NoRoute)?;
        let method = method.to_ascii_uppercase().parse().map_err(|_| Error::NoRoute)?;
        let mut request = Request::new(method, on_origin(base, target.trim()).ok_or(Error::NoRoute)?);
        request.headers.insert(ACCEPT, HeaderValue::from_static("application/json, */*;q=0.5"));
        let pairs = self.arguments.iter().map(|(name, value)| (name, scalar(value)));
        let (media_type, body) = if request.method == Method::GET {
            request.url.query_pairs_mut().extend_pairs(pairs);
            return Ok(request);
        } else if self.form {
            (
                "application/x-www-form-urlencoded",
                form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish(),
            )
        } else {
            ("application/json", Value::Object(self.arguments.clone()).to_string())
        };
        request.headers.insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
        Ok(Request { body: Some(body.into()), ..request })
    }
}

/// `target` is a path below `base`, or a whole address at its origin.
fn on_origin(base: &Url, target: &str) -> Option<Url> {
    let url = match target.starts_with('/') {
        true => base.join(&format!("{}{target}", base.path().trim_end_matches('/'))),
        false => target.parse(),
    };
    url.ok().filter(|url| url.origin() == base.origin())
}

impl OperationWay {
    pub fn new(settings: &LoginOperation, request: Request, base: &Url, home: &Home) -> Result<Self, Error> {
        let csrf = |CsrfSettings { cookie, header, .. }: &CsrfSettings| {
            let name = header.parse().map_err(|_| CredentialError::KeyName(header.clone()));
            name.map(|header| Csrf { cookie: cookie.clone(), header })
        };
        let page = settings.csrf.as_ref().and_then(|csrf| csrf.from.as_ref());
        // Any change to the table may be what mends it.
        let csrf_names = settings.csrf.as_ref().map(|csrf| (&csrf.cookie, &csrf.header));
        let tried = format!("{:?}", (request.to_text(), &settings.token, csrf_names, page));
        Ok(Self {
            csrf: settings.csrf.as_ref().map(csrf).transpose()?,
            csrf_page: page.map(|page| on_origin(base, page).ok_or(Error::ForeignCsrfPage)).transpose()?,
            backoff: Backoff::new(home, &request.url.origin(), tried.as_bytes()),
            sessions: Mutex::default(),
            settings: settings.clone(),
            request,
        })
    }

    fn sessions(&self) -> MutexGuard<'_, IndexMap<String, Proof>> {
        self.sessions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The caller's session, unless it is the one that was refused.
    fn usable(&self, Asking { caller, refused, .. }: Asking) -> Option<Proof> {
        let mut sessions = self.sessions();
        let (index, last) = (sessions.get_index_of(caller)?, sessions.len() - 1);
        sessions.move_index(index, last);
        Some(sessions[last].clone()).filter(|held| refused != Some(held))
    }

    fn keep(&self, caller: &str, proof: Proof) {
        let mut sessions = self.sessions();
        sessions.insert(caller.into(), proof);
        if sessions.len() > MAX_SESSIONS {
            sessions.shift_remove_index(0);
        }
    }

    async fn log_in(&self, asking: Asking<'_>) -> Result<Proof, Error> {
        let jar = Arc::new(CookieJar::new(self.csrf.clone()));
        let mut signer = asking.credentials.signer(None, self.request.url.origin())?;
        signer.cookies = Some(Arc::clone(&jar));
        if let Some(page) = &self.csrf_page {
            send(&Request::new(Method::GET, page.clone()), &signer, asking).await?;
        }
        let mut response = send(&self.request, &signer, asking).await?;
        // A login that is itself guarded against CSRF is refused before its password is looked at.
        if self.csrf.is_some() && self.csrf_page.is_none() && matches!(response.status.as_u16(), 403 | PAGE_EXPIRED) {
            send(&Request::new(Method::GET, self.request.url.clone()), &signer, asking).await?;
            if jar.has_csrf_token() {
                response = send(&self.request, &signer, asking).await?;
            }
        }
        // A form leads back to itself after a wrong password, and some also after a right one.
        if let Some(page) = self.redirect_to_login(&response).filter(|_| self.settings.token.is_none()) {
            response = send(&Request::new(Method::GET, page), &signer, asking).await?;
        }
        let status = response.status;
        if status.is_client_error() || status.is_server_error() {
            return Err(Error::LoginRefused(status));
        }
        let Some(path) = &self.settings.token else {
            let is_signed_in = jar.has_session() && !self.shows_form_again(&response) && !says_no(&response.body);
            return is_signed_in
                .then(|| Proof { token: None, cookies: Some(jar) })
                .ok_or(Error::LoginWithoutCookie(status));
        };
        let token =
            token_at(path, &response.body).ok_or_else(|| Error::LoginWithoutToken { status, path: path.clone() })?;
        let token = match &self.settings.prefix {
            Some(prefix) => (Placement::Authorization, format!("{} {token}", prefix.trim()).into()),
            None => (Placement::Declared, SecretString::from(token)),
        };
        Ok(Proof { token: Some(token), cookies: self.csrf.is_some().then_some(jar) })
    }

    /// Where a redirect that was not followed leads, if that is the login's own address.
    fn redirect_to_login(&self, response: &Response) -> Option<Url> {
        let target = response.url.join(response.header(LOCATION).filter(|_| response.status.is_redirection())?).ok()?;
        (target.origin() == self.request.url.origin() && target.path() == self.request.url.path()).then_some(target)
    }

    /// A form that complains of the password has the status of a success, and may set a cookie too.
    fn shows_form_again(&self, response: &Response) -> bool {
        let page = String::from_utf8_lossy(&response.body).to_ascii_lowercase().replace(['"', '\''], "");
        response.url.path() == self.request.url.path() && page.contains("type=password")
    }
}

/// The password is in the request itself, so no redirect may take that to another origin.
async fn send(
    request: &Request,
    signer: &Signer,
    Asking { client, deadline, .. }: Asking<'_>,
) -> Result<Response, Error> {
    let origin = request.url.origin();
    let exchange = Exchange { client, signer, confined_to: Some(&origin), deadline, max_bytes: MAX_ANSWER_BYTES };
    exchange
        .send(request)
        .await
        .map_err(|cause| Error::LoginUnanswered(signer.redactor.message(&cause.to_string()).into()))
}

/// A visitor's session may come with an answer such as `{"success": false}`.
fn says_no(body: &[u8]) -> bool {
    let answer: Value = serde_json::from_slice(body).unwrap_or_default();
    ["success", "ok", "authenticated"].iter().any(|flag| answer[flag] == false)
        || answer["error"].as_str().is_some_and(|error| !error.is_empty())
}

/// The path `.` is the whole answer, which need not be JSON.
fn token_at(path: &str, body: &[u8]) -> Option<String> {
    let mut steps = path.split('.').filter(|step| !step.is_empty());
    let text = match serde_json::from_slice::<Value>(body) {
        Ok(json) => {
            let child = |value: &'_ Value, step: &str| {
                value.get(step).or_else(|| value.get(step.parse::<usize>().ok()?)).cloned()
            };
            steps.try_fold(json, |value, step| child(&value, step))?.as_str()?.to_owned()
        }
        Err(_) => String::from_utf8(body.into()).ok().filter(|_| steps.next().is_none())?,
    };
    Some(text.trim().to_owned()).filter(|token| !token.is_empty())
}

impl Way for OperationWay {
    fn proof<'a>(&'a self, asking: Asking<'a>) -> BoxFuture<'a, Result<Option<Proof>, Error>> {
        Box::pin(async move {
            let fresh = || self.usable(asking).filter(|held| !held.secret().is_some_and(token::is_expiring));
            if let Some(held) = fresh() {
                return Ok(Some(held));
            }
            let logging_in = async {
                // Another call of this caller may have had the turn before.
                if let Some(held) = fresh() {
                    return Ok(Some(held));
                }
                let proof = self.log_in(asking).await?;
                self.keep(asking.caller, proof.clone());
                Ok(Some(proof))
            };
            self.backoff.attempt(logging_in).await
        })
    }

    fn rejection(&self) -> Refusal {
        Refusal::Rejected("the session that its login operation gave")
    }

    /// Home-made logins answer a lapsed session with 403 as often as with 401, or lead a read to their form.
    fn is_refusal(&self, request: &Request, response: &Response) -> bool {
        let is_at_login = |url: &Url| url.path() == self.request.url.path();
        matches!(response.status.as_u16(), 401 | 403 | PAGE_EXPIRED)
            || request.method == Method::GET && is_at_login(&response.url) && !is_at_login(&request.url)
    }

    fn ends_session(&self, caller: &str, request: &Request, response: &Response) -> bool {
        let is_at_form = response.follows_write && self.shows_form_again(response);
        let has_ended =
            request.url.path() != self.request.url.path() && (is_at_form || self.redirect_to_login(response).is_some());
        if has_ended {
            self.sessions().shift_remove(caller);
        }
        has_ended
    }

    fn spends_password(&self) -> bool {
        true
    }
}
