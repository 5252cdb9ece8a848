//! Web addresses, and the parts of them where secrets travel.

use std::net::Ipv4Addr;

use apilens_words::secrets::is_secret_name;
use url::{Host, Origin, Position, Url, form_urlencoded};

use crate::REDACTED;

/// Whether the scheme is `http` or `https`.
pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// `None` for text that is no web address, such as a file's path.
pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(is_web)
}

/// The origin and the path alone, for messages and caches.
pub fn bare(url: &Url) -> Url {
    let mut url = without_user(url);
    url.set_query(None);
    url.set_fragment(None);
    url
}

/// `url` with no user, password or parameter whose name says that it is secret.
pub fn without_secrets(url: &Url) -> Url {
    let mut url = without_user(url);
    retain_pairs(&mut url, |pair| !pair.split_once('=').is_some_and(|(name, _)| is_secret_name(name)));
    url
}

/// `url` for a log, with a mark in place of each value whose name says that it is secret.
pub(crate) fn masked(url: &Url) -> String {
    let is_secret = |pair: &str| form_urlencoded::parse(pair.as_bytes()).any(|(name, _)| is_secret_name(&name));
    let mask = |pair: &str| match pair.split_once('=') {
        Some((name, _)) if is_secret(pair) => format!("{name}={REDACTED}"),
        _ => pair.into(),
    };
    let query = url.query().map(|query| format!("?{}", query.split('&').map(mask).collect::<Vec<_>>().join("&")));
    without_user(url)[..Position::AfterPath].to_owned() + &query.unwrap_or_default()
}

/// Whether `url` is at `origin`. The same host may move a request from HTTP to HTTPS.
pub(crate) fn is_within(url: &Url, origin: &Origin) -> bool {
    match (origin, url.origin()) {
        (Origin::Tuple(scheme, host, 80), Origin::Tuple(to, same, 443)) if scheme == "http" && to == "https" => {
            *host == same
        }
        (own, other) => *own == other,
    }
}

fn without_user(url: &Url) -> Url {
    let mut url = url.clone();
    // These fail only for a URL that can have no user.
    let _ = (url.set_username(""), url.set_password(None));
    url
}

/// Keeps some of the query's `name=value` pairs, spelt as they were.
pub fn retain_pairs(url: &mut Url, mut is_kept: impl FnMut(&str) -> bool) {
    let kept: Vec<_> =
        url.query().into_iter().flat_map(|query| query.split('&')).filter(|pair| is_kept(pair)).collect();
    let query = kept.join("&");
    url.set_query(Some(&*query).filter(|query| !query.is_empty()));
}

/// Whether the address itself says that it is not on the public web.
pub fn is_local(url: &Url) -> bool {
    let is_local_v4 = |ip: Ipv4Addr| ip.is_loopback() || ip.is_private() || ip.is_link_local() || ip.is_unspecified();
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(ip)) => is_local_v4(ip),
        Some(Host::Ipv6(ip)) => {
            ip.is_loopback()
                || ip.is_unique_local()
                || ip.is_unicast_link_local()
                || ip.to_ipv4().is_some_and(is_local_v4)
        }
        None => false,
    }
}
