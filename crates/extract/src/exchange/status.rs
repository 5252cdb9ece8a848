//! HTTP status codes.

#[rustfmt::skip]
const PHRASES: &[(u16, &str)] = &[
    (101, "Switching Protocols"), (200, "OK"), (201, "Created"), (202, "Accepted"), (204, "No Content"),
    (206, "Partial Content"), (207, "Multi Status"), (301, "Moved Permanently"), (302, "Found"),
    (302, "Moved Temporarily"), (303, "See Other"), (304, "Not Modified"), (307, "Temporary Redirect"),
    (308, "Permanent Redirect"), (400, "Bad Request"), (401, "Unauthorized"), (402, "Payment Required"),
    (403, "Forbidden"), (404, "Not Found"), (405, "Method Not Allowed"), (406, "Not Acceptable"),
    (408, "Request Timeout"), (409, "Conflict"), (410, "Gone"), (412, "Precondition Failed"),
    (413, "Content Too Large"), (413, "Request Too Long"), (413, "Payload Too Large"), (415, "Unsupported Media Type"),
    (422, "Unprocessable Entity"), (423, "Locked"), (428, "Precondition Required"), (429, "Too Many Requests"),
    (500, "Internal Server Error"), (501, "Not Implemented"), (502, "Bad Gateway"), (503, "Service Unavailable"),
    (504, "Gateway Timeout"),
];

pub fn phrase(status: u16) -> Option<&'static str> {
    PHRASES.iter().find(|(code, _)| *code == status).map(|(_, phrase)| *phrase)
}

/// The status that is spelled `NOT_FOUND`, `NotFound` or `notFound`.
pub fn named(name: &str) -> Option<u16> {
    let letters = |text: &str| text.replace([' ', '_'], "").to_ascii_lowercase();
    let name = letters(name);
    PHRASES.iter().find(|(_, phrase)| letters(phrase) == name).map(|(code, _)| *code)
}
