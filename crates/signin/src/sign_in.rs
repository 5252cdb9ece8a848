//! How calls to one API are signed in.

use std::borrow::Cow;

use apilens_http::{Client, Credentials, Request};
use apilens_spec::Security;
use apilens_store::Home;
use secrecy::SecretString;
use tokio::time::Instant;
use url::{Origin, Url};

use crate::renewals::Renewals;
use crate::supply::Blank;
use crate::ways::{CommandWay, FileWay, OAuthWay, OperationWay, Way};
use crate::{Error, LoginOperation, Settings, TokenSource, Visit};

/// One API's credentials, and the way in which it gets more.
pub struct SignIn {
    pub(crate) credentials: Credentials,
    way: Option<Box<dyn Way>>,
    /// The one origin that a login is for. A token from a file or a command goes wherever a fixed one would.
    pub(crate) bound_to: Option<Origin>,
    pub(crate) renewals: Renewals,
}

/// The call that is to be signed in.
#[derive(Clone)]
pub struct Purpose<'a> {
    pub client: &'a Client,
    pub origin: Origin,
    pub reach: Reach,
    /// Each caller has a session of their own.
    pub caller: &'a str,
    /// The caller's own credential, in place of the user's.
    pub own_credential: Option<&'a SecretString>,
    /// The operation's name.
    pub operation: &'a str,
    /// `None` for a request that the document does not describe.
    pub security: Option<&'a Security>,
    /// The operation's arguments that are credentials.
    pub blanks: Vec<Blank>,
}

/// Who answers a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// A server that may have the credentials.
    Trusted,
    /// A server that the user has not named.
    Untrusted,
    /// The mock, for which nothing is fetched or run.
    Mocked,
}

impl SignIn {
    /// With only the credentials that never change.
    pub fn fixed(credentials: Credentials) -> Self {
        Self { credentials, way: None, bound_to: None, renewals: Renewals::default() }
    }

    /// With a token file or command, or else with OAuth 2 for `origin`. Does no I/O.
    pub fn new(credentials: Credentials, settings: &Settings, home: &Home, origin: Option<Origin>) -> Self {
        let (way, bound_to): (Option<Box<dyn Way>>, _) = match (&settings.token, origin) {
            _ if credentials.has_authorization() => (None, None),
            (Some(TokenSource::File(path)), _) => (Some(Box::new(FileWay(path.clone()))), None),
            (Some(TokenSource::Command(command)), _) => (Some(Box::new(CommandWay::new(Some(command.clone())))), None),
            (Some(TokenSource::ForbiddenCommand), _) => (Some(Box::new(CommandWay::new(None))), None),
            (None, Some(origin)) => (Some(Box::new(OAuthWay::new(settings, home, &origin))), Some(origin)),
            (None, None) => (None, None),
        };
        Self { way, bound_to, ..Self::fixed(credentials) }
    }

    /// With a login operation, whose `request` goes to the API at `base`. Does no I/O.
    pub fn by_operation(
        credentials: Credentials,
        login: &LoginOperation,
        request: Request,
        base: &Url,
        home: &Home,
    ) -> Result<Self, Error> {
        let way = Box::new(OperationWay::new(login, request, base, home)?);
        Ok(Self { way: Some(way), bound_to: Some(base.origin()), ..Self::fixed(credentials) })
    }

    /// Gets whatever the call lacks, by `deadline`.
    pub async fn visit<'a>(&'a self, purpose: Purpose<'a>, deadline: Instant) -> Result<Visit<'a>, Error> {
        let credentials = match (purpose.reach, purpose.own_credential) {
            (Reach::Untrusted, _) => Cow::Owned(Credentials::default()),
            (_, Some(own)) => Cow::Owned(self.credentials.of_caller(own)),
            (_, None) => Cow::Borrowed(&self.credentials),
        };
        let is_signed = purpose.reach == Reach::Trusted && !matches!(purpose.security, Some(Security::None));
        if is_signed {
            credentials.check()?;
        }
        let takes_way = is_signed && purpose.own_credential.is_none() && self.reaches(&purpose.origin);
        Visit::begin(self, self.way.as_deref().filter(|_| takes_way), credentials, purpose, deadline).await
    }

    /// Finishes what must be saved before the process ends.
    pub async fn flush(&self) {
        if let Some(way) = &self.way {
            way.flush().await;
        }
    }

    pub(crate) fn reaches(&self, origin: &Origin) -> bool {
        self.bound_to.as_ref().is_none_or(|bound| bound == origin)
    }

    pub(crate) fn has_credentials(&self) -> bool {
        self.credentials.has_any() || self.way.as_ref().is_some_and(|way| way.is_set_up())
    }
}
