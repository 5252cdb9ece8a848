//! Credentials that a host has passed on as `${NAME}`, because it had no such variable or does not expand any.

use secrecy::{ExposeSecret, SecretString};

use super::Options;

/// The name in the first `${NAME}`, `${env:NAME}` or `${NAME:-}` that a text holds.
pub fn unexpanded_variable(text: &str) -> Option<&str> {
    let is_name = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_:.-".contains(c))
    };
    let own = text
        .strip_prefix(['$', '%'])
        .map(|name| name.trim_end_matches('%'))
        .filter(|name| name.starts_with("APILENS_"));
    text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).chain(own).find(is_name)
}

/// Unsets each such credential, which would be sent in the place of a valid login. Gives a warning for each.
pub(super) fn remove(flags: &mut Options) -> Vec<String> {
    let mut warnings = vec![];
    let mut is_unexpanded = |text: &str| {
        let name = unexpanded_variable(text);
        warnings
            .extend(name.map(|name| format!("a credential or header is still ${{{name}}}, so it counts as not set")));
        name.is_some()
    };
    let Options {
        bearer_token,
        api_key,
        basic_auth,
        oauth_client_secret,
        oauth_user,
        oauth_param,
        ai_api_key,
        oauth_client_id,
        header,
        credential,
        ..
    } = flags;
    for secret in [bearer_token, api_key, basic_auth, oauth_client_secret, oauth_user, ai_api_key] {
        secret.take_if(|secret| is_unexpanded(secret.expose_secret()));
    }
    for list in [header, credential, oauth_param] {
        list.retain(|line: &SecretString| !is_unexpanded(line.expose_secret()));
    }
    oauth_client_id.take_if(|id| is_unexpanded(id));
    warnings
}
