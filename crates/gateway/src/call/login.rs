//! Tells the model which command its user must run to sign in.

use std::path::PathBuf;

use apilens_oauth::Flow;

use super::Scope;
use crate::{Entry, shell_word};

impl Scope<'_> {
    /// The command that only the user can run. It names no secret.
    pub(super) fn login_advice(&self, entry: &Entry) -> String {
        let config = &self.registry.config;
        let source = match config.source.parse::<url::Url>().ok().filter(url::Url::has_host) {
            Some(url) => crate::wire::without_secrets(&url).into(),
            None => std::path::absolute(&config.source)
                .map_or_else(|_| config.source.clone(), |path| path.display().to_string()),
        };
        let url = |url: &Option<url::Url>| url.as_ref().map(|url| crate::wire::without_secrets(url).to_string());
        let flags = &config.flags;
        let path = |path: &PathBuf| Some(std::path::absolute(path).ok()?.display().to_string());
        let list = |items: &[String]| (!items.is_empty()).then(|| items.join(","));
        let flow = |flow| match flow {
            Flow::Code => "code".into(),
            Flow::Device => "device".into(),
            Flow::ClientCredentials => "client-credentials".into(),
        };
        let repeated = [
            ("--api", config.has_several_apis.then(|| entry.api.name.clone())),
            ("--base-url", url(&flags.base_url)),
            ("--ca-cert", flags.ca_cert.as_ref().and_then(path)),
            ("--oauth-client-id", flags.oauth_client_id.clone()),
            ("--oauth-flow", flags.oauth_flow.map(flow)),
            ("--oauth-authorization-endpoint", url(&flags.oauth_authorization_endpoint)),
            ("--oauth-token-endpoint", url(&flags.oauth_token_endpoint)),
            ("--oauth-device-endpoint", url(&flags.oauth_device_endpoint)),
            ("--oauth-redirect-port", flags.oauth_redirect_port.map(|port| port.to_string())),
            ("--oauth-scope", list(&flags.oauth_scope)),
            ("--token-dir", flags.token_dir.as_ref().and_then(path)),
            // The selection decides the scopes.
            ("--tag", list(&flags.tag)),
            ("--allow", list(&flags.allow)),
            ("--deny", list(&flags.deny)),
        ];
        let repeated = repeated.into_iter().chain(flags.overlay.iter().map(|file| ("--overlay", path(file))));
        let read_only = if flags.read_only { " --read-only" } else { "" };
        let secret = flags.oauth_client_secret.as_ref().map_or("", |_| "\nIt needs APILENS_OAUTH_CLIENT_SECRET set.");
        let repeated: String =
            repeated.filter_map(|(flag, value)| Some(format!(" {flag} {}", shell_word(&value?)))).collect();
        format!("Ask the user to run: apilens login {}{repeated}{read_only}{secret}", shell_word(&source))
    }
}
