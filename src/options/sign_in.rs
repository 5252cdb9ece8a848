//! Settles how an API is signed in to.

use apilens_gateway::Error;
use apilens_http::{AwsKeys, AwsSettings, CredentialSettings};
use apilens_oauth::{Flow, Parameter};
use apilens_signin::{LoginOperation, Settings, TokenCommand, TokenSource};
use apilens_words::secrets::is_secret_name;
use indexmap::IndexMap;
use secrecy::{ExposeSecret, SecretString};

use super::layers::{Layers, invalid};
use super::{Options, unexpanded_variable};

impl Layers<'_> {
    /// The credentials that never change. `sign_in` has further secrets for them to hide.
    pub fn credentials(self, sign_in: &Settings) -> Result<CredentialSettings, Error> {
        let unsent = [self.first(|layer| &layer.oauth_client_secret), self.first(|layer| &layer.ai_api_key)];
        let of_login = sign_in.operation.iter().flat_map(LoginOperation::secrets);
        let parameters = sign_in.oauth.parameters.iter().filter(|parameter| is_secret_name(&parameter.name));
        let of_oauth = parameters.map(|parameter| parameter.value.clone());
        Ok(CredentialSettings {
            headers: self.all(|layer| &layer.header),
            bearer_token: self.token_layer().and_then(|layer| layer.bearer_token.clone()),
            basic_auth: self.first(|layer| &layer.basic_auth),
            api_key: self.first(|layer| &layer.api_key),
            api_key_place: self.first(|layer| &layer.api_key_header),
            scheme_keys: self.all(|layer| &layer.credential),
            aws: self.first(|layer| &layer.aws_sigv4).as_deref().map(aws).transpose()?,
            other_users: Vec::from_iter(sign_in.oauth.user.clone()),
            other_secrets: unsent.into_iter().flatten().chain(of_login).chain(of_oauth).collect(),
            urls: Vec::from_iter(self.first(|layer| &layer.base_url)),
            variables: self.all(|layer| &layer.variables),
        })
    }

    pub fn sign_in(self, operation: Option<LoginOperation>) -> Result<Settings, Error> {
        let allows_commands = self.is_on(|layer| &layer.allow_commands);
        let token = self.token_layer().map(|layer| layer.token_source(allows_commands)).transpose()?.flatten();
        if token.is_some() && operation.is_some() {
            return invalid("an API with a `login` table takes no bearer token from a file or a command");
        }
        Ok(Settings {
            token,
            operation,
            oauth: self.oauth()?,
            token_dir: self.first(|layer| &layer.token_dir),
            opens_browser: !self.is_on(|layer| &layer.no_browser),
        })
    }

    fn oauth(self) -> Result<apilens_oauth::Settings, Error> {
        let scopes = self.all(|layer| &layer.oauth_scope);
        let pairs = self.all(|layer| &layer.oauth_param);
        let parameters =
            pairs.iter().filter(|pair| is_given(pair)).map(|pair| pair.expose_secret().parse::<Parameter>());
        // A later layer's replaces an earlier one's.
        let parameters: Result<IndexMap<_, _>, apilens_oauth::Error> =
            parameters.map(|parsed| parsed.map(|parameter| (parameter.name.clone(), parameter))).collect();
        let (flow, user) =
            (self.first(|layer| &layer.oauth_flow), self.first(|layer| &layer.oauth_user).filter(is_given));
        Ok(apilens_oauth::Settings {
            flow: flow.or(user.as_ref().map(|_| Flow::Password)),
            authorization_endpoint: self.first(|layer| &layer.oauth_authorization_endpoint),
            token_endpoint: self.first(|layer| &layer.oauth_token_endpoint),
            device_endpoint: self.first(|layer| &layer.oauth_device_endpoint),
            metadata_url: None,
            issuer: self.first(|layer| &layer.oauth_issuer),
            api_url: self.first(|layer| &layer.base_url),
            client_id: self.first(|layer| &layer.oauth_client_id),
            client_secret: self.first(|layer| &layer.oauth_client_secret),
            user,
            parameters: parameters.or_else(|error| invalid(error.to_string()))?.into_values().collect(),
            scopes: scopes.iter().flat_map(|scopes| scopes.split_whitespace()).map(Into::into).collect(),
            redirect_port: self.first(|layer| &layer.oauth_redirect_port),
        })
    }

    /// The layer that wins among those that give a bearer token in any way.
    fn token_layer(&self) -> Option<&Options> {
        self.0.iter().copied().find(|layer| layer.ways_to_a_token() > 0)
    }
}

impl Options {
    fn ways_to_a_token(&self) -> usize {
        usize::from(self.bearer_token.as_ref().is_some_and(is_given))
            + usize::from(self.bearer_token_file.is_some())
            + usize::from(self.bearer_token_command.is_some())
    }

    fn token_source(&self, allows_commands: bool) -> Result<Option<TokenSource>, Error> {
        if self.ways_to_a_token() > 1 {
            return invalid(
                "give only one of --bearer-token (or APILENS_BEARER_TOKEN), --bearer-token-file and --bearer-token-command",
            );
        }
        let Some(line) = &self.bearer_token_command else {
            return Ok(self.bearer_token_file.clone().map(TokenSource::File));
        };
        match TokenCommand::new(line, self.folder.as_deref()) {
            None => invalid("--bearer-token-command must name a program, and close each quote"),
            Some(_) if self.folder.is_some() && !allows_commands => Ok(Some(TokenSource::ForbiddenCommand)),
            Some(command) => Ok(Some(TokenSource::Command(command))),
        }
    }
}

/// A variable that is set but empty gives no credential.
fn is_given(secret: &SecretString) -> bool {
    !secret.expose_secret().trim().is_empty()
}

fn aws(scope: &str) -> Result<AwsSettings, Error> {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let Some((region, service)) = scope.split_once(':').filter(|(region, service)| is_name(region) && is_name(service))
    else {
        return invalid("--aws-sigv4 must be REGION:SERVICE, such as eu-west-1:execute-api");
    };
    let [id, secret, session_token] = AwsKeys::VARIABLES.map(|name| {
        let value = std::env::var(name).ok()?.trim().to_owned();
        Some(value).filter(|value| !value.is_empty() && unexpanded_variable(value).is_none())
    });
    let session_token = session_token.map(Into::into);
    let keys = id.zip(secret).map(|(id, secret)| AwsKeys { id, secret: secret.into(), session_token });
    Ok(AwsSettings { region: region.into(), service: service.into(), keys })
}
