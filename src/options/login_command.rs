//! The command that a model tells its user to run, in order to log in as this server would need.

use std::path::{Path, PathBuf};

use apilens_http::urls;
use apilens_oauth::Flow;
use apilens_words::secrets::is_secret_name;
use secrecy::ExposeSecret;
use url::Url;

use super::Options;
use crate::shell::shell_word;

/// It names no secret.
pub(super) fn login_command(source: &str, flags: &Options) -> String {
    let absolute = |path: &Path| Some(std::path::absolute(path).ok()?.display().to_string());
    let source = urls::web_url(source)
        .map(|url| urls::bare(&url).into())
        .or_else(|| absolute(source.as_ref()))
        .unwrap_or_else(|| source.into());
    let url = |url: &Option<Url>| url.as_ref().map(|url| urls::bare(url).to_string());
    let path = |path: &Option<PathBuf>| absolute(path.as_ref()?);
    let list = |items: &[String]| (!items.is_empty()).then(|| items.join(","));
    let flow = |flow| match flow {
        Flow::Code => "code".into(),
        Flow::Device => "device".into(),
        Flow::ClientCredentials => "client-credentials".into(),
        Flow::Password => "password".into(),
    };
    let repeated = [
        ("--base-url", url(&flags.base_url)),
        ("--ca-cert", path(&flags.ca_cert)),
        ("--client-cert", path(&flags.client_cert)),
        ("--client-key", path(&flags.client_key)),
        ("--oauth-client-id", flags.oauth_client_id.clone()),
        ("--oauth-flow", flags.oauth_flow.map(flow)),
        ("--oauth-issuer", url(&flags.oauth_issuer)),
        ("--oauth-authorization-endpoint", url(&flags.oauth_authorization_endpoint)),
        ("--oauth-token-endpoint", url(&flags.oauth_token_endpoint)),
        ("--oauth-device-endpoint", url(&flags.oauth_device_endpoint)),
        ("--oauth-redirect-port", flags.oauth_redirect_port.map(|port| port.to_string())),
        ("--oauth-scope", list(&flags.oauth_scope)),
        ("--token-dir", path(&flags.token_dir)),
        ("--prefix", flags.prefix.clone()),
        // The selection decides the scopes.
        ("--tag", list(&flags.tag)),
        ("--allow", list(&flags.allow)),
        ("--deny", list(&flags.deny)),
        ("--safe", list(&flags.safe)),
    ];
    let repeated = repeated.into_iter().chain(flags.overlay.iter().map(|file| ("--overlay", absolute(file))));
    let parameters = flags.oauth_param.iter().map(|pair| pair.expose_secret());
    let plain = parameters.filter(|pair| pair.split_once('=').is_some_and(|(name, _)| !is_secret_name(name)));
    let repeated = repeated.chain(plain.map(|pair| ("--oauth-param", Some(pair.into()))));
    let repeated: String =
        repeated.filter_map(|(flag, value)| Some(format!(" {flag} {}", shell_word(&value?)))).collect();
    let switches = [(" --insecure", flags.insecure), (" --read-only", flags.read_only)];
    let switches: String = switches.into_iter().filter_map(|(flag, is_on)| is_on?.then_some(flag)).collect();
    format!("apilens login {}{repeated}{switches}", shell_word(&source))
}
