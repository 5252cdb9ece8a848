//! Keeps a server elsewhere from redirecting a request to this machine, whose services trust whoever reaches them.

use std::net::IpAddr;
use std::time::Duration;

use url::{Host, Url};

/// Behind a proxy, a name may have no answer here at all.
const LOOKUP_TIME: Duration = Duration::from_secs(1);

/// Whether `to` is on this machine or its link, where clouds keep their credentials, and `from` is not.
pub(crate) async fn leads_inward(from: &Url, to: &Url) -> bool {
    from.host() != to.host() && is_near(to).await && !is_near(from).await
}

async fn is_near(url: &Url) -> bool {
    let addresses: Vec<IpAddr> = match url.host() {
        Some(Host::Ipv4(address)) => vec![address.into()],
        Some(Host::Ipv6(address)) => vec![address.into()],
        Some(Host::Domain(name)) => match tokio::time::timeout(LOOKUP_TIME, tokio::net::lookup_host((name, 0))).await {
            Ok(Ok(found)) => found.map(|socket| socket.ip()).collect(),
            _ => vec![],
        },
        None => vec![],
    };
    addresses.into_iter().map(|address| address.to_canonical()).any(|address| match address {
        _ if address.is_loopback() || address.is_unspecified() => true,
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    })
}
