//! Settles how connections to an API are made.

use apilens_gateway::Error;
use apilens_http::{ClientSettings, CredentialSettings, Identity, TlsSettings};
use apilens_load::Source;
use url::Url;

use super::layers::{Layers, invalid};

impl Layers<'_> {
    pub fn client(self, source: &Source, credentials: &CredentialSettings) -> Result<ClientSettings, Error> {
        let identity = match (self.first(|layer| &layer.client_cert), self.first(|layer| &layer.client_key)) {
            (Some(certificate), key) => Some(Identity { key: key.unwrap_or_else(|| certificate.clone()), certificate }),
            (None, Some(_)) => return invalid("--client-key needs --client-cert"),
            (None, None) => None,
        };
        let tls = TlsSettings {
            trusted: self.first(|layer| &layer.ca_cert),
            identity,
            is_insecure: self.is_on(|layer| &layer.insecure),
        };
        // Where the API is named apart from it, the source's host only keeps the document.
        let base_url = self.first(|layer| &layer.base_url);
        let source = source.url().filter(|_| base_url.is_none() || self.is_on(|layer| &layer.document_credentials));
        let token_endpoint = self.first(|layer| &layer.oauth_token_endpoint);
        let named = [source, base_url.as_ref(), token_endpoint.as_ref()];
        Ok(ClientSettings {
            tls,
            own_origins: named.into_iter().flatten().map(Url::origin).collect(),
            log: self.is_on(|layer| &layer.verbose).then(|| credentials.redactor()),
        })
    }
}
