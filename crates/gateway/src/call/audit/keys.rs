//! The names that text of an unknown format seems to give values to.

use std::sync::LazyLock;

use regex_lite::Regex;

/// `name: …`, `"name": …`, `name=…` and `<name>`, and a multipart body's `name="name"`.
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\bname="([^"]*)"|([A-Za-z_][\w.-]*)\\?["']?[ \t]*[:=>]|<(?:\w+:)?([\w.-]+)\s"#).expect("it is valid")
});

/// Each such name, with the place in `text` where what follows it begins.
pub(super) fn keys_in(text: &str) -> impl Iterator<Item = (&str, usize)> {
    KEY.captures_iter(text)
        .filter_map(|found| Some((found.iter().skip(1).flatten().next()?.as_str(), found.get(0)?.end())))
}
