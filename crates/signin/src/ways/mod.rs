//! The ways to get a credential that changes, behind one interface.

mod command;
mod file;
mod oauth;
mod operation;
mod token;

use std::sync::Arc;

use apilens_http::{Client, CookieJar, Credentials, Request, Response, StatusCode};
use futures_util::future::BoxFuture;
use secrecy::{ExposeSecret, SecretString};
use tokio::time::Instant;

pub(crate) use command::CommandWay;
pub(crate) use file::FileWay;
pub(crate) use oauth::OAuthWay;
pub(crate) use operation::OperationWay;

use crate::{Error, Refusal};

pub(crate) trait Way: Send + Sync {
    /// What to send now, or `None` when this way has nothing for the API.
    fn proof<'a>(&'a self, asking: Asking<'a>) -> BoxFuture<'a, Result<Option<Proof>, Error>>;

    /// What to say when the API refuses even a new proof.
    fn rejection(&self) -> Refusal;

    /// Whether a new proof might be accepted where this one was not.
    fn is_refusal(&self, _: &Request, response: &Response) -> bool {
        response.status == StatusCode::UNAUTHORIZED
    }

    /// Whether a write was led to the login, in which case the caller's proof is forgotten. The write does not go
    /// again, since one that changes a password ends there too.
    fn ends_session(&self, _caller: &str, _: &Request, _: &Response) -> bool {
        false
    }

    /// Whether [`proof`](Self::proof) has anything to give, which is known without asking anyone.
    fn is_set_up(&self) -> bool {
        true
    }

    /// Whether a new proof takes a password, whose use servers count.
    fn spends_password(&self) -> bool {
        false
    }

    /// Finishes what must be saved before the process ends.
    fn flush(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

/// Who needs a proof, and why.
#[derive(Clone, Copy)]
pub(crate) struct Asking<'a> {
    pub client: &'a Client,
    /// The credentials that never change, which a login may need too.
    pub credentials: &'a Credentials,
    pub caller: &'a str,
    pub deadline: Instant,
    /// The proof that the API has just refused.
    pub refused: Option<&'a Proof>,
}

/// What a way gives a call.
#[derive(Clone, Default)]
pub(crate) struct Proof {
    pub token: Option<(Placement, SecretString)>,
    pub cookies: Option<Arc<CookieJar>>,
}

/// Where a token goes.
#[derive(Clone, Copy)]
pub(crate) enum Placement {
    Bearer,
    /// Where the document's schemes say.
    Declared,
    /// It is the whole value of `Authorization`.
    Authorization,
}

impl Proof {
    fn bearer(token: SecretString) -> Self {
        Self { token: Some((Placement::Bearer, token)), cookies: None }
    }

    pub fn secret(&self) -> Option<&SecretString> {
        self.token.as_ref().map(|(_, token)| token)
    }

    pub fn add_to(&self, credentials: &mut Credentials) {
        match &self.token {
            Some((Placement::Bearer, token)) => credentials.set_bearer(token.expose_secret()),
            Some((Placement::Declared, token)) => credentials.add_token(token),
            Some((Placement::Authorization, value)) => credentials.add_authorization(value),
            None => {}
        }
    }
}

impl PartialEq for Proof {
    fn eq(&self, other: &Self) -> bool {
        self.secret().map(ExposeSecret::expose_secret) == other.secret().map(ExposeSecret::expose_secret)
            && self.cookies.as_ref().map(Arc::as_ptr) == other.cookies.as_ref().map(Arc::as_ptr)
    }
}
