//! Why an API did not take a call's credentials, and what the user can do about it.

use std::fmt;

use apilens_http::urls::web_url;
use apilens_spec::{OAuthFlow, OAuthGrant, Scheme, SchemeKind, Security};
use indexmap::IndexSet;

/// The cause of a 401, or of a 403 that stands for one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// What was sent, and not taken.
    Rejected(&'static str),
    WantsPrefix(String),
    MayWantPrefix,
    /// The operation says `security: []`, so the user's credentials stayed behind.
    Withheld,
    /// The same, where the user has given none.
    Undeclared,
    /// Only a document that was found, or a catalog, names this origin.
    Untrusted(String),
    /// The operation has a server of its own, which the login is not for.
    OtherOrigin(String),
    Redirected(String),
    /// The options, any one of which gives what is missing.
    Missing(Vec<&'static str>),
    /// `apilens login` would help.
    LoginNeeded {
        lacks_client: bool,
    },
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const NOT_SENT: &str = "credentials were not sent";
        match self {
            Self::Rejected(what) => write!(out, "the API rejected {what}"),
            Self::WantsPrefix(prefix) => {
                write!(out, "the API wants the prefix `{prefix}`: the user must give 'Authorization: {prefix} …'")
            }
            Self::MayWantPrefix => out.write_str(
                "rejected; Authorization held the key with no prefix, and the user must add any that the API wants, such as `Token`",
            ),
            Self::Withheld => write!(
                out,
                "{NOT_SENT}, since the document says `security: []` here; the user can send them with --header, or mend that with --overlay"
            ),
            Self::Undeclared => out.write_str(
                "the document says `security: []` here, yet the API wants credentials; the user can send them with --header",
            ),
            Self::Untrusted(origin) => write!(out, "{NOT_SENT}: the user must name {origin} with --base-url"),
            Self::OtherOrigin(origin) => write!(out, "{NOT_SENT}: the login is not for {origin}, where this operation is"),
            Self::Redirected(origin) => write!(out, "{NOT_SENT} to {origin}, where the API redirected"),
            Self::Missing(options) => write!(out, "no credentials are set; the user must give {}", options.join(" or ")),
            Self::LoginNeeded { .. } => out.write_str("a login is needed"),
        }
    }
}

/// What the user should give, by the schemes that the operation asks for, or else by all of the document's.
pub(crate) fn lacking(security: Option<&Security>, schemes: &[Scheme], can_log_in: bool) -> Refusal {
    let required = if let Some(Security::AnyOf(alternatives)) = security { &alternatives[..] } else { &[] };
    let is_required = |scheme: &&Scheme| required.iter().flatten().any(|one| one.scheme == scheme.name);
    let mut kinds: Vec<_> = schemes.iter().filter(is_required).map(|scheme| &scheme.kind).collect();
    if kinds.is_empty() {
        kinds.extend(schemes.iter().map(|scheme| &scheme.kind));
    }
    if can_log_in && kinds.iter().copied().any(offers_login) {
        return Refusal::LoginNeeded { lacks_client: true };
    }
    let options: IndexSet<_> = kinds.into_iter().map(option_for).collect();
    Refusal::Missing(if options.is_empty() { vec!["--bearer-token", "--header"] } else { Vec::from_iter(options) })
}

fn offers_login(kind: &SchemeKind) -> bool {
    let SchemeKind::OAuth { flows, metadata_url } = kind else { return false };
    let is_usable = |url: &Option<String>| {
        url.as_ref().is_some_and(|url| {
            web_url(url).is_none_or(|url| url.scheme() == "https" || apilens_oauth::is_loopback(&url))
        })
    };
    let involves_person = |flow: &OAuthFlow| {
        matches!(flow.grant, OAuthGrant::Code | OAuthGrant::Device)
            && is_usable(&flow.authorization_url)
            && is_usable(&flow.token_url)
    };
    is_usable(metadata_url) || flows.iter().any(involves_person)
}

fn option_for(kind: &SchemeKind) -> &'static str {
    let offers = |flows: &[OAuthFlow], grant| flows.iter().any(|flow| flow.grant == grant);
    match kind {
        SchemeKind::ApiKey { .. } => "--api-key",
        SchemeKind::Basic | SchemeKind::Digest => "--basic-auth",
        SchemeKind::OAuth { flows, .. } if offers(flows, OAuthGrant::Password) => "--oauth-user",
        SchemeKind::OAuth { flows, .. } if offers(flows, OAuthGrant::ClientCredentials) => {
            "--oauth-client-id with --oauth-client-secret"
        }
        SchemeKind::OAuth { .. } | SchemeKind::Bearer => "--bearer-token",
        SchemeKind::Other => "--header",
    }
}
