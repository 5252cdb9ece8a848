//! The token endpoint: how a client proves itself there, and what it gets.
//!
//! A [`Grant`] is stored as JSON, so a field may be added with a default but never renamed or removed.

use std::time::{Duration, SystemTime};

use apilens_http::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use apilens_http::{Client, Method, Request};
use apilens_words::secrets::is_secret_name;
use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize, Serializer};
use url::{Url, form_urlencoded};

use crate::provider::{Answer, form_encoded, secure};
use crate::{Error, Flow, Settings};

/// How long before its expiry a token is replaced, unless that is more than half its life.
const MARGIN: Duration = Duration::from_secs(60);

/// A secret that can be written into a sealed login.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub(crate) struct Secret(pub SecretString);

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.expose_secret())
    }
}

/// A client as its provider knows it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Registration {
    /// Empty where the password flow names no client.
    pub id: String,
    pub secret: Option<Secret>,
    /// Where the provider was found to take the secret.
    secret_in: Option<Placement>,
    token_endpoint: Url,
    /// Further fields of each request.
    #[serde(default)]
    parameters: Vec<(String, Secret)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Placement {
    Header,
    Body,
}

/// An access token, with all that replacing it needs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Grant {
    pub client: Registration,
    pub access_token: Secret,
    renewal: Renewal,
    pub refresh_at: Option<SystemTime>,
    pub expires_at: Option<SystemTime>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Renewal {
    RefreshToken(Secret),
    ClientCredentials { scope: Option<String> },
    Impossible,
}

impl Registration {
    pub(crate) fn new(settings: &Settings) -> Result<Registration, Error> {
        let id = Registration::id(settings)?;
        if settings.flow == Some(Flow::ClientCredentials) && settings.client_secret.is_none() {
            return Err(Error::Missing("client secret"));
        }
        let token_endpoint = secure(settings.token_endpoint.as_ref().ok_or(Error::Missing("token endpoint"))?)?.clone();
        let secret = settings.client_secret.clone().map(Secret);
        let parameters = settings.parameters.iter().map(|it| (it.name.clone(), Secret(it.value.clone()))).collect();
        Ok(Registration { id, secret, secret_in: None, token_endpoint, parameters })
    }

    pub(crate) fn id(settings: &Settings) -> Result<String, Error> {
        let unnamed = (settings.implied_flow() == Some(Flow::Password)).then(String::new);
        settings.client_id.clone().or(unnamed).ok_or(Error::Missing("client id"))
    }

    /// Posts `form` as this client. RFC 6749 has every provider take the secret in a header, yet many take it only in
    /// the body, so the first request finds out which.
    pub(crate) async fn post(&mut self, http: &Client, url: &Url, form: &[(&str, &str)]) -> Result<Answer, Error> {
        if self.secret.is_none() || self.secret_in.is_some() {
            return self.post_with(self.secret_in.unwrap_or(Placement::Body), http, url, form).await;
        }
        let in_header = self.post_with(Placement::Header, http, url, form).await;
        let (placement, answer) = if matches!(in_header, Err(Error::Refused { .. })) && !knew_client(&in_header) {
            match self.post_with(Placement::Body, http, url, form).await {
                // The provider does not take the body, so its first refusal was the real one.
                Err(Error::Refused { code, .. }) if code == "invalid_client" => return in_header,
                in_body => (Placement::Body, in_body),
            }
        } else {
            (Placement::Header, in_header)
        };
        // A device endpoint may pass over the secret, so only the token endpoint can tell.
        if *url == self.token_endpoint && knew_client(&answer) {
            self.secret_in = Some(placement);
        }
        answer
    }

    async fn post_with(
        &self,
        place: Placement,
        http: &Client,
        url: &Url,
        form: &[(&str, &str)],
    ) -> Result<Answer, Error> {
        let secret = self.secret.as_ref().map(|secret| secret.0.expose_secret());
        let (mut request, mut form) = (Request::new(Method::POST, url.clone()), form.to_vec());
        form.extend(self.parameters.iter().map(|(name, value)| (&**name, value.0.expose_secret())));
        let is_secret = |name| matches!(name, "code_verifier" | "device_code") || is_secret_name(name);
        let secrets: Vec<_> =
            form.iter().filter(|field| is_secret(field.0)).map(|field| field.1).chain(secret).collect();
        match (secret, place) {
            (Some(secret), Placement::Header) => {
                let pair = BASE64_STANDARD.encode(format!("{}:{}", form_encoded(&self.id), form_encoded(secret)));
                request
                    .headers
                    .extend(HeaderValue::try_from(format!("Basic {pair}")).map(|basic| (AUTHORIZATION, basic)));
            }
            (Some(secret), Placement::Body) => form.extend([("client_id", &*self.id), ("client_secret", secret)]),
            (None, _) => form.extend(Some(("client_id", &*self.id)).filter(|_| !self.id.is_empty())),
        }
        request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        request.body = Some(form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish().into());
        Answer::fetch(http, request, &secrets).await
    }

    /// Trades what a person approved for a token.
    pub(crate) async fn redeem(&mut self, http: &Client, form: &[(&str, &str)]) -> Result<Grant, Error> {
        self.request(http, form, Renewal::Impossible).await
    }

    /// Gets a token with the secrets in `settings` and no person.
    pub(crate) async fn unattended_grant(&mut self, http: &Client, settings: &Settings) -> Result<Grant, Error> {
        let scope = settings.scope();
        if settings.implied_flow() != Some(Flow::Password) {
            return self.own_grant(http, scope.as_deref()).await;
        }
        let (name, password) = settings.name_and_password()?;
        let mut form = vec![("grant_type", "password"), ("username", name), ("password", password)];
        form.extend(scope.as_deref().map(|scope| ("scope", scope)));
        self.redeem(http, &form).await
    }

    /// Gets a token in the client's own name.
    async fn own_grant(&mut self, http: &Client, scope: Option<&str>) -> Result<Grant, Error> {
        let mut form = vec![("grant_type", "client_credentials")];
        form.extend(scope.map(|scope| ("scope", scope)));
        self.request(http, &form, Renewal::ClientCredentials { scope: scope.map(str::to_owned) }).await
    }

    /// `renewal` is how the token is to be replaced unless the answer brings a new refresh token.
    async fn request(&mut self, http: &Client, form: &[(&str, &str)], renewal: Renewal) -> Result<Grant, Error> {
        let (url, asked) = (self.token_endpoint.clone(), SystemTime::now());
        let answer = self.post(http, &url, form).await?;
        let renewal = match (renewal, answer.text("refresh_token")) {
            (renewal @ Renewal::ClientCredentials { .. }, _) | (renewal, None) => renewal,
            (_, Some(token)) => Renewal::RefreshToken(Secret(token.into())),
        };
        // Some providers write 0 for a token that never expires.
        let life = answer.seconds("expires_in").filter(|life| !life.is_zero());
        let margin =
            |life: Duration| if matches!(renewal, Renewal::Impossible) { Duration::ZERO } else { MARGIN.min(life / 2) };
        Ok(Grant {
            client: self.clone(),
            access_token: Secret(answer.required("access_token")?.into()),
            refresh_at: life.map(|life| asked + life - margin(life)),
            expires_at: life.map(|life| asked + life),
            renewal,
        })
    }
}

/// Whether the provider got as far as judging the request, which it does only for a client that has proved itself.
fn knew_client(answer: &Result<Answer, Error>) -> bool {
    match answer {
        Err(Error::Refused { code, .. }) => {
            matches!(code.as_str(), "invalid_grant" | "authorization_pending" | "slow_down" | "expired_token")
        }
        answer => answer.is_ok(),
    }
}

impl Grant {
    pub(crate) fn can_be_renewed(&self) -> bool {
        !matches!(self.renewal, Renewal::Impossible)
    }

    /// Asks the provider for the next token. A refresh token that it rotates lives on only in the result.
    pub(crate) async fn refresh(&self, http: &Client) -> Result<Grant, Error> {
        let mut client = self.client.clone();
        match &self.renewal {
            Renewal::Impossible => Err(Error::login_needed("the token is spent, and came with no refresh token")),
            Renewal::ClientCredentials { scope } => client.own_grant(http, scope.as_deref()).await,
            Renewal::RefreshToken(token) => {
                let form = [("grant_type", "refresh_token"), ("refresh_token", token.0.expose_secret())];
                // Providers have many codes for a dead refresh token besides `invalid_grant`.
                client.request(http, &form, self.renewal.clone()).await.map_err(|error| match error {
                    Error::Refused { .. } => Error::login_needed(error),
                    error => error,
                })
            }
        }
    }
}
