//! Web addresses, and the parts of them where secrets travel.

use apilens_gateway::is_secret_header_line;
use url::Url;

/// Signed links and function keys use names too short to tell by.
const SHORT_SECRET_NAMES: [&str; 4] = ["sig", "code", "pass", "pwd"];

/// `None` for text that is no `http` or `https` address, such as a file's path.
pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// Whether the name of a query parameter says that it holds a secret.
pub fn is_secret_parameter(name: &str) -> bool {
    SHORT_SECRET_NAMES.iter().any(|short| name.eq_ignore_ascii_case(short)) || is_secret_header_line(&name.into())
}

/// `url` with no user, password or secret parameter.
pub fn without_secrets(url: &Url) -> Url {
    let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
    let harmless = pairs.filter(|pair| !pair.split_once('=').is_some_and(|(name, _)| is_secret_parameter(name)));
    let query = harmless.collect::<Vec<_>>().join("&");

    let mut url = url.clone();
    url.set_query(Some(&*query).filter(|query| !query.is_empty()));
    // These fail only for a URL that can have no user.
    let _ = (url.set_username(""), url.set_password(None));
    url
}
