//! What the user and the API's document say about its provider.

use std::str::FromStr;

use apilens_words::Vocabulary;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Error;

/// A way of getting the first token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flow {
    /// A browser on this machine, with PKCE and a loopback redirect (RFC 8252).
    Code,
    /// A code that is typed into a browser anywhere (RFC 8628).
    Device,
    /// The client's own secret, with no person involved.
    ClientCredentials,
    /// A user's name and password, with no browser.
    Password,
}

impl FromStr for Flow {
    type Err = Error;

    fn from_str(name: &str) -> Result<Flow, Error> {
        match name {
            "code" => Ok(Flow::Code),
            "device" => Ok(Flow::Device),
            "client-credentials" => Ok(Flow::ClientCredentials),
            "password" => Ok(Flow::Password),
            _ => Err(Error::UnknownFlow(name.to_owned())),
        }
    }
}

/// One more field for each request to the provider, such as `audience`.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub value: SecretString,
}

impl FromStr for Parameter {
    type Err = Error;

    fn from_str(pair: &str) -> Result<Parameter, Error> {
        const OF_THE_FLOWS: Vocabulary = Vocabulary::new(
            "client_id client_secret code code_challenge code_challenge_method code_verifier device_code grant_type \
             password redirect_uri refresh_token response_type scope state username",
        );
        match pair.split_once('=').map(|(name, value)| (name.trim(), value)) {
            None | Some(("", _)) => Err(Error::Malformed("--oauth-param must be NAME=VALUE")),
            Some((name, _)) if OF_THE_FLOWS.has(name) => Err(Error::Malformed(
                "--oauth-param cannot set a field of the flow itself, such as `scope` or `client_id`",
            )),
            Some((name, value)) => Ok(Parameter { name: name.into(), value: value.into() }),
        }
    }
}

/// The OAuth settings of one API. Without a client id they only describe it, and nobody has asked to use them.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// If absent, the first of code, device and client credentials that the endpoints allow.
    pub flow: Option<Flow>,
    /// Where the browser goes in the code flow.
    pub authorization_endpoint: Option<Url>,
    /// Where tokens come from.
    pub token_endpoint: Option<Url>,
    /// Where the device flow begins.
    pub device_endpoint: Option<Url>,
    /// The provider's RFC 8414 or OpenID metadata, which fills in missing endpoints.
    pub metadata_url: Option<Url>,
    /// The provider's own address, below which that metadata is.
    pub issuer: Option<Url>,
    /// The API's base address, which is taken for the provider's when nothing else is known.
    pub api_url: Option<Url>,
    /// The id that the provider knows this client by.
    pub client_id: Option<String>,
    /// The secret of a confidential client.
    pub client_secret: Option<SecretString>,
    /// `USER:PASSWORD`, for the password flow.
    pub user: Option<SecretString>,
    pub parameters: Vec<Parameter>,
    /// If empty, none are asked for, and the provider grants its default.
    pub scopes: Vec<String>,
    /// The port of the redirect URI, `http://127.0.0.1:PORT/callback`. If absent, any that is free, which
    /// providers often allow public clients only.
    pub redirect_port: Option<u16>,
}

impl Settings {
    /// The flow that was named, or else the one that the known endpoints imply.
    pub(crate) fn implied_flow(&self) -> Option<Flow> {
        let machine = self.token_endpoint.is_some() && self.client_secret.is_some();
        self.flow
            .or(self.user.is_some().then_some(Flow::Password))
            .or(self.authorization_endpoint.is_some().then_some(Flow::Code))
            .or(self.device_endpoint.is_some().then_some(Flow::Device))
            .or(machine.then_some(Flow::ClientCredentials))
    }

    /// Whether the settings alone get a token, with no login before.
    pub fn needs_no_login(&self) -> bool {
        match self.implied_flow() {
            Some(Flow::Password) => self.user.is_some(),
            _ => self.flow == Some(Flow::ClientCredentials) && self.client_secret.is_some(),
        }
    }

    pub(crate) fn name_and_password(&self) -> Result<(&str, &str), Error> {
        let pair = self.user.as_ref().ok_or(Error::Missing("user"))?.expose_secret().trim_end_matches(['\r', '\n']);
        pair.split_once(':').ok_or(Error::Malformed("--oauth-user must be USER:PASSWORD"))
    }

    pub(crate) fn scope(&self) -> Option<String> {
        (!self.scopes.is_empty()).then(|| self.scopes.join(" "))
    }
}
