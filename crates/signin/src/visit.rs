//! One call's credentials, from its first request to its last.

use std::borrow::Cow;

use apilens_http::{Client, Credentials, Request, Response, Signer, StatusCode, urls};
use apilens_spec::Security;
use tokio::time::{Instant, timeout_at};

use crate::refusal::lacking;
use crate::ways::{Asking, Proof, Way};
use crate::{Error, Purpose, Reach, Refusal, SignIn};

/// What a call's requests are sent with.
pub struct Visit<'a> {
    pub signer: Signer,
    /// It presents the client certificate to the API, if that may have it.
    pub client: Client,
    sign_in: &'a SignIn,
    way: Option<&'a dyn Way>,
    credentials: Cow<'a, Credentials>,
    purpose: Purpose<'a>,
    proof: Option<Proof>,
    /// Whether the proof has been renewed, and not accepted since.
    is_on_trial: bool,
}

impl<'a> Visit<'a> {
    pub(crate) async fn begin(
        sign_in: &'a SignIn,
        way: Option<&'a dyn Way>,
        credentials: Cow<'a, Credentials>,
        purpose: Purpose<'a>,
        deadline: Instant,
    ) -> Result<Self, Error> {
        let client = match purpose.reach {
            Reach::Trusted => purpose.client.for_api(purpose.origin.clone()),
            Reach::Untrusted | Reach::Mocked => purpose.client.clone(),
        };
        let signer = Signer::none(purpose.origin.clone());
        let mut visit = Self { signer, client, sign_in, way, credentials, purpose, proof: None, is_on_trial: false };
        visit.prove(deadline).await?;
        Ok(visit)
    }

    /// Gets a proof, or a new one in place of the one that is held.
    async fn prove(&mut self, deadline: Instant) -> Result<(), Error> {
        let Self { client, credentials, purpose, proof, .. } = self;
        if let Some(way) = self.way {
            let asking = Asking { client, credentials, caller: purpose.caller, deadline, refused: proof.as_ref() };
            *proof = timeout_at(deadline, way.proof(asking)).await.map_err(|_| Error::Late)??;
        }
        let mut all = Cow::Borrowed(&**credentials);
        proof.iter().for_each(|proof| proof.add_to(all.to_mut()));
        let mut signer = all.signer(purpose.security, purpose.origin.clone())?;
        purpose.blanks.iter().try_for_each(|blank| blank.fill(&mut signer, &all))?;
        signer.cookies = proof.as_ref().and_then(|proof| proof.cookies.clone());
        signer.hide_cookies();
        // A token that was refused here may still be good elsewhere.
        signer.redactor.extend(&self.signer.redactor);
        self.signer = signer;
        Ok(())
    }

    /// Must see every response. True when the request was refused, and should go again since there is a new proof.
    pub async fn renews_after(
        &mut self,
        request: &Request,
        response: &Response,
        deadline: Instant,
    ) -> Result<bool, Error> {
        self.signer.hide_cookies();
        let Some((way, refused)) = self.way.zip(self.proof.clone()) else { return Ok(false) };
        let (renewals, Purpose { caller, operation, .. }) = (&self.sign_in.renewals, self.purpose.clone());
        let was_on_trial = std::mem::take(&mut self.is_on_trial);
        if response.follows_write || !self.signer.covers(&response.url) || !way.is_refusal(request, response) {
            renewals.note_accepted(caller);
        } else if was_on_trial {
            renewals.note_futile(caller, operation);
        } else if !(way.spends_password() && renewals.are_paused(caller, operation)) {
            self.prove(deadline).await?;
            self.is_on_trial = self.proof.as_ref() != Some(&refused);
        }
        Ok(self.is_on_trial)
    }

    /// Whether a write was led to the login. The next call then logs in anew.
    pub fn ends_session(&self, request: &Request, response: &Response) -> bool {
        self.way.is_some_and(|way| way.ends_session(self.purpose.caller, request, response))
    }

    /// Why the API did not take the credentials. `None` when the response does not say that it did not.
    pub fn refusal(&self, response: &Response) -> Option<Refusal> {
        let is_certain = response.status == StatusCode::UNAUTHORIZED;
        if !is_certain && response.status != StatusCode::FORBIDDEN || self.purpose.reach == Reach::Mocked {
            return None;
        }
        let (Self { signer, sign_in, purpose, .. }, has_any) = (self, self.sign_in.has_credentials());
        // A 403 is mostly about permissions, so it is explained only by what is plainly amiss.
        if purpose.reach == Reach::Untrusted {
            Some(Refusal::Untrusted(purpose.origin.ascii_serialization())).filter(|_| is_certain || has_any)
        } else if !signer.covers(&response.url) {
            Some(Refusal::Redirected(response.url.origin().ascii_serialization())).filter(|_| is_certain)
        } else if let Some(prefix) = signer.wanted_prefix(&response.headers) {
            Some(Refusal::WantsPrefix(prefix))
        } else if signer.lacks_prefix(&response.headers) {
            Some(Refusal::MayWantPrefix)
        } else if signer.has_credentials() || urls::without_secrets(&response.url) != response.url {
            let of_way = self.way.filter(|_| self.proof.is_some()).map(Way::rejection);
            let whose = if purpose.own_credential.is_some() { "your own credential" } else { "the credentials" };
            is_certain.then(|| of_way.unwrap_or(Refusal::Rejected(whose)))
        } else if matches!(purpose.security, Some(Security::None)) {
            if has_any || purpose.own_credential.is_some() {
                Some(Refusal::Withheld)
            } else {
                is_certain.then_some(Refusal::Undeclared)
            }
        } else if self.client.presents_certificate(&response.url) {
            is_certain.then_some(Refusal::Rejected("the client certificate"))
        } else if has_any && !sign_in.reaches(&purpose.origin) {
            Some(Refusal::OtherOrigin(purpose.origin.ascii_serialization()))
        } else {
            let is_demanded = matches!(purpose.security, Some(Security::AnyOf(any)) if !any.is_empty());
            let can_log_in = sign_in.reaches(&purpose.origin);
            (is_certain || is_demanded).then(|| lacking(purpose.security, sign_in.credentials.schemes(), can_log_in))
        }
    }
}
