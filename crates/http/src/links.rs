//! The `Link` header of RFC 8288.

pub use http_link::Link;
use percent_encoding::{AsciiSet, percent_encode};
use reqwest::header::{HeaderMap, LINK};
use url::Url;

/// The links in a response's headers, with their targets resolved against `base`. `None` when a line is malformed,
/// since that one may be the link that matters.
pub fn links(headers: &HeaderMap, base: &Url) -> Option<Vec<Link>> {
    let mut links = vec![];
    for line in headers.get_all(LINK) {
        // The parser takes only ASCII. Escaped, other bytes mean the same in a target, and no title is read.
        let line = percent_encode(line.as_bytes(), &AsciiSet::EMPTY).to_string();
        // Servers that build the list in a loop leave a separator over.
        let line = line.trim_matches([',', ';', ' ', '\t']);
        if !line.is_empty() {
            links.extend(http_link::parse_link_header(line, base).ok()?);
        }
    }
    Some(links)
}
