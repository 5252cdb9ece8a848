//! Signs in the requests for an API's document, which cannot yet say how.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use apilens_http::{CredentialSettings, Credentials, Exchange, Failure, Request, Response, StatusCode};
use apilens_store::Home;
use url::{Origin, Url};

use crate::{Error, Purpose, Reach, Settings, SignIn};

/// Every credential of one API, for whoever fetches its document and decides where they may go.
pub struct DocumentSignIn<'a> {
    pub credentials: &'a CredentialSettings,
    settings: &'a Settings,
    home: &'a Home,
    base_url: Option<&'a Url>,
    /// Kept, so that the documents of an index share one token.
    made: Mutex<HashMap<Origin, (Effort, Arc<SignIn>)>>,
}

/// How far signing in goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effort {
    /// To what the user has got already.
    AtHand,
    /// Also to a new session or grant, which most documents do not need.
    Full,
}

type Outcome = Result<Response, Failure>;

impl<'a> DocumentSignIn<'a> {
    /// Does no I/O.
    pub fn new(
        credentials: &'a CredentialSettings,
        settings: &'a Settings,
        home: &'a Home,
        base_url: Option<&'a Url>,
    ) -> Self {
        Self { credentials, settings, home, base_url, made: Mutex::default() }
    }

    /// Whether the user has run `login` for this origin.
    pub fn is_logged_in(&self, origin: Origin) -> bool {
        self.settings.stored_login(self.home, origin).uses_stored_login()
    }

    /// Sends `request` with the credentials, which take the place of the exchange's own signer.
    pub async fn send(&self, request: &Request, exchange: Exchange<'_>) -> Result<Outcome, Error> {
        let (effort, sign_in) = self.sign_in(&request.url, Effort::AtHand)?;
        let outcome = match attempt(&sign_in, request, exchange).await {
            Ok(outcome) => outcome,
            // A token that cannot be had must not keep a public document from loading.
            Err(error) => {
                let signer = &sign_in.credentials.signer(None, request.url.origin())?;
                Some(Exchange { signer, ..exchange }.send(request).await).filter(|it| !is_refused(it)).ok_or(error)?
            }
        };
        let has_route = self.settings.operation.as_ref().is_some_and(|login| login.operation.trim().contains(' '));
        if is_refused(&outcome) && effort < Effort::Full && (has_route || self.settings.oauth.needs_no_login()) {
            return attempt(&self.sign_in(&request.url, Effort::Full)?.1, request, exchange).await;
        }
        Ok(outcome)
    }

    fn sign_in(&self, document: &Url, least: Effort) -> Result<(Effort, Arc<SignIn>), Error> {
        let mut made = self.made();
        if let Some(known) = made.get(&document.origin()).filter(|(effort, _)| *effort >= least) {
            return Ok(known.clone());
        }
        let (credentials, Self { settings, home, .. }) = (Credentials::new(self.credentials, &[])?, self);
        let base = self.base_url.cloned().or_else(|| document.origin().ascii_serialization().parse().ok());
        let sign_in = match (least, settings.operation.as_ref().zip(base.as_ref())) {
            (Effort::AtHand, _) => {
                let at_hand = Settings { oauth: apilens_oauth::Settings::default(), ..Settings::clone(settings) };
                SignIn::new(credentials, &at_hand, home, Some(document.origin()))
            }
            (Effort::Full, Some((login, base))) => {
                SignIn::by_operation(credentials, login, login.undeclared_request(base)?, base, home)?
            }
            (Effort::Full, None) => SignIn::new(credentials, settings, home, Some(document.origin())),
        };
        Ok(made.entry(document.origin()).insert_entry((least, sign_in.into())).get().clone())
    }

    fn made(&self) -> MutexGuard<'_, HashMap<Origin, (Effort, Arc<SignIn>)>> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn attempt(sign_in: &SignIn, request: &Request, exchange: Exchange<'_>) -> Result<Outcome, Error> {
    let purpose = Purpose {
        client: exchange.client,
        origin: request.url.origin(),
        reach: Reach::Trusted,
        caller: "",
        own_credential: None,
        operation: "",
        security: None,
        blanks: vec![],
    };
    let mut visit = sign_in.visit(purpose, exchange.deadline).await?;
    loop {
        let outcome = Exchange { signer: &visit.signer, ..exchange }.send(request).await;
        let Ok(response) = &outcome else { return Ok(outcome) };
        if !visit.renews_after(request, response, exchange.deadline).await? {
            return Ok(outcome);
        }
    }
}

fn is_refused(outcome: &Outcome) -> bool {
    matches!(outcome, Ok(Response { status: StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, .. }))
}
