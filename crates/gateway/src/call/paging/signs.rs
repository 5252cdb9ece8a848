//! What a response says of its pages, in its envelope and its headers.

use reqwest::header::{HeaderMap, LINK};
use serde_json::Value;

use super::vocabulary::{
    BARE_CURSORS, PAGE_COUNTS, PAGE_NUMBERS, SAYS_CUT, SAYS_LAST, TOTALS, among, folded, is_link, is_next, says_more,
};

/// One value of an envelope, or a header.
struct Sign {
    path: String,
    key: String,
    /// The key, folded.
    name: String,
    /// The name of what holds it.
    parent: String,
    value: Value,
}

impl Sign {
    /// XML has only text.
    fn flag(&self) -> Option<bool> {
        self.value.as_bool().or_else(|| self.value.as_str()?.to_ascii_lowercase().parse().ok())
    }

    fn number(&self) -> Option<u64> {
        self.value.as_u64().or_else(|| self.value.as_str()?.parse().ok())
    }
}

/// The parent of signs that are headers.
const HEADER: &str = ":header";

/// All that a response says beside its records.
pub(super) struct Signs(Vec<Sign>);

impl Signs {
    pub fn of(envelope: &Value, headers: &HeaderMap) -> Self {
        let mut signs = Self(vec![]);
        signs.add("", "", envelope, 0);
        for (name, value) in headers.iter().filter(|(name, _)| *name != LINK) {
            let text = String::from_utf8_lossy(value.as_bytes());
            let value = serde_json::from_str(&text).ok().filter(|value: &Value| value.is_u64() || value.is_boolean());
            let key = name.as_str().to_owned();
            signs.0.push(Sign {
                path: key.clone(),
                name: folded(&key),
                key,
                parent: HEADER.into(),
                value: value.unwrap_or_else(|| text.into()),
            });
        }
        signs
    }

    fn add(&mut self, path: &str, parent: &str, node: &Value, depth: usize) {
        const MAX_DEPTH: usize = 6;
        let mut add = |key: &str, value: &Value| {
            let (path, name) = (if path.is_empty() { key.into() } else { format!("{path}.{key}") }, folded(key));
            if depth < MAX_DEPTH {
                self.add(&path, &name, value, depth + 1);
            }
            self.0.push(Sign { path, key: key.into(), name, parent: parent.into(), value: value.clone() });
        };
        match node {
            Value::Object(members) => members.iter().for_each(|(key, value)| add(key, value)),
            // Links as a list of `{rel, href}`.
            Value::Array(links) => links
                .iter()
                .filter(|link| link["rel"] == "next" || link["relation"] == "next")
                .for_each(|link| add("next", link)),
            _ => {}
        }
    }

    /// The value at a dot path, or of a header.
    pub fn at(&self, path: &str) -> Option<&Value> {
        self.0.iter().find(|sign| sign.path.eq_ignore_ascii_case(path)).map(|sign| &sign.value)
    }

    /// What a flag says of further pages.
    pub fn has_more(&self) -> Option<bool> {
        self.0.iter().find_map(|sign| match sign.flag()? {
            flag if says_more(&sign.name) => Some(flag),
            flag => among(SAYS_LAST, &sign.name).then_some(!flag),
        })
    }

    /// The size of the collection, where a header states it.
    pub fn total(&self) -> Option<u64> {
        let named =
            self.0.iter().filter(|sign| sign.parent == HEADER && among(TOTALS, &sign.name)).find_map(Sign::number);
        named.or_else(|| {
            let range = self.at("content-range")?.as_str().filter(|range| !range.starts_with("bytes"))?;
            range.rsplit_once('/')?.1.parse().ok()
        })
    }

    /// Whether that total may be only the length of this page.
    pub fn total_is_doubtful(&self) -> bool {
        self.0.iter().any(|sign| sign.parent == HEADER && among(TOTALS, &sign.name) && !sign.name.contains("total"))
    }

    pub fn page_count(&self) -> Option<u64> {
        self.number(PAGE_COUNTS)
    }

    /// The number of this page, as the API counts.
    pub fn page_number(&self) -> Option<u64> {
        self.number(PAGE_NUMBERS).or_else(|| self.page_count().and(self.number("number")))
    }

    fn number(&self, names: &str) -> Option<u64> {
        self.0.iter().filter(|sign| among(names, &sign.name)).find_map(Sign::number)
    }

    fn nexts(&self) -> impl Iterator<Item = &Sign> {
        self.0.iter().filter(|sign| is_next(&sign.key, &sign.name, &sign.parent))
    }

    pub fn next_link(&self) -> Option<&str> {
        self.nexts().filter_map(|sign| sign.value.as_str()).find(|text| is_link(text))
    }

    /// Possible cursors with their keys, the surest first.
    pub fn cursors(&self) -> impl Iterator<Item = (&str, &Value)> {
        let is_bare = |sign: &&Sign| {
            let is_opaque_offset =
                sign.name == "offset" && sign.value.as_str().is_some_and(|text| text.parse::<u64>().is_err());
            (among(BARE_CURSORS, &sign.name) || is_opaque_offset) && !sign.parent.starts_with("prev")
        };
        let is_usable = |sign: &&Sign| {
            !is_blank(&sign.value) && (!sign.value.is_object() || sign.name.ends_with("key")) && sign.flag().is_none()
        };
        self.nexts().chain(self.0.iter().filter(is_bare)).filter(is_usable).map(|sign| (&*sign.key, &sign.value))
    }

    /// Whether a link or a cursor is named as the next.
    pub fn names_a_next(&self) -> bool {
        self.nexts().any(|sign| sign.value.is_string() && !is_blank(&sign.value) && sign.flag().is_none())
    }

    /// Whether the API says that it left records out, or gives only a lower bound for their number.
    pub fn says_cut(&self) -> bool {
        self.0.iter().any(|sign| {
            among(SAYS_CUT, &sign.name) && sign.flag() == Some(true) || sign.parent == "total" && sign.value == "gte"
        })
    }

    /// Whether the place for a next page is there and empty.
    pub fn says_no_next(&self) -> bool {
        self.nexts().next().is_some() && self.nexts().all(|sign| is_blank(&sign.value))
    }
}

/// Whether a value is a way of saying "none".
pub(super) fn is_blank(value: &Value) -> bool {
    value.is_null() || value == "" || value == false || value == 0
}

/// The targets of a `Link` header (RFC 8288) with one of these relations.
pub(super) fn linked<'a>(headers: &'a HeaderMap, relations: &'a str) -> impl Iterator<Item = &'a str> {
    let links =
        headers.get_all(LINK).iter().filter_map(|line| line.to_str().ok()).flat_map(|line| line.split('<').skip(1));
    links.filter_map(|link| link.split_once('>')).filter_map(move |(target, attributes)| {
        let attributes = attributes.to_ascii_lowercase();
        let mut values = attributes
            .split([';', ','])
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, value)| (name.trim(), value.trim().trim_matches('"')));
        let is_wanted = values
            .clone()
            .any(|(name, value)| name == "rel" && value.split(' ').any(|relation| among(relations, relation)));
        (is_wanted && !values.any(|pair| pair == ("results", "false"))).then_some(target)
    })
}
