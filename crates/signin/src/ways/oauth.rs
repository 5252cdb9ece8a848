//! A token from an OAuth 2 provider.

use apilens_oauth::{Logins, Session};
use apilens_store::Home;
use futures_util::future::BoxFuture;
use secrecy::ExposeSecret;
use url::Origin;

use super::{Asking, Proof, Way};
use crate::backoff::Backoff;
use crate::{Error, Refusal, Settings};

pub(crate) struct OAuthWay {
    session: Session,
    /// For the password flow.
    backoff: Option<Backoff>,
}

impl OAuthWay {
    pub fn new(Settings { oauth, token_dir, .. }: &Settings, home: &Home, origin: &Origin) -> Self {
        // A mended client or scope deserves a new try as much as a mended password does.
        let tried = |user: &secrecy::SecretString| {
            let client = (&oauth.client_id, oauth.client_secret.as_ref().map(ExposeSecret::expose_secret));
            let parameters: Vec<_> = oauth.parameters.iter().map(|it| (&it.name, it.value.expose_secret())).collect();
            format!("{:?}", (user.expose_secret(), client, &oauth.scopes, parameters, &oauth.token_endpoint))
        };
        Self {
            session: Session::new(Logins::new(home, token_dir.as_deref()), oauth.clone(), origin.clone()),
            backoff: oauth.user.as_ref().map(|user| Backoff::new(home, origin, tried(user).as_bytes())),
        }
    }
}

impl Way for OAuthWay {
    fn proof<'a>(&'a self, Asking { client, refused, .. }: Asking<'a>) -> BoxFuture<'a, Result<Option<Proof>, Error>> {
        let proof = async move {
            let token = match refused.and_then(Proof::secret) {
                Some(refused) => self.session.renew(client, refused).await,
                None => self.session.token(client).await,
            };
            Ok(token?.map(Proof::bearer))
        };
        match &self.backoff {
            Some(backoff) => Box::pin(backoff.attempt(proof)),
            None => Box::pin(proof),
        }
    }

    fn rejection(&self) -> Refusal {
        match self.session.uses_stored_login() {
            true => Refusal::LoginNeeded { lacks_client: false },
            false => Refusal::Rejected("the token that its OAuth provider gave"),
        }
    }

    fn is_set_up(&self) -> bool {
        self.session.has_token_source()
    }

    fn spends_password(&self) -> bool {
        self.backoff.is_some()
    }

    fn flush(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.session.flush())
    }
}
